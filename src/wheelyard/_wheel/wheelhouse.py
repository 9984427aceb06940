"""``wheelhouse/``: the finished wheels, and hidden records of how they were made and checked."""

import contextlib
import dataclasses
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wheelyard._core import console, files, locks
from wheelyard._core.errors import WheelyardError

FORMAT = 1
_REBUILD = "run `nox -s wheels`."


@dataclass
class Wheel:
    """A finished wheel. ``gates`` maps each gate that it passed to that check's key."""

    file: str
    sha256: str
    size: int
    pythons: list[str]
    build_requirements: list[str]
    gates: dict[str, str] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)  # Why PyPI would not take it.


@dataclass
class Batch:
    """The wheels of one platform and variant. It is unfinished while ``wheels`` runs."""

    platform: str
    variant: str
    finished: bool = False
    version: str = ""
    origin: dict[str, Any] = field(default_factory=dict)
    wheels: list[Wheel] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.platform}-{self.variant}" if self.variant else self.platform


def debug_archive(wheel: Path) -> Path:
    """Return where a wheel's debug data goes: beside it, but out of reach of ``folder/*``."""
    return wheel.parent / ".debug" / f"{wheel.stem}.tar.zst"


class Wheelhouse:
    """One project's output folder. Files that wheelyard did not put there are left alone."""

    def __init__(self, root: Path) -> None:
        self.folder = root / "wheelhouse"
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

    def path(self, wheel: Wheel) -> Path:
        return self.folder / wheel.file

    def begin(self, platform: str, variant: str) -> Batch:
        """Mark a batch as unfinished, so that a failed build cannot ship the wheels before it."""
        self.manifest.unlink(missing_ok=True)
        batch = Batch(platform, variant)
        batch.wheels = (self._read(self._record(batch)) or batch).wheels
        self.save(batch)
        return batch

    def finish(self, batch: Batch, made: Sequence[tuple[Wheel, Path]]) -> None:
        """Take each wheel from its folder. An unchanged one keeps the gates that it has passed."""
        taken = {
            w.file: other
            for other in self.batches()
            if other.name != batch.name
            for w in other.wheels
        }
        earlier, new = batch.wheels, [wheel for wheel, _ in made]
        for wheel in new:
            if wheel.file in taken:
                raise WheelyardError(
                    f"{batch.name} and {taken[wheel.file].name} both give {wheel.file}.",
                    "give each variant its own `name` or `version-suffix`, in an override.",
                )
            wheel.gates = next((old.gates for old in earlier if old.sha256 == wheel.sha256), {})
        batch.wheels = [*earlier, *new]  # If this run is killed, the next one knows them all.
        self.save(batch)
        for wheel, folder in made:
            built, placed = folder / wheel.file, self.path(wheel)
            if not self._intact(wheel):
                debug_archive(placed).unlink(missing_ok=True)
                for source, copy in (
                    (debug_archive(built), debug_archive(placed)),
                    (built, placed),
                ):
                    if source.exists():
                        with files.replacing(copy) as partial:
                            shutil.copyfile(source, partial)
        for old in earlier:
            if all(old.file != wheel.file for wheel in new):
                self._remove(old)
        batch.wheels, batch.finished = new, True
        self.save(batch)

    def save(self, batch: Batch) -> None:
        files.write_record(self._record(batch), FORMAT, dataclasses.asdict(batch))

    def discard(self, batch: Batch) -> None:
        """Remove a batch and its wheels."""
        for wheel in batch.wheels:
            self._remove(wheel)
        self._record(batch).unlink()
        self.manifest.unlink(missing_ok=True)

    def batches(self) -> list[Batch]:
        return [b for path in sorted(self._records.glob("*.batch.json")) if (b := self._read(path))]

    def release(self) -> list[Batch]:
        """Return what ``wheels`` made, if all of it is there and none of it has changed."""
        batches = self.batches()
        if not batches:
            raise WheelyardError("wheelhouse/ holds no wheel that wheelyard made.", _REBUILD)
        for batch in batches:
            if not batch.finished:
                raise WheelyardError(f"The last build for {batch.name} did not finish.", _REBUILD)
            for wheel in batch.wheels:
                if not self._intact(wheel):
                    raise WheelyardError(
                        f"wheelhouse/{wheel.file} has changed, or is gone, since it was built.",
                        _REBUILD,
                    )
        known = {wheel.file for batch in batches for wheel in batch.wheels}
        for path in sorted(self.folder.glob("[!.]*")):
            if path.name not in known:
                console.warn(f"leaving out wheelhouse/{path.name}, which `wheels` did not make")
        return batches

    def _remove(self, wheel: Wheel) -> None:
        self.path(wheel).unlink(missing_ok=True)
        debug_archive(self.path(wheel)).unlink(missing_ok=True)

    def _intact(self, wheel: Wheel) -> bool:
        return self.path(wheel).is_file() and files.sha256(self.path(wheel)) == wheel.sha256

    def _record(self, batch: Batch) -> Path:
        return self._records / f"{batch.name}.batch.json"

    def _read(self, path: Path) -> Batch | None:
        if not path.exists():
            return None
        record = files.read_record(path, FORMAT) or {}
        with contextlib.suppress(KeyError, TypeError):
            wheels = [Wheel(**one) for one in record.pop("wheels")]
            if all(Path(wheel.file).name == wheel.file for wheel in wheels):
                return Batch(**record, wheels=wheels)
        raise WheelyardError(f"{path} is damaged.", f"delete it, then {_REBUILD}")
