"""One C++ runtime: the system's, with only what is too new for it linked statically.

The locked g++ needs a newer libstdc++ than manylinux promises. A static libstdc++ would fail in
silence, since each library would get its own error categories and ``std::cout``. So the linker
is shown three things in turn as ``libstdc++.so``: a stub of the oldest allowed runtime, a few
shims, and the static library for the rest.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from wheelyard._binary import elf
from wheelyard._binary.policy import Policy
from wheelyard._core.runner import Arguments

STATIC_PARTS = ("libstdc++.a", "libstdc++-shims.a")
_SHIMS = Path(__file__).with_name("shims")
_KINDS = {
    elf.OBJECT: (".bss", "object"),
    elf.TLS: ('.section .tbss,"awT",%nobits', "tls_object"),
}


def write(folder: Path, gcc: Path, policy: Policy, tool: Callable[[str, Arguments], str]) -> None:
    """Fill ``folder``, which goes first on the library path. ``gcc`` holds the real libraries."""
    for soname in ("libstdc++.so.6", "libgcc_s.so.1"):
        source, script = folder / f"{soname}.s", folder / f"{soname}.map"
        _describe(gcc / soname, policy, source, script)
        linker = [f"-Wl,-soname,{soname}", f"-Wl,--version-script={script.name}"]
        tool("gcc", ["-shared", "-nostdlib", *linker, source.name, "-o", f"stub-{soname}"])
    shims = sorted(_SHIMS.glob("*.cpp"))
    tool("g++", ["-c", "-O2", "-fPIC", f"-ffile-prefix-map={_SHIMS}=.", *shims])
    tool("ar", ["rcsD", STATIC_PARTS[1], *(f"{shim.stem}.o" for shim in shims)])
    (folder / "libstdc++.so").write_text(
        f"GROUP ( stub-libstdc++.so.6 -l:{STATIC_PARTS[1]} -l:{STATIC_PARTS[0]} )\n"
    )
    (folder / "libgcc_s.so").write_text("GROUP ( stub-libgcc_s.so.1 -lgcc )\n")


def _describe(library: Path, policy: Policy, source: Path, script: Path) -> None:
    """Write assembly that defines each symbol at its newest version within the policy."""
    binary = elf.read(library)
    assert binary is not None
    allowed = [one for one in binary.symbols if one.defined and policy.allows(one.version)]
    allowed.sort(key=lambda symbol: [int(part) for part in re.findall(r"\d+", symbol.version)])
    lines = []
    names = defaultdict(list)
    for name, symbol in sorted({symbol.name: symbol for symbol in allowed}.items()):
        section, kind = _KINDS.get(symbol.kind, (".text", "function"))
        size = symbol.size if symbol.kind in _KINDS else 4
        lines += [section, f".globl {name}", f".type {name}, %{kind}", f".size {name}, {size}"]
        lines += [".balign 32", f"{name}: .zero {max(size, 1)}"]
        names[symbol.version].append(name)
    source.write_text("\n".join([*lines, '.section .note.GNU-stack,"",%progbits', ""]))
    script.write_text("".join(f"{v} {{ {'; '.join(names[v])}; }};\n" for v in sorted(names) if v))
