"""What a build needs to know of its compiler, on any system."""

import abc
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from wheelyard._core import environment
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv


class Compiler(abc.ABC):
    """The compilers for one platform. Nothing is installed until it is used."""

    platform: Platform
    links_without_rpath = False  # Whether ``matching`` lets builds find LLVM with no RPATH to it.
    cache_program: str | None = None  # The compiler cache that is on the PATH of its builds.
    tag: str  # The platform tag that its wheels get.

    @property
    @abc.abstractmethod
    def key(self) -> str:
        """Names the compiler in the cache key of a source-built LLVM, so it must stay stable."""

    @property
    def build_key(self) -> str:
        """Names the compiler, and the scripts around it, in the keys of a project's builds."""
        return self.key

    @property
    @abc.abstractmethod
    def cxx(self) -> Path:
        """The C++ compiler that a GPU toolkit is to use for host code."""

    @property
    def libraries(self) -> list[Path]:
        """The folders of the libraries that come with it, and that wheels may bundle."""
        return []

    @abc.abstractmethod
    def env(
        self, scratch: Path, before: Iterable[Path] = (), after: Iterable[Path] = ()
    ) -> dict[str, str]:
        """Return a scrubbed environment in which builds find these compilers and no others."""

    @abc.abstractmethod
    def matching(self, libraries: Path, *, rtti: bool, assertions: bool) -> dict[str, str]:
        """Return the variables for building against an LLVM, whose libraries are in that folder.

        Code that disagrees with its LLVM on RTTI or assertions refers to symbols that it lacks.
        """

    def cmake_settings(self) -> Mapping[str, str]:
        """Return CMake's variables for it. Names that start with ``+`` are lists to add to."""
        return {}

    def precompiling(self, folder: Path, python: Path, headers: Sequence[str]) -> Path | None:
        """Return a launcher that precompiles ``headers`` in ``folder``, if it can use one."""
        return None

    def for_this_machine(self) -> "Compiler":
        """Return the compilers for the programs that a cross build runs."""
        return self

    def cmake_programs(self) -> dict[str, str]:
        """Return CMake's variables that name it, for a build whose environment names another."""
        return {"CMAKE_CXX_COMPILER": str(self.cxx)}

    @property
    def llvm_triple(self) -> str:
        """LLVM's name for the platform, which a cross build of LLVM has to be told."""
        return self.platform.triple

    def write_stub(self, library: Path, stub: Path) -> None:
        """Make a library to link against, with the exports of another architecture's."""
        raise UsageError(f"This machine cannot cross-compile for {self.platform.name}.")

    @abc.abstractmethod
    def launching(self, launcher: Path) -> dict[str, str]:
        """Return the variables that send compiles through distcc or sccache."""


class MachineCompiler(Compiler):
    """Xcode or MSVC, which cannot be locked. CMake and Ninja beside it are."""

    def __init__(self, context: Context, platform: Platform) -> None:
        self.platform = platform
        self._context = context
        self._tools = LockedEnv(context, tools_spec(platform))

    def _base_env(
        self, scratch: Path, before: Iterable[Path], after: Iterable[Path]
    ) -> dict[str, str]:
        tools = [self._tools.prefix / name for name in ("cmake/data/bin", "bin")]
        return {
            **environment.scrubbed(scratch, [*before, *tools, *after]),
            "CMAKE_GENERATOR": "Ninja",
        }

    def launching(self, launcher: Path) -> dict[str, str]:
        names = ("CMAKE_C_COMPILER_LAUNCHER", "CMAKE_CXX_COMPILER_LAUNCHER")
        return dict.fromkeys(names, launcher.as_posix())


def tools_spec(platform: Platform) -> EnvSpec:
    return EnvSpec("tools", "", platform.conda)


def gnu_flags(*, rtti: bool, assertions: bool) -> str:
    """Return ``CXXFLAGS``. setuptools takes them in place of its own optimisation flags."""
    flags = ["-O2"]
    if not rtti:
        flags.append("-fno-rtti")
    if not assertions:
        flags.append("-DNDEBUG")
    return " ".join(flags)
