"""One module a stage. They do not import each other: each is given the results so far."""
