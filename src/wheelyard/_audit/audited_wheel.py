"""The wheel under audit, and what several rules want to know about it."""

import contextlib
import fnmatch
import functools
import itertools
import posixpath
import re
import zipfile
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from wheelyard._audit import closure
from wheelyard._audit.closure import SITE, Closure
from wheelyard._audit.code import Code
from wheelyard._binary import systems
from wheelyard._binary.elf import Elf
from wheelyard._binary.formats import Binary
from wheelyard._binary.systems import PlatformTag
from wheelyard._config.model import Settings
from wheelyard._wheel.unpacked import UnpackedWheel

_MARKERS = {
    "linux": {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"},
    "macos": {"sys_platform": "darwin", "platform_system": "Darwin", "os_name": "posix"},
    "windows": {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"},
}
_SCHEMES = {"platlib": SITE, "purelib": SITE, "scripts": "/prefix/bin", "data": "/prefix"}


@dataclass
class AuditedWheel:
    """``neighbours`` maps each other distribution in the audit to the names of its files."""

    file: Path
    tree: UnpackedWheel
    members: Mapping[str, zipfile.ZipInfo]
    binaries: Sequence[Binary]
    settings: Settings
    neighbours: Mapping[str, set[str]]
    twine: Future[str]

    def member(self, binary: Binary) -> str:
        return self.tree.member(binary.path)

    @functools.cached_property
    def promises(self) -> list[PlatformTag]:
        tags = sorted({tag.platform for tag in self.tree.tags})
        return list(filter(None, map(systems.promise_of, tags)))

    @functools.cached_property
    def native(self) -> list[Binary]:
        """The binaries that are for the tag's machines. The others can only be data there."""
        return [
            binary
            for binary in self.binaries
            if any(
                p.system == binary.system and {*p.arches} & {*binary.arches} for p in self.promises
            )
        ]

    @property
    def native_elf(self) -> list[Elf]:
        return [binary for binary in self.native if isinstance(binary, Elf)]

    @functools.cached_property
    def dependencies(self) -> dict[str, Requirement]:
        """What the wheel requires on its own system, by name. One without an extra comes first."""
        system = _MARKERS[self.promises[0].system]
        extras = ["", *map(str, self.tree.metadata().get_all("Provides-Extra", []))]
        found: dict[str, Requirement] = {}
        for extra, one in itertools.product(extras, self.tree.requirements()):
            # Only the system and the extra are known, so a marker on anything else may hold.
            vague = re.search(r"python|machine|release|version", str(one.marker))
            with contextlib.suppress(ValueError):
                if vague or not one.marker or one.marker.evaluate({**system, "extra": extra}):
                    found.setdefault(canonicalize_name(one.name), one)
        found.pop(canonicalize_name(self.tree.name), None)
        return found

    @functools.cached_property
    def code(self) -> Code:
        places = {self.place(name): self.tree.folder / name for name in self.members}
        return Code({place.removeprefix(f"{SITE}/"): path for place, path in places.items()})

    @functools.cached_property
    def closures(self) -> list[Closure]:
        def preloaded(name: str) -> bool:
            is_dll = name.endswith(".dll") and self.code.has("add_dll_directory")
            return is_dll or self.code.has("ctypes", name.partition(".")[0] + ".")

        places = {binary: self.place(self.member(binary)) for binary in self.native}
        return closure.closures(places, functools.cache(preloaded))

    def place(self, member: str) -> str:
        """Return where a member is installed, on an imagined machine."""
        top, _, rest = member.partition("/")
        scheme, _, rest = rest.partition("/")
        if top == self.tree.data.name:
            return posixpath.join(_SCHEMES.get(scheme, "/prefix/include"), rest)
        return f"{SITE}/{member}"

    def is_excluded(self, library: str) -> bool:
        """Say whether the config leaves it to users to have this library."""
        return any(fnmatch.fnmatchcase(library, one) for one in self.settings.repair.exclude)

    def is_loaded_at_import(self, binary: Binary) -> bool:
        """Say whether importing the package surely loads a binary that nothing links."""
        alone = binary.is_module and sum(one.is_module for one in self.native) == 1
        stem = stem_of(binary)
        return self.code.loads_at_import(stem) or (alone and not self.code.names(stem))


def stem_of(binary: Binary) -> str:
    return binary.path.name.partition(".")[0]
