"""Rules about whether the tag's machines can map and run each binary."""

import math
import re
from collections.abc import Iterator

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault, Severity, some
from wheelyard._binary.formats import Binary
from wheelyard._systems.linux.binary import elf, initialisers

_SMALL_PAGE = 4096
_LARGEST_PAGES = {"aarch64": 1 << 16, "ppc64le": 1 << 16, "ppc64": 1 << 16}
_STACK_EXECUTABLE_BY_DEFAULT = ("x86_64", "i686", "armv7l", "s390x")
_WITH_KNOWN_BASELINE = ("x86_64", "aarch64")
_NON_BASELINE_MARCH = re.compile(
    rb"-march=(?!(?:x86-64|armv8-a|nocona|core2|k8|i.86)[\0 ])([\w.+-]+)"
)
_ARCH_IN_NAME = re.compile(r"aarch64|arm|x86|x64|amd64|i.86|ppc|riscv|s390|mips|win(32|64)")
_CPU_IN_NAME = re.compile(r"avx|sse4|x86[-_]64[-_]v\d|hwcaps|haswell|skylake")


def architecture(wheel: AuditedWheel) -> Iterator[Fault]:
    """Every binary is for the tag's system, and has each of its architectures.

    One that nothing imports or links may be a runtime for another target, and is a warning. In a
    wheel tagged `any`, only a program that the import does not reach is a warning.
    """
    if any(tag.platform == "any" for tag in wheel.tree.tags):
        yield from _native_code_in_pure_wheel(wheel)
    missing = _needed_but_not_native(wheel)
    for binary in wheel.binaries:
        for tag in wheel.platform_tags:
            if tag.system == binary.system and set(tag.arches) <= set(binary.arches):
                continue
            is_used = (
                binary.is_module
                or binary.path.name.lower() in missing
                or _is_command(wheel, binary)
                or binary in wheel.native  # It lacks only one of the tag's architectures.
            )
            may_be_data = bool(wheel.native) and not is_used
            cause = f"This is built for {_built_for(binary)}, and the tag says {tag.tag}."
            fix = f"build it for {' and '.join(tag.arches)}, or correct the tag."
            yield Fault(wheel.member(binary), cause, fix, "warning" if may_be_data else "error")


def _native_code_in_pure_wheel(wheel: AuditedWheel) -> Iterator[Fault]:
    """A pure wheel may carry a program for each system and choose among them, as pip's does."""
    has_a_choice = len({binary.system for binary in wheel.binaries}) > 1
    fix = "give the wheel a platform tag; `wheelyard repair` does."
    for binary in wheel.binaries:
        cause = f"This is built for {_built_for(binary)}, in a wheel for every platform."
        severity: Severity = "warning"
        if binary.is_module or not binary.is_program or _is_command(wheel, binary):
            severity = "error"
        elif not has_a_choice and wheel.code.names_file_at_import(binary.path.name):
            cause += " Importing the package reaches it."
            severity = "error"
        yield Fault(wheel.member(binary), cause, fix, severity)


def _needed_but_not_native(wheel: AuditedWheel) -> set[str]:
    needed: set[str] = set()
    for binary in wheel.native:
        needed.update(name.rpartition("/")[2].lower() for name in binary.needed)
    return needed - {binary.path.name.lower() for binary in wheel.native}


def _is_command(wheel: AuditedWheel, binary: Binary) -> bool:
    """Say whether a program is there for every user to run, with no platform in its path."""
    is_in_bin = binary.path.parent.name in ("bin", "scripts")
    return binary.is_program and is_in_bin and not _ARCH_IN_NAME.search(wheel.member(binary))


def _built_for(binary: Binary) -> str:
    return f"{binary.system} {' and '.join(binary.arches)}"


def alignment(wheel: AuditedWheel) -> Iterator[Fault]:
    """Each load segment is aligned, and on aarch64 and POWER it is so for 64K pages."""
    for binary in wheel.native_elf:
        member = wheel.member(binary)
        aligned_to = 0
        for segment in binary.segments:
            if segment.kind == elf.LOAD:
                aligned_to = math.gcd(aligned_to, segment.address - segment.offset, segment.align)
        page = _LARGEST_PAGES.get(binary.arch, _SMALL_PAGE)
        if aligned_to % _SMALL_PAGE:
            cause = "A load segment's offset and address are not aligned, so it cannot be mapped."
            yield Fault(member, cause, "link it again, and strip it before patchelf edits it.")
        elif aligned_to % page:
            cause = f"This is aligned for {aligned_to // 1024}K pages, so a 64K kernel refuses it."
            yield Fault(member, cause, f"link with -Wl,-z,max-page-size={page}.")


def initialiser(wheel: AuditedWheel) -> Iterator[Fault]:
    """Each function that the loader calls when an ELF file starts or ends lies in its code."""
    fix = (
        "link it again, and set its RPATH in the link or with a current patchelf. Some releases of"
        " patchelf move the code and keep the old address."
    )
    for binary in wheel.native_elf:
        if stray := initialisers.outside_code(binary):
            cause = f"The loader will jump outside the code, and crash: {some(stray, 3)}."
            yield Fault(wheel.member(binary), cause, fix)


def executable_stack(wheel: AuditedWheel) -> Iterator[Fault]:
    """No library asks for an executable stack, which glibc 2.41 and later refuse."""
    fix = "link with -Wl,-z,noexecstack, or run `patchelf --clear-execstack` on it."
    for binary in wheel.native_elf:
        member = wheel.member(binary)
        headers = [segment for segment in binary.segments if segment.kind == elf.STACK]
        if any(header.flags & initialisers.PF_X for header in headers):
            severity: Severity = "warning" if binary.is_program else "error"
            yield Fault(member, "This asks for an executable stack.", fix, severity)
        elif not (headers or binary.is_program) and binary.arch in _STACK_EXECUTABLE_BY_DEFAULT:
            cause = "This has no stack header, and so asks for an executable stack."
            yield Fault(member, cause, fix)


def cpu_features(wheel: AuditedWheel) -> Iterator[Fault]:
    """No binary is marked as needing more than the baseline CPU, or records such an `-march`."""
    fix = "build it with no -march flag, and choose faster code at run time."
    for binary in wheel.native_elf:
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
