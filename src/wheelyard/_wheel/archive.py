"""Unpacks a wheel safely, and packs one so that equal contents give equal bytes."""

import base64
import collections
import concurrent.futures
import csv
import hashlib
import io
import os
import shutil
import stat
import time
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import deflate

from wheelyard._core import environment, files
from wheelyard._core.errors import WheelyardError

MAX_MEMBERS = 500_000
MAX_UNPACKED = 16 * 10**9
_LEVEL = 6
_ZIP_TROUBLE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError)


class BadWheelError(WheelyardError):
    """A file cannot be read as a wheel."""

    def __init__(self, wheel: Path, cause: object) -> None:
        super().__init__(f"{wheel.name} is not a sound wheel: {cause}.", "build it again.")


def members(wheel: Path) -> list[zipfile.ZipInfo]:
    """List a wheel's files, without its folders."""
    try:
        with zipfile.ZipFile(wheel) as archive:
            return [member for member in archive.infolist() if not member.is_dir()]
    except _ZIP_TROUBLE as error:
        raise BadWheelError(wheel, error) from None


def unpack(wheel: Path, folder: Path) -> None:
    """Unpack as pip does: every member is a plain file, and keeps only its run bit."""
    listed = members(wheel)
    if len(listed) > MAX_MEMBERS or sum(member.file_size for member in listed) > MAX_UNPACKED:
        raise BadWheelError(wheel, f"it has over {MAX_MEMBERS} members or {MAX_UNPACKED} bytes")
    try:
        with zipfile.ZipFile(wheel) as archive:
            for member in listed:
                name = PurePosixPath(member.filename)
                if name.is_absolute() or ".." in name.parts or "\\" in member.filename:
                    raise BadWheelError(wheel, f"the member {member.filename} leaves its folder")
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as packed, (folder / name).open("xb") as plain:
                    shutil.copyfileobj(packed, plain, 1 << 20)
                (folder / name).chmod(0o755 if member.external_attr >> 16 & 0o111 else 0o644)
    except FileExistsError:
        raise BadWheelError(wheel, f"the name {member.filename} is used twice") from None
    except _ZIP_TROUBLE as error:
        raise BadWheelError(wheel, error) from None


def record_hash(digest: "hashlib._Hash") -> str:
    """Spell a hash as ``RECORD`` does."""
    return f"{digest.name}={base64.urlsafe_b64encode(digest.digest()).decode().rstrip('=')}"


def pack(folder: Path, dist_info: str, wheel: Path) -> None:
    """Pack ``folder`` with libdeflate, in parallel, with a new ``RECORD`` last."""
    record = f"{dist_info}/RECORD"
    found = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    names = sorted(
        (name for name in found if name not in (record, f"{record}.jws", f"{record}.p7s")),
        key=lambda name: (name.startswith(f"{dist_info}/"), name),
    )
    rows = io.StringIO()
    writer = csv.writer(rows, lineterminator="\n")
    with files.replacing(wheel) as partial, zipfile.ZipFile(partial, "w") as archive:
        for member, packed, digest in _compressed(folder, names):
            _append(archive, member, packed)
            writer.writerow([member.filename, digest, member.file_size])
        writer.writerow([record, "", ""])
        _append(archive, *_compress(record, rows.getvalue().encode(), runs=False)[:2])


def _compressed(folder: Path, names: list[str]) -> Iterator[tuple[zipfile.ZipInfo, bytes, str]]:
    """Yield the members in order. Only a few are in memory at a time."""

    def work(name: str) -> tuple[zipfile.ZipInfo, bytes, str]:
        path = folder / name
        return _compress(name, path.read_bytes(), runs=bool(path.stat().st_mode & 0o100))

    workers = min(os.cpu_count() or 1, 8)
    with concurrent.futures.ThreadPoolExecutor(workers) as pool:
        running = collections.deque(pool.submit(work, name) for name in names[: workers * 2])
        for name in names[workers * 2 :]:
            yield running.popleft().result()
            running.append(pool.submit(work, name))
        yield from (future.result() for future in running)


def _compress(name: str, data: bytes, *, runs: bool) -> tuple[zipfile.ZipInfo, bytes, str]:
    packed = bytes(deflate.deflate_compress(data, _LEVEL))
    member = zipfile.ZipInfo(name, time.gmtime(environment.source_date_epoch())[:6])
    member.create_system = 3  # Unix, so that installers read the mode.
    member.external_attr = (stat.S_IFREG | (0o755 if runs else 0o644)) << 16
    member.compress_type = zipfile.ZIP_DEFLATED
    member.file_size, member.compress_size, member.CRC = len(data), len(packed), deflate.crc32(data)
    return member, packed, record_hash(hashlib.sha256(data))


def _append(archive: zipfile.ZipFile, member: zipfile.ZipInfo, packed: bytes) -> None:
    """Add data that is already compressed, for which ``zipfile`` has no method."""
    assert archive.fp is not None
    member.header_offset = archive.fp.tell()
    archive.fp.write(member.FileHeader())
    archive.fp.write(packed)
    archive.filelist.append(member)
    archive.start_dir = archive.fp.tell()
