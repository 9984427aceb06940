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

from wheelyard._core.errors import WheelyardError
from wheelyard._wheel import limits, packing
from wheelyard._wheel.packing import Member

ANY_EXECUTABLE_BIT = 0o111
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError)
_LOCAL_HEADER = struct.Struct("<26xHH")  # The lengths of the name and of the extra fields.
_CHUNK = 1 << 20
# A smaller member gains nothing from libdeflate, and a larger one takes too much memory.
_INFLATED_WHOLE = range(1 << 20, 500 * 10**6)
_IN_MEMORY = threading.Lock()


class BadWheelError(WheelyardError):
    """A file cannot be read as a wheel."""

    def __init__(
        self, wheel: Path, cause: object, member: str = "", fix: str = "build it again."
    ) -> None:
        super().__init__(f"{wheel.name} is not a sound wheel: {cause}.", fix)
        self.member = member


@contextlib.contextmanager
def opened(wheel: Path) -> Iterator[zipfile.ZipFile]:
    """Open a wheel whose members are within the limits, and stay inside their folder."""

    def refuse(violation: limits.Violation | None) -> None:
        if violation:
            raise BadWheelError(wheel, violation.cause, violation.member, violation.fix)

    with wheel.open("rb") as stream, _reporting_damage(wheel):
        refuse(limits.check_directory(stream))
        with zipfile.ZipFile(stream) as archive:
            refuse(limits.check_members(archive.infolist(), wheel.stat().st_size))
            yield archive


@contextlib.contextmanager
def _reporting_damage(wheel: Path, member: str = "") -> Iterator[None]:
    """Turn the many errors of a damaged ZIP file into one that names the wheel."""
    try:
        yield
    except _DAMAGE as error:
        raise BadWheelError(wheel, str(error) or "it is cut short", member) from None
    except (FileExistsError, IsADirectoryError, NotADirectoryError):
        raise BadWheelError(wheel, "one name is both a file and a folder", member) from None
    except OSError as error:
        if error.errno != errno.EINVAL:
            raise
        raise BadWheelError(wheel, "an offset or a name is impossible", member) from None


def mode_of(member: zipfile.ZipInfo) -> int:
    """Return a member's Unix mode, which is the upper half of its attributes."""
    return member.external_attr >> 16


def _is_executable(member: zipfile.ZipInfo) -> bool:
    return bool(mode_of(member) & ANY_EXECUTABLE_BIT)


def unpack(wheel: Path, folder: Path) -> None:
    """Unpack as pip does: every member is a plain file, and keeps only its executable bit."""
    made_folders: set[Path] = set()

    def write(archive: zipfile.ZipFile, members: list[zipfile.ZipInfo]) -> None:
        for member in members:
            file = folder / member.filename
            with _reporting_damage(wheel, member.filename):
                if file.parent not in made_folders:
                    file.parent.mkdir(parents=True, exist_ok=True)
                    made_folders.add(file.parent)
                with archive.open(member) as packed, file.open("xb") as plain:
                    if not _inflate_whole(wheel, member, plain):
                        shutil.copyfileobj(packed, plain, _CHUNK)
            file.chmod(0o755 if _is_executable(member) else 0o644)

    with opened(wheel) as archive, concurrent.futures.ThreadPoolExecutor(packing.THREADS) as pool:
        sizes = {member: member.file_size for member in archive.infolist() if not member.is_dir()}
        list(pool.map(functools.partial(write, archive), packing.batches(sizes)))


def _inflate_whole(wheel: Path, member: zipfile.ZipInfo, plain: IO[bytes]) -> bool:
    """Write a member with libdeflate if that is worth it, and say whether it was written.

    libdeflate is much faster than zlib, but cannot stream. So it takes one member at a time.
    """
    memory = member.file_size + member.compress_size
    if member.compress_type != zipfile.ZIP_DEFLATED or memory not in _INFLATED_WHOLE:
        return False
    if not _IN_MEMORY.acquire(blocking=False):
        return False
    try:
        data = deflate.deflate_decompress(packed_data(wheel, member), member.file_size)
        if deflate.crc32(data) != member.CRC:
            return False  # zipfile says what is wrong.
        plain.write(data)
        return True
    except deflate.DeflateError:
        return False
    finally:
        _IN_MEMORY.release()


def packed_data(wheel: Path, member: zipfile.ZipInfo) -> bytes:
    """Return a member's data as it is in the archive."""
    with wheel.open("rb") as stream:
        stream.seek(member.header_offset)
        name_size, extras_size = _LOCAL_HEADER.unpack(stream.read(_LOCAL_HEADER.size))
        stream.seek(name_size + extras_size, os.SEEK_CUR)
        return stream.read(member.compress_size)


def record_hash(path: Path, algorithm: str = "sha256") -> str:
    """Hash a file, and spell the hash as ``RECORD`` does."""
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, algorithm).digest()
    return f"{algorithm}={base64.urlsafe_b64encode(digest).decode().rstrip('=')}"


def pack(
    folder: Path,
    dist_info: str,
    wheel: Path,
    budget: int | None,
    level: int | None = None,
    head_start: packing.HeadStart | None = None,
) -> None:
    """Pack ``folder``, with its metadata and then a new ``RECORD`` last."""
    record = f"{dist_info}/RECORD"
    paths = {
        path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()
    }
    # A signature of the old RECORD would be wrong.
    names = paths.keys() - {record, f"{record}.jws", f"{record}.p7s"}
    ordered = sorted(names, key=lambda name: (name.startswith(f"{dist_info}/"), name))

    def make_record() -> bytes:
        """This runs as one member's job, so the hashing goes on beside the compression."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        for name in ordered:
            writer.writerow((name, record_hash(paths[name]), paths[name].stat().st_size))
        writer.writerow((record, "", ""))
        return text.getvalue().encode()

    member_of = head_start.member if head_start else packing.member_of
    members = [member_of(name, paths[name]) for name in ordered]
    packing.pack([*members, Member(record, make_record)], wheel, budget, level)


def repack(wheel: Path, output: Path, budget: int | None) -> None:
    """Write the same members, in the same order, more tightly."""
    with opened(wheel) as archive:
        members = [
            Member(member.filename, functools.partial(archive.read, member), _is_executable(member))
            for member in archive.infolist()
        ]
        packing.pack(members, output, min(budget or limits.MAX_UNPACKED, wheel.stat().st_size))


def metadata_of(wheel: Path) -> email.message.Message:
    """Read a wheel's METADATA without unpacking it."""
    text = raw_metadata_of(wheel).decode("utf-8-sig", "replace")
    with _reporting_damage(wheel):
        return email.message_from_string(text)


def raw_metadata_of(wheel: Path) -> bytes:
    """Return a wheel's METADATA, byte for byte."""
    data = info_file(wheel, "METADATA")
    if data is None:
        raise BadWheelError(wheel, "it has no METADATA")
    return data


def info_file(wheel: Path, name: str) -> bytes | None:
    """Read a file of the wheel's own ``.dist-info`` folder, without unpacking the wheel."""
    pattern = re.compile(rf"[^/]+\.dist-info/{re.escape(name)}")
    with opened(wheel) as archive:
        member = next(filter(pattern.fullmatch, archive.namelist()), None)
        return archive.read(member) if member else None
