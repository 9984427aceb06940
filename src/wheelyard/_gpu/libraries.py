"""Knows the libraries of GPUs by their names. A further maker is one more row of ``_VENDORS``."""

import re
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class LibraryNames:
    """The names of one maker's files, on every system."""

    driver: re.Pattern[str]  # It must match the kernel, so no wheel holds it.
    runtime: re.Pattern[str]  # A process must have only one, so no repair bundles it.
    code_section: str  # The section of a binary that holds device code.
    # By a library's stem: its functions' names, and the error that a call gives without it.
    interfaces: Mapping[str, tuple[str, int]]


CUDA = LibraryNames(
    driver=re.compile(r"lib(cuda|nvidia-[\w-]+)\.so[.\d]*|(nvcuda|nvml|nvapi64)\.dll"),
    runtime=re.compile(
        r"lib(cudart|nvrtc(-builtins)?)\.so[.\d]*|(cudart|nvrtc(-builtins)?)64_[\d_]+\.dll"
    ),
    code_section=".nv_fatbin",
    interfaces={
        "libcuda": (r"cu[A-Z]\w*", 100),  # CUDA_ERROR_NO_DEVICE
        "libcudart": (r"(__)?cuda[A-Z]\w*", 35),  # cudaErrorInsufficientDriver
        "libnvrtc": (r"nvrtc[A-Z]\w*", 11),  # NVRTC_ERROR_INTERNAL_ERROR
        "libnvidia-ml": (r"nvml[A-Z]\w*", 9),  # NVML_ERROR_DRIVER_NOT_LOADED
    },
)
_VENDORS = (CUDA,)
LAZY_INTERFACES = {stem: known for each in _VENDORS for stem, known in each.interfaces.items()}
CODE_SECTIONS = tuple(vendor.code_section for vendor in _VENDORS)
_ACCELERATOR = re.compile(
    r"(lib)?(cu(da|dart|blas|blas[Ll]t|dnn|fft|file|pti|rand|solver|sparse|tensor)|nccl|amdhip"
    r"|nv(cuda|ml|rtc|idia|JitLink|jitlink|ToolsExt|vm)|hip(blas|rtc)|hsa-runtime|roc(blas|m)"
    r"|OpenCL|opencl|vulkan|ze_loader|xrt)(64)?([_.-].*)?"
)


def is_driver(name: str) -> bool:
    return any(vendor.driver.fullmatch(name) for vendor in _VENDORS)


def is_runtime(name: str) -> bool:
    return any(vendor.runtime.fullmatch(name) for vendor in _VENDORS)


def is_accelerator(name: str) -> bool:
    """Say whether it comes with any accelerator's driver or toolkit, which a wheel leaves out."""
    return bool(_ACCELERATOR.fullmatch(name))
