"""Follows ``llvm.commit-from`` and ``release-from`` to the project's only LLVM pin."""

import contextlib
import re
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from wheelyard._core import console, git
from wheelyard._core.errors import CommandError, UsageError
from wheelyard._core.runner import Runner

COMMIT = re.compile(r"\b[0-9a-fA-F]{40}\b")
_KEY = "tool.wheelyard.llvm.commit-from"
_RELEASE = re.compile(
    r"(?i)(?:llvmorg-|llvm-project-|(?:llvmdev|mlir)==?|llvm[\w-]*(?:version|tag|release)\W{1,4}"
    r"|\A\s*v?)(\d\d\.\d\.\d+)(?![\w-]|\.\d)"
)
_COMMENT = re.compile(r"(?m)^[ \t]*#.*")


def resolved(root: Path, table: Mapping[str, Any], read: Callable[[Path], str]) -> dict[str, Any]:
    """Return the table or override with ``llvm.commit`` filled in. ``read`` reads a text file."""
    result = dict(table)
    if isinstance(table.get("override"), list):
        result["override"] = [
            resolved(root, override, read) if isinstance(override, dict) else override
            for override in table["override"]
        ]
    llvm = table.get("llvm")
    if not isinstance(llvm, dict):
        return result
    if isinstance(name := llvm.get("release-from"), str):
        llvm = llvm | {"release": _release_of(name, read(root / name), llvm.get("release"))}
        result["llvm"] = llvm
    if not isinstance(llvm.get("commit-from"), str):
        return result
    if "commit" in llvm:
        raise UsageError(f"{_KEY} and llvm.commit are two pins.", "remove llvm.commit.")
    name = str(PurePosixPath(llvm["commit-from"]))
    if (root / name).is_file():
        found = {"commit": commit_of(name, read(root / name))}
    else:
        found = {"commit": _of_submodule(root, name)}
        if "repository" not in llvm:
            found["repository"] = _submodule_url(root, name)
    return result | {"llvm": llvm | found}


def commits_in(text: str) -> set[str]:
    """Return the commits in a file that may be LLVM's.

    A script may pin StableHLO too. Then LLVM's is the commit whose line names LLVM before it, or
    else the one that follows the URL of an LLVM repository, with no other URL in between.
    Each of these gives the commit 1111...:

        LLVM_COMMIT=1111...            git clone https://example.org/llvm-project
        STABLEHLO_COMMIT=2222...       git checkout 1111...
                                       git clone https://example.org/stablehlo
                                       git checkout 2222...
    """
    commits = {commit.lower() for commit in COMMIT.findall(text)}
    if len(commits) < 2:
        return commits
    code = _COMMENT.sub("", text)
    on_its_line = set()
    after_its_url = set()
    for before, commit in zip(COMMIT.split(code), COMMIT.findall(code), strict=False):
        if "llvm" in before.rpartition("\n")[2].lower():
            on_its_line.add(commit.lower())
        addresses = re.findall(r"(?:://|git@|repository:)\s*\S+", before)
        if addresses and "llvm" in addresses[-1].rstrip("/").rpartition("/")[2].lower():
            after_its_url.add(commit.lower())
    return on_its_line or after_its_url or commits


def releases_in(text: str) -> list[str]:
    """Return the LLVM releases that a file names, as in `llvmorg-21.1.8`, in their order."""
    return list(dict.fromkeys(_RELEASE.findall(_COMMENT.sub("", text))))


def commit_of(name: str, text: str) -> str:
    """Return the one commit of LLVM that a file pins."""
    commits = commits_in(text)
    if len(commits) != 1:
        raise UsageError(
            f"{_KEY}: {name} holds {len(commits)} full commit hashes that may be LLVM's.",
            "name a file that holds exactly one, or that names LLVM on the line of only one.",
        )
    return commits.pop()


def _release_of(name: str, text: str, expected: object) -> str:
    """Return the one release that a file pins. It must be ``llvm.release``, if that is set."""
    releases = releases_in(text)
    if len(releases) != 1:
        raise UsageError(
            f"tool.wheelyard.llvm.release-from: {name} names {len(releases)} releases of LLVM.",
            "name a file with exactly one, such as llvmorg-21.1.8.",
        )
    if expected not in (None, releases[0]):
        raise UsageError(
            f"{name} pins LLVM {releases[0]}, and tool.wheelyard.llvm.release is {expected}.",
            f'set llvm.release to "{releases[0]}", and llvm.prebuilt to a build of that.',
        )
    return releases[0]


def _of_submodule(root: Path, name: str) -> str:
    """Return the commit that git has staged, which needs no checkout of the submodule."""
    runner = Runner(root)  # A query writes no log, so the runner never uses its folder.
    commit = git.staged_commit(runner, root, name)
    if commit is None:
        raise UsageError(
            f"{_KEY}: {name} is neither a file nor a submodule that git tracks.",
            "give its path from the folder of pyproject.toml, and resolve any conflict on it. If it"
            " is inside a submodule, run `git submodule update --init`.",
        )
    if (root / name / ".git").exists() and _checked_out(runner, root / name) != commit:
        console.warn(
            f"{name} is checked out at another commit than {commit[:12]}, which git has staged"
            f" and which is what gets built. Run `git add {name}` or `git submodule update`."
        )
    return commit


def _submodule_url(root: Path, name: str) -> str:
    listed = git.submodules_around(Runner(root), root)
    url = next((entry.url for entry in listed if entry.folder == name), "")
    # A relative URL starts from the project's own remote, which differs between clones.
    if url and not url.startswith("."):
        return url
    raise UsageError(
        f"{_KEY}: .gitmodules has no full URL for {name}.", "set llvm.repository as well."
    )


def _checked_out(runner: Runner, submodule: Path) -> str | None:
    with contextlib.suppress(CommandError):  # Its repository is damaged, or has no commit.
        return git.ask(runner, submodule, "rev-parse", "HEAD").strip()
    return None
