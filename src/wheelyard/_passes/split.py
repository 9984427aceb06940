"""Moves the large binaries that the Pythons' wheels share into companion wheels."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from packaging.utils import canonicalize_name

from wheelyard._config import changes, matrix
from wheelyard._config.matrix import Target
from wheelyard._config.model import Settings
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._passes.kinds import SetPass, WheelSet


class SplitWheels(SetPass):
    note = "the split into companions"

    def is_wanted(self, settings: Settings) -> bool:
        return settings.split is not None

    def inputs(self, settings: Settings) -> Mapping[str, object]:
        return {
            "split": settings.split and changes.from_defaults(settings.split),
            "budget": settings.max_size,
            "platforms": settings.platforms,
            "has variants": bool(settings.variants),
        }

    def check(self, target: Target) -> None:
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

    def run(self, context: Context, settings: Settings, given: WheelSet, folder: Path) -> WheelSet:
        from wheelyard._split.split import Splitting  # It is slow to import.

        assert settings.split is not None
        at_least = settings.split.companions
        with context.scratch() as scratch:
            splitting = Splitting(context, given.wheels, settings, scratch)
            if splitting.needed > at_least and len(settings.platforms) > 1:
                raise UsageError(
                    f"{given.wheels[0].name} needs {splitting.needed} companions to stay under the"
                    " size limit, and the wheels of the other platforms must require as many.",
                    f"set tool.wheelyard.split.companions = {splitting.needed}. Nothing is"
                    " compiled again.",
                )
            if not (splitting.needed or at_least):
                folder.mkdir(parents=True, exist_ok=True)
                return WheelSet([shutil.copyfile(w, folder / w.name) for w in given.wheels])
            result = splitting.write(folder)
        return WheelSet([result.wheels[wheel] for wheel in given.wheels], result.companions)


PASS = SplitWheels()
