"""Takes the `.git` folders that wheelyard made for a build out of its wheel or sdist.

A rule such as CMake's `install(DIRECTORY)` copies them along with a submodule's headers. They
name folders of this machine, and are of no use anywhere else.
"""

import filecmp
import tarfile
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from wheelyard._core import files, tarballs
from wheelyard._core.context import Context
from wheelyard._wheel import archive
from wheelyard._wheel.unpacked import UnpackedWheel

_GIT = ".git"


def remove_from_wheel(context: Context, wheel: Path, ours: Sequence[Path]) -> None:
    """Pack a wheel again without its copies of the folders ``ours``, if it has any."""
    with archive.opened(wheel) as opened:
        if not _has_git_folder(opened.namelist()):
            return
    with context.scratch() as scratch:
        unpacked = UnpackedWheel.unpack(wheel, scratch / "wheel")
        if _remove_copies(unpacked.folder, ours):
            wheel.unlink()
            archive.pack(unpacked.folder, unpacked.dist_info.name, wheel, None)


def remove_from_sdist(context: Context, sdist: Path, ours: Sequence[Path]) -> None:
    """Pack an sdist again without its copies of the folders ``ours``, if it has any."""
    with tarfile.open(sdist) as opened:
        if not _has_git_folder(opened.getnames()):
            return
    with context.scratch() as scratch:
        tarballs.unpack(sdist, scratch)
        if _remove_copies(scratch, ours):
            tarballs.pack(scratch, sdist)


def _has_git_folder(names: Iterable[str]) -> bool:
    return any(_GIT in PurePosixPath(name).parts for name in names)


def _remove_copies(tree: Path, ours: Sequence[Path]) -> bool:
    copies = [folder for folder in tree.rglob(_GIT) if folder.is_dir() and _is_copy(folder, ours)]
    for folder in copies:
        files.remove_tree(folder)
    return bool(copies)


def _is_copy(folder: Path, ours: Sequence[Path]) -> bool:
    """Say whether a folder has a file of one of ours, or has no file at all.

    A rule may copy only some of the files, and git may have changed others since. A repository
    that the build made itself has another commit and other objects, and so it stays.
    """
    names = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    # Every new repository has the same config, so that tells only when it is all there is.
    telling = [name for name in names if name != Path("config")] or names
    for original in ours:
        same, _different, _missing = filecmp.cmpfiles(folder, original, telling, shallow=False)
        if same:
            return True
    return not names
