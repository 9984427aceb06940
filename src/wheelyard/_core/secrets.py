"""Keeps credentials out of everything that is printed or logged."""

import base64
import os
import re
import urllib.parse

_SECRET_NAME = re.compile(r"TOKEN|PASSWORD|PASSWD|SECRET|CREDENTIALS?$|(API|ACCESS|PRIVATE)_?KEY")
# A user name may be an e-mail address, and people type `/`, `#` and `@` into passwords unescaped.
# Digits and then a slash are a port, and so no password.
_URL_CREDENTIALS = re.compile(r"(?<=://)([^/\s:\[]*:(?!\d*/)\S{0,4096}|[^/\s]+)(?=@)")
_OTHER_FORMS = re.compile(
    r"(?<=/t/)[\w-]{16,}(?=/)"  # A conda channel's token.
    r"|(?<=\bBasic )(?=\S{0,64}[0-9+=])[A-Za-z0-9+/]{8,}=*"  # A user and password in base64.
)
_SIGNED_QUERY = re.compile(r"(?i)([?&][\w-]*(?:token|signature|password|\bsig)=)[^&\s'\"]+")
_SHORTEST = 6  # Masking "1" or "true" would only garble the logs.
_known: set[str] = set()


def remember(secret: str | None) -> None:
    """Mask ``secret`` from now on, also as it is spelled in a URL."""
    if secret and len(secret) >= _SHORTEST:
        _known.update((secret, urllib.parse.quote(os.fsencode(secret), safe="")))


def remember_login(username: str | None, password: str | None) -> None:
    """Mask a password, and the HTTP header that a server may echo it in."""
    remember(password)
    if password:
        remember(base64.b64encode(os.fsencode(f"{username}:{password}")).decode())


def remember_urls(text: str) -> None:
    """Mask the password of each URL in ``text``, even where a tool prints it without the URL."""
    for credentials in _URL_CREDENTIALS.findall(text):
        username, _, password = credentials.partition(":")
        remember(password)
        remember_login(urllib.parse.unquote(username), urllib.parse.unquote(password))


def remember_environment() -> None:
    """Mask each variable whose name suggests a credential, and the passwords in the others."""
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name.upper()):
            remember(value)
        remember_urls(value)


def redact(text: str) -> str:
    """Return ``text`` without known secrets and without credentials in URLs."""
    for secret in sorted(_known, key=len, reverse=True):
        text = text.replace(secret, "***")
    text = _URL_CREDENTIALS.sub("***", text)
    text = _SIGNED_QUERY.sub(r"\1***", text)
    return _OTHER_FORMS.sub("***", text)
