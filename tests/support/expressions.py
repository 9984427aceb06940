"""Evaluates the part of GitHub's expression language that workflows here use."""

import json
import re

_TOKEN = re.compile(r"'(?:[^']|'')*'|[A-Za-z_][\w.-]*\(?|&&|\|\||[=!]=|[!(),]|\S")
_EXPRESSION = re.compile(r"\$\{\{((?:'[^']*'|[^'])*?)\}\}")
_STATUS_FUNCTION = re.compile(r"\b(success|failure|cancelled|always)\(")
_OPERATORS = {"&&": "and", "||": "or", "!": "not"}
_OPERATORS |= {same: same for same in ("==", "!=", "(", ")", ",")}


def evaluate(expression, context):
    """`context["status"]` is "success", "failure", "cancelled" or "skipped"."""

    def look_up(path):
        root, *names = path.split(".")
        value = context[root]
        for name in names:
            value = value.get(name, "") if isinstance(value, dict) else ""
        return value

    words = []
    for token in _TOKEN.findall(expression):
        if token in _OPERATORS:
            words.append(_OPERATORS[token])
        elif token.startswith("'"):
            words.append(repr(token[1:-1].replace("''", "'")))
        elif token.endswith("("):
            words.append(token)
        else:
            words.append(repr(look_up(token)))
    functions = {
        "fromJSON": json.loads,
        "contains": lambda items, item: item in items,
        "always": lambda: True,
        "success": lambda: context["status"] == "success",
        "failure": lambda: context["status"] == "failure",
        "cancelled": lambda: context["status"] == "cancelled",
    }
    return eval(" ".join(words), functions)


def expand(value, context):
    """Return a YAML value as the text that a step gets."""

    def text(found):
        return json.dumps(found) if isinstance(found, bool) else str(found)

    return _EXPRESSION.sub(lambda found: text(evaluate(found[1], context)), text(value))


def value_of(value, context):
    """Return a YAML value that may be one whole expression."""
    whole = isinstance(value, str) and _EXPRESSION.fullmatch(value)
    return evaluate(whole[1], context) if whole else value


def holds(item, context):
    """Say whether a job or a step runs. Without a status function, `success()` is implied."""
    condition = item.get("if", "success()").removeprefix("${{").removesuffix("}}")
    if not _STATUS_FUNCTION.search(condition):
        condition = f"success() && ({condition})"
    return bool(evaluate(condition, context))
