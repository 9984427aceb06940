"""Libraries that stay out of the wheel: the GPU driver, CUDA's runtime, other wheels' ones."""

import glob
import json
import posixpath
from collections.abc import Iterable
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from wheelyard._binary.formats import Binary
from wheelyard._config.exclusions import excludes
from wheelyard._config.tables.repair import Repair
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._gpu import cuda_runtime
from wheelyard._repair.request import Request, matcher
from wheelyard._systems.linux import loader
from wheelyard._wheel.unpacked import UnpackedWheel

_NEVER_BUNDLED = (loader.DRIVER, loader.CUDA_RUNTIME, loader.LIBPYTHON)


def patterns(settings: Repair) -> list[str]:
    """Return the libraries that the config says users get in another way."""
    provided = [pattern for listed in settings.provided_by.values() for pattern in listed]
    return [*settings.exclude, *provided]


def is_never_bundled(name: str) -> bool:
    return any(kind.fullmatch(name) for kind in _NEVER_BUNDLED)


class ExternalLibs:
    """Knows which needed libraries are not bundled, and where the installed wheel finds them."""

    def __init__(self, tree: UnpackedWheel, request: Request) -> None:
        self._tree = tree
        self._request = request
        self._patterns = [*patterns(request.settings), *request.settings.lazy]
        self._required = {canonicalize_name(needed.name) for needed in tree.requirements()}

    def has(self, name: str) -> bool:
        """Say whether a library stays out, by its name or by the path that it is linked as."""
        return excludes(self._patterns, name) or is_never_bundled(posixpath.basename(name))

    def has_path(self, path: Path) -> bool:
        """Say whether a library stays out because of where it lies."""
        by_path = [pattern for pattern in self._request.settings.exclude if "/" in pattern]
        return excludes(by_path, str(path)) or excludes(by_path, str(path.resolve()))

    def provider(self, name: str) -> str | None:
        """Return the dependency that ``provided-by`` gives for a library."""
        for requirement, listed in self._request.settings.provided_by.items():
            if matcher(listed)(name):
                return Requirement(requirement).name
        return None

    def check(self, binary: Binary) -> None:
        """Refuse a need that the installed wheel could not meet."""
        cuda = self._request.cuda
        for name in filter(self.has, (name.rpartition("/")[2] for name in binary.needed)):
            if provider := self.provider(name):
                self._require(provider, name)
                self._look_in(provider, name)
            if not loader.CUDA_RUNTIME.fullmatch(name):
                continue
            if cuda and cuda.runtime == "wheels":
                self._require(cuda_runtime.nvidia_wheel(name, cuda.version), name)
            elif cuda and cuda.runtime == "static" and not excludes(self._patterns, name):
                raise WheelyardError(
                    f'{binary.path.name} needs {name}, and cuda.runtime is "static".',
                    "link its static library, or have NVIDIA's wheels bring it:"
                    + toml_lines("tool.wheelyard.cuda", 'runtime = "wheels"'),
                )
            else:
                console.detail(f"users need a CUDA toolkit for {binary.path.name}: it links {name}")

    def folders(self, names: Iterable[str]) -> list[Path]:
        """Return where other wheels install these libraries, as if they were in our tree."""
        cuda = self._request.cuda
        siblings = self._request.siblings
        found = []
        for name in filter(self.has, names):
            if cuda and cuda.runtime == "wheels" and loader.CUDA_RUNTIME.fullmatch(name):
                found.append(self._tree.folder / cuda_runtime.nvidia_folder(name, cuda.version))
            elif siblings and (library := self.sibling(name)):
                found.append(self._tree.folder / library.parent.relative_to(siblings))
        return found

    def sibling(self, name: str) -> Path | None:
        """Find a library in the wheels that ``provided-by`` names."""
        siblings = self._request.siblings
        return min(siblings.rglob(glob.escape(Path(name).name)), default=None) if siblings else None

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
