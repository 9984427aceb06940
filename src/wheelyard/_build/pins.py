"""Pins build requirements, and digests what would be installed for them.

A version does not say what a requirement holds: a folder, a wheel on disk, a URL and a file of
find-links can all change under one. uv hashes each file, and pins a git URL to its commit. That
leaves folders, which are digested here.
"""

import contextlib
import itertools
import os
import tomllib
import urllib.parse
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._core import files
from wheelyard._core.context import Context
from wheelyard._source import listing, own_output
from wheelyard._source.history import read_history
from wheelyard._toolchain import python

_SETUPTOOLS_OUTPUT = ("build", "*.egg-info")


@dataclass(frozen=True)
class Pins:
    """Requirements with all that they need. Only ``digest`` is sure to hold no credentials."""

    lines: list[str]
    digest: str
    folders: list[Path]  # The local ones among them, and among what those are built with.
    # uv's options for the install. Its cache would serve an old build of a folder that it is not
    # asked for by name. `--refresh-package` would do too, but uv refuses that offline.
    install_options: list[str]


def pin(
    context: Context, requirements: Sequence[str], version: str, options: Sequence[str] = ()
) -> Pins:
    """Resolve requirements for one Python. ``options`` are uv's."""
    hashes = python.resolve(context, requirements, version, options)
    # The environment lasts for one build, so an editable requirement is installed like any other.
    lines = [line.removeprefix("-e ") for line in hashes]
    resolved = [hashes]
    folders = _folders_of(hashes)
    for folder in folders:  # It grows, since a folder may itself be built with another.
        if local := [line for line in _build_requirements(folder) if "file:" in line]:
            resolved.append(python.resolve(context, local, version, options))
            folders += [inner for inner in _folders_of(resolved[-1]) if inner not in folders]
    digests = [_folder_digest(context, folder) for folder in folders]
    refresh = []
    for line in itertools.chain(*resolved[1:]):
        name, is_named, _ = line.partition(" @ ")
        if is_named and _folder_of(line):
            refresh.append(f"--reinstall-package={name}")
    return Pins(lines, files.digest([resolved, digests]), folders, refresh)


@contextlib.contextmanager
def leaving_folders_clean(folders: Sequence[Path]) -> Iterator[None]:
    """Remove what the block's install adds to local folders, since uv builds those in place.

    setuptools would put it into its next build, even a module that has been deleted since.
    """

    def outputs() -> set[Path]:
        found = (folder.glob(name) for folder in folders for name in _SETUPTOOLS_OUTPUT)
        return {path for paths in found for path in paths if path.is_dir()}

    before = outputs()
    try:
        yield
    finally:
        for path in outputs() - before:
            files.remove_tree(path)


def _build_requirements(folder: Path) -> list[str]:
    """Return what a folder is built with. If its table is broken, uv says what is wrong."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        document = tomllib.loads((folder / "pyproject.toml").read_text("utf-8-sig"))
        return list(map(str, document["build-system"]["requires"]))
    return []


def _folders_of(lines: Iterable[str]) -> list[Path]:
    return list(filter(None, (_folder_of(line.removeprefix("-e ")) for line in lines)))


def _folder_of(line: str) -> Path | None:
    """Return the folder in ``NAME @ LOCATION``, or in a bare location."""
    location = line.rpartition(" @ ")[2].partition(" ; ")[0]
    if location.startswith("file:"):
        from urllib.request import url2pathname  # It is slow to import, and seldom needed.

        location = url2pathname(urllib.parse.urlsplit(location).path)
    folder = Path(location)
    return folder.resolve() if folder.is_absolute() and folder.is_dir() else None


def _folder_digest(context: Context, folder: Path) -> str:
    """Digest a folder. Files that git ignores count too, since its backend can see them."""
    contents = {
        path.relative_to(folder).as_posix(): listing.fingerprint(path.resolve(), folder)
        for path in _files_below(context, folder)
    }
    # Its version may come from its tags.
    history = read_history(context, folder) if (folder / ".git").exists() else None
    return files.digest([contents, history and [history.commit, history.tags]])


def _files_below(context: Context, folder: Path) -> Iterator[Path]:
    def is_input(path: Path) -> bool:
        # Even resolving may write an .egg-info folder.
        if path.name == ".git" or path.suffix == ".egg-info":
            return False
        leads_back = path.is_symlink() and path.parent.resolve().is_relative_to(path.resolve())
        return not (leads_back or own_output.is_tool_output(context, folder, path / "_"))

    for parent, subfolders, names in os.walk(folder, followlinks=True):
        subfolders[:] = [name for name in subfolders if is_input(Path(parent, name))]
        yield from filter(Path.is_file, (Path(parent, name) for name in names))
