"""Installs a wheel where it was not built, and runs it there."""

import dataclasses
import email
import shlex
import shutil
import tempfile
import zipfile
from pathlib import Path

from wheelyard._config.matrix import Target
from wheelyard._core import console, environment, files
from wheelyard._core.errors import UsageError
from wheelyard._core.store import Inputs
from wheelyard._core.yard import Yard
from wheelyard._toolchain import python
from wheelyard._toolchain.emulator import Emulator

_IMPORT = "import importlib, sys; [importlib.import_module(name) for name in sys.argv[1:]]"


class Trial:
    """The smoke test of one target, on one Python."""

    def __init__(self, yard: Yard, target: Target, version: str) -> None:
        settings = target.settings_for(version)
        self._yard, self._version = yard, version
        self._module, self._smoke = settings.import_, settings.smoke
        self._python = python.Python(yard, version, target.platform)
        foreign = target.platform.is_foreign
        self._emulator = Emulator(yard, target.platform, settings.glibc) if foreign else None
        self._tag = f"{target.platform.arch}-manylinux_{settings.glibc.replace('.', '_')}"
        self._providers = list(settings.repair.provided_by)
        self._project = target.config.project
        self._files = needed_files(self._project, self._smoke.files)

    @property
    def inputs(self) -> Inputs:
        return {
            "python": self._python.key,
            "emulator": self._emulator.key if self._emulator else None,
            "providers": self._providers,
            "import": self._module,
            "settings": dataclasses.asdict(self._smoke),
            "files": {str(name): files.sha256(self._project / name) for name in self._files},
        }

    def run(self, wheel: Path) -> None:
        """Import the package with only its own dependencies, then run the project's commands."""
        modules, dependencies = _contents(wheel)
        modules = [self._module] if self._module else modules
        in_checkout = Path(tempfile.gettempdir()).resolve().is_relative_to(self._yard.root)
        outside = "/tmp" if in_checkout else None
        with tempfile.TemporaryDirectory(prefix="wheelyard-smoke-", dir=outside) as name:
            folder = Path(name)
            venv = python.Venv.create(self._yard, self._python, folder / "venv")
            foreign = ["--python-platform", self._tag] if self._emulator else []
            wanted = [*dependencies, *self._providers]
            venv.install("installing the wheel's dependencies", wanted, *foreign)
            venv.install(
                "installing the wheel", [wheel.as_uri()], "--no-deps", "--no-cache", *foreign
            )
            if self._emulator:
                self._emulator.adapt(venv.path)
            work = folder / "work"
            work.mkdir()
            env = environment.scrubbed(folder, [venv.bin]) | {"PYTHONFAULTHANDLER": "1"}

            def step(title: str, command: list[str], fix: str) -> None:
                title = f"{title} on Python {self._version}"
                limit = self._smoke.timeout
                with venv.on_target():
                    if self._emulator:
                        title += " under QEMU"
                        command = self._emulator.command(command, env, work)
                    self._yard.runner.run(title, command, env=env, cwd=work, timeout=limit, fix=fix)
                console.detail(f"passed: {title}")

            env |= {**(self._emulator.env() if self._emulator else {}), **self._smoke.env}
            step(
                f"import {', '.join(modules)}",
                [str(venv.interpreter), "-c", _IMPORT, *modules],
                "put what the import needs into the wheel, or declare it as a dependency.",
            )
            venv.install("installing the smoke test's requirements", self._smoke.requires, *foreign)
            for file in self._files:
                (work / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self._project / file, work / file)
            for command in self._smoke.run:
                fix = "correct the wheel. A file that the command reads goes in smoke.files."
                step(command, shlex.split(command), fix)


def needed_files(project: Path, listed: tuple[str, ...]) -> list[Path]:
    """Expand ``smoke.files`` into the files below the project that it names."""
    found = []
    for path in (project / name for name in listed):
        if not path.exists():
            raise UsageError(f"tool.wheelyard.smoke.files: there is no {path}.")
        below = sorted(path.rglob("*")) if path.is_dir() else [path]
        found += [file.relative_to(project) for file in below if file.is_file()]
    return [file for file in found if "__pycache__" not in file.parts]


def _contents(wheel: Path) -> tuple[list[str], list[str]]:
    """Return a wheel's top-level modules and its dependencies."""
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        path = next(n for n in names if n.endswith(".dist-info/METADATA") and n.count("/") == 1)
        metadata = email.message_from_bytes(archive.read(path))
    tops = {
        name.split("/")[0] if "/" in name else name.split(".")[0]
        for name in names
        if name.endswith((".py", ".so"))
    }
    return sorted(filter(str.isidentifier, tops)), metadata.get_all("Requires-Dist", [])
