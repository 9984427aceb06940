"""The repair of a macOS wheel: bundle and rename its libraries, then sign. It runs on any host."""

import dataclasses
import json
import posixpath
import shutil
import struct
from collections.abc import Mapping, Sequence
from pathlib import Path

from wheelyard._core import console, environment
from wheelyard._core.errors import WheelyardError
from wheelyard._core.runner import module_command
from wheelyard._facts import llvm_names
from wheelyard._repair import isolate, launchers, sbom, tidy
from wheelyard._repair.editor import Editor
from wheelyard._repair.external_libs import ExternalLibs, toml_lines
from wheelyard._repair.request import RepairContext, Request, matcher
from wheelyard._systems.macos import macho
from wheelyard._systems.macos.macho import MachO
from wheelyard._systems.macos.macho_editor import MachOEdit
from wheelyard._systems.macos.tags import FIRST_ON_ARM, PART_OF_MACOS, MacTag, macos_tag
from wheelyard._wheel.unpacked import UnpackedWheel

_HERE = ("@loader_path", "@executable_path")
_FLAGS = struct.Struct("<24xI")  # In the file's header.
_MH_TWOLEVEL = 0x80
_MH_WEAK_DEFINES = 0x8000


class MacEditor(Editor):
    library_path = "DYLD_LIBRARY_PATH"
    unsupported_flags = ("--targets", "--icf", "--lazy", "--strip", "--plat", "--lib-sdir")

    def repair(self, job: RepairContext, tree: UnpackedWheel, request: Request) -> None:
        _repair(job, tree, request)


EDITOR = MacEditor()


def _repair(job: RepairContext, tree: UnpackedWheel, request: Request) -> None:
    """Name each library by a path from its user, so that no other of its name can stand in.

    Symbols are not renamed, as they are on Linux.
    """
    external = ExternalLibs(tree, request)
    _move_scripts(tree, external, job)
    own = [binary for binary in tree.binaries() if isinstance(binary, MachO)]
    tidy.restore_executable_bits(tree, own, job.report)
    links = _follow(own, request.folders, external)
    bundled = [binary for binary in links if binary not in own]
    if request.tag and job.platform:
        arches = [job.platform.arch]
    else:
        arches = _common_arches(list(links), tree)
    tag = _tag(list(links), arches, request.tag)
    files = {binary: binary.path for binary in own}
    for binary in bundled:
        files[binary] = _bundle(binary, tree, request)
        job.report.add("bundled", tree.member(files[binary]), str(binary.path))
    _warn_of_clashes(list(links))
    edits = [_edit(tree, binary, links[binary], files, arches, external) for binary in links]
    _apply(job, edits, request.settings.timeout)
    sbom.write_for(tree, request.llvm, own, [binary.path for binary in bundled])
    if request.options.update_tags:
        tree.retag(tag)


def _move_scripts(tree: UnpackedWheel, external: ExternalLibs, job: RepairContext) -> None:
    """Move the programs in ``bin/`` that need a library in ``site-packages``."""
    below_prefix = {path.name for path in tree.files() if not tree.is_in_site(path)}
    for script in filter(Path.is_file, sorted(tree.data.glob("scripts/*"))):
        program = macho.read(script)
        names = (*program.needed, *program.optional) if program else ()
        wanted = {Path(name).name for name in names if not name.startswith(PART_OF_MACOS)}
        wanted = {name for name in wanted if external.folders([name]) or not external.has(name)}
        if wanted - below_prefix:
            moved = launchers.destination(tree, script)
            moved.parent.mkdir(exist_ok=True)
            script.rename(moved)
            launchers.write(tree, script)
            job.report.add("moved", tree.member(moved), tree.member(script))


def _bundle(library: MachO, tree: UnpackedWheel, request: Request) -> Path:
    """Copy a library into the wheel. A second one of its name gets a folder of its own."""
    name = library.path.name
    if not matcher(request.settings.keep)(name):
        name = isolate.marked_library(name, isolate.mark_of(tree))
    file = tree.libs / name
    number = 1
    while file.exists():
        number += 1
        file = tree.libs / str(number) / file.name
    file.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(library.path, file)
    return file


def _warn_of_clashes(binaries: Sequence[MachO]) -> None:
    """dyld merges weak definitions across a process, and in a flat namespace all symbols."""
    for binary in binaries:
        with binary.path.open("rb") as stream:
            stream.seek(binary.slices[0].start)
            (flags,) = _FLAGS.unpack(stream.read(_FLAGS.size))
        may_merge = flags & _MH_WEAK_DEFINES or not flags & _MH_TWOLEVEL
        if (
            may_merge
            and not binary.is_program
            and any(map(llvm_names.has_llvm_type, binary.exports))
        ):
            console.warn(
                f"{binary.path.name} exports C++ symbols of LLVM or MLIR that dyld may merge with"
                " another package's; build with -DCMAKE_CXX_VISIBILITY_PRESET=hidden and"
                " -DCMAKE_VISIBILITY_INLINES_HIDDEN=ON, and link without -flat_namespace"
            )


def _edit(
    tree: UnpackedWheel,
    binary: MachO,
    links: Mapping[str, MachO],
    files: Mapping[MachO, Path],
    arches: Sequence[str],
    external: ExternalLibs,
) -> MachOEdit:
    file = files[binary]
    is_own = file == binary.path

    def path_to(target: Path) -> str:
        if tree.is_in_site(target) != tree.is_in_site(file):
            raise WheelyardError(
                f"{tree.member(file)} needs {tree.member(target)}. Only one of them is installed"
                " in site-packages, so no fixed path leads between them.",
                "install both into the package's own folder.",
            )
        origin = posixpath.dirname(tree.install_path(file))
        return f"@loader_path/{posixpath.relpath(tree.install_path(target), origin)}"

    names = {name: path_to(files[library]) for name, library in links.items()}
    rpaths = [entry for entry in binary.rpath if f"{entry}/".startswith(PART_OF_MACOS)]
    rpaths += [entry for entry in binary.rpath if is_own and entry.startswith(_HERE)]
    for name in binary.needed:
        for folder in external.folders([library := name.rpartition("/")[2]]):
            names[name] = f"@rpath/{library}"
            rpaths.append(path_to(folder))
    edit = MachOEdit(str(file), names, list(dict.fromkeys(rpaths)))
    if binary.soname.startswith("/") or (binary.soname and not is_own):
        edit.own_name = f"@rpath/{file.name}"
    if len(arches) == 1 < len(binary.slices):
        edit.only = next([part.start, part.size] for part in binary.slices if part.arch in arches)
    return edit


def _follow(
    own: Sequence[MachO], search: Sequence[Path], external: ExternalLibs
) -> dict[MachO, dict[str, MachO]]:
    """Map each binary that is reached to the libraries that its names stand for."""
    links: dict[MachO, dict[str, MachO]] = {}
    known = {binary.path.resolve(): binary for binary in own}
    pending = list(own)
    for binary in pending:
        external.check(binary)
        links[binary] = {}
        for name in (*binary.needed, *binary.optional):
            file = name.rpartition("/")[2]
            if name.startswith(PART_OF_MACOS) or external.has(file):
                continue
            tried = _tried(binary, name)
            inside = [ours.path for ours in own if file in (ours.path.name, Path(ours.soname).name)]
            near = [path for path in map(Path, tried) if path.resolve() in known]
            paths = [*near, *inside, *map(Path, tried), *(folder / file for folder in search)]
            found = (
                known.get(path.resolve()) or macho.read(path.resolve())
                for path in paths
                if path.is_absolute() and path.is_file()
            )
            if library := next(filter(None, found), None):
                links[binary][name] = known.setdefault(library.path.resolve(), library)
                if library not in pending:
                    pending.append(library)
            elif name in binary.needed and not any(
                path.startswith(PART_OF_MACOS) for path in tried
            ):
                raise WheelyardError(
                    f"{binary.path.name} needs {name}, which was not found.",
                    "give its folder with --libs, or list it in repair.exclude or provided-by.",
                )
    return links


def _tried(binary: MachO, name: str) -> list[str]:
    """Return the paths at which dyld would look for a name, on the machine that built it."""
    paths = [name]
    if name.startswith("@rpath/"):
        paths = [name.replace("@rpath", entry, 1) for entry in binary.rpath]
    for here in _HERE:
        paths = [path.replace(here, str(binary.path.parent), 1) for path in paths]
    return paths


def _common_arches(binaries: Sequence[MachO], tree: UnpackedWheel) -> list[str]:
    """A universal Python tags a wheel as universal2, whatever is in it."""
    tags = filter(None, (MacTag.parse(tag.platform) for tag in tree.tags))
    claimed = sorted({arch for tag in tags for arch in tag.arches}) or list(binaries[0].arches)
    common = set(claimed).intersection(*(binary.arches for binary in binaries))
    return sorted(common) or claimed[:1]


def _tag(binaries: Sequence[MachO], arches: Sequence[str], wanted: str | None) -> str:
    for binary in binaries:
        if not set(arches) <= set(binary.arches):
            cause = f"{binary.path.name} is for {' and '.join(binary.arches)}, not {arches[0]}."
            raise WheelyardError(cause, "build every library for the wheel's architecture.")
    floors = {
        part.minimum: binary.path.name
        for binary in binaries
        for part in binary.slices
        if part.arch in arches
        and not (len(arches) > 1 and part.arch == "arm64" and part.minimum <= FIRST_ON_ARM)
    }
    oldest = max([*floors, FIRST_ON_ARM if list(arches) == ["arm64"] else (10, 9)])
    promised = MacTag.parse(wanted or "")
    if promised and oldest > promised.oldest:
        raise WheelyardError(
            f"{floors[oldest]} needs macOS {oldest[0]}.{oldest[1]}, and the tag is {wanted}.",
            "build it for the deployment target, or raise that:"
            + toml_lines("tool.wheelyard", f'macos = "{oldest[0]}.{oldest[1]}"'),
        )
    return wanted or macos_tag(oldest, arches)


def _apply(job: RepairContext, edits: Sequence[MachOEdit], timeout: int) -> None:
    """A child process does it, which gives it a time limit and a heartbeat."""
    listing = job.scratch / "edits.json"
    listing.write_text(json.dumps(list(map(dataclasses.asdict, edits))), "utf-8")
    job.context.runner.run(
        "editing and signing the binaries",
        [*module_command("wheelyard._systems.macos.macho_editor"), listing],
        env=environment.networked("PYTHONPATH"),
        timeout=timeout,
        fix="if a header has no spare space, link with -headerpad_max_install_names.",
    )
