"""Writes a static index's pages, and removes old nightlies, in an order that survives a kill."""

import collections
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from wheelyard._config.tables.publish import Publish
from wheelyard._core import console
from wheelyard._publish import nightly, static_pages
from wheelyard._publish.static_files import FileHost
from wheelyard._publish.static_records import Records, UploadRecord
from wheelyard._publish.storage import Storage
from wheelyard._wheel.filenames import project_of

_ABANDONED_AFTER = timedelta(days=1)  # No upload takes as long.


@dataclass(frozen=True)
class Upkeep:
    """The care of one variant's sub-index, around the publishing of ``new``."""

    storage: Storage
    records: Records
    host: FileHost
    settings: Publish
    new: UploadRecord

    def free_capacity(self) -> None:
        """Remove old nightlies before the upload, but only if it would not fit otherwise."""
        listed = self._own(self.records.of(self.new.variant))
        capacity = self.host.capacity(self.new, listed)
        if capacity is not None and sum(len(record.asset_names) for record in listed) > capacity:
            self._retire(listed, self._expired(listed, capacity))

    def run(self) -> None:
        """Bring the pages up to date, and remove what has expired or was left by a killed run."""
        listed = self._own(self.records.of(self.new.variant))
        lost = self.host.lost(self.new, listed)
        listed = [record for record in listed if record not in lost]
        self._retire(listed, [*lost, *self._expired(listed)])

    def _retire(self, listed: Sequence[UploadRecord], leaving: Sequence[UploadRecord]) -> None:
        """Remove nightlies in a safe order: from the pages, then their files, then the records."""
        gone = {record.id: record for record in [*leaving, *self._abandoned(listed)]}
        for record in leaving:
            self.records.add(record, "pending")
            self.records.remove(record, "listed")
        self._write_pages(list(gone.values()))
        if not gone:
            return
        # In this order, a record that another publisher is listing right now is seen at least once.
        pending = [record for record in self.records.all("pending") if record.id not in gone]
        self.host.remove(list(gone.values()), [*pending, *self.records.all("listed")])
        for claim in self.records.all("claimed"):
            if claim.id in gone:
                self.records.remove(claim, "claimed")
        for record in gone.values():
            self.records.remove(record, "pending")
            console.detail(f"removed {record.project} {record.version} {record.variant}".rstrip())
        self.storage.flush()

    def _write_pages(self, gone: Sequence[UploadRecord]) -> None:
        """Write the pages until the records stop changing, in case they replaced newer pages."""
        emptied: set[str] = set()
        for record in gone:
            emptied.update(project_of(file.name) for file in record.files)
        written = None
        while (listed := self.records.of(self.new.variant)) != written:
            for key, page in static_pages.render(self.new.variant, listed, emptied).items():
                self.storage.write(key, page)
            self.storage.flush()
            written = listed

    def _own(self, records: Sequence[UploadRecord]) -> list[UploadRecord]:
        """Return this project's records. Other projects in the index have their own settings."""
        return [record for record in records if record.project == self.new.project]

    def _expired(
        self, records: Sequence[UploadRecord], capacity: int | None = None
    ) -> list[UploadRecord]:
        if not self.new.nightly_time:  # An override may give nightlies other settings than these.
            return []
        counts: collections.Counter[datetime] = collections.Counter()
        for record in records:
            if record.nightly_time:
                counts[record.nightly_time] += len(record.asset_names)
        old = nightly.expired(counts, self.settings, capacity)
        return [record for record in records if record.nightly_time in old]

    def _abandoned(self, listed: Sequence[UploadRecord]) -> list[UploadRecord]:
        """Return the pending records that are a day old, or would expire as soon as listed.

        Any other may belong to a publisher that is still at work.
        """
        found = []
        for record in self._own(self.records.of(self.new.variant, "pending")):
            if record.age > _ABANDONED_AFTER or record in self._expired([*listed, record]):
                found.append(record)
        return [record for record in found if record.id != self.new.id]
