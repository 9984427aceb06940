"""The ``minijit`` command, which is a native program inside the package."""

import os
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).with_name("bin") / "minijit"
    os.execv(program, ["minijit", *sys.argv[1:]])
