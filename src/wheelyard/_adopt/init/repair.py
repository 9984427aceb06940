"""Reads which libraries the release leaves out of its wheel, and who provides them."""

import re
from collections.abc import Iterator

from wheelyard._adopt.init import shell_syntax
from wheelyard._adopt.init.checkout import WORKSPACE
from wheelyard._adopt.init.draft import Finding, TableDraft
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.release import WheelBuild
from wheelyard._adopt.init.shell import ShellCommand
from wheelyard._gpu import libraries

_REPAIR_TOOL = re.compile(r"\b(auditwheel|delocate-wheel|delvewheel)\b")


def settings(project: Project, draft: TableDraft, build: WheelBuild) -> Iterator[Finding]:
    """Yield `exclude` and `provided-by` for one platform."""
    sidecar = draft.get("cuda.sidecar")
    lists: dict[str, list[str]] = {}
    excluded = _excluded(build)
    for pattern in excluded:
        if _is_driver(pattern) or _is_cuda_runtime(pattern) or _stem(pattern) == sidecar:
            continue  # wheelyard never bundles the first two, and itself adds the third.
        if pattern.startswith("/") or not shell_syntax.is_known(pattern):
            doubt = f"the release leaves out {pattern}. Give those libraries' names."
            yield Finding("repair.exclude", None, "", doubt)
        elif provider := _provider(project, pattern):
            lists.setdefault(f"repair.provided-by.{provider}", []).append(pattern)
        else:
            lists.setdefault("repair.exclude", []).append(pattern)
    yield from (Finding(key, names, excluded[names[0]]) for key, names in lists.items())


def cuda_runtime(project: Project, draft: TableDraft, build: WheelBuild) -> Iterator[Finding]:
    """Yield `cuda.runtime`, if the release leaves cudart to NVIDIA's wheels or to the user."""
    sources = [source for name, source in _excluded(build).items() if _is_cuda_runtime(name)]
    if sources and draft.get("cuda.version"):
        has_wheel = any(name.startswith("nvidia-cuda-runtime") for name in project.dependencies())
        yield Finding("cuda.runtime", "wheels" if has_wheel else "exclude", sources[0])


def _excluded(build: WheelBuild) -> dict[str, str]:
    """Map each pattern that the repair step excludes to the file that has the step."""
    commands = build.after
    if options := build.cibuildwheel:
        source = options.source("repair-wheel-command")
        lines = options.script("repair-wheel-command").replace("\\\n", " ").splitlines()
        commands = [
            ShellCommand(tuple(shell_syntax.split(line)), {}, WORKSPACE, source) for line in lines
        ]
    excluded: dict[str, str] = {}
    for command in commands:
        if _REPAIR_TOOL.search(command.line):
            for value in command.values("--exclude", "--no-dll", "-e"):
                excluded |= dict.fromkeys(filter(None, value.split(";")), command.source)
    return excluded


def _is_driver(pattern: str) -> bool:
    return libraries.is_driver(pattern.replace("*", "1"))  # As `libcuda.so.1` for `libcuda.so.*`.


def _is_cuda_runtime(pattern: str) -> bool:
    return libraries.is_runtime(pattern.replace("*", "1")) or "/cuda" in pattern


def _stem(pattern: str) -> str:
    return pattern.strip("*").removeprefix("lib").partition(".")[0].strip("*")


def _provider(project: Project, pattern: str) -> str | None:
    """Return the one dependency that is named like a library: `libz3.so` and `z3-solver`."""
    stem = _as_words(_stem(pattern))
    dependencies = project.dependencies()
    start_of_stem = [name for name in dependencies if stem.startswith(_as_words(name))]
    holding_stem = [name for name in dependencies if stem in _as_words(name)]
    for matching in (start_of_stem, holding_stem):
        if len(matching) == 1:
            return matching[0]
    return None


def _as_words(name: str) -> str:
    """Put a hyphen on each side of each word, so that only whole words can match."""
    return f"-{name.lower().replace('_', '-')}-"
