"""Finds the data files from which a package's code may read the names of its binaries."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePosixPath

from wheelyard._split.path_values import LIBRARY_ENDING, Value, folder_of

_WORD = re.compile(rb"[\w.+*-]+")
_LIBRARY_PATTERN = re.compile(rb"\*[\w+-]*\.(so|dylib|dll)\b")


def names_in(
    data: Iterable[tuple[str, bytes]], binaries: Collection[str]
) -> Iterator[tuple[str, Value]]:
    """Yield each file that has a binary's name, its stem or a pattern for it, with those words."""
    stems = {LIBRARY_ENDING.sub("", PurePosixPath(binary.lower()).name) for binary in binaries}
    signs = [stem.encode(errors="surrogateescape") for stem in stems]
    for file, contents in data:
        text = contents.lower()
        present = [sign for sign in signs if sign in text]
        if not (present or _LIBRARY_PATTERN.search(text)):
            continue
        words = {
            word.decode()
            for word in set(_WORD.findall(text))
            if word.startswith(tuple(present)) or b"*" in word
        }
        if names := frozenset(word for word in words if _may_name(word, file, binaries)):
            yield file, Value(texts=names)


def _may_name(word: str, file: str, binaries: Collection[str]) -> bool:
    path = Value(texts=frozenset([word])) | folder_of(file)
    return any(map(path.may_be, binaries))
