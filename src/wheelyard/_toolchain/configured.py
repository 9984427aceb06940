"""What CMake has configured, read from its file API, whichever backend or script ran it.

The toolchain file asks for the description and names the build folder. So no second configure
step is needed, and wheelyard learns of a build while the command that began it still runs.
"""

import functools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_FOLDERS = "cmake-builds.txt"  # Beside the toolchain file.
REQUEST = f"""\
get_property(_wheelyard_is_probe GLOBAL PROPERTY IN_TRY_COMPILE)
if(COMMAND cmake_file_api AND NOT _wheelyard_is_probe AND NOT CMAKE_SCRIPT_MODE_FILE)
  cmake_file_api(QUERY API_VERSION 1 CODEMODEL 2 CMAKEFILES 1)
  file(APPEND "${{CMAKE_CURRENT_LIST_DIR}}/{_FOLDERS}" "${{CMAKE_BINARY_DIR}}\\n")
endif()"""
_LINKED_KINDS = ("EXECUTABLE", "SHARED_LIBRARY", "MODULE_LIBRARY")
_COMPILED_KINDS = (*_LINKED_KINDS, "STATIC_LIBRARY", "OBJECT_LIBRARY")
_TEST_SUITES = {"add_lit_target", "add_lit_testsuite", "add_lit_testsuites"}
_ALL = re.compile(r"(?m)^build (?:\S*[/\\])?all: phony( .*)")
# Ninja's files have a POST_BUILD for every link. `:` and `cd .` both spell "do nothing".
_POST_BUILD = re.compile(r"(?m)^  POST_BUILD = (?!(:|cd \.)\s*$)")


@dataclass(frozen=True)
class CmakeTarget:
    """One target. ``libraries`` are the files and the ``-l`` names of its link."""

    name: str
    kind: str
    files: tuple[Path, ...]
    is_installed: bool
    libraries: tuple[str, ...]
    library_folders: tuple[Path, ...]
    drops_unused_libraries: bool

    @property
    def is_linked(self) -> bool:
        return self.kind in _LINKED_KINDS

    @property
    def is_module(self) -> bool:
        return self.kind == "MODULE_LIBRARY"


class ConfiguredBuild:
    """A build folder whose configure step has ended."""

    def __init__(self, folder: Path, index: Path) -> None:
        self.folder = folder
        self.index = index

    @functools.cached_property
    def compiled(self) -> list[CmakeTarget]:
        """The targets that compile something."""
        return [self._target(each) for each in self._targets if each["type"] in _COMPILED_KINDS]

    @functools.cached_property
    def installers(self) -> list[dict[str, Any]]:
        """The ``install`` rules, as the file API describes them."""
        listed = self._configuration["directories"]
        directories = [self._read(each["jsonFile"]) for each in listed if "jsonFile" in each]
        return [rule for directory in directories for rule in directory["installers"]]

    @property
    def source(self) -> Path:
        return Path(self._object("codemodel")["paths"]["source"])

    @property
    def may_move_binaries(self) -> bool:
        """Whether a command of the project's own may put a binary where CMake does not know."""
        inputs = (Path(each["path"]).name for each in self._object("cmakeFiles")["inputs"])
        if self.rules is None or _POST_BUILD.search(self.rules):
            return True
        if "ExternalProject.cmake" in inputs:
            return True
        binaries = {each["id"] for each in self._targets if each["type"] in _COMPILED_KINDS}
        programs = {each["id"] for each in self._targets if each["type"] == "EXECUTABLE"}
        for target in self._targets:
            needs = {each["id"] for each in target.get("dependencies", ())}
            is_test_suite = not _TEST_SUITES.isdisjoint(target["backtraceGraph"]["commands"])
            # A library needs other libraries for its link, and a program only to run it.
            used = programs if target["type"] in _COMPILED_KINDS else binaries
            if needs & used and not is_test_suite:
                return True
        return False

    def builds_by_default(self, target: CmakeTarget) -> bool:
        """Say whether Ninja's ``all`` names a target's file. The file API does not tell."""
        default = " ".join(_ALL.findall(self.rules or "")).replace("\\", "/")
        return any(
            re.search(rf"[ /]{re.escape(file.name)}(\s|$)", default) for file in target.files
        )

    @functools.cached_property
    def rules(self) -> str | None:
        """Ninja's file, which has the custom commands that the file API leaves out."""
        file = self.folder / "build.ninja"
        is_whole = file.exists() and not (self.folder / "CMakeFiles/common.ninja").exists()
        return file.read_text("utf-8", "replace") if is_whole else None

    def _target(self, described: dict[str, Any]) -> CmakeTarget:
        fragments = described.get("link", {}).get("commandFragments", ())
        words = [each["fragment"].strip('"') for each in fragments if each["role"] == "libraries"]
        every = [each["fragment"].replace('"', "") for each in fragments]
        folders = [re.sub("^(-L|[-/]LIBPATH:)", "", word) for word in every]
        return CmakeTarget(
            described["name"],
            described["type"],
            tuple(self.folder / each["path"] for each in described.get("artifacts", ())),
            "install" in described,
            tuple(words),
            tuple(self.folder / folder for folder in folders if folder not in every),
            any("-as-needed" in word or "dead_strip_dylibs" in word for word in every),
        )

    @functools.cached_property
    def _targets(self) -> list[dict[str, Any]]:
        return [self._read(each["jsonFile"]) for each in self._configuration["targets"]]

    @functools.cached_property
    def _configuration(self) -> Any:
        return self._object("codemodel")["configurations"][0]

    def _object(self, kind: str) -> Any:
        objects = self._read(self.index.name)["objects"]
        return self._read(next(each["jsonFile"] for each in objects if each["kind"] == kind))

    def _read(self, name: str) -> Any:
        return json.loads((self.index.parent / name).read_bytes())


def begun_in(work: Path) -> list[Path]:
    """Return the build folders that took the toolchain file in ``work``, the first one first."""
    file = work / _FOLDERS
    lines = file.read_text("utf-8").splitlines() if file.exists() else []
    return list(map(Path, dict.fromkeys(lines)))


def finished_in(work: Path) -> Iterator[ConfiguredBuild]:
    """Yield the builds of ``begun_in`` whose configure step has ended, and so has an index."""
    for folder in begun_in(work):
        if index := max(folder.glob(".cmake/api/v1/reply/index-*.json"), default=None):
            yield ConfiguredBuild(folder, index)
