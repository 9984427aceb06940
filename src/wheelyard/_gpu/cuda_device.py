"""Finds this machine's NVIDIA GPU, and refuses one that cannot run a wheel's code.

A package commonly takes such a GPU for no GPU, and its tests then skip or fall back to the CPU.
"""

import json
from pathlib import Path

from wheelyard._config.tables.cuda import Cuda
from wheelyard._gpu.toolkit import DeviceError, RunScript

_PROBE = Path(__file__).with_name("cuda_probe.py")
Version = tuple[int, int]


def find(run_script: RunScript, library: str, cuda: Cuda | None) -> str:
    """Describe the GPU that a program gets by default from the driver ``library``."""
    answer = json.loads(run_script(_PROBE, [library]))
    if "problem" in answer:
        raise DeviceError(answer["problem"])
    capability: Version = tuple(answer["capability"])
    driver: Version = tuple(answer["driver"])
    gpu = f"{answer['name']} (sm_{capability[0]}{capability[1]}, CUDA {driver[0]}.{driver[1]})"
    if cuda is None:
        return gpu

    major, _, minor = cuda.version.partition(".")
    toolkit = (int(major), int(minor))
    usable = [target for target in cuda.targets if runs_on(target, capability)]
    if cuda.targets and not usable:
        raise DeviceError(f"{gpu} runs none of cuda.targets, {', '.join(cuda.targets)}")
    # Machine code runs on any driver of its major release, but a driver reads no newer PTX.
    needs_ptx = bool(usable) and all(target.startswith("compute_") for target in usable)
    if driver < (toolkit if needs_ptx else (toolkit[0], 0)):
        raise DeviceError(f"the driver of {gpu} is too old for cuda.version {cuda.version}")
    return gpu


def runs_on(target: str, capability: Version) -> bool:
    """Say whether a GPU of some compute capability runs the code of a target.

    | Target                    | Runs on                           | For example       |
    | sm_90a, compute_90a       | That GPU alone                    | 9.0               |
    | sm_80, sm_100f, and so on | Later GPUs of the same major      | 8.0, 8.6; not 9.0 |
    | compute_80                | Any later GPU, which compiles PTX | 8.0, 9.0, 12.0    |
    """
    kind, _, number = target.partition("_")
    oldest = divmod(int(number.rstrip("af")), 10)
    if number.endswith("a"):
        return capability == oldest
    if kind == "sm" or number.endswith("f"):
        return capability[0] == oldest[0] and capability >= oldest
    return capability >= oldest
