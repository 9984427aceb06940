"""Libraries that stay out of the wheel: the GPU driver, CUDA's runtime, other wheels' ones."""

from collections.abc import Iterable
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from wheelyard._binary import elf, loader
from wheelyard._binary.elf import Elf
from wheelyard._binary.formats import Binary
from wheelyard._config.tables.repair import Repair
from wheelyard._repair.request import Request, matcher
from wheelyard._util import console
from wheelyard._util.errors import WheelyardError
from wheelyard._wheel.unpacked import UnpackedWheel


def patterns(settings: Repair) -> list[str]:
    """Return the libraries that the config says users get in another way."""
    return [*settings.exclude, *(one for names in settings.provided_by.values() for one in names)]


class ExternalLibs:
    """Knows which needed libraries are not bundled, and where the installed wheel finds them."""

    def __init__(self, tree: UnpackedWheel, request: Request) -> None:
        self._tree, self._request = tree, request
        self._listed = matcher([*patterns(request.settings), *request.settings.lazy])
        self._required = {canonicalize_name(one.name) for one in tree.requirements()}

    def has(self, name: str) -> bool:
        """Say whether a library stays out."""
        never = loader.DRIVER, loader.CUDA_RUNTIME, loader.LIBPYTHON
        return self._listed(name) or any(kind.fullmatch(name) for kind in never)

    def check(self, binary: Binary) -> None:
        """Refuse a need that the installed wheel could not meet."""
        cuda = self._request.cuda
        for name in filter(self.has, (name.rpartition("/")[2] for name in binary.needed)):
            for provider, names in self._request.settings.provided_by.items():
                if matcher(names)(name):
                    self._require(Requirement(provider).name, name)
            if not loader.CUDA_RUNTIME.fullmatch(name):
                continue
            if cuda and cuda.runtime == "wheels":
                self._require(_nvidia_wheel(name, cuda.version)[0], name)
            elif cuda and cuda.runtime == "static" and not self._listed(name):
                raise WheelyardError(
                    f'{binary.path.name} needs {name}, and cuda.runtime is "static".',
                    'link its static library, or set cuda.runtime to "wheels" or "exclude".',
                )
            else:
                console.detail(f"left out {name}: users need a CUDA toolkit for {binary.path.name}")

    def folders(self, names: Iterable[str]) -> list[Path]:
        """Return where other wheels install these libraries, as if they were in our tree."""
        cuda, siblings = self._request.cuda, self._request.siblings
        found = []
        for name in filter(self.has, names):
            if cuda and cuda.runtime == "wheels" and loader.CUDA_RUNTIME.fullmatch(name):
                found.append(self._tree.folder / _nvidia_wheel(name, cuda.version)[1])
            elif siblings and (library := min(siblings.rglob(Path(name).name), default=None)):
                found.append(self._tree.folder / library.parent.relative_to(siblings))
        return found

    def sibling(self, name: str) -> Elf | None:
        """Return a library from the wheels that ``provided-by`` names."""
        siblings = self._request.siblings
        files = sorted(siblings.rglob(Path(name).name)) if siblings else []
        return next(filter(None, map(elf.read, files)), None)

    def _require(self, project: str, library: str) -> None:
        if canonicalize_name(project) not in self._required:
            raise WheelyardError(
                f"{library} is to come from {project}, which the wheel does not depend on.",
                f"add {project} to the project's dependencies, or to an extra.",
            )


def _nvidia_wheel(library: str, version: str) -> tuple[str, str]:
    """Return the name of NVIDIA's wheel with a library, and the library's folder in it."""
    part = "runtime" if library.startswith("libcudart") else "nvrtc"
    if version.startswith("12."):
        return f"nvidia-cuda-{part}-cu12", f"nvidia/cuda_{part}/lib"
    return f"nvidia-cuda-{part}", f"nvidia/cu{version.partition('.')[0]}/lib"
