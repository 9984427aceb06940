"""Rules about what a wheel holds: too much, too little, or under a harmful name."""

import fnmatch
import re
import stat
from collections.abc import Iterator
from pathlib import PurePosixPath

from wheelyard._audit import linking
from wheelyard._audit.audited_wheel import AuditedWheel, stem_of
from wheelyard._audit.finding import Fault, Severity, some
from wheelyard._binary import fatbin, formats, loader
from wheelyard._binary.formats import Binary
from wheelyard._binary.malformed import starts_with
from wheelyard._util import console
from wheelyard._wheel import sizes

_GRAFT_MARK = re.compile(r"-[0-9a-f]{8,32}(?=\.)")
_NVIDIA = re.compile(r"(lib)?(cu(?!rl|ps|rses)|nv|nccl)")
_DEFAULT_DOMAIN = re.compile(r"(lib)?(nanobind|MLIRPythonSupport)[\w-]*-mlir")
_LICENCE = re.compile(r"licen[cs]e|copying|copyright|notice|third.?party", re.IGNORECASE)
_NOTABLE = 100_000


def bundled_driver(subject: AuditedWheel) -> Iterator[Fault]:
    """No GPU driver is bundled, as it must match the kernel. A toolkit's library is a warning."""
    for binary in subject.native:
        names = {_GRAFT_MARK.sub("", name) for name in (binary.path.name, binary.soname)}
        member = subject.member(binary)
        if any(map(loader.DRIVER.fullmatch, names)):
            cause = f"This is a copy of the GPU driver, {max(names, key=len)}."
            severity: Severity = "warning" if "stubs" in member.split("/") else "error"
            yield Fault(member, cause, "leave it out, and list it in repair.lazy.", severity)
        elif _GRAFT_MARK.search(binary.path.name) and any(
            _NVIDIA.match(name) and linking.ACCELERATOR.fullmatch(name) for name in names
        ):
            cause = "A repair bundled this library of NVIDIA's, so a process may get two."
            # nvrtc opens its builtins by name, and compiles nothing without them.
            is_lame = "nvrtc" in binary.path.name and not any(
                "nvrtc-builtins" in one for one in subject.members
            )
            fix = "leave it out with a pattern that covers its version, such as `libnvrtc.so*`."
            if is_lame:
                yield Fault(member, f"{cause} It lacks its builtins.", fix)
            else:
                yield Fault(member, cause, fix, "warning")


def cuda_stub_name(subject: AuditedWheel) -> Iterator[Fault]:
    """No other file's name holds `libcudart`, by which other packages find the CUDA runtime."""
    for binary in subject.native:
        is_real = loader.CUDA_RUNTIME.fullmatch(_GRAFT_MARK.sub("", binary.path.name))
        is_stub = "libcudart" in binary.path.name and not (
            is_real and "cudaMalloc" in binary.exports
        )
        if is_stub and not _GRAFT_MARK.search(binary.path.name):
            cause = "Packages that search the process for libcudart will take this for the runtime."
            yield Fault(subject.member(binary), cause, "give it another name.", "warning")


def gpu_targets(subject: AuditedWheel) -> Iterator[Fault]:
    """There is device code for each of `cuda.targets`."""
    cuda = subject.settings.cuda
    if cuda and (lacking := fatbin.shortfall(subject.native, cuda.targets)):
        yield Fault("", f"The wheel {lacking}", fatbin.FIX)


def nanobind_domain(subject: AuditedWheel) -> Iterator[Fault]:
    """MLIR's Python bindings have their own nanobind domain, and so work beside other bindings."""
    for binary in subject.native:
        if _DEFAULT_DOMAIN.fullmatch(_GRAFT_MARK.sub("", binary.path.name).partition(".")[0]):
            cause = "This uses nanobind's default domain for MLIR, as other packages may."
            fix = "set MLIR_BINDINGS_PYTHON_NB_DOMAIN to the project's name."
            yield Fault(subject.member(binary), cause, fix, "warning")


def duplicate_library(subject: AuditedWheel) -> Iterator[Fault]:
    """No two binaries have the same contents or build ID, and no two libraries the same soname."""
    first: dict[object, Binary] = {}
    for binary in subject.native:
        entry = subject.members[subject.member(binary)]
        marks = {
            "contents": (entry.CRC, entry.file_size),
            "build ID": binary.build_id,
            "soname": "" if binary.is_module else binary.soname,
        }
        twins = {k: first.setdefault((k, mark), binary) for k, mark in marks.items() if mark}
        if same := next((kind for kind, twin in twins.items() if twin is not binary), None):
            cause = (
                f"This has the same {same} as {subject.member(twins[same])}. It costs"
                f" {entry.compress_size:,} bytes, and a process that loads both has two states."
            )
            yield Fault(entry.filename, cause, "keep one; `wheelyard repair` does.", "warning")


def debug_data(subject: AuditedWheel) -> Iterator[Fault]:
    """ELF binaries are stripped. A small symbol table alone is a note."""
    for binary in subject.native_elf:
        names = {one.name for one in binary.sections if one.name.startswith(sizes.DEBUG_SECTIONS)}
        if names - {".debug_gdb_scripts"}:
            entry = subject.members[subject.member(binary)]
            parts = sizes.sections_of(binary.path, entry.compress_size)
            cost = sum(part.size for part in parts if part.name in names)
            shown = console.megabytes(cost) if cost > _NOTABLE else f"{cost:,} bytes"
            cause = f"Symbols and debug data ({some(names, 3)}) cost about {shown}, compressed."
            small = cost < _NOTABLE and names <= {".symtab", ".strtab"}
            fix = "run `wheelyard repair`, which moves them to an archive."
            yield Fault(entry.filename, cause, fix, "note" if small else "warning")


def run_bit(subject: AuditedWheel) -> Iterator[Fault]:
    """Each program has its run bit, and the regular-file bit without which pip drops that."""
    programs = {
        subject.member(one)
        for one in subject.native
        if one.is_program and one.system != "windows" and not re.search(r"\.so\b", one.path.name)
    }
    is_unix = not any(promise.system == "windows" for promise in subject.promises)
    for name, entry in subject.members.items():
        mode, path = entry.external_attr >> 16, subject.tree.folder / name
        if stat.S_ISREG(mode) and mode & 0o111:
            continue
        cause = "This program is installed without its run bit."
        fix = "store it with the mode 0o100755; `wheelyard repair` does."
        if name in programs:
            mended = subject.code.has("chmod", path.name)
            yield Fault(name, cause, fix, "warning" if mended else "error")
        elif is_unix and subject.place(name).startswith("/prefix/bin/"):
            yield Fault(name, cause, fix)
        elif is_unix and path.parent.name == "bin" and starts_with(path, b"#!"):
            yield Fault(name, cause, fix, "warning")


def symbolic_link(subject: AuditedWheel) -> Iterator[Fault]:
    """No member is a symbolic link, which installers write as a text file."""
    for name, entry in subject.members.items():
        if stat.S_ISLNK(entry.external_attr >> 16):
            cause = "This is a symbolic link, and is installed as a file that holds its target."
            yield Fault(name, cause, "store the file itself, under the name that is used.")


def required_file(subject: AuditedWheel) -> Iterator[Fault]:
    """Each pattern of `audit.require` matches a member that is not empty."""
    filled = [name for name, entry in subject.members.items() if entry.file_size]
    for pattern in subject.settings.audit.require:
        if not any(fnmatch.fnmatchcase(name, pattern) for name in filled):
            yield Fault(pattern, "No member matches this.", "have the build install it.")


def bundled_licence(subject: AuditedWheel) -> Iterator[Fault]:
    """LLVM comes with its licence text, and other bundled libraries come with some licence."""
    names = [name for name in subject.members if _LICENCE.search(name)]
    fix = "add its licence to the project's license-files; `wheelyard repair` adds those it finds."
    if not any(b"LLVM" in (subject.tree.folder / name).read_bytes() for name in names):
        for binary in subject.native:
            if re.match(r"(lib)?(LLVM|MLIR)", stem_of(binary)) or formats.holds_llvm(binary):
                cause = "This holds LLVM, whose licence text the wheel lacks."
                yield Fault(subject.member(binary), cause, fix, "warning")
                return
    for member in map(subject.member, subject.native if not names else ()):
        if PurePosixPath(member).parent.name.endswith((".libs", ".dylibs")):
            cause = "This library is bundled, and the wheel has no licence text at all."
            yield Fault(member, cause, fix, "warning")
