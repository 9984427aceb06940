"""Reads and writes the tags for Windows."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self

from wheelyard._binary.tags import PlatformTag

if TYPE_CHECKING:
    from wheelyard._binary.formats import Binary

_WINDOWS_ARCHES = {"win32": "x86", "win_amd64": "x86_64", "win_arm64": "arm64"}
_WITH_PYTHON = re.compile(
    r"(api|ext)-ms-.*|(combase|ucrtbase|vcruntime140(_1)?|libpypy[\d.]+-c|python-native)\.dll"
)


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
        return is_part_of_windows(library, self.arches[0])

    def imports_suffix(self, suffix: str, module: Binary) -> bool:
        return suffix == self.tag


def windows_tag(arch: str) -> str:
    """Return an architecture's tag. It is empty for one that has none, such as ARM64EC."""
    return next((tag for tag, its_arch in _WINDOWS_ARCHES.items() if its_arch == arch), "")


def is_part_of_windows(library: str, arch: str = "x86_64") -> bool:
    """Say whether a DLL, named in lower case, comes with Windows or with Python's installer."""
    return bool(_WITH_PYTHON.fullmatch(library)) or library in _windows_dlls(arch)


def is_late_addition(library: str) -> bool:
    """Say whether Windows has had a DLL only after version 7.

    Such a name may be another project's too, as ``libcrypto.dll`` and ``icuuc.dll`` are. Or a
    project brings a newer one, as of ``DirectML.dll``.
    """
    from delvewheel import _dll_list

    is_old = library in _dll_list.ignore_names_x64 or library in _dll_list.ignore_names_x86
    return library in _dll_list.ignore_names_arm64 and not (is_old or _WITH_PYTHON.match(library))


@functools.cache
def _windows_dlls(arch: str) -> frozenset[str]:
    """Return Windows' own DLLs.

    delvewheel's lists for x86 go back to Windows 7. Its list for Arm has what Windows 10 added.
    """
    from delvewheel import _dll_list

    since_7 = {"x86": _dll_list.ignore_names_x86, "x86_64": _dll_list.ignore_names_x64}
    return frozenset([*since_7.get(arch, ()), *_dll_list.ignore_names_arm64])
