"""Runs a link as it is, and then keeps what is needed to repeat it.

A record is a folder. ``link.json`` has the command, and ``inputs`` has a hard link to each file
that the linker read, since a backend deletes its build folder. The inputs keep their layout, and
the command is rewritten to reach them from any copy of that tree. Run in ``/tmp/x/build``,

    c++ a.o /tmp/x/llvm/libLLVMCore.a /usr/lib/libz.a -o liba.so

keeps ``inputs/build/a.o`` and ``inputs/llvm/libLLVMCore.a``, and becomes, in ``inputs/build``,

    /usr/bin/c++ a.o ../llvm/libLLVMCore.a /usr/lib/libz.a -o liba.so

A build may write to some inputs again in place, which would reach a hard link too. meson-python
edits the RPATH of its libraries, and CMake's ``file(WRITE)`` renews a version script. The record
has copies of those.

A build's own Python runs a copy of this file, so it uses only Python 3.9's standard library.
"""

from __future__ import annotations

import collections
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from wheelyard._link import llvm_inputs
from wheelyard._link.dialect import Dialect, Fingerprint

FORMAT = 2
RECORD = "link.json"
PARTIAL = "partial"  # The record, while it is written.
INPUTS = "inputs"
COPIES = "copies"  # Holds one copy of each input that is not hard-linked, for all records.
_SMALL = 1 << 20  # Reading this many bytes takes no time beside a link.
# These are the bulk of a link's inputs, and a build that renews one also links again.
_OBJECT_CODE = (".o", ".obj", ".a", ".lib")
# A path may follow one of these in a word, as in -Wl,-T,FILE or --version-script=FILE or /DEF:FILE.
_BEFORE_A_PATH = re.compile(r"^|^-T|[,=:]")
_AFTER_A_PATH = re.compile(r",|$")
# A linker is no input. It finds its own libraries from where it is installed.
_NAME_THE_LINKER = ("--ld-path=", "-fuse-ld=")


def run(
    command: Sequence[str], dialects: Iterable[Dialect], records: Path, build: Path | None = None
) -> int:
    """Link, and return the linker's status. With a ``build`` folder, only its files are kept."""
    started = time.time_ns()
    status = subprocess.call(command, close_fds=False)  # Make's jobserver is on open descriptors.
    if status:
        return status if status > 0 else 128 - status
    try:
        for dialect in dialects:
            link = _Link(dialect, command, started)
            if link.llvms and (fingerprint := link.fingerprint()):
                link.record(fingerprint, records, build)
                break
    except Exception as error:  # The link has worked, so the build goes on whatever the cause.
        print(f"wheelyard-link: this link was not recorded: {error}", file=sys.stderr)
    return 0


def stamp(file: Path) -> list[int]:
    """Return what shows that a file has been written to."""
    status = file.stat()
    return [status.st_size, status.st_mtime_ns]


def digest(file: Path) -> str:
    """Return what shows that a small file has the same bytes, though it has been written to."""
    return hashlib.sha256(file.read_bytes()).hexdigest()


class _Link:
    """A link that has just run."""

    def __init__(self, dialect: Dialect, command: Sequence[str], started: int) -> None:
        self._dialect = dialect
        self._started = started
        self._cwd = Path.cwd()
        try:
            self._words = self._expanded(command)
        except ValueError:  # The response file is in another dialect.
            self._words = list(command)
        self._output = dialect.output(self._words)
        self._folders = dialect.search_folders(self._words) if self._output else {}
        self._named = self._named_files() if self._output else {}
        self._fixed: set[Path] = set()  # The command cannot be made to reach these anywhere else.
        self._inputs = self._on_command_line() if self._output else set()
        self._fixed |= self._found_in(dialect.named_folders(os.environ)) - self._inputs
        self.llvms = llvm_inputs.among(self._inputs | self._fixed) if self._output else []

    def fingerprint(self) -> Fingerprint | None:
        output = Path(self._output or "")
        return self._dialect.fingerprint(output) if output.is_file() else None

    def record(self, fingerprint: Fingerprint, records: Path, build: Path | None) -> None:
        records.mkdir(0o700, parents=True, exist_ok=True)
        # Each link has a folder of its own, and is found only once its `link.json` is in place.
        folder = Path(tempfile.mkdtemp(prefix=f"{fingerprint.mark[:16]}-", dir=records))
        at_risk = {file for file in self._inputs if self._may_vanish(file, build)}
        tree = _Tree([self._cwd, *(file.parent for file in at_risk)])
        try:
            kept = self._keep(at_risk, tree, folder / INPUTS, records / COPIES)
            outside = (self._inputs - kept) | self._fixed
            variables = self._dialect.variables
            record = {
                "format": FORMAT,
                "mark": fingerprint.mark,
                "sections": fingerprint.sections,
                "output": str(self._absolute(self._output or "")),
                "cwd": tree.name_of(self._cwd),
                "command": self._rewritten(kept, tree),
                "env": {name: os.environ[name] for name in variables if name in os.environ},
                "inputs": {
                    name: stamp(folder / INPUTS / name) for name in sorted(map(tree.name_of, kept))
                },
                "outside": {str(file): stamp(file) for file in sorted(outside)},
                "digests": {
                    str(file): digest(file) for file in sorted(filter(_is_slight, outside))
                },
                "absent": self._not_found(kept),
                "llvm": [tree.name_of(file) if file in kept else str(file) for file in self.llvms],
            }
            (folder / PARTIAL).write_text(json.dumps(record), "utf-8")
            (folder / PARTIAL).rename(folder / RECORD)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise

    def _expanded(self, words: Sequence[str]) -> list[str]:
        """Read response files in, since compilers and Ninja delete them after the link."""
        expanded = []
        for word in words:
            if word.startswith("@") and _is_file(word[1:]):
                expanded += self._expanded(self._dialect.words(Path(word[1:]).read_bytes()))
            elif word.startswith("-Wl,") and _names_response_file(word.split(",")):
                # The linker reads this one, so none of its words is the compiler's.
                for part in self._expanded(word.split(",")[1:]):
                    expanded += ["-Xlinker", part]
            else:
                expanded.append(word)
        return expanded

    def _named_files(self) -> dict[int, list[str]]:
        """Return the inputs that each word names, as they are spelled there.

        No option is parsed. A path may start after a comma, an equals sign or a colon, and ends at
        a comma or with the word. The longest such text that is a file wins. If ``a.ld`` and
        ``x,y.map`` exist, the words ``c++ a.o -Wl,-T,a.ld,--version-script=x,y.map`` give
        ``{1: ["a.o"], 2: ["a.ld", "x,y.map"]}``.
        """
        named = collections.defaultdict(list)
        for number, word in enumerate(self._words[1:], start=1):
            if word.startswith(_NAME_THE_LINKER):
                continue
            done = 0
            for start in sorted(found.end() for found in _BEFORE_A_PATH.finditer(word)):
                if start < done:  # This is within the last path.
                    continue
                ends = [found.start() for found in _AFTER_A_PATH.finditer(word, start)]
                for end in reversed(ends):
                    if self._is_input(word[start:end]):
                        named[number].append(word[start:end])
                        done = end
                        break
        return named

    def _found_in(self, folders: Iterable[str]) -> set[Path]:
        """Return the files in these folders that an option such as ``-lz`` may stand for."""
        names = set(self._dialect.searched_names(self._words))
        paths = (str(Path(folder, name)) for folder in set(folders) for name in names)
        return set(map(self._absolute, filter(self._is_input, paths)))

    def _not_found(self, kept: set[Path]) -> list[str]:
        """Return where a second link would find a library that the first did not."""
        live = set(map(self._absolute, self._folders.values())) - {file.parent for file in kept}
        names = set(self._dialect.searched_names(self._words))
        paths = (str(folder / name) for folder in live for name in names)
        return sorted(path for path in paths if not _is_file(path))

    def _on_command_line(self) -> set[Path]:
        """Return the inputs that the command leads to, through scripts and thin archives too."""
        pending = list(map(str, self._found_in(self._folders.values())))
        pending += [path for paths in self._named.values() for path in paths]
        inputs = set()
        while pending:
            file = self._absolute(pending.pop())
            if file not in inputs:
                inputs.add(file)
                pending += filter(_is_file, map(str, self._dialect.files_behind(file)))
                pending += self._named_by_script(file)
        return inputs

    def _named_by_script(self, file: Path) -> list[str]:
        """Return the inputs that a script has the linker search for, and note the fixed ones."""
        words = self._dialect.script_words(file)
        if not words:
            return []
        fixed = [word for word in words if Path(word).is_absolute()]
        self._fixed.update(map(self._absolute, filter(self._is_input, fixed)))
        names = {*words, *self._dialect.searched_names(words)}.difference(fixed)
        folders = {self._cwd, file.parent, *map(Path, self._folders.values())}
        paths = (str(Path(folder, name)) for folder in folders for name in names)
        return list(filter(self._is_input, paths))

    def _is_input(self, path: str) -> bool:
        """A file that was written during the link is one of its outputs, such as a map."""
        if not _is_file(path) or self._absolute(path) == self._absolute(self._output or ""):
            return False
        return not self._started <= Path(path).stat().st_mtime_ns <= time.time_ns()

    def _absolute(self, path: str) -> Path:
        spelled = self._cwd / path
        plain = Path(os.path.normpath(spelled))
        # After a symlink, `..` leads elsewhere than its spelling says.
        is_same = ".." not in path or plain.resolve() == spelled.resolve()
        return plain if is_same else spelled.resolve()

    def _may_vanish(self, file: Path, build: Path | None) -> bool:
        """Say whether an input may be gone by the second link, and so has to be kept."""
        if build:
            return file.is_relative_to(build)
        is_lasting = any(map(file.is_relative_to, self._dialect.lasting_folders))
        return not is_lasting or self._is_temporary(file)

    def _is_temporary(self, file: Path) -> bool:
        return self._is_the_builds(file) or file.is_relative_to(tempfile.gettempdir())

    def _is_the_builds(self, file: Path) -> bool:
        trees = [each for each in self._cwd.parents if (each / "CMakeCache.txt").exists()]
        return any(map(file.is_relative_to, [self._cwd, *trees]))

    def _needs_a_copy(self, file: Path) -> bool:
        """Say whether the build may write to an input in place, and not link again.

        Copying the build's own library takes far less time than making it did. A large file from
        elsewhere, such as CUDA's, is not worth that time.
        """
        return _is_slight(file) or (file.suffix not in _OBJECT_CODE and self._is_the_builds(file))

    def _keep(self, files: set[Path], tree: _Tree, inputs: Path, copies: Path) -> set[Path]:
        """Keep all the inputs of a folder or none, so that one search folder finds them."""
        by_folder = collections.defaultdict(list)
        for file in files:
            by_folder[file.parent].append(file)
        kept = set()
        for folder, group in by_folder.items():
            target = inputs / tree.name_of(folder)
            target.mkdir(parents=True, exist_ok=True)
            others = [file for file in group if not self._needs_a_copy(file)]
            linked = {file for file in others if _hard_link(file, target / file.name)}
            # Copying a whole LLVM takes seconds, so one that is likely to stay is left where it is.
            if linked or not others or self._is_temporary(folder):
                for file in set(group) - linked:
                    _copy(file, target / file.name, copies)
                for file in group:
                    self._make_movable(file, tree, files, target / file.name)
                kept.update(group)
        return kept

    def _make_movable(self, file: Path, tree: _Tree, kept: set[Path], target: Path) -> None:
        """Point the kept copy of a thin archive at the kept copies of its members."""

        def way(other: Path) -> str:
            place = self._absolute(str(other))
            return tree.way(file.parent, place) if place in kept else str(place)

        if (contents := self._dialect.pointing_elsewhere(file, way)) is not None:
            target.unlink()  # It is the build's own file too.
            target.write_bytes(contents)

    def _rewritten(self, kept: set[Path], tree: _Tree) -> list[str]:
        """Return the command with relative paths to kept inputs, and absolute ones to others."""
        places = kept | {file.parent for file in kept}
        words = [str(self._cwd / (shutil.which(self._words[0]) or self._words[0]))]
        for number, word in enumerate(self._words[1:], start=1):
            paths = [self._folders[number]] if number in self._folders else self._named[number]
            end = len(word)
            for path in reversed(paths):
                place = self._absolute(path)
                new = tree.way(self._cwd, place) if place in places else str(self._cwd / path)
                start = word.rindex(path, 0, end)
                word = word[:start] + new + word[start + len(path) :]
                end = start
            words.append(word)
        return words


class _Tree:
    """Names paths from the deepest folder that holds them all, which keeps the names short.

    For ``/tmp/x/build`` and ``/tmp/x/llvm``, the name of ``/tmp/x/llvm/a.a`` is ``llvm/a.a``, and
    the way to that file from the first folder is ``../llvm/a.a``.
    """

    def __init__(self, folders: Sequence[Path]) -> None:
        self._shared = min(len(folder.parts) for folder in folders)
        while len({folder.parts[: self._shared] for folder in folders}) > 1:
            self._shared -= 1

    def name_of(self, path: Path) -> str:
        drive = re.sub(r"\W", "", path.anchor)
        return Path(*(drive, *path.parts[1:])[self._shared :]).as_posix()

    def way(self, start: Path, end: Path) -> str:
        return os.path.relpath(self.name_of(end), self.name_of(start))


def _is_file(path: str) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  Path.is_file raises for a word that is too long.


def _is_slight(file: Path) -> bool:
    """Say whether an input is small and one of few, as a version script is."""
    return file.suffix not in _OBJECT_CODE and file.stat().st_size <= _SMALL


def _names_response_file(words: Iterable[str]) -> bool:
    return any(word.startswith("@") and _is_file(word[1:]) for word in words)


def _hard_link(file: Path, target: Path) -> bool:
    try:
        os.link(file.resolve(), target)
    except OSError:  # It is on another file system, or belongs to another user.
        return False
    return True


def _copy(file: Path, target: Path, copies: Path) -> None:
    """Copy a file once, however many links take it."""
    status = file.stat()
    # On Windows, only the first of these shows a write.
    times = f"{status.st_mtime_ns}-{status.st_ctime_ns}"
    shared = copies / f"{status.st_dev}-{status.st_ino}-{status.st_size}-{times}"
    if not _hard_link(shared, target):
        shutil.copy(file, target)  # With its mode, since the command may run it.
        copies.mkdir(exist_ok=True)
        _hard_link(target, shared)
