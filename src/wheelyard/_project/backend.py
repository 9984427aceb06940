"""Asks the project's PEP 517 backend for its version and its wheel."""

import contextlib
import dataclasses
import email
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import build
from packaging.version import InvalidVersion, Version

from wheelyard._config import matrix, placeholders
from wheelyard._config.load import Config, encoding_of, read_text
from wheelyard._core import files
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._core.store import Entry, Facts
from wheelyard._core.yard import Yard
from wheelyard._llvm import python_package
from wheelyard._project import workspace
from wheelyard._project.workspace import Materials
from wheelyard._toolchain import python
from wheelyard._toolchain.cuda import Toolkit


class Backend:
    """The project's build for one target and Python, with its requirements resolved."""

    def __init__(self, yard: Yard, materials: Materials, version: str) -> None:
        target = materials.target
        self._yard, self._materials = yard, materials
        self._settings = target.settings_for(version)
        self._python = python.Python(yard, version, target.platform)
        cuda = self._settings.cuda
        self.toolkit = (
            Toolkit(yard, cuda, materials.compiler) if cuda and not cuda.sidecar else None
        )
        declared = _declared_requirements(target.config)
        self.requirements = python.resolve(
            yard, [*declared, *self._settings.build.requires], version
        )
        settings = dataclasses.asdict(self._settings.build)
        llvm = self._settings.llvm
        self._inputs = {
            **materials.inputs,
            "code": files.own_code(),
            "python": self._python.key,
            "container": materials.sites.inputs("wheels"),
            "cuda": self.toolkit.inputs if self.toolkit else None,
            "requirements": files.digest(self.requirements),  # They may hold credentials.
            "settings": files.digest([settings[k] for k in ("cmake", "env", "config_settings")]),
            "mlir-python": list(llvm.python_requires) if llvm and llvm.python_package else None,
        }

    def version(self) -> str:
        """Run the backend to learn the version. Tags and commits count, as it may read them."""
        sources = self._materials.sources
        state = [sources.history.commit, sources.history.tags] if sources.history else None

        def make(_: Path) -> Facts:
            with self._builder({}) as (builder, _settings, out, _place):
                folder = Path(builder.metadata_path(out))
                metadata = email.message_from_bytes((folder / "METADATA").read_bytes())
            return {"version": metadata["Version"]}

        inputs = {**self._inputs, "git": files.digest(state)}
        return str(self._yard.store.get("version", inputs, make).facts["version"])

    def wheel(self, version: str, sidecar: Path | None) -> Entry:
        """Return the entry that holds the raw wheel."""

        def make(folder: Path) -> Facts:
            known = {"version": version, "sidecar": str(sidecar or "")}
            with self._builder(known) as (builder, settings, out, place):
                file = Path(shutil.move(builder.build("wheel", out, settings), folder))
            return {"file": file.name, "container": place}

        built = [sidecar.name, files.sha256(sidecar)] if sidecar else None
        inputs = {**self._inputs, "version": version, "sidecar": built}
        return self._yard.store.get("raw-wheel", inputs, make)

    @contextlib.contextmanager
    def _builder(
        self, known: Mapping[str, str]
    ) -> Iterator[tuple[build.ProjectBuilder, Mapping[str, str], Path, str | None]]:
        """Yield the backend, its settings, a folder for its output, and where it runs."""
        yard, settings, llvm = self._yard, self._settings.build, self._materials.llvm
        with contextlib.ExitStack() as stack:
            scratch = stack.enter_context(yard.scratch())
            venv = python.Venv.create(yard, self._python, scratch / "venv")
            venv.install("installing the build requirements", self.requirements, "--no-deps")
            if llvm and self._settings.llvm and self._settings.llvm.python_package:
                cached = python_package.provide(
                    yard, self._settings.llvm, llvm, self._materials.compiler, self._python
                )
                copy = shutil.copytree(cached, scratch / "mlir-python", symlinks=True)
                known = {**known, "mlir-python": str(copy)}
            space = stack.enter_context(
                workspace.prepare(
                    yard,
                    self._materials,
                    self._materials.sites.runner("wheels", [scratch], self._materials.mounts()),
                    scratch,
                    defines=settings.cmake,
                    variables=settings.env,
                    known=known,
                    toolkit=self.toolkit,
                    programs=(venv.bin,),
                )
            )
            env = {"VIRTUAL_ENV": str(venv.path), **self._python.cross_env(scratch), **space.env}

            def run(
                cmd: Sequence[str],
                cwd: str | None = None,
                extra_environ: Mapping[str, str] | None = None,
            ) -> None:
                interpreter, script, hook, exchange = cmd
                # The script is in our own environment, which a container does not see.
                (scratch / "hooks").mkdir(exist_ok=True)
                space.runner.also_writing(Path(exchange)).run(
                    f"the project's {hook}",
                    [interpreter, shutil.copy(script, scratch / "hooks"), hook, exchange],
                    env={**env, **(extra_environ or {})},
                    cwd=space.project,
                    timeout=settings.timeout,
                    fix="correct the project's build, or [tool.wheelyard.build].",
                )

            _normalise_pyproject(space.project)
            stack.enter_context(_explained())
            builder = build.ProjectBuilder(space.project, str(venv.interpreter), run)
            config_settings = placeholders.fill(settings.config_settings, space.known)
            if more := sorted(builder.get_requires_for_build("wheel", config_settings)):
                venv.install("installing what the backend asks for", [*more, *self.requirements])
            yield builder, config_settings, scratch / "out", space.runner.place


def version_of(yard: Yard, materials: Materials) -> str:
    """Return the version of a target's wheels, with its suffix."""
    target = materials.target
    written = matrix.pyproject(target.config).get("project", {}).get("version")
    base = written or Backend(yard, materials, target.pythons()[0]).version()
    suffix = target.settings.version_suffix
    try:
        return str(Version(f"{base}{suffix.replace('+', '.') if '+' in str(base) else suffix}"))
    except InvalidVersion:
        raise UsageError(
            f'"{base}{suffix}" is not a valid version.',
            "correct the project's version, or tool.wheelyard.version-suffix.",
        ) from None


def _declared_requirements(config: Config) -> list[str]:
    table = matrix.pyproject(config).get("build-system", {"requires": ["setuptools>=40.8"]})
    listed = table.get("requires") if isinstance(table, dict) else None
    if not isinstance(listed, list) or not all(isinstance(one, str) for one in listed):
        raise UsageError("The project's build-system.requires must be a list of strings.")
    return listed


def _normalise_pyproject(project: Path) -> None:
    """Backends refuse a byte-order mark, so the copy goes without."""
    file = project / "pyproject.toml"
    if file.exists() and encoding_of(file.read_bytes()) != "utf-8":
        text = read_text(file)
        file.unlink()
        file.write_text(text, "utf-8")


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except build.BuildBackendException as error:
        if isinstance(error.exception, WheelyardError):
            raise error.exception from None
        raise WheelyardError(f"{error}", "check [build-system] in the project.") from None
    except build.BuildException as error:
        raise UsageError(
            f"{error}", "check tool.wheelyard.source, and [build-system] there."
        ) from None
