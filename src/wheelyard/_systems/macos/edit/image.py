"""One 64-bit slice in memory, and the file that several make."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wheelyard._systems.macos import constants as mh
from wheelyard._systems.macos.macho import kind_of

_PAGE_BITS = 14  # The pages of arm64, which are a multiple of x86_64's.
_COUNTS = struct.Struct("<II")  # How many load commands there are, and their size.
_COUNTS_OFFSET = 16
_SEGMENT_SPAN = struct.Struct("<QQQ")  # Its size in memory, its offset and its size in the file.
_SEGMENT_SPAN_OFFSET = 32


@dataclass
class Image:
    """A slice that is being edited. ``data`` has the old commands until ``write_commands``."""

    data: bytearray
    commands: list[bytearray]

    def of_kind(self, *kinds: int) -> Iterator[bytearray]:
        return (command for command in self.commands if kind_of(command) in kinds)

    def only(self, kind: int) -> bytearray:
        for command in self.of_kind(kind):
            return command
        raise ValueError(f"it lacks the load command {kind:#x}")

    def segment(self, name: bytes) -> bytearray:
        for command in self.of_kind(mh.LC_SEGMENT_64):
            if mh.SEGMENT.unpack_from(command)[0].rstrip(b"\0") == name:
                return command
        raise ValueError(f"it has no {name.decode()}")

    def span(self, segment: bytes) -> tuple[int, int]:
        """Return the offsets at which a segment starts and ends."""
        _, offset, size = _SEGMENT_SPAN.unpack_from(self.segment(segment), _SEGMENT_SPAN_OFFSET)
        return offset, offset + size

    def append(self, table: bytes | bytearray, alignment: int) -> int:
        """Add a table to the end. Return its offset."""
        self.data += bytes(-len(self.data) % alignment)
        self.data += table
        return len(self.data) - len(table)

    def end_at(self, end: int) -> None:
        """Give a new end to the last segment, ``__LINKEDIT``, which holds the loader's tables."""
        start, _ = self.span(b"__LINKEDIT")
        size = end - start
        in_memory = size + -size % 2**_PAGE_BITS  # Whole pages.
        segment = self.segment(b"__LINKEDIT")
        _SEGMENT_SPAN.pack_into(segment, _SEGMENT_SPAN_OFFSET, in_memory, start, size)

    def write_commands(self) -> None:
        _, old_size = _COUNTS.unpack_from(self.data, _COUNTS_OFFSET)
        joined = b"".join(self.commands)
        _COUNTS.pack_into(self.data, _COUNTS_OFFSET, len(self.commands), len(joined))
        joined = joined.ljust(old_size, b"\0")  # No path of the build machine is left behind.
        self.data[mh.HEADER_SIZE : mh.HEADER_SIZE + len(joined)] = joined


def joined(slices: Sequence[bytearray]) -> bytearray:
    """Return the file that holds these slices."""
    if len(slices) == 1:
        return slices[0]
    file = bytearray(struct.pack(">II", 0xCAFEBABE, len(slices))).ljust(2**_PAGE_BITS, b"\0")
    row = struct.Struct(">5I")
    for number, data in enumerate(slices):
        file += bytes(-len(file) % 2**_PAGE_BITS)
        cpu, subtype = struct.unpack_from("<4xII", data)
        row.pack_into(file, 8 + number * row.size, cpu, subtype, len(file), len(data), _PAGE_BITS)
        file += data
    return file
