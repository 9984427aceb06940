"""Keeps unfetched Git LFS pointers out of what ships."""

from collections.abc import Mapping
from pathlib import Path

from wheelyard._core.errors import WheelyardError, bullets

_POINTER_START = b"version https://git-lfs.github.com/spec/"
_POINTER_LIMIT = 1024  # The specification keeps a pointer below this many bytes.


def refuse_pointers(artifact: str, members: Mapping[str, Path]) -> None:
    """Fail if a member of a wheel, an sdist or an archive is a pointer and not the file itself."""
    if pointers := [name for name, path in members.items() if _is_pointer(path)]:
        raise WheelyardError(
            f"{artifact} would hold Git LFS pointers in place of these files:{bullets(pointers)}",
            "run `git lfs install` and `git lfs pull`.",
        )


def _is_pointer(path: Path) -> bool:
    if path.stat().st_size >= _POINTER_LIMIT:
        return False
    contents = path.read_bytes()
    return contents.startswith(_POINTER_START) and b"oid sha256:" in contents
