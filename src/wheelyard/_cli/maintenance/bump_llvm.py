"""Moves the LLVM pin, and leaves the rest of ``pyproject.toml`` as it was."""

import re
from typing import Any

import tomlkit

from wheelyard._config.load import Config, read_text, write_text
from wheelyard._llvm import fetch
from wheelyard._util import console
from wheelyard._util.context import Context
from wheelyard._util.errors import UsageError


def run(context: Context, config: Config, ref: str) -> None:
    """Pin the commit that a tag or branch names, or a commit that is given whole."""
    settings = config.base.llvm
    if settings is None:
        raise UsageError("There is no [tool.wheelyard.llvm] table, so there is no pin to move.")
    url = fetch.location(settings.repository, config.root)
    commit = (
        ref.lower() if re.fullmatch("[0-9a-fA-F]{40}", ref) else fetch.resolve(context, url, ref)
    )
    if commit == settings.commit:
        console.result(f"The pin is already {commit}.")
        return
    file = (config.root / "pyproject.toml").resolve()
    document: Any = tomlkit.parse(read_text(file))
    table = document["tool"]["wheelyard"]["llvm"]
    table["commit"] = commit
    if settings.release:
        if release := re.fullmatch(r"llvmorg-(\d+\.\d+\.\d+)", ref):
            table["release"] = release[1]
        else:
            console.warn(
                f"llvm.release is still {settings.release}; change it if {ref} is not that"
            )
    write_text(file, tomlkit.dumps(document))
    console.result(f"llvm.commit: {settings.commit or 'unset'} -> {commit}")
    if settings.prebuilt:
        console.warn("llvm.prebuilt stands in only if it was built from the new commit")
