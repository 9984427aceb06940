"""Explains the ways in which a build here differs from one in the user's own shell."""

import itertools
import re
import shlex
from collections.abc import Iterator

from wheelyard._build import listing
from wheelyard._config.load import Config
from wheelyard._util import console
from wheelyard._util.context import Context
from wheelyard._util.errors import CommandError, UsageError

# What compilers, CMake, Make, shells and Python say of a file that is not there.
_NOT_FOUND = re.compile(
    r"no such file|not found|cannot find|can't find|could not find|does ?n[o']t exist|missing"
    r"|no rule to make|no module named|can't open|can't copy|cannot open|not an existing",
    re.IGNORECASE,
)
_CONTEXT_LINES = 3  # CMake puts a file's name a few lines away from its complaint.
_MOST_FILES = 20_000  # An ignored folder may be a whole build tree.
_SHOWN = 5
_OPERATORS = {"&&", "||", "|", ";", "&", ">", ">>", "<", "2>", "2>&1"}
_EXPANSION = re.compile(r"\$[A-Za-z_{(]|`")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SHELLS = {"sh", "bash", "dash", "zsh", "cmd", "cmd.exe", "pwsh", "powershell"}


def with_missing_files(context: Context, config: Config, error: CommandError) -> CommandError:
    """If a failed build missed a file that the checkout has, say why its copy lacks it."""
    lines = error.output.splitlines()
    words = set()
    for number, line in enumerate(lines):
        if _NOT_FOUND.search(line):
            nearby = lines[max(0, number - _CONTEXT_LINES) : number + _CONTEXT_LINES]
            words.update(re.findall(r"[\w.+-]+", " ".join(nearby)))
    if not words:
        return error
    missed = []
    for name in itertools.islice(_ignored(context, config), _MOST_FILES):
        base_name = name.rpartition("/")[2]
        is_imported = base_name.endswith(".py") and base_name.removesuffix(".py") in words
        if base_name in words or is_imported:
            missed.append(name)
    if not missed:
        return error
    cause = (
        f"{error.cause}\nThe build's copy lacks {', '.join(missed[:_SHOWN])}: files that are"
        " ignored by git are not copied."
    )
    fix = "have the build generate that file, or track it with `git add --force`."
    return CommandError(cause, fix, error.output, error.status)


def _ignored(context: Context, config: Config) -> Iterator[str]:
    """Yield the single files first, and then those in ignored folders."""
    project = config.project.resolve()
    names = listing.ignored_files(context, project)
    yield from (name for name in names if not name.endswith("/"))
    for name in names:
        if name.endswith("/") and not listing.is_tool_output(
            context, project, project / name / "_"
        ):
            files = (path for path in (project / name).rglob("*") if path.is_file())
            yield from (path.relative_to(project).as_posix() for path in files)


def warn_of_shell_syntax(key: str, command: str) -> None:
    """The command runs without a shell, so `&&` or `$HOME` would reach its program as text."""
    words = shlex.split(command)
    if words[0] in _SHELLS:
        return
    found = [word for word in words if word in _OPERATORS or _EXPANSION.search(word)]
    if words[0] == "cd" or _ASSIGNMENT.match(words[0]):
        found.insert(0, words[0])
    if found:
        console.warn(
            f"tool.wheelyard.{key} runs without a shell, so `{found[0]}` is only text."
            f" For a shell, write: sh -c {shlex.quote(command)}"
        )


def refuse_chained_commands(key: str, command: str) -> None:
    """With no shell, the second half of `a && b` never runs, and the test would pass."""
    words = shlex.split(command)
    if operator := next((word for word in words if word in ("&&", "||", "|")), None):
        raise UsageError(
            f"tool.wheelyard.{key} runs without a shell, so nothing after `{operator}` would run.",
            f"list the commands one by one, or write: sh -c {shlex.quote(command)}",
        )
