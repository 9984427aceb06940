"""An LLVM install, and what its CMake files say about how it was built."""

import dataclasses
import re
from dataclasses import dataclass
from pathlib import Path

from wheelyard._util.errors import WheelyardError

_CONFIG = "lib/cmake/llvm/LLVMConfig.cmake"
_SETTING = re.compile(r'^\s*set\((LLVM_\w+) "?([^")]*)"?\)', re.MULTILINE)
_TRUE = {"ON", "1", "YES", "TRUE", "Y"}


@dataclass(frozen=True)
class Install:
    """An LLVM that projects can be built against."""

    folder: Path  # All that came with it. The prefix may lie below.
    prefix: Path
    key: str
    origin: str
    reused: bool
    version: str
    rtti: bool
    assertions: bool
    targets: tuple[str, ...]
    linkage: str
    commit: str | None = None
    container: str | None = None

    @property
    def libraries(self) -> list[Path]:
        """The folders of its libraries, and of those that came with it."""
        multiarch = (*self.folder.glob("usr/lib/*-linux-gnu"), *self.folder.glob("lib/*-linux-gnu"))
        return [self.prefix / "lib", *multiarch, self.prefix / "bin"]

    def at_commit(self, commit: str | None) -> "Install":
        return dataclasses.replace(self, commit=commit)

    def has_project(self, project: str) -> bool:
        return any((self.prefix / place / project).is_dir() for place in ("lib/cmake", "include"))

    @property
    def has_archives(self) -> bool:
        return (self.prefix / "lib/libLLVMSupport.a").is_file()

    @property
    def has_binding_sources(self) -> bool:
        return (self.prefix / "src/python").is_dir()


def is_true(value: object) -> bool:
    """Read a value as CMake's ``if`` does."""
    return str(value).upper() in _TRUE


def inspect(folder: Path, *, key: str, origin: str, reused: bool) -> Install:
    """Describe the install in ``folder``, or in a folder up to three levels below it."""
    found = (config for depth in range(4) for config in sorted(folder.glob("*/" * depth + _CONFIG)))
    config = next(found, None)
    if config is None:
        raise WheelyardError(
            f"The LLVM from {origin} has no {_CONFIG}.",
            "use a whole LLVM install, with its CMake files.",
        )
    settings = dict(_SETTING.findall(config.read_text("utf-8", "replace")))
    prefix = config.parents[3]
    if is_true(settings.get("LLVM_ENABLE_SHARED_LIBS")):
        linkage = "split"
    elif any(prefix.glob("lib/libLLVM*.so*")) or any(prefix.glob("lib/libLLVM*.dylib")):
        linkage = "shared"
    else:
        linkage = "static"
    return Install(
        folder,
        prefix,
        key,
        origin,
        reused,
        version=re.split(r"[^\d.]", settings.get("LLVM_PACKAGE_VERSION", ""))[0],
        rtti=is_true(settings.get("LLVM_ENABLE_RTTI")),
        assertions=is_true(settings.get("LLVM_ENABLE_ASSERTIONS")),
        targets=tuple(settings.get("LLVM_TARGETS_TO_BUILD", "").split(";")),
        linkage=linkage,
    )
