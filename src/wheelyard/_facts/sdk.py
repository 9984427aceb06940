"""Answers "is this an SDK?": does code from outside the wheel use the LLVM that is inside it?

If so, all of that LLVM stays, under its own names. ``repair.sdk`` settles it. Otherwise the wheel's
files may: LLVM's own headers are there to be compiled against. A host of plugins shows nothing
either way, and either answer can harm it, so its author is asked.

Repair decides, and leaves its verdict in the wheel's SBOM. The gates read it there.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from wheelyard._core import console
from wheelyard._core.errors import UsageError
from wheelyard._facts.lookups import Lookups
from wheelyard._wheel import sbom_file

# Only LLVM's core counts. Projects put dialects of their own below include/mlir/ too.
_LLVMS_OWN = re.compile(
    r"/include/(llvm/(ADT|Config|IR|Support)|mlir/(IR|Pass|Support))/[\w-]+\.h$"
    r"|/lib(LLVM(Core|Support)|MLIR(IR|Support))\.a$"
    r"|/(LLVM(Config|Exports)|MLIR(Config|Targets))\.cmake$"
)
_VENDORED = re.compile(
    r"/_?(third[_-]?party|3rd[_-]?party|vendor(ed)?|extern(al)?)/", re.IGNORECASE
)
# How the mangled names of LLVM's functions that load a plugin start.
LOADERS = {
    "_ZN4llvm10PassPlugin4Load": "llvm::PassPlugin::Load",
    "_ZN4llvm10PassPlugin4load": "llvm::PassPlugin::load",
    "_ZN4llvm12PluginLoaderaS": "LLVM's -load option",
    "_ZN4mlir10PassPlugin4load": "mlir::PassPlugin::load",
    "_ZN4mlir13DialectPlugin4load": "mlir::DialectPlugin::load",
}
_ENTRY_POINTS = ("llvmGetPassPluginInfo", "mlirGetPassPluginInfo", "mlirGetDialectPluginInfo")
_DYNAMIC_LIBRARY = "4llvm3sys14DynamicLibrary"  # LLVM's wrapper of dlsym.
_LOADERS_MESSAGE = b"Plugin entry point not found"
# The parts of LLVM that call a loader by themselves, each known by one of its strings.
_LLVMS_CALLERS = (
    b"run-reproducer\0",  # MlirOptMain
    b"lto-embed-bitcode\0",  # The LTO backend
    b"sanitizer-early-opt-ep\0",  # clang
    b"llvm .bc -> .bc modular optimizer",  # opt
    b"llvm system compiler",  # llc
    b"llvm interpreter & dynamic compiler",  # lli
)


class LinkedBinary(Protocol):
    """A binary of any format."""

    @property
    def path(self) -> Path: ...
    @property
    def is_program(self) -> bool: ...
    @property
    def imports(self) -> set[str]: ...
    @property
    def exports(self) -> set[str]: ...
    @property
    def constants(self) -> bytes: ...


@dataclass(frozen=True)
class SdkVerdict:
    """What is known of the outside users of a wheel's LLVM.

    ``host`` says which binary loads plugins, and how. A host that ships plugins is ``is_open``: it
    keeps every component of LLVM that it uses whole. Any other ``needs_answer``.
    """

    is_sdk: bool = False
    reason: str = ""  # Why it is an SDK, unless the setting says so.
    host: str = ""
    ships_plugins: bool = False

    @property
    def is_open(self) -> bool:
        return bool(self.host) and self.ships_plugins

    @property
    def needs_answer(self) -> bool:
        return bool(self.host) and not self.ships_plugins

    def question(self, whole: int, cut: int) -> UsageError:
        """Return the error that asks. The sizes are those of LLVM's binaries under each answer."""
        return UsageError(
            f"{self.host}, and a plugin may call any part of LLVM.",
            "set repair.sdk in [tool.wheelyard.repair], or pass --sdk or --no-sdk."
            f"\n  - true: plugins work. LLVM stays whole ({console.megabytes(whole)} unpacked) and"
            " keeps its names, so it may clash with another LLVM in the process."
            f"\n  - false: only what the wheel uses stays ({console.megabytes(cut)} unpacked),"
            " under private names. A plugin that calls LLVM does not load.",
        )


def decide(
    setting: bool | None,
    files: Iterable[Path],
    binaries: Sequence[LinkedBinary] = (),
    *,
    sharer: str = "",
    called: Mapping[Path, str] | None = None,
    lookups: Lookups | None = None,
) -> SdkVerdict:
    """Judge a wheel by ``repair.sdk``, by its files, and by the project's own ``binaries``.

    Only some callers know the rest. ``sharer`` says why a library outside the wheel must use the
    same LLVM. ``called`` has the loader that a library's own object files call, or "" for none.
    ``lookups`` shows an interface for plugins that is the project's own.
    """
    if setting is not None:
        return SdkVerdict(is_sdk=setting)
    if sign := _llvms_own_file(files):
        return SdkVerdict(is_sdk=True, reason=f"{sign} suggests an SDK")
    if sharer:
        return SdkVerdict(is_sdk=True, reason=sharer)
    ships_plugins = any(map(_is_plugin, binaries))
    for binary in binaries:
        if called and binary.path in called:
            loader = called[binary.path]
        else:
            loader = _loader_of(binary, ships_plugins=ships_plugins)
        if loader:
            host = f"{binary.path.name} loads plugins with {loader}"
            return SdkVerdict(host=host, ships_plugins=ships_plugins)
    return _by_own_interface(binaries, lookups) if lookups else SdkVerdict()


def _by_own_interface(binaries: Sequence[LinkedBinary], lookups: Lookups) -> SdkVerdict:
    """Find a host that asks a plugin for a symbol which the wheel's headers declare."""
    entries = lookups.headers.entry_points
    for binary in binaries if entries else ():
        entries = entries - binary.imports  # What the wheel links is not a plugin's.
    if not entries:
        return SdkVerdict()
    exported = {name for binary in binaries for name in entries & binary.exports}
    for binary in filter(_can_look_up, binaries):
        asked = _among_strings(entries - binary.exports, binary)
        if asked:
            entry = min(asked - exported or asked)
            host = f"{binary.path.name} loads plugins with dlsym and {entry}"
            return SdkVerdict(host=host, ships_plugins=entry in exported)
    if asked := lookups.called_from_python(entries - exported):
        return SdkVerdict(host=f"The wheel's Python code loads plugins that define {min(asked)}")
    return SdkVerdict()


def _can_look_up(binary: LinkedBinary) -> bool:
    return "dlsym" in binary.imports or any(_DYNAMIC_LIBRARY in name for name in binary.imports)


def _among_strings(names: set[str], binary: LinkedBinary) -> set[str]:
    """Return the names that are whole strings of a binary."""
    if not names:
        return set()
    strings = set(binary.constants.split(b"\0"))
    return {name for name in names if name.encode("latin-1") in strings}


def is_sdk(setting: bool | None, files: Sequence[Path]) -> bool:
    """Say whether a finished wheel is an SDK: as its repair found, or else as ``decide`` does.

    The repair knew more, such as which libraries stay out of the wheel.
    """
    recorded = _recorded_verdict(files)
    return decide(setting, files).is_sdk if recorded is None else recorded


def _recorded_verdict(files: Sequence[Path]) -> bool | None:
    sboms = [path for path in files if path.match(sbom_file.PATH)]
    if not sboms:
        return None
    own = min(sboms, key=lambda path: len(path.parts))  # A deeper one is a vendored package's.
    return sbom_file.sdk_verdict(own.read_bytes())


def loader_among(names: Iterable[str]) -> str:
    """Return the plain name of a function that loads plugins, if one is among these symbols."""
    starts = tuple(LOADERS)
    found = min((name for name in names if name.startswith(starts)), default="")
    return next((plain for start, plain in LOADERS.items() if found.startswith(start)), "")


def _is_plugin(binary: LinkedBinary) -> bool:
    return not binary.is_program and not binary.exports.isdisjoint(_ENTRY_POINTS)


def _loader_of(binary: LinkedBinary, *, ships_plugins: bool) -> str:
    """Say how a binary loads plugins that can call its LLVM, if it does."""
    if loader := loader_among(binary.exports):
        # Its LLVM is static, and on offer. A program offers it only if it was linked for plugins.
        is_meant = binary.is_program or ships_plugins or not _has_llvms_caller(binary)
        return loader if is_meant else ""
    if loader := loader_among(binary.imports):
        # Every opt tool has options for plugins, whether its author wants them or not.
        return "" if _has_llvms_caller(binary) else loader
    if "dlsym" not in binary.imports or _is_plugin(binary):
        return ""
    constants = binary.constants
    asked = [entry for entry in _ENTRY_POINTS if f"{entry}\0".encode() in constants]
    # With LLVM's own loader in it and hidden, the rest of its LLVM is hidden from plugins too.
    return f"dlsym and {asked[0]}" if asked and _LOADERS_MESSAGE not in constants else ""


def _has_llvms_caller(binary: LinkedBinary) -> bool:
    constants = binary.constants
    return any(text in constants for text in _LLVMS_CALLERS)


def _llvms_own_file(files: Iterable[Path]) -> str | None:
    """Return a file which shows that others compile and link against this wheel's LLVM."""
    files = list(files)
    top = min((path.parent for path in files), key=lambda path: len(path.parts), default=Path())
    for path in files:
        # The folders above the wheel say nothing about it.
        inside = "/" + "/".join(path.parts[max(len(top.parts) - 1, 0) :])
        if _LLVMS_OWN.search(inside) and not _VENDORED.search(inside):
            return inside.removeprefix("/")
    return None
