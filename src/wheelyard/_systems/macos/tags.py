"""Reads and writes the macosx tags."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self

from wheelyard._binary.tags import PlatformTag

if TYPE_CHECKING:
    from wheelyard._binary.formats import Binary

FIRST_ON_ARM = (11, 0)
LAST_WITH_MINOR_TAGS = 10  # After macOS 10, a tag cannot name a minor release.
_SKIPPED_MACOS_RELEASES = range(16, 26)  # macOS 26 followed 15, and PyPI refuses those between.
PART_OF_MACOS = ("/usr/lib/", "/System/")
_MAC_ARCHES = {"universal2": ("x86_64", "arm64"), "intel": ("x86_64",), "universal": ("x86_64",)}


@dataclass(frozen=True)
class MacTag(PlatformTag):
    system: ClassVar[str] = "macos"
    markers: ClassVar[Mapping[str, str]] = {
        "sys_platform": "darwin",
        "platform_system": "Darwin",
        "os_name": "posix",
    }

    oldest: tuple[int, int] = (0, 0)

    @classmethod
    def parse(cls, tag: str) -> Self | None:
        found = re.fullmatch(r"macosx_(\d\d)_(\d\d?)_(\w+)", tag)
        if not found:
            return None
        major, minor, arch = found.groups()
        return cls(tag, _MAC_ARCHES.get(arch, (arch,)), (int(major), int(minor)))

    @property
    def oldest_text(self) -> str:
        return "macOS {}.{}".format(*self.oldest)

    def provides(self, library: str) -> bool:
        return library.startswith(PART_OF_MACOS)

    def imports_suffix(self, suffix: str, module: Binary) -> bool:
        return suffix == "darwin"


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
