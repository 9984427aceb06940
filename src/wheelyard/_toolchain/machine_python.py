"""Finds a Python that the machine has, on a platform for which none can be locked."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wheelyard._core import environment
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._core.store import key_of
from wheelyard._systems import platforms
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain import uv_tool

_DESCRIBE = "import json, sys; print(json.dumps([sys.executable, sys.base_prefix, sys.version]))"


@dataclass(frozen=True)
class MachinePython:
    interpreter: Path
    prefix: Path
    key: str


def find(context: Context, version: str, platform: Platform) -> MachinePython:
    """Return the newest CPython of a version such as ``3.14t``, wherever uv sees one."""
    command = ["python", "list", "--only-installed", "--output-format", "json"]
    for listed in json.loads(uv_tool.ask(context, command)):
        if _fits(listed, version, platform):
            # What uv lists may be a launcher, far from the install.
            question = [listed["path"], "-I", "-c", _DESCRIBE]
            answer = context.runner.ask(question, env=environment.networked())
            interpreter, prefix, build = json.loads(answer)
            key = key_of({"python": build, "platform": platform.name, "prefix": prefix})
            return MachinePython(Path(interpreter), Path(prefix), key)
    raise UsageError(
        f"{platform.name} builds with the machine's own Pythons, and this machine has no"
        f" Python {version} for {platform.arch}.",
        f"install Python {version} for {platform.arch}, or take it out of tool.wheelyard.pythons.",
    )


def _fits(listed: Any, version: str, platform: Platform) -> bool:
    """Say whether uv lists this version for this platform. An Arm machine may have x86's too."""
    parts = listed["version_parts"]
    return bool(
        listed["implementation"] == "cpython"
        and f"{parts['major']}.{parts['minor']}" == version.removesuffix("t")
        and listed["variant"] == ("freethreaded" if version.endswith("t") else "default")
        and platforms.name_of(listed["os"], listed["arch"]) == platform.name
    )
