"""Matches the binaries of an old wheel with those of a new one."""

import collections
import posixpath
from collections.abc import Sequence

from wheelyard._compare import names
from wheelyard._compare.contents import Contents


def has_native_code(old: Contents, new: Contents, new_paths: Sequence[str]) -> bool:
    """Say whether the new wheel has native code that can take the place of the old one's.

    A bundled library such as zlib does not count, with two exceptions. The project's own library
    may now lie among the bundled ones. And in a wheel with no code of its own, LLVM is the product.
    """
    if not all(map(names.is_bundled, new_paths)):
        return True
    new_names = [posixpath.basename(path) for path in new_paths]
    if old.own_binaries:
        own = {names.stem(posixpath.basename(path)) for path in old.own_binaries}
        lost, _ = names.lost_and_gained(own, set(map(names.stem, new_names)))
        return len(lost) < len(own)
    if any(names.is_llvm(posixpath.basename(path)) for path in old.binaries):
        return any(map(names.is_llvm, new_names))
    if old.static_libraries:
        return bool(new.static_libraries) or any(map(names.is_llvm, new_names))
    # Static libraries alone do not make up for code that ran.
    return bool(new_paths or (new.static_libraries and not old.binaries))


def by_stem(paths: Sequence[str], are_libraries: bool) -> dict[str, list[str]]:
    """Group the libraries among ``paths`` by their stems, or else the programs."""
    found = collections.defaultdict(list)
    for path in paths:
        name = posixpath.basename(path)
        if names.is_library(name) == are_libraries:
            found[names.stem(name)].append(path)
    return dict(found)


def lost_namesakes(stem: str, before: Sequence[str], now: Sequence[str]) -> list[str]:
    """Return the lost ones among binaries of one stem. Two copies of a library count as one."""
    lost = []
    # `a/_core` and `b/_core` are two modules.
    old_folders = {posixpath.dirname(path) for path in before if names.is_extension_module(path)}
    new_folders = set(map(posixpath.dirname, now))
    if len(new_folders) < len(old_folders):
        lost += [posixpath.join(folder, stem) for folder in sorted(old_folders - new_folders)]
    # `libkern-80` beside `libkern-90` is another library. Alone, its number is a version.
    old_numbers = _numbers([path for path in before if not names.is_bundled(path)])
    new_numbers = _numbers(now)
    if len(old_numbers) > max(len(new_numbers), 1):
        lost += [stem + number for number in sorted(old_numbers - new_numbers)]
    return lost


def _numbers(paths: Sequence[str]) -> set[str]:
    """Return the numbers in these files' names. `-18` beside `-18.1` is only a symbolic link."""
    found = {names.number(posixpath.basename(path)) for path in paths} - {""}
    return {short for short in found if not any(long.startswith(f"{short}.") for long in found)}


def static_libraries(contents: Contents) -> tuple[set[str], set[str]]:
    """Return the names of a compiler's runtime libraries, and those of the other static ones."""
    runtimes = set()
    others = set()
    for name in map(posixpath.basename, contents.static_libraries):
        if runtime := names.compiler_runtime(name):
            runtimes.add(runtime)
        else:
            others.add(names.stem(posixpath.splitext(name)[0]))
    return runtimes, others
