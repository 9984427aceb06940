"""Tells wheelyard's table from the rest of a ``pyproject.toml``."""

import tomllib

from wheelyard._core import files


def digest_without(pyproject: str) -> str:
    """Digest what the text of a ``pyproject.toml`` tells the build backend."""
    document = tomllib.loads(pyproject)
    tools = document.pop("tool", {})
    other_tools = {name: table for name, table in tools.items() if name != "wheelyard"}
    return files.digest(repr([document, other_tools]))  # JSON cannot hold TOML's dates.
