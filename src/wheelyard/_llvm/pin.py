"""Says which commit is pinned, and moves a pin that is kept outside ``pyproject.toml``."""

import posixpath
import re

from wheelyard._config import llvm_pin
from wheelyard._config.load import read_text, write_text
from wheelyard._config.tables.llvm import UPSTREAM_LLVM, Llvm
from wheelyard._core import console, git
from wheelyard._core.context import Context
from wheelyard._llvm import fetch
from wheelyard._llvm.known_builds import RELEASE_COMMITS


def known_commit(settings: Llvm) -> str | None:
    """Return the pinned commit, unless only the repository can tell."""
    if settings.commit or settings.repository != UPSTREAM_LLVM:
        return settings.commit
    return RELEASE_COMMITS.get(settings.release or "")


def resolve(context: Context, settings: Llvm) -> str:
    """Return the pinned commit, which for a release may take a question to the repository."""
    url = fetch.location(settings.repository, context.root)
    return known_commit(settings) or fetch.resolve(context, url, f"llvmorg-{settings.release}")


def move(context: Context, commit_from: str, commit: str) -> None:
    """Write the commit into the file, or stage it for the submodule."""
    path = context.root / commit_from
    if path.is_file():
        text = read_text(path)
        old = llvm_pin.commit_of(commit_from, text)  # The file may pin other projects too.
        write_text(path, re.sub(old, commit, text, flags=re.IGNORECASE))
        console.detail(f"changed {commit_from}")
        return
    # Unlike `git add`, this needs none of LLVM's gigabytes checked out. It takes its path from the
    # top of the repository, which may be above the project's root.
    prefix = git.ask(context.runner, context.root, "rev-parse", "--show-prefix").strip()
    entry = f"{git.SUBMODULE_MODE},{commit},{posixpath.normpath(prefix + commit_from)}"
    git.ask(context.runner, context.root, "update-index", "--cacheinfo", entry)
    console.detail(f"staged the submodule {commit_from}")
    if (path / ".git").exists():
        console.detail("run `git submodule update` before `git commit -a`, which would undo that")
