"""The platforms that CUDA exists on, and how its packages differ between them, as data."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class CudaPlatform:
    """CUDA on one platform."""

    folder: str  # The toolkit's own name for the platform.
    layout: Literal["targets", "flat"]  # How conda-forge lays it out. See ``cuda_layout``.
    driver: str  # The name by which programs load the driver.
    finds_wheels: bool  # Whether a binary's search path can lead into NVIDIA's wheels.


CUDA_PLATFORMS = {
    "linux-x86_64": CudaPlatform("x86_64-linux", "targets", "libcuda.so.1", finds_wheels=True),
    "linux-aarch64": CudaPlatform("sbsa-linux", "targets", "libcuda.so.1", finds_wheels=True),
    "windows-x86_64": CudaPlatform("x64", "flat", "nvcuda.dll", finds_wheels=False),
}
