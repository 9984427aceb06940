"""Splits wheels for macOS, with dylibs that re-export the real ones."""
