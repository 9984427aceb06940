"""Fills the smoke test's virtual environment: ``smoke.before``, the wheel, the test's tools."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import uv
from packaging.utils import canonicalize_name

from wheelyard._config.matrix import Target
from wheelyard._config.model import Settings
from wheelyard._core import console, environment
from wheelyard._core.errors import CommandError, UsageError
from wheelyard._smoke import requirements
from wheelyard._toolchain import uv_tool
from wheelyard._toolchain.python import Venv
from wheelyard._toolchain.systems import install_options
from wheelyard._wheel import archive, split_record
from wheelyard._wheel import requirements as wheel_requirements
from wheelyard._wheel.filenames import project_of_wheel


def _from_file(wheel: Path, extras: Sequence[str] = ()) -> str:
    """Return the requirement for a wheel's file. With no name before it, uv cuts a URL at `#`."""
    listed = f"[{','.join(extras)}]" if extras else ""
    return f"{project_of_wheel(wheel.name)}{listed} @ {wheel.as_uri()}"


@dataclass(frozen=True)
class Installer:
    """Installs into one environment. Downloads go through wheelyard's cache, for every Python."""

    target: Target
    settings: Settings
    venv: Venv
    wheel: Path

    @property
    def _name(self) -> str:
        return project_of_wheel(self.wheel.name)

    @property
    def _companions(self) -> dict[str, str]:
        """The requirement for each of a split wheel's companions, by name."""
        found = split_record.companions_beside(self.wheel)
        return {project_of_wheel(companion.name): _from_file(companion) for companion in found}

    def run_before(self, folder: Path, work: Path) -> None:
        """Run ``smoke.before`` in ``work``, with a pip that is gone again afterwards."""
        if not self.settings.smoke.before:
            return
        context = self.venv.context
        self._install("installing pip for smoke.before", ["pip"])
        env = self._online_env(folder)
        fix = "correct smoke.before. A file that it reads goes in smoke.files."
        timeout = self.settings.smoke.timeout
        for command in self.settings.smoke.before:
            title = f"{command} on Python {self.venv.python.version}"
            words = shlex.split(command)
            context.runner.run(title, words, env=env, cwd=work, timeout=timeout, fix=fix)
            console.detail(f"ran: {title}")
        uv_tool.ask(context, ["pip", "uninstall", "--python", str(self.venv.interpreter), "pip"])

    def _online_env(self, folder: Path) -> dict[str, str]:
        """Return the test's own variables, plus what pip and uv need to reach the user's index."""
        context = self.venv.context
        env = environment.scrubbed(folder, [self.venv.bin])
        path = os.pathsep.join([env["PATH"], str(Path(uv.find_uv_bin()).parent)])
        env |= uv_tool.env(context) | environment.inherited("PIP_*")
        env |= {
            "PATH": path,
            "VIRTUAL_ENV": str(self.venv.path),
            "PIP_CACHE_DIR": str(context.cache / "uv" / "pip"),
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        }
        if self.target.platform.is_emulated:
            # pip does not work in the emulator. So this machine's Python runs it, and names the
            # target's platform. uv would not notice, since it caches what a Python said before.
            env |= {"_PYTHON_HOST_PLATFORM": self.target.platform.name, "UV_NO_CACHE": "1"}
        return env | dict(self.settings.smoke.env)

    def install_wheel(self) -> list[Path]:
        """Install the wheel with all that it needs. Return each ``.dist-info`` of its own."""
        self._check_extras()
        dependencies = wheel_requirements.of_wheel(self.wheel)
        companions = self._companions
        own = {self._name: _from_file(self.wheel), **companions}
        # No index need have the companions yet, so they come from their files, with the wheel.
        from_index = [
            dependency
            for dependency in dependencies
            if canonicalize_name(dependency.name) not in companions
        ]
        wanted = [*map(str, from_index), *self._siblings()]
        self._install("installing the wheel's dependencies", wanted)
        # A dependency may have brought in a release of this very project.
        options = ["--no-deps", "--no-cache"]
        for name in own:
            options += ["--reinstall-package", name]
        try:
            self._install("installing the wheel", list(own.values()), *options)
        except CommandError as error:
            fix = "run `wheelyard audit` on it, and check that its tags fit this machine."
            raise CommandError(error.cause, fix, error.output, error.status) from None
        return [
            folder
            for folder in sorted(self.venv.site.glob("*.dist-info"))
            if canonicalize_name(folder.stem.rpartition("-")[0]) in own
        ]

    def install_test_requirements(self) -> None:
        """Install what the commands need, which must not replace the wheel or break its bounds."""
        smoke = self.settings.smoke
        packages = [*smoke.requires, *requirements.of_groups(self.target.config, smoke.groups)]
        options = []
        for name in smoke.requirements_files:
            options += ["--requirement", str(self.target.config.project / name)]
        if not (packages or options or smoke.extras):
            return
        itself = _from_file(self.wheel, smoke.extras)
        wanted = [itself, *self._companions.values(), *self._siblings(), *packages]
        self._install("installing the smoke test's requirements", wanted, *options)

    def install_aside(self, requirement: str, folder: Path) -> None:
        """Install a package into a folder that the test's Python does not look in."""
        self._install(f"looking into {requirement}", [requirement], "--target", str(folder))

    def _check_extras(self) -> None:
        """An installer only warns of an unknown extra, and the tests then fail obscurely."""
        declared = archive.metadata_of(self.wheel).get_all("Provides-Extra", [])
        known = sorted(canonicalize_name(str(extra)) for extra in declared)
        for extra in self.settings.smoke.extras:
            if canonicalize_name(extra) not in known:
                raise UsageError(
                    f"tool.wheelyard.smoke.extras: {self.wheel.name} has no extra {extra}.",
                    f"choose from {', '.join(known)}." if known else "remove it.",
                )

    def _siblings(self) -> list[str]:
        dependencies = wheel_requirements.of_wheel(self.wheel)
        return wheel_requirements.siblings(self.settings.repair.provided_by, dependencies)

    def _install(self, title: str, wanted: list[str], *options: str) -> None:
        self.venv.install(title, wanted, *install_options(self.target), *options)
