"""Gets a prebuilt that is no conda package: a tarball, a wheel or a local folder."""

import shutil
import urllib.parse
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import requests

from wheelyard._config.tables.llvm import Sdk
from wheelyard._toolchain import pip_envs
from wheelyard._toolchain.env_specs import Package
from wheelyard._util import console, files, network, tarballs
from wheelyard._util.context import Context
from wheelyard._util.errors import UsageError, WheelyardError, bullets
from wheelyard._util.platforms import Platform
from wheelyard._util.store import Inputs, key_of

_KIND = "prebuilt"


@dataclass(frozen=True)
class Download:
    """An unpacked prebuilt."""

    folder: Path
    key: str
    origin: str
    reused: bool


def obtain(context: Context, declared: Sdk, platform: Platform, table: str) -> Download:
    """Fetch it if the store lacks it. ``table`` is where the config declares it."""
    if declared.prefix:
        return _local(context.root / Path(declared.prefix).expanduser(), table)

    def make(folder: Path) -> None:
        if declared.pip:
            _wheel(context, declared, platform, folder, table)
        else:
            _tarball(context, declared, folder, table)

    entry = context.store.get(_KIND, _inputs(declared), make)
    origin = f"the prebuilt {'wheel' if declared.pip else 'tarball'}"
    return Download(entry.path, entry.key, origin, entry.reused)


def predict(context: Context, declared: Sdk, table: str) -> tuple[str, bool]:
    """Return its key and whether it is here, and fetch nothing."""
    if declared.prefix:
        return _local(context.root / Path(declared.prefix).expanduser(), table).key, True
    return key_of(_inputs(declared)), context.store.find(_KIND, _inputs(declared)) is not None


def _inputs(declared: Sdk) -> Inputs:
    return {"sha256": declared.sha256}


def _local(prefix: Path, table: str) -> Download:
    """Its owner may rebuild it at any time, so its key follows the files' sizes and dates."""
    if not prefix.is_dir():
        raise UsageError(f"tool.wheelyard.{table}.prefix: there is no folder {prefix}.")
    stamps = {
        str(file.relative_to(prefix)): (status.st_size, status.st_mtime_ns)
        for file in prefix.rglob("*")
        if file.is_file() and (status := file.stat())
    }
    return Download(prefix.resolve(), files.digest(stamps)[:24], "the local prefix", reused=True)


def _tarball(context: Context, declared: Sdk, folder: Path, table: str) -> None:
    failures = []
    with context.scratch() as scratch:
        file = scratch / "prebuilt.tar"
        for url in declared.url:
            console.detail(f"downloading {url}")
            try:
                if url.startswith(("http://", "https://")):
                    network.download(url, file)
                else:
                    path = urllib.request.url2pathname(urllib.parse.urlsplit(url).path)
                    shutil.copyfile(path if url.startswith("file:") else context.root / url, file)
            except (requests.RequestException, OSError) as error:
                failures.append(f"{url}: {error}")
                continue
            if (found := files.sha256(file)) == declared.sha256:
                tarballs.unpack(file, folder)
                return
            failures.append(f"{url}: its SHA-256 is {found}, not {declared.sha256}")
    otherwise = ", or build it with `build-llvm --from-source`" if table.startswith("llvm") else ""
    fix = f"add a mirror to {table}.url{otherwise}."
    raise WheelyardError(f"No URL gave the prebuilt:{bullets(failures)}", fix)


def _wheel(context: Context, declared: Sdk, platform: Platform, folder: Path, table: str) -> None:
    options = []
    if links := declared.find_links:
        place = links if "://" in links else (context.root / links).as_uri()
        options = ["--no-index", f"--find-links={place}"]
    package = Package(str(declared.pip), str(declared.sha256))
    fix = f"check {table}: `pip` must pin one version, and `sha256` be its wheel's hash."
    pip_envs.install(context, [package], platform, folder, *options, fix=fix)
