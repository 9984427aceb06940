"""``wheelhouse/``: the finished wheels, and hidden records of how they were made and checked."""

import contextlib
import dataclasses
import re
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from wheelyard._core import console, files, locks
from wheelyard._core.errors import WheelyardError
from wheelyard._release.build_origin import Origin

FORMAT = 1
_RELEASED_FORMAT = 1
Kind = Literal["wheel", "companion", "sdist", "archive"]
_REBUILD = "run `nox -s wheels`."
_SAFE_NAME = re.compile(r"\w[\w.+!-]*")


# The fields of these two classes are the stored format.
@dataclass(frozen=True)
class Artifact:
    """A finished file. ``gates`` maps each gate that it passed to that check's cache key."""

    kind: Kind
    file: str
    sha256: str
    size: int
    pythons: list[str] = field(default_factory=list)
    build_requirements: list[str] = field(default_factory=list)
    gates: dict[str, str] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)  # Why PyPI would not take it.
    warnings: dict[str, list[str]] = field(default_factory=dict)  # Those of each gate's pass.

    def with_pass_of(self, other: "Artifact", gate: str) -> "Artifact":
        """Return this record with the pass of one gate from another record of the same bytes."""
        return dataclasses.replace(
            self,
            gates={**self.gates, gate: other.gates[gate]},
            refusals=other.refusals if gate == "audit" else self.refusals,
            warnings={**self.warnings, gate: other.warnings.get(gate, [])},
        )


@dataclass(frozen=True)
class TargetBuild:
    """The files of one platform and variant. It is unfinished while they are being copied in."""

    platform: str
    variant: str
    finished: bool = False
    run: str = "dev"
    base_version: str = ""
    version: str = ""
    tag: str = ""
    origin: Origin = field(default_factory=Origin)
    files: list[Artifact] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # Those of its build and repair.

    @property
    def name(self) -> str:
        return f"{self.platform}-{self.variant}" if self.variant else self.platform

    @property
    def wheels(self) -> list[Artifact]:
        return [artifact for artifact in self.files if artifact.kind == "wheel"]

    def as_record(self) -> dict[str, Any]:
        """Return the stored form."""
        return dataclasses.asdict(self) | {"origin": self.origin.as_record()}

    def with_file(self, updated: Artifact) -> "TargetBuild":
        """Return this build with a new record of one of its files."""
        artifacts = [updated if old.file == updated.file else old for old in self.files]
        return dataclasses.replace(self, files=artifacts)

    def with_verdicts_of(self, other: "TargetBuild") -> "TargetBuild":
        """Return this build with the further passes that the same bytes have in another."""
        artifacts = [_with_verdicts(artifact, other.files) for artifact in self.files]
        return dataclasses.replace(self, files=artifacts)

    def without_verdicts(self) -> "TargetBuild":
        """Return this build as it was before any gate."""
        artifacts = [
            dataclasses.replace(artifact, gates={}, refusals=[], warnings={})
            for artifact in self.files
        ]
        return dataclasses.replace(self, files=artifacts)


def debug_archive(wheel: Path) -> Path:
    """Return where a wheel's debug data goes: beside it, but out of reach of ``folder/*``."""
    return wheel.parent / ".debug" / f"{wheel.stem}.tar.zst"


class Wheelhouse:
    """One project's output folder. Files that wheelyard did not put there are left alone."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._records = self.folder / ".wheelyard"
        self.manifest = self._records / "manifest.json"
        self._released = self._records / "released.json"

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out, so that nothing changes between a check and an upload."""
        with locks.hold(self._records / "lock", "wheelhouse/"):
            if not (self.folder / ".gitignore").exists():
                (self.folder / ".gitignore").write_text("*\n")
            for partial in self.folder.glob(files.PARTIAL_FILES):
                partial.unlink()
            yield

    def path(self, artifact: Artifact) -> Path:
        """A tool archive is no distribution, so it is out of reach of ``wheelhouse/*``."""
        if artifact.kind == "archive":
            return self.folder / ".tools" / artifact.file
        return self.folder / artifact.file

    def target_builds(self) -> list[TargetBuild]:
        """Return every recorded build, whatever state its files are in."""
        return [_read(record) for record in sorted(self._records.glob("*.batch.json"))]

    def find(self, name: str) -> TargetBuild | None:
        """Return the recorded build of the target with that name."""
        record = self._record(name)
        return _read(record) if record.exists() else None

    def damage(self, build: TargetBuild) -> str | None:
        """Say why a build's files cannot be used, if they are not as it recorded them."""
        if not build.finished:
            return f"The last build for {build.name} did not finish."
        for artifact in build.files:
            if not self._is_intact(artifact):
                return f"{self.path(artifact)} has changed, or is gone, since it was built."
        return None

    def intact_builds(self, variants: Sequence[str] = ()) -> list[TargetBuild]:
        """Return the builds, if there are some and none of their files has changed."""
        recorded = self.target_builds()
        builds = [build for build in recorded if not variants or build.variant in variants]
        if not builds:
            cause = f"{self.folder.name}/ holds no wheel that wheelyard made."
            raise WheelyardError(cause, _REBUILD)
        for build in builds:
            if damage := self.damage(build):
                raise WheelyardError(damage, _REBUILD)
        return builds

    def other_files(self) -> list[Path]:
        """Return the files that no build has recorded."""
        known = {artifact.file for artifact in self._all_artifacts()}
        return [path for path in sorted(self.folder.glob("[!.]*")) if path.name not in known]

    def add(
        self, build: TargetBuild, folders: Mapping[str, Path], outdated: Collection[str] = ()
    ) -> TargetBuild:
        """Copy a build in, in place of the target's last one. Return it as it was recorded.

        ``folders`` maps each file's name to the folder that holds it. The builds named in
        ``outdated`` may lose a file of the same name.
        """
        for artifact in build.files:
            self._refuse_clash(build, artifact, outdated)
        self.refuse_to_overwrite(build)
        last = self.find(build.name)
        old_files = last.files if last else []
        new_files = self.with_verdicts(build).files
        self.manifest.unlink(missing_ok=True)
        # If this run is killed, the next one must know both sets of files as its own.
        self.save(dataclasses.replace(build, finished=False, files=[*old_files, *new_files]))
        for artifact in new_files:
            if not self._is_intact(artifact):
                self._set_aside_if_changed(self.path(artifact))
                _copy_in(folders[artifact.file] / artifact.file, self.path(artifact))
        for old in old_files:
            if all(old.file != new.file for new in new_files):
                self._remove(build, old)
        recorded = dataclasses.replace(build, finished=True, files=new_files)
        self.save(recorded)
        return recorded

    def with_verdicts(self, build: TargetBuild) -> TargetBuild:
        """Return a new build with the gates that its unchanged files have already passed."""
        last = self.find(build.name)
        return build.with_verdicts_of(last) if last else build

    def refuse_to_overwrite(self, build: TargetBuild) -> None:
        """Fail if someone else's file has the name of one of the build's."""
        recorded = {known.file for known in self._all_artifacts()}
        for artifact in build.files:
            path = self.path(artifact)
            if path.exists() and artifact.file not in recorded and not self._is_intact(artifact):
                raise WheelyardError(
                    f"{path} is in the way, and wheelyard did not make it.",
                    "move it elsewhere, then run this again. Nothing need be built again.",
                )

    def save(self, build: TargetBuild) -> None:
        files.write_record(self._record(build.name), FORMAT, build.as_record())

    def discard(self, build: TargetBuild) -> None:
        """Remove a build and its files."""
        for artifact in build.files:
            self._remove(build, artifact)
        self._record(build.name).unlink()
        self.manifest.unlink(missing_ok=True)

    def note_released(self, builds: Sequence[TargetBuild]) -> None:
        """Remember the builds from before any tag whose GitHub release has now made one."""
        early = [build for build in builds if build.run == "dev"]
        if hashes := {artifact.sha256 for build in early for artifact in build.files}:
            fields = {"sha256": sorted(hashes | self._released_hashes())}
            files.write_record(self._released, _RELEASED_FORMAT, fields)

    def is_released(self, build: TargetBuild) -> bool:
        """Say whether ``note_released`` was told of these very files."""
        return {artifact.sha256 for artifact in build.files} <= self._released_hashes()

    def _released_hashes(self) -> set[str]:
        record = files.read_record(self._released, _RELEASED_FORMAT) or {}
        return set(record.get("sha256", ()))

    def _all_artifacts(self) -> list[Artifact]:
        return [artifact for build in self.target_builds() for artifact in build.files]

    def _namesakes(self, build: TargetBuild, file: str) -> Iterator[tuple[TargetBuild, Artifact]]:
        """Find a file's name in other builds. A pure wheel is the same on every platform."""
        for other in self.target_builds():
            if other.name != build.name:
                yield from ((other, theirs) for theirs in other.files if theirs.file == file)

    def _refuse_clash(self, build: TargetBuild, ours: Artifact, outdated: Collection[str]) -> None:
        for other, theirs in self._namesakes(build, ours.file):
            if other.name in outdated or not other.finished:
                continue
            cause = f"{build.name} and {other.name} both give {ours.file}"
            if other.variant != build.variant:
                fix = "give each variant its own `name` or `version-suffix`, in an override."
                raise WheelyardError(f"{cause}.", fix)
            if theirs.sha256 != ours.sha256:
                fix = "build both from the same sources. If they still differ, use a platform tag."
                raise WheelyardError(f"{cause}, with differing contents.", fix)

    def _set_aside_if_changed(self, path: Path) -> None:
        """Keep what another tool wrote over one of our files."""
        if not path.is_file():
            return
        sha256 = files.sha256(path)
        if all(known.sha256 != sha256 for known in self._all_artifacts()):
            kept = self.folder / ".changed" / sha256[:12] / path.name
            kept.parent.mkdir(parents=True, exist_ok=True)
            path.replace(kept)
            console.warn(f"{path.name} was changed after it was built. That file is now {kept}")

    def _remove(self, build: TargetBuild, artifact: Artifact) -> None:
        path = self.path(artifact)
        if any(self._namesakes(build, artifact.file)):
            return
        if self._is_intact(artifact):
            path.unlink()
            console.detail(f"removed {self.folder.name}/{path.relative_to(self.folder).as_posix()}")
        elif path.exists():
            console.warn(f"{path} stays, since it was changed after it was built")
        debug_archive(path).unlink(missing_ok=True)

    def _is_intact(self, artifact: Artifact) -> bool:
        path = self.path(artifact)
        return path.is_file() and files.sha256(path) == artifact.sha256

    def _record(self, name: str) -> Path:
        return self._records / f"{name}.batch.json"


def _read(path: Path) -> TargetBuild:
    record = files.read_record(path, FORMAT) or {}
    with contextlib.suppress(KeyError, TypeError):
        artifacts = [Artifact(**fields) for fields in record.pop("files")]
        origin = Origin.of_record(record.pop("origin"))
        build = TargetBuild(**record, origin=origin, files=artifacts)
        # A record may come from another machine, and its names become paths here.
        names = [build.name, *(artifact.file for artifact in artifacts)]
        if all(map(_SAFE_NAME.fullmatch, names)):
            return build
    raise WheelyardError(f"{path} is damaged.", f"delete it, then {_REBUILD}")


def _with_verdicts(artifact: Artifact, earlier: Sequence[Artifact]) -> Artifact:
    """Add the passes of an earlier record of the same bytes. A gate's newer verdict wins."""
    for old in earlier:
        if old.sha256 == artifact.sha256:
            for gate in old.gates:
                if gate not in artifact.gates:
                    artifact = artifact.with_pass_of(old, gate)
    return artifact


def _copy_in(source: Path, destination: Path) -> None:
    """The debug data goes first, so that no wheel is ever beside another build's."""
    debug_archive(destination).unlink(missing_ok=True)
    if debug_archive(source).exists():
        with files.replacing(debug_archive(destination)) as partial:
            shutil.copyfile(debug_archive(source), partial)
    with files.replacing(destination) as partial:
        shutil.copyfile(source, partial)


def distinct(builds: Sequence[TargetBuild], *kinds: str) -> list[Artifact]:
    """Return the builds' files of these kinds, each name once, in the order of the kinds."""
    by_name = {artifact.file: artifact for build in builds for artifact in build.files}
    wanted = [artifact for artifact in by_name.values() if artifact.kind in kinds]
    return sorted(wanted, key=lambda artifact: kinds.index(artifact.kind))
