"""The keys of ``[tool.wheelyard.cuda]``."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from wheelyard._config import values
from wheelyard._config.setting import Defines, setting
from wheelyard._config.values import matching


@dataclass(frozen=True)
class Cuda:
    """The CUDA toolkit. A project without CUDA leaves this table out."""

    version: str = setting(
        "13.0",
        "The release of the CUDA toolkit to install from conda-forge.",
        matching(r"1[23]\.\d+", 'like "13.0" or "12.9"'),
        example='"12.9"',
    )
    targets: tuple[str, ...] = setting(
        (),
        "The GPUs to compile for. `sm_90` is machine code, and `compute_90` is PTX for later"
        " GPUs. The sidecar and the wheel must hold code for each.",
        matching(r"(sm|compute)_\d+[af]?", 'a GPU target, such as "sm_90" or "compute_90"'),
        example='["sm_80", "sm_90", "compute_90"]',
        unset="the project chooses, or has host code only",
    )
    runtime: Literal["static", "exclude", "wheels"] = setting(
        "static",
        "Where users get cudart and nvrtc: `static` links them in, `exclude` takes them from the"
        " user's CUDA toolkit, and `wheels` from NVIDIA's wheels. They are never bundled.",
        example='"exclude"',
    )
    sidecar: str | None = setting(
        None,
        "The CMake target of a CUDA library that is built on its own, once for all Pythons."
        " With `command`, this is the file that the command leaves in `source`.",
        values.inside,
        example='"mycc_cuda"',
        unset="there is no sidecar, and the wheel's own build gets nvcc",
    )
    source: str = setting(
        ".",
        "The folder of the project that the sidecar is built in.",
        values.inside,
        example='"cuda"',
    )
    command: str | None = setting(
        None,
        "A command that builds the sidecar. It runs without a shell.",
        values.command,
        example='"make CUDA_HOME={cuda}"',
        unset="CMake builds it",
    )
    destination: str | None = setting(
        None,
        "The folder of the wheel that the sidecar is copied to.",
        values.inside,
        example='"mycc/lib"',
        unset="the wheel's own build installs it, from `{sidecar}`",
    )
    cmake: Defines = setting(
        dict,
        "CMake variables for the sidecar's build.",
        values.variable,
        example='{ USE_CUDA = "{cuda}" }',
    )
    env: Mapping[str, str] = setting(
        dict,
        "Environment variables for the sidecar's build.",
        values.variable,
        example='{ NVCC_APPEND_FLAGS = "--use_fast_math" }',
    )
    timeout: int = setting(
        3600,
        "How long each step of the sidecar's build may take, in seconds.",
        values.positive,
        example="7200",
    )

    def __post_init__(self) -> None:
        if (self.command or self.destination) and not self.sidecar:
            raise ValueError("needs sidecar, to go with command or destination")
