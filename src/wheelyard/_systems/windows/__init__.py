"""Windows: PE files, their tags, and MSVC."""
