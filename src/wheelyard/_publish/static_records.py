"""What a static index holds. Its pages are made from these records and nothing else.

A publisher adds a record of its own and changes no other, so two at once lose nothing. A record is
`pending` while its files arrive or leave, and `listed` while all of them are there. In between it
is `claimed` for a moment, so that no two records list one name with differing contents.
"""

import dataclasses
import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from wheelyard._core import files
from wheelyard._core.errors import WheelyardError
from wheelyard._publish.storage import FILES, RECORDS, Storage
from wheelyard._wheel import archive
from wheelyard._wheel.filenames import commit_time

FORMAT = 1
State = Literal["pending", "claimed", "listed"]
_FILE_NAME = re.compile(r"\w[\w.+!-]*")


@dataclass(frozen=True)
class IndexFile:
    """A wheel or an sdist. ``url`` is set for a release's asset."""

    name: str
    sha256: str
    size: int
    requires_python: str | None
    metadata_sha256: str | None
    url: str | None

    @property
    def key(self) -> str:
        """The file's path. It holds the hash, so two builds of one name never collide."""
        return f"{FILES}/{self.sha256[:16]}/{self.name}"

    @property
    def suffixes(self) -> tuple[str, ...]:
        """The endings of its stored files: none for itself, and one for its PEP 658 metadata."""
        return ("", ".metadata") if self.metadata_sha256 else ("",)


@dataclass(frozen=True)
class UploadRecord:
    """The files of one variant that were published together.

    ``release`` is the tag of the GitHub release that holds them, if one does. ``others`` are that
    release's assets from the same build that no index lists, such as tool archives.
    """

    variant: str
    project: str
    version: str
    run: str
    commit: str | None
    published: str
    release: str | None
    files: tuple[IndexFile, ...]
    others: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        """A digest of the files, so that a second attempt finds the first one's record."""
        contents = sorted([file.key, file.url] for file in self.files)
        return files.digest([self.variant, contents])[:24]

    @property
    def age(self) -> timedelta:
        return datetime.now(UTC) - datetime.fromisoformat(self.published)

    @property
    def nightly_time(self) -> datetime | None:
        return commit_time(self.version) if self.run == "nightly" else None

    @property
    def asset_names(self) -> set[str]:
        names = {*self.others}
        for file in self.files:
            names.update(file.name + suffix for suffix in file.suffixes)
        return names


class Records:
    """The records in one storage. A record never changes, so it is read only once."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._read: dict[str, UploadRecord] = {}

    def of(self, variant: str, state: State = "listed") -> list[UploadRecord]:
        """Return a variant's records, in the order in which they were published."""
        return [record for record in self.all(state) if record.variant == variant]

    def all(self, state: State) -> list[UploadRecord]:
        found = []
        for key in self._storage.keys(f"{RECORDS}/{state}"):
            # Another publisher may remove a record between the listing and the reading.
            if key not in self._read and key.endswith(".json"):
                data = self._storage.read(key)
                if data is not None:
                    self._read[key] = _parse(key, data)
            if key in self._read:
                found.append(self._read[key])
        return sorted(found, key=lambda record: (record.published, record.id))

    def add(self, record: UploadRecord, state: State) -> None:
        document = {"format": FORMAT, **dataclasses.asdict(record)}
        self._storage.write(key_of(record, state), json.dumps(document, indent=2).encode())

    def remove(self, record: UploadRecord, state: State) -> None:
        self._storage.delete(key_of(record, state))


def write_metadata(wheel: Path, folder: Path) -> Path:
    """Write a wheel's PEP 658 metadata file into a folder, and return its path."""
    file = folder / f"{wheel.name}.metadata"
    file.write_bytes(archive.raw_metadata_of(wheel))
    return file


def key_of(record: UploadRecord, state: State) -> str:
    """Return where a record is stored. Two runs with the same files each have their own claim."""
    run = f"-{files.digest(record.published)[:8]}" if state == "claimed" else ""
    return f"{RECORDS}/{state}/{record.id}{run}.json"


def _parse(key: str, data: bytes) -> UploadRecord:
    try:
        fields = json.loads(data)
        if (found := fields.pop("format")) != FORMAT:
            cause = f"The index's {key} has format {found}, and this wheelyard reads {FORMAT}."
            raise WheelyardError(cause, "upgrade wheelyard.")
        fields["files"] = tuple(IndexFile(**file) for file in fields["files"])
        fields["others"] = tuple(fields["others"])
        record = UploadRecord(**fields)
        datetime.fromisoformat(record.published)
        # These become paths that are deleted.
        for file in record.files:
            if not (_FILE_NAME.fullmatch(file.name) and file.sha256.isalnum()):
                raise ValueError(file.name)
    except (ValueError, LookupError, TypeError, AttributeError):
        fix = "delete it, and publish that version again."
        raise WheelyardError(f"The index's {key} is damaged.", fix) from None
    return record
