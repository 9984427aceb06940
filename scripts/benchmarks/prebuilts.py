"""One small JIT on each prebuilt LLVM: how large its wheel is, and how fast it compiles."""

import shutil
from pathlib import Path

import tomlkit

from benchmarks import projects, timing
from benchmarks.timing import row

HERE = Path(__file__).resolve().parent
# The releases are the nearest to each other that need no lock.
PREBUILTS = {
    "conda-forge": {"release": "22.1.2", "prebuilt": {"conda": "22.1.2"}},
    "xtc": {"release": "22.1.8", "prebuilt": {"preset": "xtc"}},
    "mlc-llvm-static": {"release": "23.1.1", "prebuilt": {"preset": "mlc-llvm-static"}},
}
MORE_CMAKE = """
target_sources(_native PRIVATE src/compiles.c)
llvm_map_components_to_libnames(optimiser IRReader Passes)
target_link_libraries(_native PRIVATE ${optimiser})
"""
# A loop as a front end writes it, with its variables in memory. N differs in each copy.
KERNEL = """
define i32 @kernelN(ptr %input, ptr %output, i64 %count) {
entry:
  %index = alloca i64
  %sum = alloca i32
  store i64 0, ptr %index
  store i32 0, ptr %sum
  br label %test
test:
  %i = load i64, ptr %index
  %more = icmp slt i64 %i, %count
  br i1 %more, label %body, label %done
body:
  %from = getelementptr inbounds i32, ptr %input, i64 %i
  %value = load i32, ptr %from
  %scaled = mul i32 %value, N
  %large = icmp sgt i32 %scaled, 1000
  br i1 %large, label %clamp, label %next
clamp:
  %rest = srem i32 %scaled, 1N
  br label %next
next:
  %result = phi i32 [ %rest, %clamp ], [ %scaled, %body ]
  %to = getelementptr inbounds i32, ptr %output, i64 %i
  store i32 %result, ptr %to
  %before = load i32, ptr %sum
  %after = add i32 %before, %result
  store i32 %after, ptr %sum
  %following = add nsw i64 %i, 1
  store i64 %following, ptr %index
  br label %test
done:
  %total = load i32, ptr %sum
  ret i32 %total
}
"""
MODULE = "".join(KERNEL.replace("N", str(number)) for number in range(3, 33))
# Prints the least CPU time of five compiles, then the size of the object file.
COMPILES = f"""
import ctypes, time, adder._native
library, times = ctypes.CDLL(adder._native.__file__), []
for _ in range(5):
    started = time.process_time()
    size = library.adder_compile({MODULE.encode()!r})
    times.append(time.process_time() - started)
print(min(times), size)
"""


def adder_on(llvm, root):
    """Copy examples/adder, with that `llvm` table, and with LLVM's parser and optimiser added."""
    example = HERE.parents[1] / "examples/adder"
    shutil.copytree(example, root, ignore=shutil.ignore_patterns("wheelhouse", ".nox"))
    shutil.copy(HERE / "compiles.c", root / "src")
    with (root / "CMakeLists.txt").open("a") as cmake_lists:
        cmake_lists.write(MORE_CMAKE)
    pyproject = tomlkit.parse((root / "pyproject.toml").read_text())
    pyproject["tool"]["wheelyard"] = {"pythons": ["3.12"], "llvm": {**llvm, "projects": []}}
    (root / "pyproject.toml").write_text(tomlkit.dumps(pyproject))
    return projects.Checkout(root)


def prebuilts(context, folder):
    sites = {}
    for label, llvm in PREBUILTS.items():
        project = adder_on(llvm, folder / label)
        project.run("", "build-llvm")  # A download is no part of a build.
        cost = project.run('shrink.targets = ["host"]', "wheels")
        row(f"adder, {label}", *cost, project.size, f"LLVM {llvm['release']}")
        sites[label] = projects.unpacked(project.wheels, folder / f"{label}-site")

    # They alternate, so that a slow spell hits all.
    runs = {label: [] for label in sites}
    for _ in range(timing.ROUNDS):
        for label, site in sites.items():
            seconds, size = projects.output_of(context, site, COMPILES).split()
            runs[label].append((float(seconds), size))
    for label, results in runs.items():
        seconds, size = min(results)
        print(f"  {label}: compiles in {seconds:.3f} s of CPU, to {size} bytes", flush=True)
