"""Says where a wheel's bytes are, what changed since an earlier one, and what would help."""

import collections
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import deflate

from wheelyard._binary import elf, loader
from wheelyard._binary.malformed import MalformedBinaryError
from wheelyard._util import console
from wheelyard._wheel import archive
from wheelyard._wheel.unpacked import SBOM, SIZE_PROPERTY

DEBUG_SECTIONS = (".debug_", ".zdebug_", ".symtab", ".strtab")
_SHOWN = 10
_SAMPLE = 1 << 18
_VERSIONED = re.compile(r"-[^/]*(?=\.(dist-info|data)/)|-[0-9a-f]{8}(?=\.so)")


@dataclass
class Part:
    """Compressed bytes, and the parts that they divide into."""

    name: str
    size: int
    parts: list["Part"] = field(default_factory=list)


@dataclass
class Sizes:
    """One wheel. ``components`` are the unpacked bytes of each part of a relinked LLVM."""

    whole: Part
    unpacked: dict[str, int]
    components: dict[str, int]
    copies: int

    def describe(self) -> str:
        """List the largest members, the largest binary's sections, and LLVM's components."""
        members = self.whole.parts
        rows = [(f"{m.size:,}", f"{self.unpacked[m.name]:,}", m.name) for m in members[:_SHOWN]]
        tables = [console.table([("compressed", "unpacked", "member"), *rows])]
        if binary := next((member for member in members if member.parts), None):
            sections = [(f"{part.size:,}", part.name) for part in binary.parts[:5]]
            tables.append(console.table([("about", f"section of {binary.name}"), *sections]))
        if self.components:
            largest = [(f"{size:,}", name) for name, size in list(self.components.items())[:_SHOWN]]
            tables.append(console.table([("unpacked", "LLVM component"), *largest]))
        return "\n\n".join(tables)

    def changes_since(self, earlier: "Sizes") -> str:
        """List the members that grew or shrank most. Versions and marks in names do not count."""
        changes: collections.Counter[str] = collections.Counter()
        for sizes, sign in ((self, 1), (earlier, -1)):
            for member in sizes.whole.parts:
                changes[_VERSIONED.sub("", member.name)] += sign * member.size
        largest = sorted(changes.items(), key=lambda pair: -abs(pair[1]))[:_SHOWN]
        rows = [(f"{change:+,}", name) for name, change in largest if change]
        total = f"{self.whole.size - earlier.whole.size:+,}"
        return console.table([(total, f"in all, since {earlier.whole.name}"), *rows])

    def advice(self) -> list[str]:
        """Return what would help, the largest saving first."""
        worthwhile = [pair for pair in self._savings() if pair[0] > self.whole.size / 100]
        ranked = sorted(worthwhile, reverse=True)
        return [f"{text} (up to {console.megabytes(size)})" for size, text in ranked]

    def _savings(self) -> Iterator[tuple[int, str]]:
        members = self.whole.parts
        sections = [part for member in members for part in member.parts]

        def in_sections(*prefixes: str) -> int:
            return sum(part.size for part in sections if part.name.startswith(prefixes))

        whole = sum(
            member.size for member in members if loader.WHOLE_LLVM.fullmatch(Path(member.name).name)
        )
        yield whole, "relink LLVM, with `wheelyard repair --llvm PREFIX`"
        yield in_sections(*DEBUG_SECTIONS), "strip it, with `wheelyard repair`"
        yield self.copies, "store each library once, with `wheelyard repair`"
        yield in_sections(".nv_fatbin"), "build for fewer GPU targets"
        yield sum(m.size for m in members if m.name.endswith(".a")), "leave out static archives"
        generators = [name for name in self.components if re.fullmatch(r"LLVM\w+CodeGen", name)]
        if len(generators) > 1:
            share = sum(self.components[name] for name in generators[1:]) / sum(
                self.components.values()
            )
            yield int(members[0].size * share), f"use fewer targets than {', '.join(generators)}"
        yield self.whole.size // 20, "pack harder, with `wheelyard repack --max-size SIZE`"


def measure(wheel: Path, scratch: Path) -> Sizes:
    """Read a wheel's sizes. Its larger binaries pass through ``scratch``, one at a time."""
    with archive.opened(wheel) as zipped:
        listed = sorted(zipped.infolist(), key=lambda member: -member.compress_size)
        members, components = [], {}
        for member in listed:
            members.append(Part(member.filename, member.compress_size))
            if member.filename.endswith(f".dist-info/{SBOM}"):
                components = _components(zipped.read(member))
            elif member.compress_size * 1000 > listed[0].compress_size:
                with zipped.open(member) as stream:
                    is_binary = stream.read(4) == elf.MAGIC
                if is_binary:
                    file = Path(zipped.extract(member, scratch))
                    members[-1].parts = sections_of(file, member.compress_size)
                    file.unlink()
    distinct = {(member.CRC, member.file_size): member.compress_size for member in listed}
    copies = sum(member.size for member in members) - sum(distinct.values())
    unpacked = {member.filename: member.file_size for member in listed}
    return Sizes(Part(wheel.name, wheel.stat().st_size, members), unpacked, components, copies)


def sections_of(file: Path, compressed: int) -> list[Part]:
    """Share a member's compressed bytes out, by how well a sample of each section compresses."""
    try:
        sections = binary.sections if (binary := elf.read(file)) else []
    except MalformedBinaryError:
        return []  # The audit reports it.
    weights = {}
    with file.open("rb") as stream:
        for section in (one for one in sections if one.size):
            stream.seek(section.offset + max(0, section.size - _SAMPLE) // 2)
            sample = stream.read(min(section.size, _SAMPLE))
            weights[section.name] = (
                section.size * len(deflate.deflate_compress(sample, 1)) / len(sample)
            )
    total = sum(weights.values())
    parts = [Part(name, round(compressed * weight / total)) for name, weight in weights.items()]
    return sorted(parts, key=lambda part: -part.size)


def _components(sbom: bytes) -> dict[str, int]:
    try:
        listed = [
            one for entry in json.loads(sbom)["components"] for one in entry.get("properties", ())
        ]
        return {one["name"].removeprefix(SIZE_PROPERTY): int(one["value"]) for one in listed}
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}
