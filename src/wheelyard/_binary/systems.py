"""What a platform tag promises: a system, architectures, and the libraries that come with it."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from wheelyard._binary import policy
from wheelyard._binary.policy import Policy

FIRST_ON_ARM = (11, 0)
PART_OF_MACOS = ("/usr/lib/", "/System/")
_MAC_ARCHES = {"universal2": ("x86_64", "arm64"), "intel": ("x86_64",), "universal": ("x86_64",)}
_WINDOWS_ARCHES = {"win32": "x86", "win_amd64": "x86_64", "win_arm64": "arm64"}
_MUSL = re.compile(r"libc\.so|(libc\.|ld-)musl-\w+\.so\.1|libz\.so\.1")
_WITH_PYTHON = re.compile(r"(api|ext)-ms-.*|(combase|ucrtbase|vcruntime140(_1)?)\.dll")


@dataclass(frozen=True)
class PlatformTag:
    """One platform tag. ``manylinux`` is the newest policy for a bare ``linux`` tag."""

    tag: str
    system: str
    arches: tuple[str, ...]
    manylinux: Policy | None = None
    macos: tuple[int, int] = (0, 0)

    def provides(self, library: str) -> bool:
        """Say whether every machine of this tag has the library, once Python is installed."""
        if self.system == "macos":
            return library.startswith(PART_OF_MACOS)
        if self.system == "windows":
            return is_part_of_windows(library)
        return (
            self.manylinux.provides(library) if self.manylinux else bool(_MUSL.fullmatch(library))
        )


def promise_of(tag: str) -> PlatformTag | None:
    """Read a tag for Linux, macOS or Windows. Any other gives ``None``."""
    if found := policy.for_tag(tag):
        return PlatformTag(tag, "linux", (found.arch,), found)
    if bare := re.fullmatch(r"(musllinux_\d+_\d+|linux)_(\w+)", tag):
        known = policy.all_for(bare[2]) if bare[1] == "linux" else []
        return PlatformTag(tag, "linux", (bare[2],), known[-1] if known else None)
    if mac := re.fullmatch(r"macosx_(\d\d)_(\d\d?)_(\w+)", tag):
        arches = _MAC_ARCHES.get(mac[3], (mac[3],))
        return PlatformTag(tag, "macos", arches, macos=(int(mac[1]), int(mac[2])))
    return PlatformTag(tag, "windows", (_WINDOWS_ARCHES[tag],)) if tag in _WINDOWS_ARCHES else None


def macos_tag(oldest: tuple[int, int], arches: Sequence[str]) -> str:
    """Return the tag that is true of such code. After macOS 10, tags name major releases only."""
    major, minor = oldest if oldest[0] == 10 else (oldest[0] + bool(oldest[1]), 0)
    return f"macosx_{major}_{minor}_{arches[0] if len(arches) == 1 else 'universal2'}"


def is_part_of_windows(library: str) -> bool:
    """Say whether a DLL, named in lower case, comes with Windows or with Python's installer."""
    return bool(_WITH_PYTHON.fullmatch(library)) or library in _windows_dlls()


@functools.cache
def _windows_dlls() -> frozenset[str]:
    from delvewheel._dll_list import ignore_names

    return frozenset(name for names in ignore_names.values() for name in names)
