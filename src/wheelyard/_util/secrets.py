"""Keeps credentials out of everything that is printed or logged."""

import os
import re

_SECRET_NAME = re.compile(r"TOKEN|PASSWORD|PASSWD|SECRET|CREDENTIALS?$|(API|ACCESS|PRIVATE)_?KEY")
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s@]+@|(?<=/t/)[\w-]{16,}(?=/)")
_SHORTEST = 6  # Masking "1" or "true" would only garble the logs.
_known: set[str] = set()


def remember(secret: str | None) -> None:
    """Mask ``secret`` from now on."""
    if secret and len(secret) >= _SHORTEST:
        _known.add(secret)


def remember_environment() -> None:
    """Mask the value of each variable whose name suggests a credential."""
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name.upper()):
            remember(value)


def redact(text: str) -> str:
    """Return ``text`` without known secrets and without credentials in URLs."""
    for secret in sorted(_known, key=len, reverse=True):
        text = text.replace(secret, "***")
    return _URL_CREDENTIALS.sub(lambda found: "***@" if found[0][-1] == "@" else "***", text)
