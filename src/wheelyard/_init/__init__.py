"""What a project is given: its table, its two small files, and its workflow."""
