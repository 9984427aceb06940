"""Keeps an LLVM from a machine whose compiler is older than the one that built it.

The cache key leaves out the version of a machine's own compiler, so one build serves every later
version. A machine with an earlier one builds LLVM again, and that build then serves both.
"""

from wheelyard._core.store import Facts
from wheelyard._toolchain.compiler import Compiler

_RELEASE = "compiler-release"


def facts_of(compiler: Compiler) -> Facts:
    """Return what to record of the compiler that has just built LLVM."""
    return {_RELEASE: list(compiler.release)} if compiler.release else {}


def flaw(compiler: Compiler, facts: Facts) -> str | None:
    """Say why this compiler cannot link the LLVM with these facts, if it cannot."""
    built_by = tuple(facts.get(_RELEASE, ()))
    if built_by <= compiler.release:
        return None
    theirs, ours = (".".join(map(str, release)) for release in (built_by, compiler.release))
    return f"it was built by version {theirs} of the compiler, and this machine's {ours} is older"
