"""Libraries that stay out of the wheel: a GPU's driver and runtime, and other wheels' ones."""

import glob
import json
import posixpath
from collections.abc import Iterable
from pathlib import Path

from packaging.utils import canonicalize_name

from wheelyard._binary.formats import Binary
from wheelyard._config.exclusions import excludes, matches
from wheelyard._core.errors import WheelyardError
from wheelyard._facts.known_libraries import declared_provider, is_left_out, is_never_bundled
from wheelyard._repair.request import Request
from wheelyard._wheel.unpacked import UnpackedWheel


class ExternalLibs:
    """Knows which needed libraries are not bundled, and where the installed wheel finds them."""

    def __init__(self, tree: UnpackedWheel, request: Request) -> None:
        self._tree = tree
        self._request = request
        self._settings = request.settings
        self._required = {canonicalize_name(needed.name) for needed in tree.requirements()}

    def has(self, name: str) -> bool:
        """Say whether a library stays out, by its name or by the path that it is linked as."""
        return is_left_out(self._settings, name) or is_never_bundled(posixpath.basename(name))

    def has_path(self, path: Path) -> bool:
        """Say whether a library stays out because of where it lies."""
        by_path = [pattern for pattern in self._request.settings.exclude if "/" in pattern]
        return any(excludes(by_path, each.as_posix()) for each in (path, path.resolve()))

    def provider(self, name: str) -> str | None:
        """Return the dependency that ``provided-by`` gives for a library."""
        return declared_provider(self._settings, name)

    def check(self, binary: Binary, more_needs: Iterable[str] = ()) -> None:
        """Refuse a need that the installed wheel could not meet."""
        gpu = self._request.gpu
        needs = [name.rpartition("/")[2] for name in (*binary.needed, *more_needs)]
        for name in filter(self.has, needs):
            if provider := self.provider(name):
                self._require(provider, name)
                self._look_in(provider, name)
            if wheel := gpu.wheel_with(name):
                self._require(wheel, name)
            else:
                gpu.leave_to_users(binary, name, is_excluded=is_left_out(self._settings, name))

    def folders(self, names: Iterable[str]) -> list[Path]:
        """Return where other wheels install these libraries, as if they were in our tree."""
        gpu = self._request.gpu
        siblings = self._request.siblings
        found = []
        for name in filter(self.has, names):
            if folder := gpu.folder_of(name):
                found.append(self._tree.folder / folder)
            elif siblings and (library := self.sibling(name)):
                found.append(self._tree.folder / library.parent.relative_to(siblings))
        return found

    def sibling(self, name: str) -> Path | None:
        """Find a library in the wheels that ``provided-by`` names."""
        siblings = self._request.siblings
        pattern = glob.escape(Path(name).name)
        files = siblings.rglob("*") if siblings else ()
        return min((file for file in files if matches(file.name, pattern)), default=None)

    def _look_in(self, project: str, library: str) -> None:
        """Refuse a ``provided-by`` that is untrue, where the dependencies are at hand."""
        if self._request.siblings and not self.sibling(library):
            raise WheelyardError(
                f"{library} is to come from {project}, whose wheel does not hold it.",
                "take it out of repair.provided-by, so that it is bundled.",
            )

    def _require(self, project: str, library: str) -> None:
        if canonicalize_name(project) not in self._required:
            raise WheelyardError(
                f"{library} is to come from {project}, which the wheel does not depend on.",
                "add it to the project's dependencies, or to an extra:"
                + toml_lines("project", f"dependencies = [{json.dumps(project)}]"),
            )


def toml_lines(table: str, *lines: str) -> str:
    """Return lines for ``pyproject.toml``, laid out to end a message."""
    return "".join(f"\n    {line}" for line in (f"[{table}]", *lines))
