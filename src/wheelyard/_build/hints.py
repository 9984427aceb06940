"""Explains the ways in which a build here differs from one in the user's own shell."""

import collections
import itertools
import re
from collections.abc import Iterator, Mapping

from wheelyard._config.load import Config
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError
from wheelyard._source import listing, own_output

# What compilers, CMake, Make, shells and Python say of a file that is not there.
_NOT_FOUND = re.compile(
    r"no such file|not found|cannot find|can't find|could not find|does ?n[o']t exist|missing"
    r"|no rule to make|no module named|can't open|can't copy|cannot open|not an existing",
    re.IGNORECASE,
)
# Where CMake was when it complained. That file is there, and many ignored ones have its name.
_CMAKE_LOCATION = re.compile(r"\S+:\d+ \(\w+\)")
_MISSING_MODULE = re.compile(r"No module named '([\w.]+)'")
_CONTEXT_LINES = 3  # CMake puts a file's name a few lines away from its complaint.
_MOST_FILES = 20_000  # An ignored folder may be a whole build tree.
_SHOWN = 5


def with_missing_files(context: Context, config: Config, error: CommandError) -> CommandError:
    """If a failed command missed a file that the checkout has, say why the build lacked it."""
    asked_for = _paths_in_complaints(error.output)
    if not asked_for:
        return error
    ignored = itertools.islice(_ignored(context, config), _MOST_FILES)
    missed = [name for name in ignored if _is_among(name, asked_for)]
    if not missed:
        return error
    cause = (
        f"{error.cause}\nThe build's copy lacks {', '.join(missed[:_SHOWN])}: files that are"
        " ignored by git are not copied."
    )
    fix = (
        "if that is the cause, have the build generate the file, or track it with"
        f" `git add --force`. If not, {error.fix}"
    )
    return CommandError(cause, fix, error.output, error.status)


def _paths_in_complaints(output: str) -> dict[str, set[str]]:
    """Return what may be the paths of missing files, by their last part."""
    lines = _CMAKE_LOCATION.sub("", output).splitlines()
    paths = set()
    for number, line in enumerate(lines):
        if _NOT_FOUND.search(line):
            nearby = lines[max(0, number - _CONTEXT_LINES) : number + _CONTEXT_LINES]
            paths.update(re.findall(r"[\w./+-]+", " ".join(nearby)))
    for module in _MISSING_MODULE.findall(output):
        path = module.replace(".", "/")
        paths |= {path, f"{path}.py"}
    by_last_part = collections.defaultdict(set)
    for path in paths:
        # A sentence may end right after a path, and a relative one may start with `../`.
        trimmed = path.strip("./")
        by_last_part[trimmed.rpartition("/")[2]].add(trimmed)
    return by_last_part


def _is_among(name: str, asked_for: Mapping[str, set[str]]) -> bool:
    """Say whether a file was asked for, by a longer path or by a shorter one.

    ``include/gen/a.h`` matches both ``/work/source/include/gen/a.h`` and ``gen/a.h``.
    """
    ours = f"/{name.rstrip('/')}"
    theirs = [f"/{path}" for path in asked_for.get(ours.rpartition("/")[2], ())]
    return any(path.endswith(ours) or ours.endswith(path) for path in theirs)


def _ignored(context: Context, config: Config) -> Iterator[str]:
    """Yield the single files first, and then each ignored folder and the files in it."""
    project = config.project.resolve()
    names = listing.ignored_files(context, project)
    yield from (name for name in names if not name.endswith("/"))
    for name in names:
        inside = project / name / "_"
        if not name.endswith("/") or own_output.is_tool_output(context, project, inside):
            continue
        # Only a folder of sources counts by itself: a word such as `build` is in most errors.
        if any((project / name / marker).exists() for marker in ("CMakeLists.txt", "__init__.py")):
            yield name
        files = (path for path in (project / name).rglob("*") if path.is_file())
        yield from (path.relative_to(project).as_posix() for path in files)
