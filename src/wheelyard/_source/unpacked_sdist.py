"""A project that was unpacked from an sdist. The list of what came with it replaces a commit.

The list is read from the archive, if that lies beside the folder, or else from the record that
`init` made. With neither, no file is known to have come with the sdist.
"""

import contextlib
import email
import functools
import hashlib
import os
import tarfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from packaging.utils import canonicalize_name

from wheelyard._core import console, files
from wheelyard._core.context import Context
from wheelyard._source import our_table
from wheelyard._source.history import read_history
from wheelyard._source.own_output import is_tool_output

RECORD = "env/wheelyard-sdist.json"
_FORMAT = 1
_PKG_INFO = "PKG-INFO"
_PYPROJECT = "pyproject.toml"
_NO_FILE = ""
_GONE = "gone"  # In place of the digest of a file that is known only by its name.
# A backend writes some files, such as a `_version.py`, shortly after PKG-INFO.
_PACKING_SECONDS = 600
_SAME_MOMENT = 1.0  # Seconds. Some file systems keep times no more exactly.


@dataclass(frozen=True)
class UnpackedSdist:
    """An sdist's files, by their names below ``top``."""

    top: Path
    digests: Mapping[str, str]
    # Hidden files that `init` found, such as `.env`. One keeps its old time when it is moved here.
    doubtful: Sequence[str] = ()

    def has(self, path: Path) -> bool:
        """Say whether a file of that name came with the sdist."""
        return self._name(path) in self.digests

    def is_doubtful(self, path: Path) -> bool:
        return self._name(path) in self.doubtful

    def brought(self, path: Path) -> bool:
        """Say whether a file is as it came, apart from our table in ``pyproject.toml``."""
        name = self._name(path)
        if name == _PYPROJECT and name not in self.digests:  # `init` made it.
            return _digest_of_file(self.top, name) == our_table.digest_without("")
        return name in self.digests and _digest_of_file(self.top, name) == self.digests[name]

    def deleted(self) -> list[Path]:
        paths = [self.top / name for name in self.digests]
        return [path for path in paths if not os.path.lexists(path)]

    def _name(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.top)).as_posix()


def find(root: Path, folder: Path) -> UnpackedSdist | None:
    """Return the sdist that ``folder``, or the config's folder ``root``, was unpacked from."""
    for top in (folder, root):
        if (top / _PKG_INFO).is_file():
            return _from_archive(top) or _from_record(top)
    return None


def remember(context: Context) -> None:
    """Record the files of the unpacked sdist at the context's root, if that is one.

    An earlier record stays, or a second `init` would approve the edits since the first.
    """
    top = context.root.resolve()
    if not (top / _PKG_INFO).is_file() or read_history(context, top) or _from_record(top):
        return
    sdist = _from_archive(top) or _from_folder(context, top)
    fields = {"files": sdist.digests, "doubtful": sdist.doubtful}
    files.write_record(top / RECORD, _FORMAT, fields)
    console.result(f"wrote {RECORD}, the list of this sdist's {len(sdist.digests)} files")


def _from_record(top: Path) -> UnpackedSdist | None:
    record = files.read_record(top / RECORD, _FORMAT) or {}
    digests, doubtful = record.get("files"), record.get("doubtful")
    if not (isinstance(digests, dict) and isinstance(doubtful, list)):
        return None
    sdist = UnpackedSdist(top, digests, doubtful)
    # An sdist may have been packed with the record of the one that it was made from.
    return sdist if sdist.brought(top / _PKG_INFO) else None


def _from_archive(top: Path) -> UnpackedSdist | None:
    """Find the archive by its PKG-INFO, since both it and the folder may have been renamed."""
    metadata = email.message_from_bytes((top / _PKG_INFO).read_bytes())
    stem = canonicalize_name(f"{metadata['Name']}-{metadata['Version']}")
    for archive in sorted([*top.parent.glob("*.tar.gz"), *top.parent.glob("*.tgz")]):
        # The folder may hold any download, even one that is cut short.
        with contextlib.suppress(OSError, EOFError, KeyError, tarfile.TarError, zlib.error):
            sdist = UnpackedSdist(top, _read_archive(archive, archive.stat().st_mtime_ns, stem))
            if sdist.brought(top / _PKG_INFO):
                return sdist
    return None


@functools.cache  # A run lists the project several times.
def _read_archive(archive: Path, _modified: int, stem: str) -> Mapping[str, str]:
    """Digest an archive's files. It stops at once in one whose folder is not ``stem``."""
    digests = {}
    with tarfile.open(archive) as opened:
        for member in opened:
            parts = PurePosixPath(member.name).parts
            if parts and canonicalize_name(parts[0]) != stem:
                return {}
            name = "/".join(parts[1:])
            if member.issym():
                digests[name] = f"link {member.linkname}"
            elif stream := opened.extractfile(member):
                digests[name] = _digest(name, stream.read())
    return digests


def _from_folder(context: Context, top: Path) -> UnpackedSdist:
    """Work out from the folder alone which files came with the sdist.

    A file counts if setuptools' `SOURCES.txt` lists it, where there is one, and if it is no newer
    than the packing. With a PKG-INFO from 12:00 that was unpacked the next day:

        _version.py    12:01            came with it
        src/ops.cpp    the next day     was edited here, so it is left out
        .env           last year        is doubtful, unless `SOURCES.txt` settles it
    """
    listed = _sources_txt(top)
    newest = _newest_time(top)
    digests = dict.fromkeys(listed or (), _GONE)
    doubtful = []
    for name in _names(context, top):
        path = top / name
        # setuptools adds these two to what it lists.
        is_listed = listed is None or name in listed or name in (_PKG_INFO, "setup.cfg")
        if not is_listed or path.lstat().st_mtime > newest:
            continue
        digests[name] = _digest_of_file(top, name)
        if listed is None and any(part.startswith(".") for part in name.split("/")):
            doubtful.append(name)
    return UnpackedSdist(top, digests, doubtful)


def _sources_txt(top: Path) -> set[str] | None:
    """Return the names that setuptools packed, if it made this sdist and its list is as it came."""
    metadata = (top / _PKG_INFO).read_bytes()
    for listing in (*top.glob("*.egg-info/SOURCES.txt"), *top.glob("*/*.egg-info/SOURCES.txt")):
        own = listing.with_name(_PKG_INFO)
        is_as_it_came = listing.stat().st_mtime <= _newest_time(top)
        if is_as_it_came and own.is_file() and own.read_bytes() == metadata:
            names = listing.read_text("utf-8", "surrogateescape").splitlines()
            # It can name sources outside the project, which no sdist holds.
            return {name for name in names if name and not name.startswith(("/", "../"))}
    return None


def _newest_time(top: Path) -> float:
    """Return the time after which a file was surely written here, and not by the backend."""
    times = (top / _PKG_INFO).stat()
    packed_by = times.st_mtime + _PACKING_SECONDS
    kept_times = times.st_ctime - times.st_mtime > _SAME_MOMENT  # A plain `cp -r` keeps none.
    return min(packed_by, times.st_ctime) if kept_times else packed_by


def _names(context: Context, top: Path) -> Iterator[str]:
    for path in sorted(top.rglob("*")):
        is_file = path.is_symlink() or path.is_file()
        name = path.relative_to(top)
        if is_file and ".git" not in name.parts and not is_tool_output(context, top, path):
            yield name.as_posix()


def _digest_of_file(top: Path, name: str) -> str:
    path = top / name
    if path.is_symlink():
        return f"link {path.readlink().as_posix()}"
    return _digest(name, path.read_bytes()) if path.is_file() else _NO_FILE


def _digest(name: str, contents: bytes) -> str:
    if name == _PYPROJECT:
        with contextlib.suppress(ValueError):  # The config's reader reports a broken one.
            return our_table.digest_without(contents.decode("utf-8-sig"))
    return hashlib.sha256(contents).hexdigest()
