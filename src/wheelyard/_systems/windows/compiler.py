"""The machine's MSVC or clang-cl, found without a developer prompt."""

import functools
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from wheelyard._config.model import Settings
from wheelyard._core import environment
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._core.store import key_of
from wheelyard._systems.platforms import Platform
from wheelyard._systems.windows import build_symbols, tags, visual_studio
from wheelyard._toolchain.compiler import MachineCompiler

_ARCHES = {"x86_64": "x64", "arm64": "arm64"}  # As Visual Studio spells them.
_SETUPTOOLS_WITH_ASSERTIONS = Path(__file__).with_name("assertions.cfg")
_SHOW_INCLUDES = Path(__file__).with_name("show_includes.cmake")


class Msvc(MachineCompiler):
    """Visual Studio's headers and libraries, with its own ``cl`` or with clang-cl."""

    def __init__(self, context: Context, platform: Platform, settings: Settings) -> None:
        super().__init__(context, platform)
        self.tag = tags.windows_tag(platform.arch)
        self._arch = _ARCHES[platform.arch]
        self._year = settings.visual_studio
        self._is_clang = settings.compiler == "clang"
        self._driver = "clang-cl" if self._is_clang else "cl"

    @functools.cached_property
    def key(self) -> str:
        versions = [self._variables.get(name) for name in ("VCTOOLSVERSION", "WINDOWSSDKVERSION")]
        inputs: dict[str, object] = {"tools": self._tools.key, "msvc": versions}
        if self._is_clang:
            command = [str(self._clang_cl), "--version"]
            version = self._context.runner.ask(command, env=environment.networked())
            inputs["clang"] = version.splitlines()[0]
        return key_of(inputs)

    @property
    def llvm_key(self) -> str:
        return key_of({"tools": self._tools.key, "driver": self._driver})

    @property
    def release(self) -> tuple[int, ...]:
        """The toolset, such as 14.44. Its libraries serve earlier toolsets' and clang's objects."""
        return tuple(map(int, self._variables["VCTOOLSVERSION"].split(".")[:2]))

    @property
    def cxx(self) -> Path:
        """Always ``cl``, since nvcc takes no other host compiler."""
        tools = self._variables["VCTOOLSINSTALLDIR"]
        return Path(tools, f"bin/Host{self._arch}/{self._arch}/cl.exe")

    @property
    def libraries(self) -> list[Path]:
        """The toolset's C++ runtime. An older one from the PATH would crash in ``std::mutex``."""
        return sorted(Path(self._variables["VCTOOLSREDISTDIR"]).glob(f"{self._arch}/Microsoft.VC*"))

    def env(
        self, scratch: Path, before: Iterable[Path] = (), after: Iterable[Path] = ()
    ) -> dict[str, str]:
        own = [Path(folder) for folder in self._variables["PATH"].split(";") if folder]
        if self._is_clang:
            own.insert(0, self._clang_cl.parent)
        return {
            **self._variables,
            **self._base_env(scratch, before, [*own, *after]),
            "CC": self._driver,
            "CXX": self._driver,
            "CMAKE_C_COMPILER_LAUNCHER": "ccache",
            "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
            "DISTUTILS_USE_SDK": "1",
            "_LINK_": "/Brepro",  # No time stamp, so that one source always gives one file.
        }

    def matching(self, libraries: Path, *, rtti: bool, assertions: bool) -> dict[str, str]:
        """Return the variables that give a build LLVM's choice of RTTI and assertions.

        MSVC's own ``CL`` and ``_CL_`` must stay unset: with either, ccache caches nothing. clang-cl
        also takes ``_CL_`` for a source file, since CMake ends the options with ``--``.
        """
        flags = ["-UNDEBUG" if assertions else "-DNDEBUG"]
        if not rtti:
            flags.append("-GR-")
        variables = {"CXXFLAGS": " ".join(flags)}
        if assertions:  # setuptools reads no CXXFLAGS here, and defines NDEBUG.
            variables["DIST_EXTRA_CONFIG"] = str(_SETUPTOOLS_WITH_ASSERTIONS)
        return variables

    def last_cmake_options(self, *, assertions: bool) -> list[str]:
        return ["-UNDEBUG"] if assertions else []

    def cmake_settings(self) -> Mapping[str, str]:
        """Make clang-cl cacheable. This is set for ``cl`` too, as a project may switch drivers."""
        names = ("CMAKE_USER_MAKE_RULES_OVERRIDE_C", "CMAKE_USER_MAKE_RULES_OVERRIDE_CXX")
        return dict.fromkeys(names, _SHOW_INCLUDES.as_posix())

    def keep_symbols(self, wheel: Path, work: Path, folder: Path) -> None:
        with self._context.scratch() as scratch:
            build_symbols.keep(wheel, work, folder, scratch)

    def advice_on_version(self) -> str:
        found = visual_studio.installed(self._context, self._arch)
        years = " and ".join(dict.fromkeys(studio.year for studio in found))
        return (
            "set tool.wheelyard.visual-studio to a year that it supports."
            f" This build took {self._studio.year}, and this machine has {years}."
        )

    @functools.cached_property
    def _studio(self) -> visual_studio.VisualStudio:
        return visual_studio.choose(self._context, self._arch, self._year)

    @functools.cached_property
    def _variables(self) -> dict[str, str]:
        return self._studio.variables(self._context)

    @functools.cached_property
    def _clang_cl(self) -> Path:
        """Find clang-cl. Visual Studio's comes first, since its headers refuse an older clang."""
        own = self._studio.folder / "VC/Tools/Llvm" / self._arch / "bin/clang-cl.exe"
        installers = Path(os.environ.get("PROGRAMFILES", ""), "LLVM/bin/clang-cl.exe")
        for program in (own, shutil.which("clang-cl"), installers):
            if program and Path(program).is_file():
                return Path(program).absolute()
        raise UsageError(
            'tool.wheelyard.compiler is "clang", and clang-cl is neither in Visual Studio'
            f" {self._studio.year} nor on the PATH.",
            'add "C++ Clang tools for Windows" in the Visual Studio Installer. For MSVC, add an'
            f' override with {self.platform.selector} and compiler = "gcc".',
        )
