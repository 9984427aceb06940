"""Cuts a shell script into statements, and expands their words.

It accepts any text. What it cannot work out keeps its `$`, which is how later steps know.
"""

import fnmatch
import functools
import itertools
import re
from collections.abc import Callable

_CLOSERS = {"$(": ")", "${": "}", "(": ")", '"': '"', "`": "`"}
_OPERATOR = re.compile(r"&&|\|\||;;|[;\n()]|&(?!>)|\d?&?[<>]+&?|\|")
_ENDS_STATEMENT = {"&&", "||", ";;", ";", "\n", "(", ")", "&"}
_GROUP_ENDS = {
    "(": ")",
    "{": "}",
    "if": "fi",
    "case": "esac",
    "for": "done",
    "while": "done",
    "until": "done",
}
_BEFORE_COMMAND = {"{", "then", "else", "do"}
_OUTPUT = re.compile(r"[1&]?>+&?")
_HERE_DOCUMENT = re.compile(r"(?ms)(?<!<)<<-?\s*(['\"]?)(\w+)\1([^\n]*)\n.*?^\s*\2$")
_PARAMETER = re.compile(r"(\w+|@)(?:\[[@*]\])?(:?[-=?]|#)?(.*)", re.DOTALL)
_LINE_CONTINUATIONS = {"pwsh": "`", "powershell": "`", "cmd": "^"}
_LONGEST_VALUE = 20_000  # A script that doubles a variable over and over must not fill the memory.
_MOST_SUBSTITUTIONS = 100  # In one word. It keeps the recursion within Python's limit.
UNKNOWN = "${unknown}"
VERSION = "@VERSION@"  # Stands for the version in the tag that is released.

Lookup = Callable[[str], str | None]


def is_known(text: str) -> bool:
    return "$" not in text.replace("$ORIGIN", "")


def for_bash(script: str, shell: str) -> str:
    """Respell a script for PowerShell or cmd, where a backslash is part of a path."""
    continuation = _LINE_CONTINUATIONS.get(shell.partition(" ")[0])
    if continuation is None:
        return script
    return script.replace("\\", "/").replace(f"{continuation}\n", " ")


@functools.cache
def statements(script: str) -> list[tuple[str, list[str]]]:
    """Return each statement's words, still quoted, with the operator that came before it.

    `(cd "a b" && make) > log` gives:

        ";"    ["("]
        "("    ["cd", '"a b"']
        "&&"   ["make"]
        ";"    [")"]
        ")"    [">", "log"]

    A pipe or a redirection stays among the words. A here-document's lines are dropped.
    """
    script = _HERE_DOCUMENT.sub(r"\3", script.replace("\\\n", " "))
    found: list[tuple[str, list[str]]] = [(";", [])]
    position = 0
    while position < len(script):
        words = found[-1][1]
        if script[position] in " \t\r":
            position += 1
        elif script[position] == "#":
            position = _index_or_end(script, "\n", position)
        elif operator := _OPERATOR.match(script, position):
            position = operator.end()
            in_test = "[[" in words and "]]" not in words
            if operator[0] in _ENDS_STATEMENT and not in_test:
                if operator[0] in "()":  # A subshell's ends are statements of their own.
                    found.append((";", [operator[0]]))
                found.append((operator[0], []))
            else:
                words.append(operator[0])
        else:
            end = _end_of_word(script, position)
            words.append(script[position:end])
            position = end
    return [(operator, words) for operator, words in found if words]


def with_group_output(script: str) -> list[tuple[str, list[str]]]:
    """Return the statements, with each group's redirection repeated on the commands in it.

    So `{ echo a; echo b >&2; } >> log` reads as `{ echo a >> log; echo b >&2; } >> log`.
    """
    found = [(operator, list(words)) for operator, words in statements(script)]
    groups: list[tuple[str, list[list[str]]]] = []  # The word that ends each, and its commands.
    for index, (_, words) in enumerate(found):
        leading = list(itertools.takewhile(_BEFORE_COMMAND.__contains__, words))
        groups += [("}", []) for word in leading if word == "{"]
        first, *rest = words[len(leading) :] or [""]
        if first in _GROUP_ENDS:
            groups.append((_GROUP_ENDS[first], []))
        elif groups and first == groups[-1][0]:
            if first == ")":  # What follows that is a statement of its own.
                rest = next((after for start, after in found[index + 1 :][:1] if start == ")"), [])
            _redirect(groups.pop()[1], rest)
        elif first not in ("", "elif", ")"):
            for _, commands in groups:
                commands.append(words)
    return found


def _redirect(commands: list[list[str]], redirection: list[str]) -> None:
    if "|" in redirection or any(map(_OUTPUT.fullmatch, redirection)):
        for words in commands:
            if not any(map(_OUTPUT.fullmatch, words)):  # A command's own redirection wins.
                words += redirection


def _index_or_end(text: str, character: str, start: int) -> int:
    index = text.find(character, start)
    return len(text) if index < 0 else index


def _end_of_word(text: str, position: int) -> int:
    while position < len(text):
        starts_array = text[position] == "(" and text[position - 1] == "="
        if text[position] in " \t\r\n;&|<>()" and not starts_array:
            break
        position = _end_of_part(text, position)
    return position


def _end_of_part(text: str, position: int, *, quoted: bool = False) -> int:
    """Step over one character, or over a whole quotation or substitution."""
    closers: list[str] = []
    while position < len(text):
        character = text[position]
        in_quotes = closers[-1] == '"' if closers else quoted
        opener = text[position : position + 2] if character == "$" else character
        if character == "\\":
            position += 1
        elif closers and character == closers[-1]:
            closers.pop()
        elif character == "'" and not in_quotes:
            position = _index_or_end(text, "'", position + 1)
        elif opener in _CLOSERS and not (in_quotes and opener == "("):
            closers.append(_CLOSERS[opener])
            position += len(opener) - 1
        position += 1
        if not closers:
            break
    return min(position, len(text))


def expand(word: str, lookup: Lookup, *, quoted: bool = False) -> str:
    """Remove a word's quotes, and fill in its variables. A command's output stays unknown."""
    if word.count("$") > _MOST_SUBSTITUTIONS:
        return UNKNOWN
    result = ""
    position = 0
    while position < len(word):
        plain = re.match(r"\$([A-Za-z_]\w*|[\d@])", word[position:])
        end = position + plain.end() if plain else _end_of_part(word, position, quoted=quoted)
        part = word[position:end]
        position = end
        value: str | None = part
        if plain:
            value = lookup(plain[1])
        elif part.startswith("${"):
            value = _parameter(part[2:-1], lookup)
        elif part.startswith(("$(", "`")):
            value = lookup("PWD") if part == "$(pwd)" else None
            part = UNKNOWN
        elif part[0] == '"':
            value = expand(part[1:-1], lookup, quoted=True)
        elif part[0] == "'" and not quoted:
            value = part[1:-1]
        elif part[0] == "\\" and (not quoted or part[1:] in '"\\$'):
            value = part[1:]
        result += part if value is None else value
    return result if len(result) <= _LONGEST_VALUE else UNKNOWN


def _parameter(body: str, lookup: Lookup) -> str | None:
    """Expand what stands between `${` and `}`."""
    found = _PARAMETER.fullmatch(body)
    if not found:
        return None
    name, operator, operand = found.groups("")
    value = lookup(name)
    if operator.endswith(("-", "=")):
        return value or expand(operand, lookup)
    if operator == "#" and value and re.fullmatch(r"[\w/-]+", operand):  # As in ${TAG#v}.
        return value.removeprefix(operand)
    return value if operator.endswith("?") or not operand else None


def split(text: str) -> list[str]:
    """Parse a list of arguments as a shell would, with no variable known."""
    words = [word for _, statement in statements(text) for word in statement]
    return [expand(word, lambda _: None) for word in words]


def outcome(words: list[str]) -> bool | None:
    """Decide a test such as `[ a = b ]`. The result is None where only a real run could tell."""
    if words[:1] not in (["["], ["[["], ["test"]) or not all(map(is_known, words)):
        return None
    match [word for word in words[1:] if word not in ("]", "]]")]:
        case ["-z", value]:
            return not value
        case ["-n", value]:
            return bool(value)
        case [value, "=" | "==" | "!=" as operator, pattern]:
            matches = fnmatch.fnmatchcase(value, pattern)
            if matches or VERSION not in value:  # Some versions may match, as with `*rc*`.
                return matches == (operator != "!=")
    return None
