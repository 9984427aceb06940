"""LLVM's sources at the pin, for a project whose own build reads or compiles them."""

import shutil
from pathlib import Path

from wheelyard._config.tables.llvm import Llvm
from wheelyard._core.context import Context
from wheelyard._core.store import Inputs
from wheelyard._llvm import fetch, patches, pin, recipe


def inputs(context: Context, settings: Llvm) -> Inputs:
    """Return what the tree is made from. Tests are in it, since LLVM's CMake wants them."""
    return {
        "commit": pin.resolve(context, settings),
        "patches": [patches.sha256(context.root / name) for name in settings.patches],
        "wanted": recipe.folder_patterns(settings),
    }


def copy(context: Context, settings: Llvm, destination: Path) -> None:
    """Give a build a copy that it may change. The tree is fetched once, and kept in the store."""
    made_from = inputs(context, settings)

    def make(folder: Path) -> None:
        url = fetch.location(settings.repository, context.root)
        patch_files = [context.root / name for name in settings.patches]
        fetch.check_out(context, url, made_from["commit"], patch_files, made_from["wanted"], folder)

    # In a tree from before recipe 2, a patch may have been applied in part.
    entry = context.store.get("llvm-source", {**made_from, "recipe": 2}, make)
    shutil.copytree(entry.path, destination, symlinks=True)
