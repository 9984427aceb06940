"""Checks the result of a second link against the binary that the build installed."""

import re
from pathlib import PurePosixPath

from wheelyard._facts import llvm_names
from wheelyard._link.records import CannotRepeatLinkError
from wheelyard._systems.macos.macho import MachO, Slice

# These come and go with the code that needs them.
_GENERATED_SECTIONS = re.compile(
    r"__(TEXT|DATA|AUTH)(_CONST)?,__(stubs|stub_helper|got|auth_\w+|(la|nl)_symbol_ptr|const"
    r"|[cu]string|literal\d+|data|thread_(vars|data|ptrs)|gcc_except_tab|eh_frame|unwind_info"
    r"|oslogstring|text_cold)"
)
# These only shrink with it. Any other may be a table that code finds by the section's name.
_SHRINKING_SECTIONS = re.compile(
    r"__(text|StaticInit|init_offsets|mod_(init|term)_func|cfstring|objc_\w+)"
)


def checked(old: MachO, new: MachO | None, required: set[str]) -> MachO:
    """Return the new file, if it exports what is ``required`` and needs nothing more."""
    if new is None or list(map(_kind, new.slices)) != list(map(_kind, old.slices)):
        raise CannotRepeatLinkError("a second link makes another kind of file")
    (before,), (after,) = old.slices, new.slices
    if lost := required - new.exports:
        raise CannotRepeatLinkError(f"a second link does not export {min(lost)}")
    if more := new.exports - old.exports:
        raise CannotRepeatLinkError(f"a second link would export {min(more)}")
    # With a backend gone, another copy of an inline function may take more of the C++ runtime.
    if more := {name for name in new.imports - old.imports if not llvm_names.is_standard(name)}:
        raise CannotRepeatLinkError(f"a second link would import {min(more)}")
    if _libraries(after) != _libraries(before):
        raise CannotRepeatLinkError("a second link would load other libraries")
    _check_sections(before, after)
    return new


def _check_sections(before: Slice, after: Slice) -> None:
    sizes = {(section.segment, section.name): section.size for section in after.sections}
    for section in before.sections:
        if _GENERATED_SECTIONS.fullmatch(f"{section.segment},{section.name}"):
            continue
        size = sizes.get((section.segment, section.name))
        if size is None:
            raise CannotRepeatLinkError(f"a second link would drop its section {section.name}")
        if size < section.size and not _SHRINKING_SECTIONS.fullmatch(section.name):
            raise CannotRepeatLinkError(
                f"a second link would drop part of its section {section.name}."
                " Mark each entry there as used, or link with -dead_strip"
            )


def _kind(part: Slice) -> tuple[object, ...]:
    return part.arch, part.kind, part.minimum, part.is_flat


def _libraries(part: Slice) -> list[tuple[str, bool, bool]]:
    """List a slice's links without their folders, which installing may have changed."""
    return [
        (PurePosixPath(library.name).name, library.is_weak, library.is_reexported)
        for library in part.libraries
    ]
