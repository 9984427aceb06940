"""Prints docs/reference.md, from the config's model and the tables of commands and rules.

Usage: python3 scripts/bootstrap.py scripts.reference > docs/reference.md
"""

import dataclasses
import inspect
import json

from wheelyard._audit.rules import RULES
from wheelyard._cli import commands, options
from wheelyard._config import placeholders, reader
from wheelyard._config.model import Settings, When


def table(*rows):
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])


def section(title, model):
    rows, below = [("Key", "Value", "Default", "Meaning")], []
    for key in reader.keys_of(model).values():
        if key.table:
            below.append(section(f"{title}.{key.name}", key.table))
            continue
        default = key.field.default
        shown = "" if default in (None, (), "", dataclasses.MISSING) else f"`{json.dumps(default)}`"
        rows.append(
            (f"`{key.name}`", reader.describe(key.options), shown, key.field.metadata["doc"])
        )
    return "\n\n".join([f"### `{title}`", inspect.getdoc(model), table(*rows), *below])


def spelled(option):
    return f"`{option if option.startswith('-') else options.OPTIONS[option]['metavar']}`"


def page():
    every = (*commands.STAGES, *commands.TOOLS, *commands.CHORES)
    listed = [(f"`{one.name}`", one.summary, " ".join(map(spelled, one.options))) for one in every]
    flags = [
        (spelled(name), one["help"]) for name, one in options.OPTIONS.items() if name[0] == "-"
    ]
    rules = [(f"`{name}`", " ".join(inspect.getdoc(rule).split())) for name, rule in RULES.items()]
    names = [(f"`{{{name}}}`", text) for name, text in placeholders.DESCRIPTIONS.items()]
    return "\n\n".join(
        [
            "# Reference",
            "`scripts/reference.py` generates this page. [Configuring](configuring.md) explains"
            " overrides, placeholders and environment variables.",
            "## Commands",
            table(("Command", "What it does", "Arguments"), *listed),
            table(("Flag", "Meaning"), *flags),
            "## Config keys",
            section("tool.wheelyard", Settings),
            section("tool.wheelyard.override.when", When),
            "## Placeholders",
            table(("Placeholder", "Meaning"), *names),
            "## Audit rules",
            table(("Rule", "What must hold"), *rules),
        ]
    )


if __name__ == "__main__":
    print(page())
