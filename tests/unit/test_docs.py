"""The docs agree with the code: their configs load, and what they name exists."""

import ast
import json
import re
import runpy
import shlex
import tomllib

import jsonschema
import pytest
from support.project import REPOSITORY

from wheelyard._config import load

DOCS = REPOSITORY / "docs"
PAGES = [REPOSITORY / "README.md", *sorted(DOCS.rglob("*.md"))]
SCHEMA = json.loads((DOCS / "schema.json").read_text())
# The text below each heading of options.md, by the option's dotted name.
OPTIONS = dict(re.findall(r"(?ms)^### `(\S+)`$(.*?)(?=^##|\Z)", (DOCS / "options.md").read_text()))
FILE_SUFFIXES = {"py", "json", "toml", "yml", "md", "txt", "sh", "git", "ninja", "log"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def parse_command(name, arguments):
    """Parse a command's arguments as wheelyard does, and run nothing."""
    from wheelyard._cli import commands, parser

    known = {command.name: command for command in commands.ALL}
    return parser.parse(known[name.replace("_", "-")], arguments)


def blocks_of(text, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", text)


def prose_of(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors_of(page):
    """Return the anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def load_config(text, folder):
    """Check a config against the schema and the loader, with the paths that it names."""
    table = tomllib.loads(text)["tool"]["wheelyard"]
    (folder / table.get("source", ".") / table.get("package", ".")).mkdir(
        parents=True, exist_ok=True
    )
    for key, contents in (("commit-from", "a" * 40), ("release-from", "llvmorg-21.1.8")):
        if pin := table.get("llvm", {}).get(key):
            (folder / pin).parent.mkdir(parents=True, exist_ok=True)
            (folder / pin).write_text(contents)
    jsonschema.Draft7Validator(SCHEMA).validate(table)
    load.check(folder, table)
    return table


def test_the_generated_pages_are_up_to_date():
    generator = runpy.run_path(str(REPOSITORY / "scripts/reference.py"))
    for name, text in generator["pages"]().items():
        assert (DOCS / name).read_text() == text, "run scripts/reference.py"


def test_the_schema_is_what_the_command_prints_and_refuses_mistakes(project):
    assert json.loads(project.wheelyard("schema")) == SCHEMA
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    for wrong in (
        {"imprt": "a"},
        {"pythons": [3.1]},
        {"glibc": "new"},
        {"override": [{"cuda": False}]},
    ):
        assert not jsonschema.Draft7Validator(SCHEMA).is_valid(wrong)


def test_each_option_has_an_example_that_sets_it(tmp_path):
    """The page is generated, so a failure here is an `example=` in _config/."""
    assert "llvm.prebuilt.conda" in OPTIONS
    assert [name for name, text in OPTIONS.items() if not blocks_of(text, "toml")] == []
    for name, text in OPTIONS.items():
        (block,) = blocks_of(text, "toml")
        assert f"{name.rpartition('.')[2]} = " in block
        load_config(block, tmp_path)


def strings_in_source():
    """Yield every string of the package, with an ellipsis for each field of an f-string."""
    for file in REPOSITORY.glob("src/wheelyard/**/*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.JoinedStr):
                parts = (p.value if isinstance(p, ast.Constant) else "…" for p in node.values)
                yield "".join(parts)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value


def test_each_message_in_troubleshooting_is_in_the_source():
    quoted = re.findall(r"(?m)^### `(.*)`$", (DOCS / "troubleshooting.md").read_text())
    source = "\0".join(strings_in_source())
    assert quoted
    assert [message for message in quoted if message not in source] == []


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    names = [page.relative_to(REPOSITORY).as_posix() for page in others]
    assert [name for name in names if f"({name})" not in readme.read_text()] == []


@each_page
def test_its_configs_load(page, tmp_path):
    for block in blocks_of(page.read_text(), "toml"):
        if "tool.wheelyard" in block:
            load_config(block, tmp_path)


@each_page
def test_its_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


@each_page
def test_the_options_that_it_names_exist(page):
    tables = {option.partition(".")[0] for option in OPTIONS if "." in option}
    for name in re.findall(r"`([a-z]+\.[a-z][a-z0-9.-]*)(?: = [^`]*)?`", prose_of(page)):
        if name.partition(".")[0] in tables and name.rpartition(".")[2] not in FILE_SUFFIXES:
            assert any(f"{option}.".startswith(f"{name}.") for option in OPTIONS), name


@each_page
def test_its_commands_parse(page):
    """test_guides.py runs those of the tutorial and the how-tos."""
    for block in blocks_of(page.read_text(), "sh"):
        for line in re.findall(r"(?m)^(?:nox -s|wheelyard|invoke) (.*)", block):
            name, *arguments = (word for word in shlex.split(line, comments=True) if word != "--")
            assert parse_command(name, arguments) is not None


def test_the_files_that_the_design_names_exist():
    names = re.findall(r"`(_\w+/[\w/.]*)`", prose_of(DOCS / "design.md"))
    source = REPOSITORY / "src/wheelyard"
    assert [name for name in names if not (source / name).exists()] == ["_passes/notice.py"]
