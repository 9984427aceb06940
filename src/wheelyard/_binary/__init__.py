"""Reading ELF files and archives, and judging them by the manylinux policies."""
