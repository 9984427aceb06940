"""Rules for macOS and Windows alone."""

import re
from collections.abc import Iterator

from wheelyard._audit import linking
from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault, Severity
from wheelyard._binary.macho import MachO, Slice
from wheelyard._binary.pe import Pe
from wheelyard._binary.systems import FIRST_ON_ARM

_BUNDLED_RUNTIME = re.compile(r"msvcp140(-[0-9a-f]+)?\.dll")
_NEW_MUTEX = (14, 40)  # From this toolset on, std::mutex crashes with an older runtime.
_MAX_PATH = 259
_USUAL_SITE = len(r"C:\Users\name\AppData\Local\Programs\Python\Python312\Lib\site-packages\.")
_DEEP_SITE = 110


def _slices(subject: AuditedWheel) -> Iterator[tuple[MachO, Slice]]:
    arches = {arch for promise in subject.promises for arch in promise.arches}
    for binary in subject.native:
        if isinstance(binary, MachO):
            yield from ((binary, part) for part in binary.slices if part.arch in arches)


def minimum_os(subject: AuditedWheel) -> Iterator[Fault]:
    """No Mach-O file needs a later macOS than the tag says, or is for iOS."""
    for binary, part in _slices(subject):
        promise = min((p for p in subject.promises if part.arch in p.arches), key=lambda p: p.macos)
        oldest = max(promise.macos, FIRST_ON_ARM) if part.arch == "arm64" else promise.macos
        member, fix = subject.member(binary), "build it with the tag's deployment target."
        if not part.for_macos:
            yield Fault(member, "This is built for an Apple system other than macOS.", fix)
        elif part.minimum > oldest:
            needs = ".".join(map(str, part.minimum))
            cause = f"Its {part.arch} code needs macOS {needs}, and the tag is {promise.tag}."
            # A tag cannot name a minor release after macOS 10.
            yield Fault(
                member, cause, fix, "warning" if 10 < part.minimum[0] == oldest[0] else "error"
            )


def signature(subject: AuditedWheel) -> Iterator[Fault]:
    """A signature matches its file's pages, and arm64 code has one. macOS kills the rest."""
    for binary, part in _slices(subject):
        signed = part.signature is not None
        if (signed or part.arch == "arm64") and not binary.is_signed_right(part):
            state = "was changed after it was signed" if signed else "has no signature"
            fix = "sign it after every other edit; `wheelyard repair` does."
            yield Fault(subject.member(binary), f"Its {part.arch} code {state}.", fix)


def msvc_runtime(subject: AuditedWheel) -> Iterator[Fault]:
    """MSVC's C++ runtime is bundled, and is no older than the toolset that built its users."""
    fix = "bundle the compiler's own runtime; `wheelyard repair` does."
    for closure in subject.closures:
        for need in closure.outside:
            if linking.MSVC_RUNTIME.fullmatch(need.file):
                cause = f"This needs {need.file}, which a machine may lack or have too old."
                yield Fault(subject.member(need.binary), cause, fix, "warning")
        dlls = {one.path.name.lower(): one for one in closure.loaded if isinstance(one, Pe)}
        for binary in dlls.values():
            for name in (n for n in binary.needed if n in dlls and _BUNDLED_RUNTIME.match(n)):
                runtime = dlls[name]
                if _generation(runtime) < _generation(binary):
                    new, old = (".".join(map(str, one.toolset)) for one in (binary, runtime))
                    cause = f"This was linked by MSVC {new}, and {runtime.path.name} is from {old}."
                    crashes = runtime.toolset < _NEW_MUTEX <= binary.toolset
                    severity: Severity = "error" if crashes else "warning"
                    yield Fault(subject.member(binary), cause, fix, severity)


def _generation(binary: Pe) -> tuple[int, int]:
    """Within one tenth, such as 14.4x, toolsets share a runtime."""
    return binary.toolset[0], binary.toolset[1] // 10


def long_path(subject: AuditedWheel) -> Iterator[Fault]:
    """On Windows, each member's path fits in 260 characters below a usual `site-packages`."""
    if any(promise.system == "windows" for promise in subject.promises):
        for name in subject.members:
            if len(name) + _DEEP_SITE > _MAX_PATH:
                cause = f"This path has {len(name)} of the 260 characters that Windows allows."
                fails = len(name) + _USUAL_SITE > _MAX_PATH
                yield Fault(name, cause, "shorten it.", "error" if fails else "warning")
