"""Chooses which of a binary's exports a second link may hide, and so drop the code behind.

Only LLVM's and MLIR's C++ symbols qualify, and only if nothing in the wheel links them or may look
them up. Repair would leave those no name but a private one, so nothing outside can be using them.

    the export                           another binary in the process    outcome
    llvm::getULEB128Size()               has no such symbol               hidden
    llvm::errs()                         imports it                       stays
    llvm::StringRef::size(), weak        has a weak copy                  hidden
    a TypeID's variable                  has a copy                       stays: one address
    a vtable                             is a program, and has a copy     stays
    LLVMContextCreate, mlir::mine::f()   (anything)                       stays
"""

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
            ours = candidates.get(symbol.name)
            if ours and _must_be_shared(ours, symbol, binary.is_program or other.is_program):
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


def _may_go(symbol: Symbol, names: LlvmNames) -> bool:
    name = symbol.name
    if not symbol.defined or symbol.library or not mangling.is_mangled(name):
        return False  # C functions stay, LLVM's C API among them.
    if symbol.kind in elf.DATA:
        # The C++ runtime's own statics must keep one address in the whole process.
        return name in names.installed and not llvm_names.is_standard(name)
    return name in names.installed or name in names.inline


def _must_be_shared(ours: Symbol, theirs: Symbol, has_program: bool) -> bool:
    """Say whether another binary's symbol has to resolve to the same definition as ours."""
    if not theirs.defined or theirs.library:
        return True
    if ours.kind in elf.DATA:  # MLIR tells types apart by the addresses of their TypeIDs.
        # A program's vtable may be only room, which the loader fills from the library's.
        return has_program or not ours.name.startswith(mangling.TYPE_DATA)
    # Two copies of LLVM act as one through the loader, and their functions have static state.
    return not (ours.weak and theirs.weak)
