"""Carries over the project's own way to its wheel: the steps that build, and the script that packs.

Nothing is worked out from what such a script says. It is run as the old release ran it.
"""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

from wheelyard._adopt.init import cmake_steps, cmake_syntax
from wheelyard._adopt.init.checkout import WORKSPACE, from_root
from wheelyard._adopt.init.draft import Finding
from wheelyard._adopt.init.paths import Paths
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.release import WheelBuild, front_end_arguments, packs_wheel
from wheelyard._adopt.init.shell import ShellCommand

_RUNS_CMAKE = re.compile(r"""(?m)^\s*cmake |["']cmake["']""")
_COMPILING_BACKEND = re.compile(r"scikit|skbuild|meson|maturin")
_BUILD_TOOLS = ("cmake", "ninja", "make")
_BINARY = re.compile(r"\.(so|dylib|dll|pyd)\b")
_OUTPUT_OPTIONS = ("--out-dir", "--outdir", "--output-dir", "--dist-dir", "--wheel-dir", "-o")
_TOOLS = {
    r"bdist_wheel": ["setuptools"],
    r"-m\W+build\b": ["build"],
    r"\bpip\W+(wheel|install)\b": ["pip"],
    r"\bauditwheel\b": ["auditwheel", "patchelf"],
}


@dataclass
class WheelRecipe:
    """The commands of one build. With no ``command``, the backend packs the wheel."""

    before: list[ShellCommand] = field(default_factory=list)
    command: ShellCommand | None = None

    @property
    def commands(self) -> list[ShellCommand]:
        return [*self.before, self.command] if self.command else self.before


def recipe_of(project: Project, build: WheelBuild) -> WheelRecipe:
    """Return what the release runs for one wheel, where the backend does not do it all."""
    if build.cibuildwheel:
        return WheelRecipe()
    if not build.job.steps:
        return WheelRecipe(command=_lone_script(project))
    earlier = build.before
    command = build.command
    caller = next(
        (other for other in earlier if other.script(project.checkout) == command.source), None
    )
    # A script that only calls the backend is traced, and its variables are carried over.
    if caller and _runs_cmake(project, caller) and not _has_compiling_backend(project):
        command = caller
        earlier = earlier[: earlier.index(caller)]
    is_backend = front_end_arguments(command) is not None or command.after("setup.py") is not None
    if is_backend and _has_compiling_backend(project):
        return WheelRecipe()
    in_workflow = [other for other in earlier if other.source == command.source]
    return WheelRecipe(_building(project, in_workflow), None if is_backend else command)


def _has_compiling_backend(project: Project) -> bool:
    return bool(_COMPILING_BACKEND.search(str(project.value("build-system", default={}))))


def _runs_cmake(project: Project, command: ShellCommand) -> bool:
    """Say whether a command starts a script that builds with CMake, and not one for LLVM."""
    text = project.checkout.code(command.script(project.checkout))
    return bool(_RUNS_CMAKE.search(text)) and not re.search(cmake_syntax.FOR_LLVM_ITSELF, text)


def _lone_script(project: Project) -> ShellCommand | None:
    """With no workflow to go by, take a script that both builds and packs."""
    for file in project.find(r".*wheel.*\.(sh|py)") if cmake_steps.is_needed(project) else ():
        words = ("python" if file.suffix == ".py" else "bash", str(file))
        command = ShellCommand(words, {}, WORKSPACE, str(file))
        if _runs_cmake(project, command) and packs_wheel(project.checkout, str(file)):
            return command
    return None


def _building(project: Project, commands: list[ShellCommand]) -> list[ShellCommand]:
    """Return the commands that build the project, and those that put its results in place.

    cmake -S llvm -DLLVM_ENABLE_PROJECTS=mlir    dropped: it configures LLVM
    ninja                                        dropped: the last configure was LLVM's
    cmake -B build                               kept, since a build follows
    cmake --build build                          kept
    cp build/libmycc.so python/mycc              kept
    pytest                                       dropped
    """
    found: list[ShellCommand] = []
    waiting: list[ShellCommand] = []  # They matter only if a build follows.
    is_ours = False  # Whether the last configure was of the project.
    for command in commands:
        if from_root(".", command.cwd) is None:
            continue
        if cmake_syntax.is_configure(command):
            is_ours = not cmake_syntax.configures_llvm(command)
            waiting += [command] if is_ours else []
        elif _writes_in_checkout(command, "mkdir"):
            waiting.append(command)
        elif _runs_cmake(project, command) or (is_ours and command.program in _BUILD_TOOLS):
            found += [*waiting, command]
            waiting = []
        elif _writes_in_checkout(command, "cp", "mv") and (found or _BINARY.search(command.line)):
            # Without a library that it copies in, the build must stop, and not pack the rest.
            found += [*(other for other in waiting if other.program == "mkdir"), command]
            waiting = []
    return found


def _writes_in_checkout(command: ShellCommand, *programs: str) -> bool:
    is_known = command.program in programs and "$" not in command.line
    return is_known and from_root(command.words[-1], command.cwd) is not None


def findings(project: Project, path_map: Paths, build: WheelBuild) -> Iterator[Finding]:
    """Yield `build.before`, `build.command` and `build.output` for one platform."""
    recipe = recipe_of(project, build)
    lines = {}
    for command in recipe.commands:
        lines[command], lost = _translated(project, command, path_map)
        if lost:
            doubt = f"`{command.program}` in {command.source} is also given {', '.join(lost)},"
            yield Finding("build.before", None, "", f"{doubt} which suits only that machine.")
    if recipe.before:
        yield Finding("build.before", [lines[step] for step in recipe.before], build.job.workflow)
    if recipe.command is None:
        return
    yield Finding("build.command", lines[recipe.command], recipe.command.source)
    for command in (recipe.command, build.command):
        for folder in command.values(*_OUTPUT_OPTIONS):
            output = posixpath.relpath(from_root(folder, command.cwd) or "dist", project.folder)
            if output != "dist":
                yield Finding("build.output", output, command.source)


def _translated(project: Project, command: ShellCommand, path_map: Paths) -> tuple[str, list[str]]:
    """Return a command with wheelyard's placeholders, and the arguments that have none."""
    words = [re.sub(r"^.*\bpython[\d.]*(\.exe)?$", "python", command.words[0])]
    words[0] = words[0].replace(WORKSPACE, "{source}")
    lost = []
    for word in cmake_syntax.joined_defines(command.words[1:]):
        name = next(iter(cmake_syntax.defines_in([word])), "")
        if re.fullmatch(rf"{cmake_syntax.TOOL_VARIABLE}|(?i:python)3?_EXECUTABLE", name):
            continue  # wheelyard brings the compilers and Python.
        start, equals, value = word.partition("=") if name else ("", "", word)
        translated = path_map.translate(name, value, is_define=bool(name))
        if translated is not None:
            words.append(f"{start}{equals}{translated}")
        elif re.fullmatch(r"-j\S*", word) is None:  # wheelyard sets the number of jobs.
            is_value = not word.startswith("-") and words[-1].startswith("-")
            lost.append(f"{words.pop()} {word}" if is_value else word)
    line = " ".join(
        word if re.fullmatch(r"[\w{}=/.*+-]+", word) else shlex.quote(word) for word in words
    )
    if "*" in line:
        line = shlex.join(["sh", "-ec", line])
    folder = posixpath.relpath(command.cwd, WORKSPACE / project.folder)
    return line if folder == "." else f"cmake -E chdir {shlex.quote(folder)} {line}", lost


def tools(project: Project, command: ShellCommand) -> list[str]:
    """Return the packing tools that a wheel script calls. The old machine had them already."""
    text = f"{command.line}\n{project.checkout.code(command.script(project.checkout))}"
    used = [names for pattern, names in _TOOLS.items() if re.search(pattern, text)]
    return ["wheel", *(name for names in used for name in names)]
