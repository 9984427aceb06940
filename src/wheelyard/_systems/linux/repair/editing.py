"""Writes each binary of the repaired wheel: stripped, then edited with patchelf."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from wheelyard._core import files
from wheelyard._core.errors import WheelyardError
from wheelyard._systems.linux.binary import elf_aliases, elf_needs, strip
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.binary.elf_aliases import Aliases
from wheelyard._systems.linux.repair.tools import RepairTools


@dataclass
class ElfEdit:
    """What one binary is to become, at ``file``."""

    binary: Elf
    file: Path
    soname: str
    search_path: list[str]
    is_runpath: bool
    strips: bool
    symbols: dict[str, str] = field(default_factory=dict)
    aliases: Aliases | None = None  # The renamed symbols that keep their first names too.
    unversioned: list[str] = field(default_factory=list)  # References that lose their version.
    replaced_needs: dict[str, str] = field(default_factory=dict)
    paths: dict[str, str] = field(default_factory=dict)  # For each need that gets a path too.
    removed_needs: list[str] = field(default_factory=list)
    added_needs: list[str] = field(default_factory=list)

    @property
    def changes_search_path(self) -> bool:
        changes_kind = bool(self.search_path) and self.is_runpath != bool(self.binary.runpath)
        return self.search_path != list(self.binary.search_path) or changes_kind

    @property
    def needs_patchelf(self) -> bool:
        needs = self.replaced_needs or self.removed_needs or self.added_needs or self.paths
        names = self.symbols or self.unversioned or self.soname != self.binary.soname
        return bool(needs or names or self.changes_search_path)

    @property
    def changes_anything(self) -> bool:
        return self.needs_patchelf or self.strips or self.file != self.binary.path


def can_strip(binary: Elf) -> bool:
    """Say whether a binary has symbols to strip, and no payload at its end.

    A program may find such a payload by the file's size or layout.
    """
    return strip.has_symbols(binary.path) and not strip.trailing_data(binary.path)


def apply(edit: ElfEdit, tools: RepairTools, debug: Path) -> None:
    """Write the new file, and save the symbols that it loses below ``debug``."""
    source = edit.binary.path
    staged = tools.scratch / f"edit-{id(edit)}" / edit.file.name
    staged.parent.mkdir()
    symbols = staged.with_name(f"{staged.name}.debug")  # Two binaries may share a build ID.
    tools.shared.once(
        lambda: _inputs(edit),
        lambda: _write(edit, staged, symbols, tools),
        [staged, symbols] if edit.strips else [staged],
    )
    if edit.strips:
        saved = debug / (edit.binary.debug_file or f"{edit.file.name}.debug")
        saved.parent.mkdir(parents=True, exist_ok=True)
        symbols.replace(saved)
    staged.chmod(0o755 if source.stat().st_mode & 0o100 else 0o644)
    edit.file.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(staged, edit.file)


def _inputs(edit: ElfEdit) -> object:
    """Describe an edit, in the same way for each Python's wheel that has the same file."""
    changes = {**vars(edit), "binary": files.sha256(edit.binary.path), "file": edit.file.name}
    # As text, so that the order of a mapping counts. It is that of patchelf's arguments.
    return ["edit", repr(changes)]


def _write(edit: ElfEdit, staged: Path, symbols: Path, tools: RepairTools) -> None:
    source = edit.binary.path
    if edit.strips:
        strip.write_stripped(source, staged)
        strip.write_debug_file(source, symbols)
    else:
        shutil.copyfile(source, staged)
    if edit.needs_patchelf:
        payload = strip.trailing_data(staged)
        start = staged.stat().st_size - len(payload)
        _patch(edit, staged, tools)
        if payload:
            _restore(payload, start, staged)


def _patch(edit: ElfEdit, file: Path, tools: RepairTools) -> None:
    if not edit.binary.sections:
        raise WheelyardError(
            f"{edit.binary.path.name} has to be edited, and has no section headers for patchelf.",
            "do not run sstrip or `strip --strip-section-headers` on it before the repair.",
        )
    arguments: list[str | Path] = []
    if edit.soname != edit.binary.soname:
        arguments += ["--set-soname", edit.soname]
    if edit.symbols:
        listing = file.with_name(f"{file.name}.renames")
        lines = "".join(f"{old} {new}\n" for old, new in edit.symbols.items())
        listing.write_text(lines, "utf-8", "surrogateescape")
        arguments += ["--rename-dynamic-symbols", listing]
    for name in edit.unversioned:
        arguments += ["--clear-symbol-version", name]
    for old, new in edit.replaced_needs.items():
        arguments += ["--replace-needed", old, new]
    for name in edit.removed_needs:
        arguments += ["--remove-needed", name]
    for name in [*edit.added_needs, *edit.paths.values()]:
        arguments += ["--add-needed", name]
    if edit.aliases:
        for number, name in enumerate(elf_aliases.placeholders(file, edit.aliases)):
            listing = file.with_name(f"{file.name}.need{number}")  # It may be megabytes long.
            listing.write_text(name, "utf-8")
            arguments += ["--add-needed", f"@{listing}"]
    if edit.changes_search_path:
        # Setting a path blots out the old text, which removing it would leave in the file.
        arguments += ["--set-rpath", ":".join(edit.search_path)]
        if not edit.is_runpath:  # patchelf would turn an RPATH into a RUNPATH.
            arguments.append("--force-rpath")
    tools.patchelf(file, *arguments)
    if edit.changes_search_path and not edit.search_path:
        tools.patchelf(file, "--remove-rpath")
    if edit.aliases:
        elf_aliases.add(file, edit.aliases)
    if edit.paths:
        elf_needs.reorder(file, _order_with_paths(edit))


def _order_with_paths(edit: ElfEdit) -> list[str]:
    """Return the needs in their final order, which is that of the search for symbols.

    A path takes its name's place. The name goes to the end, and is still needed there, since
    neither a linker nor a symbol version can go by a path:

        liba.so, libm.so.6  ->  $ORIGIN/liba.so, libm.so.6, liba.so
    """
    new_names = {name: edit.replaced_needs.get(name, name) for name in edit.binary.needed}
    in_place = [edit.paths.get(name, new_name) for name, new_name in new_names.items()]
    return [*in_place, *(new_names[name] for name in edit.paths)]


def _restore(payload: bytes, start: int, file: Path) -> None:
    """Put a payload back at the end of a file that patchelf has lengthened.

    Programs find a payload by its offset or from the file's end, so it has to be at both.
    """
    with file.open("r+b") as stream:
        stream.seek(start)
        if stream.read(len(payload)) != payload:
            raise WheelyardError(
                f"{file.name} has {len(payload):,} bytes of data after its ELF part, and giving it"
                " its libraries would move that data.",
                "link it with a relative RPATH to libraries that are in the wheel, or statically.",
            )
        if stream.read(1):
            stream.seek(0, 2)
            stream.write(payload)
