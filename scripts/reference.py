"""Writes the generated pages of docs/, from the config's model and the tables in the code.

Usage: python3 scripts/bootstrap.py scripts.reference
"""

import dataclasses
import inspect
import itertools
import json
import re
import tomllib
from pathlib import Path

from wheelyard._audit.rules import RULES
from wheelyard._cli import commands
from wheelyard._config import placeholders, reader, schema
from wheelyard._config.load import SAME_EVERYWHERE
from wheelyard._config.model import Settings, When

DOCS = Path(__file__).resolve().parents[1] / "docs"
NOTICE = "<!-- scripts/reference.py generates this page. Edit the code, and run that again. -->"
MOST_COMPANIONS = 3  # How many other keys an example may need before its table is valid.
OPTIONS_INTRO = """\
Every option is a key of `[tool.wheelyard]` in `pyproject.toml`. Wherever a list is expected, one
string stands for a list of one. [Configuring](configuring.md) explains overrides, placeholders and
environment variables.
[Coming from cibuildwheel](from-cibuildwheel.md) maps its options to these."""
OVERRIDE = "[[tool.wheelyard.override]]"
# For these, the smallest valid config would mislead: its pin is not the prebuilt's, for example.
WRITTEN_EXAMPLES = {
    "skip": f'{OVERRIDE}\nwhen = {{ platform = "macos-*" }}\nskip = true',
    "llvm.prebuilt.preset": '[tool.wheelyard.llvm]\nrelease = "22.1.8"\nprebuilt.preset = "xtc"',
    "llvm.prebuilt.conda": '[tool.wheelyard.llvm]\nrelease = "21.1.8"\nprebuilt.conda = "21.1.8"',
    "llvm.prebuilt.debian": '[tool.wheelyard.llvm]\nrelease = "19.1.7"\nprebuilt.debian = "19.1.7"',
}


def code(text):
    return f"`{text}`"


def capitalised(text):
    return text[0].upper() + text[1:]


def link(text, heading):
    """Link to a heading of the same page, by the anchor that GitHub gives it."""
    anchor = re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
    return f"[`{text}`](#{anchor})"


def markdown_table(header, rows):
    lines = [f"| {' | '.join(header)} |", "|" + "---|" * len(header)]
    for row in rows:
        cells = [cell.replace("|", r"\|") for cell in row]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def argument_table(arguments):
    rows = []
    for argument in arguments:
        usage = ", ".join(filter(None, [argument.short, argument.spelling]))
        if argument.is_flag and argument.takes_value:
            usage += f" {argument.options.get('metavar', argument.attribute.upper())}"
        rows.append((code(usage), argument.help))
    return markdown_table(("Argument", "Meaning"), rows)


def command_sections():
    """Give each command a heading. The flags that all building commands share are listed once."""
    build_flags = next(command.arguments for command in commands.ALL if command.name == "wheels")
    sections = []
    for command in commands.ALL:
        ways = [f"wheelyard {command.name}"]
        if command in commands.SESSIONS:
            ways.append(f"nox -s {command.session}")
        if command in commands.TASKS:
            ways.append(f"invoke {command.name}")
        usage = f"Run it as {' or '.join(map(code, ways))}."
        own = list(command.arguments)
        if all(flag in own for flag in build_flags):
            usage += " It takes [the build flags](#build-flags)."
            own = [argument for argument in own if argument not in build_flags]
        sections += [f"### `{command.name}`", command.summary, usage]
        if own:
            sections.append(argument_table(own))
    return [*sections, "## Build flags", argument_table(build_flags)]


def reference_page():
    names = [(code(f"{{{name}}}"), text) for name, text in placeholders.DESCRIPTIONS.items()]
    rules = [(code(name), " ".join(inspect.getdoc(rule).split())) for name, rule in RULES.items()]
    return [
        "# Reference",
        NOTICE,
        "## Commands",
        " ".join(link(command.name, command.name) for command in commands.ALL),
        "Each takes `-v` or `--verbose`, which streams the output of every tool. With Nox,"
        " arguments follow `--`, as in `nox -s build_llvm -- --push`.",
        *command_sections(),
        "## Config keys",
        "[Options](options.md) has each key, with its default and an example.",
        "## Placeholders",
        markdown_table(("Placeholder", "Meaning"), names),
        "## Audit rules",
        markdown_table(("Rule", "What must hold"), rules),
    ]


@dataclasses.dataclass(frozen=True)
class Table:
    """A table of the config. `path` is the keys that lead to it from [tool.wheelyard]."""

    model: type
    path: tuple = ()

    @property
    def name(self):
        return ".".join(["tool.wheelyard", *(key.name for key in self.path)])

    @property
    def header(self):
        is_array = self.path and self.path[-1].is_list
        return f"[[{self.name}]]" if is_array else f"[{self.name}]"

    @property
    def parent(self):
        outer = self.path[:-1]
        return Table(outer[-1].table if outer else Settings, outer)

    @property
    def keys(self):
        return [key for key in reader.keys_of(self.model).values() if not key.table]

    def name_of(self, key):
        return f"{self.name}.{key.name}".removeprefix("tool.wheelyard.")

    def walk(self):
        yield self
        for key in reader.keys_of(self.model).values():
            if key.table:
                yield from Table(key.table, (*self.path, key)).walk()


def assignment(key):
    return f"{key.name} = {key.field.metadata['example']}"


def completed(table, keys, subtables):
    """Add the fewest other keys that make a table valid, as `sha256` does beside `url`."""
    others = [key for key in table.keys if key not in keys and key.field.metadata["example"]]
    for count in range(MOST_COMPANIONS + 1):
        for companions in itertools.combinations(others, count):
            chosen = [key for key in table.keys if key in (*keys, *companions)]
            values = tomllib.loads("\n".join(map(assignment, chosen))) | subtables
            if reader.read(table.model, values, table.name, []):
                return chosen, values
    return keys, {}  # It is shown as it is, and the test of the examples reports it.


def example(table, key):
    """Return a whole config that shows one key."""
    if written := WRITTEN_EXAMPLES.get(table.name_of(key)):
        return written
    blocks = []
    keys = [key]
    if key.name == "find-links":  # It loads beside any source, and serves only this one.
        keys.append(reader.keys_of(table.model)["pip"])
    subtables = {}
    while True:
        keys, values = completed(table, keys, subtables)
        if keys:
            blocks.insert(0, "\n".join([table.header, *map(assignment, keys)]))
        if not table.path:
            return "\n\n".join(blocks)
        keys = []
        subtables = {table.path[-1].name: values}
        table = table.parent


def condition_example(key):
    text = f"{OVERRIDE}\nwhen = {{ {assignment(key)} }}\nskip = true"
    if key.name == "variant":  # A condition must match a declared variant.
        variants = assignment(reader.keys_of(Settings)["variants"])
        return f"[tool.wheelyard]\n{variants}\n\n{text}"
    return text


def default(key):
    if key.field.metadata["unset"]:
        return capitalised(key.field.metadata["unset"].rstrip("."))
    if schema.has_default(key):
        return code(json.dumps(key.field.default))
    return "Not set"


def option_section(name, key, config):
    facts = f"**Value:** {capitalised(reader.describe(key.options))}. **Default:** {default(key)}."
    if name in SAME_EVERYWHERE:
        facts += " An override cannot change it."
    section = [f"### `{name}`", key.field.metadata["doc"], facts]
    if config:
        section.append(f"```toml\n{config}\n```")
    return section


def option_links(names):
    return " ".join(link(name.rpartition(".")[2], name) for name in names)


def options_page():
    index = []
    sections = []
    for table in Table(Settings).walk():
        names = list(map(table.name_of, table.keys))
        index.append((code(table.header), option_links(names)))
        sections += [f"## `{table.header}`", inspect.getdoc(table.model)]
        for name, key in zip(names, table.keys, strict=True):
            config = key.field.metadata["example"] and example(table, key)
            sections += option_section(name, key, config)
    conditions = {f"override.when.{name}": key for name, key in reader.keys_of(When).items()}
    index.append((code(OVERRIDE), option_links(conditions)))
    sections += [f"## `{OVERRIDE}`", inspect.getdoc(When)]
    for name, key in conditions.items():
        config = key.field.metadata["example"] and condition_example(key)
        sections += option_section(name, key, config)
    return ["# Options", NOTICE, OPTIONS_INTRO, markdown_table(("Table", "Keys"), index), *sections]


def pages():
    """Return the text of each generated file, by its name in docs/."""
    return {
        "reference.md": "\n\n".join(reference_page()) + "\n",
        "options.md": "\n\n".join(options_page()) + "\n",
        "schema.json": json.dumps(schema.schema(), indent=2) + "\n",
    }


if __name__ == "__main__":
    for file, text in pages().items():
        (DOCS / file).write_text(text, "utf-8", newline="\n")
