"""Makes the small file that takes a moved binary's path, and leads on to that binary.

A program's stand-in is a launcher. For ``libcore.so``, moved to ``libcore-1a2b.split``:

    the stand-in has                       so that
    the soname libcore.so                  what needs that name is content
    a need for libcore-1a2b.split          the loader brings the real library in
    each export, with no code              others can still link against the old path
    each import that has no version        a program that is linked so exports its callbacks
    a hash table without those exports     the loader and dlsym pass over them
"""

import collections
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from wheelyard._core import files
from wheelyard._systems.linux.binary import elf, elf_h
from wheelyard._systems.linux.binary.elf import Elf, Symbol
from wheelyard._systems.linux.repair.tools import RepairTools
from wheelyard._systems.linux.split import decoys
from wheelyard._systems.linux.toolchain.stubs import DATA_KINDS, NO_EXECUTABLE_STACK
from wheelyard._systems.linux.version_script import Node, render

_LAUNCHER = Path(__file__).with_name("native") / "launcher.c"
_PAGE = 4096


def make(binary: Elf, new_name: str, library_folders: Sequence[str], tools: RepairTools) -> Path:
    """Return a stand-in for ``binary``, which will be in the same folder as ``new_name``."""
    folder = tools.scratch / "stand-ins" / new_name
    output = folder / "stand-in"
    if output.exists():  # An earlier Python's wheel had the same file.
        return output
    folder.mkdir(parents=True)
    # Code that hashes the file, as a key for its cache, must see it change with the binary.
    arguments = [f"-Wl,--build-id=0x{files.sha256(binary.path)[:40]}", "-s", "-o", str(output)]
    if binary.is_program:
        arguments += _launcher_arguments(folder, new_name, library_folders)
    else:
        arguments += _library_arguments(folder, binary, new_name, tools)
    tools.compile(f"making a stand-in for {binary.path.name}", "gcc", *arguments)
    if not binary.is_program:
        decoys.hide_exports(output, decoys.placeholders(binary))
    return output


def _launcher_arguments(folder: Path, new_name: str, library_folders: Sequence[str]) -> list[str]:
    lines = []
    for variable, text in (("PROGRAM", new_name), ("LIBRARY_FOLDERS", ":".join(library_folders))):
        characters = ", ".join(map(str, [*text.encode(), 0]))
        lines.append(f"char {variable}[] = {{{characters}}};\n")
    (folder / "name.c").write_text("".join(lines))
    return ["-Os", str(shutil.copy(_LAUNCHER, folder)), str(folder / "name.c")]


def _library_arguments(folder: Path, binary: Elf, new_name: str, tools: RepairTools) -> list[str]:
    """Write the sources of a library's stand-in, and return the arguments of its link."""
    shared = ["-shared", "-nostdlib"]
    # An empty library of the new name gives the linker something to record as needed.
    (folder / "empty.s").write_text(f"{NO_EXECUTABLE_STACK}\n")
    tools.compile("naming the library", "gcc", *shared, folder / "empty.s", "-o", folder / new_name)

    offered = [symbol for symbol in binary.symbols if symbol.defined and symbol.is_default]
    # The loader would call the stand-in's `_init` and `_fini`, which have no code.
    offered = [symbol for symbol in offered if symbol.name not in elf.LINKER_SYMBOLS]
    lines = [
        *_placeholders(binary),
        *_definitions(offered),
        *_imports(binary),
        NO_EXECUTABLE_STACK,
        "",
    ]
    (folder / "symbols.s").write_text("\n".join(lines), "utf-8", "surrogateescape")
    linker = ["--hash-style=gnu", "--no-as-needed", "--enable-new-dtags", "-rpath=$ORIGIN"]
    if binary.soname:
        linker.append(f"-soname={binary.soname}")
    if binary.versions:
        script = folder / "versions.map"
        script.write_text(_version_script(binary, offered), "utf-8", "surrogateescape")
        linker.append(f"--version-script={script}")
    arguments = [word for option in linker for word in ("-Xlinker", option)]
    return [*shared, *arguments, str(folder / "symbols.s"), f"-L{folder}", f"-l:{new_name}"]


def _placeholders(binary: Elf) -> Iterator[str]:
    yield ".text"
    for name in decoys.placeholders(binary):
        yield from (f'.globl "{name}"', f'"{name}":')


def _definitions(symbols: Sequence[Symbol]) -> Iterator[str]:
    """Define each symbol, so that a program can still be linked against the old path."""
    variables = collections.defaultdict(list)
    yield ".text"
    for symbol in symbols:
        if symbol.kind in DATA_KINDS:
            variables[symbol.kind, symbol.address].append(symbol)
        else:
            yield from _label(symbol, "function")
    yield ".zero 4"
    # A program may copy a variable into itself, and takes its size, alignment and aliases here.
    for (kind, address), aliases in variables.items():
        section, type_name = DATA_KINDS[kind]
        lowest_bit = address & -address
        yield from (section, f".balign {min(lowest_bit or _PAGE, _PAGE)}")
        for symbol in aliases:
            yield from _label(symbol, type_name)
            yield f'.size "{symbol.name}", {symbol.size}'
        yield f".zero {max(1, *(symbol.size for symbol in aliases))}"


def _imports(binary: Elf) -> Iterator[str]:
    """Refer to each import weakly, from a section that is never loaded. None is looked up."""
    yield '.section .imports, ""'
    for symbol in binary.undefined:
        if not symbol.library and symbol.kind != elf_h.STT_TLS:
            yield from (f'.weak "{symbol.name}"', f'.quad "{symbol.name}"')


def _label(symbol: Symbol, type_name: str) -> Iterator[str]:
    yield f'{".weak" if symbol.weak else ".globl"} "{symbol.name}"'
    yield f'.type "{symbol.name}", %{type_name}'
    yield f'"{symbol.name}":'


def _version_script(binary: Elf, symbols: Sequence[Symbol]) -> str:
    """Give the stand-in every version. The loader looks for each in the file that a user names."""
    nodes = {version: Node(version) for version in sorted(binary.versions)}
    for symbol in symbols:
        if symbol.version:
            nodes[symbol.version].names.append(symbol.name)
    return render(nodes.values())
