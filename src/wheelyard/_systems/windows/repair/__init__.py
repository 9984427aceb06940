"""The repair of a Windows wheel. It runs on any host."""
