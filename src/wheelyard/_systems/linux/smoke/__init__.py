"""The smoke test's guards on Linux."""
