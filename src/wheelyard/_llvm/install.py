"""An LLVM install, and what its CMake files say about how it was built."""

import dataclasses
import re
from dataclasses import dataclass
from pathlib import Path

from wheelyard._core.errors import WheelyardError

_CONFIG = "lib/cmake/llvm/LLVMConfig.cmake"
_MAX_DEPTH = 3  # Tarballs, wheels and Debian's packages wrap the prefix in folders of their own.
_SETTING = re.compile(r'^\s*set\((LLVM_\w+) "?([^")]*)"?\)', re.MULTILINE)
_TRUE = {"ON", "1", "YES", "TRUE", "Y"}


@dataclass(frozen=True)
class Traits:
    """The properties of a build that a config can ask for."""

    rtti: bool
    assertions: bool
    targets: tuple[str, ...]
    linkage: str
    projects: tuple[str, ...]
    has_archives: bool
    has_binding_sources: bool


@dataclass(frozen=True)
class Install:
    """An LLVM that projects can be built against."""

    folder: Path  # The whole download or store entry. The prefix may lie below.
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
        """Return the same install, known to be built from this commit."""
        return dataclasses.replace(self, commit=commit)

    @property
    def traits(self) -> Traits:
        # Each subproject installs its CMake files or its headers in a folder of its own name.
        folders = [*self.prefix.glob("lib/cmake/*"), *self.prefix.glob("include/*")]
        return Traits(
            rtti=self.rtti,
            assertions=self.assertions,
            targets=self.targets,
            linkage=self.linkage,
            projects=tuple(sorted({folder.name for folder in folders if folder.is_dir()})),
            has_archives=self.linkage == "static" or any(self.prefix.glob("lib/libLLVMSupport.a")),
            has_binding_sources=(self.prefix / "src/python").is_dir(),
        )


def is_true(value: object) -> bool:
    """Read a value as CMake's ``if`` does."""
    return str(value).upper() in _TRUE


def inspect(folder: Path, *, key: str, origin: str, reused: bool) -> Install:
    """Describe the install in ``folder``, or in a folder up to three levels below it."""
    config = _find_config(folder)
    if config is None:
        raise WheelyardError(
            f"The LLVM from {origin} has no {_CONFIG}.",
            "use a whole LLVM install, with its CMake files.",
        )
    assignments = _SETTING.findall(config.read_text("utf-8", "replace"))
    settings = dict(assignments)
    prefix = config.parents[_CONFIG.count("/")]
    if is_true(settings.get("LLVM_ENABLE_SHARED_LIBS")):
        linkage = "split"
    elif any(prefix.glob("lib/libLLVM*.so*")) or any(prefix.glob("lib/libLLVM*.dylib")):
        linkage = "shared"
    else:
        linkage = "static"
    # A build from the main branch has a suffix, as in 22.0.0git.
    version = re.split(r"[^\d.]", settings.get("LLVM_PACKAGE_VERSION", ""))[0]
    return Install(
        folder,
        prefix,
        key,
        origin,
        reused,
        version=version,
        rtti=is_true(settings.get("LLVM_ENABLE_RTTI")),
        assertions=is_true(settings.get("LLVM_ENABLE_ASSERTIONS")),
        targets=_targets(prefix, assignments),
        linkage=linkage,
    )


def _targets(prefix: Path, assignments: list[tuple[str, str]]) -> tuple[str, ...]:
    """Return the backends.

    An install whose backends are an optional package has one list for each case, in the branches
    of an ``if``. Its libraries then show which of them it has.
    """
    lists = [value for name, value in assignments if name == "LLVM_TARGETS_TO_BUILD"]
    names = dict.fromkeys(";".join(lists).split(";"))
    if len(lists) <= 1:
        return tuple(names)
    return tuple(name for name in names if any(prefix.glob(f"lib/*LLVM{name}CodeGen.*")))


def _find_config(folder: Path) -> Path | None:
    for depth in range(_MAX_DEPTH + 1):
        if found := sorted(folder.glob("*/" * depth + _CONFIG)):
            return found[0]
    return None
