"""Lists records so that a name keeps its contents, even with two publishers at once.

Not every storage has a lock or a conditional write. So a publisher first stores a claim, and only
then looks for rivals. Of two that overlap, at least one sees the other, and that one gives way:

    A claims, A looks, B claims, B looks and sees A, A lists    ->  only A is listed
    A claims, B claims, both look and see each other            ->  neither is listed
"""

from collections.abc import Sequence
from datetime import timedelta

from wheelyard._core.errors import WheelyardError
from wheelyard._publish.static_records import Records, UploadRecord, key_of

_STALE_AFTER = timedelta(days=1)  # No run takes as long, so such a claim is a killed run's.


def list_records(index: str, records: Records, new: Sequence[UploadRecord]) -> None:
    """List all of the records, or none. Their files must be there already."""
    # GitHub gives an asset's name to only one upload, so files in a release need no claim.
    claims = [record for record in new if not record.release]
    for record in claims:
        records.add(record, "claimed")
    try:
        for record in claims:
            _refuse_rivals(index, records, record)
        for record in new:
            records.add(record, "listed")
    finally:
        for record in claims:
            records.remove(record, "claimed")
    listed = {record.id for record in new}
    for claim in records.all("claimed"):
        if claim.id in listed:  # A killed run with the same files left it.
            records.remove(claim, "claimed")


def _refuse_rivals(index: str, records: Records, record: UploadRecord) -> None:
    # A rival is listed before it drops its claim, so in this order it is seen at least once.
    for claim in records.of(record.variant, "claimed"):
        if claim.age < _STALE_AFTER and (name := _clash(record, claim)):
            raise WheelyardError(
                f"Another run is publishing {name} to {index}, with other contents.",
                f"let it finish. If it was killed, delete {key_of(claim, 'claimed')} from the"
                " index, and publish again.",
            )
    for other in records.of(record.variant):
        if name := _clash(record, other):
            cause = f"Another run has just published {name} to {index}, with other contents."
            raise WheelyardError(cause, "raise the version.")


def _clash(ours: UploadRecord, theirs: UploadRecord) -> str | None:
    """Return a name that the two records have with differing contents."""
    hashes = {file.name: file.sha256 for file in theirs.files}
    for file in ours.files:
        if hashes.get(file.name, file.sha256) != file.sha256:
            return file.name
    return None
