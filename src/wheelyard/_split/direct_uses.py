"""Finds the binaries that are needed as themselves, so that no stand-in would serve."""

import abc
import functools
import hashlib
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Generic, TypeVar

from wheelyard._binary.formats import Binary
from wheelyard._facts.file_names import checksum_of
from wheelyard._split import python_paths
from wheelyard._wheel import split_names
from wheelyard._wheel.unpacked import SITE, UnpackedWheel

AnyBinary = TypeVar("AnyBinary", bound=Binary)
_SHELL_USE = re.compile(
    rb"(?:^|[;&|(])\s*(?:cp|install|rsync|cat|tar|ditto|lipo)\s|\b(?:LD_PRELOAD|DYLD_INSERT_\w+)="
    rb"|(?i:\b(?:x|robo)?copy(?:-item)?\s)"
)
_SHELL_SUFFIXES = (".sh", ".bat", ".cmd", ".ps1")
# Imports that read, copy or link a file, or start a program that could. glibc adds a prefix or a
# suffix to some, and macOS a variant, as in fopen$DARWIN_EXTSN.
_HANDLES_FILES = re.compile(
    r"^(__)?(f?open(at)?(64)?(_2)?|(sym)?link(at)?|f?(copy|clone)file)\b"
    r"|^(__)?(system|popen|exec[lv]p?e?|posix_spawnp?)\b"
    r"|copy_file|filesystem|basic_filebuf|basic_i?fstream|MemoryBuffer|4llvm3sys2fs"
)
_OPERATOR_NEW = "_Znwm"
_OF_THE_CXX_RUNTIME = "_ZSt15get_new_handlerv"
_HEXADECIMAL = re.compile(rb"[0-9a-f]{32,}")
_DIGESTS = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}  # By their lengths.
_LARGEST_LIST = 1_000_000


class DirectUses(abc.ABC, Generic[AnyBinary]):
    """Searches one wheel's code for uses of its binaries.

    ``binaries`` are keyed by their members. ``linked`` are the members that another binary needs.
    """

    def __init__(
        self, tree: UnpackedWheel, binaries: Mapping[str, AnyBinary], linked: Collection[str]
    ) -> None:
        self._tree = tree
        self._files = tree.files()
        self._binaries = binaries
        self._linked = linked

    def of_path(self, member: str) -> str | None:
        """Say what reads, copies or preloads a binary by its path, and would get the stand-in."""
        binary = self._binaries[member]
        moved = split_names.moved_name(binary.path.name.partition(".")[0], [])
        for use in self.in_python(member):
            # A program's path is in command lines, which go to every kind of logger and runner.
            if use.is_load or (use.is_unknown and binary.is_program):
                continue
            if use.verb == python_paths.SEARCHES:
                if use.path.has_pattern_for(moved):
                    return f"{use.module} searches for it with a pattern that would find it twice"
                continue
            if use.verb == "resolves":
                return (
                    f"{use.module} resolves its path, which leads away from the companion where an"
                    " installer makes symbolic links"
                )
            if use.verb != "hashes" or self._has_listed_checksum(binary):
                return f"{use.module} {use.verb} it"
        for script, text in self._shell_scripts.items():
            if _copies_or_preloads(text, binary.path.name):
                return f"{script} may copy or preload it"
        if checksum := checksum_of(binary):
            return f"{checksum.name} holds its checksum"
        return self._of_binaries(binary)

    @abc.abstractmethod
    def of_name(self, member: str) -> str | None:
        """Say how a binary depends on its own file name, or on its place among the loaded."""

    @abc.abstractmethod
    def _of_binaries(self, binary: AnyBinary, /) -> str | None:
        """Say what the wheel's native code does with a binary's path."""

    def in_python(self, member: str) -> list[python_paths.Use]:
        """Return what the wheel's Python code does with a path that may be a binary's."""
        installed = self._installed(self._binaries[member].path)
        return [use for use in self._python_uses if use.path.may_be(installed)]

    def _has_listed_checksum(self, binary: Binary) -> bool:
        """Say whether the wheel holds the digest that its code would compare the file's with."""
        listed: set[bytes] = set()
        for file in self._small_files:
            listed.update(_HEXADECIMAL.findall(file.read_bytes()))
        for kind in {_DIGESTS[len(text)] for text in listed if len(text) in _DIGESTS}:
            with binary.path.open("rb") as stream:
                if hashlib.file_digest(stream, kind).hexdigest().encode() in listed:
                    return True
        return False

    @functools.cached_property
    def _python_uses(self) -> list[python_paths.Use]:
        modules = {
            self._installed(file): file.read_bytes()
            for file in self._files
            if file.suffix == ".py" or b"python" in _interpreter(file)
        }
        paths = [self._installed(binary.path) for binary in self._binaries.values()]
        data = (
            (self._installed(file), file.read_bytes())
            for file in self._small_files
            if self._installed(file) not in modules
            and self._tree.member(file) not in self._binaries
        )
        uses = python_paths.uses(modules, paths, data)
        return sorted(uses, key=lambda use: (use.module, use.verb))

    @functools.cached_property
    def _small_files(self) -> list[Path]:
        """The files that may list names or checksums for the wheel's code."""
        files = [file for file in self._files if file.name != "RECORD"]
        return [file for file in files if file.stat().st_size < _LARGEST_LIST]

    def _installed(self, file: Path) -> str:
        return self._tree.install_path(file).removeprefix(f"{SITE}/")

    @functools.cached_property
    def _shell_scripts(self) -> dict[str, bytes]:
        return {
            self._tree.member(file): file.read_bytes()
            for file in self._files
            if file.suffix in _SHELL_SUFFIXES or _interpreter(file).endswith(b"sh")
        }


def can_only_load(binary: Binary) -> bool:
    """Say whether ``dlopen`` is all that a binary can do with a library's path."""
    return "dlopen" in binary.imports and not any(map(_HANDLES_FILES.search, binary.imports))


def replaces_operator_new(exports: Collection[str]) -> bool:
    """Say whether a library has an ``operator new`` of its own, and is no C++ runtime."""
    return _OPERATOR_NEW in exports and _OF_THE_CXX_RUNTIME not in exports


def _copies_or_preloads(script: bytes, file_name: str) -> bool:
    """Say whether a shell script copies or preloads a file, by its name or through a variable.

    Both ``cp "$here/librt.so" out`` and ``RT=$here/librt.so``, then ``cp $RT out``, count.
    """
    name = rb"(?:[/\\]|%%~dp0)%b(?![\w.])" % re.escape(file_name.encode())
    spellings = [name]
    for variable in re.findall(rb"(\w+) *=.*%b" % name, script):
        spellings.append(rb"(?:\$\{?|%%)%b\b" % variable)  # $RT, ${RT} or %RT%.
    file = re.compile(b"|".join(spellings))
    lines = script.replace(b"\\\n", b" ").splitlines()
    return any(_SHELL_USE.search(line) and file.search(line) for line in lines)


def _interpreter(file: Path) -> bytes:
    """Return a script's ``#!`` line, if it has no suffix to tell its language."""
    if file.suffix:
        return b""
    with file.open("rb") as stream:
        line = stream.readline(256)
    return line.strip() if line.startswith(b"#!") else b""
