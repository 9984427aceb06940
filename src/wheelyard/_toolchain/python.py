"""Locked Pythons, and virtual environments that uv fills."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import uv

from wheelyard._core import environment
from wheelyard._core.errors import CommandError
from wheelyard._core.platforms import Platform
from wheelyard._core.yard import Yard
from wheelyard._toolchain.conda import Locked
from wheelyard._toolchain.roles import Role

_PIP_TO_UV = {
    "PIP_INDEX_URL": "UV_INDEX_URL",
    "PIP_EXTRA_INDEX_URL": "UV_EXTRA_INDEX_URL",
    "PIP_CERT": "SSL_CERT_FILE",
}
_UV_SETTINGS = ("UV_*INDEX*", "UV_FIND_LINKS", "UV_*_TLS", "UV_*_CERTS", "UV_HTTP_*", "UV_OFFLINE")
_NEUTRAL = Path("/")  # Where uv runs, so that no project's [tool.uv] steers it.
_INSTALL_FIX = "check these requirements and the network. UV_INDEX_URL names a mirror."


def role(version: str, platform: Platform) -> Role:
    return Role("python", version, platform.conda)


def locked(yard: Yard, version: str, platform: Platform) -> Locked:
    """Return one locked Python."""
    return Locked(yard, role(version, platform), _forget_prefix_flags)


def _forget_prefix_flags(prefix: Path) -> None:
    """Stop setuptools from compiling and linking against conda's libraries.

    Python records flags that name its own prefix. They are unquoted, so they also break a
    build in a folder with a space in its name.
    """
    flag = r"(?:-isystem |-I|-L|-B |-Wl,-rpath(?:-link)?,)"
    pattern = re.compile(rf"{flag}{re.escape(str(prefix))}(?:/[\w/]*)?")
    for file in prefix.glob("lib/python3*/_sysconfigdata*.py"):
        if file.is_symlink():
            continue
        # Long values are split into adjacent string literals, one a line.
        text = re.sub(r"'\n\s+'", "", file.read_text("utf-8"))
        file.unlink()  # It may be a hard link.
        file.write_text(pattern.sub("", text), "utf-8")


@dataclass(frozen=True)
class Venv:
    """A virtual environment with nothing in it but what is installed: no pip, no setuptools."""

    yard: Yard
    path: Path

    @classmethod
    def create(cls, yard: Yard, python: Locked, path: Path) -> "Venv":
        arguments = [
            "venv",
            "--no-project",
            "--python",
            str(python.prefix / "bin/python"),
            str(path),
        ]
        yard.runner.ask([uv.find_uv_bin(), *arguments], env=uv_env(yard), cwd=_NEUTRAL)
        return cls(yard, path)

    @property
    def bin(self) -> Path:
        return self.path / "bin"

    @property
    def python(self) -> Path:
        return self.bin / "python"

    def install(self, title: str, requirements: Iterable[str], *options: str) -> None:
        """Install from the user's usual index."""
        if listed := list(requirements):
            arguments = ["pip", "install", "--python", str(self.python), *options, "--", *listed]
            run_uv(self.yard, title, arguments, fix=_INSTALL_FIX)


def run_uv(yard: Yard, title: str, arguments: Sequence[str], *, fix: str) -> None:
    """Run uv as a step."""
    command = [uv.find_uv_bin(), *arguments]
    yard.runner.run(title, command, env=uv_env(yard), cwd=_NEUTRAL, fix=fix)


def resolve(yard: Yard, requirements: Sequence[str], python: str) -> list[str]:
    """Pin requirements, and all that they need, for one Python. Offline, uv's cache answers."""
    if not requirements:
        return []
    command = [uv.find_uv_bin(), "pip", "compile", "-", "--no-header", "--no-annotate", "--quiet"]
    command += ["--python-version", python.rstrip("t"), "--python", sys.executable]
    given = "\n".join(requirements).encode()
    try:
        pins = yard.runner.ask(command, env=uv_env(yard), cwd=_NEUTRAL, given=given)
    except CommandError as error:
        try:
            offline = [*command, "--offline"]
            pins = yard.runner.ask(offline, env=uv_env(yard), cwd=_NEUTRAL, given=given)
        except CommandError:
            cause = f"Cannot resolve {', '.join(requirements)} for Python {python}:\n{error.output}"
            raise CommandError(cause, _INSTALL_FIX, error.output) from None
    return pins.splitlines()


def uv_env(yard: Yard) -> dict[str, str]:
    """Return the environment for uv: the index that the user chose for uv, or else for pip."""
    from_pip = {ours: os.environ[pips] for pips, ours in _PIP_TO_UV.items() if os.environ.get(pips)}
    return {
        **from_pip,
        **environment.networked(*_UV_SETTINGS, "UV_CONFIG_FILE", "UV_KEYRING_PROVIDER"),
        "UV_CACHE_DIR": str(yard.cache / "uv"),
        "UV_PYTHON_DOWNLOADS": "never",
        "UV_LINK_MODE": "copy",  # A build that edits a package must not edit uv's cache.
        "NO_COLOR": "1",
    }
