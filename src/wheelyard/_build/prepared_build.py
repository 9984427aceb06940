"""A copy of the project that is ready to build, and the ways of getting a wheel out of it."""

import configparser
import contextlib
import dataclasses
import email.message
import shutil
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from wheelyard._build import additions
from wheelyard._build.early_checks import EarlyChecks
from wheelyard._build.workspace import Workspace
from wheelyard._config import placeholders
from wheelyard._config.tables.build import Build
from wheelyard._core import console, files
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._core.runner import Arguments
from wheelyard._toolchain import python

if TYPE_CHECKING:
    import build

_FIX = "correct the project's build, or [tool.wheelyard.build]."


@dataclass(frozen=True)
class PreparedBuild:
    """A build that is ready to start, in the folder ``package``."""

    workspace: Workspace
    venv: python.Venv
    package: Path
    settings: Build
    install_late: Callable[[Collection[str]], None]  # Installs what the backend asks for.
    checks: EarlyChecks | None = None

    @property
    def _output(self) -> Path:
        return self.workspace.folder.path / "out"

    def metadata(self) -> email.message.Message:
        with self._builder("wheel") as (builder, _):
            folder = Path(builder.metadata_path(self._output))
        return email.message_from_bytes((folder / "METADATA").read_bytes())

    def sdist(self) -> Path:
        with self._builder("sdist") as (builder, config_settings):
            return Path(builder.build("sdist", self._output, config_settings))

    def wheel_from_backend(self) -> Path:
        """Build the wheel as pip would, with none of the config's own steps."""
        with self._builder("wheel") as (builder, config_settings):
            return Path(builder.build("wheel", self._output, config_settings))

    def wheel(self, platform_tag: str) -> Path:
        """Run `before`, then the backend or `command`, and add the files of `add`."""
        for number, command in enumerate(self.settings.before, 1):
            self._run(f"step {number} of build.before", command)
        if self.settings.command:
            wheel = self._wheel_from_command(self.settings.command)
        else:
            wheel = self._with_setuptools_options().wheel_from_backend()
        if not self.settings.add:
            return wheel
        scratch = self.workspace.folder.path / "additions"
        files.remove_tree(scratch)  # An incremental build has the last run's.
        return additions.add_files(
            wheel,
            self.settings.add,
            self.package,
            scratch,
            python=self.venv.python.version,
            platform_tag=platform_tag,
        )

    def _run(self, title: str, command: str) -> None:
        words = placeholders.command(command, self.workspace.placeholders)
        self._run_in(self.workspace, title, words)

    def _run_in(self, space: Workspace, title: str, command: Arguments) -> None:
        if self.checks:
            space = dataclasses.replace(space, runner=space.runner.calling(self.checks.look))
        with self.checks.around_a_command() if self.checks else contextlib.nullcontext():
            space.run(title, command, cwd=self.package, timeout=self.settings.timeout, fix=_FIX)

    def _with_setuptools_options(self) -> "PreparedBuild":
        """Return the build with a config file for setuptools. Other backends do not read it."""
        config = configparser.RawConfigParser()
        config.optionxform = str  # type: ignore[assignment,method-assign]  # Names keep their case.
        # The raw wheel is packed anew, and zlib takes longer over a static LLVM than a link does.
        config["bdist_wheel"] = {"compression": "stored"}
        if self.settings.before and (self.package / "build/CMakeCache.txt").exists():
            # setuptools packs all that is in build/lib, where `cmake -B build` leaves its objects.
            config["build"] = {"build_base": "build/setuptools"}
        if other := self.workspace.env.get("DIST_EXTRA_CONFIG"):  # setuptools reads only one.
            try:
                config.read(self.package / other, "utf-8")
            except (configparser.Error, UnicodeError):
                return self  # setuptools says what is wrong with it.
        file = self.workspace.folder.path / "setuptools.cfg"
        with file.open("w", encoding="utf-8") as stream:
            config.write(stream)
        env = {**self.workspace.env, "DIST_EXTRA_CONFIG": str(file)}
        return dataclasses.replace(self, workspace=dataclasses.replace(self.workspace, env=env))

    def _wheel_from_command(self, command: str) -> Path:
        output = self.package / self.settings.output
        earlier = _wheels_in(output)
        self._run("the project's build", command)
        made = _wheels_in(output) - earlier
        if len(made) != 1:
            raise UsageError(
                f"tool.wheelyard.build.command left {len(made)} wheels in {self.settings.output}.",
                "have it leave one, or set build.output to its folder.",
            )
        return made.pop()[0]

    @contextlib.contextmanager
    def _builder(
        self, kind: Literal["wheel", "sdist"]
    ) -> Iterator[tuple["build.ProjectBuilder", Mapping[str, str | list[str]]]]:
        """Yield the PEP 517 backend, and its config settings."""
        import build  # It is slow to import, and a cached run has no use for it.

        settings = self.settings
        space = self.workspace

        def run_hook(
            cmd: Sequence[str],
            cwd: str | None = None,
            extra_environ: Mapping[str, str] | None = None,
        ) -> None:
            interpreter, script, hook, exchange = cmd
            # The script is in our own environment, which a container does not see.
            scripts = space.folder.path / "hooks"
            scripts.mkdir(exist_ok=True)
            for_hook = dataclasses.replace(
                space,
                runner=space.runner.also_writing(Path(exchange)),
                env={**space.env, **(extra_environ or {})},
            )
            command = [interpreter, shutil.copy(script, scripts), hook, exchange]
            self._run_in(for_hook, f"the project's {hook}", command)

        try:
            builder = build.ProjectBuilder(self.package, str(self.venv.interpreter), run_hook)
            config_settings = placeholders.config_settings(
                settings.config_settings, space.placeholders
            )
            with _brief_warnings():
                if settings.isolation:
                    self.install_late(builder.get_requires_for_build(kind, config_settings))
                yield builder, config_settings
        except build.BuildBackendException as error:
            if isinstance(error.exception, WheelyardError):
                raise error.exception from None
            fix = (
                "check the project's [build-system]. Without isolation, list it in build.requires."
            )
            raise WheelyardError(f"{error}", fix) from None
        except build.BuildException as error:
            fix = "check tool.wheelyard.source and package, and [build-system] there."
            raise UsageError(f"{error}", fix) from None


def _wheels_in(folder: Path) -> set[tuple[Path, int]]:
    return {(wheel, wheel.stat().st_mtime_ns) for wheel in folder.glob("*.whl")}


@contextlib.contextmanager
def _brief_warnings() -> Iterator[None]:
    """A backend's warnings are raised again in this process, and may fill a screen each."""
    with warnings.catch_warnings(record=True) as caught:
        yield
    first_lines = (str(warning.message).strip().partition("\n")[0] for warning in caught)
    for line in dict.fromkeys(first_lines):
        console.detail(f"the build backend warns: {line}")
