"""Reads and writes the tags for Windows."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self

from wheelyard._binary.tags import PlatformTag

if TYPE_CHECKING:
    from wheelyard._binary.formats import Binary

_WINDOWS_ARCHES = {"win32": "x86", "win_amd64": "x86_64", "win_arm64": "arm64"}
_WITH_PYTHON = re.compile(r"(api|ext)-ms-.*|(combase|ucrtbase|vcruntime140(_1)?)\.dll")


@dataclass(frozen=True)
class WindowsTag(PlatformTag):
    system: ClassVar[str] = "windows"
    markers: ClassVar[Mapping[str, str]] = {
        "sys_platform": "win32",
        "platform_system": "Windows",
        "os_name": "nt",
    }

    @classmethod
    def parse(cls, tag: str) -> Self | None:
        return cls(tag, (_WINDOWS_ARCHES[tag],)) if tag in _WINDOWS_ARCHES else None

    def provides(self, library: str) -> bool:
        return is_part_of_windows(library)

    def imports_suffix(self, suffix: str, module: Binary) -> bool:
        return suffix == self.tag


def windows_tag(arch: str) -> str:
    return next(tag for tag, its_arch in _WINDOWS_ARCHES.items() if its_arch == arch)


def is_part_of_windows(library: str) -> bool:
    """Say whether a DLL, named in lower case, comes with Windows or with Python's installer."""
    return bool(_WITH_PYTHON.fullmatch(library)) or library in _windows_dlls()


@functools.cache
def _windows_dlls() -> frozenset[str]:
    from delvewheel._dll_list import ignore_names

    return frozenset(itertools.chain.from_iterable(ignore_names.values()))
