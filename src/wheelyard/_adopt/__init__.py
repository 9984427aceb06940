"""Setting a project up: its table, and its workflow. Only the command line imports this."""
