"""Completes the install that LLVM's build has made, and frees it from this machine's paths."""

import shutil
from pathlib import Path

from wheelyard._llvm import bindings
from wheelyard._util import console

_EXTRA_FILES = {
    "llvm/LICENSE.TXT": "share/licenses/llvm/LICENSE.TXT",
    "mlir/python/requirements.txt": bindings.INSTALLED_REQUIREMENTS,
}


def add_missing_files(source: Path, prefix: Path) -> None:
    """Add the files that LLVM does not install, and that later stages need."""
    for name, destination in _EXTRA_FILES.items():
        if (source / name).exists():
            (prefix / destination).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, prefix / destination)
    # Before LLVM 21, lld's headers belong to no component, so no distribution has them.
    headers = "include/lld"
    has_lld = (prefix / "lib/cmake/lld").exists()
    if has_lld and not (prefix / headers).exists():
        shutil.copytree(source / "lld" / headers, prefix / headers)


def make_relocatable(prefix: Path, work: Path, cache: Path) -> None:
    """MLIR's installed config names its source and build folders, which are about to go."""
    config = prefix / "lib/cmake/mlir/MLIRConfig.cmake"
    if config.exists():
        text = config.read_text("utf-8")
        for folder in ("build/tools/mlir", "source/mlir"):
            text = text.replace((work / folder).as_posix(), "${MLIR_INSTALL_PREFIX}")
        config.write_text(text, "utf-8")
    for file in prefix.glob("lib/cmake/**/*.cmake"):
        for line in file.read_text("utf-8", "replace").splitlines():
            if f"{cache.as_posix()}/" in line:
                console.warn(
                    f"{file.relative_to(prefix)} names this machine's cache, so the install may"
                    f" not work for others: {line.strip()}"
                )
