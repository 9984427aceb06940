"""The wheel under audit, and what several rules want to know about it."""

import functools
import re
import zipfile
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from wheelyard._binary import tags
from wheelyard._binary.formats import Binary
from wheelyard._binary.tags import PlatformTag
from wheelyard._config import exclusions
from wheelyard._config.model import Settings
from wheelyard._facts import closure
from wheelyard._facts.closure import Closure
from wheelyard._facts.code import Code
from wheelyard._facts.loader_rules import Loader
from wheelyard._systems import protocol
from wheelyard._wheel.unpacked import UnpackedWheel

_Tag = TypeVar("_Tag", bound=PlatformTag)
_Binary = TypeVar("_Binary", bound=Binary)
_UNKNOWN_IN_MARKERS = re.compile(r"python|machine|release|version")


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
        """Return a binary's name in the wheel."""
        return self.tree.member(binary.path)

    def info_member(self, file: str) -> str:
        """Return the name in the wheel of a file in ``.dist-info``."""
        return self.tree.member(self.tree.dist_info / file)

    @functools.cached_property
    def platform_tags(self) -> list[PlatformTag]:
        """The wheel's tags for Linux, macOS and Windows."""
        parsed = map(tags.parse, sorted({tag.platform for tag in self.tree.tags}))
        return [tag for tag in parsed if tag and tag.is_known]

    def tags_of(self, kind: type[_Tag]) -> list[_Tag]:
        """Return those of them that are one system's."""
        return [tag for tag in self.platform_tags if isinstance(tag, kind)]

    def native_of(self, kind: type[_Binary]) -> list[_Binary]:
        """Return the native binaries of one format."""
        return [binary for binary in self.native if isinstance(binary, kind)]

    @functools.cached_property
    def native(self) -> list[Binary]:
        """The binaries that are for the tag's machines. The others can only be data there."""
        return list(filter(self._is_native, self.binaries))

    def _is_native(self, binary: Binary) -> bool:
        return any(
            tag.system == binary.system and set(tag.arches) & set(binary.arches)
            for tag in self.platform_tags
        )

    @functools.cached_property
    def dependencies(self) -> dict[str, Requirement]:
        """What the wheel requires on its own system, by name. One without an extra comes first."""
        system = self.platform_tags[0].markers
        requirements = self.tree.requirements()
        found: dict[str, Requirement] = {}
        for extra in ["", *self.tree.metadata().get_all("Provides-Extra", [])]:
            for requirement in requirements:
                if _may_apply(requirement, {**system, "extra": str(extra)}):
                    found.setdefault(canonicalize_name(requirement.name), requirement)
        found.pop(canonicalize_name(self.tree.name), None)
        return found

    @functools.cached_property
    def code(self) -> Code:
        return Code.of(self.tree, [self.tree.folder / member for member in self.members])

    @functools.cached_property
    def closures(self) -> list[Closure]:
        paths = {binary: self.tree.install_path(binary.path) for binary in self.native}
        arches = sorted({arch for tag in self.platform_tags for arch in tag.arches})
        return closure.closures(paths, self.code, arches)

    @functools.cached_property
    def loaders(self) -> list[Loader]:
        """The loader of each system that the wheel is tagged for."""
        return [protocol.named(name).loader for name in {tag.system for tag in self.platform_tags}]

    def is_excluded(self, library: str) -> bool:
        """Say whether the config leaves it to users to have this library."""
        return exclusions.excludes_name(self.settings.repair.exclude, library)

    def is_loaded_at_import(self, binary: Binary) -> bool:
        """Say whether importing the package surely loads a binary that nothing links."""
        stem = stem_of(binary)
        if self.code.loads_at_import(stem):
            return True
        # If no code spells out the name of the only module, then users import it themselves.
        modules = [other for other in self.native if other.is_module]
        return modules == [binary] and not self.code.names(stem)


def _may_apply(requirement: Requirement, environment: Mapping[str, str]) -> bool:
    """Say whether a requirement may apply. Only the system and the extra are known."""
    if not requirement.marker or _UNKNOWN_IN_MARKERS.search(str(requirement.marker)):
        return True
    try:
        return requirement.marker.evaluate(dict(environment))
    except ValueError:
        return False


def stem_of(binary: Binary) -> str:
    """Return a binary's file name up to its first dot."""
    return binary.path.name.partition(".")[0]
