"""Where a static index keeps its wheels: beside its pages, or as the assets of GitHub releases."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Protocol

from wheelyard._core import console, files
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError
from wheelyard._publish.destination import Builds
from wheelyard._publish.github_assets import (
    CAPACITY,
    CHECKSUMS,
    INDEX_MARK,
    Assets,
    is_for_an_index,
)
from wheelyard._publish.github_destination import download_asset, releases_for
from wheelyard._publish.github_release import WantedRelease
from wheelyard._publish.static_records import IndexFile, UploadRecord
from wheelyard._publish.storage import FileStorage
from wheelyard._release.wheelhouse import Wheelhouse
from wheelyard._remote.github import Repository, with_retries
from wheelyard._remote.published import RangedFile


@dataclass(frozen=True)
class Shipment:
    """What one run publishes. ``paths`` has each file of the records by name."""

    wheelhouse: Wheelhouse
    builds: Builds
    records: Sequence[UploadRecord]
    paths: Mapping[str, Path]


class FileHost(Protocol):
    """Holds the files that the pages link to."""

    def url(self, tag: str, name: str) -> str | None:
        """Return a file's address, unless it is beside the pages."""

    def mark(self, project: str, version: str) -> str | None:
        """Return the name of a file that tells other indexes that this one links to a nightly."""

    def check(self, shipment: Shipment) -> None:
        """Refuse a shipment that the host would not take."""

    def add(self, shipment: Shipment) -> None:
        """Store the files, and see that they are there."""

    def remove(self, records: Sequence[UploadRecord], staying: Sequence[UploadRecord]) -> None:
        """Delete the records' files, apart from those that a staying record has too."""

    def download(self, record: UploadRecord, file: IndexFile, path: Path) -> None:
        """Save one file."""

    def open(self, record: UploadRecord, file: IndexFile) -> IO[bytes]:
        """Open one file, to read parts of it."""

    def capacity(self, new: UploadRecord, listed: Sequence[UploadRecord]) -> int | None:
        """Return how many files the listed records may have beside a new one, if it matters."""

    def lost(self, new: UploadRecord, listed: Sequence[UploadRecord]) -> list[UploadRecord]:
        """Return the records whose files something else has removed or replaced."""


@dataclass(frozen=True)
class BesidePages:
    """Files in the index's own folder or bucket. Only wheelyard writes there, with no limit."""

    storage: FileStorage

    def url(self, tag: str, name: str) -> None:
        return None

    def mark(self, project: str, version: str) -> None:
        return None

    def check(self, shipment: Shipment) -> None:
        """Refuse nothing."""

    def add(self, shipment: Shipment) -> None:
        for record in shipment.records:
            for file in record.files:
                for suffix in file.suffixes:
                    self._put(file.key + suffix, shipment.paths[file.name + suffix])

    def remove(self, records: Sequence[UploadRecord], staying: Sequence[UploadRecord]) -> None:
        for key in sorted(_keys(records) - _keys(staying)):
            self.storage.delete(key)

    def download(self, record: UploadRecord, file: IndexFile, path: Path) -> None:
        if not self.storage.download(file.key, path):
            raise _lacking(file)

    def open(self, record: UploadRecord, file: IndexFile) -> IO[bytes]:
        if self.storage.size(file.key) is None:
            raise _lacking(file)
        return RangedFile(file.size, functools.partial(self.storage.read_range, file.key))

    def capacity(self, new: UploadRecord, listed: Sequence[UploadRecord]) -> None:
        return None

    def lost(self, new: UploadRecord, listed: Sequence[UploadRecord]) -> list[UploadRecord]:
        return []

    def _put(self, key: str, path: Path) -> None:
        size = path.stat().st_size
        if self.storage.size(key) == size:  # The key holds the hash.
            return
        self.storage.upload(key, path)
        if self.storage.size(key) != size:
            raise WheelyardError(f"{path.name} was uploaded, and is not there.", "publish again.")
        console.detail(f"uploaded {path.name}")


def _lacking(file: IndexFile) -> WheelyardError:
    return WheelyardError(f"The index lists {file.name}, and lacks it.", "publish it again.")


def _keys(records: Sequence[UploadRecord]) -> set[str]:
    keys: set[str] = set()
    for record in records:
        for file in record.files:
            keys.update(file.key + suffix for suffix in file.suffixes)
    return keys


def _asset_names(records: Sequence[UploadRecord]) -> set[str]:
    return {name for record in records for name in record.asset_names}


@dataclass(frozen=True)
class InReleases:
    """Files in the releases that `publish github` makes, with the wheels' metadata added.

    Several indexes may link to one nightly. Each adds a mark beside it, made from its ``location``,
    and the last to remove its mark removes the files.
    """

    context: Context
    repository: Repository
    retry_seconds: int
    location: str

    def url(self, tag: str, name: str) -> str:
        return self.repository.asset_url(tag, name)

    def mark(self, project: str, version: str) -> str:
        return f"{project}-{version}{INDEX_MARK}{files.digest(self.location)[:12]}"

    def check(self, shipment: Shipment) -> None:
        for release in self._releases(shipment):
            with_retries(f"checking {release.tag}", release.check)

    def add(self, shipment: Shipment) -> None:
        for release in self._releases(shipment):
            with_retries(f"publishing {release.tag}", release.sync, self.retry_seconds)

    def remove(self, records: Sequence[UploadRecord], staying: Sequence[UploadRecord]) -> None:
        # A tagged release is never thinned out.
        nightlies = [record for record in records if record.nightly_time]
        for tag in sorted({record.release for record in nightlies if record.release}):
            leaving = [record for record in nightlies if record.release == tag]
            kept = _asset_names([record for record in staying if record.release == tag])
            delete = functools.partial(self._delete, tag, leaving, kept)
            with_retries("removing old nightlies", delete, self.retry_seconds)

    def _delete(self, tag: str, records: Sequence[UploadRecord], kept: set[str]) -> None:
        release = self.repository.release(tag)
        if release is None:
            return
        # The marks go first. Of two indexes that remove a nightly at once, one then sees none.
        unwanted = _asset_names(records) - kept
        for name, asset in self.repository.assets(release).items():
            if name in unwanted and INDEX_MARK in name:
                self.repository.delete(asset)
        assets = Assets(self.context, self.repository, release)
        marks_of_others = [name for name in assets.by_name.keys() - kept if INDEX_MARK in name]
        linked = {name.partition(INDEX_MARK)[0] for name in marks_of_others}
        for record in records:
            if f"{record.project}-{record.version}" in linked:
                unwanted -= record.asset_names
        if unwanted:
            assets.settle(unwanted)

    def download(self, record: UploadRecord, file: IndexFile, path: Path) -> None:
        download_asset(self.repository, record.release or "", file.name, path)

    def open(self, record: UploadRecord, file: IndexFile) -> IO[bytes]:
        tag = record.release or ""
        assets = with_retries(f"reading {tag}", lambda: self.repository.public_assets(tag))
        if file.name not in assets:
            raise _lacking(file)
        return self.repository.open(assets[file.name])

    def capacity(self, new: UploadRecord, listed: Sequence[UploadRecord]) -> int:
        others = {*self._digests(new), *new.asset_names} - {CHECKSUMS}
        for record in listed:
            others -= record.asset_names
        return CAPACITY - len(others)

    def lost(self, new: UploadRecord, listed: Sequence[UploadRecord]) -> list[UploadRecord]:
        # `listed` was read before the assets, so no record in it is still being uploaded.
        digests = self._digests(new)

        def is_there(file: IndexFile) -> bool:
            return file.name in digests and digests[file.name] in (None, f"sha256:{file.sha256}")

        same_release = [record for record in listed if record.release == new.release]
        return [record for record in same_release if not all(map(is_there, record.files))]

    def _digests(self, record: UploadRecord) -> dict[str, str | None]:
        tag = record.release or ""
        assets = with_retries(f"reading {tag}", lambda: self.repository.public_assets(tag))
        return {name: asset.get("digest") for name, asset in assets.items()}

    def _releases(self, shipment: Shipment) -> list[WantedRelease]:
        found = []
        wheelhouse = shipment.wheelhouse
        for release in releases_for(self.context, self.repository, wheelhouse, shipment.builds):
            wanted = dict(release.wanted)
            in_release = [record for record in shipment.records if record.release == release.tag]
            for name in sorted(filter(is_for_an_index, _asset_names(in_release))):
                wanted[shipment.paths[name]] = files.sha256(shipment.paths[name])
            found.append(dataclasses.replace(release, wanted=wanted, prunes=False))
        return found
