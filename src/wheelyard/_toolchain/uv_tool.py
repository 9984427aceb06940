"""Runs uv, with the index that the user chose for it, or else for pip."""

import importlib.metadata
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import uv
from packaging.requirements import Requirement

from wheelyard._util import environment
from wheelyard._util.context import Context

_FROM_PIP = {
    "PIP_INDEX_URL": "UV_INDEX_URL",
    "PIP_EXTRA_INDEX_URL": "UV_EXTRA_INDEX_URL",
    "PIP_CERT": "SSL_CERT_FILE",
}
_SETTINGS = ("UV_*INDEX*", "UV_FIND_LINKS", "UV_*_TLS", "UV_*_CERTS", "UV_HTTP_*", "UV_OFFLINE")
_NEUTRAL = Path(Path(sys.prefix).anchor)  # Where uv runs, so that no project's [tool.uv] steers it.


def env(context: Context) -> dict[str, str]:
    """Return uv's environment."""
    return {
        **{ours: os.environ[pips] for pips, ours in _FROM_PIP.items() if os.environ.get(pips)},
        **environment.networked(*_SETTINGS, "UV_CONFIG_FILE", "UV_KEYRING_PROVIDER"),
        "UV_CACHE_DIR": str(context.cache / "uv"),
        "UV_PYTHON_DOWNLOADS": "never",
        "UV_LINK_MODE": "copy",  # A build that edits a package must not edit uv's cache.
        "NO_COLOR": "1",
    }


def run(context: Context, title: str, arguments: Sequence[str], *, fix: str) -> None:
    """Run uv as a step."""
    context.runner.run(
        title, [uv.find_uv_bin(), *arguments], env=env(context), cwd=_NEUTRAL, fix=fix
    )


def ask(context: Context, arguments: Sequence[str], given: str = "") -> str:
    """Run uv as a query."""
    command = [uv.find_uv_bin(), *arguments]
    return context.runner.ask(command, env=env(context), cwd=_NEUTRAL, given=given.encode())


def extra(name: str) -> list[str]:
    """Return the command for the program in one of our extras, which uv fetches at first use."""
    listed = map(Requirement, importlib.metadata.requires("wheelyard") or ())
    wanted = next(f"{one.name}{one.specifier}" for one in listed if one.name == name)
    return [uv.find_uv_bin(), "tool", "run", "--python", sys.executable, "--from", wanted, name]
