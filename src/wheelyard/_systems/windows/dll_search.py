"""Reads and writes the code with which a package lets Windows find its DLLs.

A PE file has no search path. So a repair adds a few lines to a package's ``__init__.py``.
"""

import ast
import codecs
import functools
import io
import posixpath
import re
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wheelyard._core.errors import WheelyardError
from wheelyard._facts.code import Code
from wheelyard._wheel.unpacked import SITE

_HEAD = """\
def _wheelyard_find_dlls():
    # Added by `wheelyard repair`, so that Windows finds this package's DLLs.
    import os

    if os.name == "nt":
        folders = {folders!a}
        folders = [os.path.abspath(os.path.join(__file__, "..", name)) for name in folders]
"""
# A dependency's DLL may in turn need those that its own repair has bundled.
_PROVIDED = """\
        from importlib import metadata

        provided = {provided!a}
        for project, names in provided.items():
            try:
                files = metadata.files(project) or ()
            except metadata.PackageNotFoundError:
                continue
            files = [f for f in files if f.name.lower() in names or f.parent.suffix == ".libs"]
            folders += sorted(set(os.path.abspath(file.locate().parent) for file in files))
"""
_ADD = """\
        for folder in filter(os.path.isdir, folders):
            if hasattr(os, "add_dll_directory"):
                os.add_dll_directory(folder)
            else:  # Before Python 3.8.
                os.environ["PATH"] = os.environ.get("PATH", "") + os.pathsep + folder
"""
_EARLY = """\
        import ctypes

        # Windows does not search those folders for a delay-loaded DLL, or for a forwarded export.
        early = {early!a}
        for name in early:
            try:
                ctypes.CDLL(name)
            except OSError:  # It may need a driver. Only a call into it has to fail.
                pass
"""
_CALL = "\n\n_wheelyard_find_dlls()\ndel _wheelyard_find_dlls\n"
_OURS = re.compile(rb"def (_wheelyard_find_dlls)\b.*?del \1", re.DOTALL)
_VALUE = re.compile(rb"(?m)^ +(folders|provided|early) = ([\[{](?:['\"].*)?[\]}])\r?$")
_DELVEWHEELS = re.compile(
    rb"def (_delvewheel_\w+)\(\):.*?dirname\(__file__\), ((?:os\.pardir, )*)'([^']+)'.*?del \1",
    re.DOTALL,
)
_ADDS_A_FOLDER = re.compile(rb"add_dll_directory|AddDllDirectory|SetDllDirectory")


@dataclass
class Patch:
    """What one ``__init__.py`` does before any module of its package loads."""

    folders: set[str] = field(default_factory=set)  # As installed.
    early: set[str] = field(default_factory=set)  # The DLLs that it loads.
    provided: dict[str, set[str]] = field(default_factory=dict)  # The DLLs of each dependency.

    def add(self, other: "Patch") -> None:
        self.folders |= other.folders
        self.early |= other.early
        for project, names in other.provided.items():
            self.provided.setdefault(project, set()).update(names)


@dataclass(frozen=True)
class Search:
    """What a wheel's Python code does about DLLs."""

    patches: dict[str, Patch]  # By the installed folder of the package.
    adds_unknown_folders: bool
    loading_code: bytes  # In lower case. It is empty unless the code can load a DLL.

    def in_force(self, path: str, *, is_module: bool) -> Patch:
        """Return what has surely run when an installed binary loads.

        A module's packages have been imported. Any of the wheel's code may load a plain DLL.
        """
        merged = Patch()
        for package, patch in self.patches.items():
            if path.startswith(f"{package}/") or not is_module:
                merged.add(patch)
        return merged

    def may_open(self, name: str) -> bool:
        """Say whether the code may hand ctypes or cffi this DLL, as in ``"core" + suffix``."""
        stem = name.lower().rpartition(".")[0].removeprefix("lib").encode(errors="replace")
        if stem not in self.loading_code:
            return False
        pattern = rb"[\"'/\\}](lib)?%b(\.dll|\.?[\"'{%%*])" % re.escape(stem)
        return bool(re.search(pattern, self.loading_code))

    def may_reach(self, name: str) -> bool:
        """Say whether the code may bring a DLL within reach, in a way that cannot be followed."""
        opens_all = re.search(rb"[\"'/\\]\*\.dll|endswith\(.\.dll", self.loading_code)
        return self.adds_unknown_folders or bool(opens_all) or self.may_open(name)


@functools.lru_cache(maxsize=2)
def of(code: Code) -> Search:
    """Read a wheel's code. The patches of wheelyard and delvewheel are told from the rest."""
    patches: dict[str, Patch] = {}
    text = code.text
    for file, source in code.holding("add_dll_directory").items():
        if posixpath.basename(file) != "__init__.py":
            continue
        package = posixpath.dirname(f"{SITE}/{file}")
        patch = patches[package] = Patch()
        for lines, values in _patches_in(source):
            text = text.replace(lines, b"")
            folders = {posixpath.normpath(f"{package}/{name}") for name in values["folders"]}
            provided = {name: set(dlls) for name, dlls in values.get("provided", {}).items()}
            patch.add(Patch(folders, set(values.get("early", ())), provided))
    can_load = re.search(rb"ctypes|cffi|load_library", text)
    return Search(patches, bool(_ADDS_A_FOLDER.search(text)), text.lower() if can_load else b"")


def _patches_in(source: bytes) -> Iterator[tuple[bytes, dict[str, Any]]]:
    """Yield the lines of each patch, and the values in them."""
    for found in _DELVEWHEELS.finditer(source):
        folder = "../" * found[2].count(b",") + found[3].decode(errors="replace")
        yield found[0], {"folders": [folder]}
    for found in _OURS.finditer(source):
        try:
            texts = _VALUE.findall(found[0])
            values = {name.decode(): ast.literal_eval(text.decode()) for name, text in texts}
        except (ValueError, SyntaxError):
            continue  # Someone has changed it, so it counts as the project's own code.
        if "folders" in values:
            yield found[0], values


def insert(patch: Patch, file: Path, package: str) -> None:
    """Add a patch to the ``__init__.py`` of the package that is installed at ``package``."""
    folders = sorted(posixpath.relpath(folder, package) for folder in patch.folders)
    provided = {project: sorted(names) for project, names in sorted(patch.provided.items())}
    template = _HEAD + (_PROVIDED if provided else "") + _ADD + (_EARLY if patch.early else "")
    lines = template.format(folders=folders, provided=provided, early=sorted(patch.early)) + _CALL
    source = file.read_bytes()
    try:
        encoding = _encoding_of(source)
        head, rest = _head_and_rest(source.decode(encoding))
    except (SyntaxError, UnicodeError, tokenize.TokenError) as error:
        raise WheelyardError(
            f"{posixpath.relpath(package, SITE)}/{file.name} has to tell Windows where the DLLs"
            f" are, and it is not valid Python: {error}.",
            "correct that file.",
        ) from None
    if head:  # End its last line, and leave two blank ones.
        lines = ("\n\n" if head.endswith("\n") else "\n\n\n") + lines
    if rest.strip():
        lines += "\n"
    if b"\r\n" in source:
        lines = lines.replace("\n", "\r\n")
    file.write_bytes((head + lines + rest).encode(encoding))


def _encoding_of(source: bytes) -> str:
    """Return an encoding in which a source can be edited with no other byte changed.

    Python overlooks a stray byte in a comment. Latin-1 carries such a byte through.
    """
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(source).readline)
        source.decode(encoding)
    except (SyntaxError, UnicodeError):
        if source.startswith(codecs.BOM_UTF8):
            raise
        return "latin-1"
    return encoding


def _head_and_rest(text: str) -> tuple[str, str]:
    """Cut a file after what has to come first: comments, a docstring and ``__future__``.

        '"Doc."\\nimport os\\n'    gives    '"Doc."\\n'    and    'import os\\n'
        '"Doc."; import os\\n'    gives    '"Doc."'      and    'import os\\n'

    Only the head is read, so the rest may be written for a later Python than this one.
    """
    lines = io.StringIO(text, newline="").readlines()
    plain = iter([line.rstrip("\r\n") + "\n" for line in lines])
    statement: list[tokenize.TokenInfo] = []
    last = None  # The token that ends the last of those statements.
    for token in tokenize.generate_tokens(lambda: next(plain, "")):
        if token.type in (tokenize.COMMENT, tokenize.NL):
            continue
        if token.type == tokenize.NEWLINE or token.string == ";":
            last, statement = token, []
            continue
        statement.append(token)
        if not _may_come_first(statement, may_be_docstring=last is None):
            break
    if last and last.string == ";":
        row, column = last.start
        offset = len("".join(lines[: row - 1])) + column
        return text[:offset], text[offset + 1 :].lstrip(" \t")
    row = last.start[0] if last else statement[0].start[0] - 1
    return "".join(lines[:row]), "".join(lines[row:])


def _may_come_first(statement: list[tokenize.TokenInfo], *, may_be_docstring: bool) -> bool:
    """Say whether these tokens can be the start of a statement of the head."""
    words = [token.string for token in statement]
    if words[:2] in (["from"], ["from", "__future__"]):
        return True
    is_text = all(
        token.type == tokenize.STRING or token.string in ("(", ")") for token in statement
    )
    return may_be_docstring and is_text
