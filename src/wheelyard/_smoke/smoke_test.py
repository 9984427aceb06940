"""The steps of a smoke test, in order."""

import contextlib
import dataclasses
import functools
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import parse_wheel_filename

from wheelyard._config.matrix import Target
from wheelyard._config.model import Settings
from wheelyard._core import files, own_code
from wheelyard._core.context import Context
from wheelyard._core.store import Inputs
from wheelyard._release.wheelhouse import Artifact
from wheelyard._smoke import passing_over, programs, project_files, requirements, startup
from wheelyard._smoke.extras import WheelExtras
from wheelyard._smoke.install import Installer
from wheelyard._smoke.installed import InstalledWheel, files_in_record
from wheelyard._smoke.loading import Loads
from wheelyard._smoke.scenario_passes import ScenarioPasses
from wheelyard._smoke.surroundings import Surroundings
from wheelyard._smoke.test_env import PLAIN, Scenario, SmokeStep, TestEnv
from wheelyard._systems import protocol
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain.python import Python, Venv
from wheelyard._wheel import tool_archive
from wheelyard._wheel.split_record import MOVED_SUFFIX

# Folders of a test. The copied files must not replace the wheel's, so the import has none.
_WORK = "work"
_EMPTY = "empty"
_SCRATCH = "scratch"  # For programs, which may write files where they are started.
_IMPORT = (
    "import importlib, os, sys; [importlib.import_module(name) for name in sys.argv[1:]];"
    ' open(os.environ["WHEELYARD_REPORT"], "w").close()'
)


@dataclass(frozen=True)
class InstalledTest:
    """A wheel in a new virtual environment, ready for the steps."""

    env: TestEnv
    venv: Venv
    installer: Installer
    import_step: SmokeStep


def guards_of(platform: Platform) -> type[TestEnv]:
    """Return how a platform's system runs the steps."""
    return protocol.of(platform).guards


def inputs(target: Target, settings: Settings) -> Inputs:
    """Return all that the outcome depends on, apart from the file. Every machine agrees on it."""
    project = target.config.project
    smoke = settings.smoke
    repair = settings.repair
    copied = project_files.needed_files(project, smoke.files)
    has_modes = guards_of(target.platform).has_executable_bit
    executables = project_files.executables(project, copied) if has_modes else []
    return {
        "code": own_code.digest("wheelyard._smoke"),  # A new guard applies to old wheels too.
        "import": settings.import_,
        "system": guards_of(target.platform).inputs(settings),
        "archive": settings.archive and settings.archive.run,
        "repair": [repair.exclude, dict(repair.provided_by), repair.sdk],
        "settings": dataclasses.asdict(dataclasses.replace(smoke, device=None)),  # It has a gate.
        "files": {name.as_posix(): files.text_sha256(project / name) for name in copied},
        "executables": [name.as_posix() for name in executables],
        "waivers": [[waiver.rule, waiver.member] for waiver in passing_over.waivers(settings)],
        "groups": requirements.of_groups(target.config, smoke.groups),
        "requirements": requirements.read_files(project, smoke.requirements_files),
    }


def has_sandbox(context: Context, target: Target) -> bool:
    """Say whether this machine can test the target's files, and would do so in a sandbox."""
    platform = target.platform
    return platform.can_run_here and guards_of(platform).has_sandbox(context)


def check_settings(target: Target) -> None:
    """Refuse what could never run, before any time is spent on a build."""
    checked = []
    for python in target.pythons():
        smoke = target.settings_for(python).smoke
        if smoke in checked:  # Most Pythons share one table.
            continue
        checked.append(smoke)
        project_files.needed_files(target.config.project, smoke.files)
        requirements.of_groups(target.config, smoke.groups)
        requirements.read_files(target.config.project, smoke.requirements_files)


def run(
    context: Context,
    target: Target,
    artifact: Artifact,
    file: Path,
    debug: Path,
    *,
    only_import: bool = False,
    passes: ScenarioPasses | None = None,
) -> None:
    """Test a wheel or a tool archive. An sdist was built, and a companion goes with its wheel."""
    if artifact.kind == "wheel":
        pythons = artifact.pythons
        check_wheel(context, target, pythons, file, debug, only_import=only_import, passes=passes)
    elif artifact.kind == "archive":
        _check_archive(context, target, file, debug)


def check_wheel(
    context: Context,
    target: Target,
    pythons: Sequence[str],
    wheel: Path,
    debug: Path,
    *,
    only_import: bool = False,
    passes: ScenarioPasses | None = None,
) -> None:
    """Test a wheel on each Python, and on the first of them in each harder scenario too.

    ``passes`` knows the wheels that have been through those scenarios before it.
    """
    passes = passes or ScenarioPasses()
    for version in pythons:
        with installed(context, target, version, wheel, debug) as test:
            if version == pythons[0]:
                test.env.say_what_lacks()
            test.env.check(test.import_step)
            if only_import:
                continue
            around, loads = _check_the_rest(test)
            if version == pythons[0] and test.env.installed.binaries:
                check = functools.partial(_check_scenarios, test.env, test.import_step, loads)
                conditions = {
                    **inputs(target, test.env.settings),
                    "tags": test.env.installed.platform_tags,  # They name the oldest system.
                }
                passes.check_once(wheel, around, conditions, check)


@contextlib.contextmanager
def installed(
    context: Context,
    target: Target,
    python: str,
    wheel: Path,
    debug: Path,
    *,
    with_device: bool = False,
) -> Iterator[InstalledTest]:
    """Install a wheel and its dependencies, in a folder that is gone afterwards."""
    settings = target.settings_for(python)
    platform = target.platform
    with _test_folder(context, target, settings) as folder:
        venv = Venv.create(context, Python(context, python, platform), folder / "venv")
        installer = Installer(target, settings, venv, wheel)
        installer.run_before(folder, folder / _WORK)
        own_files = []
        for dist_info in installer.install_wheel():
            own_files += files_in_record(dist_info)
        contents = InstalledWheel(own_files, debug, _platform_tags(wheel))
        test_env = guards_of(platform)(
            context, platform, settings, folder, contents, venv, with_device=with_device
        )
        yield InstalledTest(test_env, venv, installer, _prepare_import(test_env, venv))


def _check_the_rest(test: InstalledTest) -> tuple[Surroundings, Sequence[SmokeStep]]:
    """Run all that follows the import. Return what the binaries load, and a step for each."""
    folder = test.env.folder
    scripts = [
        file
        for file in test.env.installed.files
        if file.parent == test.venv.bin and file.suffix != MOVED_SUFFIX
    ]
    programs.start_scripts(test.env, scripts, folder / _EMPTY)
    test.installer.install_test_requirements()
    run_commands(test.env, test.env.settings.smoke.run)
    around = Surroundings(test.env, test.venv.site)
    extras = WheelExtras(test.installer, folder / "extras")
    loads = Loads(test.env, around, test.venv, extras, folder / _EMPTY)
    loads.load_the_rest()
    # These come last: a library that works in a program may still fail beside the package.
    (folder / _SCRATCH).mkdir()
    programs.start_the_rest(test.env, around, scripts, folder / _SCRATCH)
    return around, loads.passed


def _check_scenarios(test_env: TestEnv, import_step: SmokeStep, loads: Sequence[SmokeStep]) -> None:
    for entering in test_env.scenarios():
        with entering as scenario:
            test_env.check(import_step, scenario)
            run_commands(test_env, test_env.settings.smoke.run, scenario)
            for step in loads:
                test_env.check(step, scenario)


def _check_archive(context: Context, target: Target, file: Path, debug: Path) -> None:
    """Unpack a tool archive elsewhere, start its programs, and run its commands."""
    settings = target.settings
    with _test_folder(context, target, settings) as folder:
        tool_archive.unpack(file, folder / "tool")
        unpacked = sorted(path for path in (folder / "tool").rglob("*") if path.is_file())
        contents = InstalledWheel(unpacked, debug)
        env_class = guards_of(target.platform)
        test_env = env_class(context, target.platform, settings, folder, contents, None)
        test_env.say_what_lacks()

        tools = [binary.path for binary in contents.binaries if binary.is_program]
        programs.start_scripts(test_env, tools, folder / _EMPTY)
        if settings.archive:
            run_commands(test_env, settings.archive.run)
        for entering in test_env.scenarios():
            with entering as scenario:
                programs.start_scripts(test_env, tools, folder / _EMPTY, scenario)


@contextlib.contextmanager
def _test_folder(context: Context, target: Target, settings: Settings) -> Iterator[Path]:
    """Yield a new folder outside the checkout, with ``smoke.files`` copied in."""
    in_checkout = Path(tempfile.gettempdir()).resolve().is_relative_to(context.root)
    parent = "/tmp" if in_checkout and Path("/tmp").is_dir() else None
    with tempfile.TemporaryDirectory(prefix="wy-smoke-", dir=parent) as name:
        folder = Path(name).resolve()
        (folder / _EMPTY).mkdir()
        (folder / _WORK).mkdir()
        project_files.copy(target.config.project, settings.smoke.files, folder / _WORK)
        yield folder


def _platform_tags(wheel: Path) -> list[str]:
    _, _, _, tags = parse_wheel_filename(wheel.name)
    return sorted({tag.platform for tag in tags})


def _prepare_import(test_env: TestEnv, venv: Venv) -> SmokeStep:
    """Install the hooks, and return the step that imports the wheel's modules."""
    if test_env.settings.import_:
        modules = [test_env.settings.import_]
    else:
        modules = test_env.installed.top_level_modules(venv.site)
    startup.install(venv)
    test_env.env["WHEELYARD_MODULES"] = " ".join(modules)
    fix = "put what the import needs into the wheel, or declare it as a dependency."
    if name := test_env.settings.name:
        fix += f" This wheel is renamed, so importlib.metadata knows it only as {name}."
    return SmokeStep(
        f"import {', '.join(modules) or 'nothing (the wheel has no module)'}",
        [str(venv.interpreter), "-c", _IMPORT, *modules],
        test_env.folder / _EMPTY,
        fix,
        must_report=True,
    )


def run_commands(test_env: TestEnv, commands: Sequence[str], scenario: Scenario = PLAIN) -> None:
    fix = "correct the wheel. A file that the command reads goes in smoke.files."
    for command in commands:
        test_env.check(
            SmokeStep(command, shlex.split(command), test_env.folder / _WORK, fix), scenario
        )
