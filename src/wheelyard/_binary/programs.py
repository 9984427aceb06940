"""Takes programs out of a folder, together with the libraries in it that they need."""

import filecmp
import shutil
from collections.abc import Sequence
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._binary.formats import Binary
from wheelyard._core.errors import UsageError
from wheelyard._systems import protocol


def collect(folder: Path, patterns: Sequence[str], destination: Path, key: str) -> None:
    """Fill ``bin`` and ``lib`` in ``destination``. ``key`` is the patterns' key in the config."""
    programs = _matching(folder, patterns, f"tool.wheelyard.archive.{key}")
    pending = [(binary, destination / "bin" / binary.path.name) for binary in programs]
    by_name = {  # In reverse, so that the first path with each name wins.
        path.name.lower(): path
        for path in sorted(folder.rglob("*"), reverse=True)
        if path.is_file()
    }
    for binary, copy in pending:  # The list grows as it is read.
        if copy.exists():
            continue
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(binary.path, copy)
        for name in binary.needed:
            path = by_name.get(name.rpartition("/")[2].lower())
            if path and (library := formats.read(path)):
                subfolder = protocol.named(library.system).loader.program_libraries
                pending.append((library, destination / subfolder / path.name))


def _matching(folder: Path, patterns: Sequence[str], setting: str) -> list[Binary]:
    """Return the programs that the patterns match. All go into one folder, so names must differ."""
    by_name: dict[str, Binary] = {}
    for pattern in patterns:
        matches = filter(Path.is_file, sorted(folder.glob(pattern)))
        found = list(filter(None, map(formats.read, matches)))
        if not found:
            raise UsageError(f"{setting}: {pattern} matches no program.")
        for binary in found:
            first = by_name.setdefault(binary.path.name, binary)
            if not _is_same_program(first, binary):
                one, other = (each.path.relative_to(folder).as_posix() for each in (first, binary))
                raise UsageError(
                    f"{setting}: {one} and {other} differ, and have the same name.",
                    "narrow the patterns to one of them.",
                )
    return list(by_name.values())


def _is_same_program(one: Binary, other: Binary) -> bool:
    """An installed copy may be stripped or have another RPATH, but keeps its build ID."""
    if one.build_id and one.build_id == other.build_id:
        return True
    return filecmp.cmp(one.path, other.path, shallow=False)
