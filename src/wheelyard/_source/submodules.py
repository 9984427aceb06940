"""A project's git submodules, and the LLVM commit that one of them pins."""

import contextlib
import re
from pathlib import Path
from typing import NamedTuple

from wheelyard._config.llvm_pin import SUBMODULE_MODE, submodule_urls
from wheelyard._core import git
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError

_LLVM_URL = re.compile(r"llvm(-project)?(\.git)?/?$", re.IGNORECASE)


class Pin(NamedTuple):
    """Where the project names an LLVM commit. ``url`` is empty if it names no repository."""

    where: str
    url: str
    commit: str


def listed(root: Path) -> dict[str, str]:
    """Map each submodule's folder to its URL."""
    return submodule_urls(root)


def llvm_pins(context: Context) -> list[Pin]:
    """Return the commits of the submodules that are LLVM, whether checked out or not."""
    pins = []
    for folder, url in listed(context.root).items():
        if _LLVM_URL.search(url) or folder.endswith("llvm-project"):
            with contextlib.suppress(CommandError):
                command = ["git", "ls-files", "--stage", "--", folder]
                entry = context.runner.ask(command, env=git.env(), cwd=context.root)
                if found := re.match(rf"{SUBMODULE_MODE} (\w+)", entry):
                    pins.append(Pin(folder, url, found[1]))
    return pins
