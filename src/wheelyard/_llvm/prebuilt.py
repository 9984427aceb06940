"""Takes an LLVM that is already built, and says when it cannot stand in for the pinned one."""

import shutil
import urllib.parse
import urllib.request
from collections.abc import Iterator
from pathlib import Path

import requests

from wheelyard._config.model import Llvm, Prebuilt
from wheelyard._core import console, files, network, tarballs
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._core.platforms import Platform
from wheelyard._core.yard import Yard
from wheelyard._llvm import install, recipe
from wheelyard._llvm.install import Install
from wheelyard._toolchain import inventory, pip_roles
from wheelyard._toolchain.locked import Locked
from wheelyard._toolchain.roles import Package

RELEASE_COMMITS = {
    "19.1.7": "cd708029e0b2869e80abe31ddb175f7c35361f90",
    "20.1.8": "87f0227cb60147a26a1eeb4fb06e3b505e9c7261",
    "21.1.8": "2078da43e25a4623cab2d0d60decddf709aaea28",
}
_KIND = "llvm-prebuilt"


def objection(settings: Llvm, declared: Prebuilt) -> str | None:
    """Say why the prebuilt cannot stand in, as far as the config alone tells."""
    if settings.patches:
        return "it lacks the patches"
    if settings.cmake:
        return "it was not built with llvm.cmake"
    if settings.commit is None:
        return None
    built_from = declared.commit or RELEASE_COMMITS.get(declared.conda or declared.debian or "")
    if built_from is None:
        raise UsageError(
            "tool.wheelyard.llvm.prebuilt does not say which commit it was built from, so a new"
            " pin would go unnoticed.",
            "add commit to the prebuilt's table, or pin llvm.release in place of llvm.commit.",
        )
    return None if built_from == settings.commit else f"it was built from {built_from[:12]}"


def misfits(found: Install, settings: Llvm, platform: Platform) -> Iterator[str]:
    """Say in which ways an install is not what the config asks for."""
    for name, asked, actual in (
        ("RTTI", settings.rtti, found.rtti),
        ("assertions", settings.assertions, found.assertions),
    ):
        if asked is not None and asked != actual:
            yield f"it has {name} {'on' if actual else 'off'}"
    if settings.linkage not in (None, found.linkage):
        yield f"its linkage is {found.linkage}"
    for target in recipe.targets_of(settings, platform):
        if target not in (*found.targets, "all"):
            yield f"it lacks the {target} target"
    yield from (f"it lacks {name}" for name in settings.projects if not found.has_project(name))
    if (settings.python_bindings or settings.python_package) and not found.has_binding_sources:
        yield "it lacks the sources of the Python bindings"


def obtain(yard: Yard, settings: Llvm, declared: Prebuilt, platform: Platform) -> Install:
    """Install the prebuilt if the store lacks it."""
    if declared.prefix:
        return _local(yard.root / Path(declared.prefix).expanduser())
    if role := inventory.llvm_role(settings, platform):
        entry = Locked(yard, role).entry()
        key, origin = (
            entry.key,
            "Debian's packages" if declared.debian else f"conda-forge's {role.name}",
        )
    else:
        get = _wheel if declared.pip else _tarball
        entry = yard.store.get(
            _KIND, {"sha256": declared.sha256}, lambda at: get(yard, declared, platform, at)
        )
        key, origin = entry.key, f"the prebuilt {'wheel' if declared.pip else 'tarball'}"
    return install.inspect(entry.path, key=key, origin=origin, reused=entry.reused)


def _local(prefix: Path) -> Install:
    """Its owner may rebuild it at any time, so its key follows the files' sizes and dates."""
    if not prefix.is_dir():
        raise UsageError(f"tool.wheelyard.llvm.prebuilt.prefix: there is no folder {prefix}.")
    stamps = {
        str(file.relative_to(prefix)): (status.st_size, status.st_mtime_ns)
        for file in prefix.rglob("*")
        if file.is_file() and (status := file.stat())
    }
    key = files.digest(stamps)[:24]
    return install.inspect(prefix.resolve(), key=key, origin="the local prefix", reused=True)


def _tarball(yard: Yard, declared: Prebuilt, _: Platform, folder: Path) -> None:
    failures = []
    with yard.scratch() as scratch:
        file = scratch / "llvm.tar"
        for url in declared.url:
            console.detail(f"downloading {url}")
            try:
                if url.startswith(("http://", "https://")):
                    network.download(url, file)
                else:
                    path = urllib.request.url2pathname(urllib.parse.urlsplit(url).path)
                    shutil.copyfile(path if url.startswith("file:") else yard.root / url, file)
            except (requests.RequestException, OSError) as error:
                failures.append(f"{url}: {error}")
                continue
            if (found := files.sha256(file)) == declared.sha256:
                tarballs.unpack(file, folder)
                return
            failures.append(f"{url}: its SHA-256 is {found}, not {declared.sha256}")
    raise WheelyardError(
        "No URL gave the prebuilt LLVM:" + "".join(f"\n  - {one}" for one in failures),
        "add a mirror to llvm.prebuilt.url, or build it with `build-llvm --from-source`.",
    )


def _wheel(yard: Yard, declared: Prebuilt, platform: Platform, folder: Path) -> None:
    options = []
    if links := declared.find_links:
        place = links if "://" in links else (yard.root / links).as_uri()
        options = ["--no-index", f"--find-links={place}"]
    package = Package(str(declared.pip), str(declared.sha256))
    fix = "check llvm.prebuilt: `pip` must pin one version, and `sha256` be its wheel's hash."
    pip_roles.install(yard, [package], platform.arch, folder, *options, fix=fix)
