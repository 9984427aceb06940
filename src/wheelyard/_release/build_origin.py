"""What a build in ``wheelhouse/`` was made from. It decides whether the build may be published.

It is stored as one flat JSON object, to which fields are only ever added. So a part that an
earlier release did not record is ``None`` here.
"""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class LlvmOrigin:
    """The LLVM that a build used. ``origin`` says in words where it came from."""

    version: str
    commit: str | None
    key: str
    origin: str


@dataclass(frozen=True)
class Flags:
    """The flags that chose the kind of run."""

    nightly: bool
    name: str | None
    version: str | None


@dataclass(frozen=True)
class Snapshot:
    """How the checkout differed from its commit. Each mapping takes a name to a short digest."""

    edits: Mapping[str, str]  # The uncommitted files.
    hidden: Mapping[str, str]  # The inputs whose edits `git status` does not show.
    shipped: Mapping[str, str]  # Those of wheelyard's own files that the wheels depend on.
    pyproject: str  # pyproject.toml without our table.
    settings: Mapping[str, Mapping[str, str]]  # For each Python, the build settings.


@dataclass(frozen=True)
class Promoted:
    """The destination that `promote` took the wheels from, and their version there."""

    source: str
    version: str


@dataclass(frozen=True)
class Origin:
    """The inputs of one target's build. A promoted one has only ``commit`` and ``promoted``."""

    commit: str | None = None
    uncommitted: bool = False
    uncommitted_inputs: Sequence[str] | None = None  # The files and config keys behind that.
    uncommitted_requirements: Sequence[str] = ()  # Those in folders that it was built with.
    absent: Sequence[str] = ()  # The tracked or listed files that the build did not get.
    lfs_pointers: Sequence[str] = ()  # Those among `absent` that it read a pointer for.
    incremental: bool = False
    sources: str = ""
    toolchain: str = ""
    nearest_tag: str | None = None
    llvm: LlvmOrigin | None = None
    flags: Flags | None = None
    snapshot: Snapshot | None = None
    promoted: Promoted | None = None

    def as_record(self) -> dict[str, Any]:
        """Return the stored form."""
        record = dataclasses.asdict(self)
        record |= record.pop("snapshot") or {}
        record["nearest-tag"] = record.pop("nearest_tag")
        del record["promoted"]
        if self.promoted:
            record["promoted"] = {"from": self.promoted.source, "version": self.promoted.version}
        return record

    @classmethod
    def of_record(cls, record: Mapping[str, Any]) -> "Origin":
        """Read the stored form. A damaged one raises ``KeyError`` or ``TypeError``."""
        snapshot = None
        if "settings" in record:
            names = [field.name for field in dataclasses.fields(Snapshot)]
            snapshot = Snapshot(**{name: record[name] for name in names})
        promoted = None
        if "promoted" in record:
            promoted = Promoted(record["promoted"]["from"], record["promoted"]["version"])
        return cls(
            commit=record["commit"],
            uncommitted=record["uncommitted"],
            uncommitted_inputs=record.get("uncommitted_inputs"),
            uncommitted_requirements=tuple(record.get("uncommitted_requirements", ())),
            lfs_pointers=tuple(record.get("lfs_pointers", ())),
            absent=tuple(record.get("absent", ())),
            incremental=record.get("incremental", False),
            sources=record["sources"],
            toolchain=record.get("toolchain", ""),
            nearest_tag=record.get("nearest-tag"),
            llvm=LlvmOrigin(**record["llvm"]) if record.get("llvm") else None,
            flags=Flags(**record["flags"]) if record.get("flags") else None,
            snapshot=snapshot,
            promoted=promoted,
        )
