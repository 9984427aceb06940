"""Where a static index keeps its wheels: beside its pages, or as the assets of GitHub releases."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from wheelyard._publish.destination import Builds
from wheelyard._publish.github_assets import CAPACITY, CHECKSUMS, Assets
from wheelyard._publish.github_destination import download_asset, releases_for
from wheelyard._publish.github_release import Release
from wheelyard._publish.static_records import IndexFile, Record
from wheelyard._publish.storage import FileStorage
from wheelyard._util import console, files
from wheelyard._util.context import Context
from wheelyard._util.errors import WheelyardError
from wheelyard._util.github import Repository, with_retries
from wheelyard._wheel.wheelhouse import Wheelhouse


@dataclass(frozen=True)
class Shipment:
    """What one run publishes. ``paths`` has each file of the records, metadata too, by name."""

    wheelhouse: Wheelhouse
    builds: Builds
    records: Sequence[Record]
    paths: Mapping[str, Path]


class FileHost(Protocol):
    """Holds the files that the pages link to."""

    def url(self, tag: str, name: str) -> str | None:
        """Return a file's address, unless it is beside the pages."""

    def check(self, shipment: Shipment) -> None:
        """Refuse what it would not take."""

    def add(self, shipment: Shipment) -> None:
        """Store the files, and see that they are there."""

    def remove(self, records: Sequence[Record], staying: Sequence[Record]) -> None:
        """Delete the records' files, apart from those that a staying record has too."""

    def download(self, record: Record, file: IndexFile, path: Path) -> None:
        """Save one file."""

    def capacity(self, new: Record, listed: Sequence[Record]) -> int | None:
        """Return how many files the listed records may have beside a new one, if it matters."""

    def lost(self, new: Record, listed: Sequence[Record]) -> list[Record]:
        """Return the records whose files something else has removed or replaced."""


@dataclass(frozen=True)
class BesidePages:
    """Only wheelyard writes here, and there is no limit."""

    storage: FileStorage

    def url(self, tag: str, name: str) -> None:
        return None

    def check(self, shipment: Shipment) -> None:
        """It takes any file."""

    def add(self, shipment: Shipment) -> None:
        for record in shipment.records:
            for file in record.files:
                for suffix in file.suffixes:
                    self._put(file.key + suffix, shipment.paths[file.name + suffix])

    def remove(self, records: Sequence[Record], staying: Sequence[Record]) -> None:
        for key in sorted(_keys(records) - _keys(staying)):
            self.storage.delete(key)

    def download(self, record: Record, file: IndexFile, path: Path) -> None:
        if not self.storage.download(file.key, path):
            raise WheelyardError(f"The index lists {file.name}, and lacks it.", "publish it again.")

    def capacity(self, new: Record, listed: Sequence[Record]) -> None:
        return None

    def lost(self, new: Record, listed: Sequence[Record]) -> list[Record]:
        return []

    def _put(self, key: str, path: Path) -> None:
        size = path.stat().st_size
        if self.storage.size(key) == size:  # The key holds the hash.
            return
        self.storage.upload(key, path)
        if self.storage.size(key) != size:
            raise WheelyardError(f"{path.name} was uploaded, and is not there.", "publish again.")
        console.detail(f"uploaded {path.name}")


def _keys(records: Sequence[Record]) -> set[str]:
    keys: set[str] = set()
    for record in records:
        for file in record.files:
            keys.update(file.key + suffix for suffix in file.suffixes)
    return keys


@dataclass(frozen=True)
class InReleases:
    """These are the releases that `publish github` makes, with the wheels' metadata added."""

    context: Context
    repository: Repository
    retry_seconds: int

    def url(self, tag: str, name: str) -> str:
        return self.repository.asset_url(tag, name)

    def check(self, shipment: Shipment) -> None:
        for release in self._releases(shipment):
            with_retries(f"checking {release.tag}", release.check)

    def add(self, shipment: Shipment) -> None:
        for release in self._releases(shipment):
            with_retries(f"publishing {release.tag}", release.sync, self.retry_seconds)

    def remove(self, records: Sequence[Record], staying: Sequence[Record]) -> None:
        unwanted: dict[str, set[str]] = {}
        for record in records:
            if record.release and record.nightly_time:  # A tagged release is never thinned out.
                unwanted.setdefault(record.release, set()).update(record.asset_names)
        for record in staying:
            unwanted.get(record.release or "", set()).difference_update(record.asset_names)

        def delete() -> None:
            for tag, names in unwanted.items():
                if names and (release := self.repository.release(tag)):
                    Assets(self.context, self.repository, release).settle(names)

        with_retries("removing old nightlies", delete, self.retry_seconds)

    def download(self, record: Record, file: IndexFile, path: Path) -> None:
        download_asset(self.repository, record.release or "", file.name, path)

    def capacity(self, new: Record, listed: Sequence[Record]) -> int:
        others = {*self._digests(new), *new.asset_names} - {CHECKSUMS}
        for record in listed:
            others -= record.asset_names
        return CAPACITY - len(others)

    def lost(self, new: Record, listed: Sequence[Record]) -> list[Record]:
        # `listed` was read before the assets, so no record in it is still being uploaded.
        digests = self._digests(new)

        def is_there(file: IndexFile) -> bool:
            return file.name in digests and digests[file.name] in (None, f"sha256:{file.sha256}")

        same_release = [record for record in listed if record.release == new.release]
        return [record for record in same_release if not all(map(is_there, record.files))]

    def _digests(self, record: Record) -> dict[str, str | None]:
        tag = record.release or ""
        assets = with_retries(f"reading {tag}", lambda: self.repository.public_assets(tag))
        return {name: asset.get("digest") for name, asset in assets.items()}

    def _releases(self, shipment: Shipment) -> list[Release]:
        found = []
        wheelhouse = shipment.wheelhouse
        for release in releases_for(self.context, self.repository, wheelhouse, shipment.builds):
            wanted = dict(release.wanted)
            for file in release.wanted:
                if metadata := shipment.paths.get(f"{file.name}.metadata"):
                    wanted[metadata] = files.sha256(metadata)
            found.append(dataclasses.replace(release, wanted=wanted, prunes=False))
        return found
