"""A small JIT over all of LLVM 23's backends, for macOS, on the tests' bench."""

import sys
from pathlib import Path

from wheelyard._core.context import open_context
from wheelyard._wheel import archive

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests"))

_EVERY_BACKEND = "".join(
    f"LLVMInitializeAll{part}();"
    for part in ("TargetInfos", "Targets", "TargetMCs", "AsmPrinters", "AsmParsers")
)
_SETTINGS = {
    "first link": "link-again = false",
    "host only": 'targets = ["host"]',
}


def _adders(folder):
    """Yield the example with each setting, made to link and to initialise every backend."""
    from support.project import copy_checkout

    project = copy_checkout(ROOT / "examples/adder", folder / "adder")
    project.edit("CMakeLists.txt", "MCJIT native", "MCJIT ${LLVM_TARGETS_TO_BUILD}")
    project.edit("src/adder.c", "LLVMLinkInMCJIT();", f"LLVMLinkInMCJIT(); {_EVERY_BACKEND}")
    # Asking for any second backend brings the preset's whole set.
    project.edit("pyproject.toml", "projects = []", 'projects = []\ntargets = ["host", "NVPTX"]')
    table = (project.root / "pyproject.toml").read_text()
    for label, line in _SETTINGS.items():
        yield label, project.configure(f"{table}\n[tool.wheelyard.shrink]\n{line}\n")


def _row(label, wheel):
    print(f"{label:66}{wheel.stat().st_size:>14,} bytes", flush=True)


def macos_jit(_, folder):
    from support.mac_bench import pretending
    from support.mac_emulator import Emulator
    from support.project import DATA
    from support.xcode import Xcode

    with open_context(DATA) as context, pretending(xcode := Xcode(context)):
        for label, project in _adders(folder):
            project.call("wheels", "--python", "3.10")
            _row(f"a JIT for macOS, {label}", project.wheel)
    archive.unpack(project.wheel, folder / "site")
    result = Emulator(xcode, folder / "site/adder/_native.abi3.so").call("adder_add", 40, 2)
    print("  in the emulator, 40 + 2 is", result, flush=True)
