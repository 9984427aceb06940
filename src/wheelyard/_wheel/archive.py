"""Reads wheel files safely, and writes them with a right ``RECORD``."""

import base64
import concurrent.futures
import contextlib
import csv
import email
import email.message
import errno
import functools
import hashlib
import io
import os
import re
import shutil
import struct
import threading
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import deflate

from wheelyard._util.errors import WheelyardError
from wheelyard._wheel import packing
from wheelyard._wheel.packing import Member

MAX_MEMBERS = 500_000
MAX_UNPACKED = 16 * 10**9
MAX_RATIO, _RATIO_COUNTS_FROM = 200, 256 * 10**6
MAX_NAME = 1024
_MAX_METADATA = 128 * 10**6
_READ_WHOLE = tuple(
    f".dist-info/{name}" for name in ("METADATA", "WHEEL", "RECORD", "entry_points.txt")
)
_WHOLE = 1 << 20, 500 * 10**6
_IN_MEMORY = threading.Lock()


class BadWheelError(WheelyardError):
    """A file cannot be read as a wheel."""

    def __init__(self, wheel: Path, cause: object, member: str = "") -> None:
        super().__init__(f"{wheel.name} is not a sound wheel: {cause}.", "build it again.")
        self.member = member


@contextlib.contextmanager
def opened(wheel: Path) -> Iterator[zipfile.ZipFile]:
    """Open a wheel whose members are within the limits, and stay inside their folder."""
    with wheel.open("rb") as stream, _blamed(wheel), zipfile.ZipFile(stream) as archive:
        listed, size = archive.infolist(), wheel.stat().st_size
        unpacked = sum(one.file_size for one in listed)
        if len(listed) > MAX_MEMBERS or unpacked > MAX_UNPACKED:
            raise ValueError(f"it has over {MAX_MEMBERS:,} members or {MAX_UNPACKED:,} bytes")
        if unpacked > max(_RATIO_COUNTS_FROM, MAX_RATIO * size):
            raise ValueError(f"it unpacks to over {MAX_RATIO} times its size")
        seen: set[str] = set()
        for member in listed:
            if objection := _objection(member, seen):
                raise BadWheelError(wheel, f"{member.filename} {objection}", member.filename)
        yield archive


def _objection(member: zipfile.ZipInfo, seen: set[str]) -> str:
    name = member.filename.removesuffix("/")
    parts = name.split("/")
    if ".." in parts or "\\" in name or not parts[0] or name[1:2] == ":":
        return "leaves its folder"
    if "" in parts or "." in parts:
        return "has an empty or '.' part in its name"
    if len(name) > MAX_NAME or max(map(len, map(os.fsencode, parts))) > 255:
        return "has too long a name"
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Those unpack without a bound, and PyPI refuses them.
        method = {zipfile.ZIP_BZIP2: "bzip2", zipfile.ZIP_LZMA: "lzma"}.get(member.compress_type)
        return f"has a compression method other than deflate ({method or member.compress_type})"
    if member.file_size > _MAX_METADATA and name.endswith(_READ_WHOLE):
        return f"has over {_MAX_METADATA:,} bytes"
    if name in seen:
        return "is a duplicate: it is stored twice"
    seen.add(name)
    return ""


@contextlib.contextmanager
def _blamed(wheel: Path, member: str = "") -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        RuntimeError,
        OverflowError,
    ) as error:
        raise BadWheelError(wheel, str(error) or "it is cut short", member) from None
    except (FileExistsError, IsADirectoryError, NotADirectoryError):
        raise BadWheelError(wheel, "one name is both a file and a folder", member) from None
    except OSError as error:
        if error.errno != errno.EINVAL:
            raise
        raise BadWheelError(wheel, "an offset or a name is impossible", member) from None


def unpack(wheel: Path, folder: Path) -> None:
    """Unpack as pip does: every member is a plain file, and keeps only its run bit."""
    with opened(wheel) as archive:

        def write(members: list[zipfile.ZipInfo]) -> None:
            for member in members:
                file = folder / member.filename
                with _blamed(wheel, member.filename):
                    if file.parent not in made:
                        file.parent.mkdir(parents=True, exist_ok=True)
                        made.add(file.parent)
                    with archive.open(member) as packed, file.open("xb") as plain:
                        if not _inflate_whole(wheel, member, plain):
                            shutil.copyfileobj(packed, plain, 1 << 20)
                file.chmod(0o755 if _runs(member) else 0o644)

        made: set[Path] = set()
        sizes = {one: one.file_size for one in archive.infolist() if not one.is_dir()}
        with concurrent.futures.ThreadPoolExecutor(packing.THREADS) as pool:
            list(pool.map(write, packing.shares(sizes)))


def _inflate_whole(wheel: Path, member: zipfile.ZipInfo, plain: IO[bytes]) -> bool:
    """libdeflate is much faster than zlib, but cannot stream. So it takes one at a time."""
    fits = _WHOLE[0] < member.file_size + member.compress_size < _WHOLE[1]
    if not (fits and member.compress_type and _IN_MEMORY.acquire(blocking=False)):
        return False
    try:
        with wheel.open("rb") as stream:
            stream.seek(member.header_offset + 26)
            stream.seek(sum(struct.unpack("<HH", stream.read(4))), os.SEEK_CUR)
            data = deflate.deflate_decompress(stream.read(member.compress_size), member.file_size)
        return bool(deflate.crc32(data) == member.CRC and plain.write(data))
    except deflate.DeflateError:
        return False  # zipfile says what is wrong.
    finally:
        _IN_MEMORY.release()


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


def metadata_of(wheel: Path) -> email.message.Message:
    """Read a wheel's METADATA without unpacking it."""
    with opened(wheel) as archive:
        for name in archive.namelist():
            if re.fullmatch(r"[^/]+\.dist-info/METADATA", name):
                return email.message_from_string(archive.read(name).decode("utf-8-sig", "replace"))
    raise BadWheelError(wheel, "it has no METADATA")
