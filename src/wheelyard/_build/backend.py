"""Runs the project's build for one Python: a PEP 517 backend, or the configured command."""

import contextlib
import functools
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from wheelyard._binary import companions
from wheelyard._build import additions, lfs, pyproject, sources, work_folder, workspace
from wheelyard._build.inputs import BuildInputs, CacheSlot
from wheelyard._build.prepared_build import PreparedBuild
from wheelyard._build.sidecar import Sidecar
from wheelyard._build.sources import Sources
from wheelyard._config import changes
from wheelyard._llvm import python_package, searches
from wheelyard._shrink import links
from wheelyard._toolchain import pch, python
from wheelyard._toolchain.cuda import Toolkit
from wheelyard._toolchain.linux import LockedCompiler
from wheelyard._util import console, files, own_code, tarballs
from wheelyard._util.errors import CommandError, UsageError, WheelyardError
from wheelyard._util.store import Entry, Facts, Inputs, key_of
from wheelyard._wheel import archive

KEPT = "kept"  # The folder of a raw wheel's entry with the programs of `archive.from-build`.
_TASK_RUNNER = re.compile(r"\b(nox|invoke|inv)\b")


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
        if not self._settings.build.backend:
            wanted = [additions.METADATA_BACKEND, *wanted]
        elif self._settings.build.isolation:
            wanted = [*pyproject.build_requirements(self._target.config), *wanted]
        self.requirements = build_inputs.pinned(wanted, version)

    @functools.cached_property
    def _tools(self) -> Inputs:
        """All that the build depends on, apart from the project's files and its version."""
        settings = self._settings
        llvm = settings.llvm
        # `requires` and `conda` count as what they resolve to.
        changed = changes.from_defaults(settings.build, ignoring=("timeout", "requires", "conda"))
        from_build = settings.archive.from_build if settings.archive else ()
        return {
            **self._build_inputs.without_sources,
            "code": own_code.digest(__name__),
            "python": self._python.key,
            "container": self._build_inputs.runners.inputs("wheels"),
            "cuda": self.toolkit.inputs if self.toolkit else None,
            "requirements": files.digest(self.requirements),  # They may hold credentials.
            "settings": files.digest([changed, settings.package, from_build]),
            "mlir-python": python_package.own_inputs(llvm)
            if llvm and llvm.python_package
            else None,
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
        return self._build_inputs.cache_slot(
            "version", {**self._inputs(None, None), "git": history}
        )

    def version(self) -> str:
        """Ask the backend for the version, unless it has answered before."""
        return str(self._metadata()["version"])

    def distribution(self) -> str:
        """Ask the backend for the project's name, unless it has answered before."""
        return str(self._metadata()["name"])

    def _metadata(self) -> Facts:
        def make(_: Path) -> Facts:
            with self.prepared("version") as ready:
                metadata = ready.metadata()
            return {"version": str(metadata["Version"]), "name": str(metadata["Name"])}

        return self.version_slot().fill(make).facts

    def wheel_slot(self, version: str, sidecar: Sidecar | None) -> CacheSlot:
        return self._build_inputs.cache_slot("raw-wheel", self._inputs(version, sidecar))

    def wheel(self, version: str, sidecar: Sidecar | None) -> Entry:
        """Return the entry that holds the raw wheel."""

        def make(folder: Path) -> Facts:
            incremental = self._build_inputs.options.incremental
            with self.prepared("wheel", version, sidecar, incremental=incremental) as ready:
                file = Path(shutil.move(ready.wheel(self._build_inputs.compiler.tag), folder))
                if llvm := self._build_inputs.llvm:
                    searches.refuse_unmet(ready.workspace.folder.path, llvm.prefix)
                links.keep(ready.workspace.folder.path, self._context.cache, file, folder)
                if self._settings.archive and (patterns := self._settings.archive.from_build):
                    project = ready.workspace.project
                    companions.collect(project, patterns, folder / KEPT, "from-build")
                read = [*ready.workspace.optional_inputs_read(), *self._own_files_read(file)]
            container = ready.workspace.runner.container
            return {"file": file.name, "container": container, **self._build_inputs.reads(read)}

        return self.wheel_slot(version, sidecar).fill(make)

    def sdist_slot(self, version: str, sidecar: Sidecar | None) -> CacheSlot:
        """An sdist holds our table and the noxfile too, so every byte of the sources counts."""
        if self._settings.build.add:
            raise UsageError(
                "A wheel that pip builds from the sdist would lack the files of build.add.",
                "turn publish.sdist off, or have the project's backend build those files.",
            )
        inputs = {**self._inputs(version, sidecar), "contents": self._build_inputs.sources.digest}
        return self._build_inputs.cache_slot("sdist", inputs)

    def sdist(self, version: str, sidecar: Sidecar | None) -> Entry:
        """Return the entry that holds an sdist, from which a wheel has been built."""

        def make(folder: Path) -> Facts:
            with self.prepared("sdist", version, sidecar) as ready:
                file = Path(shutil.move(ready.sdist(), folder))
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
                    ready.wheel_from_backend()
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
        commands = [*self._settings.build.before, self._settings.build.command or ""]
        if any(map(_TASK_RUNNER.search, commands)):
            shipped |= {"noxfile.py", "tasks.py"}
        return [name for name in self._build_inputs.sources.own_files if name in shipped]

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
                if not self._settings.build.backend:
                    additions.drop_backend(package)
                space = space.with_defaults(self._backend_variables(folder.path, venv, version))
                yield PreparedBuild(space, venv, package, self._settings.build, self.requirements)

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
        if self._settings.build.before:  # So that a plain `cmake` finds pybind11 and nanobind.
            env["CMAKE_PREFIX_PATH"] = str(venv.site)
        if (llvm := self._build_inputs.llvm) and self._build_inputs.records_links:
            env |= links.start_recording(folder, self._python.interpreter, llvm.prefix)
        env |= self._precompiled_headers(folder)
        # Left alone, scikit-build-core builds in a temporary folder, and deletes it on failure.
        is_configured = "build-dir" in self._settings.build.config_settings
        if not (is_configured or pyproject.sets_build_dir(self._target.config)):
            env["SKBUILD_BUILD_DIR"] = _as_format_string((folder / "build").as_posix())
        return env

    def _precompiled_headers(self, folder: Path) -> dict[str, str]:
        headers = self._settings.build.precompiled_headers
        compiler = self._build_inputs.compiler
        if not (headers and isinstance(compiler, LockedCompiler)):  # Only Linux has ccache.
            return {}
        if compiler.family != "clang":
            console.warn('build.precompiled-headers does nothing without compiler = "clang"')
            return {}
        return compiler.launching(
            pch.write_launcher(folder / "pch", self._python.interpreter, headers)
        )


def _as_format_string(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
