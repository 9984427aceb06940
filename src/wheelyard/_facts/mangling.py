"""Reads what a symbol's name shows, under the Itanium C++ ABI's mangling."""

import re

Scope = tuple[str, ...]

# Virtual tables and type information. Copies of them are harmless, since GCC's runtime compares
# types by name.
TYPE_DATA = ("_ZTV", "_ZTI", "_ZTS", "_ZTT", "_ZTC")
# What comes before a name: a virtual table or thunk, a guard, a function's static, qualifiers.
_BEFORE_NAME = re.compile(r"_Z(?:T[VISTCHW]|Thn?\d+_|Tvn?\d+_n?\d+_|G[VR])?Z?(N[KVRO]{0,3})?")
_LENGTH = re.compile(r"\d+")
# One step through a name: the start of a nested name, a substitution, a template parameter, an
# array's or vector's size, a constructor or a built-in type, a constant, or else one letter.
_TOKEN = re.compile(r"N[KVRO]{0,3}|S[0-9A-Z]*_|S[a-z]|T\d*_|(?:A|Dv)\d*_|[CD]\w|L[a-z]n?\w*?E|.")
_ENUM_VALUE = re.compile(r"n?\d+E")
# What an "E" closes: arguments, a pack of them, a function's type, a constant, a nested name.
_OPENERS = ("I", "J", "F", "L", "N")
_EXPRESSIONS = ("X", "Z", "Dt", "DT", "U")


def is_mangled(name: str) -> bool:
    return name.startswith("_Z")


def scope_of(name: str) -> Scope:
    """Return ``("a", "B", "f")`` for ``a::B::f()``. It is empty for C and for ``std``."""
    before = _BEFORE_NAME.match(name)
    return identifiers(name, before.end(), is_nested=bool(before[1])) if before else ()


def template_arguments(name: str) -> list[Scope]:
    """Return ``[("a", "X"), ("Y",)]`` for ``b::F<a::X, Y *>::f()``, however deeply they are nested.

    That name is ``_ZN1b1FIN1a1XEP1YE1fEv``. It is read with a stack of what is open:

        N 1b 1F     a nested name, whose own identifiers do not count
        I           its arguments
        N 1a 1X E   a nested name among them: ("a", "X")
        P 1Y        an identifier outside any nested name: ("Y",)
        E 1f E      the stack is empty, so the parameters are not read

    A scope starts with "" if the name abbreviates its start, as it does ``std`` and all that it has
    spelled before. Reading stops at an expression or a local type.
    """
    before = _BEFORE_NAME.match(name)
    if not (before and before[1]):
        return []
    found: list[Scope] = []
    at = before.end()
    opened = ["N"]
    previous = ""
    while opened and at < len(name):
        if opened[-1] == "L" and previous != "L" and (value := _ENUM_VALUE.match(name, at)):
            at = value.end() - 1
        if length := _LENGTH.match(name, at):
            if opened[-1] != "N" and previous != "St":
                found.append(identifiers(name, at, is_nested=False))
            at, previous = length.end() + int(length[0][:9]), ""
            continue
        step = _TOKEN.match(name, at)
        token = step[0] if step else ""
        if not token or token in _EXPRESSIONS:
            break
        if opened[-1] == "N" and token.islower():
            token = name[at : at + 2]  # An operator's name, such as "aS".
        at += len(token)
        if token == "E":
            opened.pop()
        elif token in _OPENERS or token.startswith("N"):
            opened.append(token[0])
        if token.startswith("N"):
            found.append(_nested_scope(name, at))
        previous = token
    return found


def _nested_scope(name: str, position: int) -> Scope:
    abbreviation = _TOKEN.match(name, position)
    if abbreviation and not abbreviation[0].isdigit():
        return ("", *identifiers(name, abbreviation.end(), is_nested=True))
    return identifiers(name, position, is_nested=True)


def identifiers(name: str, position: int, *, is_nested: bool) -> Scope:
    """Read identifiers, each with its length before it, up to the first template argument."""
    found = []
    while length := _LENGTH.match(name, position):
        position = length.end() + int(length[0][:9])
        found.append(name[length.end() : position])
        if not is_nested:
            break
    return tuple(found)
