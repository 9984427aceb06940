"""Makes conda-forge's CUDA packages look as builds expect them to, keeping conda's paths too."""

import abc
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._core import files
from wheelyard._core.context import Context
from wheelyard._core.store import Inputs
from wheelyard._gpu.cuda_platforms import CUDA_PLATFORMS
from wheelyard._systems import platforms
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.locked import LockedEnv

_RECIPE = 1  # Part of the toolkit's cache key. Raise it when the layout changes.
_DRIVER_STUB = "lib/stubs/libcuda.so"


@dataclass(frozen=True)
class CudaLayout(abc.ABC):
    """``locked`` has nvcc's environment and, for a cross build, that of the target's libraries."""

    context: Context
    locked: Sequence[LockedEnv]
    compiler: Compiler

    @property
    def inputs(self) -> Inputs:
        return {"locks": [locked.key for locked in self.locked], "layout": _RECIPE}

    @property
    def folder(self) -> str:
        """The toolkit's name for the target's platform."""
        return CUDA_PLATFORMS[self.compiler.platform.name].folder

    @abc.abstractmethod
    def root(self) -> Path:
        """Return the toolkit's root, after installing it if need be."""

    @abc.abstractmethod
    def env(self, root: Path, compiler_env: Mapping[str, str]) -> dict[str, str]:
        """Return the variables that nvcc needs to find its files."""


class FlatLayout(CudaLayout):
    """The packages are used where conda puts them."""

    def root(self) -> Path:
        return self.locked[0].libraries_prefix

    def env(self, root: Path, compiler_env: Mapping[str, str]) -> dict[str, str]:
        return {"INCLUDE": include_path(root, compiler_env)}


class TargetsLayout(CudaLayout):
    """Each platform's files are in ``targets/``, with links to them as NVIDIA's installer makes."""

    def root(self) -> Path:
        return self.context.store.get("cuda", self.inputs, self._assemble).path

    def env(self, root: Path, compiler_env: Mapping[str, str]) -> dict[str, str]:
        if not self.compiler.platform.is_cross_compiled:
            return {}
        return {"NVCC_PREPEND_FLAGS": f"--target-directory {self.folder}"}

    def _assemble(self, root: Path) -> None:
        files.link_tree(self.locked[0].prefix, root)
        if self.compiler.platform.is_cross_compiled:
            self._retarget(root)
        _add_nvidia_paths(root, Path("targets", self.folder))

    def _retarget(self, root: Path) -> None:
        """Keep this machine's nvcc and headers, and take the target's libraries from wheels."""
        tools, wheels = (locked.prefix for locked in self.locked)
        native = Path("targets", CUDA_PLATFORMS[platforms.host().name].folder)
        target = (root / native).rename(root / "targets" / self.folder)
        files.remove_tree(target / "lib")
        for link in root.glob("lib/**/*"):  # Some led to the libraries that have just gone.
            if link.is_symlink() and not link.exists():
                link.unlink()
        (target / "lib/stubs").mkdir(parents=True)
        for library in wheels.glob("nvidia/*/lib/*"):
            shutil.copyfile(library, target / "lib" / library.name)
            # Wheels hold no symbolic links, so they lack the name that `-lcudart` finds.
            if versioned := re.fullmatch(r"(lib\w+\.so)\.\d+", library.name):
                (target / "lib" / versioned[1]).symlink_to(library.name)
        # No wheel has the driver's stub, so one is compiled with the same exports.
        self.compiler.write_stub(tools / native / _DRIVER_STUB, target / _DRIVER_STUB)


LAYOUTS: dict[str, type[CudaLayout]] = {"flat": FlatLayout, "targets": TargetsLayout}


def _add_nvidia_paths(root: Path, target: Path) -> None:
    """Add ``include`` and ``lib64``, which builds expect below ``/usr/local/cuda``."""
    (root / "include").symlink_to(target / "include")
    (root / "lib64").symlink_to(target / "lib")
    # conda's nvcc names the target's folder as its root, so CMake looks there as well.
    (root / target / "lib64").symlink_to("lib")
    for program in sorted((root / "bin").iterdir()):
        link = root / target / "bin" / program.name
        if not link.is_symlink():
            link.symlink_to(Path("../../../bin", program.name))


def include_path(root: Path, compiler_env: Mapping[str, str]) -> str:
    """Return ``INCLUDE``. conda keeps some headers apart, and only its activation says where."""
    headers = root / "include" / "targets" / "x64"
    folders = [compiler_env.get("INCLUDE", "").rstrip(";"), str(headers), str(headers / "cccl")]
    return ";".join(filter(None, folders))
