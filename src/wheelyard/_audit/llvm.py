"""The signs that a wheel holds or calls LLVM, and the rules that go by them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault
from wheelyard._binary import formats
from wheelyard._binary.formats import Binary
from wheelyard._facts import llvm_names
from wheelyard._wheel import sbom_file
from wheelyard._wheel.filenames import BUNDLE_FOLDERS
from wheelyard._wheel.unpacked import UnpackedWheel

LICENCE_FILE = re.compile(r"licen[cs]e|copying|copyright|notice|third.?party", re.IGNORECASE)
# A phrase from each part of LLVM's licence. A file that only names the licence has neither.
_LICENCE_PHRASES = (
    b"terms and conditions for use, reproduction, and distribution",
    b"llvm exceptions to the apache 2.0 license",
)
_OWN_LIBRARY = re.compile(r"(lib)?(LLVM|MLIR)")
_NEEDED_LIBRARY = re.compile(r"(lib)?(llvm|mlir|clang(-cpp|-\d+)?\.)", re.IGNORECASE)
_HEADERS = ("/llvm/ADT/StringRef.h", "/llvm-c/Core.h", "/mlir/IR/Operation.h")
# The namespaces as they appear in symbol tables and in RTTI, and a message of SmallVector's.
# A link that takes only a few functions has these, and none of LLVM's error handling.
_TRACES = (b"N4llvm", b"NK4llvm", b"N4mlir", b"NK4mlir", b"SmallVector unable to grow")
_OPENED_BY_NAME = (b"libLLVM", b"libMLIR", b"LLVM-C.dll")


def unused_llvm(wheel: AuditedWheel) -> Iterator[Fault]:
    """With an `llvm` table, the wheel holds LLVM or MLIR, or a binary that calls them."""
    if not wheel.settings.llvm:
        return
    if any(map(_is_static_library, wheel.members)) or _repair_saw_llvm(wheel.tree):
        return
    if any(map(_uses_llvm, wheel.binaries)):
        return
    cause = "LLVM is configured, and nothing in this wheel holds or calls it."
    if not wheel.binaries:
        cause = "LLVM is configured, and this wheel has no native code at all."
    fix = (
        "have the build turn LLVM on and install what it compiles (see build.cmake, build.env and"
        " build.command). If only LLVM's tools are used, waive this rule:"
        "\n    [[tool.wheelyard.audit.waive]]"
        '\n    rule = "unused-llvm"'
        '\n    reason = "Only its tools are used."'
    )
    yield Fault("", cause, fix)


def bundled_licence(wheel: AuditedWheel) -> Iterator[Fault]:
    """LLVM comes with its licence text.

    Other bundled libraries in a wheel with no licence at all are a warning, as they may be the
    project's own.
    """
    licences = [wheel.tree.folder / name for name in wheel.members if LICENCE_FILE.search(name)]
    if any(map(is_llvm_licence, licences)):
        return
    if holder := first_part_of_llvm(wheel.tree, wheel.binaries):
        cause = "This holds LLVM, whose licence text the wheel lacks."
        fix = "run `wheelyard repair`, or add LLVM's LICENSE.TXT to the project's license-files."
        yield Fault(holder, cause, fix)
    elif not licences:
        cause = "This library is bundled, and the wheel has no licence text at all."
        fix = "add its licence to the project's license-files."
        for binary in wheel.native:
            if binary.path.parent.name.endswith(BUNDLE_FOLDERS):
                yield Fault(wheel.member(binary), cause, fix, "warning")


def is_llvm_licence(file: Path) -> bool:
    """Say whether a file has the whole licence, however its lines are wrapped."""
    text = b" ".join(file.read_bytes().lower().split())
    return all(phrase in text for phrase in _LICENCE_PHRASES)


def first_part_of_llvm(tree: UnpackedWheel, binaries: Iterable[Binary]) -> str | None:
    """Return a member that surely holds LLVM: a binary, a static library or a header."""
    for binary in binaries:
        if _holds_llvm(binary):
            return tree.member(binary.path)
    for member in map(tree.member, tree.files()):
        if _is_static_library(member) or member.endswith(_HEADERS):
            return member
    return None


def has_code_of_llvm(binary: Binary) -> bool:
    """Say whether any of LLVM seems to be linked in, be it one function.

    A binary that calls a shared LLVM has the same names in it, and so does not count.
    """
    return formats.contains(binary, *_TRACES) and not _calls_llvm(binary)


def _holds_llvm(binary: Binary) -> bool:
    return bool(_OWN_LIBRARY.match(binary.path.name)) or formats.holds_llvm(binary)


def _calls_llvm(binary: Binary) -> bool:
    needed = [PurePosixPath(name).name for name in binary.needed]
    return any(map(_NEEDED_LIBRARY.match, needed)) or any(
        map(llvm_names.is_spelled_as_llvms, binary.imports)
    )


def _uses_llvm(binary: Binary) -> bool:
    return (
        _holds_llvm(binary)
        or _calls_llvm(binary)
        or formats.contains(binary, *_TRACES, *_OPENED_BY_NAME)
    )


def _is_static_library(member: str) -> bool:
    path = PurePosixPath(member)
    return path.suffix in (".a", ".lib") and bool(_OWN_LIBRARY.match(path.name))


def _repair_saw_llvm(tree: UnpackedWheel) -> bool:
    """The repair read the binaries before it stripped them, and noted LLVM in its SBOM."""
    file = tree.dist_info / sbom_file.PATH
    return file.is_file() and b'"bom-ref": "llvm"' in file.read_bytes()
