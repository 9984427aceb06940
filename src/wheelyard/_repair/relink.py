"""Links a private LLVM and MLIR from the static archives, with only what one wheel uses."""

import collections
import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._binary import elf, static_archive
from wheelyard._binary.elf import Elf
from wheelyard._repair.dependencies import DependencyGraph
from wheelyard._repair.tools import Tools
from wheelyard._util.errors import CommandError

# Debuggers and the JIT look these up by name.
LOOKED_UP = ("__jit_debug_*", "llvm_orc_*")
# The linker takes a weak symbol from the first member that has it. A member of another archive
# may hide the symbol, and drags in its whole component.
_FIRST = ("LLVMSupport", "MLIRSupport", "MLIRIR", "LLVMCore", "MLIRPass")
_LAST = re.compile(r"CAPI|Test|TableGen|Tblgen|Exegesis|Lsp|Main")
# Virtual tables, type names and libstdc++'s constants. Copies of them are harmless, since GCC's
# runtime compares types by name.
_MAY_BE_COPIED = ("_ZTV", "_ZTI", "_ZTS", "_ZTT", "_ZTC", "_ZZNSt", "_ZNSt", "_ZSt")


class CannotRelinkError(Exception):
    """The relinked library would not behave as the shared ones do."""


@dataclass(frozen=True)
class Private:
    """The relinked library, lld's map of it, and the other archives that went into it."""

    library: Elf
    link_map: Path
    absorbed: list[Path]


def relink(
    needs: DependencyGraph,
    tools: Tools,
    shared: Sequence[Elf],
    output: Path,
    *,
    looked_up: Callable[[set[str]], set[str]],
    runtime: set[str],
) -> Private:
    """Link ``output``, to take the place of ``shared`` for every other binary."""
    users = [binary for binary in needs.reached() if binary not in shared]
    archives = _archives([*(library.path.parent for library in shared), *needs.search])
    libraries = _other_libraries(needs, shared)
    versions = {name: version for one in shared for name, version in one.definitions.items()}
    offered = versions.keys() - runtime
    wanted, shared_data = _roots(users, offered)
    roots = sorted(wanted | shared_data | looked_up(offered))
    (tools.scratch / "exports.map").write_text(_version_script(roots, versions))

    def link(*more: str) -> None:
        arguments = [
            *(f"--undefined={name}" for name in roots),
            *("--version-script=exports.map", "--undefined-version", f"-soname={output.name}"),
            *("--gc-sections", "--as-needed", "-zdefs", *more),
            *map(str, (*archives, *libraries)),
            *("-lpthread", "-ldl", "-lrt"),
        ]
        (tools.scratch / "link.rsp").write_text("\n".join(map(shlex.quote, arguments)), "utf-8")
        try:
            tools.run("relinking LLVM", "g++", "-shared", "-Wl,@link.rsp", "-o", output)
        except CommandError as error:
            raise CannotRelinkError(str(error)) from None

    link("--why-extract=why.tsv", "--thinlto-index-only")  # That stops once symbols are resolved.
    rows = (tools.scratch / "why.tsv").read_text("utf-8").splitlines()[1:]
    used = {Path(row.split("\t")[1].rpartition("(")[0]) for row in rows}
    link(
        "-Map=link.map",
        "--no-demangle",
        "--build-id=fast",
        *_constructors(sorted(used.intersection(archives)), tools.scratch),
    )
    private = elf.require(output)
    required = wanted | {name for name in shared_data if not name.startswith(_MAY_BE_COPIED)}
    if missing := sorted(required - private.exports):
        raise CannotRelinkError(
            f"the static archives do not export {len(missing)} symbols, such as {missing[0]}"
        )
    needs.search = [*needs.search, *(path.parent for path in libraries)]
    return Private(private, tools.scratch / "link.map", sorted(used.intersection(libraries)))


def _archives(folders: Iterable[Path]) -> list[Path]:
    folder = next((one for one in folders if (one / "libLLVMSupport.a").exists()), None)
    if folder is None:
        raise CannotRelinkError("this LLVM has no static archives")
    found = {
        path.name[3:-2]: path for name in ("LLVM", "MLIR") for path in folder.glob(f"lib{name}*.a")
    }

    def rank(name: str) -> tuple[int, bool, str]:
        return _FIRST.index(name) if name in _FIRST else len(_FIRST), bool(_LAST.search(name)), name

    return [found[name] for name in sorted(found, key=rank)]


def _other_libraries(needs: DependencyGraph, shared: Sequence[Elf]) -> list[Path]:
    """Return what the shared libraries link. One that is too new to bundle goes in statically."""
    others = {other for one in shared for other in needs.links[one].values() if other not in shared}
    zlib = (needs.locate(one, "libz.so.1") for one in shared if "libz.so.1" in one.needed)
    found = {library.path for library in filter(None, zlib)}
    for library in others:
        static = library.path.with_name(f"{library.soname.partition('.')[0]}.a")
        found.add(static if needs.policy.violations(library) and static.exists() else library.path)
    return sorted(found, key=lambda path: path.name)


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


def _constructors(archives: Sequence[Path], scratch: Path) -> list[str]:
    """Extract the members with constructors, from the archives that the first link used.

    Nothing refers to them, yet they register things such as allocators and garbage collectors.
    """
    objects = []
    for archive in archives:
        for number, member in enumerate(static_archive.constructors(archive)):
            objects.append(f"{archive.stem}-{number}.o")
            (scratch / objects[-1]).write_bytes(member)
    return objects


def components(link_map: Path) -> dict[str, int]:
    """Add up the input sections in lld's map, whose fixed columns end in ``FILE:(SECTION)``."""
    sizes: collections.Counter[bytes] = collections.Counter()
    with link_map.open("rb") as lines:
        for line in lines:
            file, found, section = line[49:].partition(b":(")
            if found and not section.startswith((b".debug", b".bss")):
                sizes[file] += int(line[34:42], 16)
    totals: collections.Counter[str] = collections.Counter()
    for file, size in sizes.items():
        if named := re.search(rb"lib(\w+)(\.a\([^/]*|-\d+\.o)$", file):
            totals[named[1].decode()] += size
    return dict(totals.most_common())
