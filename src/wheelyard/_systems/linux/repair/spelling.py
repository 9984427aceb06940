"""Finds a text in a binary, be it stored as a string or put together by instructions.

A compiler turns the copy of a short string into stores of constants, which leaves no string behind.
On x86-64, ``std::string("libgpu.so")`` becomes

    movabs $0x732e75706762696c, %rax    # "libgpu.s"
    movb   $0x6f, 24(%rsp)              # "o"

So each place in the code that holds the start of the text is searched for the rest, two letters at
a time. That is also how much an aarch64 instruction holds.
"""

import functools
import re
import struct
from collections.abc import Iterator

from wheelyard._binary.malformed import mapped
from wheelyard._systems.linux.binary.elf import Elf

_DATA = (".rodata", ".data")
_PATH = re.compile(rb"(?<![^\0])[\w%$./+-]+(?=\0)")
_REACH = 128  # Bytes of code, on either side of a text's start, in which the rest is stored.
_START = 3  # Most names start with "lib", so one pass over the code serves them all.
_VECTOR = 16  # The start of a longer text is loaded as one aligned constant.
_MOVE_WIDE_MASK = 0x5F800000  # The bits that make an aarch64 instruction a movz or a movk.
_MOVE_WIDE = 0x52800000


def data_of(binary: Elf) -> bytes:
    """Return the sections in which a binary has its strings."""
    return b"\0".join(map(binary.section, _DATA))


@functools.cache
def path_steps(binary: Elf) -> set[str]:
    """Return each name in those of a binary's strings that may be paths."""
    paths = _PATH.findall(data_of(binary))
    return {step for path in paths for step in path.decode().split("/")}


def stores(binary: Elf, text: bytes) -> bool:
    """Say whether a text is anywhere in a binary's strings."""
    return any(True for name in _DATA for _ in _places(binary, name, text))


def builds(binary: Elf, text: bytes) -> bool:
    """Say whether a binary's instructions put a text together."""
    return any(_covers(constants, text) for constants in _constants_near(binary, text[:_START]))


def loads_start_of(binary: Elf, text: bytes) -> bool:
    """Say whether a binary has the start of a long text as a vector, to be completed by code."""
    if len(text) < _VECTOR:
        return False
    return any(place % _VECTOR == 0 for place in _places(binary, ".rodata", text[:_VECTOR]))


def spells(binary: Elf, text: bytes) -> bool:
    """Say whether a binary has a text in any of these forms."""
    return stores(binary, text) or builds(binary, text) or loads_start_of(binary, text)


def _places(binary: Elf, section_name: str, text: bytes) -> Iterator[int]:
    """Yield each offset in the file at which a section holds a text."""
    for section in binary.sections:
        if section.name != section_name:
            continue
        with mapped(binary.path) as data:
            place = section.offset - 1
            while (place := data.find(text, place + 1, section.offset + section.size)) >= 0:
                yield place


@functools.cache
def _constants_near(binary: Elf, start: bytes) -> list[bytes]:
    """Return the constants around each place where the code holds the start of a text."""
    if binary.arch == "aarch64":
        return _aarch64_constants_near(binary.section(".text"), start)
    places = list(_places(binary, ".text", start))
    with mapped(binary.path) as data:
        return [data[max(place - _REACH, 0) : place + _REACH] for place in places]


def _aarch64_constants_near(code: bytes, start: bytes) -> list[bytes]:
    found = []
    # libc++ stores a string's length before its first letter, which shifts the pairs by one.
    for pair in (start[:2], start[1:]):
        value = int.from_bytes(pair, "little")
        third_bytes = bytes(0x80 | shift << 5 | value >> 11 for shift in range(4))
        second_byte = bytes([value >> 3 & 0xFF])
        move = b"%b[%b][\x52\x72\xd2\xf2]" % (re.escape(second_byte), re.escape(third_bytes))
        for match in re.finditer(move, code):
            place = match.start() - 1
            if place % 4 == 0:
                found.append(_moved_constants(code[max(place - _REACH, 0) : place + _REACH]))
    return found


def _moved_constants(code: bytes) -> bytes:
    words = struct.unpack_from(f"<{len(code) // 4}I", code)
    moves = (word for word in words if word & _MOVE_WIDE_MASK == _MOVE_WIDE)
    return b"".join((word >> 5 & 0xFFFF).to_bytes(2, "little") for word in moves)


def _covers(constants: bytes, text: bytes) -> bool:
    """The first and the last letter may be stored alone, and one byte proves nothing."""
    # The first piece has four letters or more. Otherwise "zlib" and "zstd" would give "libzstd".
    return text[2:4] in constants and all(
        text[index - 1 : index + 1] in constants or text[index : index + 2] in constants
        for index in range(1, len(text) - 1)
    )
