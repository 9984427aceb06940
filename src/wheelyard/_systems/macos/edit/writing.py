"""Writes each binary of the repaired wheel: with new load commands, stripped, and then signed."""

import hashlib
import io
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from repairwheel.macos import machosign

from wheelyard._binary.malformed import mapped
from wheelyard._systems.macos import constants as mh
from wheelyard._systems.macos.edit import ordinals
from wheelyard._systems.macos.edit.commands import SliceEdit
from wheelyard._systems.macos.edit.image import Image, joined
from wheelyard._systems.macos.edit.strip import Stripper
from wheelyard._systems.macos.macho import MachO, Slice

_SIGNED_PAGE = machosign.CODE_DIRECTORY_PAGE_SIZE


@dataclass(frozen=True)
class MachOEdit:
    """What one binary is to become, at ``file``.

    A slice that is not listed goes or, with ``keeps_slices``, stays as it is.
    """

    binary: MachO
    file: Path
    slices: Sequence[SliceEdit]
    may_strip: bool
    keeps_slices: bool = False

    @property
    def lost_arches(self) -> list[str]:
        listed = {change.part.arch for change in self.slices}
        return [arch for arch in self.binary.arches if not (arch in listed or self.keeps_slices)]


@dataclass(frozen=True)
class Written:
    """The outcome of an edit. ``symbols`` is the file for a dSYM, if any were stripped."""

    is_changed: bool
    symbols: bytearray | None


def apply(edit: MachOEdit) -> Written:
    """Write the new file. One that needs nothing keeps its bytes, and with them its signature."""
    binary = edit.binary
    is_changed = bool(edit.lost_arches)
    slices = []
    symbols = []
    with mapped(binary.path) as file:  # This also words what goes wrong with a damaged file.
        for change in edit.slices:
            part = change.part
            data = bytearray(file[part.start : part.start + part.size])
            image = Image(data, list(map(bytearray, change.commands)))
            end = part.signature - part.start if part.signature else part.size
            stripper = _stripper(part, image, end) if edit.may_strip else None
            if stripper or needs_writing(binary, change):
                is_changed = True
                if stripper:
                    symbols.append(stripper.symbols_file())
                _rewrite(edit, change, image, end, stripper)
            slices.append(data)
        if edit.keeps_slices:
            listed = [change.part for change in edit.slices]
            others = (part for part in binary.slices if part not in listed)
            slices += [bytearray(file[part.start : part.start + part.size]) for part in others]
    if is_changed or edit.file != binary.path:
        result = joined(slices) if is_changed else binary.path.read_bytes()
        is_executable = binary.path.stat().st_mode & 0o100
        edit.file.parent.mkdir(parents=True, exist_ok=True)
        edit.file.unlink(missing_ok=True)  # It may be read-only.
        edit.file.write_bytes(result)
        edit.file.chmod(0o755 if is_executable else 0o644)
    return Written(is_changed, joined(symbols) if symbols else None)


def needs_writing(binary: MachO, change: SliceEdit) -> bool:
    """Say whether a slice changes even if it is not stripped."""
    return change.changes_links or (change.is_signed and not binary.is_signed_right(change.part))


def would_lose_payload(binary: MachO) -> bool:
    """Say whether data follows a signature or a universal file's slices. No edit can keep that."""
    with mapped(binary.path) as file:
        if file[max(part.start + part.size for part in binary.slices) :].strip(b"\0"):
            return True
        signed = (part for part in binary.slices if part.signature or part.arch == "arm64")
        return any(_has_payload(part) for part in signed if part.wide)


def _stripper(part: Slice, image: Image, end: int) -> Stripper | None:
    has_tables = any(image.of_kind(mh.LC_SYMTAB)) and any(image.of_kind(mh.LC_DYSYMTAB))
    if not has_tables or _has_payload(part):
        return None
    stripper = Stripper(image, end)
    return stripper if stripper.can_strip() else None


def _has_payload(part: Slice) -> bool:
    """Say whether something was appended to it, or it does not end as a linker's file does."""
    header = Image(bytearray(), list(map(bytearray, part.commands)))
    return header.span(b"__LINKEDIT")[1] != part.size


def _rewrite(
    edit: MachOEdit, change: SliceEdit, image: Image, end: int, stripper: Stripper | None
) -> None:
    if change.ordinals:
        ordinals.renumber(image, change.part, change.ordinals)
    del image.data[end:]
    if stripper:
        stripper.strip()
    if change.is_signed:
        _sign(image, edit.file.name, is_program=change.part.kind == mh.MH_EXECUTE)
    else:
        image.write_commands()


def _sign(image: Image, name: str, *, is_program: bool) -> None:
    """Add an ad hoc signature. It covers the load commands, which say how large it is."""
    start = image.append(b"", machosign.CODE_SIGNATURE_ALIGNMENT)
    text_start, text_end = image.span(b"__TEXT")
    signature = machosign.SuperBlob(start, name, text_start, text_end - text_start, is_program)
    size = signature.length
    struct.pack_into("<II", image.only(mh.LC_CODE_SIGNATURE), 8, start, size)
    image.end_at(start + size)
    image.write_commands()
    pages = (image.data[at : at + _SIGNED_PAGE] for at in range(0, start, _SIGNED_PAGE))
    stream = io.BytesIO()
    signature.write(stream, (hashlib.sha256(page).digest() for page in pages))
    image.data += stream.getvalue().ljust(size, b"\0")
