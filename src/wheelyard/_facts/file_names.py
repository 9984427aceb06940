"""Answers "may anything ask for this file by its name?", apart from the binaries that link it.

It errs towards yes. Linux's repair also reads instructions, so it has a finer answer of its own.
"""

import functools
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from wheelyard._binary.formats import Binary
from wheelyard._facts.lookups import HEADERS
from wheelyard._wheel.unpacked import UnpackedWheel

_Binary = TypeVar("_Binary", bound=Binary)
_FOR_OTHER_BUILDS = (*HEADERS, ".o", ".obj", ".a", ".lib", ".cmake", ".pc")
_CHECKSUMS = (".hmac", ".chk", ".md5", ".sha1", ".sha256", ".sha512", ".sig", ".asc")
# These name a library to a reader, and to no loader.
_PROSE = re.compile(r"(?i).*\.(md|rst)|(licen[cs]e|copying|notice|readme)[\w-]*(\.txt)?")
_PYTHON_COMMENT = re.compile(rb"(?m)^[ \t]*# .*")
_START_OF_TEXT = 1024  # A file with a zero byte this early is no text.
_WORD_STARTS = rb"(?<![\w-])"
_PLACEHOLDER = rb"[.-]?(?:[%{$*?\[]|(?<=[.-])[\"'\0])"  # What follows a stem in "libx.%d.dylib".


class FileNames(Generic[_Binary]):
    """The names in a wheel's text files and binaries. Case is ignored, as file systems may.

    ``strings_of`` returns a binary's data, without the tables that name what it links.
    ``ignored`` are files whose names the caller will correct itself.
    """

    def __init__(
        self,
        tree: UnpackedWheel,
        binaries: Sequence[_Binary],
        strings_of: Callable[[_Binary], bytes],
        ignored: Collection[Path] = (),
    ) -> None:
        files = (file for file in tree.files() if file not in ignored)
        self._files = [file for file in files if not file.is_relative_to(tree.dist_info)]
        self._binaries = binaries
        self._strings_of = strings_of

    @functools.cached_property
    def is_linked_against(self) -> bool:
        """Say whether the wheel ships what others need to build against its libraries."""
        return any(file.suffix in _FOR_OTHER_BUILDS for file in self._files)

    def spells(self, name: str, *, beside: Path | None = None) -> bool:
        """Say whether a whole name is anywhere, or only in the files of the folder ``beside``."""
        forms = (_bytes(name), name.lower().encode("utf-16-le", "replace"))
        texts = (text for file, text in self._texts.items() if beside in (None, file.parent))
        return any(form in text for text in texts for form in forms)

    def may_complete(self, name: str) -> bool:
        """Say whether code has a part of a name, to which it may add the rest.

        ``"libx"`` or ``"x"`` may become ``libx.dylib``. It takes a pattern or an open end, such
        as ``f"libx.{version}.dylib"`` or ``"libx."``, to make ``libx.1.dylib``.
        """
        stem, *endings = _bytes(name).split(b".")
        short = stem.removeprefix(b"lib")
        start = rb"%b(?:lib|-l)?%b" % (_WORD_STARTS, re.escape(short))
        patterns = [start + rb"(?:\.\w+)*" + _PLACEHOLDER]
        if len(endings) <= 1:
            patterns.append(start + rb"[\"'\0]")
        found = re.compile(b"|".join(patterns))
        return any(short in text and found.search(text) for text in self._texts.values())

    @functools.cached_property
    def _texts(self) -> dict[Path, bytes]:
        texts = {binary.path: self._strings_of(binary).lower() for binary in self._binaries}
        for file in self._files:
            if file not in texts and _is_text(file) and not _PROSE.fullmatch(file.name):
                text = file.read_bytes().lower()
                texts[file] = _PYTHON_COMMENT.sub(b"", text) if file.suffix == ".py" else text
        return texts


def checksum_of(binary: Binary) -> Path | None:
    """Return the file beside a binary that vouches for its bytes, such as ``.libx.so.hmac``."""
    name = binary.path.name
    for base in (name, f".{name}", name.partition(".")[0]):
        for suffix in _CHECKSUMS:
            if (file := binary.path.with_name(base + suffix)).is_file():
                return file
    return None


def _is_text(file: Path) -> bool:
    with file.open("rb") as stream:
        return file.suffix == ".pyc" or b"\0" not in stream.read(_START_OF_TEXT)


def _bytes(name: str) -> bytes:
    return name.encode(errors="surrogateescape").lower()
