"""Repairs and splits whole releases: every wheel that PyPI has of one version.

Nothing is compiled, so this shows what wheelyard saves with no second link.
"""

import collections
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass

import uv

from benchmarks import inputs, projects, timing
from benchmarks.projects import WHEELYARD
from benchmarks.timing import size_row


@dataclass(frozen=True)
class Release:
    name: str
    version: str
    job: str = ""  # Python code that has to print the same with the published wheel and with ours.
    repair_flags: tuple[str, ...] = ()

    @property
    def requirement(self):
        return f"{self.name}=={self.version}"


_TVM_FFI = ("--provided-by", "apache-tvm-ffi=*tvm_ffi*")
_Z3 = ("--provided-by", "z3-solver=libz3*")
# These publish Windows wheels without the C++ runtime, so ours leave it to the user too.
_NO_CXX_RUNTIME = ("--exclude", "msvcp140*.dll")
_FIRST_THAT_STAYS = re.compile(r" stays whole: .*\n *(.* stays: .*)")

_HALIDE_JOB = """
import halide
x, f = halide.Var("x"), halide.Func("f")
f[x] = x * 7
print(f.realize([8])[6])
"""
_TVM_JOB = """
import hashlib, tvm
from tvm import te
a = te.placeholder((64,), name="a")
b = te.compute((64,), lambda i: a[i] + 1, name="b")
built = tvm.compile(te.create_prim_func([a, b]), target="llvm")
print(hashlib.sha256(built.mod.inspect_source("asm").encode()).hexdigest()[:12])
"""
_TVM_FFI_JOB = "import tvm_ffi; print(tvm_ffi.get_global_func('testing.echo')(42))"
_TORCH_MLIR_JOB = """
from torch_mlir import ir, passmanager
with ir.Context():
    module = ir.Module.parse('''func.func @f() -> i64 {
      %a = arith.constant 21 : i64
      %sum = arith.addi %a, %a : i64
      return %sum : i64
    }''')
    passmanager.PassManager.parse("builtin.module(canonicalize)").run(module.operation)
    print(*str(module).split())
"""
_IREE_JOB = """
import hashlib, iree.compiler
source = '''func.func @f(%a: tensor<4xf32>) -> tensor<4xf32> {
  %sum = arith.addf %a, %a : tensor<4xf32>
  return %sum : tensor<4xf32>
}'''
print(hashlib.sha256(iree.compiler.compile_str(source, target_backends=["llvm-cpu"])).hexdigest())
"""
_TAICHI_JOB = """
import taichi
taichi.init(arch=taichi.cpu, offline_cache=False)
@taichi.kernel
def double(a: int) -> int:
    return a + a
print(double(21))
"""
_LLVMPYM_JOB = """
from llvmpym import core
print(*str(core.Module("m")).split())
"""

RELEASES = (
    Release("apache-tvm", "0.27.0.post1", _TVM_JOB, _TVM_FFI),
    Release("apache-tvm-ffi", "0.1.16", _TVM_FFI_JOB),
    Release("halide", "21.0.0", _HALIDE_JOB, _NO_CXX_RUNTIME),
    Release("heir-py", "2026.11.1"),
    Release("iree-base-compiler", "3.14.0", _IREE_JOB, _NO_CXX_RUNTIME),
    Release("llvmlite", "0.50.0", projects.COMPILES.replace("min(times), ", "")),
    Release("llvmpym", "0.0.6", _LLVMPYM_JOB, _NO_CXX_RUNTIME),
    Release("oven-compiler", "0.1.7"),
    Release("pycde", "0.12.1", "import pycde.types; print(pycde.types.Bits(8))"),
    Release("taichi", "1.7.4", _TAICHI_JOB, _NO_CXX_RUNTIME),
    Release("tilelang", "0.1.16", "", (*_TVM_FFI, *_Z3, *_NO_CXX_RUNTIME)),
    Release("torch-mlir", "20261001", _TORCH_MLIR_JOB),
    Release("triton", "3.9.0", projects.KERNEL),
)


def whole(release, context, folder):
    published = inputs.release(context, release.requirement, folder / "published")
    _report(f"{release.name} {release.version}, published", published)

    ours = folder / "repaired"
    ours.mkdir()
    for wheel in sorted(published.iterdir()):
        if not _accepts("repair", wheel, "-w", ours, *release.repair_flags):
            shutil.copy(wheel, ours)  # So that a refusal does not count as a saving.
    _report("  repaired", ours)

    is_one_for_all_pythons = len(size_by_platform(ours)) == len(list(ours.glob("*.whl")))
    if not is_one_for_all_pythons and _accepts(
        "split", *ours.glob("*.whl"), "-w", folder / "split"
    ):
        ours = folder / "split"
        _report("  repaired and split", ours)

    if release.job:
        _compare_jobs(context, release, ours, folder)


def size_by_platform(folder):
    sizes = collections.Counter()
    for wheel in folder.glob("*.whl"):
        platform = wheel.stem.rpartition("-")[2]
        system = platform.partition("_")[0].removeprefix("many").rstrip("0123456789")
        cpu = "x86_64" if platform.endswith("x86_64") else platform.rpartition("_")[2]
        sizes[f"{system} {cpu}"] += wheel.stat().st_size
    return sizes


def _accepts(*arguments):
    """Run wheelyard. Print why it refuses, or why it leaves a wheel whole."""
    # No size limit, since several of these projects have a higher one than PyPI's default.
    command = [*WHEELYARD, *arguments, "--max-size", "1GB"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        cause = done.stderr.rpartition("error: ")[2].splitlines()[:2]
        print(f"  {arguments[0]} refuses {arguments[1].name}:", *cause, flush=True)
    # Under a wheel that stays whole, a split lists its largest file first.
    for reason in sorted(set(_FIRST_THAT_STAYS.findall(done.stderr))):
        print(f"  {reason}", flush=True)
    return done.returncode == 0


def _report(label, folder):
    sizes = [wheel.stat().st_size for wheel in folder.glob("*.whl")]
    size_row(label, sum(sizes), f"{len(sizes)} wheels, the largest {max(sizes):,}")
    by_platform = sorted(size_by_platform(folder).items())
    print("   ", "; ".join(f"{name} {size:,}" for name, size in by_platform), flush=True)


def _compare_jobs(context, release, ours, folder):
    """Run the job on the published wheel for this machine, and then on ours in its place."""
    venv = folder / "venv"
    timing.once([inputs.python(context, "3.12"), "-m", "venv", "--without-pip", venv])
    install = [uv.find_uv_bin(), "pip", "install", "--no-cache", "--python", venv]
    timing.once([*install, release.requirement])
    expected = projects.run_job(venv / "bin/python", folder, release.job)

    only_ours = ["--no-index", "--find-links", ours, "--reinstall-package", release.name]
    timing.once([*install, *only_ours, release.requirement])
    found = projects.run_job(venv / "bin/python", folder, release.job)
    if found != expected:
        sys.exit(f"The published wheel prints {expected!r}, and ours {found!r}.")
    print("  on this machine, both print:", found.splitlines()[-1], flush=True)
