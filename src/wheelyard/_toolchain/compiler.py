"""What a build needs to know of its compiler, on any system."""

import abc
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from wheelyard._core import environment
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain import ccache
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv


class Compiler(abc.ABC):
    """The compilers for one platform. Nothing is installed until it is used."""

    platform: Platform
    links_without_rpath = False  # Whether ``matching`` lets builds find LLVM with no RPATH to it.
    can_precompile = False  # Whether its system has ``precompiling``. The others report a gap.
    tag: str  # The platform tag that its wheels get.

    @property
    @abc.abstractmethod
    def key(self) -> str:
        """Names the exact compiler. An upgrade of wheelyard must not change it."""

    @property
    def llvm_key(self) -> str:
        """Names it in the cache key of a source-built LLVM.

        A machine's own compiler is updated every few weeks, and not on all runners at once. So
        its version may stay out of this key, and be ``release`` instead.
        """
        return self.key

    @property
    def release(self) -> tuple[int, ...]:
        """The version that ``llvm_key`` leaves out. It links what any earlier one has compiled."""
        return ()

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

    def last_cmake_options(self, *, assertions: bool) -> list[str]:
        """Return the options that must follow a build type's own, if ``matching`` cannot."""
        return []

    def advice_on_version(self) -> str | None:
        """Say how to choose another version for a GPU toolkit. A locked compiler suits them all."""
        return None

    def keep_symbols(self, wheel: Path, work: Path, folder: Path) -> None:
        """Copy the symbols that the build in ``work`` left outside its wheel's binaries.

        Each file goes into a subfolder of ``folder``, where repair looks for it.
        """
        return

    @abc.abstractmethod
    def cmake_settings(self) -> Mapping[str, str]:
        """Return CMake's variables for it. Names that start with ``+`` are lists to add to."""

    def precompiling(self, folder: Path, python: Path, headers: Sequence[str]) -> Path | None:
        """Return a launcher that precompiles ``headers`` in ``folder``, if it can use one."""
        return None

    def sharing_lto(self, build: Path, results: Path, python: Path) -> dict[str, str]:
        """Return the variables by which a build keeps and reuses ``results`` of LTO, if it can."""
        return {}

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
    """Xcode or MSVC, which cannot be locked. CMake, Ninja and ccache beside it are."""

    def __init__(self, context: Context, platform: Platform) -> None:
        self.platform = platform
        self._context = context
        self._tools = LockedEnv(context, tools_spec(platform))
        self._ccache = LockedEnv(context, self.ccache_spec(platform))

    @staticmethod
    def ccache_spec(platform: Platform) -> EnvSpec:
        """It is apart from the other tools, so that a new ccache changes no cache key."""
        return EnvSpec("ccache", "", platform.conda_for_tools)

    @property
    def ccache(self) -> Path:
        return self._ccache.prefix / "bin" / f"ccache{self.platform.traits.exe}"

    def _base_env(
        self, scratch: Path, before: Iterable[Path], after: Iterable[Path]
    ) -> dict[str, str]:
        tools = [self._tools.prefix / name for name in ("cmake/data/bin", "bin")]
        return {
            **environment.scrubbed(scratch, [*before, *tools, self.ccache.parent, *after]),
            **ccache.variables(self._context.cache, self.key),
            "CMAKE_GENERATOR": "Ninja",
        }

    def launching(self, launcher: Path) -> dict[str, str]:
        """ccache runs it on a miss. It cuts its prefix at spaces, so the folder goes apart."""
        return {"CCACHE_PREFIX": launcher.name, "CCACHE_PATH": str(launcher.parent)}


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
