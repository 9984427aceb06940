"""The locked CUDA toolkit."""

import functools
from collections.abc import Mapping
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._config.matrix import Target
from wheelyard._config.setting import Defines
from wheelyard._config.tables.cuda import Cuda
from wheelyard._core import environment
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError, UsageError, WheelyardError
from wheelyard._core.store import Inputs
from wheelyard._gpu import cuda_layout, cuda_runtime, cuda_targets, fatbin
from wheelyard._gpu.cuda_platforms import CUDA_PLATFORMS
from wheelyard._gpu.toolkit import Toolkit
from wheelyard._systems import platforms
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv

ANY_COMPILER = "-allow-unsupported-compiler"
_WITHOUT_THE_CHECK = "-D__NV_NO_HOST_COMPILER_CHECK"  # What nvcc makes of that flag.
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


class CudaToolkit(Toolkit):
    """nvcc, set to the declared GPU targets. Nothing is installed until it is used."""

    placeholder = "cuda"

    def __init__(
        self, context: Context, settings: Cuda, compiler: Compiler, *, any_compiler: bool = False
    ) -> None:
        self._any_compiler = any_compiler
        self.settings = settings
        self.title = f"CUDA {settings.version}"
        self._context = context
        self._compiler = compiler
        self._platform = compiler.platform
        self._locked = [
            LockedEnv(context, env_spec)
            for env_spec in env_specs(settings, self._platform, platforms.host())
        ]
        layout = cuda_layout.LAYOUTS[CUDA_PLATFORMS[self._platform.name].layout]
        self._layout = layout(context, self._locked, compiler)
        self.inputs: Inputs = {
            **self._layout.inputs,
            "targets": list(settings.targets),
            "runtime": settings.runtime,
        }

    @functools.cached_property
    def prefix(self) -> Path:
        """The toolkit's root: ``{cuda}`` and ``CUDA_HOME``."""
        return self._layout.root()

    @property
    def _nvcc(self) -> Path:
        return self.prefix / "bin" / f"nvcc{self._platform.traits.exe}"

    @property
    def libraries(self) -> list[Path]:
        """The folders of its shared libraries, in either layout."""
        folder = self.prefix / "targets" / self._layout.folder / "lib"
        return [
            folder,
            folder / "stubs",
            self.prefix / "bin",
            self.prefix / "bin" / self._layout.folder,
        ]

    @property
    def defines(self) -> Defines:
        is_static = self.settings.runtime == "static"
        return {"CMAKE_CUDA_RUNTIME_LIBRARY": "Static" if is_static else "Shared"}

    def env(self, compiler_env: Mapping[str, str]) -> dict[str, str]:
        """Return the variables to add to the compiler's, so that builds find the toolkit."""
        variables = {
            "CUDACXX": self._nvcc.as_posix(),
            "CUDAHOSTCXX": self._compiler.cxx.as_posix(),
            "CUDA_HOME": str(self.prefix),
            "CUDA_PATH": str(self.prefix),
            "CUDAToolkit_ROOT": str(self.prefix),
            "CUDAFLAGS": " ".join(_REPEATABLE),
            "CMAKE_CUDA_COMPILER_LAUNCHER": "ccache",
        }
        if self.settings.targets:
            variables["CUDAARCHS"] = ";".join(map(cuda_targets.for_cmake, self.settings.targets))
        return variables | self._layout.env(self.prefix, compiler_env)

    def check_targets(self, env: Mapping[str, str]) -> None:
        """Refuse a GPU target that this nvcc lacks, before anything is compiled."""
        usage = self._context.runner.ask([self._nvcc, "--help"], env=env)
        cuda_targets.require(self.settings, cuda_targets.in_help(usage))

    def check_compiler(self) -> None:
        """Have the compiler read the header in which nvcc says which versions it supports."""
        advice = self._compiler.advice_on_version()
        if advice is None or self._any_compiler:
            return
        for header in self.prefix.glob("**/crt/host_config.h"):
            refusal = self._preprocess(header)
            if refusal and not self._preprocess(header, _WITHOUT_THE_CHECK):
                raise UsageError(
                    f"{self.title} does not support this machine's compiler:\n{refusal.output}",
                    f"{advice} To try it all the same, put"
                    f' NVCC_APPEND_FLAGS = "{ANY_COMPILER}" in build.env, or for a sidecar in'
                    " cuda.env.",
                )

    def _preprocess(self, header: Path, *flags: str) -> CommandError | None:
        """Return the compiler's error, if it has one."""
        with self._context.scratch() as scratch:
            (scratch / "probe.cpp").write_text(f"#include <crt/{header.name}>\n")
            command = [str(self._compiler.cxx), "-E", "-D__CUDACC__", *flags]
            command += [f"-I{header.parents[1]}", "probe.cpp"]
            try:
                self._context.runner.ask(command, env=self._compiler.env(scratch), cwd=scratch)
            except CommandError as error:
                return error
        return None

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

    def check_code(self, library: Path) -> None:
        if lacking := fatbin.shortfall([formats.require(library)], self.settings.targets):
            raise WheelyardError(f"{library.name} {lacking}", fatbin.FIX)

    def check_runtime(self, library: Path, target: Target) -> None:
        cuda_runtime.check(library, target)
