"""A small JIT compiler built on MLIR."""

from minijit import _native, cuda

__all__ = ["cuda", "run"]
__version__: str = _native.version


def run(source: str, function: str, *ints: int) -> int:
    """Compile MLIR text, and return what one of its functions gives for ``ints``."""
    return int(_native.run(source, function, ints))
