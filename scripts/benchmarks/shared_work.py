"""llvmlite's release for six Pythons, beside that of a wheelyard which shared no work."""

import subprocess
import sys
from pathlib import Path

import uv

from benchmarks import inputs, projects, timing
from wheelyard._build.inputs import Tools
from wheelyard._config import load, matrix
from wheelyard._core import tarballs
from wheelyard._systems import platforms
from wheelyard._systems.linux.toolchain import emulator, smoke_specs
from wheelyard._toolchain.locked import LockedEnv

EARLIER = "2593305"
REPOSITORY = Path(__file__).resolve().parents[2]


def six_pythons(context, folder):
    """Both find LLVM and the toolchain in the cache, and nothing in ccache."""
    cpu_seconds = {}
    for label, wheelyard in {EARLIER: _earlier(folder), "now": projects.WHEELYARD}.items():
        tarballs.unpack(inputs.sdist(context, projects.LLVMLITE), folder / label)
        (root,) = (folder / label).iterdir()
        timing.once([*wheelyard, "init"], cwd=root)
        config = root / "pyproject.toml"
        table = config.read_text().replace('"3.14t", ', "")  # Only the later `init` lists it.
        override = '[[tool.wheelyard.override]]\nwhen = { platform = "*" }\n'
        config.write_text(table + override + projects.with_empty_ccache())
        timing.once([*wheelyard, "build-llvm"], cwd=root)
        _install_tools(context, root)

        cost = timing.once([*wheelyard, "release"], cwd=root)
        sizes = [wheel.stat().st_size for wheel in sorted(root.glob("wheelhouse/*.whl"))]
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


def _install_tools(context, root):
    (target,) = matrix.targets(load.load(root), (), ())
    platform = target.platform
    _ = Tools(context).compiler(target).bin
    for version in target.pythons():
        inputs.python(context, version)
    emulator.system_libraries(context, platform)
    for spec in (
        smoke_specs.sandbox(platforms.host()),
        smoke_specs.sysroot(platform, target.settings.glibc),
        smoke_specs.second_llvm(platform),
    ):
        LockedEnv(context, spec).entry()
