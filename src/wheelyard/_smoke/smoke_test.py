"""The steps of a smoke test, in order."""

import contextlib
import csv
import dataclasses
import fnmatch
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._config.matrix import Target
from wheelyard._config.model import Settings
from wheelyard._repair import tidy
from wheelyard._smoke.linux import LinuxTestEnv
from wheelyard._smoke.test_env import InstalledWheel, TestEnv
from wheelyard._toolchain import python
from wheelyard._util import console, files
from wheelyard._util.context import Context
from wheelyard._util.errors import CommandError, UsageError, WheelyardError
from wheelyard._util.store import Inputs
from wheelyard._wheel import archive, tool_archive
from wheelyard._wheel.wheelhouse import Artifact

_TEST_ENVS = {"linux": LinuxTestEnv}
_HOOKS = "_wheelyard_hooks"
_IMPORT = "import importlib, sys; [importlib.import_module(name) for name in sys.argv[1:]]"
_BROKEN_PYTHON = re.compile(r"^Traceback \(most recent call last\)", re.MULTILINE)
_COULD_NOT_START = 126  # From here up, an exit code is the loader's or a signal's.


def inputs(target: Target, settings: Settings) -> Inputs:
    """Return all that the outcome depends on, apart from the file. Every machine agrees on it."""
    project = target.config.project
    listed = needed_files(project, settings.smoke.files)
    return {
        "import": settings.import_,
        "glibc": settings.glibc,
        "archive": settings.archive and settings.archive.run,
        "repair": dataclasses.asdict(settings.repair),
        "settings": dataclasses.asdict(settings.smoke),
        "files": {name.as_posix(): files.text_sha256(project / name) for name in listed},
    }


def run(context: Context, target: Target, artifact: Artifact, file: Path, debug: Path) -> None:
    """Try a wheel or a tool archive. An sdist has been proved by building it."""
    if not target.platform.can_build_here:
        raise WheelyardError(
            f"{artifact.file} has not passed the smoke test, which this machine cannot run.",
            f"run `nox -s smoke` on {target.platform.name}, then gather its wheelhouse/ again.",
        )
    if artifact.kind == "wheel":
        check_wheel(context, target, artifact.pythons, file, debug)
    elif artifact.kind == "archive":
        _try_archive(context, target, file, debug)


def check_wheel(
    context: Context, target: Target, pythons: Sequence[str], wheel: Path, debug: Path
) -> None:
    """Try a wheel on each Python, and on the first of them under each hardship too."""
    for version in pythons:
        settings = target.settings_for(version)
        with _outside(context) as folder:
            venv = python.Venv.create(
                context, python.Python(context, version, target.platform), folder / "venv"
            )
            options = target.install_options()
            dependencies = archive.metadata_of(wheel).get_all("Requires-Dist", [])
            wanted = [*dependencies, *settings.repair.provided_by]
            venv.install("installing the wheel's dependencies", wanted, *options)
            others = set(venv.site.glob("*.dist-info"))
            venv.install(
                "installing the wheel", [wheel.as_uri()], "--no-deps", "--no-cache", *options
            )
            (info,) = set(venv.site.glob("*.dist-info")) - others
            installed = _installed(info)
            hard = version == pythons[0] and any(map(formats.read, installed))
            installed_wheel = InstalledWheel(
                installed, debug, hard and _wants_second_llvm(settings, installed)
            )
            test_env = _open_test_env(context, target, settings, folder, installed_wheel, venv)
            _try_installed(test_env, target, venv, hard=hard)


def _try_archive(context: Context, target: Target, file: Path, debug: Path) -> None:
    """Unpack a tool archive elsewhere, start its programs, and run its commands."""
    settings = target.settings
    with _outside(context) as folder:
        tool_archive.unpack(file, folder / "tool")
        unpacked = sorted(path for path in (folder / "tool").rglob("*") if path.is_file())
        binaries = filter(None, map(formats.read, unpacked))
        programs = [binary.path for binary in binaries if binary.is_program]
        test_env = _open_test_env(
            context, target, settings, folder, InstalledWheel(unpacked, debug), None
        )
        _start_programs(test_env, programs)
        _copy_files(test_env, target)
        _run_commands(test_env, settings.archive.run if settings.archive else ())
        for scenario in test_env.scenarios():
            with scenario:
                _start_programs(test_env, programs)


def _try_installed(test_env: TestEnv, target: Target, venv: python.Venv, *, hard: bool) -> None:
    settings, installed = test_env.settings, test_env.installed_wheel.files
    modules = [settings.import_] if settings.import_ else _top_modules(venv.site, installed)
    shutil.copyfile(Path(__file__).with_name("hooks.py"), venv.site / f"{_HOOKS}.py")
    (venv.site / f"{_HOOKS}.pth").write_text(f"import {_HOOKS}\n")
    test_env.env |= {"PYTEST_PLUGINS": _HOOKS, "WHEELYARD_MODULES": " ".join(modules)}

    def import_it() -> None:
        fix = "put what the import needs into the wheel, or declare it as a dependency."
        test_env.step(
            f"import {', '.join(modules)}", [str(venv.interpreter), "-c", _IMPORT, *modules], fix
        )

    import_it()
    _start_programs(test_env, [file for file in installed if file.parent == venv.bin])
    requires = settings.smoke.requires
    venv.install("installing the smoke test's requirements", requires, *target.install_options())
    _copy_files(test_env, target)
    _run_commands(test_env, settings.smoke.run)
    for scenario in test_env.scenarios() if hard else ():
        with scenario:
            import_it()
            _run_commands(test_env, settings.smoke.run)


@contextlib.contextmanager
def _outside(context: Context) -> Iterator[Path]:
    """Yield an empty folder that is outside the checkout."""
    in_checkout = Path(tempfile.gettempdir()).resolve().is_relative_to(context.root)
    parent = "/tmp" if in_checkout else None
    with tempfile.TemporaryDirectory(prefix="wy-smoke-", dir=parent) as name:
        yield Path(name).resolve()


def _open_test_env(
    context: Context,
    target: Target,
    settings: Settings,
    folder: Path,
    installed_wheel: InstalledWheel,
    venv: python.Venv | None,
) -> TestEnv:
    """Return the room that the target's system has."""
    kind = _TEST_ENVS.get(target.platform.system, TestEnv)
    return kind(context, target.platform, settings, folder, installed_wheel, venv)


def _start_programs(test_env: TestEnv, programs: Sequence[Path]) -> None:
    """Each must start. It may refuse ``--help``, but with neither a crash nor a traceback."""
    for program in programs:
        if any(fnmatch.fnmatch(program.stem, one) for one in test_env.settings.smoke.skip_scripts):
            continue
        try:
            fix = "correct the script, or list it in smoke.skip-scripts."
            test_env.step(f"{program.name} --help", [str(program), "--help"], fix)
        except CommandError as error:
            broken = (
                _BROKEN_PYTHON.search(error.output)
                and "--help" not in error.output.splitlines()[-1]
            )
            if broken or not (0 < (error.status or 0) < _COULD_NOT_START or error.status == 255):
                raise
            console.detail(f"passed: {program.name} starts")


def _copy_files(test_env: TestEnv, target: Target) -> None:
    """Bring ``smoke.files`` in."""
    for file in needed_files(target.config.project, test_env.settings.smoke.files):
        (test_env.work / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(target.config.project / file, test_env.work / file)


def _run_commands(test_env: TestEnv, commands: Sequence[str]) -> None:
    for command in commands:
        fix = "correct the wheel. A file that the command reads goes in smoke.files."
        test_env.step(command, shlex.split(command), fix)


def needed_files(project: Path, listed: tuple[str, ...]) -> list[Path]:
    """Expand ``smoke.files`` into the files below the project that it names."""
    found = []
    for path in (project / name for name in listed):
        if not path.exists():
            raise UsageError(f"tool.wheelyard.smoke.files: there is no {path}.")
        below = sorted(path.rglob("*")) if path.is_dir() else [path]
        found += [file.relative_to(project) for file in below if file.is_file()]
    return [file for file in found if "__pycache__" not in file.parts]


def _installed(info: Path) -> list[Path]:
    with (info / "RECORD").open(encoding="utf-8", newline="") as lines:
        return [(info.parent / row[0]).resolve() for row in csv.reader(lines) if row]


def _top_modules(site: Path, installed: Sequence[Path]) -> list[str]:
    """Return the outermost packages, and the modules that are in none."""

    def is_code(file: Path) -> bool:
        binary = formats.read(file) if file.suffix in (".so", ".pyd") else None
        return file.suffix == ".py" or bool(binary and binary.is_module)

    code = [f.relative_to(site) for f in installed if f.is_relative_to(site) and is_code(f)]
    packages = {file.parent for file in code if file.name.startswith("__init__.")}
    names = set()
    for file in code:
        outermost = next((one for one in file.parents[-2::-1] if one in packages), None)
        # Loose Python files in a namespace package may be scripts, which must not be run.
        depth = 1 if file.suffix == ".py" else len(file.parts)
        names.add(
            outermost.parts
            if outermost
            else (file.parent / file.name.partition(".")[0]).parts[:depth]
        )
    return sorted(".".join(parts) for parts in names if all(map(str.isidentifier, parts)))


def _wants_second_llvm(settings: Settings, installed: Sequence[Path]) -> bool:
    if settings.smoke.second_llvm is not None:
        return settings.smoke.second_llvm
    is_sdk = tidy.sign_of_sdk(installed) if settings.repair.sdk is None else settings.repair.sdk
    binaries = filter(None, map(formats.read, installed))
    return not is_sdk and any(map(formats.holds_llvm, binaries))
