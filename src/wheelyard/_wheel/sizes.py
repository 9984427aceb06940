"""Says where a wheel's bytes are, what changed since an earlier one, and what would help."""

import collections
import contextlib
import math
import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import deflate

from wheelyard._binary import formats
from wheelyard._binary.malformed import MalformedBinaryError
from wheelyard._core import console
from wheelyard._gpu import libraries
from wheelyard._systems import protocol
from wheelyard._wheel import archive, llvm_contents, sbom_file, sharing, split_record
from wheelyard._wheel.filenames import BUNDLE_FOLDERS, without_hash

_ROWS_SHOWN = 10
_SECTIONS_SHOWN = 5
_SAMPLE_SIZE = 1 << 18
_WORTH_ADVICE = 0.01  # Of the wheel's size.
_WORTH_OPENING = 0.001  # Of the largest member's size.
_REPACKING_SAVES = 0.05
_ICF_SAVES = 0.04
# The version in a folder's name, and the hash in a bundled library's.
_CHANGES_EACH_RELEASE = re.compile(r"-[^/]*(?=\.(dist-info|data)/)|-[0-9a-f]{8,32}(?=\.)")
_EDITS_ADD = 0.02  # To a library's size, at most, when it is bundled.
_DEBUG_FILE = re.compile(r"\.pdb$|\.dSYM/")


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
    copies: dict[str, int]  # The compressed bytes of each member that repeats another.
    backends: dict[str, int] = field(default_factory=dict)  # About how many compressed bytes.
    bundled_again: dict[str, int] = field(default_factory=dict)  # Those of the second copies.
    shareable: list[sharing.Shareable] = field(default_factory=list)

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
        archives = sum(member.size for member in members if member.name.endswith((".a", ".lib")))
        repacking = int(self.whole.size * _REPACKING_SAVES)
        yield whole_llvm, "relink LLVM, with `wheelyard repair --llvm PREFIX`"
        debug = [name for known in formats.every() for name in known.debug_sections]
        debug_files = sum(member.size for member in members if _DEBUG_FILE.search(member.name))
        yield self._in_sections(*debug) + debug_files, "strip it, with `wheelyard repair`"
        if copy := next(iter(self.copies), None):
            tip = f"store each file once, such as {copy}; a wheel holds a symbolic link as a copy"
            yield sum(self.copies.values()), tip
        if copy := next(iter(self.bundled_again), None):
            tip = f"ship {copy} once, not also as a bundled library, with `wheelyard repair`"
            yield sum(self.bundled_again.values()), tip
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
    shareable = []
    with archive.opened(wheel) as zipped:
        members = sorted(zipped.infolist(), key=lambda member: -member.compress_size)
        is_split = any(member.filename.endswith(f"/{split_record.FILE}") for member in members)
        for member in members:
            part = Part(member.filename, member.compress_size)
            is_large = part.size > members[0].compress_size * _WORTH_OPENING
            if member.filename.endswith(f".dist-info/{sbom_file.PATH}"):
                components = sbom_file.component_sizes(zipped.read(member))
            elif is_large and _is_binary(zipped, member):
                file = Path(zipped.extract(member, scratch))
                part.parts = sections_of(file, part.size)
                backends |= llvm_contents.backends_in(file)
                if not is_split:
                    with contextlib.suppress(MalformedBinaryError):  # The audit reports it.
                        shareable.append(sharing.examine(wheel.name, part.name, file, part.size))
                file.unlink()
            parts.append(part)
    costs = {name: llvm_contents.packed_size(name, components) for name in sorted(backends)}
    return Sizes(
        whole=Part(wheel.name, wheel.stat().st_size, parts),
        unpacked={member.filename: member.file_size for member in members},
        components=components,
        copies=_copies(members),
        backends=dict(sorted(costs.items(), key=lambda item: -item[1])),
        bundled_again=_bundled_again(members),
        shareable=list(filter(None, shareable)),
    )


def _copies(members: Sequence[zipfile.ZipInfo]) -> dict[str, int]:
    """Find the members that have the checksum and the size of an earlier one."""
    first: dict[tuple[int, int], zipfile.ZipInfo] = {}
    copies = {}
    for member in members:
        if first.setdefault((member.CRC, member.file_size), member) is not member:
            copies[member.filename] = member.compress_size
    return copies


def _is_whole_llvm(member: str) -> bool:
    return any(system.loader.is_whole_llvm(Path(member).name) for system in protocol.every())


def _is_binary(zipped: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    with zipped.open(member) as stream:
        return stream.read(4).startswith(formats.magics())


def _bundled_again(members: Sequence[zipfile.ZipInfo]) -> dict[str, int]:
    """Find the wheel's own libraries that a repair tool has also bundled, with a few edits."""
    bundled = {}
    for member in members:
        folder, name = posixpath.split(member.filename)
        if folder.endswith(BUNDLE_FOLDERS):
            bundled[without_hash(name)] = member
    found = {}
    for member in members:
        copy = bundled.get(posixpath.basename(member.filename), member)
        is_alike = math.isclose(copy.file_size, member.file_size, rel_tol=_EDITS_ADD)
        if is_alike and copy.CRC != member.CRC:  # An exact copy is counted already.
            found[member.filename] = copy.compress_size
    return found


def sections_of(file: Path, compressed: int) -> list[Part]:
    """Divide a member's compressed bytes, by how well a sample of each section compresses."""
    try:
        sections = [
            span for known in formats.every() if known.sections for span in known.sections(file)
        ]
    except MalformedBinaryError:
        return []  # The audit reports it.
    weights: dict[str, float] = collections.defaultdict(float)  # A name may come several times.
    with file.open("rb") as stream:
        for section in sections:
            if section.size <= 0:
                continue
            middle = max(0, section.size - _SAMPLE_SIZE) // 2
            stream.seek(section.offset + middle)
            sample = stream.read(min(section.size, _SAMPLE_SIZE))
            if sample:  # In a damaged file, a table may lie past the end.
                ratio = len(deflate.deflate_compress(sample, 1)) / len(sample)
                weights[section.name] += section.size * ratio
    total = sum(weights.values())
    parts = [Part(name, round(compressed * weight / total)) for name, weight in weights.items()]
    return sorted(parts, key=lambda part: -part.size)
