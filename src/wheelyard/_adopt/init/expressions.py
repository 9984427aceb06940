"""Evaluates GitHub Actions' `${{ ... }}` expressions, as far as a workflow's text decides them.

None stands for a value that only a real run knows, such as a secret or another job's output.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from wheelyard._adopt.init.shell_syntax import UNKNOWN, is_known

_EXPRESSION = re.compile(r"\$\{\{(.*?)\}\}", re.DOTALL)
_TOKEN = re.compile(r"'(?:[^']|'')*'|[=!<>]=|&&|\|\||[\w.*-]+|\S")
_COMPLETE_CONTEXTS = ("matrix", "inputs")  # A key that these lack is empty, not unknown.
_LONGEST = 200  # Tokens. It keeps the recursion within Python's limit.

Contexts = Mapping[str, Any]


def fill(value: Any, contexts: Contexts) -> str:
    """Return a workflow's value as text, with its expressions replaced."""
    if not isinstance(value, str):
        return ""
    return _EXPRESSION.sub(lambda found: _text(_evaluate(found[1], contexts)), value)


def resolve(value: Any, contexts: Contexts) -> Any:
    """Like ``fill``, but a lone expression may give a list or a mapping."""
    if not isinstance(value, str):
        return value
    found = _EXPRESSION.findall(value)
    if len(found) == 1 and _EXPRESSION.fullmatch(value.strip()):
        result = _evaluate(found[0], contexts)
        return result if isinstance(result, list | dict) else _text(result)
    return fill(value, contexts)


def outcome(condition: str, contexts: Contexts) -> Any:
    """Return the value of an `if`, which may or may not be written in `${{ }}`."""
    return _evaluate(_EXPRESSION.sub(r"\1", condition), contexts)


def is_false(condition: Any, contexts: Contexts) -> bool:
    """Say whether an `if` is known to keep its step or job from running."""
    result = outcome(condition, contexts) if condition and isinstance(condition, str) else None
    return result is not None and not result


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else UNKNOWN


def _evaluate(expression: str, contexts: Contexts) -> Any:
    tokens = _TOKEN.findall(expression)
    if len(tokens) > _LONGEST:
        return None
    parser = _Parser(tokens, contexts)
    result = parser.either()
    return None if parser.tokens else result


class _Parser:
    """One method for each level of precedence, loosest first."""

    def __init__(self, tokens: list[str], contexts: Contexts) -> None:
        self.tokens = tokens
        self._contexts = contexts

    def _take(self, *wanted: str) -> str:
        return self.tokens.pop(0) if self.tokens and self.tokens[0] in wanted else ""

    def either(self) -> Any:
        value = self._both()
        while self._take("||"):
            other = self._both()
            if value is not None and not value:  # An unknown left side may still be the result.
                value = other
        return value

    def _both(self) -> Any:
        value = self._comparison()
        while self._take("&&"):
            other = self._comparison()
            if value or (value is None and other is False):  # That is false whatever is unknown.
                value = other
        return value

    def _comparison(self) -> Any:
        value = self._operand()
        if operator := self._take("==", "!="):
            sides = [_text(value).lower(), _text(self._operand()).lower()]
            if not all(map(is_known, sides)):
                return None
            return (sides[0] == sides[1]) == (operator == "==")
        return value

    def _operand(self) -> Any:
        if self._take("!"):
            value = self._operand()
            return None if value is None else not value
        if self._take("("):
            value = self.either()
            self._take(")")
            return value
        token = self.tokens.pop(0) if self.tokens else ""
        if token.startswith("'"):
            return token[1:-1].replace("''", "'")
        if token in ("true", "false"):
            return token == "true"
        if token[:1].isdigit():
            return token
        if not self._take("("):
            return self._property(token)
        arguments = []
        while self.tokens and not self._take(")"):
            arguments.append(self.either())
            self._take(",")
        return _call(token.lower(), arguments)

    def _property(self, path: str) -> Any:
        names = path.replace("github.event.inputs", "inputs").split(".")
        while self._take("["):
            names.append(_text(self.either()))
            self._take("]")
        value: Any = self._contexts
        for name in names:
            if not isinstance(value, Mapping):
                return None
            if name not in value:
                is_complete = names[0] in _COMPLETE_CONTEXTS and UNKNOWN not in value
                return "" if is_complete else None
            value = value[name]
        if value == "false" and names[0] in _COMPLETE_CONTEXTS:
            return False  # YAML is read as text, so that 3.10 stays 3.10.
        return None if value == UNKNOWN else value


def _call(function: str, arguments: list[Any]) -> Any:
    if function == "contains" and len(arguments) == 2 and isinstance(arguments[0], list):
        return None if arguments[1] is None else arguments[1] in arguments[0]
    texts = [_text(argument) for argument in arguments]
    if not all(map(is_known, texts)):
        return None
    match function, texts:
        case "contains", [whole, part]:
            return part.lower() in whole.lower()
        case "startswith", [whole, part]:
            return whole.lower().startswith(part.lower())
        case "endswith", [whole, part]:
            return whole.lower().endswith(part.lower())
        case "format", [template, *values]:
            for number, value in enumerate(values):
                template = template.replace(f"{{{number}}}", value)
            return template
        case "fromjson", [text]:
            try:
                return json.loads(text, parse_int=str, parse_float=str)
            except (ValueError, RecursionError):
                return None
    return None
