"""The links of a project's build that took LLVM's static archives, kept beside its raw wheel."""

import json
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from wheelyard._core import files
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.link import recorder
from wheelyard._systems.linux.toolchain import wrappers
from wheelyard._wheel import archive

_LINKS = "links"
FORMAT = 1  # Of a kept link.json. One that has no `format` is of this one.
# Most links are CMake's probes, which are not worth starting Python for.
_HOOK = """#!/bin/sh
case " $* " in *LLVM* | *MLIR* | *" @"*) exec {recorder} "$@" ;; esac
exec "$@"
"""


class CannotLinkAgainError(Exception):
    """A second link could not be shown to behave as the first does."""


def start_recording(build: Path, python: Path, llvm: Path) -> dict[str, str]:
    """Return the variable that has the linker record its work, for a build in that folder."""
    (build / _LINKS).mkdir(exist_ok=True)
    script = shutil.copy(recorder.__file__, build / "record_link.py")
    command = [python, "-I", "-S", script, build, build / _LINKS, llvm.resolve()]
    hook = build / "record_link"
    hook.write_text(_HOOK.format(recorder=shlex.join(map(str, command))), "utf-8")
    hook.chmod(0o755)
    return {wrappers.LINK_HOOK: str(hook)}


def keep(build: Path, cache: Path, wheel: Path, entry: Path) -> None:
    """Copy the records of the wheel's own binaries into the raw wheel's cache entry."""
    records = [path.parent for path in build.glob(f"{_LINKS}/*/{recorder.RECORD}")]
    if not records:
        return
    unpacked = build / "unpacked"
    archive.unpack(wheel, unpacked)
    members = (path for path in unpacked.rglob("*") if path.is_file())
    build_ids = {binary.build_id for path in members if (binary := elf.read(path))}
    files.remove_tree(unpacked)
    for folder in records:
        if folder.name not in build_ids:
            files.remove_tree(folder)  # Or an incremental build would collect them for ever.
            continue
        kept = Path(shutil.copytree(folder, entry / _LINKS / folder.name))
        record = json.loads((kept / recorder.RECORD).read_bytes())
        inputs = folder / recorder.INPUTS
        stamps = record.pop("inputs").items()
        changed = [name for name, stamp in stamps if (inputs / name).stat().st_mtime_ns != stamp]
        record |= {
            "format": FORMAT,
            "build": str(build),
            "cache": str(cache),
            "changed": sorted(changed),
        }
        (kept / recorder.RECORD).write_text(json.dumps(record), "utf-8")


@dataclass(frozen=True)
class RecordedLink:
    """One recorded link, with its paths moved to where its inputs are now."""

    cwd: Path
    arguments: list[str]
    sections: Mapping[str, int]


def is_recorded(entry: Path, build_id: str) -> bool:
    return bool(build_id) and (entry / _LINKS / build_id).is_dir()


def own_inputs(entry: Path, build_id: str) -> list[Path]:
    """Return the object files and archives that the project itself gave to a recorded link."""
    inputs = (entry / _LINKS / build_id / recorder.INPUTS).rglob("*")
    return sorted(path for path in inputs if path.suffix in (".o", ".a") and path.is_file())


def restore(entry: Path, build_id: str, cache: Path, folder: Path) -> RecordedLink:
    """Lay a link's inputs out in ``folder``, as they were in the build's."""
    kept = entry / _LINKS / build_id
    record = json.loads((kept / recorder.RECORD).read_bytes())
    if record.get("format", 1) > FORMAT:
        raise CannotLinkAgainError("its link was recorded by a later wheelyard")
    if record["changed"]:
        raise CannotLinkAgainError(f"the build changed {record['changed'][0]} after linking it")
    if not Path(record["cwd"]).is_relative_to(record["build"]):
        raise CannotLinkAgainError(f"it was linked outside the build's folder, in {record['cwd']}")
    if (kept / recorder.INPUTS).is_dir():
        files.link_tree(kept / recorder.INPUTS, folder)

    def moved(text: str) -> str:
        parts = text.split(record["build"])
        return str(folder).join(part.replace(record["cache"], str(cache)) for part in parts)

    cwd = Path(moved(record["cwd"]))
    cwd.mkdir(parents=True, exist_ok=True)
    return RecordedLink(cwd, list(map(moved, record["arguments"])), record["sections"])
