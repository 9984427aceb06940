"""Rules about whether the tag's machines can map and run each binary."""

import math
import re
from collections.abc import Iterator

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault, Severity
from wheelyard._binary import elf
from wheelyard._binary.formats import Binary

_PAGES = {"aarch64": 1 << 16, "ppc64le": 1 << 16, "ppc64": 1 << 16}
_STACK_RUNS_BY_DEFAULT = ("x86_64", "i686", "armv7l", "s390x")
_MARCH = re.compile(rb"-march=(?!(?:x86-64|armv8-a|nocona|core2|k8|i.86)[\0 ])([\w.+-]+)")
_ARCH_NAME = re.compile(r"aarch64|arm|x86|x64|amd64|i.86|ppc|riscv|s390|mips|win(32|64)")
_ONE_OF_SEVERAL = re.compile(r"avx|sse4|x86[-_]64[-_]v\d|hwcaps|haswell|skylake")


def architecture(subject: AuditedWheel) -> Iterator[Fault]:
    """Every binary is for the tag's system, and has each of its architectures.

    One that nothing imports or links may be a runtime for another target, and is a warning.
    """
    wanted = {name.rpartition("/")[2].lower() for one in subject.native for name in one.needed}
    wanted -= {binary.path.name.lower() for binary in subject.native}
    is_pure = all(tag.platform == "any" for tag in subject.tree.tags)

    def severity(binary: Binary) -> Severity:
        used = binary.is_module or binary.path.name.lower() in wanted
        is_labelled = _ARCH_NAME.search(subject.member(binary))
        is_tool = (
            binary.is_program and binary.path.parent.name in ("bin", "scripts") and not is_labelled
        )
        # Pure wheels carry launchers for each system, as pip's does.
        expected = binary.is_program and not is_tool if is_pure else bool(subject.native)
        return "warning" if expected and not (used or is_tool) else "error"

    for binary in subject.binaries:
        member, built = subject.member(binary), f"{binary.system} {' and '.join(binary.arches)}"
        if is_pure:
            cause = f"This is built for {built}, in a wheel for every platform."
            yield Fault(member, cause, "give the wheel a platform tag.", severity(binary))
        for promise in subject.promises:
            lacking = [arch for arch in promise.arches if arch not in binary.arches]
            if lacking or promise.system != binary.system:
                cause = f"This is built for {built}, and the tag says {promise.tag}."
                fix = f"build it for {' and '.join(promise.arches)}, or correct the tag."
                thin = binary in subject.native
                yield Fault(member, cause, fix, "error" if thin else severity(binary))


def alignment(subject: AuditedWheel) -> Iterator[Fault]:
    """Each load segment is aligned, and on aarch64 and POWER it is so for 64K pages."""
    for binary in subject.native_elf:
        loads = [one for one in binary.segments if one.kind == elf.LOAD]
        offered = math.gcd(*(n for one in loads for n in (one.address - one.offset, one.align)))
        page = _PAGES.get(binary.arch, 4096)
        if offered % 4096:
            cause = "A load segment's offset and address are not aligned, so it cannot be mapped."
            yield Fault(subject.member(binary), cause, "strip it before patchelf edits it.")
        elif offered % page:
            cause = f"This is aligned for {offered // 1024}K pages, so a 64K kernel refuses it."
            yield Fault(subject.member(binary), cause, f"link with -Wl,-z,max-page-size={page}.")


def executable_stack(subject: AuditedWheel) -> Iterator[Fault]:
    """No library asks for an executable stack, which glibc 2.41 and later refuse."""
    for binary in subject.native_elf:
        flags = [one.flags for one in binary.segments if one.kind == elf.STACK]
        unmarked = not flags and binary.arch in _STACK_RUNS_BY_DEFAULT and not binary.is_program
        if unmarked or any(one & 1 for one in flags):
            why = "has no stack header, and so " if unmarked else ""
            cause = f"This {why}asks for an executable stack."
            severity: Severity = "warning" if binary.is_program else "error"
            yield Fault(subject.member(binary), cause, "link with -Wl,-z,noexecstack.", severity)


def cpu_features(subject: AuditedWheel) -> Iterator[Fault]:
    """No binary is marked as needing more than the baseline CPU, or records such an `-march`."""
    fix = "build it without -march=native, and choose faster code at run time."
    for binary in subject.native_elf:
        member = subject.member(binary)
        if binary.isa_level > 1:
            cause = f"This needs the x86-64-v{binary.isa_level} ISA, which older CPUs lack."
            yield Fault(member, cause, fix, "note" if _ONE_OF_SEVERAL.search(member) else "error")
        elif found := _MARCH.search(binary.section(".GCC.command.line")):
            yield Fault(member, f"This was compiled with {found[0].decode()}.", fix, "warning")
