"""Reads what a wheel gives its users, from its ZIP directory and its metadata."""

import collections
import configparser
import email
import email.message
import io
import posixpath
import re
import stat
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._compare import names, packages
from wheelyard._compare.packages import ModuleLayout
from wheelyard._remote.published import PublishedFile
from wheelyard._wheel import archive, limits, split_record
from wheelyard._wheel.archive import BadWheelError
from wheelyard._wheel.split_record import SplitRecord

_SMALLEST_PROGRAM = 4096
_LARGEST_TEXT = 4096  # Of a .pth file, or an `__init__.py` that only marks a package.
_MOST_PROGRAMS = 20  # A suffix that more files share is that of a kind of data.
# Files with no suffix that are not worth a request: C++ headers, LICENSE, Makefile and the like.
_TEXT = re.compile(r"(^|/)(include/|[A-Z][A-Z_\d-]+$|[A-Z]\w+file$|\.[^/]+$)|\.dist-info/")
_SCRIPT = re.compile(r"[^/]+\.data/(scripts|data/(bin|Scripts))/[^/]+")
_OWN_RECORD = re.compile(r"[^/]+\.dist-info/(sboms/)?wheelyard[.-][\w.]*json")
_PACKED_DATE = (1980, 1, 1, 0, 0, 0)
_PACKED_MODES = (stat.S_IFREG | 0o644, stat.S_IFREG | 0o755)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, configparser.Error)

# Whether a file is a program, by its checksum and size. A release's wheels share most files.
_probed: dict[tuple[int, int], bool] = {}
_texts: dict[tuple[int, int], str] = {}


@dataclass(frozen=True)
class Contents:
    """What one wheel holds. ``binaries`` maps each program and library to its unpacked size."""

    size: int
    layout: ModuleLayout
    scripts: frozenset[str]
    binaries: Mapping[str, int]
    static_libraries: frozenset[str]
    metadata: email.message.Message
    split: SplitRecord
    is_by_wheelyard: bool

    @property
    def packages(self) -> frozenset[str]:
        """The top-level names that can be imported."""
        return self.layout.top_names

    @property
    def own_binaries(self) -> list[str]:
        """The paths of the binaries that are the project's own work."""
        return [path for path in self.binaries if not names.is_bundled(path)]


def read(file: PublishedFile) -> Contents:
    """Read a wheel. Only a few small files, and the start of possible programs, are fetched."""
    wheel = Path(file.name)
    try:
        with file.open() as stream:
            size = stream.seek(0, io.SEEK_END)
            if violation := limits.check_directory(stream):
                raise BadWheelError(wheel, violation.cause)
            with zipfile.ZipFile(stream) as zipped:
                return _Reader(wheel, zipped, size).contents()
    except _DAMAGE as error:
        raise BadWheelError(wheel, str(error) or "it is cut short") from None


class _Reader:
    def __init__(self, wheel: Path, zipped: zipfile.ZipFile, size: int) -> None:
        self._wheel = wheel
        self._zipped = zipped
        self._size = size
        self._files = [member for member in zipped.infolist() if not member.is_dir()]
        self._suffixes = collections.Counter(_suffix(member.filename) for member in self._files)

    def contents(self) -> Contents:
        # Some old wheels from Windows have backslashes, which installers there accept.
        paths = {member.filename.replace("\\", "/"): member for member in self._files}
        metadata = self._dist_info("METADATA")
        if metadata is None:
            raise BadWheelError(self._wheel, "it has no METADATA")
        record = self._dist_info(split_record.FILE)
        split = split_record.parse(self._wheel, record) if record else SplitRecord()
        # A file that has moved to a companion is still this wheel's.
        binaries = dict.fromkeys(split.moved, 0)
        for path, member in paths.items():
            if path not in binaries and self._is_binary(path, member):
                binaries[path] = member.file_size
        scripts = [posixpath.basename(path) for path in paths if _SCRIPT.fullmatch(path)]
        scripts = [name for name in scripts if not names.is_library(name)]
        return Contents(
            self._size,
            packages.layout_of([*paths, *split.moved], lambda path: self._text(paths.get(path))),
            frozenset([*scripts, *self._entry_points()]),
            binaries,
            frozenset(filter(names.is_static_library, [*paths, *split.moved])),
            email.message_from_string(metadata.decode("utf-8-sig", "replace")),
            split,
            is_by_wheelyard(self._zipped.infolist()),
        )

    def _dist_info(self, name: str) -> bytes | None:
        for member in self._files:
            if re.fullmatch(rf"[^/]+\.dist-info/{re.escape(name)}", member.filename):
                if violation := limits.check_members([member], self._size):
                    raise BadWheelError(self._wheel, violation.cause)
                return self._zipped.read(member)
        return None

    def _text(self, member: zipfile.ZipInfo | None) -> str | None:
        if member is None or member.file_size > _LARGEST_TEXT:
            return None
        identity = (member.CRC, member.file_size)
        if member.file_size and identity not in _texts:
            with self._zipped.open(member) as stream:
                _texts[identity] = stream.read(_LARGEST_TEXT).decode("utf-8-sig", "replace")
        return _texts.get(identity, "")

    def _entry_points(self) -> list[str]:
        parser = configparser.ConfigParser(delimiters="=", interpolation=None, strict=False)
        parser.optionxform = str  # type: ignore[assignment,method-assign]  # It keeps the case.
        parser.read_string((self._dist_info("entry_points.txt") or b"").decode("utf-8-sig"))
        groups = [group for group in ("console_scripts", "gui_scripts") if group in parser]
        return [name for group in groups for name in parser[group]]

    def _is_binary(self, path: str, member: zipfile.ZipInfo) -> bool:
        """Say whether a member is a library or a program.

        A library is known by its name. A program may have any name, so its first bytes decide.
        Reading those may cost a request, so members that are plainly data are not read.
        """
        folder, name = posixpath.split(path)
        if names.is_library(name) or name.lower().endswith(".exe"):
            return True
        if name.endswith(split_record.MOVED_SUFFIX):
            return False  # It counts under its old name, in the wheel that it came from.
        is_in_bin = posixpath.basename(folder) in ("bin", "scripts")
        suffix = _suffix(name)
        is_common = "." in names.stem(name) and self._suffixes[suffix] > _MOST_PROGRAMS
        is_data = is_common or suffix in names.DATA_SUFFIXES
        # The mode is no help: wheels lose the executable bit, or have it on every file.
        is_plain = is_data or member.file_size < _SMALLEST_PROGRAM or _TEXT.search(path)
        if is_plain and not is_in_bin:
            return False
        identity = (member.CRC, member.file_size)
        if identity not in _probed:
            magics = formats.magics()
            with self._zipped.open(member) as stream:
                _probed[identity] = stream.read(max(map(len, magics))).startswith(magics)
        return _probed[identity]


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower().removeprefix(".")


def is_by_wheelyard(members: Sequence[zipfile.ZipInfo]) -> bool:
    """Say whether wheelyard packed a wheel.

    A wheel that bundles anything holds a record of wheelyard's. Any other must have the order,
    dates, modes and compression that ``archive.pack`` has always written. In doubt a wheel counts
    as another tool's, since more kinds of loss then stop an upload.
    """
    paths = [member.filename for member in members]
    if any(map(_OWN_RECORD.fullmatch, paths)):
        return True
    *others, last = paths
    dist_info = last.removesuffix("RECORD")
    is_in_order = others == sorted(others, key=lambda path: (path.startswith(dist_info), path))
    return last.endswith(".dist-info/RECORD") and is_in_order and all(map(_is_packed, members))


def _is_packed(member: zipfile.ZipInfo) -> bool:
    """Say whether a member is packed as wheelyard would. Others deflate even one that grows."""
    is_stored = member.compress_type == zipfile.ZIP_STORED
    return (
        member.date_time == _PACKED_DATE
        and archive.mode_of(member) in _PACKED_MODES
        and (is_stored or member.compress_size < member.file_size)
    )
