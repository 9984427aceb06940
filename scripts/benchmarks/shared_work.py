"""llvmlite's release for six Pythons, beside that of a wheelyard which shared no work."""

import os
import subprocess
import sys
from pathlib import Path

import uv

from benchmarks import inputs, projects, timing
from wheelyard._core import files, tarballs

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
    cpu_seconds = {}
    for label, wheelyard in {"now": projects.WHEELYARD, EARLIER: _earlier(folder)}.items():
        cost, sizes = _release(wheelyard, sdist, folder / label)
        files.remove_tree(folder / label)
        timing.row(f"llvmlite's release, {label}", *cost, sum(sizes), str(sizes))
        cpu_seconds[label] = cost[1]
    print(f"  it takes {cpu_seconds['now'] / cpu_seconds[EARLIER]:.0%} of the CPU time", flush=True)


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


def _release(wheelyard, sdist, folder):
    """Return the cost of a release with the table that `init` writes, and the wheels' sizes."""
    cache = folder / "cache"

    def run(command, root):
        return timing.once([*wheelyard, command], {**os.environ, "WHEELYARD_CACHE": cache}, root)

    tarballs.unpack(sdist, folder / "source")
    (root,) = (folder / "source").iterdir()
    run("init", root)
    config = root / "pyproject.toml"
    config.write_text(config.read_text().replace('"3.14t", ', ""))  # Only the later one lists it.
    if "python -m llvmlite.tests" not in config.read_text():
        sys.exit("This release would not run llvmlite's tests.")
    run("build-llvm", root)

    (folder / "tiny").mkdir()
    for name, text in TINY_PROJECT.items():
        (folder / "tiny" / name).write_text(text)
    run("release", folder / "tiny")

    installed = set(cache.glob("store/toolchain/*"))
    cost = run("release", root)
    if late := set(cache.glob("store/toolchain/*")) - installed:
        sys.exit(f"The timed release had to install {min(late)}.")
    sizes = [wheel.stat().st_size for wheel in sorted(root.glob("wheelhouse/*.whl"))]
    if len(sizes) != len(PYTHONS):
        sys.exit(f"The release has {len(sizes)} wheels.")
    return cost, sizes
