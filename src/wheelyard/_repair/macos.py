"""The repair of a macOS wheel: bundle and rename its libraries, then sign. It runs on any host."""

import dataclasses
import json
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from wheelyard._binary import macho, systems
from wheelyard._binary.macho import MachO
from wheelyard._repair import isolate, placing, sbom, tidy
from wheelyard._repair.external_libs import ExternalLibs
from wheelyard._repair.macho_editor import Edit
from wheelyard._repair.request import RepairContext, Request
from wheelyard._util import console, environment
from wheelyard._util.errors import WheelyardError
from wheelyard._util.runner import module_command
from wheelyard._wheel.unpacked import UnpackedWheel

_HERE = ("@loader_path", "@executable_path")


def repair(bench: RepairContext, tree: UnpackedWheel, request: Request) -> None:
    """Each library is named by a path from its user, so no other copy in a process can stand in."""
    tidy.move_scripts(tree)
    own = [one for one in tree.binaries() if isinstance(one, MachO)]
    tidy.restore_run_bits(own)
    elsewhere, mark = ExternalLibs(tree, request), isolate.mark_of(tree)
    links = _follow(own, request.folders, elsewhere)
    bundled = [binary for binary in links if binary not in own]
    arches = [bench.platform.arch] if request.tag else _common_arches(list(links), tree)
    tag = _tag(list(links), arches, request.tag)
    places = {binary: binary.path for binary in own}
    for binary in bundled:
        places[binary] = tree.libs / placing.marked(binary.path.name, mark)
        places[binary].parent.mkdir(exist_ok=True)
        shutil.copyfile(binary.path, places[binary])
        size = console.megabytes(binary.path.stat().st_size)
        console.detail(f"bundled {places[binary].name} ({size})")
    edits = [_edit(tree, one, links[one], places, arches, elsewhere) for one in links]
    _apply(bench, edits, request.settings.timeout)
    sbom.write_for(tree, request.llvm, own, [binary.path for binary in bundled])
    tree.retag(tag)


def _edit(
    tree: UnpackedWheel,
    binary: MachO,
    links: Mapping[str, MachO],
    places: Mapping[MachO, Path],
    arches: Sequence[str],
    elsewhere: ExternalLibs,
) -> Edit:
    file, is_own = places[binary], places[binary] == binary.path

    def path_to(place: Path) -> str:
        steps = os.path.relpath(tree.installed(place), tree.installed(file).parent)
        return f"@loader_path/{Path(steps).as_posix()}"

    names = {name: path_to(places[library]) for name, library in links.items()}
    rpaths = [entry for entry in binary.rpath if f"{entry}/".startswith(systems.PART_OF_MACOS)]
    rpaths += [entry for entry in binary.rpath if is_own and entry.startswith(_HERE)]
    for name in binary.needed:
        for folder in elsewhere.folders([library := name.rpartition("/")[2]]):
            names[name] = f"@rpath/{library}"
            rpaths.append(path_to(folder))
    edit = Edit(str(file), names, list(dict.fromkeys(rpaths)))
    if binary.soname.startswith("/") or (binary.soname and not is_own):
        edit.own_name = f"@rpath/{file.name}"
    if len(arches) == 1 < len(binary.slices):
        edit.only = next([one.start, one.size] for one in binary.slices if one.arch in arches)
    return edit


def _follow(
    own: Sequence[MachO], search: Sequence[Path], elsewhere: ExternalLibs
) -> dict[MachO, dict[str, MachO]]:
    """Map each binary that is reached to the libraries that its names stand for."""
    links: dict[MachO, dict[str, MachO]] = {}
    known = {binary.path.resolve(): binary for binary in own}
    pending = list(own)
    for binary in pending:
        elsewhere.check(binary)
        links[binary] = {}
        for name in (*binary.needed, *binary.optional):
            file = name.rpartition("/")[2]
            if name.startswith(systems.PART_OF_MACOS) or elsewhere.has(file):
                continue
            tried = _tried(binary, name)
            inside = [
                one.path for one in own if file in (one.path.name, one.soname.rpartition("/")[2])
            ]
            near = [path for path in map(Path, tried) if path.resolve() in known]
            places = [*near, *inside, *map(Path, tried), *(folder / file for folder in search)]
            found = (
                known.get(p.resolve()) or macho.read(p.resolve())
                for p in places
                if p.is_absolute() and p.is_file()
            )
            if library := next(filter(None, found), None):
                links[binary][name] = known.setdefault(library.path.resolve(), library)
                if library not in pending:
                    pending.append(library)
            elif name in binary.needed and not any(
                path.startswith(systems.PART_OF_MACOS) for path in tried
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
    promises = filter(None, (systems.promise_of(tag.platform) for tag in tree.tags))
    claimed = sorted({arch for promise in promises for arch in promise.arches})
    return [arch for arch in claimed if all(arch in one.arches for one in binaries)] or claimed[:1]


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
        and not (len(arches) > 1 and part.arch == "arm64" and part.minimum <= systems.FIRST_ON_ARM)
    }
    oldest = max([*floors, systems.FIRST_ON_ARM if list(arches) == ["arm64"] else (10, 9)])
    promise = systems.promise_of(wanted or "")
    if promise and oldest > promise.macos:
        raise WheelyardError(
            f"{floors[oldest]} needs macOS {oldest[0]}.{oldest[1]}, and the tag is {wanted}.",
            "build it for the deployment target, or raise tool.wheelyard.macos.",
        )
    return wanted or systems.macos_tag(oldest, arches)


def _apply(bench: RepairContext, edits: Sequence[Edit], timeout: int) -> None:
    """A child process does it, which gives it a time limit and a heartbeat."""
    job = bench.scratch / "edits.json"
    job.write_text(json.dumps(list(map(dataclasses.asdict, edits))), "utf-8")
    bench.context.runner.run(
        "editing and signing the binaries",
        [*module_command("wheelyard._repair.macho_editor"), job],
        env=environment.networked("PYTHONPATH"),
        timeout=timeout,
        fix="if a header has no room, link with -headerpad_max_install_names.",
    )
