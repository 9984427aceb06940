"""Runs git, and reads what it knows of submodules."""

import contextlib
import os
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from wheelyard._core import environment, proxies
from wheelyard._core.errors import CommandError
from wheelyard._core.runner import Runner

SUBMODULE_MODE = "160000"
TOKEN = "WHEELYARD_GIT_TOKEN"  # The workflow's credential helper reads it.
_SETTINGS = ("GIT_SSL_*", "GIT_SSH*", "GIT_ASKPASS", "GIT_EXEC_PATH", "SSH_*")


class Submodule(NamedTuple):
    """One entry of ``.gitmodules``. ``url`` is empty if it has none."""

    name: str
    folder: str
    url: str


def env(config: Mapping[str, str] | None = None) -> dict[str, str]:
    """Return the user's git settings, plus ``config``, which so stays off the command line.

    Variables that choose a repository are left out, since they are set inside git's hooks.
    """
    users_config = environment.inherited("GIT_CONFIG_*")
    variables = environment.networked(*_SETTINGS, TOKEN) | users_config
    if proxies.git_config():
        variables.pop("GIT_SSL_CAINFO", None)  # Those settings hold its CAs, and it would win.
    variables["GIT_TERMINAL_PROMPT"] = "0"
    variables["LC_ALL"] = "C"  # Callers match git's messages.
    # For `git init`. Users can change both defaults, and git 3 does.
    variables["GIT_DEFAULT_HASH"] = "sha1"
    variables["GIT_DEFAULT_REF_FORMAT"] = "files"
    ours = {"core.longpaths": "true", **proxies.git_config(), **(config or {})}
    first = int(users_config.get("GIT_CONFIG_COUNT") or 0)
    return variables | proxies.as_git_variables(ours, first)


def ask(
    runner: Runner,
    folder: Path,
    *arguments: str | Path,
    variables: Mapping[str, str] | None = None,
    given: str = "",
    literal_paths: bool = True,
) -> str:
    """Run git in ``folder``, and return what it prints. ``variables`` replace ``env()``.

    With ``literal_paths``, a path among the arguments is no pattern, whatever characters it has.
    """
    options = ["--literal-pathspecs"] if literal_paths else []
    command = ["git", *options, *arguments]
    return runner.ask(command, env=variables or env(), cwd=folder, given=os.fsencode(given))


def submodules(runner: Runner, top: Path) -> list[Submodule]:
    """Return what ``.gitmodules`` lists, whether checked out or not."""
    if not (top / ".gitmodules").is_file():
        return []
    try:
        listed = ask(runner, top, "config", "-z", "--file", ".gitmodules", "--list")
    except CommandError:  # git cannot use a file that it cannot parse, so it has no submodule.
        return []
    settings = dict(entry.partition("\n")[::2] for entry in listed.split("\0"))
    found = []
    for key, folder in settings.items():
        if section := re.fullmatch(r"submodule\.(.+)\.path", key):
            name = section[1]
            found.append(Submodule(name, folder, settings.get(f"submodule.{name}.url", "")))
    return found


def submodules_around(runner: Runner, folder: Path) -> list[Submodule]:
    """Return the submodules of the repository around ``folder``, with paths from ``folder``.

    From the folder ``python``, the submodule ``third_party/llvm`` is ``../third_party/llvm``.
    """
    way_up = prefix = ""
    with contextlib.suppress(CommandError):  # There is no repository.
        answers = ask(runner, folder, "rev-parse", "--show-cdup", "--show-prefix")
        way_up, _, prefix = answers.removesuffix("\n").partition("\n")
    if not prefix or (folder / ".gitmodules").is_file():
        return submodules(runner, folder)
    return [
        entry._replace(folder=posixpath.relpath(f"/{entry.folder}", f"/{prefix}"))
        for entry in submodules(runner, folder / way_up)
    ]


def staged_commit(runner: Runner, root: Path, folder: str) -> str | None:
    """Return the commit that git has staged for a submodule, which needs no checkout of it."""
    folder = folder.rstrip("/")
    with contextlib.suppress(CommandError):  # There is no repository.
        listed = ask(runner, root, "ls-files", "-z", "--stage", "--", folder)
        if entry := re.fullmatch(rf"{SUBMODULE_MODE} (\w+) 0\t{re.escape(folder)}\0", listed):
            return entry[1]
    return None
