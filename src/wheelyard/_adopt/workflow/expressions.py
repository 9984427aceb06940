"""GitHub's ``${{ }}`` expressions, and how a project's text is kept out of them."""

import shlex
from collections.abc import Iterable


def expression(text: str) -> str:
    return "${{ " + text + " }}"


def flag(condition: str) -> str:
    """Return a variable's value that is empty unless the condition holds, for ``${NAME:+...}``."""
    return expression(f"({condition}) && 'yes' || ''")


def secret(name: str) -> str:
    return expression(f"secrets.{name}")


def secret_variables(names: Iterable[str]) -> dict[str, str]:
    return {name: secret(name) for name in names}


def any_of(conditions: Iterable[str]) -> str:
    """Join conditions. ``&&`` binds more tightly than ``||``, so they need no brackets."""
    return " || ".join(dict.fromkeys(conditions))


def string(text: str) -> str:
    """Return a string constant for use inside an expression."""
    return "'" + text.replace("'", "''") + "'"


def shell_words(words: Iterable[str]) -> str:
    """Quote words for Bash, with no ``${{`` left in them for GitHub to expand first."""
    # A word with a `$` is in single quotes, where `''` stands for nothing.
    return shlex.join(words).replace("${{", "$''{{")
