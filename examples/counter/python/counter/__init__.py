"""An MLIR dialect with one operation."""

import os
import sys
from pathlib import Path

from ._native import total

__all__ = ["opt", "total"]


def opt() -> None:
    """Run ``counter-opt``, which is a native program inside the package."""
    os.execv(Path(__file__).with_name("counter-opt"), ["counter-opt", *sys.argv[1:]])
