"""Lists the GPU targets that a binary has code for. The layout is NVIDIA's, and unofficial."""

import struct
from collections.abc import Iterable, Sequence

from wheelyard._binary.formats import Binary
from wheelyard._binary.malformed import MalformedBinaryError

FIX = (
    "let CUDAARCHS, which wheelyard sets from cuda.targets, choose the targets. For a build with"
    " host code only, leave cuda.targets out."
)
_MAGIC = struct.pack("<I", 0xBA55ED50)
_KINDS = {1: "compute", 2: "sm"}
_SUFFIXES = {0x100000: "a", 0x200000: "f"}


def targets(binary: Binary) -> set[str]:
    """Return names such as ``sm_90a`` for machine code, and ``compute_90`` for PTX."""
    data = binary.section(".nv_fatb" if binary.system == "windows" else ".nv_fatbin")
    found = set()
    try:
        at = data.find(_MAGIC)
        while at >= 0:
            header, size = struct.unpack_from("<6xHQ", data, at)
            at, end = at + header, at + max(header + size, 16)
            while at < end:
                kind, header, size, number, flags = struct.unpack_from("<H2xII16xI8xQ", data, at)
                suffix = "".join(letter for bit, letter in _SUFFIXES.items() if flags & bit)
                if kind in _KINDS:
                    found.add(f"{_KINDS[kind]}_{number}{suffix}")
                at += max(header + size, 48)
            at = data.find(_MAGIC, end)
    except (struct.error, OverflowError) as error:
        raise MalformedBinaryError(binary.path, f"its GPU code is cut short ({error})") from None
    return found


def shortfall(binaries: Iterable[Binary], declared: Sequence[str]) -> str:
    """Say which declared targets the binaries have no code for, if there are any."""
    found = {name for binary in binaries for name in targets(binary)} if declared else set()
    missing = ", ".join(name for name in declared if name not in found)
    present = ", ".join(sorted(found)) or "no GPU code at all"
    return f"has no code for {missing}. It has {present}." if missing else ""
