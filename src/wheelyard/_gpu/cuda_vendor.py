"""CUDA, as the config and the smoke test see it. The toolkit's code is imported when it is used."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from wheelyard._core.errors import UsageError
from wheelyard._gpu.cuda_platforms import CUDA_PLATFORMS
from wheelyard._gpu.toolkit import RunScript, SidecarRecipe, Toolkit, Vendor
from wheelyard._toolchain.gaps import Gap, Severity

if TYPE_CHECKING:
    from wheelyard._config.model import Settings
    from wheelyard._config.tables.cuda import Cuda
    from wheelyard._core.context import Context
    from wheelyard._systems.platforms import Platform
    from wheelyard._toolchain.compiler import Compiler
    from wheelyard._toolchain.env_specs import EnvSpec

_NO_WAY_TO_WHEELS = Gap(
    'cuda.runtime = "wheels"',
    lambda settings: settings.cuda and settings.cuda.runtime == "wheels",
    "the wheel would not find the libraries in NVIDIA's wheels",
    'cuda.runtime = "exclude"',
    Severity.ERROR,
)


class Nvidia(Vendor):
    hiding_env = MappingProxyType({"CUDA_VISIBLE_DEVICES": ""})
    choosing_env = ("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER")
    lock_sources = MappingProxyType({"cudart": "pip"})

    def is_used(self, settings: Settings) -> bool:
        return settings.cuda is not None

    def check_platform(self, platform: Platform) -> None:
        if platform.name not in CUDA_PLATFORMS:
            raise UsageError(
                f"There is no CUDA on {platform.name}.",
                f'add an override with when = {{ platform = "{platform.name}" }} and cuda = false.',
            )

    def gaps(self, platform: Platform) -> Sequence[Gap]:
        return [] if CUDA_PLATFORMS[platform.name].finds_wheels else [_NO_WAY_TO_WHEELS]

    def env_specs(self, settings: Settings, platform: Platform, host: Platform) -> list[EnvSpec]:
        from wheelyard._gpu import cuda

        return cuda.env_specs(_table(settings), platform, host)

    def toolkit(self, context: Context, settings: Settings, compiler: Compiler) -> Toolkit:
        from wheelyard._gpu import cuda

        # The flag may be in any variable, define or command of these tables.
        any_compiler = cuda.ANY_COMPILER in repr((settings.build, settings.cuda))
        return cuda.CudaToolkit(context, _table(settings), compiler, any_compiler=any_compiler)

    def sidecar(self, settings: Settings) -> SidecarRecipe | None:
        cuda = _table(settings)
        if cuda.sidecar is None:
            return None
        return SidecarRecipe(
            "cuda", cuda.sidecar, cuda.source, cuda.command, cuda.cmake, cuda.env, cuda.timeout
        )

    def installed_toolkits(self) -> list[Path]:
        return [path.resolve() for path in Path("/usr/local").glob("cuda*")]

    def users_have_toolkit(self, settings: Settings) -> bool:
        return settings.cuda is None or settings.cuda.runtime == "exclude"

    def has_devices_on(self, platform: Platform) -> bool:
        return platform.name in CUDA_PLATFORMS

    def find_device(self, run_script: RunScript, settings: Settings, platform: Platform) -> str:
        from wheelyard._gpu import cuda_device

        return cuda_device.find(run_script, CUDA_PLATFORMS[platform.name].driver, settings.cuda)


def _table(settings: Settings) -> Cuda:
    assert settings.cuda is not None, "callers ask `is_used` first"
    return settings.cuda
