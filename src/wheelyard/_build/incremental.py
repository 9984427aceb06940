"""Clears the last build's copy of the project, so that an incremental build can go on in it.

CMake and Ninja know which headers each object file was made from, so their build folders stay.
Other tools may not: setuptools reuses an extension whose listed sources are unchanged, and a
Makefile knows only what its author wrote down. So all else that the last build made is removed,
and ccache makes up for it.
"""

import fnmatch
from collections.abc import Collection
from pathlib import Path

from wheelyard._core import files

_BUILD_FOLDER_MARKS = ("CMakeCache.txt", "build.ninja")
# What setuptools puts in `build`, which may be CMake's folder as well.
_OF_SETUPTOOLS = ("lib.*", "temp.*", "bdist.*", "setuptools")


def clear(copy: Path, sources: Collection[Path], kept: Collection[Path]) -> None:
    """Remove all below ``copy`` but the files ``sources``, the folders ``kept`` and build folders.

    What has changed between folder and file goes too, so the new sources have nothing in their way.
    """
    source_folders = {parent for path in (*sources, *kept) for parent in path.parents}

    def clear_folder(folder: Path) -> None:
        is_build_folder = folder not in source_folders and _has_marks(folder)
        for path in list(folder.iterdir()):
            if path in kept or (is_build_folder and not _is_of_setuptools(path)):
                continue
            if path.is_symlink() or not path.is_dir():
                if path not in sources:
                    path.unlink()
            elif path in sources or path.name == ".git":
                files.remove_tree(path)
            else:
                path.chmod(0o755)  # The build may have made it read-only.
                clear_folder(path)
                if not any(path.iterdir()):
                    path.rmdir()

    clear_folder(copy)


def _has_marks(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _BUILD_FOLDER_MARKS)


def _is_of_setuptools(path: Path) -> bool:
    return path.is_dir() and any(fnmatch.fnmatch(path.name, name) for name in _OF_SETUPTOOLS)
