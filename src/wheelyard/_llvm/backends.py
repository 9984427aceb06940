"""Keeps LLVM's unwanted backends out of a link, with no recompile.

Programs reach a backend only through its ``LLVMInitialize...`` functions. A stub object defines
those as empty. It comes first on the command line, so the linker never opens the backend's
archives. To drop NVPTX, the stub has ``void LLVMInitializeNVPTXTarget(void) {}`` and six more.
"""

import re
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
_ARCHIVE = re.compile(
    r"(?:lib)?LLVM(\w+)(?:CodeGen|Desc|Info|Utils|AsmParser|Disassembler|TargetMCA)\.(?:a|lib)"
)


def in_archives(folder: Path) -> list[str]:
    """Return the backends whose static archives are in a folder."""
    # Only backends have these two, and a link may take either without the other.
    archives = [*folder.glob("*LLVM*Desc.*"), *folder.glob("*LLVM*Info.*")]
    return sorted(set(filter(None, map(owner_of, archives))))


def owner_of(archive: Path) -> str:
    """Return ``X86`` for ``libLLVMX86Desc.a``. The caller checks that the result is a backend."""
    found = _ARCHIVE.fullmatch(archive.name)
    return found[1] if found else ""


def is_host(name: str) -> bool:
    """Say whether a name in a list of backends means the platform's own."""
    return name.lower() in ("host", "native")


def spelled_out(name: str, platform: Platform) -> str:
    """Return LLVM's name for a backend, such as ``X86`` for ``host``."""
    return platform.llvm_target if is_host(name) else name


def unwanted(available: Sequence[str], wanted: Sequence[str], platform: Platform) -> list[str]:
    """Return the backends to drop. With none ``wanted``, all stay."""
    if not wanted or not available:
        return []
    kept = [spelled_out(name, platform) for name in wanted]
    for name in kept:
        if name not in available:
            raise UsageError(
                f"shrink.targets: this LLVM has no backend {name}.",
                f"the nearest is {nearest(name, available)}. It has {', '.join(available)}.",
            )
    return [name for name in available if name not in kept]


def entry_points(backends: Sequence[str]) -> list[str]:
    """Return the functions through which a program reaches these backends."""
    return [f"LLVMInitialize{backend}{part}" for backend in backends for part in _PARTS]


def stub_source(dropped: Sequence[str]) -> str:
    """Return the C source of the stubs that replace these backends."""
    return "".join(f"void {function}(void) {{}}\n" for function in entry_points(dropped))
