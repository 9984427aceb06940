"""Runs `wheelyard compare WHEEL... --against FOLDER` on wheels with a few members."""

import re
import sys
from pathlib import Path

from support.wheels import make_wheel
from wheelyard._wheel.unpacked import UnpackedWheel

LINUX = "cp312-cp312-manylinux_2_28_x86_64"
MAC = "cp312-cp312-macosx_11_0_arm64"
with Path(sys.executable).open("rb") as python:
    PROGRAM = python.read(8192)
CORE = "demo/_core.cpython-312-x86_64-linux-gnu.so"
BASE = {"demo/__init__.py": "", CORE: PROGRAM}
SCRIPT = {"demo-0.9.dist-info/entry_points.txt": "[console_scripts]\ndemo-opt = demo:main\n"}


class Folders:
    def __init__(self, project):
        self.project = project
        for name in ("old", "new"):
            (project.root / name).mkdir()

    def old(self, members=BASE, tag=LINUX, version="0.9", **options):
        return make_wheel(self.project.root / "old", members, tag, version=version, **options)

    def new(self, members=BASE, tag=LINUX, **options):
        return make_wheel(self.project.root / "new", members, tag, **options)

    def compare(self, status=0):
        wheels = sorted(self.project.root.glob("new/*.whl"))
        return self.project.call("compare", *wheels, "--against", "old", status=status)

    def stopped(self):
        """Return the kind and the name of each loss that stops the upload."""
        return re.findall(r"(?m)^lost +(\S+) +(\S+) .* stops the upload", self.compare(status=1))

    def pack_again(self, wheel):
        """Have wheelyard write the wheel, as its pipeline does."""
        tree = UnpackedWheel.unpack(wheel, self.project.root / "unpacked" / wheel.name)
        tree.pack(wheel.parent, None)
