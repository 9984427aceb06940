"""The repair of a Windows wheel, with delvewheel. It runs on any host."""

import itertools
import os
import re
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from wheelyard._binary import pe
from wheelyard._binary.pe import Pe
from wheelyard._repair import sbom
from wheelyard._repair.external_libs import ExternalLibs, patterns
from wheelyard._repair.request import RepairContext, Request, matcher
from wheelyard._util import console, environment, files
from wheelyard._util.runner import module_command
from wheelyard._wheel import archive
from wheelyard._wheel.unpacked import UnpackedWheel

_NEVER_BUNDLED = ("nvcuda.dll", "nvml.dll", "nvapi64.dll", "cudart64_*.dll", "nvrtc*64_*.dll")


def repair(bench: RepairContext, tree: UnpackedWheel, request: Request) -> None:
    """Bundle and rename DLLs. Modules find them by a patch, and programs have them alongside."""
    own = _binaries(tree)
    elsewhere = ExternalLibs(tree, request)
    for binary in own:
        elsewhere.check(binary)
    moved = _take_out_unreachable(tree, own, bench.scratch / "moved")
    search = [bench.scratch / "moved", *request.folders]
    tree.retag(bench.platform.in_tags)
    _delve(bench, tree, [folder for folder in search if folder.is_dir()], request)
    before = {binary.path for binary in own}
    bundled = [binary.path for binary in _binaries(tree) if binary.path not in before]
    for dll in bundled:
        console.detail(f"bundled {dll.name} ({console.megabytes(dll.stat().st_size)})")
    outside = {dll.name.lower(): dll for folder in reversed(search) for dll in folder.glob("*.dll")}
    origins = [outside.get(_unmangled(dll.name).lower()) for dll in bundled]
    _serve_programs(tree, bundled, outside)
    foreign = [path for path in origins if path and path.name not in moved]
    sbom.write_for(tree, request.llvm, _binaries(tree), foreign)


def _binaries(tree: UnpackedWheel) -> list[Pe]:
    return [binary for binary in tree.binaries() if isinstance(binary, Pe)]


def _take_out_unreachable(tree: UnpackedWheel, own: list[Pe], folder: Path) -> set[str]:
    """A DLL in another folder than its module is bundled anew, unless the code sees to that."""
    code = b"".join(path.read_bytes() for path in tree.files() if path.suffix == ".py")
    by_name = {binary.path.name.lower(): binary for binary in own}
    moved = set()
    for module in (one for one in own if one.is_module and b"add_dll_directory" not in code):
        for dll in _reached(module, by_name):
            is_named = dll.path.stem.encode() + b"." in code
            if dll.path.parent != module.path.parent and dll.path.exists() and not is_named:
                folder.mkdir(exist_ok=True)
                moved.add(dll.path.rename(folder / dll.path.name).name)
    return moved


def _delve(bench: RepairContext, tree: UnpackedWheel, search: list[Path], request: Request) -> None:
    raw, out = bench.scratch / tree.file_name, bench.scratch / "delved"
    binaries = _binaries(tree)
    # delvewheel refuses a wheel with a binary for another machine, such as a launcher.
    foreign = {
        one.path: one.path.read_bytes() for one in binaries if bench.platform.arch not in one.arches
    }
    with zipfile.ZipFile(raw, "w", strict_timestamps=False) as zipped:
        for path in (path for path in tree.files() if path not in foreign):
            zipped.write(path, tree.member(path))
    kept = [
        dll.name
        for folder in search
        for dll in folder.glob("*.dll")
        if matcher(request.settings.keep)(dll.name)
    ]
    # With --ignore-existing, delvewheel would edit a DLL twice and fail. So the wheel's own are
    # excluded by name, which leaves them in place under their names.
    own = sorted({binary.path.name for binary in binaries if binary.path.suffix.lower() == ".dll"})
    excluded = [*_NEVER_BUNDLED, *patterns(request.settings), *own]
    options = [
        "--analyze-existing",
        "--analyze-existing-exes",
        "--exclude",
        os.pathsep.join(excluded),
    ]
    namespaces = sorted(set(filter(None, (_namespace(tree, one.path) for one in binaries))))
    options += ["--namespace-pkg", os.pathsep.join(namespaces)] if namespaces else []
    options += ["--no-mangle", os.pathsep.join(kept)] if kept else []
    bench.context.runner.run(
        "bundling DLLs",
        [*module_command("delvewheel"), "repair", *options, "-w", out, raw],
        # It searches the PATH, which so holds nothing of this machine's.
        env=environment.networked("PYTHONPATH") | {"PATH": os.pathsep.join(map(str, search))},
        timeout=request.settings.timeout,
        fix="give a missing DLL's folder with --libs, or list it in repair.exclude.",
    )
    files.remove_tree(tree.folder)
    archive.unpack(out / raw.name, tree.folder)
    for path, data in foreign.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    (tree.dist_info / "DELVEWHEEL").unlink(missing_ok=True)  # It names this run's folders.


def _namespace(tree: UnpackedWheel, file: Path) -> str:
    """Name the namespace package that a file is in. delvewheel would make it a regular one."""
    parts = file.relative_to(tree.folder).parent.parts
    inside = (
        not tree.folder.joinpath(*parts[: n + 1], "__init__.py").exists() for n in range(len(parts))
    )
    names = parts[: sum(itertools.takewhile(bool, inside))]
    return ".".join(names) if all(map(str.isidentifier, names)) else ""


def _serve_programs(tree: UnpackedWheel, bundled: list[Path], outside: Mapping[str, Path]) -> None:
    """Windows looks for a program's DLLs only beside it, and no Python brings its runtime."""
    binaries = _binaries(tree)
    by_name = {binary.path.name.lower(): binary for binary in binaries}
    runtime = (pe.read(path) for name, path in outside.items() if name.startswith("vcruntime140"))
    for_programs = {one.path.name.lower(): one for one in runtime if one} | by_name
    for program in (one for one in binaries if one.is_program):
        for dll in _reached(program, for_programs):
            if not program.path.with_name(dll.path.name).exists():
                shutil.copyfile(dll.path, program.path.with_name(dll.path.name))
    others = (one for one in binaries if not one.is_program and one.path not in bundled)
    needs = ((one.path, dll.path) for one in others for dll in _reached(one, by_name))
    used = {dll for user, dll in needs if not user.with_name(dll.name).exists()}
    for spare in {path for path in bundled if path.parent.suffix == ".libs"} - used:
        spare.unlink()


def _reached(start: Pe, by_name: Mapping[str, Pe]) -> Iterator[Pe]:
    found = [start]
    for binary in found:
        found += [by_name[n] for n in binary.needed if n in by_name and by_name[n] not in found]
    return iter(found[1:])


def _unmangled(name: str) -> str:
    return re.sub(r"-[0-9a-f]{32}(?=\.dll$)", "", name)
