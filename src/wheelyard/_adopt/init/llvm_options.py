"""Reads what else the CMake command that builds the project's own LLVM asks for."""

import re
from collections.abc import Iterator, Mapping

from wheelyard._adopt.init import build as build_reader
from wheelyard._adopt.init import paths
from wheelyard._adopt.init.draft import Finding
from wheelyard._adopt.init.matrix import is_on
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.shell import Variable
from wheelyard._config.tables.llvm import Llvm
from wheelyard._llvm import recipe
from wheelyard._llvm.known_builds import KnownBuild
from wheelyard._systems import platforms

_BINDINGS_SWITCH = "MLIR_ENABLE_BINDINGS_PYTHON"
_ANY_RELEASE = "21.1.8"  # The settings need a pin, and the options do not depend on it.
# These change how LLVM is compiled or tested, or have a key that says more than they do.
_NOT_FOR_THE_TABLE = re.compile(
    r"\w*(CCACHE|PARALLEL|TESTS|EXAMPLES|BENCHMARKS|DOCS|DOXYGEN|SPHINX|WARNINGS|WERROR)\w*"
    r"|LLVM_(USE_LINKER|ENABLE_LLD|OPTIMIZED_TABLEGEN|LIT_ARGS|DISTRIBUTION_COMPONENTS|EXTERNAL_\w+)"
    r"|CMAKE_(EXPORT_COMPILE_COMMANDS|VERBOSE_MAKEFILE|INSTALL_MESSAGE)"
)


def bindings_switch(options: Mapping[str, Variable]) -> str:
    """Return the file that builds LLVM with MLIR's Python bindings, or nothing."""
    switch = options.get(_BINDINGS_SWITCH)
    return switch.source if switch and is_on(switch.value) else ""


def bindings(source: str, prebuilt: KnownBuild | None) -> Iterator[Finding]:
    """Yield the keys for a project that has LLVM build the bindings, and compiles none itself."""
    if prebuilt is None or prebuilt.traits.has_binding_sources:
        yield Finding("llvm.python-bindings", True, source)
    else:
        doubt = "the project's own LLVM has the Python bindings. They need a source build."
        yield Finding("llvm.python-bindings", True, source, doubt)
    doubt = (
        "the project's own LLVM has MLIR's Python package. If the wheel takes files from it, this"
        ' builds it as {mlir-python}, apart from {llvm}. It rules out components = "auto".'
    )
    yield Finding("llvm.python-package", True, source, doubt)


def other_defines(
    project: Project, options: Mapping[str, Variable], prebuilt: KnownBuild | None
) -> Iterator[Finding]:
    """Yield one doubt, with the variables that shape the install and that wheelyard leaves be."""
    settings = Llvm(release=_ANY_RELEASE)
    default = recipe.make(settings, platforms.named("linux-x86_64"), project.checkout.root)
    own = {*default.options, *default.implied_options()}
    others = {}
    for name, variable in options.items():
        is_settled = name in own or build_reader.is_own_define(name)
        if is_settled or _NOT_FOR_THE_TABLE.fullmatch(name) or paths.has_absolute(variable.value):
            continue
        others[name] = variable.value
    if not others:
        return
    doubt = "the project's own LLVM is also built with these. Keep those that the wheel needs."
    if prebuilt:
        doubt += " Any of them means a source build."
    # They all come from one command.
    source = next(iter(options.values())).source
    yield Finding("llvm.cmake", others, source, doubt)
