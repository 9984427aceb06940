"""Moves large binaries into companion wheels, so that one copy serves every Python."""
