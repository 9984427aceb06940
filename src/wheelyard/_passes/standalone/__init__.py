"""Runs the passes on any wheels, with no config and outside the pipeline."""
