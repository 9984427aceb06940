"""Gets a prebuilt that is no conda package: a tarball, wheels or a local folder."""

import os
import shutil
import urllib.parse
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import requests

from wheelyard._config.tables.llvm import PrebuiltFiles
from wheelyard._core import console, files, tarballs
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError, WheelyardError, bullets
from wheelyard._core.store import Entry, Inputs, key_of
from wheelyard._remote import network
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain import merged_wheels, pip_envs
from wheelyard._toolchain.env_specs import Package

_KIND = "prebuilt"


@dataclass(frozen=True)
class Download:
    """An unpacked prebuilt."""

    folder: Path
    key: str
    reused: bool


def origin(declared: PrebuiltFiles) -> str:
    """Say in words what kind of prebuilt this is."""
    if declared.prefix:
        return "the local prefix"
    if declared.url:
        return "the prebuilt tarball"
    return "the prebuilt wheels" if len(declared.pip) > 1 else "the prebuilt wheel"


def obtain(context: Context, declared: PrebuiltFiles, platform: Platform, table: str) -> Download:
    """Return the prebuilt, fetched if the store lacks it. ``table`` names it in messages."""
    if declared.prefix:
        return _local(context.root, declared.prefix, table)

    def make(folder: Path) -> None:
        if declared.pip:
            _fetch_wheels(context, declared, platform, folder, table)
        else:
            _fetch_tarball(context, declared, folder, table)

    return _stored(context.store.get(_KIND, _inputs(declared), make), declared)


def peek(context: Context, declared: PrebuiltFiles, table: str) -> Download | None:
    """Return the prebuilt if this machine has it. Nothing is fetched or written."""
    if declared.prefix:
        return _local(context.root, declared.prefix, table)
    entry = context.store.peek(_KIND, _inputs(declared))
    return _stored(entry, declared) if entry else None


def key_for(context: Context, declared: PrebuiltFiles, table: str) -> str:
    """Return the prebuilt's cache key. Nothing is fetched."""
    if declared.prefix:
        return _local(context.root, declared.prefix, table).key
    return key_of(_inputs(declared))


def _stored(entry: Entry, declared: PrebuiltFiles) -> Download:
    folder = entry.path / merged_wheels.PREFIX if len(declared.pip) > 1 else entry.path
    return Download(folder, entry.key, entry.reused)


def _inputs(declared: PrebuiltFiles) -> Inputs:
    if len(declared.sha256) == 1:
        return {"sha256": declared.sha256[0]}
    return {"sha256": sorted(declared.sha256), "merged": merged_wheels.VERSION}


def _local(root: Path, declared: str, table: str) -> Download:
    prefix = root / Path(declared).expanduser()
    if not prefix.is_dir():
        raise UsageError(
            f"tool.wheelyard.{table}.prefix: there is no folder {prefix}.",
            "name the folder that holds bin, include and lib.",
        )
    return Download(prefix.resolve(), key_of(_stamps(prefix)), reused=True)


def _stamps(prefix: Path) -> Inputs:
    """Describe a folder that its owner may rebuild at any time, and that is too large to hash.

    Links are followed, since a build sees through them, and some lead out of the prefix.
    """
    stamps: dict[str, list[object]] = {}
    visited = set()
    for parent, folders, names in os.walk(prefix, followlinks=True):
        real_parent = os.path.realpath(parent)
        if real_parent in visited:
            folders.clear()
            continue
        visited.add(real_parent)
        folders.sort()  # So that a folder with two names always counts under the same one.
        for name in folders + names:
            path = Path(parent, name)
            stamp = stamps.setdefault(path.relative_to(prefix).as_posix(), [])
            if path.is_symlink():
                stamp.append(str(path.readlink()))
            if path.is_file():
                status = path.stat()
                stamp += [status.st_size, status.st_mtime_ns, status.st_mode]
    return stamps


def _fetch_tarball(context: Context, declared: PrebuiltFiles, folder: Path, table: str) -> None:
    (expected,) = declared.sha256
    failures = []
    with context.scratch() as scratch:
        file = scratch / "prebuilt.tar"
        for url in declared.url:
            console.detail(f"downloading {url}")
            try:
                _copy_url(url, context.root, file)
            except (requests.RequestException, OSError) as error:
                failures.append(f"{url}: {error}")
                continue
            actual = files.sha256(file)
            if actual == expected:
                tarballs.unpack(file, folder)
                return
            failures.append(f"{url}: its SHA-256 is {actual}, not {expected}")
    fix = f"add a mirror to {table}.url"
    if table.startswith("llvm"):
        fix += ", or build it with `build-llvm --from-source`"
    raise WheelyardError(f"No URL gave the prebuilt:{bullets(failures)}", f"{fix}.")


def _copy_url(url: str, root: Path, file: Path) -> None:
    if url.startswith(("http://", "https://")):
        network.download(url, file)
    elif url.startswith("file:"):
        shutil.copyfile(urllib.request.url2pathname(urllib.parse.urlsplit(url).path), file)
    else:
        shutil.copyfile(root / url, file)


def _fetch_wheels(
    context: Context, declared: PrebuiltFiles, platform: Platform, folder: Path, table: str
) -> None:
    options = []
    if links := declared.find_links:
        url = links if "://" in links else (context.root / links).as_uri()
        options = ["--no-index", f"--find-links={url}"]
    fix = (
        f"check the network, and {table}: each `pip` must pin one version, and `sha256` must list"
        f" the hashes of their wheels for {platform.name}, in the same order."
    )
    packages = list(map(Package, declared.pip, declared.sha256))
    if len(packages) == 1:
        pip_envs.install(context, packages, platform, folder, *options, fix=fix)
        return
    with context.scratch() as scratch:
        unpacked = {}
        for number, package in enumerate(packages):
            unpacked[package.url] = scratch / str(number)
            pip_envs.install(context, [package], platform, unpacked[package.url], *options, fix=fix)
        merged_wheels.merge(unpacked, folder, table)
