"""Finds a text that a binary's instructions put together.

A compiler turns the copy of a short string into stores of constants, which leaves no string behind.
On x86-64, ``std::string("libgpu.so")`` becomes

    movabs $0x732e75706762696c, %rax    # "libgpu.s"
    movb   $0x6f, 24(%rsp)              # "o"

So each place in the code that holds the start of the text is searched for the rest, two letters at
a time. That is also how much an aarch64 instruction holds.
"""

import re
import struct

START = 3  # Most names start with "lib", so one pass over the code serves them all.
_REACH = 128  # Bytes of code, on either side of a text's start, in which the rest is stored.
_MOVE_WIDE_MASK = 0x5F800000  # The bits that make an aarch64 instruction a movz or a movk.
_MOVE_WIDE = 0x52800000


def constants_near(code: bytes, arch: str, start: bytes) -> list[bytes]:
    """Return the constants around each place where the code holds the start of a text."""
    if arch in ("aarch64", "arm64"):
        return _aarch64_constants_near(code, start)
    found = []
    place = -1
    while (place := code.find(start, place + 1)) >= 0:
        found.append(code[max(place - _REACH, 0) : place + _REACH])
    return found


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


def covers(constants: bytes, text: bytes) -> bool:
    """Say whether constants hold a text. Its first and last letter may be stored alone."""
    # The first piece has four letters or more. Otherwise "zlib" and "zstd" would give "libzstd".
    return text[2:4] in constants and all(
        text[index - 1 : index + 1] in constants or text[index : index + 2] in constants
        for index in range(1, len(text) - 1)
    )
