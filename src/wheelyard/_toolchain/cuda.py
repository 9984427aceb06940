"""The locked CUDA toolkit."""

import functools
import re
from collections.abc import Mapping
from pathlib import Path

from wheelyard._config.setting import Defines
from wheelyard._config.tables.cuda import Cuda
from wheelyard._toolchain import cuda_layout
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv
from wheelyard._util import files, platforms
from wheelyard._util.context import Context
from wheelyard._util.errors import UsageError
from wheelyard._util.platforms import Platform
from wheelyard._util.store import Inputs

# nvcc puts its process's number and a hash of the source's folder into symbols' names.
_REPEATABLE = (
    "--objdir-as-tempdir",
    *(f"-X{part}=--orig_src_path_name=source" for part in ("cudafe", "cicc")),
)


def env_specs(settings: Cuda, platform: Platform, host: Platform) -> list[EnvSpec]:
    """Return nvcc's environment and, for a cross build, that of the target's libraries."""
    specs = [EnvSpec("cuda", settings.version, host.conda)]
    if platform != host:
        specs.append(EnvSpec("cudart", settings.version, platform.conda))
    return specs


class Toolkit:
    """nvcc, set to the declared GPU targets. Nothing is installed until it is used."""

    def __init__(self, context: Context, settings: Cuda, compiler: Compiler) -> None:
        self.settings = settings
        self._context = context
        self._compiler = compiler
        self._platform = compiler.platform
        self._locked = [
            LockedEnv(context, env_spec)
            for env_spec in env_specs(settings, self._platform, platforms.host())
        ]
        self._contents = {
            "locks": [locked.key for locked in self._locked],
            "layout": cuda_layout.RECIPE,
        }
        self.inputs: Inputs = {
            **self._contents,
            "targets": list(settings.targets),
            "runtime": settings.runtime,
        }

    @functools.cached_property
    def prefix(self) -> Path:
        """The toolkit's root: ``{cuda}`` and ``CUDA_HOME``."""
        if self._platform.system == "windows":
            return self._locked[0].libraries_prefix
        return self._context.store.get("cuda", self._contents, self._assemble).path

    @property
    def _nvcc(self) -> Path:
        return self.prefix / "bin" / f"nvcc{self._platform.traits.exe}"

    @property
    def libraries(self) -> list[Path]:
        folder = self.prefix / "targets" / self._platform.cuda / "lib"
        return [
            folder,
            folder / "stubs",
            self.prefix / "bin",
            self.prefix / "bin" / self._platform.cuda,
        ]

    @property
    def defines(self) -> Defines:
        is_static = self.settings.runtime == "static"
        return {"CMAKE_CUDA_RUNTIME_LIBRARY": "Static" if is_static else "Shared"}

    def env(self) -> dict[str, str]:
        """Return the variables through which CMake and setuptools find the toolkit."""
        targets = ";".join(map(_for_cmake, self.settings.targets))
        cross = {"NVCC_PREPEND_FLAGS": f"--target-directory {self._platform.cuda}"}
        return {
            "CUDACXX": self._nvcc.as_posix(),
            "CUDAHOSTCXX": self._compiler.cxx.as_posix(),
            "CUDA_HOME": str(self.prefix),
            "CUDA_PATH": str(self.prefix),
            "CUDAToolkit_ROOT": str(self.prefix),
            "CUDAFLAGS": " ".join(_REPEATABLE),
            **({"CUDAARCHS": targets} if targets else {}),
            **(cross if self._platform.is_foreign else {}),
        }

    def check_targets(self, env: Mapping[str, str]) -> None:
        """Refuse a GPU target that this nvcc lacks, before anything is compiled."""
        usage = self._context.runner.ask([self._nvcc, "--help"], env=env)
        known = set(re.findall(r"'((?:sm|compute)_\d+[af]?)'", usage))
        if unknown := [name for name in self.settings.targets if name not in known]:
            offered = [name for name in known if name.startswith("sm_")]
            offered.sort(key=lambda name: (int(name[3:].rstrip("af")), name))
            raise UsageError(
                f"tool.wheelyard.cuda.targets: CUDA {self.settings.version} cannot compile for"
                f" {', '.join(unknown)}.",
                f"change cuda.version, or choose from {', '.join(offered)}.",
            )

    def _assemble(self, root: Path) -> None:
        files.link_tree(self._locked[0].prefix, root)
        if self._platform.is_foreign:
            cuda_layout.retarget(self._context, root, self._locked[1].prefix, self._compiler)
        cuda_layout.add_nvidia_paths(root, self._platform)


def _for_cmake(target: str) -> str:
    kind, _, number = target.partition("_")
    return f"{number}-{'real' if kind == 'sm' else 'virtual'}"
