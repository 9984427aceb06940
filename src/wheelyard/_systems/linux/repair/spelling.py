"""Finds a text in a binary, be it stored as a string or put together by instructions."""

import functools
import re
from collections.abc import Iterator

from wheelyard._binary.malformed import mapped
from wheelyard._facts import built_texts
from wheelyard._systems.linux.binary.elf import Elf

_DATA = (".rodata", ".data")
_PATH = re.compile(rb"(?<![^\0])[\w%$./+-]+(?=\0)")
_VECTOR = 16  # The start of a longer text is loaded as one aligned constant.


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
    near = _constants_near(binary, text[: built_texts.START])
    return any(built_texts.covers(constants, text) for constants in near)


def loads_start_of(binary: Elf, text: bytes) -> bool:
    """Say whether a binary has the start of a long text as a vector, to be completed by code."""
    if len(text) < _VECTOR:
        return False
    return any(place % _VECTOR == 0 for place in _places(binary, ".rodata", text[:_VECTOR]))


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
    return built_texts.constants_near(binary.section(".text"), binary.arch, start)
