"""Checks the result of a second link against that of the first."""

import collections
from collections.abc import Collection

from wheelyard._facts import llvm_names
from wheelyard._link.records import CannotRepeatLinkError
from wheelyard._systems.linux.binary import elf_h
from wheelyard._systems.linux.binary.elf import Elf

# The linker's own sections come and go with the code that needs them.
_GENERATED_SECTIONS = (
    *(".rela", ".relro_padding", ".got", ".plt", ".iplt", ".gnu", ".eh_frame", ".eh_frame_hdr"),
    *(".gcc_except_table", ".rodata", ".data", ".tdata", ".tbss", ".tm_clone_table"),
    *(".stapsdt", ".note", ".llvm_addrsig", ".llvm.call-graph-profile"),
    "__nv_module_id",  # nvcc writes this for its own linker, which has run by now.
)
# These only shrink with that code. Any other may be a table that code walks from end to end.
_SHRINKING_SECTIONS = (
    *(".bss", ".sbss", ".sdata", ".lbss", ".ldata", ".lrodata", ".toc", ".opd", ".branch_lt"),
    *(".dynamic", ".dynstr", ".dynsym", ".hash", ".interp", ".rel", ".relr", ".sframe", ".ARM"),
    *(".init_array", ".fini_array", ".ctors", ".dtors"),
)


def check_symbols(old: Elf, new: Elf, hidden: set[str], elsewhere: set[str]) -> None:
    """Refuse a result that lacks an export that was to stay, or offers or needs anything more.

    ``elsewhere`` are the exports that it may now take from a library that it links.
    """
    for name, version in old.definitions.items():
        if name not in hidden and name not in elsewhere and new.definitions.get(name) != version:
            raise CannotRepeatLinkError(f"a second link does not export {name}")
    if offered := new.exports - old.exports:
        raise CannotRepeatLinkError(f"a second link would export {min(offered)}")
    # A dropped backend may have had the first copy of an inline function. The next copy was
    # compiled by itself, and may take other parts of the C++ runtime.
    bound = (symbol.name for symbol in new.references if symbol.library)
    from_runtime = set(filter(llvm_names.is_standard, bound))
    if more := sorted(new.imports - old.imports - elsewhere - from_runtime):
        raise CannotRepeatLinkError(f"a second link would import {more[0]}")


def check_loading(old: Elf, new: Elf, libraries: Collection[str]) -> None:
    """Refuse a result that the loader would treat otherwise. It has to load ``libraries``."""
    added = [name for name in new.needed if name not in old.needed]
    if new.interpreter != old.interpreter:
        added.append(str(new.interpreter))
    if added:
        raise CannotRepeatLinkError(f"a second link would load other libraries, such as {added[0]}")
    if lost := [name for name in libraries if name not in new.needed]:
        raise CannotRepeatLinkError(f"a second link would not load {lost[0]}. Use --no-as-needed")
    if new.dynamic.get(elf_h.DT_FLAGS_1, 0) != old.dynamic.get(elf_h.DT_FLAGS_1, 0):
        raise CannotRepeatLinkError("a second link would give the loader other flags")


def check_sections(old: Elf, new: Elf) -> None:
    """Refuse a result that has lost a section of the project's own, or entries of a table."""
    sizes: collections.Counter[str] = collections.Counter()
    for section in new.sections:
        sizes[section.name] += section.size
    for section in old.sections:
        if _is_among(section.name, _GENERATED_SECTIONS):
            continue
        is_data = section.flags & (elf_h.SHF_ALLOC | elf_h.SHF_EXECINSTR) == elf_h.SHF_ALLOC
        may_be_a_table = is_data and not _is_among(section.name, _SHRINKING_SECTIONS)
        if section.name not in sizes or (may_be_a_table and sizes[section.name] < section.size):
            part = "part of " if section.name in sizes else ""
            raise CannotRepeatLinkError(
                f"a second link would drop {part}its section {section.name}."
                " Give each entry there the attribute `retain`, or link with --gc-sections"
            )


def _is_among(name: str, families: Collection[str]) -> bool:
    """`.data.rel.ro` is of the family `.data`, and `.database` is not."""
    return any(name == family or name.startswith(f"{family}.") for family in families)
