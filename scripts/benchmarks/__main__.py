"""Runs wheelyard and its peers in turn on the same inputs, and prints what each took."""

import argparse
import functools
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

from benchmarks import (
    desktop,
    in_cibuildwheel,
    inputs,
    launcher,
    prebuilts,
    projects,
    releases,
    shared_work,
    split_release,
    timing,
)
from benchmarks.timing import row
from wheelyard._core.context import open_context
from wheelyard._systems import platforms
from wheelyard._systems.linux.toolchain.compiler import LockedCompiler
from wheelyard._wheel import archive

ROOT = Path(__file__).resolve().parents[2]
WHEELYARD = (sys.executable, "-m", "wheelyard")
AUDITWHEEL = (sys.executable, "-m", "auditwheel")
SOURCE = """
func.func @add(%a: i64, %b: i64) -> i64 attributes {llvm.emit_c_interface} {
  %sum = arith.addi %a, %b : i64
  return %sum : i64
}
"""
# Each is an import, then a use that parses, lowers and JIT-compiles.
MINIJIT = "import minijit", f"assert minijit.run({SOURCE!r}, 'add', 40, 2) == 42"
BINDINGS = (
    "from mlir import execution_engine, ir, passmanager",
    f"""with ir.Context():
    module = ir.Module.parse({SOURCE!r})
    passes = "convert-arith-to-llvm,convert-func-to-llvm,reconcile-unrealized-casts"
    passmanager.PassManager.parse(f"builtin.module({{passes}})").run(module.operation)
    slots = [ctypes.pointer(ctypes.c_int64(value)) for value in (40, 2, 0)]
    execution_engine.ExecutionEngine(module).invoke("add", *slots)
    assert slots[2][0] == 42""",
)


def compare(context, label, raw, prefix, folder):
    """Repair with both tools, and have `auditwheel show` judge our tag."""
    _ = LockedCompiler(context, platforms.host(), "2.28").bin  # Install it before any timing.
    # Both tools use the patchelf that was installed with wheelyard.
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    found = f"{prefix}/lib:/lib/x86_64-linux-gnu"
    commands = {
        "wheelyard": [*WHEELYARD, "repair", raw, "--llvm", prefix, "-w", folder / "wheelyard"],
        "auditwheel": [*AUDITWHEEL, "repair", raw, "--ldpaths", found, "-w", folder / "auditwheel"],
    }
    wheels = {}
    for tool, cost in timing.in_turn(commands, env).items():
        (wheels[tool],) = (folder / tool).glob("*.whl")
        row(
            f"{label}, {tool}", *cost, wheels[tool].stat().st_size, wheels[tool].stem.split("-")[-1]
        )
    shown = subprocess.check_output([*AUDITWHEEL, "show", wheels["wheelyard"]], text=True)
    print("  auditwheel show says:", re.search(r'"(\w*linux_\w+)"', shown)[1], flush=True)
    return wheels


def beside_others(context, wheels, python, program, folder):
    """Run each wheel beside other LLVMs that are loaded with RTLD_GLOBAL, in both orders."""
    prefixes = [inputs.mlir(context, release) for release in ("19.1.7", "20.1.8", "21.1.8")]
    others = [next(p.glob(f"lib/lib{name}.so.*.1")) for p in prefixes for name in ("LLVM", "MLIR")]
    for tool, wheel in wheels.items():
        archive.unpack(wheel, folder / f"{tool}-site")
        # Those libraries need a newer C++ runtime than the system may have.
        env = {
            "PYTHONPATH": folder / f"{tool}-site",
            "LD_PRELOAD": prefixes[-1] / "lib/libstdc++.so.6",
        }
        failures = []
        for other in others:
            load = f"ctypes.CDLL({str(other)!r}, ctypes.RTLD_GLOBAL)"
            for order, steps in (
                ("first", (load, *program)),
                ("last", (program[0], load, program[1])),
            ):
                code = "\n".join(["import ctypes", *steps])
                done = subprocess.run(
                    [python, "-c", code], env=env, capture_output=True, timeout=120
                )
                if done.returncode:
                    failures.append(f"{other.name} {order} ({done.returncode})")
        print(
            f"  {tool}: {len(failures)} of {2 * len(others)} fail", *failures, sep="; ", flush=True
        )


def minijit(context, folder):
    wheels = compare(context, "minijit", *inputs.example(context, ROOT), folder)
    beside_others(context, wheels, inputs.python(context, "3.10"), MINIJIT, folder)


def dialect(context, folder):
    compare(context, "counter", *inputs.example(context, ROOT / "examples/counter"), folder)


def bindings(context, folder):
    wheels = compare(context, "bindings", *inputs.bindings(context), folder)
    beside_others(context, wheels, inputs.python(context, "3.12"), BINDINGS, folder)


def packing(context, folder):
    archive.unpack(inputs.published(context, inputs.TVM), folder / "tree")
    (info,) = (folder / "tree").glob("*.dist-info")
    scripts = {
        "wheelyard": "from wheelyard._wheel.archive import pack\n"
        f"pack(tree, {info.name!r}, out, None)",
        "zipfile": "import zipfile\nwith zipfile.ZipFile(out, 'w', 8, compresslevel=6) as z:\n"
        "  [z.write(p, p.relative_to(tree)) for p in tree.rglob('*') if p.is_file()]",
    }
    start = "import pathlib, sys; tree, out = map(pathlib.Path, sys.argv[1:])\n"
    commands = {
        tool: [sys.executable, "-c", start + script, folder / "tree", folder / tool]
        for tool, script in scripts.items()
    }
    for tool, cost in timing.in_turn(commands).items():
        row(f"packing TVM, {tool}", *cost, (folder / tool).stat().st_size)


def repack(context, folder):
    wheel = inputs.published(context, inputs.TVM)
    cost = timing.alone([*WHEELYARD, "repack", wheel, "-w", folder, "--max-size", "100MB"])
    listings = []
    for file in (wheel, folder / wheel.name):
        with zipfile.ZipFile(file) as zipped:
            listings.append([(member.filename, member.CRC) for member in zipped.infolist()])
    note = f"from {wheel.stat().st_size:,}; same members: {listings[0] == listings[1]}"
    row("repack TVM", *cost, (folder / wheel.name).stat().st_size, note)


def scaling(context, folder):
    raw, prefix = inputs.example(context, ROOT)
    timing.once([*WHEELYARD, "repair", raw, "--llvm", prefix, "-w", folder / "usual"])
    (usual,) = (folder / "usual").glob("*.whl")
    with zipfile.ZipFile(usual) as zipped:
        largest = max(zipped.infolist(), key=lambda member: member.file_size).filename
    for copies in (1, 4, 10):
        wheel = inputs.multiplied(usual, largest, copies, folder)
        out = folder / str(copies)
        cost = timing.alone(
            [*WHEELYARD, "repair", wheel, "-w", out, "--exclude=libzstd*", "--max-size=1GB"]
        )
        row(f"{copies} large members", *cost, next(out.glob("*.whl")).stat().st_size)


def audit(context, _):
    totals = {"wheelyard audit": 0.0, "auditwheel show": 0.0}
    for wheel in (inputs.published(context, name) for name in inputs.PUBLISHED):
        commands = {
            "wheelyard audit": [*WHEELYARD, "audit", wheel],
            "auditwheel show": [*AUDITWHEEL, "show", wheel],
        }
        for tool, cost in timing.in_turn(commands).items():
            totals[tool] += cost[0]
            row(
                f"{wheel.name.partition('-')[0][:10]}, {tool}",
                *cost,
                wheel.stat().st_size,
            )
    print(*(f"{tool}: {seconds:.1f} s in all" for tool, seconds in totals.items()), sep="; ")


ON_WHEELS = (minijit, dialect, bindings, packing, repack, scaling, audit, split_release.split)
ON_PROJECTS = (
    projects.llvmlite,
    shared_work.six_pythons,
    projects.triton,
    projects.incremental,
    prebuilts.prebuilts,
)
WITH_LAUNCHER = (launcher.launcher_llvmlite, launcher.launcher_jit, in_cibuildwheel.cibuildwheel)
ON_OTHER_SYSTEMS = (desktop.macos_jit, desktop.windows_jit)
CASES = {
    case.__name__: case for case in (*ON_WHEELS, *WITH_LAUNCHER, *ON_OTHER_SYSTEMS, *ON_PROJECTS)
}
for release in releases.RELEASES:
    CASES[f"whole-{release.name}"] = functools.partial(releases.whole, release)
parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)}; by default all")
chosen = parser.parse_args().cases or list(CASES)
if unknown := set(chosen) - CASES.keys():
    parser.error(f"there is no case {', '.join(unknown)}")
with open_context(ROOT) as opened:
    for name in chosen:
        with opened.scratch() as scratch:
            CASES[name](opened, scratch)
