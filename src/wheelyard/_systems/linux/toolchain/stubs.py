"""Writes the sources of a link-time stub: a library's symbols, with nothing behind them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from wheelyard._systems.linux.binary import elf_h
from wheelyard._systems.linux.binary.elf import Symbol
from wheelyard._systems.linux.version_script import Node, render

NO_EXECUTABLE_STACK = '.section .note.GNU-stack,"",%progbits'
_FUNCTION_SIZE = 4
DATA_KINDS = {
    elf_h.STT_OBJECT: (".bss", "object"),
    elf_h.STT_TLS: ('.section .tbss,"awT",%nobits', "tls_object"),
}


def write(folder: Path, soname: str, symbols: Iterable[Symbol]) -> list[str]:
    """Write into ``folder``, and return the arguments that make gcc link the stub there.

    Where a name comes twice, the later symbol counts.
    """
    by_name = {symbol.name: symbol for symbol in symbols}
    chosen = dict(sorted(by_name.items()))
    lines = []
    for name, symbol in chosen.items():
        section, kind = DATA_KINDS.get(symbol.kind, (".text", "function"))
        size = symbol.size if symbol.kind in DATA_KINDS else _FUNCTION_SIZE
        lines += [section, f".globl {name}", f".type {name}, %{kind}", f".size {name}, {size}"]
        lines += [".balign 32", f"{name}: .zero {max(size, 1)}"]
    (folder / f"{soname}.s").write_text("\n".join([*lines, NO_EXECUTABLE_STACK, ""]))
    versions = {name: symbol.version for name, symbol in chosen.items()}
    script = version_script(folder / f"{soname}.map", versions)
    return ["-shared", "-nostdlib", f"-Wl,-soname,{soname}", *script, f"{soname}.s"]


def version_script(file: Path, versions: Mapping[str, str]) -> list[str]:
    """Give each symbol its version. Return the arguments for a link that runs beside ``file``."""
    names = defaultdict(list)
    for name, version in versions.items():
        if version:
            names[version].append(name)
    file.write_text(render(Node(version, names[version]) for version in sorted(names)))
    return [f"-Wl,--version-script={file.name}"] if names else []
