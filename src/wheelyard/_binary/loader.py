"""Where the dynamic loader looks for a library, and the libraries that are never bundled."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

_ORIGIN = re.compile(r"\$ORIGIN\b|\$\{ORIGIN\}")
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
    return [Path(os.path.normpath(entry)) for entry in expanded if entry.startswith("/")]


def system_folders(arch: str) -> list[Path]:
    """Return the folders that this machine's loader searches by default."""
    lines = (
        line.partition("#")[0].strip()
        for file in sorted(Path("/etc/ld.so.conf.d").glob("*.conf"))
        for line in file.read_text("utf-8", "replace").splitlines()
    )
    usual = (f"/usr/lib/{arch}-linux-gnu", "/usr/lib64", "/usr/lib", "/lib64", "/lib")
    return [Path(line) for line in (*lines, *usual) if line.startswith("/")]
