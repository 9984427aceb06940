"""Rules about what a wheel holds: too much, too little, or under a harmful name."""

import fnmatch
import re
import stat
from collections.abc import Iterator

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault
from wheelyard._binary.formats import Binary
from wheelyard._binary.malformed import starts_with
from wheelyard._facts.loader_rules import loader_of
from wheelyard._wheel import archive
from wheelyard._wheel.filenames import without_hash
from wheelyard._wheel.unpacked import PREFIX

_DEFAULT_DOMAIN = re.compile(r"(lib)?(nanobind|MLIRPythonSupport)[\w-]*-mlir")


def nanobind_domain(wheel: AuditedWheel) -> Iterator[Fault]:
    """MLIR's Python bindings have their own nanobind domain, and so work beside other bindings."""
    for binary in wheel.native:
        if _DEFAULT_DOMAIN.fullmatch(without_hash(binary.path.name).partition(".")[0]):
            cause = "This uses nanobind's default domain for MLIR, as other packages may."
            fix = "set MLIR_BINDINGS_PYTHON_NB_DOMAIN to the project's name."
            yield Fault(wheel.member(binary), cause, fix, "warning")


def duplicate_library(wheel: AuditedWheel) -> Iterator[Fault]:
    """No two binaries have the same contents or build ID, and no two libraries the same soname."""
    fix = (
        "have the build install it once, under the name that is loaded. A wheel holds each"
        " symbolic link as a copy, so drop CMake's VERSION and SOVERSION."
    )
    first_with: dict[tuple[str, object], Binary] = {}
    for binary in wheel.native:
        entry = wheel.members[wheel.member(binary)]
        traits: dict[str, object] = {"contents": (entry.CRC, entry.file_size)}
        if binary.build_id:
            traits["build ID"] = binary.build_id
        if binary.soname and not binary.is_module:
            traits["soname"] = binary.soname
        twins = []
        for kind, value in traits.items():
            first = first_with.setdefault((kind, value), binary)
            if first is not binary:
                twins.append((kind, first))
        if twins:
            shared, twin = twins[0]
            cause = (
                f"This has the same {shared} as {wheel.member(twin)}. It costs"
                f" {entry.compress_size:,} bytes, and a process that loads both has two states."
            )
            yield Fault(entry.filename, cause, fix, "warning")


def run_bit(wheel: AuditedWheel) -> Iterator[Fault]:
    """Each program has its executable bit, and the regular-file bit without which pip drops it."""
    programs = {wheel.member(binary) for binary in wheel.native if _needs_run_bit(binary)}
    cause = "This program is installed without its executable bit."
    for member, entry in wheel.members.items():
        mode = archive.mode_of(entry)
        if not mode & archive.ANY_EXECUTABLE_BIT:
            fix = "make it executable in the build, with `chmod +x` or CMake's install(PROGRAMS)."
        elif not stat.S_ISREG(mode):
            fix = "store it as a regular file; `wheelyard repack` does."
        else:
            continue
        path = wheel.tree.folder / member
        if member in programs:
            sets_it_itself = wheel.code.has("chmod", path.name)
            yield Fault(member, cause, fix, "warning" if sets_it_itself else "error")
        elif not all(loader.needs_run_bit for loader in wheel.loaders):
            continue
        elif wheel.tree.install_path(path).startswith(f"{PREFIX}/bin/"):
            yield Fault(member, cause, fix)
        elif path.parent.name == "bin" and starts_with(path, b"#!"):
            # Python's own scripts are often handed to the interpreter, which needs no such bit.
            is_started = path.suffix != ".py" and wheel.code.has(path.name)
            fails = is_started and not wheel.code.has("chmod", path.name)
            yield Fault(member, cause, fix, "error" if fails else "warning")


def _needs_run_bit(binary: Binary) -> bool:
    """Say whether a binary is there to be run. A library that can be run, as libc, is not."""
    is_library = re.search(r"\.so\b", binary.path.name)
    return binary.is_program and loader_of(binary).needs_run_bit and not is_library


def symbolic_link(wheel: AuditedWheel) -> Iterator[Fault]:
    """No member is a symbolic link, which installers write as a text file."""
    for member, entry in wheel.members.items():
        if stat.S_ISLNK(archive.mode_of(entry)):
            cause = "This is a symbolic link, and is installed as a file that holds its target."
            yield Fault(member, cause, "store the file itself, under the name that is used.")


def required_file(wheel: AuditedWheel) -> Iterator[Fault]:
    """Each pattern of `audit.require` matches a member that is not empty."""
    not_empty = [member for member, entry in wheel.members.items() if entry.file_size]
    for pattern in wheel.settings.audit.require:
        if not any(fnmatch.fnmatchcase(member, pattern) for member in not_empty):
            yield Fault(pattern, "No member matches this.", "have the build install it.")
