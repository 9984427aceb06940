"""A static index in a folder, a bucket or GitHub Pages, as a destination."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from packaging.utils import canonicalize_name

from wheelyard._config.matrix import Target
from wheelyard._config.tables.publish import Publish, kind_of
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError, WheelyardError, bullets
from wheelyard._publish import nightly, static_claims, static_pages, static_shipment
from wheelyard._publish.destination import Builds, PublishedWheel
from wheelyard._publish.static_files import BesidePages, FileHost, InReleases, Shipment
from wheelyard._publish.static_records import Records, UploadRecord
from wheelyard._publish.static_upkeep import Upkeep
from wheelyard._publish.storage import FileStorage, IndexFolder, Storage
from wheelyard._publish.storage_git import PagesBranch
from wheelyard._publish.storage_s3 import IndexBucket
from wheelyard._release.wheelhouse import Artifact, TargetBuild, Wheelhouse
from wheelyard._remote.github import Repository
from wheelyard._remote.published import PublishedFile
from wheelyard._wheel import quota
from wheelyard._wheel.filenames import is_wheel_of_version, project_of


class StaticDestination:
    """Publishes to a static index, in which each variant has a sub-index.

    A run may be killed at any step, and the pages still link only to files that are there. To
    publish the nightly N, with `nightly-keep = 1` and the nightly M listed:

        1. Write pending/N.json, by which a later run finds the files of a killed one.
        2. Upload N's files.
        3. Write listed/N.json (see `static_claims`), and delete pending/N.json.
        4. Move M's record from listed/ to pending/.
        5. Write the pages from the listed records. They now show N, and not M.
        6. Delete M's files, and then pending/M.json.
    """

    def __init__(self, context: Context, name: str, storage: Storage, host: FileHost) -> None:
        self.name = name
        self._context = context
        self._storage = storage
        self._host = host
        self._records = Records(storage)

    def has_nightly(
        self, targets: Sequence[Target], distribution: str, commit: str, version: Callable[[], str]
    ) -> bool:
        for record in self._records.of(targets[0].variant):
            is_ours = record.project == canonicalize_name(distribution)
            if is_ours and record.run == "nightly" and record.commit == commit:
                # A killed run may have left the record without its page.
                shown = self._shown(record.variant, record.project)
                if nightly.is_whole(shown, targets, record.version):
                    return True
        return False

    def publish(self, wheelhouse: Wheelhouse, builds: Builds, *, dry_run: bool) -> None:
        with self._context.scratch() as scratch:
            shipment = static_shipment.describe(wheelhouse, builds, self._host, scratch)
            self._check(shipment)
            self._check_readers(may_write=not dry_run)
            if dry_run:
                names = [file.name for record in shipment.records for file in record.files]
                sizes = {name: shipment.paths[name].stat().st_size for name in names}
                console.detail(quota.describe(sizes, None))
                lines = [f"would put {name} in {self.name}" for name in names]
                console.result("\n".join([*lines, "Nothing was uploaded."]))
            else:
                self._ship(shipment)

    def download(
        self, target: Target, target_build: TargetBuild, artifact: Artifact, file: Path
    ) -> bool:
        if artifact.kind == "archive":
            return False
        listed = static_pages.listed_files(self._records.of(target.variant))
        shown = self._shown(target.variant, project_of(artifact.file))
        if artifact.file not in listed or artifact.file not in shown:
            fix = f"run `nox -s publish -- {self.name}` first."
            raise WheelyardError(f"{self.name} does not list {artifact.file}.", fix)
        self._host.download(*listed[artifact.file], file)
        return True

    def wheels_of(
        self, target: Target, distribution: str, base_version: str, version: str
    ) -> list[PublishedWheel]:
        project = canonicalize_name(distribution)
        found = []
        for record, file in static_pages.listed_files(self._records.of(target.variant)).values():
            if project_of(file.name) == project and is_wheel_of_version(file.name, version):
                save = functools.partial(self._host.download, record, file)
                found.append(PublishedWheel(file.name, file.sha256, record.commit, save))
        return found

    def files_of(self, target: Target, distribution: str) -> list[PublishedFile]:
        found = []
        for record, file in static_pages.listed_files(self._records.of(target.variant)).values():
            if project_of(file.name) == canonicalize_name(distribution):
                opener = functools.partial(self._host.open, record, file)
                found.append(PublishedFile(file.name, file.size, opener))
        return found

    def _check(self, shipment: Shipment) -> None:
        problems = []
        for record in shipment.records:
            earlier = self._records.of(record.variant)
            if any(bool(other.release) != bool(record.release) for other in earlier):
                cause = f"{self.name} was made with another publish.static.release-assets."
                raise UsageError(cause, "change it back, or publish to a new folder.")
            listed = static_pages.listed_files(earlier)
            for file in record.files:
                if file.name in listed and listed[file.name][1].sha256 != file.sha256:
                    problems.append(
                        f"It already has {file.name}, with other contents. Raise the version."
                    )
            for key in static_pages.render(record.variant, [record]):
                page = self._storage.read(key)
                if page and not static_pages.is_ours(page):
                    problems.append(
                        f"Its {key} is a page that wheelyard did not write. Move it, or publish"
                        " to another folder."
                    )
        if problems:
            cause = f"{self.name} cannot take this release. Nothing was uploaded."
            raise WheelyardError(cause + bullets(problems))
        self._host.check(shipment)

    def _check_readers(self, *, may_write: bool) -> None:
        """Check a bucket's policy. A new index has no page to try, so that takes a write."""
        if not isinstance(self._storage, IndexBucket):
            return
        if listed := self._records.all("listed"):
            page = static_pages.key_of(listed[0].variant, listed[0].project, "json")
            self._storage.check_readers(page)
        elif may_write:
            self._storage.check_readers(None)

    def _ship(self, shipment: Shipment) -> None:
        settings = {target.variant: target.settings.publish for target, _ in shipment.builds}
        upkeeps = [
            Upkeep(self._storage, self._records, self._host, settings[record.variant], record)
            for record in shipment.records
        ]
        known = {record.id for record in self._records.all("listed")}
        new = [record for record in shipment.records if record.id not in known]
        for record in new:
            self._records.add(record, "pending")  # If this run is killed, its files can be found.
        self._storage.flush()
        for upkeep in upkeeps:
            upkeep.free_capacity()
        self._host.add(shipment)
        static_claims.list_records(self.name, self._records, new)
        for record in shipment.records:
            self._records.remove(record, "pending")
        for upkeep in upkeeps:
            upkeep.run()
            self._confirm(upkeep.new)

    def _confirm(self, record: UploadRecord) -> None:
        """Fail unless the pages now show the record's files."""
        what = f"{record.project} {record.version} {record.variant}".rstrip()
        listed = {other.id for other in self._records.of(record.variant)}
        if record.nightly_time and record.id not in listed:
            console.warn(f"{what} is not listed, since newer nightlies have taken its place")
            return
        for file in record.files:
            if self._shown(record.variant, project_of(file.name)).get(file.name) != file.sha256:
                raise WheelyardError(
                    f"{self.name} does not list this build of {file.name}.",
                    "see whether another run published that version, then publish again.",
                )
        console.detail(f"{self.name} lists {what}")

    def _shown(self, variant: str, project: str) -> dict[str, str]:
        page = self._storage.read(static_pages.key_of(variant, project, "json"))
        return static_pages.hashes_in(page)


@contextlib.contextmanager
def open_static(
    context: Context, name: str, settings: Publish, *, to_upload: bool
) -> Iterator[StaticDestination]:
    """Connect to the index's storage, and to GitHub if its releases hold the wheels."""

    def in_releases(location: str) -> InReleases:
        repository = Repository(settings.github.repository, to_upload=to_upload)
        return InReleases(context, repository, settings.patience, location)

    if name == "github-pages":
        releases = in_releases(f"{settings.static.branch}:{settings.static.path}")
        with context.scratch() as checkout:
            branch = PagesBranch(context, releases.repository, settings, checkout)
            yield StaticDestination(context, name, branch, releases)
            branch.request_build()
        return
    storage: FileStorage
    if kind_of(name) == "s3":
        storage = IndexBucket(name, settings.static)
        location = f"{settings.static.endpoint} {name.rstrip('/')}"
    else:
        folder = context.root / Path(name.removeprefix("folder:")).expanduser()
        if folder.is_file():
            raise UsageError(f"{folder} is a file.", "name a folder for the index.")
        storage = IndexFolder(folder)
        location = str(folder.resolve())
    host = in_releases(location) if settings.uses_github(name) else BesidePages(storage)
    yield StaticDestination(context, name, storage, host)
