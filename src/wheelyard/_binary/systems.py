"""What a platform tag stands for: a system, architectures, and the libraries that come with it."""

import functools
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from wheelyard._systems.linux import policy
from wheelyard._systems.linux.policy import Policy

FIRST_ON_ARM = (11, 0)
LAST_WITH_MINOR_TAGS = 10  # After macOS 10, a tag cannot name a minor release.
_SKIPPED_MACOS_RELEASES = range(16, 26)  # macOS 26 followed 15, and PyPI refuses those between.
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
        if self.manylinux:
            return self.manylinux.provides(library)
        return bool(_MUSL.fullmatch(library))


def parse_tag(tag: str) -> PlatformTag | None:
    """Read a tag for Linux, macOS or Windows. Any other gives ``None``."""
    if manylinux := policy.for_tag(tag):
        return PlatformTag(tag, "linux", (manylinux.arch,), manylinux)
    if found := re.fullmatch(r"musllinux_\d+_\d+_(\w+)", tag):
        return PlatformTag(tag, "linux", (found[1],))
    if found := re.fullmatch(r"linux_(\w+)", tag):
        policies = policy.all_for(found[1])
        newest = policies[-1] if policies else None
        return PlatformTag(tag, "linux", (found[1],), newest)
    if found := re.fullmatch(r"macosx_(\d\d)_(\d\d?)_(\w+)", tag):
        major, minor, arch = found.groups()
        arches = _MAC_ARCHES.get(arch, (arch,))
        return PlatformTag(tag, "macos", arches, macos=(int(major), int(minor)))
    if tag in _WINDOWS_ARCHES:
        return PlatformTag(tag, "windows", (_WINDOWS_ARCHES[tag],))
    return None


def macos_tag(oldest: tuple[int, int], arches: Sequence[str]) -> str:
    """Return the tag for code that needs at least the macOS release ``oldest``."""
    major, minor = oldest
    if major > LAST_WITH_MINOR_TAGS and minor:
        # Tags name only major releases, so the first one that is sure to work is the next.
        major += 1
        minor = 0
    if major in _SKIPPED_MACOS_RELEASES:
        major = _SKIPPED_MACOS_RELEASES.stop
    arch = arches[0] if len(arches) == 1 else "universal2"
    return f"macosx_{major}_{minor}_{arch}"


def is_part_of_windows(library: str) -> bool:
    """Say whether a DLL, named in lower case, comes with Windows or with Python's installer."""
    return bool(_WITH_PYTHON.fullmatch(library)) or library in _windows_dlls()


@functools.cache
def _windows_dlls() -> frozenset[str]:
    from delvewheel._dll_list import ignore_names

    return frozenset(itertools.chain.from_iterable(ignore_names.values()))
