"""The operating system that wheelyard itself is running on."""

import os
import sys

if sys.platform == "win32":
    from wheelyard._systems.windows import host as system
else:
    from wheelyard._systems import posix as system

__all__ = ["cores", "system"]


def cores() -> int:
    """Return how many cores this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
