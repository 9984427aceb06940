"""Describes the files of a release as the records of a static index."""

import email
from datetime import UTC, datetime
from pathlib import Path

from wheelyard._core import files
from wheelyard._publish.destination import Builds
from wheelyard._publish.github_release import tag_of
from wheelyard._publish.static_files import FileHost, Shipment
from wheelyard._publish.static_records import IndexFile, UploadRecord, write_metadata
from wheelyard._release.wheelhouse import Wheelhouse, distinct
from wheelyard._wheel.filenames import project_of


def describe(wheelhouse: Wheelhouse, builds: Builds, host: FileHost, folder: Path) -> Shipment:
    """Make one record for each variant. The wheels' metadata is written into ``folder``."""
    paths: dict[str, Path] = {}
    records = []
    for variant in dict.fromkeys(target.variant for target, _ in builds):
        own = [(target, build) for target, build in builds if target.variant == variant]
        records.append(_record(wheelhouse, own, host, folder, paths))
    return Shipment(wheelhouse, builds, records, paths)


def _record(
    wheelhouse: Wheelhouse, builds: Builds, host: FileHost, folder: Path, paths: dict[str, Path]
) -> UploadRecord:
    target, first = builds[0]
    target_builds = [target_build for _, target_build in builds]
    tag = tag_of(target, first)
    listed = []
    requires_python = None  # The sdist comes last, and takes that of the wheels.
    for artifact in distinct(target_builds, "companion", "wheel", "sdist"):
        paths[artifact.file] = wheelhouse.path(artifact)
        metadata_sha256 = None
        if artifact.kind != "sdist":
            metadata = write_metadata(wheelhouse.path(artifact), folder)
            paths[metadata.name] = metadata
            metadata_sha256 = files.sha256(metadata)
            requires_python = email.message_from_bytes(metadata.read_bytes())["Requires-Python"]
        url = host.url(tag, artifact.file)
        listed.append(
            IndexFile(
                artifact.file, artifact.sha256, artifact.size, requires_python, metadata_sha256, url
            )
        )
    is_in_release = listed[0].url is not None
    archives = distinct(target_builds, "archive") if is_in_release else []
    others = [artifact.file for artifact in archives]
    project = project_of(first.wheels[0].file)
    if first.run == "nightly" and (mark := host.mark(project, first.version)):
        paths[mark] = folder / mark
        paths[mark].write_bytes(b"A package index links to the files of this version.\n")
        others.append(mark)
    return UploadRecord(
        variant=target.variant,
        project=project,
        version=first.version,
        run=first.run,
        commit=first.origin.commit,
        published=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        release=tag if is_in_release else None,
        files=tuple(listed),
        others=tuple(others),
    )
