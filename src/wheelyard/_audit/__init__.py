"""Checks that read a wheel without running it."""
