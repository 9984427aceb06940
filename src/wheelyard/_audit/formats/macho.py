"""Rules for macOS alone."""

import re
from collections.abc import Iterator, Sequence
from typing import cast

from wheelyard._audit import linking
from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault
from wheelyard._facts.closure import Closure
from wheelyard._systems.macos.macho import MachO, Slice
from wheelyard._systems.macos.tags import FIRST_ON_ARM, MacTag
from wheelyard._wheel.filenames import without_hash

_CXX_RUNTIME = re.compile(r"libc\+\+(abi)?[.\d]*\.dylib")
_FIRST_STRICT_APPLE_SDK = 15  # dyld lets a file from an older one link a library twice.


def _tagged_slices(wheel: AuditedWheel) -> Iterator[tuple[MachO, Slice]]:
    for binary in wheel.native_of(MachO):
        for part in binary.slices:
            if any(part.arch in tag.arches for tag in wheel.platform_tags):
                yield binary, part


def minimum_os(wheel: AuditedWheel) -> Iterator[Fault]:
    """No Mach-O file needs a later macOS than the tag says, or is for iOS.

    A library for iOS that nothing links may be a compiler's runtime, and is a warning.
    """
    fix = "build it for macOS, with MACOSX_DEPLOYMENT_TARGET at the tag's version."
    for binary, part in _tagged_slices(wheel):
        member = wheel.member(binary)
        tags = [tag for tag in wheel.tags_of(MacTag) if part.arch in tag.arches]
        oldest_tag = min(tags, key=lambda tag: tag.oldest)
        oldest = oldest_tag.oldest
        if part.arch == "arm64":
            oldest = max(oldest, FIRST_ON_ARM)
        if not part.for_macos:
            cause = "This is built for an Apple system other than macOS."
            yield Fault(member, cause, fix, "error" if _is_used(wheel, binary) else "warning")
        elif part.minimum > oldest:
            needed = ".".join(map(str, part.minimum))
            cause = f"Its {part.arch} code needs macOS {needed}, and the tag is {oldest_tag.tag}."
            yield Fault(member, cause, fix)


def _is_used(wheel: AuditedWheel, binary: MachO) -> bool:
    """Say whether a file for another system has to work on macOS all the same."""
    on_macos = [each for each, part in _tagged_slices(wheel) if part.for_macos]
    if binary.is_module or not on_macos:
        return True
    return any(binary in closure.loaded for closure in wheel.closures if closure.start in on_macos)


def signature(wheel: AuditedWheel) -> Iterator[Fault]:
    """A signature matches its file's pages, and arm64 code has one. macOS kills the rest."""
    fix = "sign it after every other edit; `wheelyard repair` does."
    for binary, part in _tagged_slices(wheel):
        member = wheel.member(binary)
        if part.signature is None:
            if part.arch == "arm64" and part.for_macos:
                yield Fault(member, "Its arm64 code has no signature.", fix)
        elif not binary.is_signed_right(part):
            yield Fault(member, f"Its {part.arch} code was changed after it was signed.", fix)


def repeated_command(wheel: AuditedWheel) -> Iterator[Fault]:
    """No Mach-O file has a run path or a library twice, which a recent dyld refuses."""
    fix = "give it to the linker once, or run `wheelyard repair`."
    for binary, part in _tagged_slices(wheel):
        member = wheel.member(binary)
        for entry in _repeated(part.rpaths):
            yield Fault(member, f"This has the run path {entry} twice.", fix)
        is_refused = part.apple_sdk >= _FIRST_STRICT_APPLE_SDK
        for name in _repeated([library.name for library in part.libraries]):
            cause = f"This links {name} twice."
            yield Fault(member, cause, fix, "error" if is_refused else "warning")


def _repeated(texts: Sequence[str]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if texts.count(text) > 1]


def second_cxx_runtime(wheel: AuditedWheel) -> Iterator[Fault]:
    """On macOS, nothing that Python loads brings a libc++ of its own, beside the system's.

    Two of them disagree about exceptions, streams and locales. A program may have its own.
    """
    fix = (
        "link the SDK's libc++: keep any folder that holds another, such as conda's lib, out of -L"
        " and LIBRARY_PATH. If a prebuilt library needs it, as conda's libLLVM does, link that"
        " library statically, or waive this rule with audit.waive."
    )
    for closure in wheel.closures:
        if closure.start.is_program or _is_cxx_runtime(closure.start.path.name):
            continue
        for library in closure.loaded:
            if _is_cxx_runtime(library.path.name):
                cause = "This is a second C++ runtime, in a process that has the system's."
                severity = linking.severity_for(wheel, closure)
                yield Fault(wheel.member(library), cause, fix, severity)


def _is_cxx_runtime(name: str) -> bool:
    return bool(_CXX_RUNTIME.fullmatch(without_hash(name)))


def undefined(binary: MachO, wheel: AuditedWheel, closure: Closure) -> set[str]:
    """Return the symbols that a binary asks of a library in the wheel, which lacks them.

    dyld looks for a symbol only in the library that the linker found it in.
    """
    part = binary.slice_for(closure.arch)
    offered = {
        ordinal: _offered_by(binary, library.name, closure)
        for ordinal, library in enumerate(part.libraries, start=1)
    }
    return {
        name
        for name, ordinal in binary.symbols(part).ordinals.items()
        if (tables := offered.get(ordinal)) and not any(name in table for table in tables)
    }


def _offered_by(user: MachO, name: str, closure: Closure) -> list[set[str]]:
    """Return the exports of a library and of those that it re-exports, if all are in the wheel."""
    tables = []
    pending = [(user, name)]
    for asker, asked in pending:  # The list grows as it is read.
        links = (link for link in closure.links if link.binary is asker and link.name == asked)
        library = next((cast(MachO, link.library) for link in links), None)
        if library is None:
            return []
        part = library.slice_for(closure.arch)
        tables.append(library.symbols(part).exports)
        further = [(library, other.name) for other in part.libraries if other.is_reexported]
        pending += [link for link in further if link not in pending]
    return tables
