"""Refuses a wheel with a binary that users' machines could not load, whatever is bundled."""

import json
import posixpath
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import cast

from wheelyard._core.errors import WheelyardError, bullets
from wheelyard._facts.closure import Link, Need
from wheelyard._repair.external_libs import toml_lines
from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary import elf_h
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair.dependencies import ElfMachineResolver
from wheelyard._systems.linux.repair.graph import DependencyGraph
from wheelyard._systems.linux.repair.system_copies import LOADER_FOLDERS

_LOADER_VARIABLE = re.compile(r"\$(LIB|PLATFORM)\b|\$\{(LIB|PLATFORM)\}")
_AUDIT_TAGS = (elf_h.DT_DEPAUDIT, elf_h.DT_AUDIT)


def check(
    resolver: ElfMachineResolver,
    graph: DependencyGraph,
    how_to_declare: Callable[[Sequence[Need]], str],
) -> None:
    """Fail if a need is met by neither a file, nor the system, nor the config.

    ``how_to_declare`` words the advice for libraries that a dependency may hold.
    """
    for binary in graph.binaries:
        resolver.external.check(binary)
    for binary in graph.own:
        _check_interpreter(binary)
        _check_auditors(binary, resolver)
    for link in graph.links:
        _check_filtee(link)
    unmet = [need for closure in graph.closures for need in resolver.unmet(closure)]
    for need in unmet:
        _check_loader_variables(need)
    if missing := {need.name: need.binary.path.name for need in unmet}:
        lines = (f"{user} needs {name}" for name, user in sorted(missing.items()))
        patterns = sorted({re.sub(r"\.so[.\d]*$", ".so*", Path(name).name) for name in missing})
        raise WheelyardError(
            "Some libraries are not in the wheel, and were not found on the RPATH, with LLVM"
            f" or in the library folders:{bullets(lines)}",
            "put them into the wheel, or give their folder with --libs or --llvm."
            " If users have them, leave them out with --exclude, or with:"
            + toml_lines("tool.wheelyard.repair", f"exclude = {json.dumps(patterns)}")
            + f"\n{how_to_declare(unmet)}",
        )


def _check_auditors(binary: Elf, resolver: ElfMachineResolver) -> None:
    """Refuse a ``DT_AUDIT`` library that users lack.

    The loader only prints a line if one is missing, and patchelf cannot edit its name.
    """
    for tag in binary.dynamic.keys() & _AUDIT_TAGS:
        names, _, _ = binary.section(".dynstr")[binary.dynamic[tag] :].partition(b"\0")
        for name in names.decode(errors="replace").split(":"):
            is_own = loader.is_relative(name) or any(own.path.name == name for own in resolver.own)
            if not (is_own or resolver.external.has(name)):
                raise WheelyardError(
                    f"{binary.path.name} names the audit library {name}, which users lack.",
                    "put it into the wheel and name it from $ORIGIN, or list it in repair.exclude.",
                )


def _check_interpreter(program: Elf) -> None:
    """Refuse a program that starts only where a private dynamic loader is installed."""
    path = program.interpreter
    if posixpath.isabs(path) and not path.startswith(LOADER_FOLDERS) and Path(path).exists():
        raise WheelyardError(
            f"{program.path.name} is started by the dynamic loader {path}, which users lack.",
            "link it without --dynamic-linker, or name the system's loader with"
            " `patchelf --set-interpreter`.",
        )


def _check_filtee(link: Link) -> None:
    """Refuse a filtee's absolute path, which patchelf cannot edit as it does a need."""
    if posixpath.isabs(link.name) and link.name in cast(Elf, link.binary).filtees:
        raise WheelyardError(
            f"{link.binary.path.name} names its filtee by the path {link.name}, which users lack.",
            f"give the linker only {posixpath.basename(link.name)}, and the folder as an RPATH.",
        )


def _check_loader_variables(need: Need) -> None:
    """Name the likely cause, if a library that was not found may lie behind such a variable."""
    for entry in need.search:
        if variable := _LOADER_VARIABLE.search(entry.text):
            raise WheelyardError(
                f"{need.binary.path.name} needs {need.name}, which was not found. The RPATH"
                f" {entry.text} was not searched, since {variable[0]} differs between systems.",
                "give the folder that it stands for here with --libs.",
            )
