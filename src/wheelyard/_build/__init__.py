"""The user's project: its sources, its build environment and its build backend."""
