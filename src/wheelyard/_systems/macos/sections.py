"""Divides a Mach-O file into the parts that `check-size` names."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path

from wheelyard._binary.formats import Region
from wheelyard._systems.macos import constants as mh
from wheelyard._systems.macos import macho
from wheelyard._systems.macos.macho import Slice

_LOCAL_SYMBOLS = "local symbols"


def _regions(path: Path) -> list[Region]:
    binary = macho.read(path)
    return [region for part in binary.slices for region in _of_slice(part)] if binary else []


def _of_slice(part: Slice) -> Iterator[Region]:
    for section in part.sections:
        yield Region(f"{section.segment},{section.name}", part.start + section.offset, section.size)
    offset, count, names_offset, names_size = part.symbols
    local = min(count, part.local_count)
    # The names are taken to be equally long, and a strip removes those of the local symbols.
    for start, size in ((offset, count * mh.SYMBOL.size), (names_offset, names_size)):
        share = size * local // max(count, 1)
        yield Region(_LOCAL_SYMBOLS, part.start + start, share)
        yield Region("external symbols", part.start + start + share, size - share)
    yield Region("exports", part.start + part.trie[0], part.trie[1])
    if part.signature:
        yield Region("signature", part.signature, part.start + part.size - part.signature)


FORMAT = dataclasses.replace(macho.FORMAT, sections=_regions, debug_sections=(_LOCAL_SYMBOLS,))
