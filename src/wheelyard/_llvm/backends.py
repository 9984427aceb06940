"""Keeps LLVM's unwanted backends out of a link, with no recompile.

Programs reach a backend only through its ``LLVMInitialize...`` functions. An object that defines
those as empty, first on the command line, leaves the linker no reason to open its archives.
"""

from collections.abc import Sequence
from pathlib import Path

from wheelyard._core.errors import UsageError, nearest
from wheelyard._systems.platforms import Platform

_PARTS = (
    "Target",
    "TargetInfo",
    "TargetMC",
    "AsmPrinter",
    "AsmParser",
    "Disassembler",
    "TargetMCA",
)


def in_archives(folder: Path) -> list[str]:
    """Return the backends whose static archives are in a folder."""
    names = [path.name.removeprefix("libLLVM") for path in folder.glob("libLLVM*Desc.a")]
    return sorted(name.removesuffix("Desc.a") for name in names)


def unwanted(available: Sequence[str], wanted: Sequence[str], platform: Platform) -> list[str]:
    """Return the backends to drop. With none ``wanted``, all stay."""
    if not wanted or not available:
        return []
    kept = [platform.llvm_target if name.lower() in ("host", "native") else name for name in wanted]
    for name in kept:
        if name not in available:
            raise UsageError(
                f"shrink.targets: this LLVM has no backend {name}.",
                f"the nearest is {nearest(name, available)}. It has {', '.join(available)}.",
            )
    return [name for name in available if name not in kept]


def stub_source(dropped: Sequence[str]) -> str:
    """Return the C source of the object that stands in for these backends."""
    functions = [f"LLVMInitialize{backend}{part}" for backend in dropped for part in _PARTS]
    return "".join(f"void {function}(void) {{}}\n" for function in functions)
