"""Moves the LLVM pin, and leaves the rest of ``pyproject.toml`` as it was."""

import re
from collections.abc import Mapping
from typing import Any

import tomlkit

from wheelyard._config import llvm_pin
from wheelyard._config.load import Config, read_text, write_text
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._llvm import fetch, pin


def run(context: Context, config: Config, ref: str) -> None:
    """Pin the commit that a tag or branch names, or a commit that is given whole."""
    settings = config.base.llvm
    if settings is None:
        raise UsageError("There is no [tool.wheelyard.llvm] table, so there is no pin to move.")
    if settings.release_from:
        raise UsageError(
            f"The pin is the release that {settings.release_from} names.", "change it there."
        )
    if llvm_pin.COMMIT.fullmatch(ref):
        commit = ref.lower()
        console.detail("a commit's hash is taken as it is; the next source build checks it")
    else:
        commit = fetch.resolve(context, fetch.location(settings.repository, config.root), ref)
    if commit == settings.commit:
        console.result(f"The pin is already {commit}.")
        return
    changes = {}
    if settings.commit_from:
        pin.move(context, settings.commit_from, commit)
    else:
        changes["commit"] = commit
    if settings.release:
        if release := re.fullmatch(r"llvmorg-(\d+\.\d+\.\d+)", ref):
            changes["release"] = release[1]
        else:
            console.warn(
                f"llvm.release is still {settings.release}; change it if {ref} is not that"
            )
    if changes:
        _change_table(config, changes)
    console.result(f"llvm.commit: {settings.commit or 'unset'} -> {commit}")
    if settings.prebuilt:
        console.warn("llvm.prebuilt is used only if it was built from the new commit")


def _change_table(config: Config, changes: Mapping[str, str]) -> None:
    file = config.root / "pyproject.toml"
    document: Any = tomlkit.parse(read_text(file))
    for key, value in changes.items():
        document["tool"]["wheelyard"]["llvm"][key] = value
    write_text(file, tomlkit.dumps(document))
