"""Checks the result of a second link against the binary that the build installed."""

from pathlib import PurePosixPath

from wheelyard._link.records import CannotRepeatLinkError
from wheelyard._systems.macos.macho import MachO, Slice

# These come and go with the code that needs them. Any other is one that code may find by its name.
_GENERATED_SECTIONS = (
    *("__stubs", "__stub_helper", "__got", "__auth_", "__la_symbol_ptr", "__nl_symbol_ptr"),
    *("__const", "__cstring", "__ustring", "__literal", "__data", "__thread_"),
    *("__gcc_except_tab", "__eh_frame", "__unwind_info", "__oslogstring", "__text_cold"),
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
    if more := new.imports - old.imports:
        raise CannotRepeatLinkError(f"a second link would import {min(more)}")
    if _libraries(after) != _libraries(before):
        raise CannotRepeatLinkError("a second link would load other libraries")
    kept = {section.name for section in after.sections}
    for section in before.sections:
        if section.name not in kept and not section.name.startswith(_GENERATED_SECTIONS):
            raise CannotRepeatLinkError(f"a second link would drop its section {section.name}")
    return new


def _kind(part: Slice) -> tuple[object, ...]:
    return part.arch, part.kind, part.minimum, part.is_flat


def _libraries(part: Slice) -> list[tuple[str, bool, bool]]:
    """List a slice's links without their folders, which installing may have changed."""
    return [
        (PurePosixPath(library.name).name, library.is_weak, library.is_reexported)
        for library in part.libraries
    ]
