"""Where the dynamic loader looks for a library, and the libraries that are never bundled."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

_ORIGIN = re.compile(r"\$ORIGIN\b|\$\{ORIGIN\}")
DRIVER = re.compile(r"lib(cuda|nvidia-[\w-]+)\.so[.\d]*")
LIBPYTHON = re.compile(r"libpython3[\d.]*t?\.so[.\d]*")


def is_relative(entry: str) -> bool:
    """Say whether an entry of a search path starts from the binary's own folder."""
    return bool(_ORIGIN.match(entry))


def folders(entries: Iterable[str], origin: Path) -> list[Path]:
    """Expand the entries of a search path, for a binary in the folder ``origin``."""
    expanded = (_ORIGIN.sub(lambda _: str(origin), entry) for entry in entries)
    return [Path(os.path.normpath(entry)) for entry in expanded if entry.startswith("/")]
