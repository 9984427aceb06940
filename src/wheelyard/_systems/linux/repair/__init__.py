"""The repair of a Linux wheel. ``steps`` has the order."""
