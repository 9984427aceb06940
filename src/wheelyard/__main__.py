"""Lets ``python -m wheelyard`` stand for ``wheelyard``."""

from wheelyard._cli.cli import main

main()
