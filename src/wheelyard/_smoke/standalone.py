"""Smoke-tests wheels that were built elsewhere, on the platforms and Pythons that they name."""

from collections.abc import Sequence
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import InvalidVersion

from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._release.wheelhouse import debug_archive
from wheelyard._smoke import smoke_test
from wheelyard._smoke.scenario_passes import ScenarioPasses
from wheelyard._systems import platforms
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain import inventory, python
from wheelyard._wheel import archive, split_record
from wheelyard._wheel.archive import BadWheelError
from wheelyard._wheel.unpacked import runs_on

_EVERY_PYTHON = [f"3.{minor}{threading}" for threading in ("", "t") for minor in range(9, 30)]


def run(
    context: Context, config: Config, wheels: Sequence[Path], pythons: Sequence[str], variant: str
) -> None:
    """Test each wheel with the settings in ``config``. Nothing runs unless all of them can."""
    planned = []
    for wheel in wheels:
        platform = _platform_of(wheel)
        if split_record.is_companion(wheel):
            continue  # It is installed with each wheel that needs it.
        split_record.companions_beside(wheel)
        target = Target(config, platform, variant, config.settings(platform.name, variant))
        smoke_test.check_settings(target)
        planned.append((wheel, target, _pythons_for(context, target, wheel, pythons)))
    if not planned:
        raise UsageError("A companion cannot be tested alone.", "name the wheel that requires it.")
    if not any(versions for _, _, versions in planned):
        raise UsageError(
            f"None of these wheels runs on Python {', '.join(pythons)}.", "leave --python out."
        )
    passes = ScenarioPasses()
    for wheel, target, versions in planned:
        if not versions:
            console.say(f"{wheel.name} is left out by --python.")
            continue
        console.say(f"{wheel.name}, on Python {', '.join(versions)}")
        debug = debug_archive(wheel)
        smoke_test.check_wheel(context, target, versions, wheel.absolute(), debug, passes=passes)


def _platform_of(wheel: Path) -> Platform:
    try:
        tags = {tag.platform for tag in parse_wheel_filename(wheel.name)[3]}
    except (InvalidWheelFilename, InvalidVersion) as error:
        raise BadWheelError(wheel, error, fix="give it the name that it was built with.") from None
    if "any" in tags:
        return platforms.host()
    for platform in (platforms.host(), *platforms.PLATFORMS.values()):
        if not platform.can_run_here:
            continue
        if any(smoke_test.guards_of(platform).can_install(platform, tag) for tag in tags):
            return platform
    raise UsageError(
        f"{wheel.name} is for {', '.join(sorted(tags))}, which the smoke test cannot run on"
        f" {platforms.host().name}.",
        "test it on such a machine. `wheelyard audit` reads any wheel here.",
    )


def _pythons_for(context: Context, target: Target, wheel: Path, asked: Sequence[str]) -> list[str]:
    """Take those asked for, else those of the table, else the oldest other one that fits."""
    requires_python = _requires_python(wheel)

    def fits(version: str) -> bool:
        is_allowed = target.platform.has_python(version) and matrix.admits(requires_python, version)
        return is_allowed and runs_on(wheel.name, version)

    def is_locked(version: str) -> bool:
        return not inventory.missing(context.root, python.env_specs(version, target.platform))

    wanted = asked or target.settings.pythons or matrix.DEFAULT_PYTHONS
    chosen = [version for version in _EVERY_PYTHON if version in wanted and fits(version)]
    if chosen or asked:
        return chosen
    possible = [version for version in _EVERY_PYTHON if fits(version) and is_locked(version)]
    if not possible:
        raise UsageError(
            f"{wheel.name} admits no Python that wheelyard has a lock for.",
            "check its tags and its Requires-Python. The smoke test runs CPython 3.9 and later.",
        )
    return possible[:1]


def _requires_python(wheel: Path) -> SpecifierSet:
    text = str(archive.metadata_of(wheel).get("Requires-Python", ""))
    try:
        return SpecifierSet(text)
    except InvalidSpecifier:
        cause = f'its Requires-Python, "{text}", is not a version range'
        raise BadWheelError(wheel, cause, fix="correct the project's requires-python.") from None
