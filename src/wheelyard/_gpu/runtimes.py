"""Where the users of a wheel get the GPU runtime that it links, since no repair bundles one."""

import re
from dataclasses import dataclass

from wheelyard._binary.formats import Binary
from wheelyard._config.model import Settings
from wheelyard._config.tables.cuda import Cuda
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._facts.closure import SITE, Need
from wheelyard._gpu import cuda_runtime
from wheelyard._gpu.libraries import CUDA

_MAJOR_IN_SONAME = re.compile(r"\.so\.(\d+)")


@dataclass(frozen=True)
class Runtimes:
    """The config's choice of where users get GPU runtimes. It ignores every other library."""

    cuda: Cuda | None = None

    @classmethod
    def of(cls, settings: Settings) -> "Runtimes":
        return cls(settings.cuda)

    @property
    def key(self) -> str | None:
        """What a repair's result depends on."""
        return self.cuda.runtime if self.cuda else None

    def wheel_with(self, library: str) -> str | None:
        """Name the maker's wheel that is to bring a library."""
        version = self._version_in_wheels(library)
        return cuda_runtime.nvidia_wheel(library, version) if version else None

    def folder_of(self, library: str) -> str | None:
        """Return the folder below ``site-packages`` in which that wheel installs it."""
        version = self._version_in_wheels(library)
        return cuda_runtime.nvidia_folder(library, version) if version else None

    def provider_of(self, need: Need) -> str | None:
        """Name the maker's wheel, if the config asks for it or the search path leads into it."""
        if wheel := self.wheel_with(need.file):
            return wheel
        if CUDA.runtime.fullmatch(need.file) and (major := _MAJOR_IN_SONAME.search(need.file)):
            version = f"{major[1]}.0"
            folder = cuda_runtime.nvidia_folder(need.file, version)
            if f"{SITE}/{folder}/{need.file}" in need.tried:
                return cuda_runtime.nvidia_wheel(need.file, version)
        return None

    def leave_to_users(self, binary: Binary, library: str, *, is_excluded: bool) -> None:
        """Say that users need a toolkit for a library, or refuse if the config promises not."""
        if not CUDA.runtime.fullmatch(library):
            return
        if self.cuda and self.cuda.runtime == "static" and not is_excluded:
            raise WheelyardError(
                f'{binary.path.name} needs {library}, and cuda.runtime is "static".',
                "link its static library, or have NVIDIA's wheels bring it:"
                '\n    [tool.wheelyard.cuda]\n    runtime = "wheels"',
            )
        console.detail(f"users need a CUDA toolkit for {binary.path.name}: it links {library}")

    def _version_in_wheels(self, library: str) -> str | None:
        if self.cuda and self.cuda.runtime == "wheels" and CUDA.runtime.fullmatch(library):
            return self.cuda.version
        return None
