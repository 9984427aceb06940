"""Takes a published version's wheels back into wheelhouse/, as a release, with no rebuild."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import Version

from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._config.matrix import Target
from wheelyard._core import console, files, git
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError, WheelyardError, bullets
from wheelyard._core.secrets import redact
from wheelyard._publish.destination import LOCAL, Destination, PublishedWheel, open_destination
from wheelyard._publish.relabel import relabel
from wheelyard._release.build_origin import Origin, Promoted
from wheelyard._release.wheelhouse import Artifact, Kind, TargetBuild, Wheelhouse
from wheelyard._wheel import source_record, split_record
from wheelyard._wheel.filenames import commit_time, is_wheel_for, project_of, spelled_version
from wheelyard._wheel.split_record import SplitRecord
from wheelyard._wheel.unpacked import UnpackedWheel, runs_on


@dataclass(frozen=True)
class Promotion:
    """One promotion of ``old_version`` at ``source`` to ``new_version``.

    The versions have no variant's suffix; ``with_suffix`` adds a target's.
    ``name_of`` gives the name of a target's wheels, which only the build backend may know.
    """

    context: Context
    config: Config
    source: str
    old_version: str
    new_version: str
    ignored: Sequence[str]
    with_suffix: Callable[[str, Target], str]
    name_of: Callable[[Target], str]

    def run(self, wheelhouse: Wheelhouse, targets: Sequence[Target]) -> list[TargetBuild]:
        """Fill the wheelhouse for these targets. It changes only once every wheel is ready."""
        settings = self._as_published(targets[0]).settings.publish
        with (
            open_destination(self.context, self.source, settings, to_upload=False) as destination,
            self.context.scratch() as scratch,
        ):
            chosen = []
            problems: list[str] = []
            for target in targets:
                published = self._as_published(target)
                wheels = self._listed(destination, published, self.name_of(published))
                chosen.append((target, self._choose(target, wheels, problems)))
            if problems:
                raise WheelyardError(
                    f"{self.source} does not hold a whole release of {self.old_version}:"
                    + bullets(problems),
                    "check the version, and that its matrix was that of a release.",
                )
            builds = [
                self._build(destination, target, wheels, scratch, wheelhouse)
                for target, wheels in chosen
            ]
            recorded = []
            for position, build in enumerate(builds):
                folders = {wheel.file: scratch / build.name for wheel in build.files}
                outdated = [later.name for later in builds[position + 1 :]]
                recorded.append(wheelhouse.add(build, folders, outdated))
        return recorded

    def _listed(
        self, destination: Destination, published: Target, name: str
    ) -> list[PublishedWheel]:
        version = self.with_suffix(self.old_version, published)
        return destination.wheels_of(published, name, self.old_version, version)

    def _as_published(self, target: Target) -> Target:
        """Return the target as the old version was built. A nightly may have had another name."""
        run = "nightly" if commit_time(self.old_version) else "tag"
        return matrix.target(self.config.during(run), target.platform, target.variant)

    def _choose(
        self, target: Target, wheels: Sequence[PublishedWheel], problems: list[str]
    ) -> dict[PublishedWheel, list[str]]:
        """Return the wheels that a target needs, each with the Pythons that it serves."""
        own = [wheel for wheel in wheels if is_wheel_for(wheel.name, target.platform)]
        chosen: dict[PublishedWheel, list[str]] = {}
        for python in target.pythons():
            fitting = [wheel for wheel in own if runs_on(wheel.name, python)]
            # Of several that fit, such as abi3 wheels, a wheel of that very Python comes first.
            exact = [wheel for wheel in fitting if f"-cp{python.replace('.', '')}-" in wheel.name]
            fitting = exact or fitting
            if len(fitting) == 1:
                chosen.setdefault(fitting[0], []).append(python)
            else:
                found = " and ".join(wheel.name for wheel in fitting) or "no wheel"
                problems.append(f"It has {found} for {target.name} and Python {python}.")
        return chosen

    def _build(
        self,
        destination: Destination,
        target: Target,
        wheels: dict[PublishedWheel, list[str]],
        scratch: Path,
        wheelhouse: Wheelhouse,
    ) -> TargetBuild:
        version = self.with_suffix(self.new_version, target)
        folder = scratch / target.name
        folder.mkdir()
        artifacts = []
        companions: dict[str, Path] = {}
        for wheel, pythons in wheels.items():
            old = self._download(wheel, folder)
            self._refuse_unfinished(old, wheelhouse)
            before = split_record.of_wheel(old) or SplitRecord()
            file = self._relabelled(target, old, version, self._new_name(target, old))
            after = split_record.of_wheel(file) or SplitRecord()
            for companion, renamed in zip(before.companions, after.companions, strict=True):
                name = companion.file_name(spelled_version(old.name))
                if name not in companions:
                    found = self._download(self._companion(destination, target, name), folder)
                    new_name = None if renamed == companion else renamed.name
                    companions[name] = self._relabelled(target, found, version, new_name)
            artifacts.append(_artifact("wheel", file, pythons))
        companion_artifacts = [_artifact("companion", file, []) for file in companions.values()]
        if target.makes_sdist or target.settings.archive:
            console.warn(f"only wheels are promoted, so {target.name} has no sdist or tool archive")
        commit = next(iter(wheels)).commit or self._commit_by_time()
        origin = Origin(commit=commit, promoted=Promoted(redact(self.source), self.old_version))
        return TargetBuild(
            target.platform.name,
            target.variant,
            run="tag",
            base_version=self.new_version,
            version=version,
            origin=origin,
            files=[*companion_artifacts, *artifacts],
        )

    def _companion(self, destination: Destination, target: Target, file: str) -> PublishedWheel:
        published = self._as_published(target)
        for wheel in self._listed(destination, published, project_of(file)):
            if wheel.name == file:
                return wheel
        raise WheelyardError(
            f"{self.source} lacks the companion {file}.", "promote another version."
        )

    def _download(self, wheel: PublishedWheel, folder: Path) -> Path:
        if Path(wheel.name).name != wheel.name:
            raise WheelyardError(f"{self.source} lists {wheel.name!r}, which is no file's name.")
        file = folder / wheel.name
        wheel.save(file)
        if wheel.sha256 is None:
            console.warn(f"{self.source} lists no SHA-256 for {wheel.name}, so it is not checked")
        elif (found := files.sha256(file)) != wheel.sha256.lower():
            raise WheelyardError(
                f"{self.source} serves {wheel.name} with SHA-256 {found}, not {wheel.sha256}.",
                "find out what changed the file, and promote another version.",
            )
        console.detail(f"took {wheel.name}")
        return file

    def _refuse_unfinished(self, wheel: Path, wheelhouse: Wheelhouse) -> None:
        """Fail unless the build's record or the wheel says that it is a clean build of a commit."""
        is_clean = _was_built_clean(wheel, wheelhouse)
        if is_clean is None:
            is_clean = source_record.is_clean(wheel)
        fix = "publish a nightly from a clean checkout and promote that, or build the release anew."
        if is_clean is False:
            cause = f"{wheel.name} was built from uncommitted work, or with --incremental."
            raise WheelyardError(cause, fix)
        # `local` takes unfinished work, and before 0.2.0 so did every destination of a nightly.
        if is_clean is None and (commit_time(self.old_version) or self.source == LOCAL):
            cause = f"{wheel.name} does not record that it was built from committed work."
            raise WheelyardError(cause, f"put the wheelhouse/ that it was built in here, or {fix}")

    def _new_name(self, target: Target, file: Path) -> str | None:
        """Return the name that the release gives a wheel, if that is another."""
        name = self.name_of(target)
        return None if canonicalize_name(name) == project_of(file.name) else name

    def _relabelled(self, target: Target, file: Path, version: str, name: str | None) -> Path:
        """Return the wheel under its new version and name. If neither changes, no byte does."""
        companion = None
        record = split_record.of_wheel(file)
        if record and record.required:
            configured = target.settings.split and target.settings.split.name
            companion = configured or split_record.default_name(name or project_of(file.name))
            if companion == record.required[0]:
                companion = None
        if not (name or companion) and Version(version) == Version(spelled_version(file.name)):
            return file
        with self.context.scratch() as scratch:
            unpacked = UnpackedWheel.unpack(file, scratch)
            relabel(unpacked, name, version, self.ignored, companion)
            budget = min(target.settings_for(python).max_size for python in target.pythons())
            return unpacked.pack(file.parent, budget)

    def _commit_by_time(self) -> str | None:
        """Return the commit whose time is in a nightly's version, if only one commit has it."""
        time = commit_time(self.old_version)
        if time is None:
            return None
        command = ["git", "log", "--all", "--format=%ct %H"]
        try:
            log = self.context.runner.ask(command, env=git.env(), cwd=self.config.project)
        except WheelyardError:  # No git, or no repository.
            return None
        prefix = f"{int(time.timestamp())} "
        found = [line.removeprefix(prefix) for line in log.splitlines() if line.startswith(prefix)]
        return found[0] if len(found) == 1 else None


def _was_built_clean(wheel: Path, wheelhouse: Wheelhouse) -> bool | None:
    """Return what wheelhouse/ has recorded of these very bytes, if they were built into it."""
    sha256 = files.sha256(wheel)
    for build in wheelhouse.target_builds():
        origin = build.origin
        if not origin.promoted and any(own.sha256 == sha256 for own in build.wheels):
            return not (origin.uncommitted or origin.incremental or origin.absent)
    return None


def _artifact(kind: Kind, file: Path, pythons: list[str]) -> Artifact:
    return Artifact(kind, file.name, files.sha256(file), file.stat().st_size, pythons)


def release_version(old: str, asked: str | None) -> str:
    """Return the version to release: the one asked for, or else the old one without its `.dev`."""
    parsed = Version(old)
    if asked is None:
        public, _, local = old.partition("+")
        return "+".join(filter(None, [public.partition(".dev")[0], local]))
    if not parsed.is_prerelease and Version(asked) != parsed:
        # Text such as "1.0" is in every binary, so a stale version could not be told from the rest.
        cause = f"{old} is a final version, and only a pre-release or a nightly can get another."
        raise UsageError(cause, "leave --as out, or build the new version.")
    return asked
