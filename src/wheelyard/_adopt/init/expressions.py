"""Evaluates GitHub Actions' `${{ ... }}` expressions, as far as a workflow's text decides them.

None stands for a value that only a real run knows, such as a secret or another job's output.
Python's parser reads them: `!a.b-c && f('d')` is spelled `~_['a']['b-c'] and _['f']('d')` for it.
"""

import ast
import json
import re
from collections.abc import Mapping
from typing import Any

from wheelyard._adopt.init.shell_syntax import UNKNOWN, VERSION, is_known

_EXPRESSION = re.compile(r"\$\{\{(.*?)\}\}", re.DOTALL)
_TOKEN = re.compile(r"'(?:[^']|'')*'|[=!<>]=|&&|\|\||[\w.*-]+|\S")
# `~` binds as tightly as GitHub's `!`, which Python's `not` does not.
_IN_PYTHON = {"&&": "and", "||": "or", "!": "~", "true": "True", "false": "False"}
_COMPLETE_CONTEXTS = ("matrix", "inputs")  # A key that these lack is empty, not unknown.
_LONGEST = 200  # Tokens. It keeps the recursion within Python's limit.

Contexts = Mapping[str, Any]


def fill(value: Any, contexts: Contexts) -> str:
    """Return a workflow's value as text, with its expressions replaced."""
    if not isinstance(value, str):
        return ""
    return _EXPRESSION.sub(lambda found: _text(evaluate(found[1], contexts)), value)


def resolve(value: Any, contexts: Contexts) -> Any:
    """Like ``fill``, but a lone expression may give a list or a mapping."""
    if not isinstance(value, str):
        return value
    result = evaluate(value, contexts) if _EXPRESSION.fullmatch(value.strip()) else None
    return result if isinstance(result, list | dict) else fill(value, contexts)


def is_false(condition: Any, contexts: Contexts) -> bool:
    """Say whether an `if` is known to keep its step or job from running."""
    return evaluate(str(condition or "true"), contexts) in (False, "")


def evaluate(expression: str, contexts: Contexts) -> Any:
    """Return the value of an expression, which may or may not be written in `${{ }}`."""
    text = _EXPRESSION.sub(r"\1", expression).replace("github.event.inputs", "inputs")
    tokens = _TOKEN.findall(text)
    try:
        tree = ast.parse(" ".join(map(_in_python, tokens[:_LONGEST])), mode="eval")
    except (SyntaxError, ValueError):
        return None
    return _value(tree.body, contexts) if len(tokens) <= _LONGEST else None


def _in_python(token: str) -> str:
    if token.startswith("'"):
        return repr(token[1:-1].replace("''", "'"))
    if token[0].isdigit():
        return repr(token)  # YAML is read as text, so that 3.10 stays 3.10.
    if token in _IN_PYTHON or not token[0].isalpha():
        return _IN_PYTHON.get(token, token)
    return "_" + "".join(f"[{name!r}]" for name in token.split("."))


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else UNKNOWN


def _value(node: ast.expr, contexts: Contexts) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.UnaryOp(ast.Invert(), operand):
            result = _value(operand, contexts)
            return None if result is None else not result
        case ast.BoolOp(ast.Or(), operands):  # An unknown operand may still be the result.
            values = [_value(operand, contexts) for operand in operands]
            return next((one for one in values if one or one is None), values[-1])
        case ast.BoolOp(ast.And(), operands):  # It is false if any is, whatever is unknown.
            values = [_value(operand, contexts) for operand in operands]
            if False in values:
                return False
            return next((one for one in values if not one), values[-1])
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as operator], [right]):
            is_equal = _call("==", [_value(left, contexts), _value(right, contexts)])
            return None if is_equal is None else is_equal == isinstance(operator, ast.Eq)
        case ast.Call(ast.Subscript(slice=ast.Constant(str(name))), arguments):
            return _call(name.lower(), [_value(argument, contexts) for argument in arguments])
    return _property(node, contexts)


def _property(node: ast.expr, contexts: Contexts) -> Any:
    """Look a dotted name such as `matrix.os` up in the contexts."""
    names: list[str] = []
    while isinstance(node, ast.Subscript):
        names.insert(0, _text(_value(node.slice, contexts)))
        node = node.value
    value: Any = contexts if isinstance(node, ast.Name) and names else None
    for name in names:
        if not isinstance(value, Mapping):
            return None
        if name not in value:
            return "" if names[0] in _COMPLETE_CONTEXTS and UNKNOWN not in value else None
        value = value[name]
    if value == "false" and names[0] in _COMPLETE_CONTEXTS:
        return False
    return None if value == UNKNOWN else value


def _call(function: str, arguments: list[Any]) -> Any:
    if function == "contains" and len(arguments) == 2 and isinstance(arguments[0], list):
        return None if arguments[1] is None else arguments[1] in arguments[0]
    texts = [_text(argument) for argument in arguments]
    if not all(map(is_known, texts)):
        return None
    match function, texts:
        case "==" | "contains" | "startswith" | "endswith", [whole, part]:
            return _compare(function, whole, part)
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


def _compare(function: str, whole: str, part: str) -> bool | None:
    """Compare two texts. The result is None if it depends on the version in the released tag.

    For the ref `refs/tags/v@VERSION@`:

        startsWith(ref, 'refs/tags/')       True
        startsWith(ref, 'refs/tags/v1.')    None
        startsWith(ref, 'refs/heads/')      False
        contains(ref, 'rc')                 None
    """
    whole = whole.lower()
    part = part.lower()
    results = {
        "==": whole == part,
        "contains": part in whole,
        "startswith": whole.startswith(part),
        "endswith": whole.endswith(part),
    }
    if results[function]:
        return True
    start, version, _ = whole.partition(VERSION.lower())
    if function in ("==", "startswith"):
        may_hold = part.startswith(start.removesuffix("v"))
    else:
        may_hold = "refs/" not in part
    return None if version and may_hold else False
