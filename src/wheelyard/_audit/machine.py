"""Rules about whether the tag's machines can run each binary."""

import re
from collections.abc import Iterator, Sequence

from wheelyard._audit.audited_wheel import AuditedWheel, stem_of
from wheelyard._audit.finding import Fault, Severity
from wheelyard._binary.formats import Binary
from wheelyard._facts.code import Code

_ARCH_IN_NAME = re.compile(r"aarch64|arm|x86|x64|amd64|i.86|ppc|riscv|s390|mips|win(32|64)")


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
            if len(tag.arches) > 1 and _serves_only_its_architecture(wheel, binary):
                continue
            is_used = (
                binary.is_module
                or binary.path.name.lower() in missing
                or _is_command(wheel, binary)
                or (binary in wheel.native and not _is_optional(wheel, binary, tag.arches))
            )
            may_be_data = bool(wheel.native) and not is_used
            cause = f"This is built for {_built_for(binary)}, and the tag says {tag.tag}."
            fix = f"build it for {' and '.join(tag.arches)}, or correct the tag."
            yield Fault(wheel.member(binary), cause, fix, "warning" if may_be_data else "error")


def _native_code_in_pure_wheel(wheel: AuditedWheel) -> Iterator[Fault]:
    """Report each binary of a wheel tagged `any`.

    Such a wheel may carry a program for each system and choose among them, as pip's does.
    """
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


def _is_optional(wheel: AuditedWheel, binary: Binary, arches: Sequence[str]) -> bool:
    lacking = (arch for arch in arches if arch not in binary.arches)
    return all(works_without(binary, arch, wheel.native, wheel.code) for arch in lacking)


def works_without(library: Binary, arch: str, binaries: Sequence[Binary], code: Code) -> bool:
    """Say whether a universal wheel may work on ``arch``, although ``library`` lacks that code.

    Nothing links the library. The wheel may work if its code never names the library, or has
    another to choose for ``arch``. For a program, that other must have a like name.
    """
    of_arch = [binary for binary in binaries if arch in binary.arches]
    if library.is_module or not of_arch:
        return False
    choices = [other for other in of_arch if set(other.arches).isdisjoint(library.arches)]
    if library.is_program:
        return any(_plain_name(other) == _plain_name(library) for other in choices)
    return bool(choices) or not code.names(stem_of(library))


def _plain_name(program: Binary) -> str:
    """Return what tool-arm64 and tool-x86_64 have in common."""
    return _ARCH_IN_NAME.sub("", re.sub(r"(arm|x86_)64", "", program.path.name))


def _serves_only_its_architecture(wheel: AuditedWheel, binary: Binary) -> bool:
    """Say whether only one architecture of a universal binary links this library."""
    closures = wheel.closures
    if any(need.file == binary.path.name for closure in closures for need in closure.outside):
        return False
    is_linked = any(binary in closure.loaded[1:] for closure in closures)
    return is_linked and not binary.is_module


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
