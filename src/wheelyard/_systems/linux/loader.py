"""Where the dynamic loader looks for a library, and the libraries that are never bundled."""

import glob
import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

_ORIGIN = re.compile(r"\$ORIGIN\b|\$\{ORIGIN\}")
# The folders below glibc-hwcaps/ that each architecture has, from the oldest CPU to the newest.
_HWCAPS = {
    "x86_64": ("x86-64-v2", "x86-64-v3", "x86-64-v4"),
    "ppc64le": ("power9", "power10", "power11"),
    "s390x": ("z13", "z14", "z15", "z16", "z17"),
}
HWCAPS_FOLDER = "glibc-hwcaps"
DRIVER = re.compile(r"lib(cuda|nvidia-[\w-]+)\.so[.\d]*|(nvcuda|nvml|nvapi64)\.dll")
CUDA_RUNTIME = re.compile(
    r"lib(cudart|nvrtc(-builtins)?)\.so[.\d]*|(cudart|nvrtc(-builtins)?)64_[\d_]+\.dll"
)
# libLLVM or libMLIR, perhaps with the mark of an earlier repair between the two groups.
WHOLE_LLVM = re.compile(r"(libLLVM(?:-\d+\w{0,3})?|libMLIR)(?:-[0-9a-f]{8})?(\.so[.\w]*)")
LIBPYTHON = re.compile(
    r"libpython3[\d.]*[tdm]?(-[0-9a-f]{8})?\.(so[.\d]*|dylib)|python3\d*t?(_d)?\.dll|Python[3T]?"
)


def is_relative(entry: str) -> bool:
    """Say whether an entry of a search path starts from the binary's own folder."""
    return bool(_ORIGIN.match(entry))


def folders(entries: Iterable[str], origin: Path) -> list[Path]:
    """Expand the entries of a search path, for a binary in the folder ``origin``."""
    expanded = (_ORIGIN.sub(lambda _: str(origin), entry) for entry in entries)
    return [Path(without_dots(entry)) for entry in expanded if entry.startswith("/")]


def without_dots(path: str) -> str:
    """Normalise a path. After a symbolic link, ``..`` leads to the parent of the link's target."""
    plain = posixpath.normpath(path)
    if ".." not in path or not posixpath.isabs(path):
        return plain
    real = os.path.realpath(path)
    return plain if real == os.path.realpath(plain) else real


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
