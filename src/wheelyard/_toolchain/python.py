"""Locked Pythons, and virtual environments that uv fills."""

import contextlib
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError
from wheelyard._systems import platforms
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain import machine_python, uv_tool
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv
from wheelyard._toolchain.machine_python import MachinePython
from wheelyard._toolchain.systems import toolchain_of

_INSTALL_FIX = "check these requirements and the network. UV_INDEX_URL names a mirror."


def env_spec(version: str, platform: Platform) -> EnvSpec:
    return EnvSpec("python", version, platform.conda)


def env_specs(version: str, *needed_on: Platform) -> list[EnvSpec]:
    """Return a Python's environments, for those of the platforms on which it is locked."""
    return [env_spec(version, platform) for platform in needed_on if platform.has_locked_pythons]


def _install_for(context: Context, version: str, platform: Platform) -> LockedEnv | MachinePython:
    if platform.has_locked_pythons:
        return LockedEnv(context, env_spec(version, platform), _forget_prefix_flags)
    return machine_python.find(context, version, platform)


class Python:
    """One version of Python for one platform, and the same version for this machine."""

    def __init__(self, context: Context, version: str, platform: Platform) -> None:
        self.version = version
        self.platform = platform
        self.host = _install_for(context, version, platforms.host())
        self.target = self.host
        self.key = self.host.key
        if not platform.is_host:
            self.target = _install_for(context, version, platform)
            self.key = f"{self.target.key}-{self.host.key}"

    @property
    def interpreter(self) -> Path:
        """The interpreter that runs on this machine, also in a cross build."""
        if isinstance(self.host, MachinePython):
            return self.host.interpreter
        return self.host.prefix / platforms.host().traits.conda_python

    def install(self) -> None:
        """Put the Python for this machine into the store, if it is a locked one."""
        if isinstance(self.host, LockedEnv):
            self.host.entry()

    def cross_env(self, scratch: Path) -> dict[str, str]:
        """Return the variables that make this machine's Python describe the target's."""
        if self.platform.is_host:
            return {}
        toolchain = toolchain_of(self.platform)
        return toolchain.cross_python_env(self.platform, self.target.prefix, scratch)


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
        # Long values are cut into adjacent string literals, one a line.
        text = re.sub(r"'\n\s+'", "", file.read_text("utf-8"))
        file.unlink()  # It may be a hard link.
        file.write_text(pattern.sub("", text), "utf-8")


@dataclass(frozen=True)
class Venv:
    """A virtual environment with nothing in it but what is installed: no pip, no setuptools.

    Its interpreter is this machine's, except inside ``on_target``.
    """

    context: Context
    python: Python
    path: Path

    @classmethod
    def create(cls, context: Context, python: Python, path: Path) -> "Venv":
        interpreter = str(python.interpreter)
        uv_tool.ask(context, ["venv", "--no-project", "--python", interpreter, str(path)])
        return cls(context, python, path)

    @property
    def bin(self) -> Path:
        return self.path / self.python.platform.traits.venv_bin

    @property
    def interpreter(self) -> Path:
        return self.bin / f"python{self.python.platform.traits.exe}"

    @property
    def site(self) -> Path:
        return next(self.path.glob("[Ll]ib/**/site-packages"))

    def install(self, title: str, requirements: Iterable[str], *options: str) -> None:
        """Install from the user's usual index."""
        if listed := list(requirements):
            command = ["pip", "install", "--python", str(self.interpreter), *options, "--", *listed]
            uv_tool.run(self.context, title, command, fix=_INSTALL_FIX)

    @contextlib.contextmanager
    def on_target(self) -> Iterator[None]:
        """Swap in the target's interpreter, which uv could not run to install anything."""
        self._point_at(self.python.host.prefix, self.python.target.prefix)
        try:
            yield
        finally:
            self._point_at(self.python.target.prefix, self.python.host.prefix)

    def _point_at(self, old: Path, new: Path) -> None:
        self.interpreter.unlink()
        self.interpreter.symlink_to(new / "bin/python")
        config = self.path / "pyvenv.cfg"
        config.write_text(config.read_text("utf-8").replace(str(old), str(new)), "utf-8")


def resolve(
    context: Context, requirements: Sequence[str], python: str, options: Sequence[str] = ()
) -> dict[str, list[str]]:
    """Pin requirements, and all that they need, for one Python. Offline, uv's cache answers.

    Each pin maps to the hashes of its files. A folder or a git commit has none.
    """
    if not requirements:
        return {}
    command = ["pip", "compile", "-", "--no-header", "--no-annotate", "--quiet"]
    command += ["--generate-hashes", *options]
    command += ["--python-version", python.rstrip("t"), "--python", sys.executable]
    given = "\n".join(requirements)
    try:
        return _hashes_by_pin(uv_tool.ask(context, command, given))
    except CommandError as error:
        with contextlib.suppress(CommandError):
            return _hashes_by_pin(uv_tool.ask(context, [*command, "--offline"], given))
        cause = f"Cannot resolve {', '.join(requirements)} for Python {python}:\n{error.output}"
        raise CommandError(cause, _INSTALL_FIX, error.output) from None


def _hashes_by_pin(compiled: str) -> dict[str, list[str]]:
    """Read uv's output, in which each hash has a continuation line of its own."""
    found = {}
    for line in re.sub(r"\\\r?\n", "", compiled).splitlines():
        pin, *hashes = map(str.strip, line.split(" --hash="))
        found[pin] = hashes
    return found
