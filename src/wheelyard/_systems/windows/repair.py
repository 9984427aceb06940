"""The repair of a Windows wheel, with delvewheel. It runs on any host."""

import os
import re
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from wheelyard._core import environment, files
from wheelyard._core.runner import module_command
from wheelyard._facts.code import Code
from wheelyard._facts.known_libraries import left_to_users
from wheelyard._gpu.libraries import NEVER_BUNDLED_DLLS
from wheelyard._repair import sbom
from wheelyard._repair.editor import Editor
from wheelyard._repair.external_libs import ExternalLibs
from wheelyard._repair.request import RepairContext, Request, matcher
from wheelyard._systems.windows import pe
from wheelyard._systems.windows.pe import Pe
from wheelyard._systems.windows.tags import windows_tag
from wheelyard._wheel import archive
from wheelyard._wheel.unpacked import UnpackedWheel


class WindowsEditor(Editor):
    library_path = "PATH"
    unsupported_flags = ("--targets", "--icf", "--lazy", "--strip", "--plat", "--lib-sdir")

    def repair(self, job: RepairContext, tree: UnpackedWheel, request: Request) -> None:
        _repair(job, tree, request)


EDITOR = WindowsEditor()


def _repair(job: RepairContext, tree: UnpackedWheel, request: Request) -> None:
    """Bundle and rename DLLs. Modules find them by a patch, and programs have them alongside."""
    assert job.platform is not None
    # delvewheel does nothing, not even write a result, for a wheel that it has seen.
    (tree.dist_info / "DELVEWHEEL").unlink(missing_ok=True)
    own = _binaries(tree)
    external = ExternalLibs(tree, request)
    for binary in own:
        external.check(binary)
    moved = _take_out_unreachable(tree, own, job.scratch / "moved")
    search = [job.scratch / "moved", *request.folders]
    tree.retag(windows_tag(job.platform.arch))
    _delve(job, job.platform.arch, tree, list(filter(Path.is_dir, search)), request)
    before = {binary.path for binary in own}
    bundled = [binary.path for binary in _binaries(tree) if binary.path not in before]
    outside = {dll.name.lower(): dll for folder in reversed(search) for dll in folder.glob("*.dll")}
    origins = [outside.get(_unmangled(dll.name).lower()) for dll in bundled]
    _serve_programs(tree, bundled, outside)
    after = {binary.path for binary in _binaries(tree)}
    for dll in sorted(after - before):
        origin = outside.get(_unmangled(dll.name).lower())
        source = "the wheel" if origin is None or origin.name in moved else str(origin)
        job.report.add("bundled", tree.member(dll), source)
    for dll in sorted(before - after):
        job.report.add("dropped", tree.member(dll), "a bundled DLL")
    foreign = [path for path in origins if path and path.name not in moved]
    sbom.write_for(tree, request.llvm, _binaries(tree), foreign)


def _binaries(tree: UnpackedWheel) -> list[Pe]:
    return [binary for binary in tree.binaries() if isinstance(binary, Pe)]


def _take_out_unreachable(tree: UnpackedWheel, own: list[Pe], folder: Path) -> set[str]:
    """A DLL in another folder than its module is bundled anew, unless the code sees to that."""
    code = Code.of(tree, tree.files())
    by_name = {binary.path.name.lower(): binary for binary in own}
    if code.has("add_dll_directory"):
        return set()
    moved = set()
    for module in (binary for binary in own if binary.is_module):
        for dll in _reached(module, by_name):
            is_named = code.has(f"{dll.path.stem}.")
            if dll.path.parent != module.path.parent and dll.path.exists() and not is_named:
                folder.mkdir(exist_ok=True)
                moved.add(dll.path.rename(folder / dll.path.name).name)
    return moved


def _delve(
    job: RepairContext, arch: str, tree: UnpackedWheel, search: list[Path], request: Request
) -> None:
    raw = job.scratch / tree.file_name
    out = job.scratch / "delved"
    binaries = _binaries(tree)
    # delvewheel refuses a wheel with a binary for another machine, such as a launcher.
    foreign = {
        binary.path: binary.path.read_bytes() for binary in binaries if arch not in binary.arches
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
    # excluded by name, which leaves them where they are, under their names.
    own = sorted({binary.path.name for binary in binaries if binary.path.suffix.lower() == ".dll"})
    excluded = [*NEVER_BUNDLED_DLLS, *left_to_users(request.settings), *own]
    options = [
        "--analyze-existing",
        "--analyze-existing-exes",
        "--exclude",
        os.pathsep.join(excluded),
    ]
    namespaces = sorted(set(filter(None, (_namespace(tree, binary.path) for binary in binaries))))
    options += ["--namespace-pkg", os.pathsep.join(namespaces)] if namespaces else []
    options += ["--no-mangle", os.pathsep.join(kept)] if kept else []
    job.context.runner.run(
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
    names: list[str] = []
    for part in parts:
        if tree.folder.joinpath(*names, part, "__init__.py").exists():
            break
        names.append(part)
    return ".".join(names) if all(map(str.isidentifier, names)) else ""


def _serve_programs(tree: UnpackedWheel, bundled: list[Path], outside: Mapping[str, Path]) -> None:
    """Windows looks for a program's DLLs only beside it, and no Python brings its runtime."""
    binaries = _binaries(tree)
    by_name = {binary.path.name.lower(): binary for binary in binaries}
    runtime = (pe.read(path) for name, path in outside.items() if name.startswith("vcruntime140"))
    for_programs = {dll.path.name.lower(): dll for dll in runtime if dll} | by_name
    for program in (binary for binary in binaries if binary.is_program):
        for dll in _reached(program, for_programs):
            if not program.path.with_name(dll.path.name).exists():
                shutil.copyfile(dll.path, program.path.with_name(dll.path.name))
    used = set()
    for user in binaries:
        if not (user.is_program or user.path in bundled):
            needed = (dll.path for dll in _reached(user, by_name))
            used |= {dll for dll in needed if not user.path.with_name(dll.name).exists()}
    for spare in {path for path in bundled if path.parent.suffix == ".libs"} - used:
        spare.unlink()


def _reached(start: Pe, by_name: Mapping[str, Pe]) -> Iterator[Pe]:
    found = [start]
    for binary in found:
        found += [by_name[n] for n in binary.needed if n in by_name and by_name[n] not in found]
    return iter(found[1:])


def _unmangled(name: str) -> str:
    return re.sub(r"-[0-9a-f]{32}(?=\.dll$)", "", name)
