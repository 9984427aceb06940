"""Linux's locked C and C++ compilers, as one folder of programs with their usual names."""

import functools
import shlex
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from wheelyard._config.model import Settings
from wheelyard._core import environment, files
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._core.runner import Arguments
from wheelyard._core.store import key_of
from wheelyard._systems import platforms
from wheelyard._systems.linux import policy
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.toolchain import lto_launcher, pch, runtime, stubs, wrappers
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain import ccache
from wheelyard._toolchain.compiler import Compiler, gnu_flags
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv

_RECIPE = 2  # Part of LLVM's cache key. Raise it only when LLVM itself would come out otherwise.
_CMAKE_BINUTILS = ("ar", "nm", "objcopy", "objdump", "ranlib", "readelf", "strip")
_BINUTILS = (*_CMAKE_BINUTILS, "as", "ld")
_LTO_TOOLS = ("gcc-ar", "gcc-nm", "gcc-ranlib")  # CMake looks for these when it turns LTO on.
_PROGRAMS = ("ccache", "cmake", "make", "ninja", "patchelf")
_COMPILERS = {"gcc": ("gcc", "g++"), "clang": ("clang", "clang++")}


def env_spec(platform: Platform, glibc: str, family: str, host: Platform) -> EnvSpec:
    return EnvSpec(f"{family}-{platform.arch}", glibc, host.conda)


class LockedCompiler(Compiler):
    """The compilers for one platform and glibc. Nothing is installed until it is used."""

    links_without_rpath = True
    can_precompile = True

    def __init__(
        self, context: Context, platform: Platform, glibc: str, family: str = "gcc"
    ) -> None:
        found = policy.for_glibc(glibc, platform.arch)
        if found is None:
            raise UsageError(f"No manylinux policy covers glibc {glibc}.", 'set glibc = "2.28".')
        self.policy = found
        self.tag = found.tag
        self.platform = platform
        self.glibc = glibc
        self.family = family
        if not platform.can_compile_here:
            raise UsageError(f"The tools for {platform.name} run only on Linux.")
        self.locked = LockedEnv(
            context, env_spec(platform, glibc, family, platforms.host()), _forget_rpath
        )
        self._context = context
        self._inputs = {"recipe": _RECIPE, "lock": self.locked.key, "policy": found.tag}
        self._script_inputs = {**self._inputs, "scripts": wrappers.VERSION}

    @classmethod
    def of(cls, context: Context, platform: Platform, settings: Settings) -> "LockedCompiler":
        return cls(context, platform, settings.glibc, settings.compiler)

    def for_this_machine(self) -> "LockedCompiler":
        return LockedCompiler(self._context, platforms.host(), self.glibc, self.family)

    @property
    def key(self) -> str:
        return key_of(self._inputs)

    @property
    def build_key(self) -> str:
        return key_of(self._script_inputs)

    @property
    def cxx(self) -> Path:
        return self.bin / "g++"

    @functools.cached_property
    def bin(self) -> Path:
        """The folder of programs."""
        self.locked.entry()  # The scripts run its programs, and it may have been pruned.
        entry = self._context.store.get(
            "compiler", self._script_inputs, self._assemble, rooted=True
        )
        return entry.path / "bin"

    @property
    def sysroot(self) -> Path:
        return self.locked.prefix / self.platform.triple / "sysroot"

    @functools.cached_property
    def runtime_libraries(self) -> Path:
        """The folder of the compiler's own libstdc++ and libgcc."""
        return next(self.locked.prefix.glob(f"lib/gcc/{self.platform.triple}/*/libgcc.a")).parent

    @property
    def libraries(self) -> list[Path]:
        """The folders of the libraries that come with the compiler, such as libgomp."""
        return [self.runtime_libraries, self.locked.prefix / "lib"]

    def env(
        self, scratch: Path, before: Iterable[Path] = (), after: Iterable[Path] = ()
    ) -> dict[str, str]:
        """Return a scrubbed environment in which builds find these compilers and no others."""
        c_compiler, cxx_compiler = _COMPILERS[self.family]
        return {
            **environment.scrubbed(scratch, [*before, self.bin, *after]),
            "CC": c_compiler,
            "CXX": cxx_compiler,
            "CMAKE_GENERATOR": "Ninja",
            "PKG_CONFIG_LIBDIR": str(self.sysroot / "usr/lib64/pkgconfig"),
            **ccache.variables(self._context.cache, self.locked.key),
            "CCACHE_IGNOREOPTIONS": self._options_to_ignore(),
        }

    def _options_to_ignore(self) -> str:
        """Return clang's options whose paths ccache would hash, and so miss on another machine.

        No compile reads a ``-L`` folder, and ccache's namespace already says which GCC is ours.
        """
        # ccache cuts this list at spaces, so a star stands for the rest of the path.
        cache_up_to_a_space = str(self._context.cache).split()[0]
        return f"-L* --gcc-install-dir={cache_up_to_a_space}*"

    def matching(self, libraries: Path, *, rtti: bool, assertions: bool) -> dict[str, str]:
        """LLVM's folder is in no RPATH, so the linker and the build's programs are told of it."""
        variables = {
            "CXXFLAGS": gnu_flags(rtti=rtti, assertions=assertions),
            wrappers.LIBRARIES: str(libraries),
        }
        if self.platform.is_host:
            variables["LD_LIBRARY_PATH"] = str(libraries)
        if assertions:
            # A release build's own -DNDEBUG follows CXXFLAGS, so undoing it has to come last.
            variables[wrappers.LAST_FLAGS] = "-UNDEBUG"
        return variables

    def cmake_settings(self) -> Mapping[str, str]:
        """Left alone, CMake finds this machine's libxml2, or the one that came with the tools."""
        settings = {
            "+CMAKE_SYSTEM_IGNORE_PREFIX_PATH": f"/;/usr;/usr/local;/opt;{self.locked.prefix}",
            "+CMAKE_SYSTEM_PREFIX_PATH": str(self.sysroot / "usr"),
        }
        # With clang, CMake would take LLVM's binutils, which may be for another architecture.
        for name in _CMAKE_BINUTILS:
            settings[f"CMAKE_{name.upper()}"] = str(self.bin / name)
        if self.platform.is_cross_compiled:
            settings["CMAKE_SYSTEM_NAME"] = "Linux"
            settings["CMAKE_SYSTEM_PROCESSOR"] = self.platform.arch
        return settings

    def cmake_programs(self) -> dict[str, str]:
        return {
            "CMAKE_C_COMPILER": str(self.bin / "cc"),
            "CMAKE_CXX_COMPILER": str(self.bin / "c++"),
        }

    @property
    def llvm_triple(self) -> str:
        return f"{self.platform.arch}-unknown-linux-gnu"

    def write_stub(self, library: Path, stub: Path) -> None:
        original = elf.require(library)
        exports = [symbol for symbol in original.symbols if symbol.defined]
        with self._context.scratch() as scratch:
            command = ["gcc", *stubs.write(scratch, original.soname, exports), "-o", str(stub)]
            title = f"making the stub of {library.name}"
            self._context.runner.run(title, command, env=self.env(scratch), cwd=scratch)

    def precompiling(self, folder: Path, python: Path, headers: Sequence[str]) -> Path | None:
        if self.family != "clang":
            return None
        return pch.write_launcher(folder, python, headers)

    def sharing_lto(self, build: Path, results: Path, python: Path) -> dict[str, str]:
        """GCC's own LTO can be shared. clang's runs inside the linker."""
        # A container does not see our own environment.
        script = shutil.copy(lto_launcher.__file__, build)
        lto_wrapper = self._collect2.with_name("lto-wrapper")
        command = [python, "-I", "-S", script, results, build, lto_wrapper]
        hook = build / "share_lto"
        files.write_script(hook, f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
        return {wrappers.LTO_HOOK: str(hook)}

    @property
    def _collect2(self) -> Path:
        return next(self.locked.prefix.glob(f"libexec/gcc/{self.platform.triple}/*/collect2"))

    def launching(self, launcher: Path) -> dict[str, str]:
        """ccache runs it on a miss. It cuts its prefix at spaces, so the folder goes apart."""
        # A project's own `ccache g++` then looks for the compiler there too, and not on the PATH.
        return {"CCACHE_PREFIX": launcher.name, "CCACHE_PATH": f"{launcher.parent}:{self.bin}"}

    def _assemble(self, folder: Path) -> None:
        real = self.locked.prefix / "bin"
        programs = folder / "bin"
        libraries = folder / "lib"
        programs.mkdir()
        libraries.mkdir()
        for name in _PROGRAMS:
            (programs / name).symlink_to(real / name)
        for name in (*_BINUTILS, *_LTO_TOOLS):
            (programs / name).symlink_to(real / f"{self.platform.triple}-{name}")
        wrappers.write_linker(programs / "ld.lld", real / "ld.lld")
        wrappers.write_linker(programs / "ld.bfd", real / f"{self.platform.triple}-ld")
        wrappers.write_collect2(programs / "collect2", self._collect2)
        flags = [f"-B{programs}", f"-L{libraries}", "-fuse-ld=lld"]
        flags += [f"-Wl,--exclude-libs={name}" for name in runtime.STATIC_PARTS]
        # A prebuilt libLLVM needs a newer runtime than the stub shows. Repair replaces it.
        flags += ["-Wl,--allow-shlib-undefined", "-Wl,--build-id=sha1"]
        for name, driver in self._drivers().items():
            command = [str(real / "ccache"), *driver, *flags]
            wrappers.write(programs / name, command, is_gcc=name in _COMPILERS["gcc"])
        for usual, name in zip(("cc", "c++"), _COMPILERS[self.family], strict=True):
            (programs / usual).symlink_to(name)
        self._write_runtime(programs, libraries)

    def _drivers(self) -> dict[str, list[str]]:
        """Return the real command for each compiler. GCC is always there, for GPU toolkits."""
        real = self.locked.prefix / "bin"
        triple = self.platform.triple
        drivers = {name: [str(real / f"{triple}-{name}")] for name in _COMPILERS["gcc"]}
        if self.family == "clang":
            # conda's default config would add an RPATH to its own prefix.
            flags = ["--no-default-config", "-Qunused-arguments", f"--target={triple}"]
            flags += [f"--sysroot={self.sysroot}", f"--gcc-install-dir={self.runtime_libraries}"]
            drivers |= {name: [str(real / name), *flags] for name in _COMPILERS["clang"]}
        return drivers

    def _write_runtime(self, programs: Path, libraries: Path) -> None:
        with self._context.scratch() as scratch:
            env = {**environment.scrubbed(scratch, [programs]), "CCACHE_DISABLE": "1"}

            def tool(name: str, arguments: Arguments) -> str:
                command = [programs / name, *arguments]
                return self._context.runner.run(
                    "making the runtime", command, env=env, cwd=libraries
                )

            runtime.write(libraries, self.runtime_libraries, self.policy, tool)


def _forget_rpath(prefix: Path) -> None:
    """Remove conda's ``specs`` file, which adds an absolute and unquoted ``-rpath`` to links."""
    for specs in prefix.glob("lib/gcc/*/*/specs"):
        specs.unlink()
