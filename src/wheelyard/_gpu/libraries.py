"""Knows the libraries of GPUs by their names. A further maker is one more row of ``_VENDORS``."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class LibraryNames:
    """The names of one maker's files, on every system."""

    driver: re.Pattern[str]  # It must match the kernel, so no wheel holds it.
    runtime: re.Pattern[str]  # A process must have only one, so no repair bundles it.
    code_section: str  # The section of a binary that holds device code.
    monitor: re.Pattern[str]  # The driver's libraries that only report on a GPU.
    monitor_program: re.Pattern[str]  # It opens the rest of the driver too, for its version.
    # By the driver's library: the function that counts its GPUs, which fails until it is started.
    device_counters: Mapping[str, str]
    # By a library's stem: its functions' names, and the error that a call gives without it.
    interfaces: Mapping[str, tuple[str, int]]


CUDA = LibraryNames(
    driver=re.compile(r"lib(cuda|nvidia-[\w-]+)\.so[.\d]*|(nvcuda|nvml|nvapi64)\.dll"),
    runtime=re.compile(
        r"lib(cudart|nvrtc(-builtins)?)\.so[.\d]*|(cudart|nvrtc(-builtins)?)64_[\d_]+\.dll"
    ),
    code_section=".nv_fatbin",
    monitor=re.compile(r"libnvidia-ml\.so[.\d]*|(nvml|nvapi64)\.dll"),
    monitor_program=re.compile(r"nvidia-smi(\.exe)?"),
    device_counters=dict.fromkeys(["libcuda.so.1", "nvcuda.dll"], "cuDeviceGetCount"),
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
DEVICE_COUNTERS = {name: count for each in _VENDORS for name, count in each.device_counters.items()}
_ACCELERATOR = re.compile(
    r"(lib)?(cu(da|dart|blas|blas[Ll]t|dnn|fft|file|pti|rand|solver|sparse|tensor)|nccl|amdhip"
    r"|nv(cuda|ml|rtc|idia|JitLink|jitlink|ToolsExt|vm)|hip(blas|rtc)|hsa-runtime|roc(blas|m)"
    r"|OpenCL|opencl|vulkan|ze_loader|xrt)(64)?([_.-].*)?"
)


def is_driver(name: str) -> bool:
    return any(vendor.driver.fullmatch(name) for vendor in _VENDORS)


def could_run_kernels(loaded: Collection[str]) -> bool:
    """Say whether a process could, by the names of its program and libraries."""
    for vendor in _VENDORS:
        drivers = [name for name in loaded if vendor.driver.fullmatch(name)]
        is_monitor = any(map(vendor.monitor_program.fullmatch, loaded))
        if not (is_monitor or all(map(vendor.monitor.fullmatch, drivers))):
            return True
    return False


def is_runtime(name: str) -> bool:
    return any(vendor.runtime.fullmatch(name) for vendor in _VENDORS)


def is_accelerator(name: str) -> bool:
    """Say whether it comes with any accelerator's driver or toolkit, which a wheel leaves out."""
    return bool(_ACCELERATOR.fullmatch(name))
