"""The variables that child processes get. Nothing is inherited unless it is listed here."""

import fnmatch
import os
from collections.abc import Iterable
from pathlib import Path

from wheelyard._core import proxies
from wheelyard._core.errors import UsageError
from wheelyard._systems.machine import system

# The dates that a ZIP file can hold, from 1980 to 2107, in seconds since 1970.
_EARLIEST = 315532800
_LATEST = 4354819199
_NETWORK = (
    *("PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "XDG_*", "NETRC", "DBUS_SESSION_BUS_ADDRESS"),
    *("*_PROXY", "*_proxy", "SSL_CERT_*", "*_CA_BUNDLE"),
    *("USERPROFILE", "USERNAME", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP"),
)


def inherited(*patterns: str) -> dict[str, str]:
    """Return the caller's variables whose names match a pattern."""
    variables = {}
    for name, value in os.environ.items():
        if any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns):
            variables[name] = value
    return variables


def networked(*patterns: str) -> dict[str, str]:
    """Return the environment of a trusted tool that uses the network.

    It has the proxies, the certificates, and the tool's own settings, which ``patterns`` name.
    """
    return _basics() | inherited(*_NETWORK, *patterns) | dict(proxies.variables())


def scrubbed(scratch: Path, programs: Iterable[Path] = ()) -> dict[str, str]:
    """Return the environment of a project's code: an empty home, and nothing of the caller's."""
    home = scratch / "home"
    temporary = scratch / "tmp"
    home.mkdir(parents=True, exist_ok=True)
    temporary.mkdir(exist_ok=True)
    return {
        **_basics(),
        "PATH": os.pathsep.join([*map(str, programs), *system.base_path()]),
        **dict.fromkeys(("HOME", "USERPROFILE"), str(home)),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temporary)),
        "TZ": "UTC",
    }


def _basics() -> dict[str, str]:
    return {"LANG": "C.UTF-8", "PYTHONIOENCODING": "utf-8", **inherited(*system.ALWAYS_INHERITED)}


def source_date_epoch() -> int:
    """Return the date that outputs carry: ``SOURCE_DATE_EPOCH``, or else the start of 1980."""
    given = os.environ.get("SOURCE_DATE_EPOCH") or "0"
    if not given.isdecimal():
        raise UsageError(f'SOURCE_DATE_EPOCH is "{given}".', "set it to seconds since 1970.")
    return min(max(int(given), _EARLIEST), _LATEST)


def container_mode() -> str:
    """Return ``WHEELYARD_CONTAINER``."""
    mode = os.environ.get("WHEELYARD_CONTAINER") or "auto"
    if mode not in ("auto", "never", "required"):
        raise UsageError(f'WHEELYARD_CONTAINER is "{mode}".', "set it to auto, never or required.")
    return mode
