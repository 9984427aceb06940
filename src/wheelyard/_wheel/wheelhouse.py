"""``wheelhouse/``: the finished wheels, and hidden records of how they were made and checked."""

import contextlib
import dataclasses
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from wheelyard._util import console, files, locks
from wheelyard._util.errors import WheelyardError

FORMAT = 1
Kind = Literal["wheel", "sdist", "archive"]
_REBUILD = "run `nox -s wheels`."


@dataclass
class Artifact:
    """A finished file. ``gates`` maps each gate that it passed to that check's key."""

    kind: Kind
    file: str
    sha256: str
    size: int
    pythons: list[str] = field(default_factory=list)
    build_requirements: list[str] = field(default_factory=list)
    gates: dict[str, str] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)  # Why PyPI would not take it.


@dataclass
class TargetBuild:
    """The files of one platform and variant. It is unfinished while ``wheels`` runs."""

    platform: str
    variant: str
    finished: bool = False
    run: str = "dev"
    base_version: str = ""
    version: str = ""
    tag: str = ""
    origin: dict[str, Any] = field(default_factory=dict)
    files: list[Artifact] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.platform}-{self.variant}" if self.variant else self.platform

    @property
    def wheels(self) -> list[Artifact]:
        return [one for one in self.files if one.kind == "wheel"]


def debug_archive(wheel: Path) -> Path:
    """Return where a wheel's debug data goes: beside it, but out of reach of ``folder/*``."""
    return wheel.parent / ".debug" / f"{wheel.stem}.tar.zst"


class Wheelhouse:
    """One project's output folder. Files that wheelyard did not put there are left alone."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._records = self.folder / ".wheelyard"
        self.manifest = self._records / "manifest.json"

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out, so that nothing changes between a check and an upload."""
        with locks.hold(self._records / "lock", "wheelhouse/"):
            if not (self.folder / ".gitignore").exists():
                (self.folder / ".gitignore").write_text("*\n")
            for partial in self.folder.glob(".*.partial"):
                partial.unlink()
            yield

    def path(self, wheel: Artifact) -> Path:
        """A tool archive is no distribution, so it is out of reach of ``wheelhouse/*``."""
        return self.folder / (".tools" if wheel.kind == "archive" else "") / wheel.file

    def begin(self, platform: str, variant: str) -> TargetBuild:
        """Mark a batch as unfinished, so that a failed build cannot ship the wheels before it."""
        self.manifest.unlink(missing_ok=True)
        target_build = TargetBuild(platform, variant)
        target_build.files = (self._read(self._record(target_build)) or target_build).files
        self.save(target_build)
        return target_build

    def finish(self, target_build: TargetBuild, made: Sequence[tuple[Artifact, Path]]) -> None:
        """Take each wheel from its folder. An unchanged one keeps the gates that it has passed."""
        earlier, new = target_build.files, [wheel for wheel, _ in made]
        for wheel in new:
            self._refuse_clash(target_build, wheel)
            if same := next((old for old in earlier if old.sha256 == wheel.sha256), None):
                wheel.gates = same.gates | wheel.gates
                wheel.refusals = same.refusals or wheel.refusals
        target_build.files = [*earlier, *new]  # If this run is killed, the next one knows them all.
        self.save(target_build)
        for wheel, folder in made:
            if not self._intact(wheel):
                _place(folder / wheel.file, self.path(wheel))
        for old in earlier:
            if all(old.file != wheel.file for wheel in new):
                self._remove(target_build, old)
        target_build.files, target_build.finished = new, True
        self.save(target_build)

    def save(self, target_build: TargetBuild) -> None:
        files.write_record(self._record(target_build), FORMAT, dataclasses.asdict(target_build))

    def discard(self, target_build: TargetBuild) -> None:
        """Remove a batch and its wheels."""
        for wheel in target_build.files:
            self._remove(target_build, wheel)
        self._record(target_build).unlink()
        self.manifest.unlink(missing_ok=True)

    def target_builds(self) -> list[TargetBuild]:
        return [b for path in sorted(self._records.glob("*.batch.json")) if (b := self._read(path))]

    def release(self, variants: Sequence[str] = ()) -> list[TargetBuild]:
        """Return what ``wheels`` made, if all of it is there and none of it has changed."""
        target_builds = [
            one for one in self.target_builds() if not variants or one.variant in variants
        ]
        if not target_builds:
            raise WheelyardError(
                f"{self.folder.name}/ holds no wheel that wheelyard made.", _REBUILD
            )
        for target_build in target_builds:
            if not target_build.finished:
                raise WheelyardError(
                    f"The last build for {target_build.name} did not finish.", _REBUILD
                )
            for wheel in target_build.files:
                if not self._intact(wheel):
                    raise WheelyardError(
                        f"{self.path(wheel)} has changed, or is gone, since it was built.",
                        _REBUILD,
                    )
        known = {
            wheel.file for target_build in self.target_builds() for wheel in target_build.files
        }
        for path in sorted(self.folder.glob("[!.]*")):
            if path.name not in known:
                console.warn(
                    f"leaving out {self.folder.name}/{path.name}, which `wheels` did not make"
                )
        return target_builds

    def _namesakes(
        self, target_build: TargetBuild, file: Artifact
    ) -> list[tuple[TargetBuild, Artifact]]:
        """Find the file's name in other batches. A pure wheel is the same on every platform."""
        others = (one for one in self.target_builds() if one.name != target_build.name)
        return [(other, one) for other in others for one in other.files if one.file == file.file]

    def _refuse_clash(self, target_build: TargetBuild, file: Artifact) -> None:
        for other, theirs in self._namesakes(target_build, file):
            if not other.finished:  # Its files are about to be replaced.
                continue
            cause = f"{target_build.name} and {other.name} both give {file.file}"
            if other.variant != target_build.variant:
                fix = "give each variant its own `name` or `version-suffix`, in an override."
                raise WheelyardError(f"{cause}.", fix)
            if theirs.sha256 != file.sha256:
                fix = "build both from the same sources. If they still differ, use a platform tag."
                raise WheelyardError(f"{cause}, with differing contents.", fix)

    def _remove(self, target_build: TargetBuild, file: Artifact) -> None:
        if not self._namesakes(target_build, file):
            self.path(file).unlink(missing_ok=True)
            debug_archive(self.path(file)).unlink(missing_ok=True)

    def _intact(self, wheel: Artifact) -> bool:
        return self.path(wheel).is_file() and files.sha256(self.path(wheel)) == wheel.sha256

    def _record(self, target_build: TargetBuild) -> Path:
        return self._records / f"{target_build.name}.batch.json"

    def _read(self, path: Path) -> TargetBuild | None:
        if not path.exists():
            return None
        record = files.read_record(path, FORMAT) or {}
        with contextlib.suppress(KeyError, TypeError):
            wheels = [Artifact(**one) for one in record.pop("files")]
            target_build = TargetBuild(**record, files=wheels)
            names = [target_build.name, *(wheel.file for wheel in wheels)]
            if all(re.fullmatch(r"\w[\w.+!-]*", name) for name in names):
                return target_build
        raise WheelyardError(f"{path} is damaged.", f"delete it, then {_REBUILD}")


def _place(built: Path, placed: Path) -> None:
    """Copy a file in, after its debug data."""
    debug_archive(placed).unlink(missing_ok=True)
    for source, copy in ((debug_archive(built), debug_archive(placed)), (built, placed)):
        if source.exists():
            with files.replacing(copy) as partial:
                shutil.copyfile(source, partial)


def distinct(target_builds: Sequence[TargetBuild], *kinds: str) -> list[Artifact]:
    """Return the batches' files of these kinds, each name once, in the order of the kinds."""
    found = {
        one.file: one
        for kind in kinds
        for b in target_builds
        for one in b.files
        if one.kind == kind
    }
    return list(found.values())
