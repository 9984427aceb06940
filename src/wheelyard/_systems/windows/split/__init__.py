"""Splits wheels for Windows, with DLLs that forward every export."""
