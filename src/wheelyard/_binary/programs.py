"""Takes programs out of a folder, together with the libraries in it that they need."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._core.errors import UsageError
from wheelyard._systems import protocol


def collect(folder: Path, patterns: Sequence[str], destination: Path, key: str) -> None:
    """Fill ``bin`` and ``lib`` in ``destination``. ``key`` is the patterns' key in the config."""
    pending = []
    for pattern in patterns:
        matches = filter(Path.is_file, sorted(folder.glob(pattern)))
        found = list(filter(None, map(formats.read, matches)))
        if not found:
            raise UsageError(f"tool.wheelyard.archive.{key}: {pattern} matches no program.")
        pending += [(binary, destination / "bin" / binary.path.name) for binary in found]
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
