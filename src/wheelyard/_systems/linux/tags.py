"""Reads the manylinux, musllinux and bare linux tags."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self, cast

from wheelyard._binary.tags import PlatformTag

if TYPE_CHECKING:
    from wheelyard._binary.formats import Binary
    from wheelyard._systems.linux.binary.elf import Elf
    from wheelyard._systems.linux.policy import Policy

# The older spellings of three manylinux tags, by the minor version of their glibc.
LEGACY = {5: "manylinux1", 12: "manylinux2010", 17: "manylinux2014"}
_TAG = re.compile(
    r"(?P<family>(?:many|musl)?linux\d*)(?:_(?P<major>\d+)_(?P<minor>\d+))?_(?P<arch>\w+)"
)
_LAST_GLIBC = (2, 99)
_WITH_MUSL = re.compile(r"libc\.so|(libc\.|ld-)musl-\w+\.so\.1|libz\.so\.1")
_ARCH_IN_SUFFIX = {"i686": "i386", "ppc64le": "powerpc64le", "ppc64": "powerpc64", "armv7l": "arm"}


@dataclass(frozen=True)
class LinuxTag(PlatformTag):
    system: ClassVar[str] = "linux"
    markers: ClassVar[Mapping[str, str]] = {
        "sys_platform": "linux",
        "platform_system": "Linux",
        "os_name": "posix",
    }

    @classmethod
    def parse(cls, tag: str) -> Self | None:
        found = _TAG.fullmatch(tag)
        if not found:
            return None
        oldest = (int(found["major"]), int(found["minor"])) if found["major"] else None
        for minor, family in LEGACY.items():
            if family == found["family"]:
                oldest = (2, minor)
        return cls(tag, (found["arch"],), oldest, "musl" if tag.startswith("musl") else "glibc")

    @property
    def arch(self) -> str:
        return self.arches[0]

    @property
    def is_bare(self) -> bool:
        """Whether it promises nothing, as the tag of a wheel before its repair does."""
        return self.tag.startswith("linux_")

    @functools.cached_property
    def policy(self) -> Policy | None:
        """What a manylinux or musllinux tag promises."""
        from wheelyard._systems.linux import policy  # Most callers only want the architecture.

        if self.libc == "musl":
            known = policy.all_for_musl(self.arch)
            return next((each for each in known if each.tag == self.tag), None)
        if self.is_bare or not self.oldest or self.oldest > _LAST_GLIBC:
            return None
        return policy.for_glibc("{}.{}".format(*self.oldest), self.arch)

    @functools.cached_property
    def manylinux(self) -> Policy | None:
        """The policy for glibc that its binaries are held to: for a bare tag, the newest."""
        from wheelyard._systems.linux import policy

        if self.is_bare:
            return next(reversed(policy.all_for(self.arch)), None)
        return self.policy if self.libc == "glibc" else None

    @property
    def is_known(self) -> bool:
        if self.libc == "musl":
            return self.oldest is not None
        return self.is_bare or self.policy is not None

    @property
    def oldest_text(self) -> str:
        return "{} {}.{}".format(self.libc, *self.oldest) if self.oldest else ""

    def provides(self, library: str) -> bool:
        if self.manylinux:
            return self.manylinux.provides(library)
        return bool(_WITH_MUSL.fullmatch(library))

    def lacks(self, binary: Binary) -> list[str]:
        return self.policy.violations(cast("Elf", binary)) if self.policy else []

    def imports_suffix(self, suffix: str, module: Binary) -> bool:
        if "musl" in suffix and self.libc != "musl":
            return False
        arch = _ARCH_IN_SUFFIX.get(module.arches[0], module.arches[0])
        return suffix.startswith(f"{arch}-linux")
