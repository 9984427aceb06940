"""The one store for expensive results, each under a cache key made from its inputs.

An entry is built in place under a lock, because a conda environment cannot be renamed. Its
record is written last, and only an undamaged entry with a record counts.

Beside the folder ``KIND/KEY`` lie ``KEY.json`` (the record), ``KEY.files`` (see ``integrity``),
``KEY.lock`` (held by the run that makes it) and ``KEY.use`` (shared by the runs that use it).
"""

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wheelyard._core import console, files, integrity, locks

FORMAT = 1
KEY = re.compile(r"[0-9a-f]{24}")
Inputs = Mapping[str, Any]
Facts = Mapping[str, Any]
# Says why an undamaged entry cannot serve this caller, given the entry's folder and facts.
Flaw = Callable[[Path, Facts], str | None]


def key_of(inputs: Inputs) -> str:
    """Return the cache key for a set of inputs."""
    return files.digest(inputs)[:24]


@dataclass(frozen=True)
class Entry:
    """A finished result: its folder, what it was made from, and what its maker said of it."""

    path: Path
    inputs: Inputs
    facts: Facts
    reused: bool

    @property
    def key(self) -> str:
        return self.path.name

    @property
    def kind(self) -> str:
        return self.path.parent.name

    @property
    def last_used(self) -> float:
        return self.path.with_suffix(".json").stat().st_mtime


class Store(contextlib.ExitStack):
    """Finds or makes entries. Each one handed out is safe from pruning until the store closes."""

    def __init__(self, root: Path) -> None:
        super().__init__()
        self.root = root
        self._in_use: set[Path] = set()
        self._verdicts: dict[Path, integrity.Verdict] = {}  # Files are checked once a run.
        self._warned_of: set[Path] = set()

    def peek(self, kind: str, inputs: Inputs, flaw: Flaw | None = None) -> Entry | None:
        """Return what ``find`` would, but take no lock and write nothing."""
        return self._usable(self.root / kind / key_of(inputs), flaw, may_write=False)

    def find(self, kind: str, inputs: Inputs, flaw: Flaw | None = None) -> Entry | None:
        """Return the finished entry for these inputs, if there is one."""
        path = self.root / kind / key_of(inputs)
        if path not in self._in_use:
            self.enter_context(locks.hold(path.with_suffix(".use"), kind, shared=True))
            self._in_use.add(path)
        entry = self._usable(path, flaw, may_write=True)
        if entry:
            os.utime(path.with_suffix(".json"))  # Pruning reads this time as the last use.
            console.warn_again(entry.facts.get("warnings", ()))
        return entry

    def get(
        self,
        kind: str,
        inputs: Inputs,
        make: Callable[[Path], Facts | None],
        *,
        rooted: bool = False,
        flaw: Flaw | None = None,
    ) -> Entry:
        """Return the entry for these inputs. If there is none, ``make`` fills an empty folder.

        A ``rooted`` entry has its own path in its files, so it is made again if the cache moves.
        So is an entry with a ``flaw``.
        """
        if entry := self.find(kind, inputs, flaw):
            return entry
        path = self.root / kind / key_of(inputs)
        with locks.hold(path.with_suffix(".lock"), kind):
            if entry := self.find(kind, inputs, flaw):  # Another run has just made it.
                return entry
            _erase(path)
            path.mkdir()
            try:
                with console.recording_warnings() as warnings:
                    facts = make(path) or {}
                integrity.record(path)
            except BaseException:
                _erase(path)
                raise
            if warnings:  # They are as true of a cached result.
                facts = {**facts, "warnings": warnings}
            record = {"inputs": inputs, "facts": facts, "root": str(path) if rooted else None}
            files.write_record(path.with_suffix(".json"), FORMAT, record)
        self._verdicts[path] = integrity.Verdict()
        return Entry(path, inputs, facts, reused=False)

    def entries(self, kind: str = "*") -> Iterator[Entry]:
        """Yield the finished entries. Their files are not checked."""
        for record in sorted(self.root.glob(f"{kind}/*.json")):
            if KEY.fullmatch(record.stem) and (entry := _read(record.with_suffix(""))):
                yield entry

    def remove_unfinished(self) -> None:
        """Remove what killed runs had begun."""
        # The cache may share its folder with other programs, and only ours have such a lock.
        for lock in self.root.glob("*/*.lock"):
            path = lock.with_suffix("")
            if not (KEY.fullmatch(path.name) and path.with_suffix(".use").exists()):
                continue
            with locks.attempt(lock) as is_free:
                if is_free and not _read(path):
                    _erase(path)

    def remove(self, path: Path) -> bool:
        """Remove an entry, unless some run is using or making it."""
        with locks.attempt(path.with_suffix(".use")) as is_free:
            if is_free:
                _erase(path)
            return is_free

    def _usable(self, path: Path, flaw: Flaw | None, *, may_write: bool) -> Entry | None:
        entry = _read(path)
        if entry is None:
            return None
        verdict = self._verdicts.get(path)
        if verdict is None or verdict.damage:  # Another run may have made a damaged one again.
            verdict = self._verdicts[path] = _check(entry)
        if verdict.damage:
            self._warn_once(path, "is damaged", verdict.damage)
            return None
        # A flaw is never remembered: two variants with different compilers may share one entry.
        if flaw and (reason := flaw(path, entry.facts)):
            self._warn_once(path, "cannot serve this build", reason)
            return None
        if may_write:
            verdict.settle(path)
            self._verdicts[path] = integrity.Verdict()
        return entry

    def _warn_once(self, path: Path, state: str, reason: str) -> None:
        if path not in self._warned_of:
            self._warned_of.add(path)
            text = f"the cache entry {path} {state}, so it is made again: {reason}"
            console.warn(text, lasting=False)


def _check(entry: Entry) -> integrity.Verdict:
    verdict = integrity.check(entry.path)
    # A wheel's hash is in its record too, so even one whose list is lost can be checked.
    if verdict.needs_new_listing and "sha256" in entry.facts:
        file = entry.path / entry.facts["file"]
        if not file.is_file() or files.sha256(file) != entry.facts["sha256"]:
            return integrity.Verdict(f"{file.name} has other contents")
    return verdict


def _read(path: Path) -> Entry | None:
    record = files.read_record(path.with_suffix(".json"), FORMAT)
    if record is None or not path.is_dir():
        return None
    if not all(isinstance(record.get(name), dict) for name in ("inputs", "facts")):
        return None
    if record.get("root") not in (None, str(path)):  # It is rooted, and the cache has moved.
        return None
    return Entry(path, record["inputs"], record["facts"], reused=True)


def _erase(path: Path) -> None:
    path.with_suffix(".json").unlink(missing_ok=True)
    integrity.forget(path)
    files.remove_tree(path)
