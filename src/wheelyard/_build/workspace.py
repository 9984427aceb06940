"""Where a project's code is built: a copy of its sources, in a scrubbed environment."""

import contextlib
import dataclasses
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from wheelyard._build import access, hints, incremental
from wheelyard._build.inputs import BuildInputs
from wheelyard._build.work_folder import WorkFolder
from wheelyard._config import placeholders
from wheelyard._config.setting import Defines
from wheelyard._core import console, environment, files
from wheelyard._core.errors import CommandError, UsageError
from wheelyard._core.runner import Arguments, Runner
from wheelyard._gpu.toolkit import Toolkit
from wheelyard._llvm import searches, source_tree
from wheelyard._source import lfs
from wheelyard._source.sources import HISTORY, Sources
from wheelyard._toolchain import ccache, cmake

_HAS_DEFINES = "WHEELYARD_DEFINES"  # In CMake's cache, it shows that the config's variables came.


@dataclass(frozen=True)
class Workspace:
    """A prepared build."""

    runner: Runner
    folder: WorkFolder
    project: Path
    env: Mapping[str, str]
    placeholders: Mapping[str, str]
    git_folders: Sequence[Path]  # Those that wheelyard made in the copy.
    lfs_pointers: Sequence[str]

    def with_defaults(self, env: Mapping[str, str]) -> "Workspace":
        """Return the workspace with more variables. The config's own override them."""
        return dataclasses.replace(self, env={**env, **self.env})

    def run(self, title: str, command: Arguments, *, cwd: Path, timeout: int, fix: str) -> None:
        """Run one of the project's own build commands."""
        # For `wheelyard shell`. The caller's variables, and so its secrets, are not among these.
        container = self.runner.container
        self.folder.note({"env": dict(self.env), "cwd": str(cwd), "container": container})
        self.runner.run(title, command, env=self.env, cwd=cwd, timeout=timeout, fix=fix)

    def optional_inputs_read(self) -> list[str]:
        """Return the names of the sources' optional inputs that the build was seen to read."""
        if access.any_was_read(_heads(self.git_folders), self.folder.path):
            self.folder.note({"read_history": True})  # An incremental build may not ask again.
        read = [HISTORY] if self.folder.record.get("read_history") else []
        # Many projects keep test data in LFS, which no build needs. So only a read counts.
        for name in self.lfs_pointers:
            if access.any_was_read([self.project / name], self.folder.path):
                read.append(lfs.as_input(name))
        return read


@contextlib.contextmanager
def prepare(
    build_inputs: BuildInputs,
    stage: str,
    folder: WorkFolder,
    *,
    defines: Defines,
    variables: Mapping[str, str],
    values: Mapping[str, str],
    toolkit: Toolkit | None = None,
    programs: tuple[Path, ...] = (),
    sources: Sources | None = None,
    adjust: Callable[[Path], None] | None = None,
) -> Iterator[Workspace]:
    """Copy the sources into ``folder`` and set the tools up. Afterwards, say what compiled.

    ``values`` are the caller's placeholders. ``sources`` replace the project's own.
    ``adjust`` makes wheelyard's own edits to the project's copy, which git is not to report.
    """
    context = build_inputs.context
    compiler = build_inputs.compiler
    llvm = build_inputs.llvm
    runner = build_inputs.runners.runner(stage, [folder.path], build_inputs.mounts())
    folder.note({"mounts": {str(k): str(v) for k, v in build_inputs.mounts().items()}})
    copied = sources or build_inputs.sources
    project = _copy_sources(build_inputs, copied, folder, runner)
    if sources is None:  # An sdist has to build with what it holds.
        _add_llvm_sources(build_inputs, folder, project)
    if adjust:
        adjust(project)
    git_folders, pointers = _watch_optional_inputs(build_inputs, copied, folder, project)

    prefixes = {"llvm": llvm.prefix} if llvm else {}
    if toolkit:
        prefixes[toolkit.placeholder] = toolkit.prefix
    tool_folders = [prefix / "bin" for prefix in prefixes.values()] + build_inputs.extras.programs
    if llvm:
        tool_folders += searches.set_traps(folder.path, llvm.prefix)
    prefixes |= build_inputs.extras.prefixes
    values = {
        **values,
        **{name: prefix.as_posix() for name, prefix in prefixes.items()},
        "source": project.as_posix(),
        "variant": build_inputs.target.variant,
    }

    env = compiler.env(folder.path, before=programs, after=tool_folders)
    env |= _job_variables(build_inputs.options.jobs)
    env["SOURCE_DATE_EPOCH"] = str(environment.source_date_epoch())
    env["PYTHONUNBUFFERED"] = "1"  # Or a backend's own lines would reach the log late.
    env["CCACHE_STATSLOG"] = str(folder.path / ccache.LOG)
    (folder.path / ccache.LOG).unlink(missing_ok=True)
    all_defines = {**(toolkit.defines if toolkit else {}), **placeholders.fill(defines, values)}
    if defines:
        all_defines[_HAS_DEFINES] = True
    env |= _cmake_variables(build_inputs, folder, all_defines, prefixes.values())
    if llvm:
        env |= compiler.matching(llvm.prefix / "lib", rtti=llvm.rtti, assertions=llvm.assertions)
    if toolkit:
        env |= toolkit.env(env)
        toolkit.check_compiler()
        toolkit.check_targets(env)
    env |= placeholders.fill(variables, values)

    try:
        yield Workspace(runner, folder, project, env, values, git_folders, pointers)
    except CommandError as error:
        if llvm:  # It may have failed for lack of a tool, whatever it printed.
            searches.refuse_unmet(folder.path, llvm.prefix)
        if sources:
            raise
        raise hints.with_missing_files(context, build_inputs.target.config, error) from None
    if llvm:
        searches.refuse_unmet(folder.path, llvm.prefix)
    if defines:
        _refuse_lost_defines(folder, {project / name for name in copied.contents})
    ccache.report(folder.path / ccache.LOG)


def _watch_optional_inputs(
    build_inputs: BuildInputs, sources: Sources, folder: WorkFolder, project: Path
) -> tuple[list[Path], Sequence[str]]:
    """Start to watch what only some builds read. Return the git folders and the LFS pointers."""
    context = build_inputs.context
    git_folders = [project / name / ".git" for name in sources.submodules]
    pointers = sources.lfs_pointers(project)
    if sources.history:
        sources.history.hide_false_edits(context, folder.path / "source")
        sources.hide_from_git(context, project, pointers)
        git_folders.append(folder.path / "source/.git")
    if build_inputs.options.for_users and git_folders:  # Access times are not trusted for these.
        folder.note({"read_history": True})
    access.watch([*_heads(git_folders), *(project / name for name in pointers)], folder.path)
    return git_folders, pointers


def _cmake_variables(
    build_inputs: BuildInputs, folder: WorkFolder, defines: Defines, prefixes: Iterable[Path]
) -> Mapping[str, str]:
    """Write the build's toolchain file, and return the variables that lead CMake to it."""
    compiler = build_inputs.compiler
    llvm = build_inputs.llvm
    # LLVM's folder stays out of CMake's RPATHs, so that no binary depends on where the cache is.
    implicit = llvm.prefix / "lib" if llvm and compiler.links_without_rpath else None
    last = compiler.last_cmake_options(assertions=llvm.assertions) if llvm else []
    return cmake.toolchain_env(
        folder.path / "toolchain.cmake",
        compiler,
        defines,
        prefixes,
        implicit,
        described=True,
        last_options=last,
    )


def _refuse_lost_defines(folder: WorkFolder, sources: Collection[Path]) -> None:
    """Fail if CMake ran without our toolchain file, since it takes only one.

    One run that has the variables is enough. Another may be for a device, with a file of its own.
    """
    caches = [file for file in folder.path.rglob("CMakeCache.txt") if file not in sources]
    if caches and not any(_HAS_DEFINES.encode() in file.read_bytes() for file in caches):
        raise UsageError(
            "CMake did not get the config's `cmake` variables. They come in the toolchain file that"
            " $CMAKE_TOOLCHAIN_FILE names, and the project's build chose another.",
            'add `include("$ENV{CMAKE_TOOLCHAIN_FILE}" OPTIONAL)` to the project\'s toolchain file,'
            " and name that file with -D and not in `env`.",
        )


def _heads(git_folders: Sequence[Path]) -> list[Path]:
    return [folder / "HEAD" for folder in git_folders]


def _copy_sources(
    build_inputs: BuildInputs, sources: Sources, folder: WorkFolder, runner: Runner
) -> Path:
    copy = folder.path / "source"
    is_going_on = copy.exists()
    if is_going_on:
        console.detail("going on in the last build's folder")
        project = copy / sources.history.prefix if sources.history else copy
        llvm = build_inputs.target.settings.llvm
        kept = [project / llvm.source_dir] if llvm and llvm.source_dir else []
        incremental.clear(copy, {project / name for name in sources.contents}, kept)
    return sources.copy(
        build_inputs.context,
        copy,
        for_container=runner.container is not None,
        earlier=list(sources.contents) if is_going_on else (),
    )


def _add_llvm_sources(build_inputs: BuildInputs, folder: WorkFolder, project: Path) -> None:
    settings = build_inputs.target.settings.llvm
    if not (settings and settings.source_dir) or folder.record.get("has_llvm_sources"):
        return
    name = PurePosixPath(settings.source_dir)
    if any(PurePosixPath(file).is_relative_to(name) for file in build_inputs.sources.contents):
        raise UsageError(
            f"tool.wheelyard.llvm.source-dir is {name}, where the project has files of its own.",
            "if those are a checkout of LLVM, list that folder in tool.wheelyard.leave-out.",
        )
    files.remove_tree(project / name)  # A submodule's empty folder, or a copy that was cut short.
    source_tree.copy(build_inputs.context, settings, project / name)
    folder.note({"has_llvm_sources": True})


def _job_variables(jobs: int | None) -> dict[str, str]:
    """Return the limit on jobs for CMake, Make and the setup.py scripts in PyTorch's style."""
    if jobs is None:
        return {}
    return {
        "CMAKE_BUILD_PARALLEL_LEVEL": str(jobs),
        "MAKEFLAGS": f"-j{jobs}",
        "MAX_JOBS": str(jobs),
    }
