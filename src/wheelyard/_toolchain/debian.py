"""Locks Debian packages with apt, and unpacks them without it."""

import os
import re
import shlex
import shutil
import urllib.parse
from collections.abc import Sequence
from pathlib import Path

import requests

from wheelyard._binary import static_archive
from wheelyard._core import environment, files, tarballs
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._remote import network
from wheelyard._toolchain.env_specs import Package

MIRROR = "${DEBIAN_MIRROR}"
_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
# A line in either of apt's formats, whose URL is Debian's main archive.
_APT_SOURCE = re.compile(r"(?m)^(?:URIs:|deb\b).*?(https?://\S+/debian)/?(\s|$)")


def mirror() -> str:
    """Return ``DEBIAN_MIRROR``, or else the Debian archive that this machine's apt uses."""
    if chosen := os.environ.get("DEBIAN_MIRROR"):
        return chosen.rstrip("/")
    apt = Path("/etc/apt")
    for file in (*apt.glob("sources.list.d/*.sources"), *apt.glob("sources.list")):
        text = file.read_text("utf-8", "replace")
        if found := _APT_SOURCE.search(text):
            return found[1]
    raise UsageError(
        "This machine names no Debian mirror, and the prebuilt LLVM is Debian's.",
        "set DEBIAN_MIRROR to a mirror's URL, which ends in /debian.",
    )


def solve(context: Context, suite: str, names: Sequence[str], arch: str) -> list[Package]:
    """Ask apt, in a private state folder, for the files and their signed hashes."""
    if not (shutil.which("apt-get") and Path(_KEYRING).exists()):
        raise UsageError("Locking Debian's packages needs apt and debian-archive-keyring.")
    base = mirror()
    with context.scratch() as scratch:
        (scratch / "lists/partial").mkdir(parents=True)
        (scratch / "status").touch()
        (scratch / "sources.list").write_text(f"deb [signed-by={_KEYRING}] {base} {suite} main\n")
        settings = {
            "Dir::State": scratch,
            "Dir::State::status": scratch / "status",
            "Dir::Cache": scratch,
            "Dir::Etc::sourcelist": scratch / "sources.list",
            "Dir::Etc::sourceparts": "-",
            "APT::Architecture": arch,
            "APT::Architectures": arch,
        }
        apt = ["apt-get", *(f"-o{name}={value}" for name, value in settings.items())]
        env = environment.networked()
        context.runner.run("reading Debian's index", [*apt, "update", "--error-on=any"], env=env)
        listed = context.runner.ask(
            [*apt, "download", "--print-uris", "--", *names], env=env, cwd=scratch
        )
    packages = []
    for line in listed.splitlines():
        url, _name, _size, digest = shlex.split(line)
        path = urllib.parse.unquote(url.partition("/pool/")[2])
        packages.append(Package(f"{MIRROR}/pool/{path}", digest.removeprefix("SHA256:")))
    return packages


def install(context: Context, packages: Sequence[Package], root: Path) -> None:
    """Unpack the packages below ``root``. None of their scripts runs."""
    fix = "check DEBIAN_MIRROR. If Debian has replaced the file, run `invoke lock --update`."
    with context.scratch() as scratch:
        file = scratch / "package.deb"
        data = scratch / "data.tar"
        for package in packages:
            try:
                network.download(package.url.replace(MIRROR, mirror()), file)
            except requests.RequestException as error:
                raise WheelyardError(f"Cannot download {package.file}: {error}", fix) from None
            if files.sha256(file) != package.sha256:
                raise WheelyardError(f"{package.file} does not have its locked hash.", fix)
            data.write_bytes(static_archive.member(file, "data.tar"))
            tarballs.unpack(data, root, is_root=True)
