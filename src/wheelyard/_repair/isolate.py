"""Gives LLVM's symbols and a wheel's bundled libraries names that nothing else has."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from wheelyard._facts import llvm_names
from wheelyard._wheel.unpacked import UnpackedWheel


def mark_of(tree: UnpackedWheel) -> str:
    """Return the mark for a distribution. An environment holds only one of each name."""
    return hashlib.sha256(tree.name.encode()).hexdigest()[:8]


def marked_library(library: str, mark: str) -> str:
    """Put a distribution's mark into a library's name."""
    stem, dot, rest = Path(library).name.partition(".")
    return library if stem.endswith(mark) else f"{stem}-{mark}{dot}{rest}"


def marked_symbol(name: str, mark: str) -> str:
    return f"w{mark}_{name}"


def marked_symbols(names: Iterable[str], mark: str) -> dict[str, str]:
    """Map names to new ones. Those from an earlier repair stay.

    Symbol versions are no substitute: glibc binds a versioned reference to an unversioned
    definition.
    """
    prefix = marked_symbol("", mark)
    return {name: prefix + name for name in names if not llvm_names.PRIVATE_PREFIX.match(name)}


def alias_version(mark: str) -> str:
    """Return the symbol version of a wheel's aliases for LLVM's names.

    A stock libLLVM asks for its own version, so it passes them over.
    """
    return f"WHEELYARD_{mark}"
