"""The manylinux policies, read from auditwheel's data."""

import functools
import importlib.metadata
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wheelyard._binary.elf import Elf

_LOADER = re.compile(r"ld-linux[\w-]*\.so\.\d|ld64\.so\.\d")
_LEGACY = {"manylinux1": "2.5", "manylinux2010": "2.12", "manylinux2014": "2.17"}


@dataclass(frozen=True)
class Policy:
    """What a wheel with one platform tag may take from the system."""

    tag: str
    arch: str
    glibc_minor: int
    libraries: frozenset[str]
    versions: dict[str, list[str]]
    forbidden: dict[str, list[str]]

    def provides(self, library: str) -> bool:
        """Say whether every system of this tag has the library."""
        return library in self.libraries or bool(_LOADER.fullmatch(library))

    def allows(self, version: str) -> bool:
        """Say whether every system of this tag has a symbol version, such as ``GLIBC_2.17``."""
        family, _, number = version.partition("_")
        return family not in self.versions or number in self.versions[family]

    def glibc_has(self, name: str) -> bool:
        """Say whether this tag's glibc defines a symbol, for a reference that has no version."""
        return _glibc_symbols().get(name, 1000) <= self.glibc_minor

    def admits(self, binary: Elf) -> bool:
        """Say whether a binary takes from system libraries only what this tag promises."""
        return not (self._too_new(binary) or self.violations(binary))

    def _too_new(self, binary: Elf) -> set[str]:
        needs = binary.version_needs.items()
        wanted = {
            version for library, versions in needs if self.provides(library) for version in versions
        }
        return {version for version in wanted if not self.allows(version)}

    def violations(self, binary: Elf) -> list[str]:
        """List what a binary takes from system libraries that this tag does not promise."""
        too_new = self._too_new(binary)
        forbidden = {name for library in binary.needed for name in self.forbidden.get(library, ())}
        if not (too_new or forbidden):
            return []
        guilty = [
            symbol
            for symbol in binary.symbols
            if (symbol.library and symbol.version in too_new)
            or (symbol.name in forbidden and not (symbol.defined or symbol.weak))
        ]
        named = {f"{symbol.name}@{symbol.version}".rstrip("@") for symbol in guilty}
        return sorted(named | (too_new - {symbol.version for symbol in guilty}))


def for_glibc(glibc: str, arch: str) -> Policy | None:
    """Return the policy for a glibc version: its own, or else the next older one's."""
    major, minor = map(int, glibc.split("."))
    known = [
        (number, entry)
        for number, entry in _policies().items()
        if number <= (major, minor) and arch in entry["symbol_versions"]
    ]
    if not known:
        return None
    (_, oldest), entry = max(known, key=lambda pair: pair[0])
    versions = dict(entry["symbol_versions"][arch])
    versions["GLIBC"] = [*versions["GLIBC"], *(f"2.{n}" for n in range(oldest + 1, minor + 1))]
    tag = f"manylinux_{major}_{minor}_{arch}"
    return Policy(tag, arch, minor, frozenset(entry["lib_whitelist"]), versions, entry["blacklist"])


def all_for(arch: str) -> list[Policy]:
    """Return the policies for an architecture, from the oldest glibc to the newest."""
    found = (for_glibc(f"{major}.{minor}", arch) for major, minor in sorted(_policies()))
    return [one for one in found if one]


def for_tag(tag: str) -> Policy | None:
    """Return the policy of a platform tag, if it is a manylinux tag."""
    if found := re.fullmatch(r"manylinux_(2)_(\d{1,2})_(\w+)", tag):
        return for_glibc(f"{found[1]}.{found[2]}", found[3])
    name, _, arch = tag.partition("_")
    return for_glibc(_LEGACY[name], arch) if name in _LEGACY else None


@functools.cache
def _policies() -> dict[tuple[int, int], Any]:
    package = importlib.metadata.distribution("auditwheel")
    listed = json.loads(package.locate_file("auditwheel/policy/manylinux-policy.json").read_text())
    return {
        (int(found[1]), int(found[2])): entry
        for entry in listed
        if (found := re.fullmatch(r"manylinux_(\d+)_(\d+)", entry["name"]))
    }


@functools.cache
def _glibc_symbols() -> dict[str, int]:
    first, minor = {}, 0
    for word in Path(__file__).with_name("glibc.txt").read_text().partition("\n")[2].split():
        if word.startswith("2."):
            minor = int(word[2:])
        else:
            first[word] = minor
    return first
