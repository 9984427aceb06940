"""Picks the symbols of a project's binaries that the wheel must know by private names.

LLVM's symbols need one, or a second LLVM in the process would take their place. So do the project's
own that are built on LLVM, since another wheel may hold the same dialect. The project's keep their
first names too, as aliases:

    mlir::MLIRContext::getNumThreads()    LLVM's                   private
    mlir::mine::answer()                  has LLVM's namespace     private, with an alias
    mine::AddOp::verify()                 derives from mlir::Op    private, with an alias
    mine_version()                        nothing of LLVM's        as it is
"""

import bisect
import itertools
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from wheelyard._facts import llvm_names, mangling
from wheelyard._facts.headers import Headers
from wheelyard._facts.llvm_names import LlvmNames
from wheelyard._facts.mangling import Scope
from wheelyard._systems.linux.binary import elf_reader
from wheelyard._systems.linux.binary.elf import Elf

# LLVM has options outside its namespaces, such as `UseNewDbgInfoFormat`.
_LLVM_STYLE = re.compile(r"[A-Z][A-Za-z0-9]*[a-z][A-Za-z0-9]*")
# It has C++ names there too, such as `PreservedCFGCheckerAnalysis::Key`, and C's `llvm_regcomp`.
_MAYBE_LLVMS = re.compile(r"_Z(?:T[VIS])?N?K?\d+[A-Z]|llvm_")
# MLIR's templates that take the class which derives from them, or which they identify.
_IDENTIFIED = re.compile(
    r"(?:14TypeIDResolver|N4mlir2Op|11PassWrapper|15StorageUserBase|13PassInfoMixin)I(N?)(?=\d)"
)
_GENERATED_BASE = re.compile(r"N4mlir\w*?4impl\d+\w+?BaseI(N?)(?=\d)")
# MLIR fills this variable by the type's name, so copies agree. Two wheels must not share one.
_FOUND_BY_NAME = re.compile(r"_Z(?:GV)?ZN4mlir6detail14TypeIDResolverI.*13resolveTypeIDEvE2id")
_OF_LLVM = re.compile(r"_Z(?:TI)?N[K]?4(?:llvm|mlir)")


@dataclass(frozen=True)
class Selection:
    """The ``private`` names. Some are the project's ``own``, and some, the ``unsure``, may be."""

    private: set[str] = field(default_factory=set)
    own: set[str] = field(default_factory=set)
    unsure: set[str] = field(default_factory=set)


def select(
    binaries: Sequence[Elf], holders: Sequence[Elf], names: LlvmNames, headers: Headers
) -> Selection:
    """Sort what ``binaries`` define. The ``holders`` among them have LLVM linked in."""
    defined: set[str] = set()
    for binary in binaries:
        defined |= _own_definitions(binary)
    private = set(filter(llvm_names.has_llvm_type, defined))
    rest = defined - private
    options: set[str] = set()
    doubtful: set[str] = set()
    for holder in (each for each in holders if not each.is_program):
        exported = rest & holder.exports
        if names.has_install:
            # These outlast a second link, which may have hidden all of LLVM's C++ names.
            options.update(
                itertools.filterfalse(llvm_names.is_standard, exported & names.installed)
            )
        elif not private.isdisjoint(holder.definitions):
            options |= _spelled_as_options(holder, exported)
            doubtful |= _maybe_llvms(holder, exported)
    private |= options | doubtful | _built_on_llvm(binaries, rest)
    private.update(filter(llvm_names.is_c_api, rest))
    own = private - options - names.llvms
    shared = _shared_with_includers(binaries, own, names, headers)
    return Selection(private - shared, own - shared, names.unsure)


def _own_definitions(binary: Elf) -> set[str]:
    if not binary.is_program:
        return binary.exports
    # A program's copy of a library's variable has to keep that library's name for it.
    return {symbol.name for symbol in binary.symbols if symbol.defined and not symbol.library}


def _spelled_as_options(holder: Elf, exported: set[str]) -> set[str]:
    """Return the variables that look like LLVM's options, where there is no install to ask."""
    lookalikes = set(filter(_LLVM_STYLE.fullmatch, exported))
    return lookalikes.intersection(symbol.name for symbol in holder.variables if lookalikes)


def _maybe_llvms(holder: Elf, exported: set[str]) -> set[str]:
    """Return the other names that may be LLVM's, where there is no install to ask.

    They count as the project's, so each keeps its first name too. A weak one is left alone, since
    its copies in other wheels may have to be one.
    """
    return set(filter(_MAYBE_LLVMS.match, exported - holder.weak_exports))


def _shared_with_includers(
    binaries: Sequence[Elf], own: set[str], names: LlvmNames, headers: Headers
) -> set[str]:
    """Return the inline variables of the wheel's headers, which an alias would not serve.

    Code that includes such a header has a copy, and the loader makes the two one by their name.
    That goes for LLVM's templates with one of the headers' types too, as ``llvm::Any``'s IDs.
    """
    inline: set[str] = set()
    for binary in binaries if headers and own else ():
        variables = own.intersection(symbol.name for symbol in binary.variables)
        inline |= variables & binary.weak_exports
    return {
        name
        for name in inline
        if not (name.startswith(mangling.TYPE_DATA) or _FOUND_BY_NAME.fullmatch(name))
        if headers.mention(name) or names.is_for_type_in_headers(name)
    }


def _built_on_llvm(binaries: Sequence[Elf], rest: set[str]) -> set[str]:
    """Return the members of classes that derive from LLVM's, and what stands beside a dialect.

    A mangled name shows neither base classes nor a return type, so `createFooPass()` and
    `FooOp::verify()` look like any other function.
    """
    scopes = {name: scope for name in rest if (scope := mangling.scope_of(name))}
    if not scopes:
        return set()
    identified = _identified_classes(binaries)
    built_on = identified | {scope[:-1] for scope in identified if scope[-1].endswith("Dialect")}
    for binary in binaries:
        built_on |= _derived_classes(binary, scopes.keys())
    found = set()
    for name, scope in scopes.items():
        if not built_on.isdisjoint(scope[: depth + 1] for depth in range(len(scope))):
            found.add(name)
    return found


def _identified_classes(binaries: Iterable[Elf]) -> set[Scope]:
    found = set()
    # Each such class has a TypeID or a virtual table, and data is a small part of all names.
    for name in (symbol.name for binary in binaries for symbol in binary.variables):
        match = _IDENTIFIED.search(name) or ("4impl" in name and _GENERATED_BASE.search(name))
        if match:
            found.add(mangling.identifiers(name, match.end(), is_nested=bool(match[1])))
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
            found.add(mangling.scope_of(table.name))
    return found
