"""Rules about how an ELF file is laid out, and which machines can run it."""

import math
import re
from collections.abc import Iterator

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault, Severity, some
from wheelyard._core import console
from wheelyard._systems.linux.binary import elf, elf_h, initialisers
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._wheel import sizes

_SMALL_PAGE = 4096
_LARGEST_PAGES = {"aarch64": 1 << 16, "ppc64le": 1 << 16, "ppc64": 1 << 16}
_STACK_EXECUTABLE_BY_DEFAULT = ("x86_64", "i686", "armv7l", "s390x")
_WITH_KNOWN_BASELINE = ("x86_64", "aarch64")
_NON_BASELINE_MARCH = re.compile(
    rb"-march=(?!(?:x86-64|armv8-a|nocona|core2|k8|i.86)[\0 ])([\w.+-]+)"
)
_CPU_IN_NAME = re.compile(r"avx|sse4|x86[-_]64[-_]v\d|hwcaps|haswell|skylake")
_SYMBOL_TABLE = {".symtab", ".strtab"}
_NOTABLE_SIZE = 100_000


def alignment(wheel: AuditedWheel) -> Iterator[Fault]:
    """Each load segment is aligned, and on aarch64 and POWER it is so for 64K pages."""
    for binary in wheel.native_of(Elf):
        member = wheel.member(binary)
        aligned_to = 0
        for segment in binary.segments:
            if segment.kind == elf_h.PT_LOAD:
                aligned_to = math.gcd(aligned_to, segment.address - segment.offset, segment.align)
        page = _LARGEST_PAGES.get(binary.arch, _SMALL_PAGE)
        if aligned_to % _SMALL_PAGE:
            cause = "A load segment's offset and address are not aligned, so it cannot be mapped."
            yield Fault(member, cause, "redo its link, and strip it before patchelf edits it.")
        elif aligned_to % page:
            cause = f"This is aligned for {aligned_to // 1024}K pages, so a 64K kernel refuses it."
            yield Fault(member, cause, f"link with -Wl,-z,max-page-size={page}.")


def initialiser(wheel: AuditedWheel) -> Iterator[Fault]:
    """Each function that the loader calls when an ELF file starts or ends lies in its code."""
    fix = (
        "redo its link, and set its RPATH in the link or with a current patchelf. Some releases of"
        " patchelf move the code and keep the old address."
    )
    for binary in wheel.native_of(Elf):
        if stray := initialisers.outside_code(binary):
            cause = f"The loader will jump outside the code, and crash: {some(stray, 3)}."
            yield Fault(wheel.member(binary), cause, fix)


def executable_stack(wheel: AuditedWheel) -> Iterator[Fault]:
    """No library asks for an executable stack, which glibc 2.41 and later refuse."""
    fix = "link with -Wl,-z,noexecstack, or run `patchelf --clear-execstack` on it."
    for binary in wheel.native_of(Elf):
        member = wheel.member(binary)
        headers = [segment for segment in binary.segments if segment.kind == elf_h.PT_GNU_STACK]
        if any(header.flags & elf_h.PF_X for header in headers):
            severity: Severity = "warning" if binary.is_program else "error"
            yield Fault(member, "This asks for an executable stack.", fix, severity)
        elif not (headers or binary.is_program) and binary.arch in _STACK_EXECUTABLE_BY_DEFAULT:
            cause = "This has no stack header, and so asks for an executable stack."
            yield Fault(member, cause, fix)


def cpu_features(wheel: AuditedWheel) -> Iterator[Fault]:
    """No binary is marked as needing more than the baseline CPU, or records such an `-march`."""
    fix = "build it with no -march flag, and choose faster code at run time."
    for binary in wheel.native_of(Elf):
        member = wheel.member(binary)
        if binary.isa_level > 1:
            cause = f"This needs the x86-64-v{binary.isa_level} ISA, which older CPUs lack."
            # A CPU in its path shows that it is one of several builds, chosen at run time.
            yield Fault(member, cause, fix, "note" if _CPU_IN_NAME.search(member) else "error")
        elif flag := _NON_BASELINE_MARCH.search(flags := binary.section(".GCC.command.line")):
            cause = f"This was compiled with {flag[0].decode()}."
            # A binary that chooses its code at run time has objects for the baseline too.
            commands = [command + b" " for command in flags.split(b"\0") if command]
            is_throughout = all(map(_NON_BASELINE_MARCH.search, commands))
            fails = is_throughout and binary.arch in _WITH_KNOWN_BASELINE
            is_one_of_several = _CPU_IN_NAME.search(member)
            yield Fault(
                member, cause, fix, "error" if fails and not is_one_of_several else "warning"
            )


def debug_data(wheel: AuditedWheel) -> Iterator[Fault]:
    """ELF binaries are stripped. A small symbol table alone is a note."""
    fix = "strip it. `wheelyard repair` does, and keeps the data in an archive beside the wheel."
    for binary in wheel.native_of(Elf):
        names = {
            part.name for part in binary.sections if part.name.startswith(elf.FORMAT.debug_sections)
        }
        # That section is loaded with the code, so no strip removes it.
        if not names - {".debug_gdb_scripts"}:
            continue
        entry = wheel.members[wheel.member(binary)]
        parts = sizes.sections_of(binary.path, entry.compress_size)
        cost = sum(part.size for part in parts if part.name in names)
        shown = console.megabytes(cost) if cost > _NOTABLE_SIZE else f"{cost:,} bytes"
        cause = f"Symbols and debug data ({some(names, 3)}) cost about {shown}, compressed."
        is_minor = cost < _NOTABLE_SIZE and names <= _SYMBOL_TABLE
        yield Fault(entry.filename, cause, fix, "note" if is_minor else "warning")
