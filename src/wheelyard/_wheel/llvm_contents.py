"""Finds LLVM's backends in any binary, even a stripped one, and guesses what each costs."""

import re
from collections.abc import Collection
from pathlib import Path

from wheelyard._binary import tags
from wheelyard._binary.malformed import mapped
from wheelyard._systems import platforms

# The unpacked megabytes of each backend in a link of conda-forge's LLVM 22 for x86_64.
_TYPICAL_MEGABYTES = {
    "AArch64": 9.0,
    "AMDGPU": 23.9,
    "ARM": 4.2,
    "AVR": 0.5,
    "BPF": 0.5,
    "Hexagon": 6.0,
    "Lanai": 0.3,
    "LoongArch": 1.0,
    "MSP430": 0.2,
    "Mips": 1.9,
    "NVPTX": 1.8,
    "PowerPC": 3.4,
    "RISCV": 12.3,
    "SPIRV": 1.7,
    "Sparc": 0.4,
    "SystemZ": 1.6,
    "VE": 1.2,
    "WebAssembly": 1.1,
    "X86": 9.9,
    "XCore": 0.3,
}
_PACKS_TO = 0.28  # Backends are mostly tables, which pack better than code.
# Each backend's instruction selector has a pass name, which no strip removes.
_PASS_NAME_END = b" Instruction Selection\0"
_PASS_NAME = re.compile(rb"\0([\w-]+)( DAG->DAG)?( Pattern)?$")
_SPIRV_PASS_NAME = b"SPIRV module analysis\0"  # It has no such selector.
_LONGEST_PASS_NAME = 40


def backends_in(file: Path) -> set[str]:
    """Return the backends whose code generators are in a binary."""
    by_spelling = {name.upper(): name for name in _TYPICAL_MEGABYTES}
    found = set()
    with mapped(file) as data:
        for match in re.finditer(re.escape(_PASS_NAME_END), data):
            before = data[max(0, match.start() - _LONGEST_PASS_NAME) : match.start()]
            if pass_name := _PASS_NAME.search(before):
                spelling = pass_name[1].decode().upper().replace("-", "")  # As in "RISC-V".
                if spelling in by_spelling:
                    found.add(by_spelling[spelling])
        if data.find(_SPIRV_PASS_NAME) >= 0:
            found.add("SPIRV")
    return found


def packed_size(backend: str, components: dict[str, int]) -> int:
    """Estimate a backend's bytes in the wheel: from the link's own map, if the wheel has that."""
    linked = sum(size for name, size in components.items() if name.startswith(f"LLVM{backend}"))
    return int((linked or _TYPICAL_MEGABYTES[backend] * 1e6) * _PACKS_TO)


def host_backend(wheel_name: str, backends: Collection[str]) -> str | None:
    """Return the backend for the machines that a wheel runs on, if it has that one."""
    for platform in platforms.PLATFORMS.values():
        if tags.file_is_for(platform, wheel_name) and platform.llvm_target in backends:
            return platform.llvm_target
    return None
