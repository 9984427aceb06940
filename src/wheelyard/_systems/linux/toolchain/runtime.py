"""One C++ runtime: the system's, with only what is too new for it linked statically.

The locked g++ needs a newer libstdc++ than manylinux promises. A static libstdc++ would fail in
silence, since each library would get its own error categories and ``std::cout``. So the linker
is shown three things in turn as ``libstdc++.so``: a stub of the oldest allowed runtime, a few
shims, and the static library for the rest.
"""

import re
from collections.abc import Callable
from pathlib import Path

from wheelyard._core.runner import Arguments
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.policy import Policy
from wheelyard._systems.linux.toolchain import stubs

_STATIC_RUNTIME = "libstdc++.a"
_SHIM_ARCHIVE = "libstdc++-shims.a"
STATIC_PARTS = (_STATIC_RUNTIME, _SHIM_ARCHIVE)
_SHIMS = Path(__file__).with_name("shims")


def write(folder: Path, gcc: Path, policy: Policy, tool: Callable[[str, Arguments], str]) -> None:
    """Fill ``folder``, which goes first on the library path. ``gcc`` holds the real libraries."""
    for soname in ("libstdc++.so.6", "libgcc_s.so.1"):
        defined = [symbol for symbol in elf.require(gcc / soname).symbols if symbol.defined]
        allowed = [symbol for symbol in defined if policy.allows(symbol.version)]
        # A stub takes the last of each name, which is then the newest version within the policy.
        allowed.sort(key=_version_numbers)
        tool("gcc", [*stubs.write(folder, soname, allowed), "-o", f"stub-{soname}"])
    shims = sorted(_SHIMS.iterdir())
    sections = ("-ffunction-sections", "-fdata-sections", f"-ffile-prefix-map={_SHIMS}=.")
    tool("gcc", ["-c", "-O2", "-fPIC", *sections, *shims])
    tool("ar", ["rcsD", _SHIM_ARCHIVE, *(f"{shim.stem}.o" for shim in shims)])
    (folder / "libstdc++.so").write_text(
        f"GROUP ( stub-libstdc++.so.6 -l:{_SHIM_ARCHIVE} -l:{_STATIC_RUNTIME} )\n"
    )
    (folder / "libgcc_s.so").write_text("GROUP ( stub-libgcc_s.so.1 -lgcc )\n")


def _version_numbers(symbol: elf.Symbol) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", symbol.version)]
