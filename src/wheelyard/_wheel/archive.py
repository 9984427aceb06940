"""Reads wheel files safely, and writes them with a right ``RECORD``."""

import base64
import contextlib
import csv
import functools
import hashlib
import io
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from wheelyard._core.errors import WheelyardError
from wheelyard._wheel import packing
from wheelyard._wheel.packing import Member

MAX_MEMBERS = 500_000
MAX_UNPACKED = 16 * 10**9


class BadWheelError(WheelyardError):
    """A file cannot be read as a wheel."""

    def __init__(self, wheel: Path, cause: object) -> None:
        super().__init__(f"{wheel.name} is not a sound wheel: {cause}.", "build it again.")


@contextlib.contextmanager
def opened(wheel: Path) -> Iterator[zipfile.ZipFile]:
    """Open a wheel whose members are within the limits, and stay inside their folder."""
    try:
        with zipfile.ZipFile(wheel) as archive:
            listed = archive.infolist()
            if len(listed) > MAX_MEMBERS or sum(one.file_size for one in listed) > MAX_UNPACKED:
                raise ValueError(f"it has over {MAX_MEMBERS:,} members or {MAX_UNPACKED:,} bytes")
            seen = set()
            for name in archive.namelist():
                path = PurePosixPath(name)
                if path.is_absolute() or ".." in path.parts or "\\" in name or not path.parts:
                    raise ValueError(f"the member {name} leaves its folder")
                if path in seen:
                    raise ValueError(f"the name {name} is used twice")
                seen.add(path)
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise BadWheelError(wheel, error) from None
    except (FileExistsError, IsADirectoryError, NotADirectoryError):
        raise BadWheelError(wheel, "one name is both a file and a folder") from None


def unpack(wheel: Path, folder: Path) -> None:
    """Unpack as pip does: every member is a plain file, and keeps only its run bit."""
    with opened(wheel) as archive:
        for member in (one for one in archive.infolist() if not one.is_dir()):
            file = folder / member.filename
            file.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as packed, file.open("xb") as plain:
                shutil.copyfileobj(packed, plain, 1 << 20)
            file.chmod(0o755 if _runs(member) else 0o644)


def record_hash(path: Path, algorithm: str = "sha256") -> str:
    """Hash a file, and spell the hash as ``RECORD`` does."""
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, algorithm).digest()
    return f"{algorithm}={base64.urlsafe_b64encode(digest).decode().rstrip('=')}"


def pack(folder: Path, dist_info: str, wheel: Path, budget: int | None) -> None:
    """Pack ``folder``, with its metadata and then a new ``RECORD`` last."""
    record = f"{dist_info}/RECORD"
    found = {
        path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()
    }
    names = found.keys() - {record, f"{record}.jws", f"{record}.p7s"}
    ordered = sorted(names, key=lambda name: (name.startswith(f"{dist_info}/"), name))

    def listing() -> bytes:  # It is a member's job too, so the hashing runs beside the packing.
        rows = io.StringIO()
        lines = ((name, record_hash(found[name]), found[name].stat().st_size) for name in ordered)
        csv.writer(rows, lineterminator="\n").writerows([*lines, (record, "", "")])
        return rows.getvalue().encode()

    members = [
        Member(n, found[n].read_bytes, bool(found[n].stat().st_mode & 0o100)) for n in ordered
    ]
    packing.pack([*members, Member(record, listing)], wheel, budget)


def repack(wheel: Path, output: Path, budget: int | None) -> None:
    """Write the same members, in the same order, more tightly."""
    with opened(wheel) as archive:
        members = [
            Member(one.filename, functools.partial(archive.read, one), _runs(one))
            for one in archive.infolist()
        ]
        packing.pack(members, output, min(budget or MAX_UNPACKED, wheel.stat().st_size))


def _runs(member: zipfile.ZipInfo) -> bool:
    return bool(member.external_attr >> 16 & 0o111)
