"""Finds the CMake arguments in `[tool.scikit-build]` that suit only their author's machine."""

import re
from collections.abc import Iterator

from wheelyard._adopt.init import paths
from wheelyard._adopt.init.cmake_syntax import TOOL_VARIABLE, defines_in, joined_defines
from wheelyard._adopt.init.draft import Finding
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.shell import Variable

_CMAKE = ("tool", "scikit-build", "cmake")
# An empty setting would reach CMake as an empty argument. This one changes nothing in the build.
_NO_ARGUMENTS = "--no-warn-unused-cli"


def local_defines(project: Project) -> dict[str, Variable]:
    """Return the table's CMake variables that name a tool or an absolute path."""
    defines = {**_define_table(project), **defines_in(_arguments(project))}
    return {
        name: Variable(value, project.pyproject_file)
        for name, value in defines.items()
        if _is_local(name, value)
    }


def findings(project: Project) -> Iterator[Finding]:
    """Yield the setting that replaces `cmake.args`, and a doubt for what cannot be replaced."""
    yield from _replaced_arguments(project)
    # A config setting can change an entry of this table, but not take it away.
    names = [name for name, value in _define_table(project).items() if _is_local(name, value)]
    if names:
        doubt = (
            f"cmake.define in {project.pyproject_file} sets {', '.join(names)} for one machine."
            " Remove each there, unless build.cmake replaces it."
        )
        yield Finding("build.cmake", None, "", doubt)


def _replaced_arguments(project: Project) -> Iterator[Finding]:
    kept = []
    dropped = []
    for argument in _arguments(project):
        names = [name for name, value in defines_in([argument]).items() if _is_local(name, value)]
        dropped += names
        if not names:
            kept.append(argument)
    if not dropped:
        return
    doubt = ""
    overrides = project.value("tool", "scikit-build", "overrides", default=[])
    # The setting is split at each semicolon, and wins over the table's overrides too.
    if any(";" in argument for argument in kept) or "'args'" in str(overrides):
        doubt = (
            "some of cmake.args suit one machine only, and this cannot replace them exactly."
            " Better remove them there."
        )
    value = paths.escaped(";".join(kept)) or _NO_ARGUMENTS
    source = f"{project.pyproject_file}'s, without {', '.join(dropped)}"
    yield Finding("build.config-settings.cmake.args", value, source, doubt)


def _arguments(project: Project) -> list[str]:
    return joined_defines(map(str, project.value(*_CMAKE, "args", default=[])))


def _define_table(project: Project) -> dict[str, str]:
    """An entry that is a table reads an environment variable, and so suits any machine."""
    table = project.value(*_CMAKE, "define", default={})
    return {name: value for name, value in table.items() if isinstance(value, str)}


def _is_local(name: str, value: str) -> bool:
    # A run path or an install folder describes the result, and not the machine that builds it.
    is_about_result = re.search(r"RPATH|INSTALL_", name) and name.startswith("CMAKE_")
    is_local_path = paths.has_absolute(value) and not is_about_result
    return is_local_path or bool(re.fullmatch(TOOL_VARIABLE, name))
