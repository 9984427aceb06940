"""Edits Mach-O files, on any host."""
