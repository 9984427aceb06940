"""Lets ``python -m wheelyard`` stand for ``wheelyard``."""

from wheelyard._front.cli import main

main()
