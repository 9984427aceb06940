"""Linux's locked C and C++ compilers, as one folder of programs with their usual names.

The compilers there are scripts that add ccache, lld and the one C++ runtime. So every
build backend gets them, and no path has to survive being split out of ``CFLAGS``.
"""

import functools
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path

from wheelyard._binary import policy
from wheelyard._config.model import Settings
from wheelyard._toolchain import runtime
from wheelyard._toolchain.compiler import Compiler, gnu_flags
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv
from wheelyard._util import environment, platforms
from wheelyard._util.context import Context
from wheelyard._util.errors import UsageError
from wheelyard._util.platforms import Platform
from wheelyard._util.runner import Arguments
from wheelyard._util.store import key_of

_RECIPE = 2  # Part of LLVM's cache key. Raise it only when LLVM itself would come out otherwise.
_SCRIPTS_VERSION = 2  # Raise it for any other change to the scripts or the folder of programs.
_BINUTILS = ("ar", "as", "ld", "nm", "objcopy", "objdump", "ranlib", "readelf", "strip")
_LTO_TOOLS = ("gcc-ar", "gcc-nm", "gcc-ranlib")  # CMake and setuptools look for these for -flto.
_PROGRAMS = ("ccache", "cmake", "ld.lld", "make", "ninja", "patchelf")
_COMPILERS = {"gcc": ("gcc", "g++"), "clang": ("clang", "clang++")}
# What a build adds to every command: a folder of libraries, and flags that must come last.
LIBRARIES, LAST_FLAGS = "WHEELYARD_LIBRARIES", "WHEELYARD_LAST_FLAGS"
_SCRIPT = f"""#!/bin/sh
case " $* " in *" -march=native "* | *" -mcpu=native "*)
  echo "error: wheelyard refuses -march=native and -mcpu=native: users have other CPUs." >&2
  exit 1
esac
%s
exec %s ${{{LIBRARIES}:+"-L${LIBRARIES}"}} "$@" ${LAST_FLAGS}
"""
# lld cannot load GCC's plugin, and takes an object that holds only GCC's bytecode for an empty one.
# So GCC optimises across the objects by itself, before lld runs.
_GCC_LTO_FLAGS = (
    "-fno-use-linker-plugin",
    "-ffat-lto-objects",  # GCC then does not look into archives, so their members need code too.
    "-flinker-output=nolto-rel",  # Keeps the hidden symbols that archives and other objects use.
    "-Wno-complain-wrong-lang",  # The flag above means nothing to a compile.
)
# -flto may also come in a response file. Without it, these flags change nothing.
_GCC_LTO = f"""case " $* " in *" -flto"* | *" @"*)
  set -- "$@" {" ".join(_GCC_LTO_FLAGS)}
esac"""


def env_spec(platform: Platform, glibc: str, family: str, host: Platform) -> EnvSpec:
    return EnvSpec(f"{family}-{platform.arch}", glibc, host.conda)


class LockedCompiler(Compiler):
    """The compilers for one platform and glibc. Nothing is installed until it is used."""

    links_without_rpath = True

    def __init__(
        self, context: Context, platform: Platform, glibc: str, family: str = "gcc"
    ) -> None:
        found = policy.for_glibc(glibc, platform.arch)
        if found is None:
            raise UsageError(f"No manylinux policy covers glibc {glibc}.", 'set glibc = "2.28".')
        self.policy, self.tag = found, found.tag
        self.platform, self.glibc, self.family = platform, glibc, family
        if not platform.can_build_here:
            raise UsageError(f"The tools for {platform.name} run only on Linux.")
        self.locked = LockedEnv(
            context, env_spec(platform, glibc, family, platforms.host()), _forget_rpath
        )
        self._context = context
        self._inputs = {"recipe": _RECIPE, "lock": self.locked.key, "policy": found.tag}
        self._script_inputs = {**self._inputs, "scripts": _SCRIPTS_VERSION}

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
        return {
            **environment.scrubbed(scratch, [*before, self.bin, *after]),
            "CC": _COMPILERS[self.family][0],
            "CXX": _COMPILERS[self.family][1],
            "CMAKE_GENERATOR": "Ninja",
            "PKG_CONFIG_LIBDIR": str(self.sysroot / "usr/lib64/pkgconfig"),
            "CCACHE_DIR": str(self._context.cache / "ccache"),
            "CCACHE_MAXSIZE": "20G",
            **environment.inherited("CCACHE_MAXSIZE"),  # CI has less disk to give.
            "CMAKE_CUDA_COMPILER_LAUNCHER": "ccache",
            # Paths in the cache become relative, so they do not depend on the scratch folder.
            "CCACHE_BASEDIR": str(self._context.cache),
            "CCACHE_NOHASHDIR": "1",
            "CCACHE_COMPILERCHECK": "content",
            "CCACHE_NAMESPACE": self.locked.key,
            # The sources were copied a moment ago, and nothing edits them during a compile.
            "CCACHE_SLOPPINESS": "include_file_mtime,include_file_ctime",
        }

    def matching(self, libraries: Path, *, rtti: bool, assertions: bool) -> dict[str, str]:
        """LLVM's folder is in no RPATH, so the linker and the build's programs are told of it."""
        found = {"CXXFLAGS": gnu_flags(rtti=rtti, assertions=assertions), LIBRARIES: str(libraries)}
        found |= {} if self.platform.is_foreign else {"LD_LIBRARY_PATH": str(libraries)}
        # A release build's own -DNDEBUG follows CXXFLAGS, so undoing it has to come last.
        return found | ({LAST_FLAGS: "-UNDEBUG"} if assertions else {})

    def cmake_settings(self) -> Mapping[str, str]:
        """Left alone, CMake finds this machine's libxml2, or the one that came with the tools."""
        cross = {"CMAKE_SYSTEM_NAME": "Linux", "CMAKE_SYSTEM_PROCESSOR": self.platform.arch}
        return {
            "+CMAKE_SYSTEM_IGNORE_PREFIX_PATH": f"/;/usr;/usr/local;/opt;{self.locked.prefix}",
            "+CMAKE_SYSTEM_PREFIX_PATH": str(self.sysroot / "usr"),
            # With clang, CMake would take LLVM's binutils, which may be for another architecture.
            **{f"CMAKE_{n.upper()}": str(self.bin / n) for n in _BINUTILS if n not in ("as", "ld")},
            **(cross if self.platform.is_foreign else {}),
        }

    def launching(self, launcher: Path) -> dict[str, str]:
        """ccache runs it on a miss. It splits its prefix at spaces, so the folder goes apart."""
        return {"CCACHE_PREFIX": launcher.name, "CCACHE_PATH": str(launcher.parent)}

    def _assemble(self, folder: Path) -> None:
        real = self.locked.prefix / "bin"
        programs, libraries = folder / "bin", folder / "lib"
        programs.mkdir()
        libraries.mkdir()
        for name in _PROGRAMS:
            (programs / name).symlink_to(real / name)
        for name in (*_BINUTILS, *_LTO_TOOLS):
            (programs / name).symlink_to(real / f"{self.platform.triple}-{name}")
        flags = [f"-B{programs}", f"-L{libraries}", "-fuse-ld=lld"]
        flags += [f"-Wl,--exclude-libs={name}" for name in runtime.STATIC_PARTS]
        # A prebuilt libLLVM needs a newer runtime than the stub shows. Repair replaces it.
        flags += ["-Wl,--allow-shlib-undefined", "-Wl,--build-id=sha1"]
        triple = self.platform.triple
        drivers = {name: [str(real / f"{triple}-{name}")] for name in _COMPILERS["gcc"]}
        if self.family == "clang":
            # conda's default config would add an RPATH to its own prefix.
            own = ["--no-default-config", "-Qunused-arguments", f"--target={triple}"]
            own += [f"--sysroot={self.sysroot}", f"--gcc-install-dir={self.runtime_libraries}"]
            drivers |= {name: [str(real / name), *own] for name in _COMPILERS["clang"]}
        for name, driver in drivers.items():
            command = shlex.join([str(real / "ccache"), *driver, *flags])
            lto = _GCC_LTO if name in _COMPILERS["gcc"] else ""
            (programs / name).write_text(_SCRIPT % (lto, command), "utf-8")
            (programs / name).chmod(0o755)
        for usual, name in zip(("cc", "c++"), _COMPILERS[self.family], strict=True):
            (programs / usual).symlink_to(name)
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
