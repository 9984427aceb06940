"""An LLVM that is configured and not compiled, against which a project shows what it needs.

LLVM's build tree is a CMake package like its install. With empty files for its libraries and
tools, a project configures against the tree as usual. The project's build files then name the
empty files that it would use:

    the outline has       WORK/build/lib/libMLIRIR.a (0 bytes), owned by the component MLIRIR
    build.ninja has       LINK_LIBRARIES = WORK/build/lib/libMLIRIR.a -lLLVMSupport -lm
    ``used_in`` gives     {"MLIRIR", "LLVMSupport"}
"""

import dataclasses
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from wheelyard._llvm import components, install
from wheelyard._llvm.install import Install
from wheelyard._toolchain.cmake import CMakeTarget

# Ninja checks its inputs first, so a target that needs a missing file stops it before any compile.
_STOP = """
if(NOT TARGET wheelyard-stop)
  add_custom_target(wheelyard-stop ALL DEPENDS "${CMAKE_CURRENT_LIST_DIR}/only-configured")
  if(TARGET LLVMSupport)
    add_dependencies(LLVMSupport wheelyard-stop)
  endif()
endif()
"""
_GENERATED = ("build.ninja", "Makefile")
_BUILD_FILES = ("*.ninja", "link.txt", "build.make", "cmake_install.cmake")
_LINKED_BY_NAME = re.compile(r"(?<![\w-])-l(\w+)")
_SHARED_LIBRARY_VERSION = re.compile(r"(?<=\.so)\..*")


@dataclass(frozen=True)
class Outline:
    """``owners`` maps each library, object and tool to its component, by its path in the tree."""

    install: Install
    owners: Mapping[PurePosixPath, str]

    def used_in(self, folder: Path) -> set[str] | None:
        """Return what the CMake builds below a folder use, or ``None`` if none has found LLVM."""
        text = "\n".join(_build_files(folder)).replace("\\", "/")
        # Build files escape a path's spaces in several ways, and its last two parts have none.
        tree = re.escape("/".join(self.install.prefix.parts[-2:]))
        mentioned = set(re.findall(rf"{tree}/([\w./+-]+)", text))
        if not mentioned:
            return None
        paths = {PurePosixPath(_SHARED_LIBRARY_VERSION.sub("", path)) for path in mentioned}
        used = {self.owners[path] for path in paths if path in self.owners}
        return used | set(_LINKED_BY_NAME.findall(text)).intersection(self.owners.values())


def make(work: Path, tree: Path, targets: Mapping[str, CMakeTarget]) -> Outline:
    """Turn the configured ``tree`` into an outline. ``work`` holds it and LLVM's sources."""
    known = components.installable(targets)
    owners = {}
    for name, target in targets.items():
        if name not in known:
            continue
        for artifact in target.artifacts:
            artifact.parent.mkdir(parents=True, exist_ok=True)
            artifact.touch(0o755)  # For find_library and find_program.
            # MLIR's aggregates take the objects of a library, and need that library exported.
            owners[PurePosixPath(artifact.relative_to(tree).as_posix())] = name.removeprefix("obj.")
    found = install.inspect(tree, key=work.name, origin="a configured source tree", reused=False)
    with (tree / "lib/cmake/llvm/LLVMConfig.cmake").open("a", encoding="utf-8") as config:
        config.write(_STOP)
    return Outline(dataclasses.replace(found, folder=work), owners)


def _build_files(folder: Path) -> Iterator[str]:
    """Yield the texts of each CMake build that has been configured to the end."""
    for cache in folder.rglob("CMakeCache.txt"):
        build = cache.parent
        if not any((build / name).exists() for name in _GENERATED):
            continue
        # CMake looks for llvm-ar and the like by itself, whether or not the build uses them.
        lines = cache.read_text("utf-8", "replace").splitlines()
        yield from (line for line in lines if not line.startswith("CMAKE_"))
        for pattern in _BUILD_FILES:
            yield from (file.read_text("utf-8", "replace") for file in build.rglob(pattern))
