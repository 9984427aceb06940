"""The platforms that CUDA exists on, and how its packages differ between them, as data."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class CudaPlatform:
    """CUDA on one platform."""

    folder: str  # The toolkit's own name for the platform.
    layout: Literal["targets", "flat"]  # How conda-forge lays it out. See ``cuda_layout``.
    finds_wheels: bool  # Whether a binary's search path can lead into NVIDIA's wheels.


CUDA_PLATFORMS = {
    "linux-x86_64": CudaPlatform("x86_64-linux", "targets", finds_wheels=True),
    "linux-aarch64": CudaPlatform("sbsa-linux", "targets", finds_wheels=True),
    "windows-x86_64": CudaPlatform("x64", "flat", finds_wheels=False),
}
