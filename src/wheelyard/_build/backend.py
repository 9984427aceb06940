"""Runs the project's build for one Python: a PEP 517 backend, or the configured command."""

import contextlib
import dataclasses
import email
import functools
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from wheelyard._binary import companions
from wheelyard._build import lfs, pyproject, sources, work_folder, workspace
from wheelyard._build.inputs import BuildInputs, CacheSlot
from wheelyard._build.sidecar import Sidecar
from wheelyard._build.sources import Sources
from wheelyard._build.workspace import Workspace
from wheelyard._config import changes, placeholders
from wheelyard._llvm import python_package
from wheelyard._toolchain import python
from wheelyard._toolchain.cuda import Toolkit
from wheelyard._util import console, files, tarballs
from wheelyard._util.errors import CommandError, UsageError, WheelyardError
from wheelyard._util.store import Entry, Facts, Inputs, key_of
from wheelyard._wheel import archive

if TYPE_CHECKING:
    import build

KEPT = "kept"  # The folder of a raw wheel's entry with the programs of `archive.from-build`.
_FIX = "correct the project's build, or [tool.wheelyard.build]."
_TASK_RUNNER = re.compile(r"\b(nox|invoke|inv)\b")


@dataclass(frozen=True)
class PreparedBuild:
    """A build that is ready to start, in the folder ``package``."""

    workspace: Workspace
    venv: python.Venv
    package: Path

    @property
    def output(self) -> Path:
        return self.workspace.folder.path / "out"


class Backend:
    """The project's build for one target and Python, with its requirements resolved."""

    def __init__(self, build_inputs: BuildInputs, version: str) -> None:
        self._context = build_inputs.context
        self._build_inputs = build_inputs
        self._target = build_inputs.target
        self._settings = self._target.settings_for(version)
        self._python = python.Python(self._context, version, self._target.platform)
        cuda = self._settings.cuda
        self.toolkit = None
        if cuda and not cuda.sidecar:
            self.toolkit = Toolkit(self._context, cuda, build_inputs.compiler)
        wanted = list(self._settings.build.requires)
        if self._settings.build.isolation:
            wanted = [*pyproject.build_requirements(self._target.config), *wanted]
        self.requirements = python.resolve(self._context, wanted, version)

    @functools.cached_property
    def _tools(self) -> Inputs:
        """All that the build depends on, apart from the project's files and its version."""
        settings = self._settings
        llvm = settings.llvm
        # `requires` and `conda` count as what they resolve to.
        changed = changes.from_defaults(settings.build, ignoring=("timeout", "requires", "conda"))
        from_build = settings.archive.from_build if settings.archive else ()
        return {
            **self._build_inputs.tools,
            "python": self._python.key,
            "container": self._build_inputs.runners.inputs("wheels"),
            "cuda": self.toolkit.inputs if self.toolkit else None,
            "requirements": files.digest(self.requirements),  # They may hold credentials.
            "settings": files.digest([changed, settings.package, from_build]),
            "mlir-python": python_package.own_inputs(llvm) if llvm and llvm.python_package else None,
        }

    def _inputs(self, version: str | None, sidecar: Sidecar | None) -> Inputs:
        return {
            **self._tools,
            "sources": self._build_inputs.sources.key,
            "version": version,
            "sidecar": sidecar.key if sidecar else None,
        }

    def version_slot(self) -> CacheSlot:
        """A backend may read the commit and the tags without running git, so they always count."""
        history = self._build_inputs.sources.optional_inputs[sources.HISTORY]
        return self._build_inputs.cache_slot("version", {**self._inputs(None, None), "git": history})

    def version(self) -> str:
        """Ask the backend for the version, unless it has answered before."""

        def make(_: Path) -> Facts:
            with self.prepared("version") as ready, self._builder(ready, "wheel") as (builder, _s):
                folder = Path(builder.metadata_path(ready.output))
                metadata = email.message_from_bytes((folder / "METADATA").read_bytes())
            return {"version": metadata["Version"]}

        return str(self.version_slot().fill(make).facts["version"])

    def wheel_slot(self, version: str, sidecar: Sidecar | None) -> CacheSlot:
        return self._build_inputs.cache_slot("raw-wheel", self._inputs(version, sidecar))

    def wheel(self, version: str, sidecar: Sidecar | None) -> Entry:
        """Return the entry that holds the raw wheel."""

        def make(folder: Path) -> Facts:
            incremental = self._build_inputs.options.incremental
            with self.prepared("wheel", version, sidecar, incremental=incremental) as ready:
                file = Path(shutil.move(self._build_wheel(ready), folder))
                if self._settings.archive and (patterns := self._settings.archive.from_build):
                    project = ready.workspace.project
                    companions.collect(project, patterns, folder / KEPT, "from-build")
                read = [*ready.workspace.optional_inputs_read(), *self._own_files_read(file)]
            container = ready.workspace.runner.container
            return {"file": file.name, "container": container, **self._build_inputs.reads(read)}

        return self.wheel_slot(version, sidecar).fill(make)

    def sdist_slot(self, version: str, sidecar: Sidecar | None) -> CacheSlot:
        """An sdist holds our table and the noxfile too, so every byte of the sources counts."""
        inputs = {**self._inputs(version, sidecar), "contents": self._build_inputs.sources.digest}
        return self._build_inputs.cache_slot("sdist", inputs)

    def sdist(self, version: str, sidecar: Sidecar | None) -> Entry:
        """Return the entry that holds an sdist, from which a wheel has been built."""

        def make(folder: Path) -> Facts:
            with (
                self.prepared("sdist", version, sidecar) as ready,
                self._builder(ready, "sdist") as (builder, settings),
            ):
                file = Path(shutil.move(builder.build("sdist", ready.output, settings), folder))
                read = self._build_inputs.reads(ready.workspace.optional_inputs_read())
            if not file.name.endswith(f"-{version}.tar.gz"):
                raise WheelyardError(
                    f"The backend made {file.name}, and the version is {version}.",
                    "hand it {version} in build.env, or turn publish.sdist off for such a run.",
                )
            with self._context.scratch() as scratch:
                tarballs.unpack(file, scratch)
                unpacked = sources.of_sdist(next(scratch.iterdir()))
                members = {name: unpacked.folder / name for name in unpacked.contents}
                lfs.refuse_pointers(file.name, members)
                self._prove(file.name, unpacked, version, sidecar)
            return {"file": file.name, "sha256": files.sha256(file), **read}

        return self.sdist_slot(version, sidecar).fill(make)

    def _prove(self, name: str, sdist: Sources, version: str, sidecar: Sidecar | None) -> None:
        """Build a wheel from the sdist, unless that has worked and only our table is new."""

        def make(_: Path) -> None:
            console.detail(f"building a wheel from {name}")
            try:
                with self.prepared("wheel from the sdist", version, sidecar, sdist=sdist) as ready:
                    self._ask_backend_for_wheel(ready)
            except CommandError as error:
                cause = f"No wheel builds from {name}: {error.cause}"
                fix = "put every file that the build needs into the sdist."
                raise WheelyardError(cause, fix) from None

        inputs = {**self._inputs(version, sidecar), "sources": sdist.key}
        self._context.store.get("sdist-proof", inputs, make)

    def _own_files_read(self, wheel: Path) -> list[str]:
        """Return those of wheelyard's own files that the wheel ships, or that its build ran."""
        with archive.opened(wheel) as opened:
            shipped = {name.rpartition("/")[2] for name in opened.namelist()}
        if _TASK_RUNNER.search(self._settings.build.command or ""):
            shipped |= {"noxfile.py", "tasks.py"}
        return [name for name in self._build_inputs.sources.own_files if name in shipped]

    def _build_wheel(self, ready: PreparedBuild) -> Path:
        settings = self._settings.build
        if settings.command is None:
            return self._ask_backend_for_wheel(ready)
        output = ready.package / settings.output
        before = _wheels_in(output)
        ready.workspace.run(
            "the project's build",
            placeholders.command(settings.command, ready.workspace.placeholders),
            cwd=ready.package,
            timeout=settings.timeout,
            fix=_FIX,
        )
        made = _wheels_in(output) - before
        if len(made) != 1:
            raise UsageError(
                f"tool.wheelyard.build.command left {len(made)} wheels in {settings.output}.",
                "have it leave one, or set build.output to its folder.",
            )
        return made.pop()[0]

    def _ask_backend_for_wheel(self, ready: PreparedBuild) -> Path:
        with self._builder(ready, "wheel") as (builder, settings):
            return Path(builder.build("wheel", ready.output, settings))

    @contextlib.contextmanager
    def prepared(
        self,
        purpose: str,
        version: str | None = None,
        sidecar: Sidecar | None = None,
        *,
        sdist: Sources | None = None,
        incremental: bool = False,
    ) -> Iterator[PreparedBuild]:
        """Yield a copy of the project, or of an ``sdist``, with its build requirements."""
        purpose = f"{purpose} for Python {self._python.version}"
        # A failed clean build may go on incrementally, so that flag is not in its folder's key.
        key = key_of({**self._tools, "incremental": None})
        with work_folder.opened(
            self._context, self._target.name, purpose, key, incremental=incremental
        ) as folder:
            venv = self._venv(folder)
            values = self._mlir_python(folder.path)
            if version:
                values["version"] = version
            if sidecar:
                values["sidecar"] = sidecar.file.as_posix()
            with workspace.prepare(
                self._build_inputs,
                "wheels",
                folder,
                defines=self._settings.build.cmake,
                variables=self._settings.build.env,
                values=values,
                toolkit=self.toolkit,
                programs=(venv.bin,),
                sources=sdist,
            ) as space:
                package = space.project / ("." if sdist else self._settings.package)
                pyproject.adjust_copy(package / "pyproject.toml", version)
                env = self._backend_variables(folder.path, venv, version)
                yield PreparedBuild(space.with_defaults(env), venv, package)

    def _venv(self, folder: work_folder.WorkFolder) -> python.Venv:
        path = folder.path / "venv"
        # A new one would give nanobind's headers new times, and Ninja would compile everything.
        if folder.record.get("has_venv") and self._python.interpreter.exists():
            return python.Venv(self._context, self._python, path)
        files.remove_tree(path)
        venv = python.Venv.create(self._context, self._python, path)
        venv.install("installing the build requirements", self.requirements, "--no-deps")
        folder.note({"has_venv": True})
        return venv

    def _mlir_python(self, folder: Path) -> dict[str, str]:
        """Return the placeholder for a copy of MLIR's Python package, if the config wants one."""
        settings = self._settings.llvm
        build_inputs = self._build_inputs
        if not (settings and settings.python_package and build_inputs.llvm):
            return {}
        cached = python_package.provide(
            self._context,
            settings,
            build_inputs.llvm,
            build_inputs.compiler,
            self._python,
            project_requirements=self.requirements,
            jobs=build_inputs.options.jobs,
        )
        copy = folder / "mlir-python"
        files.remove_tree(copy)
        shutil.copytree(cached, copy, symlinks=True)
        return {"mlir-python": copy.as_posix()}

    def _backend_variables(
        self, folder: Path, venv: python.Venv, version: str | None
    ) -> dict[str, str]:
        files.remove_tree(folder / "cross-python")
        env = {"VIRTUAL_ENV": str(venv.path), **self._python.cross_env(folder)}
        if version:
            env["SETUPTOOLS_SCM_PRETEND_VERSION"] = version
        # Left alone, scikit-build-core builds in a temporary folder, and deletes it on failure.
        is_configured = "build-dir" in self._settings.build.config_settings
        if not (is_configured or pyproject.sets_build_dir(self._target.config)):
            env["SKBUILD_BUILD_DIR"] = _as_format_string((folder / "build").as_posix())
        return env

    @contextlib.contextmanager
    def _builder(
        self, ready: PreparedBuild, kind: Literal["wheel", "sdist"]
    ) -> Iterator[tuple["build.ProjectBuilder", Mapping[str, str]]]:
        """Yield the PEP 517 backend, and its config settings."""
        import build  # It is slow to import, and a cached run has no use for it.

        settings = self._settings.build
        space = ready.workspace

        def run_hook(
            cmd: Sequence[str],
            cwd: str | None = None,
            extra_environ: Mapping[str, str] | None = None,
        ) -> None:
            interpreter, script, hook, exchange = cmd
            # The script is in our own environment, which a container does not see.
            scripts = space.folder.path / "hooks"
            scripts.mkdir(exist_ok=True)
            dataclasses.replace(
                space,
                runner=space.runner.also_writing(Path(exchange)),
                env={**space.env, **(extra_environ or {})},
            ).run(
                f"the project's {hook}",
                [interpreter, shutil.copy(script, scripts), hook, exchange],
                cwd=ready.package,
                timeout=settings.timeout,
                fix=_FIX,
            )

        try:
            builder = build.ProjectBuilder(ready.package, str(ready.venv.interpreter), run_hook)
            config_settings = placeholders.fill(settings.config_settings, space.placeholders)
            if settings.isolation:
                more = sorted(builder.get_requires_for_build(kind, config_settings))
                if more:
                    title = "installing what the backend asks for"
                    ready.venv.install(title, [*more, *self.requirements])
            yield builder, config_settings
        except build.BuildBackendException as error:
            if isinstance(error.exception, WheelyardError):
                raise error.exception from None
            fix = "check [build-system] in the project. Without isolation, list it in build.requires."
            raise WheelyardError(f"{error}", fix) from None
        except build.BuildException as error:
            fix = "check tool.wheelyard.source and package, and [build-system] there."
            raise UsageError(f"{error}", fix) from None


def _wheels_in(folder: Path) -> set[tuple[Path, int]]:
    return {(wheel, wheel.stat().st_mtime_ns) for wheel in folder.glob("*.whl")}


def _as_format_string(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
