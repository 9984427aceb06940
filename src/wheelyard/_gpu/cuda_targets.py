"""The GPU targets that each release of nvcc compiles for."""

import re
from collections.abc import Collection

from wheelyard._config.tables.cuda import Cuda
from wheelyard._core.errors import UsageError

_MAXWELL_TO_VOLTA = "50 52 53 60 61 62 70 72"
_TURING_TO_HOPPER = "75 80 86 87 89 90 90a"
_BLACKWELL = "100 100a 100f 103 103a 103f 120 120a 120f 121 121a 121f"
# For the releases whose locks ship with wheelyard. Any other is asked once it is installed.
_ARCHITECTURES = {
    "12.9": f"{_MAXWELL_TO_VOLTA} {_TURING_TO_HOPPER} {_BLACKWELL} 101 101a 101f",
    "13.0": f"{_TURING_TO_HOPPER} {_BLACKWELL} 88 110 110a 110f",
}


def of_release(version: str) -> set[str]:
    """Return a release's targets without running it, or none if it is not in the table."""
    numbers = _ARCHITECTURES.get(version, "").split()
    return {f"sm_{number}" for number in numbers} | {f"compute_{number}" for number in numbers}


def in_help(text: str) -> set[str]:
    """Return the targets in the output of ``nvcc --help``."""
    return set(re.findall(r"'((?:sm|compute)_\d+[af]?)'", text))


def require(settings: Cuda, supported: Collection[str]) -> None:
    """Refuse the declared targets that are not supported."""
    unsupported = [name for name in settings.targets if name not in supported]
    if not unsupported:
        return
    offered = [name for name in supported if name.startswith("sm_")]
    offered.sort(key=lambda name: (int(name.removeprefix("sm_").rstrip("af")), name))
    raise UsageError(
        f"tool.wheelyard.cuda.targets: CUDA {settings.version} cannot compile for"
        f" {', '.join(unsupported)}.",
        f"change cuda.version, or choose from {', '.join(offered)}.",
    )


def for_cmake(target: str) -> str:
    """Spell a target as ``CMAKE_CUDA_ARCHITECTURES`` does."""
    kind, _, number = target.partition("_")
    return f"{number}-real" if kind == "sm" else f"{number}-virtual"
