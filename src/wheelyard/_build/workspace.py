"""Where a project's code is built: a copy of its sources, in a scrubbed environment."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from wheelyard._config import placeholders
from wheelyard._config.matrix import Target
from wheelyard._config.setting import Defines
from wheelyard._container.runners import Runners
from wheelyard._util import console, environment
from wheelyard._util.runner import Runner
from wheelyard._util.store import Inputs
from wheelyard._util.context import Context
from wheelyard._llvm.install import Install
from wheelyard._build.extras import Extras
from wheelyard._build.sources import Sources
from wheelyard._toolchain import cmake
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.cuda import Toolkit
from wheelyard._toolchain.systems import compiler_of

_OBJECTS = Path("/mnt/git-objects")  # Where a container finds the history.


@dataclass(frozen=True)
class BuildInputs:
    """What every build of one target starts from."""

    target: Target
    sources: Sources
    compiler: Compiler
    llvm: Install | None
    runners: Runners
    extras: Extras

    @classmethod
    def of(
        cls, context: Context, target: Target, sources: Sources, llvm: Install | None, *, contained: bool
    ) -> "BuildInputs":
        runners = Runners(context, target.settings, everything=contained)
        return cls(target, sources, compiler_of(context, target), llvm, runners, Extras(context, target))

    @property
    def inputs(self) -> Inputs:
        return {
            "sources": self.sources.digest,
            "compiler": self.compiler.key,
            "llvm": self.llvm.key if self.llvm else None,
            "extras": self.extras.inputs,
            "variant": self.target.variant,
            "epoch": environment.source_date_epoch(),
        }

    def origin(self) -> dict[str, object]:
        """Say, for the manifest, what the wheels were built from."""
        history, llvm = self.sources.history, self.llvm
        facts = ("version", "commit", "key", "origin")
        return {
            "commit": history.commit if history else None,
            "uncommitted": self.sources.dirty,
            "sources": self.sources.digest,
            "toolchain": self.compiler.key,
            "llvm": {name: getattr(llvm, name) for name in facts} if llvm else None,
        }

    def mounts(self) -> dict[Path, Path]:
        """Return what a container may read beyond the store. The checkout is not among it."""
        mounts = {self.llvm.folder: self.llvm.folder} if self.llvm else {}
        mounts |= {prefix: prefix for prefix in self.extras.prefixes.values()}
        return mounts | ({self.sources.history.objects: _OBJECTS} if self.sources.history else {})


@dataclass(frozen=True)
class Workspace:
    """A prepared build. ``known`` holds the placeholders' values."""

    runner: Runner
    project: Path
    env: dict[str, str]
    known: Mapping[str, str]


@contextlib.contextmanager
def prepare(
    context: Context,
    build_inputs: BuildInputs,
    runner: Runner,
    scratch: Path,
    *,
    defines: Defines,
    variables: Mapping[str, str],
    known: Mapping[str, str],
    toolkit: Toolkit | None = None,
    programs: tuple[Path, ...] = (),
) -> Iterator[Workspace]:
    """Copy the sources into ``scratch`` and set the tools up. Afterwards, say what compiled."""
    compiler, llvm = build_inputs.compiler, build_inputs.llvm
    project = build_inputs.sources.copy(context, scratch / "source", _OBJECTS if runner.container else None)
    prefixes = {name: one.prefix for name, one in (("llvm", llvm), ("cuda", toolkit)) if one}
    after = [*(prefix / "bin" for prefix in prefixes.values()), *build_inputs.extras.programs]
    prefixes |= build_inputs.extras.prefixes
    known = {
        **known,
        **{name: prefix.as_posix() for name, prefix in prefixes.items()},
        "source": project.as_posix(),
        "variant": build_inputs.target.variant,
    }
    env = compiler.env(scratch, before=programs, after=after)
    env["SOURCE_DATE_EPOCH"] = str(environment.source_date_epoch())
    env["CCACHE_STATSLOG"] = str(scratch / "ccache.log")
    filled = {**(toolkit.defines if toolkit else {}), **placeholders.fill(defines, known)}
    # LLVM's folder stays out of CMake's RPATHs, so that no binary depends on where the cache is.
    libraries = llvm.prefix / "lib" if llvm and compiler.links_without_rpath else None
    file = scratch / "toolchain.cmake"
    env |= cmake.toolchain_env(file, compiler, filled, prefixes.values(), libraries)
    if llvm:
        env |= compiler.matching(llvm.prefix / "lib", rtti=llvm.rtti, assertions=llvm.assertions)
    if toolkit:
        env |= toolkit.env()
        toolkit.check_targets(env)
    yield Workspace(runner, project, env | placeholders.fill(variables, known), known)
    _report_compiles(scratch / "ccache.log")


def _report_compiles(log: Path) -> None:
    """ccache logs each file's name, then its outcomes. CMake's own probes are not counted."""
    compiled = reused = 0
    for record in log.read_text("utf-8", "replace").split("# ")[1:] if log.exists() else ():
        name, *outcomes = record.splitlines()
        if not any(probe in name for probe in ("CMake", "cmTC_", "link.stub")) and "/" in name:
            compiled += "cache_miss" in outcomes
            reused += any(outcome.endswith("cache_hit") for outcome in outcomes)
    if compiled or reused:
        console.detail(f"files compiled: {compiled}; taken from ccache: {reused}")
