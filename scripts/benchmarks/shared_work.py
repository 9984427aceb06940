"""llvmlite's release for six Pythons, beside that of a wheelyard which shared no work."""

import concurrent.futures
import os
import subprocess
import sys
from pathlib import Path

import uv

from benchmarks import inputs, projects, timing
from wheelyard._core import tarballs

EARLIER = "2593305"
REPOSITORY = Path(__file__).resolve().parents[2]
PYTHONS = ["3.10", "3.11", "3.12", "3.13", "3.14", "3.15"]
# Releasing this installs the compiler, the Pythons, setuptools and all that the smoke test uses.
TINY_PROJECT = {
    "pyproject.toml": f"""
[project]
name = "tiny"
version = "1.0"

[tool.wheelyard]
pythons = {PYTHONS}
smoke.second-llvm = true
""",
    "setup.py": "import setuptools as s; s.setup(ext_modules=[s.Extension('tiny', ['tiny.c'])])",
    "tiny.c": """
#include <Python.h>
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "tiny"};
PyMODINIT_FUNC PyInit_tiny(void) { return PyModuleDef_Init(&module); }
""",
}


def six_pythons(context, folder):
    """Each side has a cache of its own, which holds LLVM and the tools, and nothing of llvmlite."""
    sdist = inputs.sdist(context, projects.LLVMLITE)
    commands = {"now": projects.WHEELYARD, EARLIER: _earlier(folder)}
    sides = [Side(label, command, folder / label) for label, command in commands.items()]
    # They run at the same time, since work takes more CPU seconds while the machine is busy.
    with concurrent.futures.ThreadPoolExecutor(len(sides)) as pool:
        list(pool.map(lambda side: side.prepare(sdist), sides))
        now, earlier = pool.map(Side.release, sides)
    print(f"  it takes {now / earlier:.0%} of the CPU time", flush=True)


def _earlier(folder):
    """Install that commit into a venv of its own, and return its command."""
    archive, venv = folder / "earlier.tar", folder / "venv"
    subprocess.run(["git", "archive", "--output", archive, EARLIER], cwd=REPOSITORY, check=True)
    tarballs.unpack(archive, folder / "earlier")
    quiet_uv = [uv.find_uv_bin(), "--quiet"]
    subprocess.run([*quiet_uv, "venv", "--python", sys.executable, venv], check=True)
    install = ["pip", "install", "--compile-bytecode", "--python", venv, folder / "earlier"]
    subprocess.run([*quiet_uv, *install], check=True)
    return [venv / "bin/wheelyard"]


class Side:
    """One wheelyard, with its own cache and its own copy of llvmlite."""

    def __init__(self, label, command, folder):
        self._label = label
        self._command = command
        self._folder = folder
        self._cache = folder / "cache"

    def prepare(self, sdist):
        """Have `init` write the table, and install all that the release will use."""
        tarballs.unpack(sdist, self._folder / "source")
        self._run("init", self._root)
        config = self._root / "pyproject.toml"
        table = config.read_text().replace('"3.14t", ', "")  # Only the later `init` lists it.
        if "python -m llvmlite.tests" not in table:
            sys.exit("This release would not run llvmlite's tests.")
        config.write_text(table)
        self._run("build-llvm", self._root)

        tiny = self._folder / "tiny"
        tiny.mkdir()
        for name, text in TINY_PROJECT.items():
            (tiny / name).write_text(text)
        self._run("release", tiny)

    def release(self):
        """Print the release's row, and return its CPU seconds."""
        installed = set(self._cache.glob("store/toolchain/*"))
        cost = self._run("release", self._root)
        if late := set(self._cache.glob("store/toolchain/*")) - installed:
            sys.exit(f"The timed release had to install {min(late)}.")
        sizes = [wheel.stat().st_size for wheel in sorted(self._root.glob("wheelhouse/*.whl"))]
        if len(sizes) != len(PYTHONS):
            sys.exit(f"The release has {len(sizes)} wheels.")
        timing.row(f"llvmlite's release, {self._label}", *cost, sum(sizes), str(sizes))
        return cost[1]

    @property
    def _root(self):
        return next((self._folder / "source").iterdir())

    def _run(self, command, root):
        env = {**os.environ, "WHEELYARD_CACHE": self._cache}
        return timing.once([*self._command, command], env, root)
