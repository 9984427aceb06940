"""The command line, Nox and Invoke: thin layers over one table of commands."""
