"""Splits one target's repaired wheels, as one entry of the store."""

import dataclasses
import shutil
from collections.abc import Sequence
from pathlib import Path

from packaging.utils import canonicalize_name

from wheelyard._build.inputs import BuildInputs, CacheSlot
from wheelyard._config import changes, matrix
from wheelyard._config.matrix import Target
from wheelyard._core import files, own_code
from wheelyard._core.errors import UsageError
from wheelyard._core.store import Entry, Facts
from wheelyard._release.wheelhouse import Artifact, TargetBuild, debug_archive


def check(target: Target) -> None:
    """Refuse one companion's name for two distributions, whose files would be mixed up."""
    split = target.settings.split
    if not (split and split.name):
        return
    for other in matrix.whole(target.config, [target.platform]):
        theirs = other.settings.split and other.settings.split.name
        is_namesake = theirs and canonicalize_name(theirs) == canonicalize_name(split.name)
        if is_namesake and other.distribution != target.distribution:
            raise UsageError(
                f"{target.name} and {other.name} would both have the companion {split.name}.",
                "leave split.name out, or give each variant its own in an override.",
            )


class SplitWheels:
    """``wheels`` are the entries of the whole wheels, one for each Python that needs its own."""

    def __init__(self, build_inputs: BuildInputs, wheels: Sequence[Entry]) -> None:
        self._context = build_inputs.context
        self._target = target = build_inputs.target
        self._wheels = wheels
        limit = min(target.settings_for(python).max_size for python in target.pythons())
        self._settings = dataclasses.replace(target.settings, max_size=limit)
        assert self._settings.split is not None
        self._split = self._settings.split
        inputs = {
            "wheels": [entry.facts["sha256"] for entry in wheels],
            "code": own_code.digest(__name__),
            "compiler": build_inputs.compiler.build_key,
            "split": changes.from_defaults(self._split),
            "budget": limit,
            "platforms": target.config.base.platforms,
        }
        self.slot: CacheSlot = build_inputs.cache_slot("split", inputs)

    def make(self) -> Entry:
        return self.slot.fill(self._make)

    def _make(self, folder: Path) -> Facts:
        from wheelyard._split.split import Splitting  # It is slow to import.

        inputs = [entry.path / entry.facts["file"] for entry in self._wheels]
        with self._context.scratch() as scratch:
            splitting = Splitting(self._context, inputs, self._settings, scratch)
            self._refuse_to_differ_from_other_platforms(splitting.needed)
            result = splitting.write(folder)
        for whole, wheel in result.wheels.items():
            if debug_archive(whole).exists():
                debug_archive(wheel).parent.mkdir(exist_ok=True)
                shutil.copyfile(debug_archive(whole), debug_archive(wheel))
        made = [*result.companions, *result.wheels.values()]
        return {
            "companions": [file.name for file in result.companions],
            "hashes": {file.name: files.sha256(file) for file in made},
        }

    def _refuse_to_differ_from_other_platforms(self, needed: int) -> None:
        if needed > self._split.companions and len(self._target.config.base.platforms) > 1:
            raise UsageError(
                f"{self._target.name} needs {needed} companions to stay under the size limit, and"
                " the wheels of the other platforms must require as many.",
                f"set tool.wheelyard.split.companions = {needed}. Nothing is compiled again.",
            )


def applied(entry: Entry, build: TargetBuild) -> TargetBuild:
    """Return a build as it is after the split, with its companions first."""
    hashes = entry.facts["hashes"]
    companions = [Artifact("companion", name, "", 0) for name in entry.facts["companions"]]
    artifacts = []
    for artifact in [*companions, *build.files]:
        if artifact.file in hashes:
            size = (entry.path / artifact.file).stat().st_size
            artifact = dataclasses.replace(artifact, sha256=hashes[artifact.file], size=size)
        artifacts.append(artifact)
    return dataclasses.replace(build, files=artifacts)
