"""The machine's Xcode, set to one architecture and one deployment target."""

import functools
from collections.abc import Iterable, Mapping
from pathlib import Path

from wheelyard._config.model import Settings
from wheelyard._core import environment, own_code
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError
from wheelyard._core.store import key_of
from wheelyard._systems.macos import tags, wrappers
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain.compiler import MachineCompiler, gnu_flags

XCRUN = "/usr/bin/xcrun"
# The package managers' libraries are not on users' machines, and need the builder's own macOS.
_NOT_SEARCHED = "/opt/homebrew;/usr/local;/opt/local;/sw"


class Xcode(MachineCompiler):
    """Whichever Xcode or Command Line Tools `xcrun` finds. ``DEVELOPER_DIR`` chooses one."""

    def __init__(self, context: Context, platform: Platform, settings: Settings) -> None:
        super().__init__(context, platform)
        major, minor = map(int, settings.macos.split("."))
        oldest = (major, minor)
        if platform.arch == "arm64":
            oldest = max(oldest, tags.FIRST_ON_ARM)
        self._target = ".".join(map(str, oldest))
        self.tag = tags.macos_tag(oldest, [platform.arch])

    @functools.cached_property
    def key(self) -> str:
        clang = self._xcrun("clang", "--version").splitlines()[0]
        xcode = [clang, self._apple_sdk_version]
        return key_of({"tools": self._tools.key, "xcode": xcode, "target": self._target})

    @property
    def llvm_key(self) -> str:
        return key_of({"tools": self._tools.key, "target": self._target})

    @property
    def release(self) -> tuple[int, ...]:
        """The major version of Apple's SDK, which the updates of one Xcode share."""
        return (int(self._apple_sdk_version.partition(".")[0]),)

    @functools.cached_property
    def cxx(self) -> Path:
        return Path(self._xcrun("--find", "clang++"))

    @functools.cached_property
    def _apple_sdk(self) -> str:
        return self._xcrun("--show-sdk-path")

    @functools.cached_property
    def _apple_sdk_version(self) -> str:
        return self._xcrun("--show-sdk-version")

    @functools.cached_property
    def _scripts(self) -> Path:
        """The wrappers' folder. It is in the store, since a project's own ccache hashes them."""
        paths = {
            "compilers": self.cxx.parent,
            "apple_sdk": Path(self._apple_sdk),
            "ccache": self.ccache,
        }
        inputs = {
            "code": own_code.digest(wrappers.__name__),
            "paths": list(map(str, paths.values())),
        }
        write = functools.partial(wrappers.write, **paths)
        return self._context.store.get("compiler", inputs, write, rooted=True).path / "bin"

    def env(
        self, scratch: Path, before: Iterable[Path] = (), after: Iterable[Path] = ()
    ) -> dict[str, str]:
        return {
            **self._base_env(scratch, [*before, self._scripts], [self.cxx.parent, *after]),
            **environment.inherited("DEVELOPER_DIR"),
            "CC": "clang",
            "CXX": "clang++",
            "SDKROOT": self._apple_sdk,
            "MACOSX_DEPLOYMENT_TARGET": self._target,
            # These two keep a universal Python from asking for both architectures.
            "ARCHFLAGS": f"-arch {self.platform.arch}",
            "_PYTHON_HOST_PLATFORM": f"macosx-{self._target}-{self.platform.arch}",
            "LDFLAGS": "-Wl,-headerpad_max_install_names",  # Space for repair's longer names.
            "ZERO_AR_DATE": "1",
            "CCACHE_IGNOREOPTIONS": "-L*",  # No compile reads those folders.
        }

    def matching(self, libraries: Path, *, rtti: bool, assertions: bool) -> dict[str, str]:
        flags = gnu_flags(rtti=rtti, assertions=assertions)
        variables = {"CXXFLAGS": flags, wrappers.LIBRARIES: str(libraries)}
        if assertions:
            # A release build's own -DNDEBUG follows CXXFLAGS, so undoing it has to come last.
            variables[wrappers.LAST_FLAGS] = "-UNDEBUG"
        return variables

    def cmake_settings(self) -> Mapping[str, str]:
        return {
            "+CMAKE_SYSTEM_IGNORE_PREFIX_PATH": _NOT_SEARCHED,
            # This makes a build's run paths relative, so its folder stays out of each UUID.
            # The dot sets them apart from one that the build adds, since dyld refuses a repeat.
            "CMAKE_SHARED_LIBRARY_RPATH_ORIGIN_TOKEN": "@loader_path/.",
            "CMAKE_OSX_ARCHITECTURES": self.platform.arch,
            "CMAKE_OSX_DEPLOYMENT_TARGET": self._target,
        }

    def _xcrun(self, *arguments: str) -> str:
        command = [XCRUN, "--sdk", "macosx", *arguments]
        env = environment.networked("DEVELOPER_DIR")
        try:
            return self._context.runner.ask(command, env=env).strip()
        except WheelyardError as error:
            fix = "run `xcode-select --install`, or set DEVELOPER_DIR to an Xcode."
            raise WheelyardError(f"Xcode was not found: {error.cause}", fix) from None
