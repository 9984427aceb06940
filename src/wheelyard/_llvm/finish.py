"""Completes the install that LLVM's build has made, and frees it from this machine's paths."""

import os
import shutil
from pathlib import Path

from wheelyard._llvm import bindings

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


def make_relocatable(prefix: Path, work: Path, cache: Path, entry: Path) -> None:
    """Take this machine's paths out of the CMake files of an install that is to become ``entry``.

    Every cache has the same layout, so a relative path into the cache holds on any machine.
    In ``CACHE/store/llvm/KEY/lib/cmake/llvm/LLVMExports.cmake``:

        before   CACHE/store/toolchain/ID/lib/libz.so
        after    ${CMAKE_CURRENT_LIST_DIR}/../../../../../../store/toolchain/ID/lib/libz.so
    """
    # MLIR's config names its source and build folders, which are about to go.
    config = prefix / "lib/cmake/mlir/MLIRConfig.cmake"
    if config.exists():
        text = config.read_text("utf-8")
        for folder in ("build/tools/mlir", "source/mlir"):
            text = text.replace((work / folder).as_posix(), "${MLIR_INSTALL_PREFIX}")
        config.write_text(text, "utf-8")
    for file in prefix.glob("lib/cmake/**/*.cmake"):
        here = entry / file.parent.relative_to(prefix)
        before = after = file.read_bytes()
        for old, new in ((prefix, entry), (cache, cache)):
            relative = Path(os.path.relpath(new, here)).as_posix()
            after = after.replace(
                os.fsencode(f"{old.as_posix()}/"),
                os.fsencode(f"${{CMAKE_CURRENT_LIST_DIR}}/{relative}/"),
            )
        if after != before:
            file.write_bytes(after)
