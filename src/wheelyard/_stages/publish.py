"""Uploads gated wheels with twine. After a failure, the same command goes on from there."""

import sys
from collections.abc import Sequence
from pathlib import Path

from packaging.utils import parse_wheel_filename

from wheelyard._core import console, environment, files
from wheelyard._core.errors import WheelyardError
from wheelyard._core.yard import Yard
from wheelyard._index import listing
from wheelyard._index.destination import Destination
from wheelyard._wheel.wheelhouse import Wheel, Wheelhouse


def run(yard: Yard, index: Destination, house: Wheelhouse, wheels: Sequence[Wheel]) -> None:
    """Check every name against the index first, since an upload cannot be taken back."""
    pending = [wheel for wheel in wheels if not _is_there(yard, index, wheel)]
    if pending and index.is_pypi and sys.stdin.isatty():
        console.say("".join(f"    {wheel.file}\n" for wheel in pending))
        if input("Upload these to PyPI? It cannot be undone. [y/N] ").lower() not in ("y", "yes"):
            raise WheelyardError("Nothing was uploaded.")
    for wheel in pending:
        if files.sha256(house.path(wheel)) != wheel.sha256:
            raise WheelyardError(f"{wheel.file} changed after the gates.", "run `nox -s wheels`.")
        _upload(yard, index, house.path(wheel))
        console.detail(f"uploaded {wheel.file} to {index.name}")


def _is_there(yard: Yard, index: Destination, wheel: Wheel) -> bool:
    project, version, _, _ = parse_wheel_filename(wheel.file)
    if version.local and index.is_public:
        raise WheelyardError(
            f"{index.name} refuses local versions, such as that of {wheel.file}.",
            "publish it elsewhere, or tell variants apart by `name`.",
        )
    listed = listing.files_of(index, project).get(wheel.file)
    if listed is None:
        return False
    sha256 = listed.sha256
    if sha256 is None:
        with yard.scratch() as scratch:
            listing.download(index, listed, scratch / wheel.file)
            sha256 = files.sha256(scratch / wheel.file)
    if sha256 != wheel.sha256:
        raise WheelyardError(
            f"{index.name} already has {wheel.file}, with other contents. Nothing was uploaded.",
            "raise the version: a file name can be used only once.",
        )
    console.detail(f"{index.name} already has {wheel.file}")
    return True


def _upload(yard: Yard, index: Destination, wheel: Path) -> None:
    command = [sys.executable, "-P", "-m", "twine", "--no-color", "upload"]
    command += ["--non-interactive", "--disable-progress-bar", "--verbose"]
    command += ["--cert", index.ca_cert] if index.ca_cert else []
    command += ["--client-cert", index.client_cert] if index.client_cert else []
    env = environment.networked("PYTHONPATH") | {
        "TWINE_REPOSITORY_URL": index.url,
        "TWINE_USERNAME": index.username or "",
        "TWINE_PASSWORD": index.password or "",
        "COLUMNS": "1000",  # A secret that was wrapped over two lines would not be masked.
    }
    fix = "correct the cause, then publish again; files that arrived are skipped."
    # twine takes its arguments as glob patterns, and a wheel's own name has no wildcard.
    title = f"uploading {wheel.name}"
    yard.runner.run(title, [*command, wheel.name], env=env, cwd=wheel.parent, fix=fix)
