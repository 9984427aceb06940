"""A tool archive: programs that are repaired as a wheel's are, and that need no Python."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from wheelyard._binary import programs
from wheelyard._config.tables.build import Archive
from wheelyard._core import files, tarballs
from wheelyard._systems.platforms import Platform
from wheelyard._wheel import archive, packing
from wheelyard._wheel.unpacked import UnpackedWheel


def lay_out(wheel: UnpackedWheel, kept: Path, settings: Archive, folder: Path) -> UnpackedWheel:
    """Put the programs into ``folder``, with the wheel's metadata so that repair takes them."""
    if kept.exists():
        shutil.copytree(kept, folder)
    programs.collect(wheel.folder, settings.from_wheel, folder, "from-wheel")
    info = Path(shutil.copytree(wheel.dist_info, folder / wheel.dist_info.name))
    return UnpackedWheel(folder, wheel.name, wheel.version, "", wheel.tags, info)


def pack(tree: UnpackedWheel, added: Mapping[str, Path], platform: Platform, folder: Path) -> Path:
    """Write the repaired programs, their licences and the ``added`` files into ``folder``."""
    for name in ("licenses", "sboms"):
        if (tree.dist_info / name).exists():
            (tree.dist_info / name).rename(tree.folder / name)
    files.remove_tree(tree.dist_info)
    for name, path in added.items():
        (tree.folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, tree.folder / name)
    stem = f"{tree.name}-{tree.version}-{platform.name}"
    outer = tree.folder.with_name("packed")
    file = folder / f"{stem}{platform.traits.archive}"
    outer.mkdir()
    tree.folder.rename(outer / stem)
    if file.suffix == ".zip":
        members = [
            packing.Member(path.relative_to(outer).as_posix(), path.read_bytes)
            for path in sorted(outer.rglob("*"))
            if path.is_file()
        ]
        packing.pack(members, file, budget=None)
    else:
        tarballs.pack(outer, file)
    return file


def unpack(file: Path, folder: Path) -> None:
    """Unpack an archive's one folder as ``folder``."""
    outer = folder.with_name("unpacked")
    if file.suffix == ".zip":
        archive.unpack(file, outer)
    else:
        tarballs.unpack(file, outer)
    next(outer.iterdir()).rename(folder)
