"""Finds the ``__init__.py`` files that run before a binary loads, and so can be patched for it."""

import posixpath
import re
from pathlib import Path

from wheelyard._facts.closure import SITE, normalized
from wheelyard._systems.windows.repair.survey import DllSurvey

_OLD_NAMESPACE = re.compile(rb"extend_path|declare_namespace")


class Packages:
    """A wheel's packages. ``inits`` has each patchable ``__init__.py``, by installed folder."""

    def __init__(self, survey: DllSurvey) -> None:
        self._survey = survey
        self.inits = self._find_inits()
        self._roots = self._find_roots()

    def around(self, file: Path) -> list[Path]:
        """Return the ``__init__.py`` files to patch for a binary that Python loads.

        That is the outermost one. But a package that only holds others may be a namespace, as
        ``nvidia`` is, whose file the next wheel overwrites. Then the one inside it counts too.
        """
        path = self._installed(file)
        roots = [root for root in self._roots if path.startswith(f"{root}/")]
        found = []
        for folder, init in sorted(self.inits.items()):
            if path.startswith(f"{folder}/") and all(len(folder) > len(root) for root in roots):
                found.append(init)
                if any(code != init for code in init.parent.glob("*.py")):
                    break
        return found

    def _find_inits(self) -> dict[str, Path]:
        compiled = {
            self._installed(binary.path.parent)
            for binary in self._survey.own
            if binary.is_module and binary.path.name.startswith("__init__.")
        }
        found = {}
        for file in self._survey.tree.folder.rglob("__init__.py"):
            folder = self._installed(file.parent)
            steps = posixpath.relpath(folder, SITE).split("/")
            if folder in compiled or not all(map(str.isidentifier, steps)):
                continue
            # Other distributions install the same file for such a namespace, over this one.
            if file.is_file() and not _OLD_NAMESPACE.search(file.read_bytes()):
                found[folder] = file
        return found

    def _find_roots(self) -> set[str]:
        """Return the folders that ``.pth`` files add. An import from one skips outer packages."""
        roots = set()
        for file in self._survey.tree.folder.rglob("*.pth"):
            if file.is_file() and self._installed(file.parent) == SITE:
                lines = file.read_bytes().decode("utf-8-sig", "replace").replace("\\", "/")
                roots |= {normalized(f"{SITE}/{line.rstrip()}") for line in lines.splitlines()}
        return roots

    def _installed(self, path: Path) -> str:
        return normalized(self._survey.tree.install_path(path))
