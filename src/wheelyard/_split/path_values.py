"""What is known of a path in Python code that is not run: the texts that went into it."""

import fnmatch
import functools
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePosixPath

_PLACEHOLDER = re.compile(r"%\w|\{\w*\}")
_LETTER = re.compile("[A-Za-z]")
_FILE_TEXT = re.compile(r"[\w.+*?/\\%{}=:-]+")
COPYING_COMMANDS = {
    *("cp", "install", "rsync", "scp", "tar", "push", "cat", "objcopy"),
    *("ln", "mv", "dd", "zip", "patchelf"),
    *("ditto", "lipo", "codesign", "install_name_tool", "xcopy", "robocopy"),
}
PRELOADING = re.compile(r"LD_PRELOAD|LD_AUDIT|DYLD_INSERT_LIBRARIES")
LIBRARY_ENDING = re.compile(r"\.(so|dylib$|dll$|pyd$).*")


@dataclass(frozen=True)
class Value:
    """What went into an expression. ``starts`` are the folders of the wheel that it starts from."""

    texts: frozenset[str] = frozenset()
    starts: frozenset[PurePosixPath] = frozenset()
    is_resolved: bool = False  # Symbolic links in it were followed.
    is_listed: bool = False  # It may be any file in a folder.
    is_archive: bool = False  # It is no path, but an open ZipFile or TarFile.

    def __or__(self, other: "Value") -> "Value":
        if self is other or other is NOTHING:
            return self
        if self is NOTHING:
            return other
        return Value(
            self.texts | other.texts,
            self.starts | other.starts,
            self.is_resolved or other.is_resolved,
            self.is_listed or other.is_listed,
            self.is_archive or other.is_archive,
        )

    def may_be(self, member: str) -> bool:
        """Say whether this may be the path of a file in the wheel.

        Each of these may be ``demo/lib/librt.so``, where ``HERE`` starts in ``demo``:

            "librt.so"                  it has the file's name
            HERE / ("librt" + ending)   it starts in the wheel, and has the name's stem
            HERE / f"lib{name}.so"      it starts in the wheel, and has a pattern that fits
            os.listdir(HERE / "lib")    it lists a folder above the file
        """
        path = PurePosixPath(member.lower())
        names = {_last_step(text) for text in self.texts} - {"", ".", ".."}
        if path.name in names or (self.starts and LIBRARY_ENDING.sub("", path.name) in names):
            return True
        if not self.starts:
            return False
        patterns = [name for name in names if "*" in name and _LETTER.search(name)]
        if any(fnmatch.fnmatchcase(path.name, pattern) for pattern in patterns):
            return True
        if patterns or not self.is_listed:
            return False
        if names:
            return not names.isdisjoint(path.parent.parts)
        return any(PurePosixPath(member).is_relative_to(start) for start in self.starts)

    def has_pattern_for(self, file_name: str) -> bool:
        patterns = [_last_step(text) for text in self.texts if "*" in text]
        return any(fnmatch.fnmatchcase(file_name.lower(), pattern) for pattern in patterns)


NOTHING = Value()
# These stand for all the texts that bear on none of the files.
_OTHER_NAME = Value(texts=frozenset(["other name"]))
_OTHER_PATTERN = Value(texts=frozenset(["other pattern *"]))
RESOLVED = Value(is_resolved=True)
LISTED = Value(is_listed=True)
ARCHIVE = Value(is_archive=True)


def of_text(text: str, steps: Collection[str]) -> Value:
    """Return the value of a string literal. ``steps`` are the names in the binaries' paths.

    A text that fits none of those is reduced to a token, since a package has far too many.
    """
    if not (_FILE_TEXT.fullmatch(text) and text.strip("*./")):
        return NOTHING
    text = _PLACEHOLDER.sub("*", text)
    kept = Value(texts=frozenset([text]))
    name = _last_step(text)
    if text in COPYING_COMMANDS or is_preload(kept):
        return kept
    if "*" not in name:
        return kept if name in steps else _OTHER_NAME
    if not _LETTER.search(name):
        return NOTHING
    return kept if fnmatch.filter(steps, name) else _OTHER_PATTERN


def _last_step(text: str) -> str:
    """Return ``librt.so`` of ``LD_PRELOAD=*/librt.so``, and ``runtime`` of ``runtime/*``.

    It is in lower case, since file systems may ignore the case.
    """
    path = text.lower().replace("\\", "/")
    return re.split("[/=:]", path.removesuffix("/*").rstrip("/"))[-1]


@functools.cache
def folder_of(module: str) -> Value:
    return Value(starts=frozenset([PurePosixPath(module).parent]))


def is_preload(value: Value) -> bool:
    return any(map(PRELOADING.match, value.texts))
