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

    version: str = setting("13.0", "The toolkit.", matching(r"1[23]\.\d+", 'like "13.0" or "12.9"'))
    targets: tuple[str, ...] = setting(
        (),
        "GPU targets, which the result is checked for. `sm_90` is machine code, and `compute_90`"
        " is PTX for later GPUs. Unset: the project chooses, or has host code only.",
        matching(r"(sm|compute)_\d+[af]?", 'a GPU target, such as "sm_90" or "compute_90"'),
    )
    runtime: Literal["static", "exclude", "wheels"] = setting(
        "static",
        "Where cudart and nvrtc come from: linked in, the user's toolkit, or NVIDIA's wheels.",
    )
    sidecar: str | None = setting(
        None,
        "The sidecar's CMake target; or, with `command`, the file that it leaves in `source`."
        " Unset: the main build gets nvcc.",
        values.inside,
    )
    source: str = setting(".", "The folder of the project that builds the sidecar.", values.inside)
    command: str | None = setting(None, "Builds the sidecar in place of CMake.", values.command)
    destination: str | None = setting(
        None, "The folder of the wheel that the sidecar is copied to.", values.inside
    )
    cmake: Defines = setting(dict, "CMake variables for the sidecar's build.", values.variable)
    env: Mapping[str, str] = setting(dict, "Environment variables for it.", values.variable)
    timeout: int = setting(3600, "Seconds that the sidecar's build may take.", values.positive)

    def __post_init__(self) -> None:
        if (self.command or self.destination) and not self.sidecar:
            raise ValueError("needs sidecar, to go with command or destination")
