"""Keeps unfetched Git LFS pointers out of what ships, as members and as a build's input."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from wheelyard._core.errors import WheelyardError, bullets

_POINTER_START = b"version https://git-lfs.github.com/spec/"
_POINTER_LIMIT = 1024  # The specification keeps a pointer below this many bytes.
_INPUT = "LFS pointer "


def refuse_pointers(artifact: str, members: Mapping[str, Path]) -> None:
    """Fail if a member of a wheel, an sdist or an archive is a pointer and not the file itself."""
    if pointers := [name for name, path in members.items() if is_pointer(path)]:
        raise WheelyardError(
            f"{artifact} would hold Git LFS pointers in place of these files:{bullets(pointers)}",
            "run `git lfs install` and `git lfs pull`.",
        )


def as_input(name: str) -> str:
    """Name the optional input by which a build's result says that it read a pointer."""
    return _INPUT + name


def among(read: Iterable[str]) -> list[str]:
    """Return the files whose pointers are among the optional inputs that a build read."""
    return sorted({name.removeprefix(_INPUT) for name in read if name.startswith(_INPUT)})


def is_pointer(path: Path) -> bool:
    if not path.is_file() or path.stat().st_size >= _POINTER_LIMIT:
        return False
    contents = path.read_bytes()
    return contents.startswith(_POINTER_START) and b"oid sha256:" in contents
