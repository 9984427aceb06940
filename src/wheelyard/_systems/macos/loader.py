"""Where dyld looks for a library."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from wheelyard._facts.loader_rules import Loader, SearchEntry, normalized, without_dots

if TYPE_CHECKING:
    from wheelyard._binary.formats import Binary
    from wheelyard._facts.loader_rules import Paths

_LOADER_PATH = re.compile(r"^@loader_path\b")


class Dyld(Loader):
    # The second kind is a framework's.
    libpython = re.compile(r"libpython3[\d.]*[tdm]?(-[0-9a-f]{8})?\.dylib|Python[3T]?")

    def search(
        self, binary: Binary, start: Binary, inherited: list[SearchEntry], paths: Paths
    ) -> tuple[list[SearchEntry], list[SearchEntry]]:
        own = [
            SearchEntry(binary, text, _expanded(text, binary, start, paths))
            for text in binary.search_path
        ]
        return [*own, *inherited], [*own, *inherited]

    def fixed_path(self, name: str, binary: Binary, start: Binary, paths: Paths) -> str | None:
        return None if name.startswith("@rpath/") else _expanded(name, binary, start, paths)

    def in_folder(self, folder: str, name: str, cpu_folders: Sequence[str]) -> list[str]:
        return [f"{folder}/{name.removeprefix('@rpath/')}"]

    def is_portable(self, entry: str) -> bool:
        return entry.startswith(("@", "/usr/lib"))

    def asked_of_system(self, name: str, tried: Sequence[str]) -> list[str]:
        """The system's libraries are known by their paths, to which a run path may lead."""
        return [name, *tried]


LOADER = Dyld()


def _expanded(text: str, binary: Binary, start: Binary, paths: Paths) -> str:
    text = _LOADER_PATH.sub(lambda _: posixpath.dirname(paths[binary]), text)
    if start.is_program:  # For a module, the program is Python, which is nowhere near.
        text = text.replace("@executable_path", posixpath.dirname(paths[start]))
    return normalized(without_dots(text))
