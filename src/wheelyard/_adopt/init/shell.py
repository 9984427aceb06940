"""Traces a shell script without running it: which commands, where, and with which variables.

A branch is followed unless its condition is known to be false. This script gives two commands:

    export MODE=Release
    cd python
    if [ "$MODE" = Debug ]; then ctest; fi      left out: the test is known to fail
    if [ -d build ]; then                       only a real run knows
      export CLEAN=1
    fi
    pip wheel . -w "$OUT"                       in /project/python; `$OUT` stays, as it is unknown

The first is the test `[ -d build ]`. The second has MODE, and CLEAN as a value that is not certain.
"""

import copy
import itertools
import posixpath
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from wheelyard._adopt.init import shell_syntax
from wheelyard._adopt.init.checkout import WORKSPACE, ScannedCheckout, from_root
from wheelyard._adopt.init.shell_syntax import UNKNOWN

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=(.*)", re.DOTALL)
_HANDED_ON = re.compile(r"(?:-[ne]+ )?(\w[\w.-]*)(=|<<)(.*)", re.DOTALL)
_REDIRECTION = re.compile(r"\d?&?[<>]+&?|\|")
_ONLY_SHOWN = re.compile(
    r"(\d?&?>+&?|\| tee( -a)?) (\d\b|/dev/\w+|\S*GITHUB_(ENV|OUTPUT|PATH|STEP_SUMMARY)\S*)"
    r"|\| (head|tail|grep|sort|wc)\b[^|>]*"
)
_LIST_VARIABLE = re.compile(r'\$\w+|\$\{\w+\}|"?\$\{\w+\[@\]\}"?|"\$@"')
_PREFIXES = {"then", "do", "{", "}", "(", ")", "!", "sudo", "env", "time", "exec", "call", "nice"}
_TESTS = {"[", "[[", "test", "grep"}
_DECLARATIONS = {"export", "local", "readonly", "declare"}
_SHELLS = {"bash", "sh", "source", ".", "docker", "podman"}
_INTERPRETER = re.compile(r"(bash|sh|python[\d.]*)(\.exe)?")
_DEEPEST = 6  # Scripts within scripts.
_MOST_COMMANDS = 5000


@dataclass(frozen=True)
class Variable:
    """A value, and the file that sets it. One set under an open condition is not certain."""

    value: str
    source: str
    is_certain: bool = True


@dataclass(frozen=True, eq=False)
class ShellCommand:
    """One command, with its exported variables and the file that has it.

    It runs only under its ``condition``, if any. ``output`` is a redirection that may do something.
    """

    words: tuple[str, ...]
    env: Mapping[str, Variable]
    cwd: str
    source: str
    condition: str = ""
    output: str = ""

    @property
    def line(self) -> str:
        return " ".join(self.words)

    @property
    def program(self) -> str:
        return posixpath.basename(self.words[0])

    def after(self, *words: str) -> list[str] | None:
        """Return the arguments after a program and its subcommand, however that is started."""
        for index, word in enumerate(self.words):
            name = re.sub(r"3$|\.exe$|[=@].*", "", posixpath.basename(word))
            end = index + len(words)
            if (name, *self.words[index + 1 : end]) == words:
                return list(self.words[end:])
            if word in ("install", "echo", "add"):  # What follows is no program.
                break
        return None

    def script(self, checkout: ScannedCheckout) -> str:
        """Return the project's file that this runs, by itself or through an interpreter."""
        is_interpreted = _INTERPRETER.fullmatch(self.program) and self.words[1:]
        name = from_root(self.words[1 if is_interpreted else 0], self.cwd) or ""
        return name if checkout.has_file(name) else ""

    def values(self, *options: str) -> list[str]:
        """Return the value of each use of an option, as `--name value` or `--name=value`."""
        found = []
        for word, following in zip(self.words, [*self.words[1:], ""], strict=True):
            name, equals, value = word.partition("=")
            if name in options:
                found.append(value if equals else following)
        return found


@dataclass
class _Block:
    """An open `if`, `case` or loop. None stands for "perhaps"."""

    runs: bool | None  # Whether the current branch does.
    was_taken: bool | None  # Whether this branch or an earlier one did.


class Shell:
    """A shell's state. Those of the scripts that it starts add to the same ``commands``."""

    def __init__(
        self, checkout: ScannedCheckout, env: Mapping[str, Variable], cwd: str = WORKSPACE
    ):
        self.commands: list[ShellCommand] = []
        self.handed_on: dict[str, dict[str, Variable]] = {"GITHUB_ENV": {}, "GITHUB_OUTPUT": {}}
        self.condition = ""  # What the next command depends on, that only a real run can decide.
        self._checkout = checkout
        self._variables = dict(env)
        self._exported = set(env)
        self._folders = [posixpath.normpath(cwd)]
        self._blocks: list[_Block] = []
        self._sources: tuple[str, ...] = ()

    def run(self, script: str, source: str) -> None:
        """Trace a script. A branch is followed unless its condition is known to be false."""
        outer_sources = self._sources
        outer_blocks = self._blocks
        if len(outer_sources) > _DEEPEST:
            return
        self._sources = (*outer_sources, source)
        self._blocks = []
        subshells = []  # The folders to come back to.
        condition = self.condition
        follows_test = False
        for operator, words in shell_syntax.with_group_output(script):
            if len(self.commands) > _MOST_COMMANDS:
                break
            if words == ["("]:
                subshells.append(self._folders)
            elif words == [")"] and subshells:  # A pattern of `case` ends with one too.
                self._folders = subshells.pop()
            words = self._follow_blocks(words)
            if words and all(block.runs is not False for block in self._blocks):
                is_certain = operator != "||" and all(block.runs for block in self._blocks)
                follows_test = words[0] in _TESTS or (follows_test and operator == "&&")
                is_open = follows_test or not is_certain
                self.condition = condition or (f"a test in {source} holds" if is_open else "")
                self._statement(words, is_certain)
                if words in (["exit"], ["exit", "0"]):  # The rest may be skipped with no failure.
                    condition = f"{source} does not exit before"
        self._sources = outer_sources
        self._blocks = outer_blocks

    def run_file(self, name: str, arguments: list[str]) -> None:
        """Trace one of the project's scripts. A sourced one leaves its caller's arguments be."""
        outer = {key: value for key, value in self._variables.items() if key.isdigit()}
        for number, value in enumerate([f"{WORKSPACE}/{name}", *arguments]):
            self._variables[str(number)] = Variable(value, name)
        self.run(self._checkout.text(name), name)
        self._variables |= outer

    def _follow_blocks(self, words: list[str]) -> list[str]:
        """Open and close blocks. Return the command that remains."""
        words = _without_prefixes(words)
        keyword = words[0] if words else ""
        if keyword in ("if", "case", "for", "while", "until"):
            self._blocks.append(_Block(runs=None, was_taken=False))
        elif keyword in ("fi", "esac", "done"):
            del self._blocks[-1:]
            return []
        if keyword not in ("if", "elif", "else") or not self._blocks:
            return words
        block = self._blocks[-1]
        holds = keyword == "else" or shell_syntax.outcome(self._expand_all(words[1:]))
        if block.was_taken or holds is False:
            block.runs = False
        else:
            # After a branch that perhaps ran, this one is uncertain whatever its condition.
            block.runs = holds if block.was_taken is False else None
            block.was_taken = holds
        # A condition that is no plain test may be a command of interest, as in `if cmake ...`.
        return _without_prefixes(words[1:]) if keyword == "else" or holds is None else []

    def _statement(self, raw: list[str], is_certain: bool) -> None:
        """Trace one statement: a declaration, an assignment, `echo`, `cd` or another command."""
        end = _count_leading(raw, lambda word: not _REDIRECTION.fullmatch(word))
        redirection = " ".join(raw[end:])
        output = _ONLY_SHOWN.sub("", redirection).strip()
        raw = raw[:end]
        if not raw:
            return
        if raw[0] in _DECLARATIONS:
            self._variables |= self._assignments(raw[1:], is_certain)
            if raw[0] == "export":
                self._exported.update(re.split(r"\+?=", word)[0] for word in raw[1:])
            return
        start = _count_leading(raw, _ASSIGNMENT.match)
        assigned = self._assignments(raw[:start], is_certain)
        words = self._expand_all(raw[start:])
        if not words:
            self._variables |= assigned
        elif words[0] == "echo" and not output and _is_understood(words, redirection):
            self._echo(" ".join(words[1:]), redirection, is_certain)
        elif "$env:GITHUB_ENV" in redirection:  # PowerShell, whose conditions are not followed.
            self._echo(words[-1], redirection, is_certain=False)
        elif words[0] in ("cd", "pushd", "popd"):
            self._change_folder(words)
        else:
            exported = sorted(self._exported & self._variables.keys())
            env = {name: self._variables[name] for name in exported}
            if "GITHUB_ENV" in redirection:  # Only what `echo` writes there is followed.
                output = redirection
            cwd, source = self._folders[-1], self._sources[-1]
            command = ShellCommand(
                tuple(words), env | assigned, cwd, source, self.condition, output
            )
            self.commands.append(command)
            self._enter_scripts(command)

    def _assignments(self, words: list[str], is_certain: bool) -> dict[str, Variable]:
        assigned = {}
        for found in filter(None, map(_ASSIGNMENT.fullmatch, words)):
            name, appends, raw = found.groups()
            if raw.startswith("("):  # An array is kept as quoted text, and parsed where it is used.
                items = [word for _, line in shell_syntax.statements(raw[1:-1]) for word in line]
                value = " " + shlex.join(self._expand_all(items))
            else:
                value = self._expand(raw)
            if appends:
                value = (self._lookup(name) or "") + value
            assigned[name] = Variable(value, self._sources[-1], is_certain)
        return assigned

    def _echo(self, text: str, redirection: str, is_certain: bool) -> None:
        """Note a value that a step hands to later steps, as in `echo A=1 >> $GITHUB_ENV`."""
        found = _HANDED_ON.fullmatch(text)
        for file, variables in self.handed_on.items():
            if found and file in redirection:
                name, operator, value = found.groups()
                value = value if operator == "=" else UNKNOWN  # `A<<END` takes the next lines.
                variables[name] = Variable(value, self._sources[-1], is_certain)

    def _change_folder(self, words: list[str]) -> None:
        if words[0] == "popd":
            self._folders = self._folders[:-1] or self._folders
            return
        kept = self._folders if words[0] == "pushd" else self._folders[:-1]
        self._folders = [*kept, self._absolute(words[-1])]

    def _absolute(self, path: str) -> str:
        if path.startswith("$"):
            return UNKNOWN
        return posixpath.normpath(posixpath.join(self._folders[-1], path))

    def _enter_scripts(self, command: ShellCommand) -> None:
        """Trace the project's script that a command starts, perhaps in a container."""
        words = list(command.words)
        searched = words if command.program in _SHELLS or words[0] == "." else words[:1]
        is_sourced = words[0] in ("source", ".")
        shell = self if is_sourced else self._child(command)
        for index, word in enumerate(searched):
            if re.fullmatch(r"-[a-z]*c", word) and words[index + 1 :]:  # As in `bash -ec SCRIPT`.
                shell.run(words[index + 1], command.source)
                return
            if (script := self._script_named(word)) and script not in self._sources:
                shell.run_file(script, words[index + 1 :])
                return

    def _script_named(self, word: str) -> str | None:
        """Return the project's shell script that a word names.

        A container mounts the checkout anywhere, so `/io/ci/build.sh` also names `ci/build.sh`.
        """
        if not word.endswith((".sh", ".bash")):
            return None
        parts = PurePosixPath(word).parts
        endings = ["/".join(parts[start:]) for start in range(len(parts))]
        names = [from_root(word, self._folders[-1]) or "", *endings]
        return next(filter(self._checkout.has_file, names), None)

    def _child(self, command: ShellCommand) -> "Shell":
        child = copy.copy(self)  # A shallow copy, so its commands go into our list.
        child._variables = dict(command.env)
        if command.program in ("docker", "podman"):
            for found in filter(None, map(_ASSIGNMENT.fullmatch, command.values("-e", "--env"))):
                child._variables[found[1]] = Variable(found[3], command.source)
        child._exported = set(child._variables)
        return child

    def _expand_all(self, words: list[str]) -> list[str]:
        expanded = []
        for word in words:
            value = self._expand(word)
            expanded += shell_syntax.split(value) if _LIST_VARIABLE.fullmatch(word) else [value]
        return expanded

    def _expand(self, word: str) -> str:
        return shell_syntax.expand(word, self._lookup)

    def _lookup(self, name: str) -> str | None:
        if name == "PWD":
            return self._folders[-1]
        return self._variables[name].value if name in self._variables else None


def _is_understood(echo: list[str], redirection: str) -> bool:
    """Say whether an `echo` only prints, or hands on a variable whose name is known."""
    return "GITHUB_ENV" not in redirection or bool(_HANDED_ON.fullmatch(" ".join(echo[1:])))


def _without_prefixes(words: list[str]) -> list[str]:
    if words[:2] in (["exec", ">"], ["exec", ">>"]):  # It redirects all that follows.
        return words
    return list(itertools.dropwhile(_PREFIXES.__contains__, words))


def _count_leading(words: list[str], test: Callable[[str], object]) -> int:
    return len(list(itertools.takewhile(test, words)))


def trace_file(checkout: ScannedCheckout, name: str) -> list[ShellCommand]:
    """Return the commands of a script that is started from the project's root."""
    shell = Shell(checkout, {})
    shell.run_file(name, [])
    return shell.commands
