"""The audit's rules about the GPU code in a wheel, and about NVIDIA's libraries."""

import re
from collections.abc import Iterator

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault, Severity
from wheelyard._binary import formats
from wheelyard._binary.formats import Binary
from wheelyard._config.model import Settings
from wheelyard._gpu import fatbin, libraries
from wheelyard._wheel.filenames import without_hash

_NVIDIA = re.compile(r"(lib)?(cu(?!rl|ps|rses)|nv|nccl)")
_DEVICE_CODE_FILE = re.compile(r".*\.(cubin|fatbin|ptx)|.*\blibdevice\.\d+\.bc")
# The names by which code opens the driver or the toolkit, and the start of embedded PTX.
# The static runtime holds the driver's name, since it opens that too.
_SIGNS_OF_CUDA = (
    *(b"libcuda.so", b"nvcuda.dll", b"libcudart", b"cudart64_"),
    *(b"libnvrtc", b"nvrtc64_", b"libcublas", b"cublas64_"),
    *(b"libnvvm.so", b"nvvm64_", b"libnvJitLink", b"nvJitLink_", b"\n.target sm_"),
)


def bundled_driver(wheel: AuditedWheel) -> Iterator[Fault]:
    """No GPU driver is bundled, as it must match the kernel. A toolkit's library is a warning."""
    for binary in wheel.native:
        member = wheel.member(binary)
        names = {without_hash(binary.path.name), without_hash(binary.soname)}
        was_grafted = without_hash(binary.path.name) != binary.path.name
        if any(map(libraries.is_driver, names)):
            cause = f"This is a copy of the GPU driver, {max(names, key=len)}."
            fix = "leave it out of the wheel. If the import needs it, list it in repair.lazy."
            severity: Severity = "warning" if "stubs" in member.split("/") else "error"
            yield Fault(member, cause, fix, severity)
        elif was_grafted and any(map(_is_from_toolkit, names)):
            cause = "A repair bundled this library of NVIDIA's, so a process may get two."
            stem = without_hash(binary.path.name).partition(".")[0]
            fix = f"repair the original wheel again, with `--exclude '{stem}*'`."
            # nvrtc opens its builtins by name, and compiles nothing without them.
            if "nvrtc" in stem and not any("nvrtc-builtins" in name for name in wheel.members):
                yield Fault(member, f"{cause} It lacks its builtins.", fix)
            else:
                yield Fault(member, cause, fix, "warning")


def _is_from_toolkit(library: str) -> bool:
    return bool(_NVIDIA.match(library) and libraries.is_accelerator(library))


def cuda_stub_name(wheel: AuditedWheel) -> Iterator[Fault]:
    """No other file's name holds `libcudart`, by which other packages find the CUDA runtime."""
    for binary in wheel.native:
        name = binary.path.name
        if "libcudart" not in name or without_hash(name) != name:
            continue
        if not (libraries.CUDA.runtime.fullmatch(name) and "cudaMalloc" in binary.exports):
            cause = "Packages that search the process for libcudart will take this for the runtime."
            yield Fault(wheel.member(binary), cause, "give it another name.", "warning")


def gpu_targets(wheel: AuditedWheel) -> Iterator[Fault]:
    """There is device code for each of `cuda.targets`."""
    cuda = wheel.settings.cuda
    if cuda and (shortfall := fatbin.shortfall(wheel.native, cuda.targets)):
        yield Fault("", f"The wheel {shortfall}", fatbin.FIX)


def unused_cuda(wheel: AuditedWheel) -> Iterator[Fault]:
    """With a `cuda` table, the wheel holds device code or a binary that calls CUDA."""
    if not wheel.settings.cuda or any(map(_DEVICE_CODE_FILE.fullmatch, wheel.members)):
        return
    if not any(map(_uses_cuda, wheel.binaries)):
        cause = "CUDA is configured, and nothing in this wheel uses it."
        fix = (
            "turn on the project's own switch for CUDA in build.cmake or build.env, or remove"
            " tool.wheelyard.cuda. If only CUDA's tools are used, waive this rule:"
            "\n    [[tool.wheelyard.audit.waive]]"
            '\n    rule = "unused-cuda"'
            '\n    reason = "Only its tools are used."'
        )
        yield Fault("", cause, fix)


def _uses_cuda(binary: Binary) -> bool:
    """The name of the section of device code is no sign, since LLVM itself has it as text."""
    return (
        any(map(_is_from_toolkit, binary.needed))
        or bool(fatbin.targets(binary))
        or formats.contains(binary, *_SIGNS_OF_CUDA)
    )


def inputs(settings: Settings) -> dict[str, object]:
    """Return the settings that these rules read."""
    cuda = settings.cuda
    return {"cuda": cuda and [cuda.version, cuda.runtime, *cuda.targets]}


RULES = (bundled_driver, cuda_stub_name, gpu_targets, unused_cuda)
