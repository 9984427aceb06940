"""Answers "is this name LLVM's?" for the symbols that a wheel's binaries export.

A name's spelling does not tell: projects put their code into ``mlir::mine``, and call their C
functions ``mlirMineCreate``. So LLVM's install is asked, through the indexes of its archives.

    mlir::MLIRContext::getNumThreads()   in libMLIRIR.a               LLVM's
    mlir::mine::answer()                 in no archive                the project's
    mlir::mine::AddOp::getLhs(), weak    beside the one above         the project's
    llvm::ArrayRef<int>::slice(), weak   from a header, so in none    LLVM's

Spelling decides only where there is no archive to ask, and only in a binary that may hold LLVM.
"""

import functools
import itertools
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Protocol

from wheelyard._binary import static_archive
from wheelyard._facts import mangling
from wheelyard._facts.mangling import Scope

PRIVATE_PREFIX = re.compile(r"w[0-9a-f]{8}_")  # Repair puts one before the names that it isolates.
# Each of LLVM's namespaces, and how the names of the libraries that fill it start.
_LIBRARIES = {
    "llvm": "libLLVM",
    "mlir": "libMLIR",
    "clang": "libclang",
    "lld": "liblld",
    "polly": "libPolly",
}
_NAMESPACE = "|".join(f"{len(name)}{name}" for name in _LIBRARIES)
# A name in one of LLVM's namespaces, or one that has such a type among its arguments.
_HAS_LLVM_TYPE = re.compile(rf"N[KVRO]{{0,3}}(?:{_NAMESPACE})")
_IN_NAMESPACE = re.compile(rf"_Z(?:T[VISTCHW]|T[hv][\dn_]+|G[VR])?Z?N[KVRO]{{0,3}}({_NAMESPACE})")
_C_API = re.compile(r"LLVM[A-Z][A-Za-z0-9]*|mlir[A-Z]\w*")
_IN_ANY_SPELLING = re.compile(
    r"_?_Z(T[VIS])?NK?(4llvm|4mlir|5clang)"  # C++, as GCC and Clang mangle it.
    r"|\?.*@(llvm|mlir|clang)@@"  # C++, as MSVC does.
    r"|_?((LLVM|mlir)[A-Z][a-z]|clang_[a-z]+[A-Z])"  # The C interfaces.
)
_STANDARD = re.compile(r"_Z(?:T[VISTC]|GV)?Z?N?K?(?:S[tasiod]|9__gnu|10__cxxabi)|_Z[nd][wal]|__")
# LLVM's headers and its table generator put a project's definitions here, beside LLVM's own.
_SHARED_NAMESPACES = {"detail", "impl", "OpTrait", "cl"}


class Exporter(Protocol):
    """A binary of any format."""

    @property
    def path(self) -> Path: ...
    @property
    def exports(self) -> set[str]: ...
    @property
    def weak_exports(self) -> set[str]: ...


def is_c_api(name: str) -> bool:
    """Say whether a name is spelled as LLVM's and MLIR's C functions are."""
    return bool(_C_API.fullmatch(name))


def is_spelled_as_llvms(name: str) -> bool:
    """Say whether a name looks like one of LLVM's, MLIR's or clang's, from any compiler."""
    return bool(_IN_ANY_SPELLING.match(name))


def has_llvm_type(name: str) -> bool:
    """Say whether a C++ name is in one of LLVM's namespaces, or involves a type that is."""
    return bool(_HAS_LLVM_TYPE.search(name))


def is_standard(name: str) -> bool:
    """Say whether a name belongs to the C++ runtime, with no type of LLVM's in it."""
    return bool(_STANDARD.match(name)) and not has_llvm_type(name)


def namespace_by_spelling(name: str) -> str | None:
    """Return ``"mlir"`` for ``mlir::f()`` and ``mlirF``, and so on for LLVM's other parts."""
    if found := _IN_NAMESPACE.match(name):
        return found[1].lstrip("0123456789")
    return name[:4].lower() if is_c_api(name) else None


def aliases_among(exports: Iterable[str]) -> set[str]:
    """Return the first names of the symbols that a repair gave private ones."""
    return {name[found.end() :] for name in exports if (found := PRIVATE_PREFIX.match(name))}


def exposed(exports: Collection[str]) -> list[str]:
    """Return the exports, spelled as LLVM's, that another LLVM in the process would replace.

    An alias is not among them: the wheel's own references use the private name.
    """
    spelled = [name for name in exports if namespace_by_spelling(name) in ("llvm", "mlir")]
    aliases = aliases_among(exports) if spelled else set()
    return [name for name in spelled if name not in aliases]


def archive_folder(folders: Iterable[Path]) -> Path | None:
    """Return the first of these folders that has LLVM's static archives."""
    return next((folder for folder in folders if (folder / "libLLVMSupport.a").exists()), None)


class LlvmNames:
    """Sorts the exports of ``binaries``. The ``holders`` among them have LLVM linked in.

    ``folders`` may have LLVM's archives, ``libraries`` are its shared ones, and the wheel's headers
    open ``namespaces``.
    """

    def __init__(
        self,
        binaries: Sequence[Exporter],
        holders: Collection[Exporter],
        folders: Iterable[Path],
        namespaces: Collection[str] = (),
        libraries: Sequence[Exporter] = (),
    ) -> None:
        self._binaries = binaries
        self._holders = holders
        self._folder = archive_folder(folders)
        self._namespaces = namespaces
        self._libraries = libraries

    @functools.cached_property
    def llvms(self) -> set[str]:
        """The names that are LLVM's. All others are the project's, or the C++ runtime's."""
        return self.installed | self.guessed | self.inline

    @functools.cached_property
    def installed(self) -> set[str]:
        """The exports that the install's archives or shared libraries define."""
        exports = set().union(*(binary.exports for binary in self._binaries))
        found: set[str] = set()
        for library in self._libraries:
            found |= exports & library.exports
        rest = exports - found
        if self._libraries and not self._holders:
            # What is weak came from a header, if no part of LLVM's core is linked in.
            rest = rest.difference(*(binary.weak_exports for binary in self._binaries))
            rest = {name for name in rest if has_llvm_type(name) or is_c_api(name)}
        # Most wheels with a static LLVM hide it, and the indexes are slow to read.
        if any(has_llvm_type(name) or is_c_api(name) for name in rest):
            for archive in itertools.chain(*self._archives.values()):
                found |= static_archive.defined_among(archive, rest)
        return found

    @functools.cached_property
    def guessed(self) -> set[str]:
        """The exports that only their spelling gives to LLVM, for want of an archive to ask."""
        unknown = {name for name in _LIBRARIES if not self._archives.get(name)}
        found = set()
        for binary in filter(self._may_hold_llvm, self._binaries):
            for name in binary.exports - self.installed:
                if namespace_by_spelling(name) in unknown and not self._is_in_own_namespace(name):
                    found.add(name)
        return found

    @functools.cached_property
    def inline(self) -> set[str]:
        """The project's copies of what LLVM's headers define. Every user compiles its own."""
        weak: set[str] = set()
        strong: set[str] = set()
        for binary in self._binaries:
            rest = set(filter(has_llvm_type, binary.exports - self.installed - self.guessed))
            if rest:
                weak |= rest & binary.weak_exports
                strong |= rest - binary.weak_exports
        own_scopes = {mangling.scope_of(name)[:2] for name in strong}
        return {name for name in weak - strong if self._is_from_headers(name, own_scopes)}

    @property
    def has_install(self) -> bool:
        return self._folder is not None

    def _is_from_headers(self, name: str, own_scopes: Collection[Scope]) -> bool:
        scope = mangling.scope_of(name)
        if not scope:  # A standard template, with one of LLVM's types.
            return True
        if scope[0] not in _LIBRARIES or self._is_in_own_namespace(name):
            return False
        return scope[:2] not in own_scopes or not _SHARED_NAMESPACES.isdisjoint(scope[1:2])

    def _is_in_own_namespace(self, name: str) -> bool:
        """Say whether a header of the wheel opens the ``mine`` of ``mlir::mine::f()``."""
        if not self._namespaces:
            return False
        inner = mangling.scope_of(name)[1:2]
        return bool(inner) and inner[0] in self._namespaces and inner[0] not in _SHARED_NAMESPACES

    def _may_hold_llvm(self, binary: Exporter) -> bool:
        return binary in self._holders or binary.path.name.startswith(tuple(_LIBRARIES.values()))

    @functools.cached_property
    def _archives(self) -> dict[str, list[Path]]:
        if self._folder is None:
            return {}
        return {name: sorted(self._folder.glob(f"{stem}*.a")) for name, stem in _LIBRARIES.items()}
