"""This machine's GPU driver and toolkits, which only a device test may see."""

import functools
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from wheelyard._config.model import Settings
from wheelyard._gpu import libraries, vendors
from wheelyard._systems import platforms
from wheelyard._systems.linux import loader

_SEARCH_PATH = "LD_LIBRARY_PATH"


def hidden_toolkits(settings: Settings, with_device: bool) -> list[Path]:
    """Return the toolkits that the wheel's users would lack."""
    hidden = []
    for vendor in vendors.VENDORS:
        if not (with_device and vendor.users_have_toolkit(settings)):
            hidden += vendor.installed_toolkits()
    return hidden


@functools.cache
def system_drivers() -> frozenset[Path]:
    """Return the files of the drivers that the loader finds by default."""
    return frozenset(file.resolve() for file in _drivers_in(_system_folders()))


def reach_driver(
    links: Path, hidden: Sequence[Path], env: Mapping[str, str]
) -> tuple[Mapping[str, str], list[Path]]:
    """Return the variables, and the files to show, with which a test gets this machine's driver.

    Some machines name the driver's folder in their search path, and some have a newer driver in a
    hidden toolkit. The test gets ``links`` to those files, and none of the libraries beside them.
    """
    folders = [Path(name).resolve() for name in os.environ.get(_SEARCH_PATH, "").split(":") if name]
    for folder in map(Path.resolve, _system_folders()):
        if any(map(folder.is_relative_to, hidden)):
            folders.append(folder)
    found: dict[str, Path] = {}
    for file in _drivers_in(folders):
        found.setdefault(file.name, file.resolve())
    # A link in one of the system's folders may lead to a folder that the sandbox lacks.
    shown = sorted({*system_drivers(), *found.values()})
    if not found:
        return env, shown
    if not links.exists():
        links.mkdir()
        for name, file in found.items():
            (links / name).symlink_to(file)
    search_path = ":".join(filter(None, [env.get(_SEARCH_PATH), str(links)]))
    return {**env, _SEARCH_PATH: search_path}, shown


def _system_folders() -> list[Path]:
    return loader.system_folders(platforms.host().arch)


def _drivers_in(folders: Iterable[Path]) -> list[Path]:
    files = (file for folder in folders for file in folder.glob("lib*"))
    return [file for file in files if libraries.is_driver(file.name) and file.is_file()]
