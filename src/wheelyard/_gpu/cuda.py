"""The locked CUDA toolkit."""

import functools
from collections.abc import Mapping
from pathlib import Path

from wheelyard._config.setting import Defines
from wheelyard._config.tables.cuda import Cuda
from wheelyard._core import environment, files
from wheelyard._core.context import Context
from wheelyard._core.store import Inputs
from wheelyard._gpu import cuda_layout, cuda_targets
from wheelyard._systems import platforms
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv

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
        """The folders of its shared libraries, on Linux and on Windows."""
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

    def env(self, compiler_env: Mapping[str, str] | None = None) -> dict[str, str]:
        """Return the variables to add to the compiler's, so that builds find the toolkit."""
        variables = {
            "CUDACXX": self._nvcc.as_posix(),
            "CUDAHOSTCXX": self._compiler.cxx.as_posix(),
            "CUDA_HOME": str(self.prefix),
            "CUDA_PATH": str(self.prefix),
            "CUDAToolkit_ROOT": str(self.prefix),
            "CUDAFLAGS": " ".join(_REPEATABLE),
        }
        if self.settings.targets:
            variables["CUDAARCHS"] = ";".join(map(cuda_targets.for_cmake, self.settings.targets))
        if self._platform.system == "windows":
            if compiler_env is not None:
                variables["INCLUDE"] = cuda_layout.windows_include(self.prefix, compiler_env)
        elif self._platform.is_foreign:
            variables["NVCC_PREPEND_FLAGS"] = f"--target-directory {self._platform.cuda}"
        return variables

    def check_targets(self, env: Mapping[str, str]) -> None:
        """Refuse a GPU target that this nvcc lacks, before anything is compiled."""
        usage = self._context.runner.ask([self._nvcc, "--help"], env=env)
        cuda_targets.require(self.settings, cuda_targets.in_help(usage))

    def check_targets_early(self) -> None:
        """Refuse a GPU target that this release is known to lack. Nothing is installed."""
        supported = cuda_targets.of_release(self.settings.version)
        tools = self._locked[0]
        if not supported and self.settings.targets and tools.is_installed:
            nvcc = tools.libraries_prefix / "bin" / f"nvcc{self._platform.traits.exe}"
            env = environment.inherited("PATH", "SYSTEMROOT")
            usage = self._context.runner.ask([nvcc, "--help"], env=env)
            supported = cuda_targets.in_help(usage)
        if supported:
            cuda_targets.require(self.settings, supported)

    def _assemble(self, root: Path) -> None:
        files.link_tree(self._locked[0].prefix, root)
        if self._platform.is_foreign:
            cuda_layout.retarget(self._context, root, self._locked[1].prefix, self._compiler)
        cuda_layout.add_nvidia_paths(root, self._platform)
