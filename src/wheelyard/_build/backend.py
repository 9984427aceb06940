"""Runs the project's build for one Python: a PEP 517 backend, or the configured command."""

import contextlib
import functools
import re
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from wheelyard._binary import programs
from wheelyard._build import (
    additions,
    git_folders,
    named_paths,
    pins,
    pyproject,
    sdist_leftovers,
    unshipped,
    work_folder,
    workspace,
)
from wheelyard._build.early_checks import EarlyChecks
from wheelyard._build.inputs import BuildInputs, CacheSlot, late_requirements_name
from wheelyard._build.prepared_build import PreparedBuild
from wheelyard._build.sidecar import Sidecar
from wheelyard._config import changes
from wheelyard._core import console, files, own_code, tarballs
from wheelyard._core.errors import CommandError, UsageError, WheelyardError
from wheelyard._core.shared_work import SharedWork
from wheelyard._core.store import Entry, Facts, Flaw, Inputs, key_of
from wheelyard._gpu import vendors
from wheelyard._link import in_build
from wheelyard._llvm import python_package
from wheelyard._source import lfs, sources
from wheelyard._source.sources import Sources
from wheelyard._toolchain import python
from wheelyard._toolchain.systems import toolchain_of
from wheelyard._wheel import archive

KEPT = "kept"  # The folder of a raw wheel's entry with the programs of `archive.from-build`.
SYMBOLS = "symbols"  # Its folder with the files of ``Compiler.keep_symbols``.
_LTO = "lto-results"  # In a build's folder.
_TASK_RUNNER = re.compile(r"\b(nox|invoke|inv)\b")


class Backend:
    """The project's build for one target and Python, with its requirements resolved."""

    def __init__(
        self, build_inputs: BuildInputs, version: str, shared: SharedWork | None = None
    ) -> None:
        self._shared = shared or SharedWork()
        self._context = build_inputs.context
        self._build_inputs = build_inputs
        self._target = build_inputs.target
        self._settings = self._target.settings_for(version)
        self._python = python.Python(self._context, version, self._target.platform)
        self.toolkit = None
        if not vendors.sidecar_of(self._settings):  # Or else only that is built with the toolkit.
            self.toolkit = vendors.toolkit_of(self._context, self._settings, build_inputs.compiler)
        self._pins = build_inputs.requirements(version)
        self.requirements = self._pins.lines
        self.has_built = False  # Whether this run made the raw wheel, and did not only find it.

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
            "toolkit": self.toolkit.inputs if self.toolkit else None,
            "requirements": self._pins.digest,
            "settings": files.digest([changed, settings.package, from_build]),
            "mlir-python": python_package.own_inputs(llvm)
            if llvm and llvm.python_package
            else None,
        }

    def _inputs(self, version: str | None, sidecar: Sidecar | None) -> Inputs:
        return {
            **self._tools,
            **self._build_inputs.of_sources,
            "version": version,
            "sidecar": sidecar.key if sidecar else None,
        }

    def version_slot(self) -> CacheSlot:
        """Look the version up. The commit and the tags always count, since it may follow them."""
        history = self._build_inputs.optional_input(sources.HISTORY)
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
                read = self._build_inputs.reads(_late(ready.workspace.folder))
            return {"version": str(metadata["Version"]), "name": str(metadata["Name"]), **read}

        return self.version_slot().fill(make).facts

    def wheel_slot(
        self, version: str, sidecar: Sidecar | None, flaw: Flaw | None = None
    ) -> CacheSlot:
        return self._build_inputs.cache_slot("raw-wheel", self._inputs(version, sidecar), flaw)

    def wheel(self, version: str, sidecar: Sidecar | None, flaw: Flaw | None = None) -> Entry:
        """Return the entry that holds the raw wheel. One with a ``flaw`` is built again."""

        def make(folder: Path) -> Facts:
            incremental = self._build_inputs.options.incremental
            paths = self._build_inputs.reads(named_paths.of_wheel(self._settings.build))
            with self.prepared("wheel", version, sidecar, incremental=incremental) as ready:
                file = Path(shutil.move(ready.wheel(self._build_inputs.compiler.tag), folder))
                read = _inputs_read(ready, sidecar)  # Before we read git's files ourselves.
                git_folders.remove_from_wheel(self._context, file, ready.workspace.git_folders)
                work = ready.workspace.folder.path
                if linker := self._build_inputs.linker:
                    in_build.keep(linker.dialect, work, self._context.cache, file, folder)
                self._build_inputs.compiler.keep_symbols(file, work, folder / SYMBOLS)
                if self._settings.archive and (patterns := self._settings.archive.from_build):
                    project = ready.workspace.project
                    programs.collect(project, patterns, folder / KEPT, "from-build")
                read += self._own_files_read(file)
                space = ready.workspace
                own = self._build_inputs.sources.contents
                left_behind = unshipped.left_behind(file, space.folder.path, space.project, own)
                live_links = self._build_inputs.sources.live_links(ready.workspace.project)
            self.has_built = True
            return {
                "file": file.name,
                "container": ready.workspace.runner.container,
                "live-links": live_links,
                "left-behind": left_behind,
                "read": self._build_inputs.reads(read)["read"] | paths["read"],
            }

        return self.wheel_slot(version, sidecar, flaw).fill(make)

    def sdist_slot(self, version: str, sidecar: Sidecar | None) -> CacheSlot:
        """Look the sdist up. It holds our table too, so every byte of the sources counts."""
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
                read = self._build_inputs.reads(_inputs_read(ready, sidecar))
                git_folders.remove_from_sdist(self._context, file, ready.workspace.git_folders)
                copy, package = ready.workspace.project, self._settings.package
                sdist_leftovers.remove(self._context, self._target.config, file, copy, package)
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

        def make(_: Path) -> Facts:
            console.detail(f"building a wheel from {name}")
            try:
                with self.prepared("wheel from the sdist", version, sidecar, sdist=sdist) as ready:
                    ready.wheel_from_backend()
                    return self._build_inputs.reads(_late(ready.workspace.folder))
            except CommandError as error:
                cause = f"No wheel builds from {name}: {error.cause}"
                fix = "put every file that the build needs into the sdist."
                raise WheelyardError(cause, fix) from None

        inputs = {**self._inputs(version, sidecar), "sources": sdist.key, "git": None}
        self._build_inputs.cache_slot("sdist-proof", inputs).fill(make)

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
        # The backend's own table is, or CMake's cache would keep a variable that has left it.
        backend_table = self._build_inputs.sources.own_files.get(sources.CONFIG)
        key = key_of({**self._tools, "incremental": None, "pyproject": backend_table})
        package = "." if sdist else self._settings.package
        with work_folder.opened(
            self._context,
            self._target.name,
            purpose,
            key,
            incremental=incremental,
            is_current=self._has_current_requirements,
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
                adjust=lambda project: self._adjust_copy(project / package, version),
            ) as space:
                space = space.with_defaults(self._backend_variables(folder.path, venv, version))
                install_late = functools.partial(self._install_late, folder, venv)
                build = self._settings.build
                # An sdist is built as pip would, without the steps that the checks go by.
                checks = (
                    None if sdist else EarlyChecks(self._build_inputs, self._python.version, space)
                )
                with self._shared.lending(folder.path / _LTO):
                    yield PreparedBuild(
                        space, venv, space.project / package, build, install_late, checks
                    )

    def _adjust_copy(self, package: Path, version: str | None) -> None:
        pyproject.adjust_copy(package / "pyproject.toml", version)
        if not self._settings.build.backend:
            additions.drop_backend(package)

    def _install_late(
        self, folder: work_folder.WorkFolder, venv: python.Venv, asked_for: Collection[str]
    ) -> None:
        """Install what the backend asks for, and note it in the folder's record for the key."""
        if not asked_for:
            return
        pinned = self._build_inputs.requirements(self._python.version, asked_for)
        name = late_requirements_name(self._python.version, asked_for)
        folder.note({"late": {**_late(folder), name: pinned.digest}})
        more = [line for line in pinned.lines if line not in self.requirements]
        self._install(venv, "installing what the backend asks for", more, pinned)

    def _has_current_requirements(self, folder: work_folder.WorkFolder) -> bool:
        late = _late(folder)
        return bool(self._build_inputs.reads(late)["read"] == late)

    def _install(self, venv: python.Venv, title: str, lines: list[str], pinned: pins.Pins) -> None:
        options = self._build_inputs.runners.uv_options("wheels")
        with pins.leaving_folders_clean(pinned.folders):
            venv.install(title, lines, "--no-deps", *options, *pinned.install_options)

    def _venv(self, folder: work_folder.WorkFolder) -> python.Venv:
        path = folder.path / "venv"
        # A new one would give nanobind's headers new times, and Ninja would compile everything.
        if folder.record.get("has_venv") and self._python.interpreter.exists():
            return python.Venv(self._context, self._python, path)
        files.remove_tree(path)
        venv = python.Venv.create(self._context, self._python, path)
        self._install(venv, "installing the build requirements", self.requirements, self._pins)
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
        platform = self._target.platform
        if platform.is_emulated:
            # Since CMake 4.1, FindPython takes no interpreter in a cross build without this.
            emulator = toolchain_of(platform).emulator(self._context, platform, self._settings)
            env["CMAKE_CROSSCOMPILING_EMULATOR"] = str(emulator.launcher(folder / "emulate"))
        if version:
            env["SETUPTOOLS_SCM_PRETEND_VERSION"] = version
        if self._settings.build.before:  # So that a plain `cmake` finds pybind11 and nanobind.
            env["CMAKE_PREFIX_PATH"] = str(venv.site)
        if linker := self._build_inputs.linker:
            launcher = in_build.launcher(linker.dialect, folder, self._python.interpreter)
            env |= linker.recording_variables(launcher, folder)
        if self._shared.is_on:
            compiler = self._build_inputs.compiler
            env |= compiler.sharing_lto(folder, folder / _LTO, self._python.interpreter)
        env |= self._precompiled_headers(folder)
        # Left alone, scikit-build-core builds in a temporary folder, and deletes it on failure.
        is_configured = self._settings.build.config_settings.get("build-dir", ()) != ()
        if not (is_configured or pyproject.sets_build_dir(self._target.config)):
            env["SKBUILD_BUILD_DIR"] = _as_format_string((folder / "build").as_posix())
        return env

    def _precompiled_headers(self, folder: Path) -> dict[str, str]:
        headers = self._settings.build.precompiled_headers
        compiler = self._build_inputs.compiler
        if not (headers and compiler.can_precompile):
            return {}
        launcher = compiler.precompiling(folder / "pch", self._python.interpreter, headers)
        if launcher is None:
            console.warn('build.precompiled-headers does nothing without compiler = "clang"')
            return {}
        return compiler.launching(launcher)


def _late(folder: work_folder.WorkFolder) -> dict[str, str]:
    """Return the optional inputs for what the backend has asked for in a folder."""
    return dict(folder.record.get("late", {}))


def _inputs_read(ready: PreparedBuild, sidecar: Sidecar | None) -> list[str]:
    """Return the optional inputs of a finished build. Its sidecar's may have reached it too."""
    of_sidecar = sidecar.entry.facts["read"] if sidecar and sidecar.entry else ()
    return [*ready.workspace.optional_inputs_read(), *_late(ready.workspace.folder), *of_sidecar]


def _as_format_string(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
