"""The manylinux and musllinux policies, read from auditwheel's data."""

import functools
import importlib.metadata
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.tags import LEGACY, LinuxTag

_C_LIBRARY = {
    "glibc": re.compile(r"ld-linux[\w-]*\.so\.\d|ld64\.so\.\d"),
    # musl's loader is the C library, and answers to the names of glibc's parts as well.
    "musl": re.compile(r"(libc\.|ld-)musl-[\w-]+\.so\.1|lib(c|m|dl|rt|pthread|util)\.so[.\d]*"),
}


@dataclass(frozen=True)
class Policy:
    """What a wheel with one platform tag may take from the system."""

    tag: str
    arch: str
    glibc_minor: int
    libraries: frozenset[str]
    versions: dict[str, list[str]]
    forbidden: dict[str, list[str]]
    libc: str = "glibc"

    @property
    def tags(self) -> list[str]:
        """Its tag, and the older spelling that old installers need."""
        legacy = LEGACY.get(self.glibc_minor)
        return [self.tag, f"{legacy}_{self.arch}"] if legacy else [self.tag]

    def provides(self, library: str) -> bool:
        """Say whether every system of this tag has the library."""
        return library in self.libraries or bool(_C_LIBRARY[self.libc].fullmatch(library))

    def allows(self, version: str) -> bool:
        """Say whether every system of this tag has a symbol version, such as ``GLIBC_2.17``."""
        family, _, number = version.partition("_")
        return family not in self.versions or number in self.versions[family]

    def glibc_has(self, name: str) -> bool:
        """Say whether this tag's glibc defines a symbol, for a reference that has no version."""
        return name in _glibc_symbols() and not self.glibc_lacks(name)

    def glibc_lacks(self, name: str) -> bool:
        """Say whether a symbol came only with a later glibc than this tag's."""
        return self.libc == "glibc" and _glibc_symbols().get(name, 0) > self.glibc_minor

    def admits(self, binary: Elf) -> bool:
        """Say whether a binary takes from system libraries only what this tag promises."""
        return not (self._too_new(binary) or self.violations(binary))

    def _too_new(self, binary: Elf) -> set[str]:
        wanted: set[str] = set()
        for library in filter(self.provides, binary.version_needs):
            wanted |= binary.version_needs[library]
        return {version for version in wanted if not self.allows(version)}

    def violations(self, binary: Elf) -> list[str]:
        """List what a binary takes from system libraries that this tag does not promise."""
        too_new = self._too_new(binary)
        forbidden = {name for library in binary.needed for name in self.forbidden.get(library, ())}
        if not (too_new or forbidden):
            return []
        # A program defines its copies of a library's variables, and they have versions too.
        symbols = binary.symbols if binary.is_program else binary.undefined
        names = set()
        unexplained = set(too_new)  # A version that no symbol has is listed by itself.
        for symbol in symbols:
            is_too_new = symbol.library and symbol.version in too_new
            is_forbidden = symbol.name in forbidden and not (symbol.defined or symbol.weak)
            if is_too_new or is_forbidden:
                names.add(f"{symbol.name}@{symbol.version}".rstrip("@"))
                unexplained.discard(symbol.version)
        return sorted(names | unexplained)


def for_glibc(glibc: str, arch: str) -> Policy | None:
    """Return the policy for a glibc version: its own, or else the next older one's."""
    major, minor = map(int, glibc.split("."))
    known = {
        release: entry
        for release, entry in _policies("manylinux").items()
        if release <= (major, minor) and arch in entry["symbol_versions"]
    }
    if not known:
        return None
    nearest = max(known)
    entry = known[nearest]
    # auditwheel has no policy for some releases of glibc, so their symbol versions are added.
    since_nearest = [f"2.{later}" for later in range(nearest[1] + 1, minor + 1)]
    versions = dict(entry["symbol_versions"][arch])
    versions["GLIBC"] = [*versions["GLIBC"], *since_nearest]
    tag = f"manylinux_{major}_{minor}_{arch}"
    return Policy(tag, arch, minor, frozenset(entry["lib_whitelist"]), versions, entry["blacklist"])


def all_for(arch: str) -> list[Policy]:
    """Return the policies for an architecture, from the oldest glibc to the newest."""
    found = (for_glibc(f"{major}.{minor}", arch) for major, minor in sorted(_policies("manylinux")))
    return list(filter(None, found))


def all_for_musl(arch: str) -> list[Policy]:
    """Return the musllinux policies for an architecture, from the oldest to the newest."""
    found = []
    for (major, minor), entry in sorted(_policies("musllinux").items()):
        if arch in entry["symbol_versions"]:
            tag = f"musllinux_{major}_{minor}_{arch}"
            libraries = frozenset(entry["lib_whitelist"])
            found.append(Policy(tag, arch, 0, libraries, {}, entry["blacklist"], "musl"))
    return found


@functools.cache
def _policies(family: str) -> dict[tuple[int, int], Any]:
    package = importlib.metadata.distribution("auditwheel")
    listed = json.loads(package.locate_file(f"auditwheel/policy/{family}-policy.json").read_text())
    by_release = {}
    for entry in listed:
        if found := re.fullmatch(rf"{family}_(\d+)_(\d+)", entry["name"]):
            by_release[int(found[1]), int(found[2])] = entry
    return by_release


@functools.cache
def _glibc_symbols() -> dict[str, int]:
    """Map each symbol to the minor version of glibc that brought it."""
    first = {}
    minor = 0
    _heading, _, text = Path(__file__).with_name("glibc.txt").read_text().partition("\n")
    for word in text.split():  # Each release, such as 2.17, is followed by its new symbols.
        if word.startswith("2."):
            minor = int(word[2:])
        else:
            first[word] = minor
    return first


def for_tag(tag: str) -> Policy | None:
    """Return the policy of a platform tag, if it is a manylinux tag."""
    found = LinuxTag.parse(tag)
    return found.policy if found and found.libc == "glibc" else None
