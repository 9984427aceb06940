"""Reads what a wheel needs of its user's machine: a glibc, and the libraries that it leaves out."""

import re
from collections.abc import Iterator

from wheelyard._adopt.init import shell_syntax
from wheelyard._adopt.init.cibuildwheel import with_paths
from wheelyard._adopt.init.draft import Finding, TableDraft
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.release import WheelBuild
from wheelyard._adopt.init.shell import Shell, ShellCommand
from wheelyard._config.model import Settings
from wheelyard._gpu import libraries

OWN_TAG = f"manylinux_{Settings.glibc.replace('.', '_')}"
_PLAIN_IMAGE = re.compile(rf"{OWN_TAG}|quay\.io/pypa/{OWN_TAG}(_x86_64|_aarch64)?([:@].*)?")
# Before version 3, cibuildwheel's default image was manylinux2014.
_OLD_CIBUILDWHEEL = re.compile(r"cibuildwheel(@v|@\w+ +# *v|[=~]=)2\b")
_REPAIR_TOOL = re.compile(r"\b(auditwheel|delocate-wheel|delvewheel)\b")


def settings(project: Project, draft: TableDraft, build: WheelBuild) -> Iterator[Finding]:
    """Yield `exclude` and `provided-by` for one platform."""
    sidecar = draft.get("cuda.sidecar")
    lists: dict[str, list[str]] = {}
    excluded = _excluded(project, build)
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


def image(project: Project, build: WheelBuild) -> Iterator[Finding]:
    """Yield a doubt for a Linux image with another glibc than wheelyard's, or with more tools."""
    name, source = build.job.container, build.job.workflow
    if options := build.cibuildwheel:
        option = f"manylinux-{build.platform.arch.replace('_', '-')}-image"
        is_old = _OLD_CIBUILDWHEEL.search(project.checkout.text(source))
        name = options.script(option) or ("manylinux2014" if is_old else "")
        source = options.source(option) or source
    if name and build.platform.system == "linux" and not _PLAIN_IMAGE.fullmatch(name):
        doubt = (
            f"{source} builds in the image {name}. These wheels need glibc {Settings.glibc},"
            " and are built without that image's tools and libraries."
        )
        yield Finding("glibc", None, "", doubt)


def cuda_runtime(project: Project, draft: TableDraft, build: WheelBuild) -> Iterator[Finding]:
    """Yield `cuda.runtime`, if the release leaves cudart to NVIDIA's wheels or to the user."""
    sources = [
        source for name, source in _excluded(project, build).items() if _is_cuda_runtime(name)
    ]
    if sources and draft.get("cuda.version"):
        has_wheel = any(name.startswith("nvidia-cuda-runtime") for name in project.dependencies())
        yield Finding("cuda.runtime", "wheels" if has_wheel else "exclude", sources[0])


def own_commands(project: Project, build: WheelBuild) -> list[ShellCommand]:
    """Trace cibuildwheel's `repair-wheel-command`."""
    shell = Shell(project.checkout, {})
    if options := build.cibuildwheel:
        script = with_paths(project, options.script("repair-wheel-command"))
        shell.run(script, options.source("repair-wheel-command"))
    return shell.commands


def other_tag(command: ShellCommand) -> Iterator[str]:
    """Yield the variable that has auditwheel give another tag than wheelyard's, if there is one."""
    tag = command.env.get("AUDITWHEEL_PLAT")
    if tag and command.after("auditwheel", "repair") and not tag.value.startswith(OWN_TAG):
        yield f"AUDITWHEEL_PLAT={tag.value}"


def _excluded(project: Project, build: WheelBuild) -> dict[str, str]:
    """Map each pattern that the repair step excludes to the file that has the step."""
    excluded: dict[str, str] = {}
    for command in [*own_commands(project, build), *build.after]:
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
