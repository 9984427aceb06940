"""Answers "is this name LLVM's?" for the symbols that a wheel's binaries export.

A name's spelling does not tell: projects put their code into ``mlir::mine``, and call their C
functions ``mlirMineCreate``. So LLVM's install is asked, through the indexes of its archives.

    mlir::MLIRContext::getNumThreads()   in libMLIRIR.a               LLVM's
    mlir::mine::answer()                 in no archive                the project's
    mlir::mine::AddOp::getLhs(), weak    beside the one above         the project's
    llvm::ArrayRef<int>::slice(), weak   from a header, so in none    LLVM's
    llvm::Registry<mine::Pass>::Head     has the project's type       the project's

Spelling decides only where there is no archive to ask, and only in a binary that may hold LLVM.
"""

import itertools
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Protocol

from wheelyard._binary import static_archive
from wheelyard._facts import mangling
from wheelyard._facts.headers import Headers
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
# How a type of LLVM's or of the C++ runtime's may start. "" is an abbreviated start.
_NOT_THE_PROJECTS = re.compile(rf"|{'|'.join(_LIBRARIES)}|__\w+|(?:LLVM|Mlir)[A-Z]\w*")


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

    An alias is not among them: the wheel's own references use the private name. Nor is a template
    of LLVM's with a type of the project's, which no LLVM defines.
    """
    spelled = [name for name in exports if namespace_by_spelling(name) in ("llvm", "mlir")]
    aliases = aliases_among(exports) if spelled else set()
    return [name for name in spelled if name not in aliases and not _has_outside_argument(name)]


def _has_outside_argument(name: str) -> bool:
    """Say whether a template has an argument from neither LLVM's namespaces nor ``std``."""
    return any(map(_is_outside, mangling.template_arguments(name)))


def _is_outside(scope: Scope) -> bool:
    return not _NOT_THE_PROJECTS.fullmatch(scope[0])


def archive_folder(folders: Iterable[Path]) -> Path | None:
    """Return the first of these folders that has LLVM's static archives."""
    return next((folder for folder in folders if (folder / "libLLVMSupport.a").exists()), None)


class LlvmNames:
    """Sorts the exports of a wheel's binaries, each name once, for all the passes.

    LLVM's names are of three kinds. All others are the project's, or the C++ runtime's.
    """

    def __init__(self, headers: Headers) -> None:
        self.installed: set[str] = set()  # The install's archives or shared libraries define them.
        self.guessed: set[str] = set()  # Only their spelling tells, for want of an archive to ask.
        self.inline: set[str] = set()  # Copies of what LLVM's headers define. Each user has one.
        self._headers = headers
        self._archives: dict[str, list[Path]] = {}
        self._sorted: set[str] = set()
        self._own_scopes: set[Scope] = set()

    def add(
        self,
        binaries: Sequence[Exporter],
        holders: Collection[Exporter],
        folders: Iterable[Path],
        libraries: Sequence[Exporter] = (),
    ) -> None:
        """Sort those exports of ``binaries`` that are new. The ``holders`` have LLVM linked in.

        ``folders`` may have LLVM's archives, and ``libraries`` are its shared ones.
        """
        if not self._archives and (folder := archive_folder(folders)):
            for name, stem in _LIBRARIES.items():
                self._archives[name] = sorted(folder.glob(f"{stem}*.a"))
        new = set().union(*(binary.exports for binary in binaries)) - self._sorted
        self._sorted |= new
        for library in libraries:
            self.installed |= self._sorted & library.exports
        asked = new - self.installed
        if asked and libraries and not holders:
            # What is weak came from a header, if no part of LLVM's core is linked in.
            asked = asked.difference(*(binary.weak_exports for binary in binaries))
            asked = {name for name in asked if has_llvm_type(name) or is_c_api(name)}
        self.installed |= self._in_archives(asked)
        for binary in binaries:
            if binary in holders or binary.path.name.startswith(tuple(_LIBRARIES.values())):
                self.guessed.update(filter(self._may_be_llvms, binary.exports & new))
        self.guessed -= self.installed
        self.inline |= self._inline_among(new - self.installed - self.guessed, binaries)
        self.inline -= self.installed

    @property
    def llvms(self) -> set[str]:
        return self.installed | self.guessed | self.inline

    @property
    def unsure(self) -> set[str]:
        """Those of LLVM's names that may be the project's after all, so that they have to stay."""
        mentioned = filter(self._headers.mention, self.guessed | self.inline)
        return {*mentioned, *filter(is_c_api, self.guessed)}

    @property
    def has_install(self) -> bool:
        return bool(self._archives)

    def is_for_type_in_headers(self, name: str) -> bool:
        """Say whether a name is in a class that the wheel's headers define, or is made for one."""
        if not self._headers:
            return False
        for scope in (mangling.scope_of(name), *mangling.template_arguments(name)):
            if scope[:1] == ("",):  # The start of the name itself is what is abbreviated most.
                spellings = [(namespace, *scope[1:]) for namespace in _LIBRARIES]
            else:
                spellings = [scope[: depth + 1] for depth in range(len(scope))]
            if any(map(self._headers.define, spellings)):
                return True
        return False

    def _in_archives(self, names: set[str]) -> set[str]:
        found: set[str] = set()
        # Most wheels with a static LLVM hide it, and the indexes are slow to read.
        if any(has_llvm_type(name) or is_c_api(name) for name in names):
            for archive in itertools.chain(*self._archives.values()):
                found |= static_archive.defined_among(archive, names)
        return found

    def _may_be_llvms(self, name: str) -> bool:
        """Say whether a name is spelled as those of a part of LLVM that has no archives to ask."""
        namespace = None if name in self.installed else namespace_by_spelling(name)
        if namespace is None or self._archives.get(namespace):
            return False
        return not (self._is_in_own_namespace(name) or self.is_for_type_in_headers(name))

    def _inline_among(self, names: set[str], binaries: Sequence[Exporter]) -> set[str]:
        """Return the names that came from LLVM's headers. Such a name is weak in every binary."""
        names = set(filter(has_llvm_type, names))
        weak: set[str] = set()
        strong: set[str] = set()
        for binary in binaries:
            if rest := names & binary.exports:
                weak |= rest & binary.weak_exports
                strong |= rest - binary.weak_exports
        # A strong definition that no archive has shows a scope of the project's, as mlir::mine.
        self._own_scopes.update(mangling.scope_of(name)[:2] for name in strong)
        return set(filter(self._is_from_llvms_headers, weak - strong))

    def _is_from_llvms_headers(self, name: str) -> bool:
        scope = mangling.scope_of(name)
        if not scope:  # A standard template, with one of LLVM's types.
            return True
        if scope[0] not in _LIBRARIES or self._is_in_own_namespace(name):
            return False
        if any(map(self._is_projects, (scope, *mangling.template_arguments(name)))):
            return False
        return not self.is_for_type_in_headers(name)

    def _is_projects(self, scope: Scope) -> bool:
        """Say whether a scope is outside LLVM's, or is one that the project has put code in."""
        if _is_outside(scope):
            return True
        if not _SHARED_NAMESPACES.isdisjoint(scope[1:2]):
            return False
        starts = [scope[0]] if scope[0] else _LIBRARIES
        return any((start, *scope[1:2]) in self._own_scopes for start in starts)

    def _is_in_own_namespace(self, name: str) -> bool:
        """Say whether a header of the wheel opens the ``mine`` of ``mlir::mine::f()``."""
        if not self._headers:
            return False
        inner = set(mangling.scope_of(name)[1:2]) - _SHARED_NAMESPACES
        return not inner.isdisjoint(self._headers.namespaces)
