"""The small JIT of several cases: examples/adder, made to link all 20 backends of LLVM 23."""

import shutil
from pathlib import Path

from wheelyard._build.inputs import Tools
from wheelyard._config import load, matrix
from wheelyard._llvm import backends
from wheelyard._llvm.provider import LlvmOptions, Provider

ADDER = Path(__file__).resolve().parents[2] / "examples/adder"
SMOKE_TEST = ADDER / "tests/smoke.py"
_INITIALISE_EVERY_BACKEND = "".join(
    f"LLVMInitializeAll{part}();"
    for part in ("TargetInfos", "Targets", "TargetMCs", "AsmPrinters", "AsmParsers")
)


def write(folder):
    """Write the project into ``folder``, and return its root."""
    left_out = shutil.ignore_patterns("wheelhouse", ".nox")
    root = shutil.copytree(ADDER, folder / "adder", ignore=left_out)
    _append_after(root / "src/adder.c", "LLVMLinkInMCJIT();", _INITIALISE_EVERY_BACKEND)
    _append_after(root / "CMakeLists.txt", "MCJIT native", " ${LLVM_TARGETS_TO_BUILD}")
    # Asking for any second backend brings the preset's whole set.
    _append_after(root / "pyproject.toml", "projects = []", '\ntargets = ["host", "NVPTX"]')
    return root


def llvm_of(context, root):
    """Install the project's LLVM for this machine, and return its prefix."""
    (target,) = matrix.targets(load.load(root), (), ())
    provider = Provider(context, target, Tools(context).compiler(target), LlvmOptions())
    _, llvm = provider.obtain(provider.choose())
    assert len(backends.in_archives(llvm.prefix / "lib")) == 20
    return llvm.prefix


def _append_after(file, anchor, more):
    text = file.read_text()
    assert anchor in text, f"{file} has no {anchor}"
    file.write_text(text.replace(anchor, anchor + more))
