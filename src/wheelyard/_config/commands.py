"""Finds shell syntax in a command setting.

Commands run without a shell. So `a && b` would hand `&& b` to the first program, which may well
ignore it and succeed. Such a command is refused when the config is read:

    refused                    accepted
    make && make install       sh -ec 'make && make install'
    pytest tests/*.py          pytest 'tests/*.py' --include=*.py
    cc -L$HOME/lib             cc -Wl,-rpath,$ORIGIN
    run > log                  pip install numpy>=2
    cd build                   cmake -DLIST=a;b
"""

import re
import shlex
from collections.abc import Iterator

from packaging.requirements import InvalidRequirement, Requirement

# shlex drops the quotes, and they tell text from syntax. So this finds words as they are written.
_SINGLE_QUOTED = r"'[^']*'"
_DOUBLE_QUOTED = r'"(?:\\.|[^"\\])*"'
_ESCAPED = r"\\."
_QUOTED = re.compile(f"{_SINGLE_QUOTED}|{_DOUBLE_QUOTED}|{_ESCAPED}", re.DOTALL)
_WORD = re.compile(rf"(\s*)((?:{_QUOTED.pattern}|\S)+)", re.DOTALL)

_OPERATOR = re.compile(r"[&|;<>]+")
# $ORIGIN is the loader's, and is meant to stay as it is.
_EXPANSION = re.compile(r"\$(?!\{?ORIGIN\b)(?:\w+|[{(])|`")
# Brackets at the end of a word are a requirement's extras, as in `.[test]`.
_WILDCARD = re.compile(r"[*?]|\[[^]]+\][\w./]")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_CMAKE_LIST = re.compile(r"-D[^=]+=[^&|<>]*[^&|<>;]")
_SCRIPT_OPTION = re.compile(r"-\w*c|/c|-command", re.IGNORECASE)  # As in `sh -ec SCRIPT`.
_BUILTINS = {"cd", "export", "source", ".", "set", "unset"}


def refuse_shell_syntax(command: str) -> None:
    """Raise ``ValueError`` for a command that only a shell would run as it is meant."""
    syntax = next(_shell_syntax(command), None)
    if syntax is None:
        return
    # Without these options, a shell goes on after a failure, and reports only the last result.
    has_pipe = "|" in _OPERATOR.findall(_QUOTED.sub("", command))
    shell = "bash -o pipefail -ec" if has_pipe else "sh -ec"
    raise ValueError(
        f"runs without a shell, so {syntax} would not work. If that is meant as text, or is a"
        " pattern that the program expands itself, put it in single quotes."
        f" For a shell, write: {shell} {shlex.quote(command.strip())}"
    )


def _shell_syntax(command: str) -> Iterator[str]:
    """Yield each piece of shell syntax, in words for the error message."""
    previous = ""
    for space, word in _WORD.findall(command):
        if not previous and (word in _BUILTINS or _ASSIGNMENT.match(word)):
            yield f"`{word}`"
        # A long command may go on with an option in its next line.
        if previous and "\n" in space and not word.lstrip("'\"").startswith("-"):
            yield "a second line"
        operator = _OPERATOR.search(_QUOTED.sub("_", word))
        if operator and not (_CMAKE_LIST.fullmatch(word) or _is_requirement(word)):
            yield f"`{operator[0]}`"
        expansion = _EXPANSION.search(_QUOTED.sub(_what_a_shell_expands, word))
        if expansion and not _SCRIPT_OPTION.fullmatch(previous):
            yield f"`{expansion[0]}`"
        if _is_expanded_to_paths(word) and not _SCRIPT_OPTION.fullmatch(previous):
            yield f"`{word}`"
        previous = word


def _is_expanded_to_paths(word: str) -> bool:
    """Say whether a shell would put file names, or the home folder, in a word's place.

    No file is called `--include=a.py` or `numpy==1.2`, so a shell leaves such a pattern alone.
    """
    bare = _QUOTED.sub("_", word)
    if bare.startswith("-") or "://" in bare or "::" in bare:  # An option, a URL or a test's ID.
        return False
    return bare.startswith("~") or bool(_WILDCARD.search(bare.partition("=")[0]))


def _what_a_shell_expands(quoted: re.Match[str]) -> str:
    """Return the part of a quotation in which a shell expands `$`: only a double-quoted one."""
    return re.sub(_ESCAPED, " ", quoted[0]) if quoted[0].startswith('"') else " "


def _is_requirement(word: str) -> bool:
    """Say whether a word is like `numpy>=2`, whose `>` is no redirection."""
    try:
        return bool(Requirement(word).specifier) and not word.endswith(";")
    except InvalidRequirement:
        return False
