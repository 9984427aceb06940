"""The GPU part. Its library is optional, and is loaded at the first call."""

import ctypes
import functools
from collections.abc import Sequence
from pathlib import Path


@functools.cache
def _sidecar() -> ctypes.CDLL:
    library = ctypes.CDLL(str(Path(__file__).with_name("libminijit_cuda.so")))
    library.minijit_cuda_add.argtypes = [ctypes.POINTER(ctypes.c_int64), ctypes.c_size_t]
    library.minijit_cuda_add.restype = ctypes.c_char_p
    return library


def available() -> bool:
    """Say whether ``add`` can run here."""
    try:
        return bool(_sidecar().minijit_cuda_available())
    except OSError:
        return False


def add(left: Sequence[int], right: Sequence[int]) -> list[int]:
    """Add two lists of 64-bit integers on the GPU. Without one, raise ``RuntimeError``."""
    if len(left) != len(right):
        raise ValueError("the lists differ in length")
    if not left:
        return []
    values = (ctypes.c_int64 * (2 * len(left)))(*left, *right)
    try:
        problem = _sidecar().minijit_cuda_add(values, len(left))
    except OSError as error:
        raise RuntimeError(f"this build has no usable CUDA library: {error}") from None
    if problem:
        raise RuntimeError(f"CUDA failed: {problem.decode()}")
    return values[: len(left)]
