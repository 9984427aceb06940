"""Matches the names of binaries and scripts from one release to the next.

A name is reduced to its stem: `libfoo-1a2b3c4d.so.18.1` and `libfoo.19.dylib` give `libfoo`,
`_core.cpython-312-darwin.so` gives `_core`, and `opt-18.exe` gives `opt`.
"""

import re
from collections.abc import Collection

_LIBRARY = re.compile(r"(?i)\.(so(\.\d[\w.]*)?|dylib|dll|pyd)$")
_PYTHON_TAG = re.compile(r"(?i)\.(abi3t?|(cpython-|cp|pypy|graalpy)\d)[^.]*\.(so|pyd)$|\.pyd$")
# What auditwheel, delvewheel and wheelyard add to the name of a library that they bundle.
_HASH = re.compile(r"(-[0-9a-f]{8,})+(?=\.|$)")
# What mypyc and cffi put into the name of a module that they generate.
_GENERATED = re.compile(r"(?<![^_])((?=[a-f]*\d)[0-9a-f]{8,}|(x[0-9a-f]{6,8}){2})(?![^_.])")
_NUMBER = re.compile(r"-v?\d+(\.\d+)*")
_VERSION = re.compile(r"([-.]v?\d[\d.]*(git|rc\d*)?)+$")
_SCRIPT_SUFFIX = re.compile(r"(?i)\.(exe|bat|cmd|sh|py)$")
_LLVM = re.compile(r"(?i)(lib)?(llvm|mlir|clang-cpp)")
# Projects also copy these in by hand. They come with the compiler or with LLVM.
_RUNTIME = re.compile(
    r"(?i)(lib)?(stdc\+\+|gcc_s\w*|c\+\+(abi)?|unwind|atomic|g?omp|iomp5(md)?"
    r"|winpthread|z|zlib1?|zstd|xml2|tinfow?|ncursesw?|edit|ffi)"
    r"|(msvcp|msvcr|vcruntime|vcomp|vcamp|vccorlib|concrt)\d\w*|ucrtbase|api-ms-.*"
)
# Clang and Flang link these into what they compile. The architecture may follow the name.
_COMPILER_RT = re.compile(r"(lib)?[cf]lang_rt\.\w+")
_TEXT_SUFFIXES = (
    "c cc cfg cl cmake cpp css csv cu cuh cxx def f90 h hh hip hpp html hxx in inc ini inl ipp js"
    " json ll md mlir modulemap pc ptx pxd pxi py pyi pyx rst s sh svg tcc td toml txt xml yaml yml"
)
# Objects, GPU code and debug information start as programs do, and are none.
_OTHER_SUFFIXES = (
    "a bc class co cubin dbg debug dwo dwp exp fatbin gif gz hsaco ico jar jpg lib mod npy npz o"
    " obj onnx pdb pdf png pyc spv ttf xz zip zst"
)
DATA_SUFFIXES = frozenset(f"{_TEXT_SUFFIXES} {_OTHER_SUFFIXES}".split())


def is_library(name: str) -> bool:
    return bool(_LIBRARY.search(name))


def is_static_library(name: str) -> bool:
    return name.endswith((".a", ".lib"))


def is_llvm(name: str) -> bool:
    """Say whether it is the one shared library that holds all of LLVM, MLIR or Clang."""
    return is_library(name) and bool(_LLVM.fullmatch(stem(name)))


def has_generated_name(name: str) -> bool:
    """Say whether it is an extension module with a hash in its name, which builds change."""
    return is_library(name) and bool(_GENERATED.search(name))


def compiler_runtime(name: str) -> str | None:
    """Return `libclang_rt.builtins` for `libclang_rt.builtins-x86_64.a`, and the like."""
    found = _COMPILER_RT.match(name)
    return found[0] if found else None


def number(name: str) -> str:
    """Return what the stem leaves out of `libkern-80.so.1` before its suffix: `-80`."""
    found = _NUMBER.match(_HASH.sub("", name).removeprefix(stem(name)))
    return found[0] if found else ""


def is_extension_module(name: str) -> bool:
    """Say whether the name has a suffix that only Python's extension modules have."""
    return bool(_PYTHON_TAG.search(name))


def is_bundled(path: str) -> bool:
    """Say whether a library is in the wheel only because the project's own code needs it."""
    *folders, name = path.split("/")
    if not is_library(name) or is_extension_module(name):
        return False
    if any(folder.endswith((".libs", ".dylibs")) for folder in folders):
        return True
    return bool(_HASH.search(name) or is_llvm(name) or _RUNTIME.fullmatch(stem(name)))


def stem(name: str) -> str:
    """Return a file's name without its suffix, version, hash and Python tag."""
    for part in (_PYTHON_TAG, _LIBRARY, _SCRIPT_SUFFIX, _HASH, _VERSION):
        name = part.sub("", name) or name
    return name


def lost_and_gained(old: Collection[str], new: Collection[str]) -> tuple[list[str], list[str]]:
    """Return the stems that only one side has.

    Digits inside a stem may be a version, as in `nvrtc64_120_0`, or tell files apart, as in
    `kernels_sm80`. So they are ignored only where one such name went and another came.
    """
    gained = sorted(set(new) - set(old))
    lost = []
    for name in sorted(set(old) - set(new)):
        successors = [other for other in gained if _letters(other) == _letters(name)]
        if successors:
            gained.remove(successors[0])
        else:
            lost.append(name)
    return lost, gained


def _letters(name: str) -> str:
    """Return a stem without digits, hashes and `lib`, which MinGW writes and MSVC does not."""
    return re.sub(r"^lib|[\d._-]", "", _GENERATED.sub("", name.lower()))
