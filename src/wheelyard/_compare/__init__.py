"""Sets a release beside the last published one. None of either's code is run."""
