"""Says where a wheel's bytes are, what changed since an earlier one, and what would help."""

import collections
import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import deflate

from wheelyard._binary import formats
from wheelyard._binary.malformed import MalformedBinaryError
from wheelyard._core import console
from wheelyard._gpu import libraries
from wheelyard._systems import protocol
from wheelyard._wheel import archive, llvm_contents
from wheelyard._wheel.unpacked import SBOM, SIZE_PROPERTY

_ROWS_SHOWN = 10
_SECTIONS_SHOWN = 5
_SAMPLE_SIZE = 1 << 18
_WORTH_ADVICE = 0.01  # Of the wheel's size.
_WORTH_OPENING = 0.001  # Of the largest member's size.
_REPACKING_SAVES = 0.05
_ICF_SAVES = 0.04
# The version in a folder's name, and the hash in a bundled library's.
_CHANGES_EACH_RELEASE = re.compile(r"-[^/]*(?=\.(dist-info|data)/)|-[0-9a-f]{8}(?=\.so)")


@dataclass
class Part:
    """Compressed bytes, and the parts that they divide into."""

    name: str
    size: int
    parts: list["Part"] = field(default_factory=list)


@dataclass
class Sizes:
    """The sizes within one wheel, each list and table with the largest first."""

    whole: Part
    unpacked: dict[str, int]
    components: dict[str, int]  # The unpacked bytes of each part of an LLVM that we linked.
    duplicated: int  # The compressed bytes of members that repeat another.
    backends: dict[str, int] = field(default_factory=dict)  # About how many compressed bytes.

    def describe(self) -> str:
        """List the largest members, the largest binary's sections, and LLVM's components."""
        members = self.whole.parts
        rows = [
            (f"{member.size:,}", f"{self.unpacked[member.name]:,}", member.name)
            for member in members[:_ROWS_SHOWN]
        ]
        tables = [console.table([("compressed", "unpacked", "member"), *rows])]
        if binary := next((member for member in members if member.parts), None):
            sections = [(f"{part.size:,}", part.name) for part in binary.parts[:_SECTIONS_SHOWN]]
            tables.append(console.table([("about", f"section of {binary.name}"), *sections]))
        if self.components:
            components = [(f"{size:,}", name) for name, size in self.components.items()]
            heading = ("unpacked", "LLVM component")
            tables.append(console.table([heading, *components[:_ROWS_SHOWN]]))
        if self.backends:
            backends = [(console.megabytes(size), name) for name, size in self.backends.items()]
            tables.append(console.table([("about", "LLVM backend"), *backends]))
        return "\n\n".join(tables)

    def changes_since(self, earlier: "Sizes") -> str:
        """List the members that grew or shrank most. Versions and hashes in names do not count."""
        changes: collections.Counter[str] = collections.Counter()
        for member in self.whole.parts:
            changes[_CHANGES_EACH_RELEASE.sub("", member.name)] += member.size
        for member in earlier.whole.parts:
            changes[_CHANGES_EACH_RELEASE.sub("", member.name)] -= member.size
        largest = sorted(changes, key=lambda name: -abs(changes[name]))[:_ROWS_SHOWN]
        rows = [(f"{changes[name]:+,}", name) for name in largest if changes[name]]
        total = f"{self.whole.size - earlier.whole.size:+,}"
        return console.table([(total, f"in all, since {earlier.whole.name}"), *rows])

    def advice(self) -> list[str]:
        """Return what would help, the largest saving first."""
        return [
            f"{tip} (up to {console.megabytes(saving)})"
            for saving, tip in sorted(self._savings(), reverse=True)
            if saving > self.whole.size * _WORTH_ADVICE
        ]

    def _savings(self) -> Iterator[tuple[int, str]]:
        members = self.whole.parts
        whole_llvm = sum(member.size for member in members if _is_whole_llvm(member.name))
        archives = sum(member.size for member in members if member.name.endswith(".a"))
        repacking = int(self.whole.size * _REPACKING_SAVES)
        yield whole_llvm, "relink LLVM, with `wheelyard repair --llvm PREFIX`"
        debug = [name for known in formats.every() for name in known.debug_sections]
        yield self._in_sections(*debug), "strip it, with `wheelyard repair`"
        yield self.duplicated, "store each file once; a wheel holds a symbolic link as a copy"
        yield self._in_sections(*libraries.CODE_SECTIONS), "build for fewer GPU targets"
        yield archives, "leave out static archives"
        yield repacking, "pack harder, with `wheelyard repack --max-size SIZE`"
        host = llvm_contents.host_backend(self.whole.name, self.backends)
        if host and len(self.backends) > 1:
            others = sum(self.backends.values()) - self.backends[host]
            tip = 'keep only the backends in use: in [tool.wheelyard.shrink], targets = ["host"]'
            yield others, tip
        if self.backends or self.components:
            tip = "fold equal functions, if you do not yet: in [tool.wheelyard.shrink], icf = true"
            yield int(members[0].size * _ICF_SAVES), tip

    def _in_sections(self, *prefixes: str) -> int:
        total = 0
        for member in self.whole.parts:
            total += sum(part.size for part in member.parts if part.name.startswith(prefixes))
        return total


def measure(wheel: Path, scratch: Path) -> Sizes:
    """Read a wheel's sizes. Its larger binaries pass through ``scratch``, one at a time."""
    parts = []
    components = {}
    backends: set[str] = set()
    with archive.opened(wheel) as zipped:
        members = sorted(zipped.infolist(), key=lambda member: -member.compress_size)
        for member in members:
            part = Part(member.filename, member.compress_size)
            if member.filename.endswith(f".dist-info/{SBOM}"):
                components = _components(zipped.read(member))
            elif member.compress_size > members[0].compress_size * _WORTH_OPENING:
                part.parts, found = _look_inside(zipped, member, scratch)
                backends |= found
            parts.append(part)
    # Members with one checksum and one size count as copies of each other.
    distinct = {(member.CRC, member.file_size): member.compress_size for member in members}
    duplicated = sum(part.size for part in parts) - sum(distinct.values())
    unpacked = {member.filename: member.file_size for member in members}
    costs = {name: llvm_contents.packed_size(name, components) for name in sorted(backends)}
    largest_first = dict(sorted(costs.items(), key=lambda item: -item[1]))
    whole = Part(wheel.name, wheel.stat().st_size, parts)
    return Sizes(whole, unpacked, components, duplicated, largest_first)


def _is_whole_llvm(member: str) -> bool:
    return any(system.loader.is_whole_llvm(Path(member).name) for system in protocol.every())


def _look_inside(
    zipped: zipfile.ZipFile, member: zipfile.ZipInfo, scratch: Path
) -> tuple[list[Part], set[str]]:
    """Return a binary's sections, and the LLVM backends in it."""
    with zipped.open(member) as stream:
        start = stream.read(4)
    if not any(known.sections and start.startswith(known.magics) for known in formats.every()):
        return [], set()
    file = Path(zipped.extract(member, scratch))
    sections = sections_of(file, member.compress_size)
    backends = llvm_contents.backends_in(file)
    file.unlink()
    return sections, backends


def sections_of(file: Path, compressed: int) -> list[Part]:
    """Divide a member's compressed bytes, by how well a sample of each section compresses."""
    try:
        sections = [
            span for known in formats.every() if known.sections for span in known.sections(file)
        ]
    except MalformedBinaryError:
        return []  # The audit reports it.
    weights = {}
    with file.open("rb") as stream:
        for section in sections:
            if not section.size:
                continue
            middle = max(0, section.size - _SAMPLE_SIZE) // 2
            stream.seek(section.offset + middle)
            sample = stream.read(min(section.size, _SAMPLE_SIZE))
            ratio = len(deflate.deflate_compress(sample, 1)) / len(sample)
            weights[section.name] = section.size * ratio
    total = sum(weights.values())
    parts = [Part(name, round(compressed * weight / total)) for name, weight in weights.items()]
    return sorted(parts, key=lambda part: -part.size)


def _components(sbom: bytes) -> dict[str, int]:
    """Read the sizes that the relink recorded. A damaged SBOM only costs this table."""
    sizes = {}
    try:
        for component in json.loads(sbom)["components"]:
            for recorded in component.get("properties", ()):
                if recorded["name"].startswith(SIZE_PROPERTY):
                    sizes[recorded["name"].removeprefix(SIZE_PROPERTY)] = int(recorded["value"])
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}
    return sizes
