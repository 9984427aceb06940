"""The project's files and its place in git."""
