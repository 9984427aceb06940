"""Tells by their mangled names which of a wheel's symbols are LLVM's, or are built on its types.

The rest are the project's own interface, which plugins and other wheels may use.
"""

import bisect
import re
from collections.abc import Collection, Iterable, Sequence

from wheelyard._binary import elf_reader
from wheelyard._binary.elf import Elf
from wheelyard._repair.mentions import Mentions

# A name in one of LLVM's namespaces, or one that has such a type among its arguments.
_HAS_LLVM_TYPE = re.compile(r"N[KVRO]{0,3}(?:4llvm|4mlir|3lld|5clang|5polly)")
_C_API = re.compile(r"LLVM[A-Z][A-Za-z0-9]*|mlir[A-Z]\w*")
# LLVM has options outside its namespaces, such as `UseNewDbgInfoFormat`.
_LLVM_STYLE = re.compile(r"[A-Z][A-Za-z0-9]*[a-z][A-Za-z0-9]*")
# What comes before a name: a virtual table or thunk, a guard, a function's static, qualifiers.
_BEFORE_NAME = re.compile(r"_Z(?:T[VISTCHW]|Thn?\d+_|Tvn?\d+_n?\d+_|G[VR])?Z?(N[KVRO]{0,3})?")
_LENGTH = re.compile(r"\d+")
# MLIR's templates that take the class which derives from them, or which they identify.
_IDENTIFIED = re.compile(
    r"(?:14TypeIDResolver|N4mlir2Op|11PassWrapper|15StorageUserBase|13PassInfoMixin)I(N?)(?=\d)"
)
_GENERATED_BASE = re.compile(r"N4mlir\w*?4impl\d+\w+?BaseI(N?)(?=\d)")
_OF_LLVM = re.compile(r"_Z(?:TI)?N[K]?4(?:llvm|mlir)")
_STANDARD = re.compile(r"_Z(?:T[VISTC]|GV)?Z?N?K?(?:S[tasiod]|9__gnu|10__cxxabi)|_Z[nd][wal]|__")

Scope = tuple[str, ...]


def exports_llvm(binary: Elf) -> bool:
    """Say whether a binary defines anything of LLVM's, or with one of its types."""
    return any(_HAS_LLVM_TYPE.search(name) or _C_API.fullmatch(name) for name in binary.definitions)


def is_c_api(name: str) -> bool:
    return bool(_C_API.fullmatch(name))


def is_standard(name: str) -> bool:
    """Say whether a name belongs to the C++ runtime, with no type of LLVM's in it."""
    return bool(_STANDARD.match(name)) and not _HAS_LLVM_TYPE.search(name)


def select(
    binaries: Sequence[Elf], static: Sequence[Elf], archived: Collection[str], mentions: Mentions
) -> set[str]:
    """Return the names to isolate. ``static`` hold LLVM, whose archives define ``archived``."""
    defined: set[str] = set()
    for binary in binaries:
        defined |= _own_definitions(binary)
    names = set(filter(_HAS_LLVM_TYPE.search, defined))
    rest = defined - names
    # A C function that a shipped header declares is there to be called.
    c_api = set(filter(_C_API.fullmatch, rest))
    for binary in static:
        if not binary.is_program and not names.isdisjoint(binary.definitions):
            c_api |= _outside_namespaces(binary, rest, archived)
    built_on = _built_on_llvm(binaries, rest, mentions)
    return names | built_on | (c_api - mentions.declared if c_api else set())


def _own_definitions(binary: Elf) -> set[str]:
    if not binary.is_program:
        return binary.exports
    # A program's copy of a library's variable has to keep that library's name for it.
    return {symbol.name for symbol in binary.symbols if symbol.defined and not symbol.library}


def _outside_namespaces(binary: Elf, rest: set[str], archived: Collection[str]) -> set[str]:
    """Return a static LLVM's globals that nothing in their names gives away."""
    own = rest & binary.exports
    found = {name for name in own if name in archived and not is_standard(name)}
    if lookalikes := set(filter(_LLVM_STYLE.fullmatch, own)):
        found |= lookalikes.intersection(symbol.name for symbol in binary.variables)
    return found


def _built_on_llvm(binaries: Sequence[Elf], rest: set[str], mentions: Mentions) -> set[str]:
    """Return the members of classes that derive from LLVM's, and what stands beside a dialect.

    A mangled name shows neither base classes nor a return type, so `createFooPass()` and
    `FooOp::verify()` look like any other function.
    """
    scopes = {name: scope for name in rest if (scope := _scope_of(name))}
    if not scopes:
        return set()
    identified = _identified_classes(binaries)
    classes = set(identified)
    for binary in binaries:
        classes |= _derived_classes(binary, scopes.keys())
    namespaces = {scope[:-1] for scope in identified if scope[-1].endswith("Dialect")}
    found = set()
    for name, scope in scopes.items():
        enclosing = [scope[: depth + 1] for depth in range(len(scope))]
        if not classes.isdisjoint(enclosing) or (
            not namespaces.isdisjoint(enclosing) and scope[-1] not in mentions.declared
        ):
            found.add(name)
    return found


def _identified_classes(binaries: Iterable[Elf]) -> set[Scope]:
    found = set()
    # Each such class has a TypeID or a virtual table, and data is a small part of all names.
    for name in (symbol.name for binary in binaries for symbol in binary.variables):
        match = _IDENTIFIED.search(name) or ("4impl" in name and _GENERATED_BASE.search(name))
        if match:
            found.add(_identifiers(name, match.end(), is_nested=bool(match[1])))
    return found - {()}


def _derived_classes(binary: Elf, candidates: Collection[str]) -> set[Scope]:
    """Return the classes whose virtual table or type information points into LLVM."""
    wanted = {name for name in binary.definitions if name.startswith(("_ZTV", "_ZTI"))}
    wanted.intersection_update(candidates)
    if not wanted:
        return set()
    with elf_reader.opened(binary.path) as reader:
        addresses = sorted(address for address, name in reader.pointers() if _OF_LLVM.match(name))
    found = set()
    for table in (symbol for symbol in binary.variables if symbol.name in wanted):
        first = bisect.bisect_left(addresses, table.address)
        if first < len(addresses) and addresses[first] < table.address + table.size:
            found.add(_scope_of(table.name))
    return found


def _scope_of(name: str) -> Scope:
    """Return ``("a", "B", "f")`` for ``a::B::f()``. It is empty for C and for ``std``."""
    before = _BEFORE_NAME.match(name)
    return _identifiers(name, before.end(), is_nested=bool(before[1])) if before else ()


def _identifiers(name: str, position: int, *, is_nested: bool) -> Scope:
    """Read identifiers, each with its length before it, up to the first template argument."""
    found = []
    while length := _LENGTH.match(name, position):
        position = length.end() + int(length[0][:9])
        found.append(name[length.end() : position])
        if not is_nested:
            break
    return tuple(found)
