"""Whole builds: llvmlite from its sdist, the published Triton, and an edit to the example."""

import json
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

from benchmarks import inputs, timing
from benchmarks.timing import row, size_row
from wheelyard._core import files, tarballs
from wheelyard._wheel import archive

WHEELYARD = (sys.executable, "-m", "wheelyard")
LLVMLITE = "llvmlite==0.50.0"
ONE_PYTHON = ("--python", "3.12")
# Optimises a large module and compiles it for this CPU. It prints its time, then a digest.
COMPILES = """
import hashlib, time, llvmlite.binding as llvm, llvmlite.ir as ir
llvm.initialize_native_target(); llvm.initialize_native_asmprinter()
module, number = ir.Module(), ir.IntType(64)
for index in range(100):
    function = ir.Function(module, ir.FunctionType(number, [number]), f"f{index}")
    builder, value = ir.IRBuilder(function.append_basic_block()), function.args[0]
    for step in range(20):
        product = builder.mul(value, number(index + step))
        value = builder.xor(product, builder.lshr(value, number(3)))
    builder.ret(value)
text, times = str(module), []
machine = llvm.Target.from_default_triple().create_target_machine()
for _ in range(3):
    started = time.process_time()
    parsed = llvm.parse_assembly(text)
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(parsed, passes)
    code = machine.emit_object(parsed)
    times.append(time.process_time() - started)
print(min(times), hashlib.sha256(code).hexdigest()[:12])
"""
KERNEL = """
import hashlib, triton, triton.language as tl
from triton.backends.compiler import GPUTarget

@triton.jit
def add(x, y, size: tl.constexpr):
    offsets = tl.arange(0, size)
    tl.store(y + offsets, tl.load(x + offsets) + 1)

types = {"x": "*fp32", "y": "*fp32", "size": "constexpr"}
source = triton.compiler.ASTSource(add, types, {"size": 128})
targets = {"cubin": GPUTarget("cuda", 80, 32), "hsaco": GPUTarget("hip", "gfx942", 64)}
for kind, target in targets.items():
    print(kind, hashlib.sha256(triton.compile(source, target).asm[kind]).hexdigest()[:12], end=" ")
"""


class Checkout:
    """A project whose table can be given more lines for one run."""

    def __init__(self, root):
        self.root = root
        self._table = (root / "pyproject.toml").read_text()

    def run(self, lines, *arguments):
        override = f'\n[[tool.wheelyard.override]]\nwhen = {{ platform = "*" }}\n{lines}\n'
        (self.root / "pyproject.toml").write_text(self._table + override)
        return timing.once([*WHEELYARD, *arguments], cwd=self.root)

    @property
    def wheels(self):
        return sorted(self.root.glob("wheelhouse/*.whl"))

    @property
    def size(self):
        return sum(wheel.stat().st_size for wheel in self.wheels)


def with_empty_ccache():
    """Return the line that makes a build compile everything, in a folder of its own."""
    return f"build.env.CCACHE_NAMESPACE = {json.dumps(uuid.uuid4().hex)}\n"


def unpacked(wheels, site):
    for wheel in wheels:
        archive.unpack(wheel, site)
    return site


def output_of(context, site, code):
    """Run code on unpacked wheels."""
    return run_job(inputs.python(context, "3.12"), site, code, PYTHONPATH=site)


def run_job(python, home, code, **variables):
    """Run code, and return what it prints."""
    # Triton reads a kernel's source from its file.
    job = home / "job.py"
    job.write_text(code)
    env = {"HOME": home, "PYTHONWARNINGS": "ignore", **variables}
    env["TRITON_DISABLE_LINE_INFO"] = "1"  # A line table would differ from one run to the next.
    env["TRITON_ALWAYS_COMPILE"] = "1"  # Else a second wheel would take the first one's result.
    return subprocess.check_output([python, job], env=env, text=True).strip()


def compare_compiles(context, sites):
    """Have each llvmlite compile one module. They alternate, so that a slow spell hits all."""
    runs = {label: [] for label in sites}
    for _ in range(timing.ROUNDS):
        for label, site in sites.items():
            seconds, digest = output_of(context, site, COMPILES).split()
            runs[label].append((float(seconds), digest))
    for label, results in runs.items():
        seconds, digest = min(results)
        print(f"  {label}: compiles in {seconds:.2f} s of CPU, to {digest}", flush=True)


def llvmlite(context, folder):
    published = inputs.published(context, LLVMLITE)
    size_row("llvmlite, published", published.stat().st_size)
    sites = {"published": unpacked([published], folder / "published")}
    tarballs.unpack(inputs.sdist(context, LLVMLITE), folder / "source")
    (root,) = (folder / "source").iterdir()
    timing.once([*WHEELYARD, "init"], cwd=root)
    project = Checkout(root)

    def measure(label, lines):
        cost = project.run(lines, "wheels", *ONE_PYTHON)
        row(label, *cost, project.size)
        sites[label] = unpacked(project.wheels, folder / f"site{len(sites)}")

    cold = with_empty_ccache()
    measure("cold, first link only", cold + "shrink.link-again = false")
    # Another limit has only the repair run again. The next row's extra time is the second link.
    measure("repair, first link only", cold + 'shrink.link-again = false\nmax-size = "99MB"')
    measure("repair, with the second link", cold)
    first = files.sha256(project.wheels[0])
    project.run(cold + 'build.env.ANY = "setting"', "wheels", *ONE_PYTHON)
    print("  another folder gives the same bytes:", files.sha256(project.wheels[0]) == first)

    icf = cold + "shrink.icf = true\n"
    host_only = icf + 'shrink.targets = ["host"]'
    measure("repair, icf", icf)
    measure("repair, icf, host only", host_only)
    compare_compiles(context, sites)
    project.run(host_only, "smoke", *ONE_PYTHON)
    print("  its own tests pass", flush=True)

    # The split release's smoke test also stands for `icf` alone.
    cost = project.run(icf + "split = {}", "wheels")
    row("all Pythons, icf, split", *cost, project.size, f"in {len(project.wheels)} files")
    project.run(icf + "split = {}", "release")
    print("  it is released, and its own tests pass on each Python", flush=True)


def triton(context, folder):
    published = inputs.published(context, "triton==3.9.0")
    note = output_of(context, unpacked([published], folder / "published"), KERNEL)
    size_row("triton, published", published.stat().st_size, note)
    cost = timing.once([*WHEELYARD, "repair", published, "-w", folder / "repaired"])
    (repaired,) = folder.glob("repaired/*.whl")
    row("triton, repaired", *cost, repaired.stat().st_size)
    cost = timing.once([*WHEELYARD, "split", repaired, "-w", folder / "split"])
    wheels = sorted(folder.glob("split/*.whl"))
    sizes = [wheel.stat().st_size for wheel in wheels]
    compiled = output_of(context, unpacked(wheels, folder / "site"), KERNEL)
    note = f"{sizes}; {compiled}"
    row("triton, split", *cost, sum(sizes), note)


def incremental(_, folder):
    example = Path(__file__).resolve().parents[2] / "examples/tally"
    root = shutil.copytree(example, folder / "tally", ignore=shutil.ignore_patterns("wheelhouse"))
    project = Checkout(root)
    project.run("", "build-llvm")  # A download is no part of a cold build.
    lines = with_empty_ccache()
    cold = project.run(lines, "wheels", "--incremental", *ONE_PYTHON)
    row("tally, cold", *cold, project.size)
    edited = root / "lib/Tally/TallyOps.cpp"
    edited.write_text(edited.read_text() + "int tallyEdited() { return 1; }\n")
    cost = project.run(lines, "wheels", "--incremental", *ONE_PYTHON)
    row("tally, one file edited", *cost, project.size, f"{cold[0] / cost[0]:.1f} times faster")
