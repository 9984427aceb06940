"""Chooses which of a binary's exports a second link may hide, and so drop the code behind.

Only LLVM's and MLIR's C++ symbols qualify, and only if nothing in the wheel links them or may look
them up. Repair would leave those no name but a private one, so nothing outside can be using them.

    the export                           another binary in the process    outcome
    llvm::getULEB128Size()               has no such symbol               hidden
    llvm::errs()                         imports it                       stays
    llvm::StringRef::size(), weak        has a weak copy                  hidden
    a TypeID's variable                  has a copy                       stays: one address
    LLVMContextCreate, mlir::mine::f()   (anything)                       stays
"""

import filecmp
from collections.abc import Collection, Sequence

from wheelyard._facts import llvm_names, mangling
from wheelyard._facts.llvm_names import LlvmNames
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.binary.elf import Elf, Symbol


def unused(binary: Elf, others: Sequence[Elf], names: LlvmNames, kept: Collection[str]) -> set[str]:
    """Return the names to hide, which are not ``kept``. ``others`` may share its process."""
    candidates = {symbol.name: symbol for symbol in binary.symbols if _may_go(symbol, names)}
    used = set()
    for other in others:
        for symbol in other.symbols:
            if symbol.name in candidates and _must_be_shared(candidates[symbol.name], symbol):
                used.add(symbol.name)
    return {name for name in candidates if name not in used and name not in kept}


def going_with_their_code(
    binary: Elf, others: Sequence[Elf], names: LlvmNames, kept: Collection[str]
) -> set[str]:
    """Return the exports that are never hidden, but may go with the backend that brought them.

    Those are the statics of the C++ runtime's templates, of which each user has a copy.
    """
    brought = set(filter(llvm_names.is_standard, binary.exports & names.installed))
    return set(filter(mangling.is_mangled, brought)).difference(
        kept, *(other.imports for other in others)
    )


def in_one_process(binary: Elf, binaries: Sequence[Elf]) -> list[Elf]:
    """Return the binaries whose symbols may meet this one's."""
    others = [other for other in binaries if not _is_copy(other, binary)]
    libraries = [other for other in others if not other.is_program]
    if not binary.is_program:
        # Python may load any two libraries. A program loads only what it links, or its plugins.
        names = {_name(library) for library in (binary, *libraries)}
        hosts = []
        for program in (other for other in others if other.is_program):
            if names.intersection(program.needed) or _is_plugin(binary, program, libraries):
                hosts.append(program)
        return libraries + hosts
    linked = _linked_by(binary, libraries)
    return [lib for lib in libraries if _name(lib) in linked or _is_plugin(lib, binary, libraries)]


def _linked_by(binary: Elf, libraries: Sequence[Elf]) -> set[str]:
    """Return the names that a binary needs, itself or through these libraries."""
    linked = set(binary.needed)
    pending = list(linked)
    while pending:
        name = pending.pop()
        for library in libraries:
            if _name(library) == name:
                pending += set(library.needed) - linked
                linked.update(library.needed)
    return linked


def _is_copy(one: Elf, other: Elf) -> bool:
    if one.build_id or other.build_id:
        return one.build_id == other.build_id
    return one is other or filecmp.cmp(one.path, other.path, shallow=False)


def _may_go(symbol: Symbol, names: LlvmNames) -> bool:
    name = symbol.name
    if not symbol.defined or symbol.library or not mangling.is_mangled(name):
        return False  # C functions stay, LLVM's C API among them.
    if symbol.kind in elf.DATA:
        # The C++ runtime's own statics must keep one address in the whole process.
        return name in names.installed and not llvm_names.is_standard(name)
    return name in names.installed or name in names.inline


def _must_be_shared(ours: Symbol, theirs: Symbol) -> bool:
    """Say whether another binary's symbol has to resolve to the same definition as ours."""
    if not theirs.defined or theirs.library:
        return True
    if ours.kind in elf.DATA:  # MLIR tells types apart by the addresses of their TypeIDs.
        return not ours.name.startswith(mangling.TYPE_DATA)
    # Two copies of LLVM act as one through the loader, and their functions have static state.
    return not (ours.weak and theirs.weak)


def _is_plugin(library: Elf, program: Elf, libraries: Sequence[Elf]) -> bool:
    """Say whether a library needs something of the program's that nothing it links has."""
    wanted = library.imports & program.exports
    linked = _linked_by(library, libraries)
    for other in libraries:
        if wanted and _name(other) in linked:  # A large library's exports are slow to read.
            wanted -= other.exports
    return bool(wanted)


def _name(library: Elf) -> str:
    return library.soname or library.path.name
