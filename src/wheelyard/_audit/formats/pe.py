"""Rules for Windows alone."""

import re
from collections.abc import Iterator

from wheelyard._audit import linking
from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault, some
from wheelyard._audit.providers import how_to_declare, provider_of
from wheelyard._binary.formats import Binary
from wheelyard._facts.closure import Closure, Need
from wheelyard._facts.known_libraries import is_libpython
from wheelyard._gpu.libraries import is_accelerator
from wheelyard._systems.windows import dll_search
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
    """Return a toolset's version to one tenth. All of 14.4x share one runtime."""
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


def late_library(wheel: AuditedWheel) -> Iterator[Fault]:
    """On Windows, a DLL that is delay-loaded, or that an export is forwarded to, can be found.

    One that is in the wheel and out of reach is a warning, since a hook may find it.
    """
    for closure in wheel.closures:
        loaded = {binary.path.name.lower() for binary in closure.loaded}
        for binary in (binary for binary in closure.loaded if isinstance(binary, Pe)):
            for name in LOADER.late_needs(binary):
                if name not in loaded and not _is_left_out(wheel, Need(binary, name, ())):
                    yield from _late_faults(wheel, closure, binary, name)


def _is_left_out(wheel: AuditedWheel, need: Need) -> bool:
    name = need.name
    if all(tag.provides(name) for tag in wheel.platform_tags) or is_libpython(name):
        return True
    return is_accelerator(name) or wheel.is_excluded(name) or bool(provider_of(wheel, need))


def _late_faults(wheel: AuditedWheel, closure: Closure, binary: Pe, name: str) -> Iterator[Fault]:
    member = wheel.member(binary)
    action = "delay-loads" if name in binary.delayed else "forwards exports to"
    present = [dll for dll in wheel.native if dll.path.name.lower() == name]
    if not present:
        cause = f"This {action} {name}, which neither the wheel nor Windows provides."
        fix = (
            "bundle it with `wheelyard repair`. If users have it, or it is optional, list it in"
            f" repair.exclude (--exclude). {how_to_declare(wheel, [Need(binary, name, ())])}"
        )
        yield Fault(member, cause, fix, linking.severity_for(wheel, closure))
        return
    taken = binary.delayed.get(name, set()) | binary.forwarded.get(name, set())
    if all(taken - dll.exports for dll in present):
        cause = f"This {action} {name}, which lacks {some(taken - present[0].exports)}."
        fix = "ship the DLL that this was linked against."
        yield Fault(member, cause, fix, linking.severity_for(wheel, closure))
    if not _is_found_late(wheel, closure.start, present):
        cause = f"This {action} {name}, which is in the wheel but out of reach by then."
        fix = "run `wheelyard repair`, or load it with ctypes when the package is imported."
        yield Fault(member, cause, fix, "warning")


def _is_found_late(wheel: AuditedWheel, start: Binary, copies: list[Binary]) -> bool:
    """Say whether a late DLL is in reach. Windows looks beside the program, which may be Python."""
    hosts = [start] if start.is_program or start.is_module else wheel.native
    homes = {wheel.tree.installed(host.path.parent) for host in hosts if host.is_program}
    if any(wheel.tree.installed(copy.path.parent) in homes for copy in copies):
        return True
    name, search = copies[0].path.name.lower(), dll_search.of(wheel.code)
    patch = search.in_force(wheel.tree.install_path(start.path), is_module=start.is_module)
    return not start.is_program and (name in patch.early or search.may_open(name))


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
