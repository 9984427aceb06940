"""Runs a wheel or a tool archive where it was not built, under guards."""
