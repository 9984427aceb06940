"""macOS: Mach-O files, their tags, and Xcode."""
