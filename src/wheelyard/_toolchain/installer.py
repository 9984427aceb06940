"""The child process that installs locked packages with py-rattler, which checks their hashes."""

import asyncio
import json
import os
import shutil
import sys
from pathlib import Path

import rattler

from wheelyard._core import tool_config
from wheelyard._toolchain.env_specs import CHANNEL_ALIAS, LICENCES


def channel_alias() -> str:
    """Return the URL below which conda-forge is: the user's mirror, or else the default host."""
    default = rattler.Channel(tool_config.CHANNEL).base_url.rstrip("/").rpartition("/")[0]
    return (tool_config.conda_mirror() or default).rstrip("/")


def _record(url: str, sha256: str) -> rattler.RepoDataRecord:
    channel, subdir, file = url.rsplit("/", 2)
    name, version, build = file.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)
    package = rattler.PackageRecord(
        name, version, rattler.BuildString(build), 0, subdir, sha256=bytes.fromhex(sha256)
    )
    return rattler.RepoDataRecord(package, file, url, channel)


async def _install(job: Path) -> None:
    request = json.loads(job.read_bytes())
    alias = channel_alias()
    records = [_record(url.replace(CHANNEL_ALIAS, alias), sha) for url, sha in request["packages"]]
    await rattler.install(
        records,
        request["prefix"],
        cache_dir=Path(request["downloads"]),
        platform=rattler.Subdir(request["platform"]),
        execute_link_scripts=False,
        show_progress=False,
        client=rattler.Client.default_client(),
    )
    # Wheels that bundle a package's code need its licence, which conda does not install.
    for licences in Path(request["downloads"]).glob("**/info/licenses"):
        shutil.copytree(licences, Path(request["prefix"], LICENCES, licences.parents[1].name))


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(_install(Path(sys.argv[1])))
    except Exception as error:  # rattler's errors share no base class.
        print(f"{type(error).__name__}: {error}", flush=True)
        status = 1
    # rattler's threads can still be running, and can crash an interpreter that shuts down.
    os._exit(status)
