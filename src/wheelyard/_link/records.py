"""Finds the record of the link that made a binary, and lays its inputs out for a second run."""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wheelyard._core import files
from wheelyard._link import recorder
from wheelyard._link.dialect import Fingerprint

FOLDER = "links"  # In the cache, in a build's folder, and in a raw wheel's entry.
_SOURCES = (".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".m", ".mm", ".s", ".cu", ".hip", ".f90")


class CannotRepeatLinkError(Exception):
    """A second link could not be shown to behave as the first does."""


class StaleRecordError(CannotRepeatLinkError):
    """A second link would not read the files that the first did."""


@dataclass(frozen=True)
class RecordedLink:
    """A link that is ready to run again. Its paths lead from ``cwd`` to its inputs."""

    cwd: Path
    command: list[str]
    env: Mapping[str, str]
    outside: Sequence[str] = ()  # The hashes of other inputs, which a later build may write to.


class Record:
    """One link, as it is stored. ``cache`` is where wheelyard's cache is now."""

    def __init__(self, folder: Path, cache: Path) -> None:
        self.folder = folder
        self._cache = cache
        self._fields: dict[str, Any] = json.loads((folder / recorder.RECORD).read_bytes())
        self._format: int = self._fields.get("format", 1)
        self.mark: str = self._fields.get("mark", folder.name)

    @property
    def inputs(self) -> list[Path]:
        """The files that the link read, apart from those that the linker finds by itself."""
        kept = (path for path in (self.folder / recorder.INPUTS).rglob("*") if path.is_file())
        return [*sorted(kept), *(Path(self._moved(n)) for n in self._fields.get("outside", ()))]

    @property
    def llvm_inputs(self) -> list[Path]:
        """Those of the inputs that are LLVM's."""
        kept = self.folder / recorder.INPUTS
        return [kept / self._moved(name) for name in self._fields.get("llvm", ())]

    @property
    def sections(self) -> Mapping[str, int]:
        """The checksum of each part of the file that the link made."""
        return dict(self._fields.get("sections", {}))

    def edited_sections(self, fingerprint: Fingerprint) -> list[str]:
        """Return the parts of a binary that are not as this link made them."""
        made = self.sections
        edited = [name for name, value in fingerprint.sections.items() if made.get(name) != value]
        # Format 1 has checksums of real sections only, whose names have no space.
        return [name for name in edited if self._format > 1 or " " not in name]

    def restore(self, folder: Path) -> RecordedLink:
        """Lay the inputs out in ``folder``."""
        if self._format > recorder.FORMAT:
            raise CannotRepeatLinkError("its link was recorded by a later wheelyard")
        if changed := self._changed():
            raise StaleRecordError(f"{Path(changed[0]).name} was changed or removed after the link")
        absent = self._fields.get("absent", ())
        if "changed" in self._fields:
            absent = self._beyond_the_store(absent)
        if added := list(filter(os.path.isfile, absent)):
            raise StaleRecordError(f"the linker would now find {added[0]}, which is new")
        if (self.folder / recorder.INPUTS).is_dir():
            files.link_tree(self.folder / recorder.INPUTS, folder)
        if self._format == 1:
            link = self._from_format_1(folder)
        else:
            command = list(map(self._moved, self._fields["command"]))
            env = {name: self._moved(value) for name, value in self._fields["env"].items()}
            outside = list(self._fields.get("hashes", {}).values())
            link = RecordedLink(folder / self._fields["cwd"], command, env, outside)
        link.cwd.mkdir(parents=True, exist_ok=True)
        _refuse_unrecorded_inputs(link)
        return link

    def copy_to(self, folder: Path, copy: Callable[[str, str], object]) -> None:
        """Store the record in a cache entry, whose key stands for the inputs in the store.

        Any other input outside the build is hashed, since the next Python's build may replace it.
        """
        others = self._beyond_the_store(self._fields["outside"])
        changed = self._rewritten([*self._fields["inputs"], *others])
        hashes = {} if changed else {name: files.sha256(Path(name)) for name in others}
        shutil.copytree(self.folder, folder, copy_function=copy)
        fields = self._fields | {"cache": str(self._cache), "changed": changed, "hashes": hashes}
        with files.replacing(folder / recorder.RECORD) as partial:
            partial.write_text(json.dumps(fields), "utf-8")

    def _changed(self) -> list[str]:
        """Name the inputs that were written to or removed since the link."""
        if "changed" not in self._fields:
            return self._rewritten([*self._fields["inputs"], *self._fields["outside"]])
        changed = list(self._fields["changed"])
        hashes = self._fields.get("hashes", {})
        # A cache may be restored on another machine, where equal files have other times.
        for path in map(Path, self._rewritten(hashes)):
            if not path.is_file() or files.sha256(path) != hashes[str(path)]:
                changed.append(str(path))
        return changed

    def _beyond_the_store(self, names: Iterable[str]) -> list[str]:
        store = Path(self._fields.get("cache", self._cache), "store")
        return [name for name in names if not Path(name).is_relative_to(store)]

    def _rewritten(self, names: Iterable[str]) -> list[str]:
        """Return those of these inputs that are gone, or may have other bytes."""
        stamps = self._fields.get("inputs", {}) | self._fields.get("outside", {})
        digests = self._fields.get("digests", {})

        def is_same(name: str) -> bool:
            path = self.folder / recorder.INPUTS / name
            if not path.is_file():
                return False
            if recorder.stamp(path) == stamps[name]:
                return True
            return name in digests and recorder.digest(path) == digests[name]

        return [name for name in names if not is_same(name)]

    def _moved(self, text: str) -> str:
        """Point the paths in a text at where the cache is now."""
        return text.replace(self._fields.get("cache", str(self._cache)), str(self._cache))

    def _from_format_1(self, folder: Path) -> RecordedLink:
        """Format 1 has the locked lld's arguments, with the paths that they had in the build."""
        build, cwd = self._fields["build"], self._fields["cwd"]
        if not Path(cwd).is_relative_to(build):
            raise CannotRepeatLinkError(f"it was linked outside the build's folder, in {cwd}")

        def moved(text: str) -> str:
            return str(folder).join(map(self._moved, text.split(build)))

        arguments = map(moved, self._fields["arguments"])
        return RecordedLink(Path(moved(cwd)), ["ld.lld", *arguments], {})


def _refuse_unrecorded_inputs(link: RecordedLink) -> None:
    """Refuse a link that reads files which no record holds: headers, or those in a file list."""
    for word in link.command[1:]:
        is_source = word.lower().endswith(_SOURCES) and not word.startswith("-")
        if is_source and (link.cwd / word).is_file():
            raise CannotRepeatLinkError(
                f"the command that links it also compiles {Path(word).name}. Compile that first"
            )
        if "-filelist" in word.split(","):
            raise CannotRepeatLinkError("its inputs are in a -filelist. Use an @FILE for them")


def read(folder: Path, cache: Path) -> list[Record]:
    """Return the records in a folder, the newest first."""
    found = []
    for file in folder.glob(f"*/{recorder.RECORD}"):
        try:
            found.append((file.stat().st_mtime_ns, Record(file.parent, cache)))
        except (OSError, ValueError, AttributeError):
            continue  # It is damaged, or another process has just removed it.
    return [record for _, record in sorted(found, key=lambda pair: pair[0], reverse=True)]


def closest(records: Iterable[Record], fingerprint: Fingerprint) -> Record | None:
    """Return the record of a binary's link. It may have ``edited_sections`` all the same."""
    marked = [record for record in records if record.mark == fingerprint.mark]
    return min(marked, key=lambda record: len(record.edited_sections(fingerprint)), default=None)


def keep(recorded: Iterable[Record], fingerprints: Iterable[Fingerprint], entry: Path) -> None:
    """Copy the records of these binaries into a raw wheel's entry, and remove the others."""
    recorded = list(recorded)
    wanted = {closest(recorded, fingerprint) for fingerprint in fingerprints}
    copies: dict[int, str] = {}

    def copy_once(source: str, target: str) -> None:
        """Several links may take the same archives, which for an in-tree LLVM are large."""
        first = copies.setdefault(Path(source).stat().st_ino, target)
        try:
            os.link(first, target)
        except OSError:
            shutil.copyfile(source, target)

    for record in recorded:
        if record in wanted:
            record.copy_to(entry / FOLDER / record.folder.name, copy_once)
        else:
            files.remove_tree(record.folder)  # Or an incremental build would collect them for ever.
