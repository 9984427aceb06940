"""Lists the GPU targets that a binary has code for. The layout is NVIDIA's, and unofficial.

The section holds a container for each compiled file, and that has an entry for each target:

    container  magic, header size 16, size of the entries 3000
      entry    kind 2, header size 64, payload 1936, architecture 90, flags 0x100000   sm_90a
      entry    kind 1, header size 72, payload 928, architecture 90, flags 0           compute_90
    container  ... at byte 3016 or, after padding, at the next magic number
"""

import struct
from collections.abc import Iterable, Iterator, Sequence

from wheelyard._binary.formats import Binary
from wheelyard._binary.malformed import MalformedBinaryError
from wheelyard._gpu.libraries import CUDA

FIX = (
    "let CUDAARCHS, which wheelyard sets from cuda.targets, choose the targets. For a build with"
    " host code only, leave cuda.targets out."
)
_MAGIC = struct.pack("<I", 0xBA55ED50)
_CONTAINER = struct.Struct("<6xHQ")  # The header's size, and that of the entries.
_ENTRY = struct.Struct("<H2xII16xI8xQ")  # Kind, header size, payload size, architecture, flags.
_KINDS = {1: "compute", 2: "sm"}
_SUFFIX_FLAGS = {0x100000: "a", 0x200000: "f"}


def targets(binary: Binary) -> set[str]:
    """Return names such as ``sm_90a`` for machine code, and ``compute_90`` for PTX."""
    section = binary.section(CUDA.code_section)
    found: set[str] = set()
    try:
        start = section.find(_MAGIC)
        while start >= 0:
            header_size, size = _CONTAINER.unpack_from(section, start)
            # A damaged size must not keep the loop in one spot.
            end = start + max(header_size + size, _CONTAINER.size)
            found.update(_entries(section, start + header_size, end))
            start = section.find(_MAGIC, end)
    except (struct.error, OverflowError) as error:
        raise MalformedBinaryError(binary.path, f"its GPU code is cut short ({error})") from None
    return found


def _entries(section: bytes, offset: int, end: int) -> Iterator[str]:
    while offset < end:
        kind, header_size, size, architecture, flags = _ENTRY.unpack_from(section, offset)
        suffix = "".join(letter for bit, letter in _SUFFIX_FLAGS.items() if flags & bit)
        if kind in _KINDS:
            yield f"{_KINDS[kind]}_{architecture}{suffix}"
        offset += max(header_size + size, _ENTRY.size)


def shortfall(binaries: Iterable[Binary], declared: Sequence[str]) -> str:
    """Say which declared targets the binaries have no code for, if there are any."""
    if not declared:
        return ""
    found: set[str] = set()
    for binary in binaries:
        found |= targets(binary)
    missing = [name for name in declared if name not in found]
    if not missing:
        return ""
    present = ", ".join(sorted(found)) or "no GPU code at all"
    return f"has no code for {', '.join(missing)}. It has {present}."
