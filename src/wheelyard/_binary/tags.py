"""What a platform tag stands for: a system, architectures, and the libraries that come with it."""

from __future__ import annotations

import abc
import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self

from wheelyard._systems import protocol

if TYPE_CHECKING:
    from wheelyard._binary.formats import Binary
    from wheelyard._systems.platforms import Platform


@dataclass(frozen=True)
class PlatformTag(abc.ABC):
    """One platform tag. Each system's subclass is its slot for tags."""

    system: ClassVar[str]
    markers: ClassVar[Mapping[str, str]]  # What a requirement's marker sees on that system.

    tag: str
    arches: tuple[str, ...]
    oldest: tuple[int, int] | None = None  # The oldest release of the system or its C library.
    libc: str = ""  # Where the system has a choice of them.

    @classmethod
    @abc.abstractmethod
    def parse(cls, tag: str) -> Self | None:
        """Read one of this system's tags. Any other gives ``None``."""

    @abc.abstractmethod
    def provides(self, library: str) -> bool:
        """Say whether every machine of this tag has the library, once Python is installed."""

    @abc.abstractmethod
    def imports_suffix(self, suffix: str, module: Binary) -> bool:
        """Say whether its Pythons look for a module's suffix, such as ``x86_64-linux-gnu``."""

    def lacks(self, binary: Binary) -> list[str]:
        """List the symbols that a binary takes from the system, and the tag does not promise."""
        return []

    @property
    def is_known(self) -> bool:
        """Whether wheelyard knows what the tag promises."""
        return True

    @property
    def oldest_text(self) -> str:
        """``oldest`` in words, such as "glibc 2.28". It is empty if the tag names no release."""
        return ""


@functools.cache
def parse(tag: str) -> PlatformTag | None:
    """Read a tag for any of the systems. Another, such as ``any``, gives ``None``."""
    return next(filter(None, (system.tags.parse(tag) for system in protocol.every())), None)


def is_for(platform: Platform, tag: str) -> bool:
    """Say whether a tag names a platform's system and architecture."""
    found = protocol.of(platform).tags.parse(tag)
    return found is not None and platform.arch in found.arches


def file_is_for(platform: Platform, wheel: str) -> bool:
    """Say the same of any of the tags that end a wheel's name or address."""
    listed = wheel.rpartition(".whl")[0].rpartition("-")[2]
    return any(is_for(platform, tag) for tag in listed.split("."))
