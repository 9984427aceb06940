"""Splits any wheels, with no config and outside the pipeline."""

import collections
import filecmp
from collections.abc import Sequence
from pathlib import Path

from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import InvalidVersion

from wheelyard._config.model import Settings
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._passes import table
from wheelyard._passes.kinds import WheelSet
from wheelyard._passes.standalone.outputs import Outputs
from wheelyard._split.machines import machine_of, share_companions
from wheelyard._wheel import split_record
from wheelyard._wheel.archive import BadWheelError


def run(context: Context, wheels: Sequence[Path], folder: Path, settings: Settings) -> list[Path]:
    """Write the results into ``folder``, companions first. If one cannot be written, none is."""
    outputs = Outputs(folder, wheels, settings.max_size)
    releases = _by_release(wheels)
    if settings.split and settings.split.name and len({name for name, _ in releases}) > 1:
        raise UsageError("--name is for the wheels of one project.", "split each by itself.")
    _refuse_unsupported(wheels, settings)
    with context.scratch() as scratch:
        results = []
        for number, release in enumerate(releases.values()):
            result = WheelSet(release)
            for name, set_pass in table.set_passes(settings).items():
                result = set_pass.run(context, settings, result, scratch / str(number) / name)
            _refuse_to_break_others(folder, result)
            results += [*result.companions, *result.wheels]
        for file in results:
            outputs.check(file)
        written = [outputs.put(file, file) for file in results]
    before = sum(wheel.stat().st_size for wheel in wheels)
    after = sum(file.stat().st_size for file in written)
    console.detail(f"{before:,} bytes -> {after:,} bytes in all")
    return written


def _refuse_unsupported(wheels: Sequence[Path], settings: Settings) -> None:
    """Refuse the flags that would do nothing, since no wheel is for a system with stand-ins."""
    if not settings.split or any(machine_of(parse_wheel_filename(w.name)[3]) for w in wheels):
        return
    for flag, value in (("--name", settings.split.name), ("--keep", settings.split.keep)):
        if value:
            raise UsageError(
                f"split cannot honour {flag}, since none of these wheels is for a system whose"
                " wheels it splits.",
                f"give the release's wheels for Linux, macOS or Windows too, or leave out {flag}.",
            )


def _by_release(wheels: Sequence[Path]) -> dict[tuple[str, str], list[Path]]:
    releases: dict[tuple[str, str], list[Path]] = collections.defaultdict(list)
    for wheel in wheels:
        try:
            name, version, _, _ = parse_wheel_filename(wheel.name)
        except (InvalidWheelFilename, InvalidVersion) as error:
            raise BadWheelError(wheel, error) from None
        if wheel.name in (earlier.name for earlier in releases[name, str(version)]):
            raise UsageError(f"Two of these wheels are named {wheel.name}.", "give only one.")
        releases[name, str(version)].append(wheel)
    return releases


def _refuse_to_break_others(folder: Path, result: WheelSet) -> None:
    """Refuse a new companion that would replace or hide one that an earlier run's wheel needs.

    An installer takes the best companion for the machine, whichever wheel asks for it.
    """
    ours = {file.name for file in result.wheels}
    name, version, *_ = min(ours).split("-")
    for other in sorted(folder.glob(f"{name}-{version}-*.whl")):
        record = None if other.name in ours else split_record.of_wheel(other)
        for companion in record.companions if record else ():
            needed = folder / companion.file_name(version)
            if any(_takes_the_place_of(new, needed) for new in result.companions):
                raise UsageError(
                    f"{other} needs {needed.name}, and this run's companion would take its place.",
                    "split the wheels of all Pythons in one run, those for every glibc too.",
                )


def _takes_the_place_of(new: Path, old: Path) -> bool:
    if new.name == old.name:
        return old.is_file() and not filecmp.cmp(old, new, shallow=False)
    new_name, _, _, new_tags = parse_wheel_filename(new.name)
    old_name, _, _, old_tags = parse_wheel_filename(old.name)
    return new_name == old_name and share_companions(new_tags, old_tags)
