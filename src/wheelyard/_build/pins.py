"""Pins build requirements, and digests what would be installed for them.

A version does not say what a requirement holds: a folder, a wheel on disk, a URL and a file of
find-links can all change under one. uv hashes each file, and pins a git URL to its commit. That
leaves folders, which are digested here.
"""

import contextlib
import os
import urllib.parse
from collections.abc import Iterator, Sequence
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


def pin(
    context: Context, requirements: Sequence[str], version: str, options: Sequence[str] = ()
) -> Pins:
    """Resolve requirements for one Python. ``options`` are uv's."""
    hashes = python.resolve(context, requirements, version, options)
    # The environment lasts for one build, so an editable requirement is installed like any other.
    lines = [line.removeprefix("-e ") for line in hashes]
    folders = [_folder_digest(context, folder) for folder in map(_folder_of, lines) if folder]
    return Pins(lines, files.digest([hashes, folders]))


@contextlib.contextmanager
def leaving_folders_clean(lines: Sequence[str]) -> Iterator[None]:
    """Remove what the block's install adds to local folders, since uv builds those in place.

    setuptools would put it into its next build, even a module that has been deleted since.
    """
    folders = list(filter(None, map(_folder_of, lines)))

    def outputs() -> set[Path]:
        found = (folder.glob(name) for folder in folders for name in _SETUPTOOLS_OUTPUT)
        return {path for paths in found for path in paths if path.is_dir()}

    before = outputs()
    try:
        yield
    finally:
        for path in outputs() - before:
            files.remove_tree(path)


def _folder_of(line: str) -> Path | None:
    """Return the folder in ``NAME @ LOCATION``, or in a bare location."""
    location = line.rpartition(" @ ")[2].partition(" ; ")[0]
    if location.startswith("file:"):
        from urllib.request import url2pathname  # It is slow to import, and seldom needed.

        location = url2pathname(urllib.parse.urlsplit(location).path)
    folder = Path(location)
    return folder.resolve() if folder.is_absolute() and folder.is_dir() else None


def _folder_digest(context: Context, folder: Path) -> str:
    """Files that git ignores count too, since the folder's backend can see them."""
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
