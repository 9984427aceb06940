"""Connects the stages: their order, what each is given, and how long each took."""
