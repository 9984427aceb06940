"""How every reader reports a binary that it cannot read."""

import contextlib
import mmap
import struct
from collections.abc import Iterator
from pathlib import Path

from wheelyard._core.errors import WheelyardError


class MalformedBinaryError(WheelyardError):
    """A file starts as a binary, and cannot be read as one."""

    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path.name} is a malformed binary: {cause}.", "build it again.")
        self.path = path


@contextlib.contextmanager
def mapped(path: Path) -> Iterator[mmap.mmap]:
    """Map a file. A read that goes wrong in the block means that the file is malformed."""
    try:
        with (
            path.open("rb") as stream,
            mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            yield data
    except (struct.error, ValueError, LookupError, OverflowError) as error:
        raise MalformedBinaryError(path, error) from None


def starts_with(path: Path, *magics: bytes) -> bool:
    """Say whether a file starts with one of these, each of at most four bytes."""
    with path.open("rb", buffering=0) as stream:
        return stream.read(4).startswith(magics)
