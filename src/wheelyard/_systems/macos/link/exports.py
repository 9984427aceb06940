"""Chooses which of a binary's exports a second link may hide, and so drop the code behind.

Only LLVM's and MLIR's C++ symbols qualify, and only if nothing in the wheel links them or may look
them up. dyld merges a weak symbol with its namesakes in the whole process, so each one that is
hidden is also one that another package's LLVM can no longer replace.

    the export                 another binary of the wheel    outcome
    llvm::parse()              does not use it                hidden
    llvm::parse()              imports it                     stays
    a weak inline function     has its own copy               hidden, as the copies are alike
    a weak TypeID variable     has its own copy               stays

The last row can still clash with another package. But only dyld's merging gives the two copies one
address, and with two addresses MLIR would take one type for two.
"""

from collections.abc import Collection, Sequence

from wheelyard._binary.malformed import mapped
from wheelyard._facts import llvm_names, mangling
from wheelyard._facts.llvm_names import LlvmNames
from wheelyard._systems.macos import constants as mh
from wheelyard._systems.macos import export_trie
from wheelyard._systems.macos.macho import MachO


def of_llvm(binary: MachO, names: LlvmNames) -> set[str]:
    """Return the exports that may go if nothing reaches them. C functions never do."""
    functions, variables = _by_kind(binary)
    found = functions & (names.installed | names.inline)
    # The C++ runtime's own statics and types must keep one address in the whole process.
    found.update(name for name in variables & names.installed if not llvm_names.is_standard(name))
    # So must a variable from a header, but only among the binaries that share one LLVM.
    found.update(name for name in variables & names.inline if mangling.scope_of(name))
    return set(filter(mangling.is_mangled, found))


def shared_with(binary: MachO, others: Sequence[MachO]) -> set[str]:
    """Return the exports that dyld may bind one of the ``others`` to, or merge with theirs."""
    functions, _ = _by_kind(binary)
    shared: set[str] = set()
    for other in others:
        for part in other.slices:
            theirs = other.symbols(part)
            shared |= binary.exports & (theirs.imports | theirs.optional)
        if binary.is_program and other.is_program:
            continue
        in_both = binary.exports & other.exports
        if not (_is_flat(binary) or _is_flat(other)):
            in_both &= binary.weak_exports | other.weak_exports  # Each uses its own of the rest.
        # Copies of an inline function are alike. Those of a variable are not: MLIR tells types
        # apart by the addresses of their TypeIDs, and libc++ by those of their type information.
        shared |= in_both - (functions & binary.weak_exports & other.weak_exports)
    return shared


def listing(required: Collection[str], optional: Collection[str]) -> str:
    """Return the text of an ``-exported_symbols_list``.

    A plain name makes the linker take it from an archive. A pattern such as ``_nam[e]`` only
    exports it, if something else has brought it in.
    """
    lines = [f"_{name}\n" for name in required]
    lines += [f"_{name[:-1]}[{name[-1]}]\n" for name in optional]
    return "".join(sorted(lines))


def _is_flat(binary: MachO) -> bool:
    return any(part.is_flat for part in binary.slices)


def _by_kind(binary: MachO) -> tuple[set[str], set[str]]:
    """Return the functions and the variables that a file of one architecture exports."""
    (part,) = binary.slices
    # The trie counts from the header, with which the code's segment starts in the file too.
    code = [
        range(section.offset, section.offset + section.size)
        for section in part.sections
        if (section.segment, section.name) == ("__TEXT", "__text")
    ]
    with mapped(binary.path) as data:
        trie = part.export_trie(data)
    functions: set[str] = set()
    variables: set[str] = set()
    for name, entry in export_trie.entries(trie):
        flags, after = export_trie.number_at(trie, entry)
        if not flags & mh.EXPORT_REEXPORT:
            address, _ = export_trie.number_at(trie, after)
            kind = functions if any(address in span for span in code) else variables
            kind.add(name[1:].decode("latin-1"))
    return functions, variables
