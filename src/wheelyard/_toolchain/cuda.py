"""The locked CUDA toolkit."""

import re
from collections.abc import Mapping
from pathlib import Path

from wheelyard._config.model import Cuda
from wheelyard._core.errors import UsageError
from wheelyard._core.platforms import Platform
from wheelyard._core.store import Inputs
from wheelyard._core.yard import Yard
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.conda import Locked
from wheelyard._toolchain.roles import Role


def role(settings: Cuda, platform: Platform) -> Role:
    return Role("cuda", settings.version, platform.conda)


class Toolkit:
    """nvcc, set to the declared GPU targets. Nothing is installed until it is used."""

    def __init__(self, yard: Yard, settings: Cuda, platform: Platform) -> None:
        self.locked = Locked(yard, role(settings, platform))
        self.inputs: Inputs = {"lock": self.locked.key, "targets": list(settings.targets)}
        self._yard = yard
        self._settings = settings

    @property
    def libraries(self) -> Path:
        return self.locked.prefix / "lib"

    def env(self, compiler: Compiler) -> dict[str, str]:
        """Return the variables through which CMake and setuptools find the toolkit."""
        prefix = self.locked.prefix
        return {
            "CUDACXX": str(prefix / "bin/nvcc"),
            "CUDAHOSTCXX": str(compiler.bin / "g++"),
            "CUDAARCHS": ";".join(map(_for_cmake, self._settings.targets)) or "OFF",
            "CUDA_HOME": str(prefix),
            "CUDAToolkit_ROOT": str(prefix),
            "CMAKE_CUDA_COMPILER_LAUNCHER": "ccache",
        }

    def check_targets(self, env: Mapping[str, str]) -> None:
        """Refuse a GPU target that this nvcc lacks, before anything is compiled."""
        usage = self._yard.runner.ask([self.locked.prefix / "bin/nvcc", "--help"], env=env)
        known = set(re.findall(r"'((?:sm|compute)_\d+[af]?)'", usage))
        if unknown := [name for name in self._settings.targets if name not in known]:
            offered = sorted(
                (name for name in known if name.startswith("sm_")), key=lambda n: (len(n), n)
            )
            raise UsageError(
                f"tool.wheelyard.cuda.targets: CUDA {self._settings.version} cannot compile for"
                f" {', '.join(unknown)}.",
                f"change cuda.version, or choose from {', '.join(offered)}.",
            )


def _for_cmake(target: str) -> str:
    kind, _, number = target.partition("_")
    return f"{number}-{'real' if kind == 'sm' else 'virtual'}"
