"""Turns a recorded command of the compiler driver into that of its second run."""

from collections.abc import Iterable, Iterator, Sequence

from wheelyard._systems.macos.macho import MachO

# The second link gives its own of these, or has no use for them. Each is followed by a value.
_REPLACED = {
    *("-o", "-map", "-dependency_info", "-object_path_lto", "-cache_path_lto"),
    *("-install_name", "-dylib_install_name", "-rpath"),
}
_EXPORT_OPTIONS = {
    *("-exported_symbols_list", "-exported_symbol"),
    *("-unexported_symbols_list", "-unexported_symbol"),
}


def for_linker(*words: str) -> list[str]:
    """Pass words through the driver. ``-Wl,`` would cut a path at its commas."""
    return [part for word in words for part in ("-Xlinker", word)]


def without_replaced_options(command: Sequence[str], *, lists_exports: bool) -> list[str]:
    """Drop the options that the second link gives itself. Each ``-Wl,`` becomes ``-Xlinker``."""
    replaced = _REPLACED | _EXPORT_OPTIONS if lists_exports else _REPLACED
    kept = []
    words = _words(command)
    for word, is_for_linker in words:
        if word in replaced:
            next(words, None)
        else:
            kept += for_linker(word) if is_for_linker else [word]
    return kept


def with_first_inputs(command: Sequence[str], files: Sequence[str]) -> list[str]:
    """Put files after the compiler, which may have several words, as ``zig c++`` has."""
    at = next((at for at, word in enumerate(command) if word.startswith("-")), len(command))
    return [*command[:at], *files, *command[at:]]


def as_installed(binary: MachO) -> list[str]:
    """Return the options for what the build may have changed after it linked.

    They also keep the build's folder out of the UUID, so that each Python gets the same file.
    """
    options = for_linker("-install_name", binary.soname) if binary.soname else []
    for folder in binary.search_path:
        options += for_linker("-rpath", folder)
    return [*options, *for_linker("-headerpad_max_install_names")]


def stub_source(functions: Iterable[str]) -> str:
    """Return empty functions in assembly, to which a link's options for C or C++ do not apply.

    It is the same for arm64 and for x86_64.
    """
    bodies = [f".globl _{name}\n.p2align 2\n_{name}:\n  ret\n" for name in functions]
    return "".join([".text\n", *bodies, ".subsections_via_symbols\n"])


def _words(command: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Yield each word, and whether the driver only hands it on to the linker."""
    arguments = iter(command)
    for argument in arguments:
        if argument == "-Xlinker":
            yield next(arguments, ""), True
        elif argument.startswith("-Wl,"):
            yield from ((word, True) for word in argument.split(",")[1:] if word)
        else:
            yield argument, False
