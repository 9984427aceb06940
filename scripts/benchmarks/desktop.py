"""Builds the small JIT for macOS and Windows, on the tests' stand-ins for those systems."""

import shutil
import sys

import uv

from benchmarks import inputs, small_jit, timing
from benchmarks.timing import size_row
from wheelyard._core.context import open_context
from wheelyard._wheel import archive

sys.path.append(str(inputs.REPOSITORY / "tests"))

_SHRINK_TABLES = {
    "first link": "link-again = false",
    "host only": 'targets = ["host"]',
}


def _projects(folder):
    """Yield a label, and the project with that `shrink` table."""
    from support.project import Project

    project = Project(small_jit.write(folder))
    table = (project.root / "pyproject.toml").read_text()
    for label, line in _SHRINK_TABLES.items():
        yield label, project.configure(f"{table}\n[tool.wheelyard.shrink]\n{line}\n")


def macos_jit(_, folder):
    from support.mac_bench import pretending
    from support.mac_emulator import Emulator
    from support.project import DATA
    from support.xcode import Xcode

    with open_context(DATA) as context, pretending(xcode := Xcode(context)):
        for label, project in _projects(folder):
            project.call("wheels", "--python", "3.10")
            size_row(f"a JIT for macOS, {label}", project.wheel.stat().st_size)
    archive.unpack(project.wheel, folder / "site")
    result = Emulator(xcode, folder / "site/adder/_native.abi3.so").call("adder_add", 40, 2)
    assert result == 42, result
    print("  in the emulator, 40 + 2 is", result, flush=True)


def windows_jit(context, folder):
    from support.visual_studio import VisualStudios
    from support.wine import Wine

    timing.once([uv.find_uv_bin(), "build", "--wheel", "--out-dir", folder, inputs.REPOSITORY])
    (own_wheel,) = folder.glob("*.whl")
    wine = Wine(context, folder, own_wheel, shutil.which)
    try:
        VisualStudios(wine, context, shutil.which).install("2022", "17.14.1", "14.44.35207")
        for label, project in _projects(folder):
            wine.wheelyard(project, "wheels", "--python", "3.10")
            size_row(f"a JIT for Windows, {label}", project.wheel.stat().st_size)
        output = wine.wheelyard(project, "smoke", "--python", "3.10")
    finally:
        wine.stop()
    assert "passed: python tests/smoke.py" in output, output
    print("  under Wine, its smoke test passes", flush=True)
