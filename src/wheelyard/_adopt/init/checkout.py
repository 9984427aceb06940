"""The files of the project that `init` reads."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

# Where the checkout is in a traced job. cibuildwheel mounts it there too.
WORKSPACE = "/project"
_LARGEST_TEXT = 1_000_000
_FOREIGN_FOLDER = re.compile(
    r"(3rd|third)[-_]?party|extern(als?)?|vendor|examples?|tests?|docs?|CMakeFiles", re.IGNORECASE
)


class ScannedCheckout:
    """The tracked and unignored files, by their paths from the root."""

    def __init__(self, root: Path, files: Iterable[PurePosixPath]) -> None:
        self.root = root
        self.files = sorted(files)
        self._names = set(map(str, self.files))
        self._folders = {str(folder) for file in self.files for folder in file.parents}
        self.own_files = [file for file in self.files if not _is_foreign(file)]

    def has_file(self, name: str | PurePosixPath) -> bool:
        return str(name) in self._names

    def has(self, name: str | PurePosixPath) -> bool:
        """Say whether there is such a file or folder."""
        return self.has_file(name) or str(name) in self._folders

    def text(self, name: str | PurePosixPath) -> str:
        """Return a file's text. It is empty for a file that is missing, or too big for a script."""
        path = self.root / name
        if not (self.has_file(name) and path.is_file()) or path.stat().st_size > _LARGEST_TEXT:
            return ""
        return path.read_text("utf-8-sig", "replace")

    def code(self, name: str | PurePosixPath) -> str:
        """Return a file's text without its lines of comment."""
        return re.sub(r"(?m)^[ \t]*#.*", "", self.text(name))

    def find(self, pattern: str) -> list[PurePosixPath]:
        """Return the project's own files whose names match, nearest to the root first."""
        return files_named(pattern, self.own_files)


def files_named(pattern: str, files: Iterable[PurePosixPath]) -> list[PurePosixPath]:
    """Return the files whose names match, nearest to the root first."""
    found = [file for file in files if re.fullmatch(pattern, file.name)]
    return sorted(found, key=lambda file: len(file.parts))


def from_root(path: str, cwd: str = WORKSPACE) -> str | None:
    """Turn a path of a traced job into one from the project's root, if it lies below that."""
    whole = PurePosixPath(posixpath.normpath(posixpath.join(cwd, path)))
    if "$" in path or "$" in str(whole) or not whole.is_relative_to(WORKSPACE):
        return None
    return str(whole.relative_to(WORKSPACE))


def _is_foreign(file: PurePosixPath) -> bool:
    """Vendored code, examples and tests say nothing of how the project itself is built."""
    return any(map(_FOREIGN_FOLDER.fullmatch, file.parts[:-1]))
