"""Links a private LLVM and MLIR from the static archives, with only what one wheel uses."""

import re
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from wheelyard._binary import elf, static_archive
from wheelyard._binary.elf import Elf
from wheelyard._core.errors import CommandError
from wheelyard._wheel.tools import Tools

# Debuggers and the JIT look these up by name.
LOOKED_UP = ("__jit_debug_*", "llvm_orc_*")
# The linker takes a weak symbol from the first member that has it. A member of another archive
# may hide the symbol, and drags in its whole component.
_FIRST = ("LLVMSupport", "MLIRSupport", "MLIRIR", "LLVMCore", "MLIRPass")
_LAST = re.compile(r"CAPI|Test|TableGen|Tblgen|Exegesis|Lsp|Main")
# Virtual tables and type names. Copies of them are harmless: GCC compares types by name.
_MAY_BE_COPIED = ("_ZTV", "_ZTI", "_ZTS", "_ZTT", "_ZTC", "_ZZNSt", "_ZNSt", "_ZSt")


class CannotRelinkError(Exception):
    """The relinked library would not behave as the shared ones do."""


def relink(
    tools: Tools,
    users: Sequence[Elf],
    shared: Sequence[Elf],
    libraries: Sequence[Path],
    output: Path,
    *,
    keep: Callable[[str], bool],
    runtime: set[str],
) -> Elf:
    """Link ``output`` to replace ``shared`` for ``users``. It may need any of ``libraries``."""
    archives = _archives(shared)
    versions = {s.name: s.version for one in shared for s in one.symbols if s.defined}
    wanted, shared_data = _roots(users, versions.keys() - runtime)
    roots = sorted(wanted | shared_data | set(filter(keep, versions)))
    (tools.scratch / "exports.map").write_text(_version_script(roots, versions))

    def link(objects: Sequence[Path]) -> None:
        arguments = [
            *(f"--undefined={name}" for name in roots),
            *("--version-script=exports.map", "--undefined-version", "--why-extract=why.tsv"),
            *("--gc-sections", "--as-needed", "-zdefs", "--strip-all", f"-soname={output.name}"),
            *map(str, (*objects, *archives, *libraries)),
            *("-lpthread", "-ldl", "-lrt"),
        ]
        (tools.scratch / "link.rsp").write_text("\n".join(map(shlex.quote, arguments)), "utf-8")
        try:
            tools.run("relinking LLVM", "g++", "-shared", "-Wl,@link.rsp", "-o", output)
        except CommandError as error:
            raise CannotRelinkError(str(error)) from None

    link([])
    link(_constructors(archives, tools.scratch))
    private = elf.read(output)
    assert private is not None
    required = wanted | {name for name in shared_data if not name.startswith(_MAY_BE_COPIED)}
    if missing := sorted(required - private.exports):
        raise CannotRelinkError(
            f"the static archives do not export {len(missing)} symbols, such as {missing[0]}"
        )
    return private


def _archives(shared: Sequence[Elf]) -> list[Path]:
    folders = dict.fromkeys(library.path.parent for library in shared)
    found = {
        path.name[3:-2]: path
        for folder in folders
        for pattern in ("libLLVM*.a", "libMLIR*.a")
        for path in folder.glob(pattern)
    }
    if "LLVMSupport" not in found:
        raise CannotRelinkError("this LLVM has no static archives")

    def rank(name: str) -> tuple[int, bool, str]:
        return _FIRST.index(name) if name in _FIRST else len(_FIRST), bool(_LAST.search(name)), name

    return [found[name] for name in sorted(found, key=rank)]


def _roots(users: Sequence[Elf], offered: set[str]) -> tuple[set[str], set[str]]:
    """Return what the wheel imports from LLVM, and the data that both define.

    Such data must keep one address: MLIR tells types apart by the addresses of their TypeIDs.
    """
    symbols = [symbol for user in users for symbol in user.symbols if symbol.name in offered]
    wanted = {symbol.name for symbol in symbols if not symbol.defined or symbol.library}
    return wanted, {s.name for s in symbols if s.kind in (elf.OBJECT, elf.TLS)} - wanted


def _version_script(roots: Sequence[str], versions: dict[str, str]) -> str:
    """Give each root the version that the wheel's binaries already ask for."""
    nodes = sorted(set(versions.values()) - {""}) or [""]
    script = ""
    for node in nodes:
        names = [f'"{name}"' for name in roots if (versions[name] or nodes[0]) == node]
        names += [*LOOKED_UP, "local: *"] if node == nodes[0] else []
        script += f"{node} {{\n" + "".join(f"  {name};\n" for name in names) + "};\n"
    return script


def _constructors(archives: Sequence[Path], scratch: Path) -> list[Path]:
    """Extract the members with constructors, from each archive that the first link used.

    Nothing refers to them, yet they register things such as allocators and garbage collectors.
    """
    rows = (scratch / "why.tsv").read_text("utf-8").splitlines()[1:]
    used = {row.split("\t")[1].rpartition("(")[0] for row in rows}
    objects = []
    for archive in (one for one in archives if str(one) in used):
        for number, member in enumerate(static_archive.constructors(archive)):
            objects.append(scratch / f"{archive.stem}-{number}.o")
            objects[-1].write_bytes(member)
    return objects
