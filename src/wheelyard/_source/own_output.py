"""Tells what wheelyard and Python's tools have left in a project from the project's own files.

Each is known by its form and not by the config, since an earlier run may have had other flags.
"""

import fnmatch
import re
from pathlib import Path, PurePosixPath

from wheelyard._core import files
from wheelyard._core.context import Context
from wheelyard._publish import static_pages
from wheelyard._publish.storage import FILES, RECORDS

_TOOL_FOLDERS = {".nox", "__pycache__"}
# The cache may share its folder with other files, so only these names in it are ours.
_IN_A_CACHE = {
    *("builds", "ccache", "git", "index", "logs", "scratch", "solver", "store", "uv", "work"),
    *("image.lock", "scratch.lock"),
}
_SHARED_CACHE_FILE = re.compile(r"([a-z-]+-[0-9a-f]{24})(\.json|-[0-9a-f]{64}\.tar\.zst)")
_PLAN_OUTPUTS = re.compile(rb"(needed=(true|false)\r?\nllvm=[0-9a-f-]*\r?\n)+")
_TREEMAP = files.PACKAGE / "_wheel" / "treemap.html"
_HEAD_BYTES = 300  # Enough to hold a page's title and its generator.


def is_tool_output(context: Context, project: Path, untracked: Path) -> bool:
    """Say whether an untracked file is ours or a tool's, and so no input even if not ignored."""
    if untracked.is_relative_to(context.root.resolve() / "wheelhouse"):
        return True
    if untracked.is_relative_to(context.cache) and not project.is_relative_to(context.cache):
        return True
    for path in (untracked, *untracked.parents):
        if project.is_relative_to(path):
            break
        if _is_tool_folder(path) or (path.name in _IN_A_CACHE and _is_cache(context, path.parent)):
            return True
    return _is_report(untracked)


def is_published_output(project: Path, name: str) -> bool:
    """Say whether a file belongs to a static index or a shared cache.

    These count even when git tracks them, since a site is often served from a committed folder.
    """
    path = PurePosixPath(name)
    if FILES in path.parts or RECORDS in path.parts:
        return True
    if path.name in ("index.html", "index.json"):
        is_in_an_index = any((project / folder / RECORDS).is_dir() for folder in path.parents)
        return is_in_an_index and static_pages.is_ours(_head(project / name))
    if entry := _SHARED_CACHE_FILE.fullmatch(path.name):
        return any((project / name).parent.glob(f"{entry[1]}-*.tar.zst"))
    return fnmatch.fnmatchcase(path.name, files.PARTIAL_FILES)


def _is_tool_folder(folder: Path) -> bool:
    if folder.name in _TOOL_FOLDERS:
        return True
    if (folder / "pyvenv.cfg").exists():
        return (folder / "bin").is_dir() or (folder / "Scripts").is_dir()
    is_wheelhouse = any((folder / ".wheelyard").glob("*.batch.json"))  # One that `gather` reads.
    return is_wheelhouse or (folder / "CACHEDIR.TAG").is_file()


def _is_cache(context: Context, folder: Path) -> bool:
    if folder == context.cache or (folder / "scratch.lock").is_file():
        return True
    return any(folder.glob("store/*/*.use"))


def _is_report(path: Path) -> bool:
    """Say whether `check-size --html` or `plan --outputs` wrote a file."""
    head = _head(path)
    if head.startswith(b"needed="):
        return bool(_PLAN_OUTPUTS.fullmatch(path.read_bytes()))
    return head.splitlines()[:5] == _head(_TREEMAP).splitlines()[:5]  # They end with its title.


def _head(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as stream:
        return stream.read(_HEAD_BYTES)
