"""Builds by plain `pip wheel` with `wheelyard-link`, and then only `wheelyard repair`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks import inputs, small_jit, timing
from benchmarks.timing import row, size_row
from wheelyard._core import tarballs
from wheelyard._systems import platforms
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv
from wheelyard._wheel import archive

LAUNCHER = str(Path(sys.executable).with_name("wheelyard-link"))


def pip_wheel(context, source, llvm, folder):
    """Build with this machine's compiler and linker, as a project without wheelyard does."""
    env = os.environ | {
        "CMAKE_C_LINKER_LAUNCHER": LAUNCHER,
        "CMAKE_CXX_LINKER_LAUNCHER": LAUNCHER,
        "CMAKE_PREFIX_PATH": str(llvm),
        # GNU ld 2.40 turns a `push` from conda-forge's newer assembler into a `call`.
        "LDFLAGS": "-Wl,--no-relax",
    }
    python = folder / "venv/bin/python"
    timing.once([inputs.python(context, "3.12"), "-m", "venv", folder / "venv"])
    cost = timing.once([python, "-m", "pip", "wheel", "--no-deps", "-w", folder, source], env)
    (raw,) = folder.glob("*.whl")
    row("pip wheel", *cost, raw.stat().st_size)
    return raw


def repair_and_run(context, raw, flags, arguments, folder):
    """Repair, and run Python with these arguments on the result."""
    out = folder / "-".join(["out", *flags])
    cost = timing.once([sys.executable, "-m", "wheelyard", "repair", raw, "-w", out, *flags])
    (wheel,) = out.glob("*.whl")
    archive.unpack(wheel, out / "site")
    python = inputs.python(context, "3.12")
    env = {"PYTHONPATH": out / "site", "PATH": os.defpath}
    done = subprocess.run([python, *arguments], env=env, cwd=out, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{wheel.name} fails:\n{done.stderr}")
    note = " ".join(["passes", *done.stderr.splitlines()[-3:]])
    row(" ".join(["repair", *flags]), *cost, wheel.stat().st_size, note)


def launcher_llvmlite(context, folder):
    published = inputs.published(context, "llvmlite==0.50.0")
    size_row("llvmlite, published", published.stat().st_size)
    llvm = LockedEnv(context, EnvSpec("llvm", "22.1.2", platforms.host().conda)).prefix
    tarballs.unpack(inputs.sdist(context, "llvmlite==0.50.0"), folder / "source")
    (source,) = (folder / "source").iterdir()
    raw = pip_wheel(context, source, llvm, folder)
    shutil.rmtree(source)
    repair_and_run(context, raw, ["--targets", "host"], ["-m", "llvmlite.tests"], folder)


def launcher_jit(context, folder):
    source = small_jit.write(folder)
    raw = pip_wheel(context, source, small_jit.llvm_of(context, source), folder)
    for flags in (["--targets", "host"], []):
        repair_and_run(context, raw, flags, [small_jit.SMOKE_TEST], folder)
