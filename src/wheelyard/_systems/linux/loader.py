"""Where the dynamic loaders of glibc and musl look for a library."""

from __future__ import annotations

import glob
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from wheelyard._facts.loader_rules import Loader, SearchEntry, normalized, without_dots
from wheelyard._systems.linux.binary.elf import Elf

if TYPE_CHECKING:
    from wheelyard._binary.formats import Binary
    from wheelyard._facts.loader_rules import Paths

_ORIGIN = re.compile(r"\$ORIGIN\b|\$\{ORIGIN\}")
# The folders below glibc-hwcaps/ that each architecture has, from the oldest CPU to the newest.
_HWCAPS = {
    "x86_64": ("x86-64-v2", "x86-64-v3", "x86-64-v4"),
    "ppc64le": ("power9", "power10", "power11"),
    "s390x": ("z13", "z14", "z15", "z16", "z17"),
}
HWCAPS_FOLDER = "glibc-hwcaps"
LLVM_LIBRARY = re.compile(r"lib(LLVM|MLIR)[\w-]*\.so[.\w]*")  # Any part of either.
# libLLVM or libMLIR, perhaps with the mark of an earlier repair between the two groups.
WHOLE_LLVM = re.compile(r"(libLLVM(?:-\d+\w{0,3})?|libMLIR)(?:-[0-9a-f]{8})?(\.so[.\w]*)")


class LinuxLoader(Loader):
    libpython = re.compile(r"libpython3[\d.]*[tdm]?(-[0-9a-f]{8})?\.so[.\d]*")

    def search(
        self, binary: Binary, start: Binary, inherited: list[SearchEntry], paths: Paths
    ) -> tuple[list[SearchEntry], list[SearchEntry]]:
        own = [
            SearchEntry(binary, text, _expanded(text, paths[binary])) for text in binary.search_path
        ]
        # To glibc, a RUNPATH serves its own binary alone. musl takes it for an RPATH.
        if isinstance(binary, Elf) and binary.runpath and binary.libc != "musl":
            return own, inherited
        return [*own, *inherited], [*own, *inherited]

    def fixed_path(self, name: str, binary: Binary, start: Binary, paths: Paths) -> str | None:
        return _expanded(name, paths[binary]) if "/" in name else None

    def in_folder(self, folder: str, name: str, cpu_folders: Sequence[str]) -> list[str]:
        return candidates(folder, name, cpu_folders)

    def needs(self, binary: Binary) -> tuple[str, ...]:
        return (*binary.needed, *binary.filtees) if isinstance(binary, Elf) else binary.needed

    def may_be_absent(self, binary: Binary, name: str) -> bool:
        return isinstance(binary, Elf) and name in binary.auxiliaries

    def goes_before(self, binary: Binary, name: str) -> bool:
        """Say whether a library is a filtee, whose definitions win over its filter's."""
        return isinstance(binary, Elf) and name in binary.filtees

    def passes_over(self, library: Binary, user: Binary) -> bool:
        return library.arches != user.arches

    def is_cpu_variant(self, path: str) -> bool:
        return HWCAPS_FOLDER in path

    def cpu_levels(self, start: Binary) -> list[tuple[str, ...]]:
        return hwcaps(start.arches[0])

    def is_portable(self, entry: str) -> bool:
        return is_relative(entry)

    def is_whole_llvm(self, library: str) -> bool:
        return bool(WHOLE_LLVM.fullmatch(library))


LOADER = LinuxLoader()


def _expanded(text: str, path: str) -> str:
    """Return the path that an entry or a name stands for, in the binary at ``path``."""
    if origin := _ORIGIN.match(text):
        text = posixpath.dirname(path) + text[origin.end() :]
    return normalized(without_dots(text))


def is_relative(entry: str) -> bool:
    """Say whether an entry of a search path starts from the binary's own folder."""
    return bool(_ORIGIN.match(entry))


def folders(entries: Iterable[str], origin: Path) -> list[Path]:
    """Expand the entries of a search path, for a binary in the folder ``origin``."""
    expanded = (_ORIGIN.sub(lambda _: str(origin), entry) for entry in entries)
    return [Path(without_dots(entry)) for entry in expanded if entry.startswith("/")]


def hwcaps(arch: str) -> list[tuple[str, ...]]:
    """For each CPU level past the oldest, return the subfolders that it searches, best first."""
    levels = _HWCAPS.get(arch, ())
    return [levels[newest::-1] for newest in range(len(levels))]


def candidates(folder: str, name: str, levels: Sequence[str]) -> list[str]:
    """Return the paths that are tried for a library in one folder of a search path."""
    return [*(f"{folder}/{HWCAPS_FOLDER}/{level}/{name}" for level in levels), f"{folder}/{name}"]


def system_folders(arch: str) -> list[Path]:
    """Return the folders that this machine's loader searches by default, be it glibc or musl."""
    listed = list(_configured(Path("/etc/ld.so.conf"), set()))
    for file in sorted(Path("/etc").glob("ld-musl-*.path")):
        listed += re.split(r"[:\n]", file.read_text("utf-8", "replace"))
    usual = (f"/usr/lib/{arch}-linux-gnu", "/usr/lib64", "/lib64", "/lib", "/usr/local/lib")
    return [Path(line) for line in (*listed, *usual, "/usr/lib") if line.startswith("/")]


def _configured(file: Path, seen: set[Path]) -> Iterator[str]:
    """Yield the folders in an ``ld.so.conf``, and in the files that it includes."""
    if file in seen or not file.is_file():
        return
    seen.add(file)
    for line in file.read_text("utf-8", "replace").splitlines():
        line = line.partition("#")[0].strip()
        if line.startswith("include "):
            pattern = str(file.parent / line.removeprefix("include ").strip())
            for included in sorted(glob.glob(pattern)):  # noqa: PTH207 - It may be absolute.
                yield from _configured(Path(included), seen)
        else:
            yield line
