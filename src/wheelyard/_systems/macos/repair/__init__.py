"""The repair of a macOS wheel. It runs on any host."""
