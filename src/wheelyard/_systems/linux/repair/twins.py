"""Recognises one library in two files."""

import functools

from wheelyard._systems.linux.binary.elf import Elf

_CONTENTS = (".text", ".rodata", ".data")


@functools.cache
def are_twins(first: Elf, second: Elf) -> bool:
    """Say whether two files are one library, but for stripping and a changed RPATH."""
    if first.build_id and second.build_id:
        return first.build_id == second.build_id
    if not (first.sections and second.sections):
        return first.path.read_bytes() == second.path.read_bytes()
    return all(first.section(name) == second.section(name) for name in _CONTENTS)
