"""Rules for Windows alone."""

import re
from collections.abc import Iterator

from wheelyard._audit import linking
from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault
from wheelyard._audit.providers import provider_of
from wheelyard._facts.closure import Closure
from wheelyard._systems.windows.loader import LOADER
from wheelyard._systems.windows.pe import Pe
from wheelyard._systems.windows.tags import WindowsTag

_BUNDLED_RUNTIME = re.compile(r"msvcp140(-[0-9a-f]+)?\.dll")
_NEW_MUTEX = (14, 40)  # From this toolset on, std::mutex crashes with an older runtime.
_BUNDLE_RUNTIME = (
    "bundle the compiler's own runtime, as `wheelyard repair` does. If users have it, list it in"
    " repair.exclude (--exclude)."
)
_MAX_PATH = 259  # Windows' 260 characters include the closing NUL.
_USUAL_SITE = len(r"C:\Users\name\AppData\Local\Programs\Python\Python312\Lib\site-packages\.")
_DEEP_SITE = 110  # The length of that path for a virtual environment some folders down.


def _dotted(version: tuple[int, int]) -> str:
    return ".".join(map(str, version))


def msvc_runtime(wheel: AuditedWheel) -> Iterator[Fault]:
    """MSVC's C++ runtime is bundled, and is no older than the toolset that built its users."""
    for closure in wheel.closures:
        for need in closure.outside:
            if not LOADER.is_compiler_runtime(need.file):
                continue
            if not (wheel.is_excluded(need.file) or provider_of(wheel, need)):
                cause = f"This needs {need.file}, which a machine may lack or have too old."
                severity = linking.severity_for(wheel, closure)
                yield Fault(wheel.member(need.binary), cause, _BUNDLE_RUNTIME, severity)
        dlls = {dll.path.name.lower(): dll for dll in closure.loaded if isinstance(dll, Pe)}
        for binary in dlls.values():
            for name in filter(_BUNDLED_RUNTIME.match, binary.needed):
                if name in dlls and _generation(dlls[name]) < _generation(binary):
                    yield _old_runtime(wheel.member(binary), binary, dlls[name])


def _generation(binary: Pe) -> tuple[int, int]:
    """Within one tenth, such as 14.4x, toolsets share a runtime."""
    major, minor = binary.toolset
    return major, minor // 10


def _old_runtime(member: str, binary: Pe, runtime: Pe) -> Fault:
    cause = (
        f"This was linked by MSVC {_dotted(binary.toolset)}, and {runtime.path.name} is from"
        f" {_dotted(runtime.toolset)}."
    )
    fix = "bundle the runtime that came with that compiler, in place of this one."
    crashes = runtime.toolset < _NEW_MUTEX <= binary.toolset
    return Fault(member, cause, fix, "error" if crashes else "warning")


def long_path(wheel: AuditedWheel) -> Iterator[Fault]:
    """On Windows, each member's path fits in 260 characters below a usual `site-packages`."""
    if not wheel.tags_of(WindowsTag):
        return
    for member in wheel.members:
        if len(member) + _DEEP_SITE > _MAX_PATH:
            cause = f"This path has {len(member)} of the 260 characters that Windows allows."
            usually_fails = len(member) + _USUAL_SITE > _MAX_PATH
            yield Fault(member, cause, "shorten it.", "error" if usually_fails else "warning")


def undefined(binary: Pe, wheel: AuditedWheel, closure: Closure) -> set[str]:
    """Return the symbols that a binary takes from DLLs in the wheel which lack them."""
    absent: set[str] = set()
    for dll in closure.loaded:
        absent |= binary.taken.get(dll.path.name.lower(), set()) - dll.exports
    return absent
