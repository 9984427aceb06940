"""Reads what a symbol's name shows, under the Itanium C++ ABI's mangling."""

import re

Scope = tuple[str, ...]

# Virtual tables and type information. Copies of them are harmless, since GCC's runtime compares
# types by name.
TYPE_DATA = ("_ZTV", "_ZTI", "_ZTS", "_ZTT", "_ZTC")
# What comes before a name: a virtual table or thunk, a guard, a function's static, qualifiers.
_BEFORE_NAME = re.compile(r"_Z(?:T[VISTCHW]|Thn?\d+_|Tvn?\d+_n?\d+_|G[VR])?Z?(N[KVRO]{0,3})?")
_LENGTH = re.compile(r"\d+")


def is_mangled(name: str) -> bool:
    return name.startswith("_Z")


def scope_of(name: str) -> Scope:
    """Return ``("a", "B", "f")`` for ``a::B::f()``. It is empty for C and for ``std``."""
    before = _BEFORE_NAME.match(name)
    return identifiers(name, before.end(), is_nested=bool(before[1])) if before else ()


def identifiers(name: str, position: int, *, is_nested: bool) -> Scope:
    """Read identifiers, each with its length before it, up to the first template argument."""
    found = []
    while length := _LENGTH.match(name, position):
        position = length.end() + int(length[0][:9])
        found.append(name[length.end() : position])
        if not is_nested:
            break
    return tuple(found)
