"""Turns the arguments of a recorded link into those of its second run."""

import collections
from collections.abc import Collection, Sequence

from wheelyard._facts import llvm_names
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.version_script import Node, render

# These take a value, and the second link gives its own. lld accepts one dash or two.
_REPLACED = {"o", "output", "Map", "dependency-file", "version-script", "rpath", "soname", "h"}


def without_replaced_options(arguments: Sequence[str]) -> list[str]:
    kept = []
    remaining = list(arguments)
    while remaining:
        argument = remaining.pop(0)
        name, has_value, _ = argument.lstrip("-").partition("=")
        if not (argument.startswith("-") and name in _REPLACED):
            kept.append(argument)
        elif not has_value:
            remaining.pop(0)
    return kept


def preferring(shared: Sequence[Elf], binary: Elf) -> list[str]:
    """Return what goes first, so that the linker takes from the archives only what these lack.

    The loader made one of the two copies anyway, and repair cuts the shared one down. That keeps
    only what the wheel calls, so a library that would take over part of the C API is left out.
    """
    if not shared:
        return []
    c_api = sorted(filter(llvm_names.is_c_api, binary.exports))
    first = [str(library.path) for library in shared if library.exports.isdisjoint(c_api)]
    kept = [f"--undefined={name}" for name in c_api]
    return [*kept, "--push-state", "--as-needed", *first, "--pop-state"]


def as_installed(binary: Elf) -> list[str]:
    """Return the options for what the build may have changed after it linked."""
    options = [f"-soname={binary.soname}"] if binary.soname else []
    if binary.search_path:
        options.append(f"-rpath={':'.join(binary.search_path)}")
        options.append("--enable-new-dtags" if binary.runpath else "--disable-new-dtags")
    if all(section.name != ".symtab" for section in binary.sections):
        options.append("--strip-all")
    return options


def version_script(binary: Elf, hidden: Collection[str]) -> str:
    """Export all else that the binary exports, each under the version that it has."""
    names = collections.defaultdict(list)
    for symbol in binary.symbols:
        is_own = symbol.defined and not symbol.library and symbol.name not in binary.versions
        if is_own and symbol.name not in hidden:
            names[symbol.version].append(symbol.name)
    unversioned = names.pop("", [])
    if not names:
        return render([Node("", unversioned, hides_the_rest=True)])
    nodes = [Node(version, names[version]) for version in sorted(names)]
    # A script with versions cannot list unversioned names, so there the hidden ones are listed.
    nodes[0].hidden = sorted(hidden)
    nodes[0].hides_the_rest = not unversioned
    return render(nodes)
