"""The command line, Nox and Invoke: thin layers over one parser and one list of commands."""
