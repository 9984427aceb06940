"""Writes tarballs, and unpacks any tarball without letting a member out of its folder."""

import contextlib
import gzip
import lzma
import posixpath
import stat
import sys
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import zstandard

from wheelyard._core import console, environment
from wheelyard._core.errors import WheelyardError

if TYPE_CHECKING or sys.version_info >= (3, 11, 4):
    import tarfile
else:  # Debian 12's Python has no extraction filters.
    from backports import tarfile

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_ZSTD_LARGEST_WINDOW = 1 << 31  # By default, zstd refuses what `zstd --long=31` has packed.


def pack(folder: Path, file: Path, level: int = 6) -> None:
    """Write the contents of ``folder`` as a ``.tar.gz``, or else a ``.tar.zst``.

    It names no user and no date.
    """
    with contextlib.ExitStack() as stack:
        progress = stack.enter_context(console.Progress("packing"))
        plain = stack.enter_context(file.open("wb"))
        stream: Any
        if file.suffix == ".gz":
            stream = gzip.GzipFile("", "wb", level, plain, mtime=0)
        else:
            stream = zstandard.ZstdCompressor(level=level, threads=-1).stream_writer(plain)
        stack.enter_context(stream)
        archive = stack.enter_context(tarfile.open(fileobj=stream, mode="w|", bufsize=1 << 20))

        def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
            progress.tick()
            member.uid = member.gid = 0
            member.uname = member.gname = ""
            member.mode = 0o755 if member.mode & stat.S_IXUSR else 0o644
            member.mtime = environment.source_date_epoch()
            return member

        for child in sorted(folder.iterdir()):
            archive.add(child, child.name, filter=anonymous)


def unpack(file: Path, folder: Path, *, is_root: bool = False) -> None:
    """Unpack a tarball that is plain, or packed with gzip, bzip2, xz or zstd.

    With ``is_root``, absolute links start from ``folder``, and so become relative.
    """
    try:
        with contextlib.ExitStack() as stack:
            progress = stack.enter_context(console.Progress("unpacking"))
            stream = stack.enter_context(file.open("rb"))
            if stream.peek(len(_ZSTD_MAGIC)).startswith(_ZSTD_MAGIC):
                decompressor = zstandard.ZstdDecompressor(max_window_size=_ZSTD_LARGEST_WINDOW)
                plain = decompressor.stream_reader(stream, read_across_frames=True)
                archive = stack.enter_context(tarfile.open(fileobj=plain, mode="r|"))
            else:
                archive = stack.enter_context(tarfile.open(fileobj=stream, mode="r|*"))

            def safe(member: tarfile.TarInfo, destination: str) -> tarfile.TarInfo | None:
                progress.tick()
                if is_root and member.issym() and member.linkname.startswith("/"):
                    start = posixpath.dirname(f"/{member.name}")
                    member.linkname = posixpath.relpath(member.linkname, start)
                return tarfile.data_filter(member, destination)

            archive.extractall(folder, filter=safe)
    except (tarfile.TarError, zstandard.ZstdError, lzma.LZMAError, zlib.error, EOFError) as error:
        raise WheelyardError(f"The archive cannot be unpacked safely: {error}.") from None
