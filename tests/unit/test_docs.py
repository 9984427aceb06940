import ast
import json
import re
import shlex
import sys
import tomllib

import jsonschema
import pytest
from support.project import REPOSITORY, run

from wheelyard._cli import commands, options
from wheelyard._config import load

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/**/*.md"))]
SCHEMA = json.loads((REPOSITORY / "docs/schema.json").read_text())
# A layer may import only those before it.
LAYERS = "_util _config _binary _toolchain _container _llvm _wheel _audit _repair _publish _build"
LAYERS += " _smoke _init _ci _stages _pipeline _cli"


def test_the_reference_is_up_to_date():
    generated = run(sys.executable, REPOSITORY / "scripts/reference.py")
    assert (REPOSITORY / "docs/reference.md").read_text() == generated


def test_the_schema_is_up_to_date_and_refuses_mistakes(project):
    assert json.loads(project.wheelyard("schema")) == SCHEMA
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    for wrong in (
        {"imprt": "a"},
        {"pythons": [3.1]},
        {"glibc": "new"},
        {"override": [{"cuda": False}]},
    ):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(wrong, SCHEMA)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_configs_in_the_docs_load_and_links_lead_somewhere(page, project):
    text = page.read_text()
    for block in re.findall(r"```toml\n(.*?)```", text, re.DOTALL):
        if "tool.wheelyard" in block:
            (project.root / "python").mkdir(exist_ok=True)
            assert load.load(project.configure(block).root)
            jsonschema.validate(tomllib.loads(block)["tool"]["wheelyard"], SCHEMA)
    prose = re.sub(r"(?s)```.*?```", "", text)
    for link, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)", prose):
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / link).read_text())
        assert anchor in ["", *(heading.lower().replace(" ", "-") for heading in headings)]


def test_imports_point_down_and_stages_do_not_import_each_other():
    order = LAYERS.split()
    for file in REPOSITORY.glob("src/wheelyard/_*/*.py"):
        layer = file.parent.name
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("wheelyard._"):
                used = node.module.split(".")[1]
                assert order.index(used) <= order.index(layer), f"{file} imports {node.module}"
                assert not used == layer == "_stages", f"{file} imports {node.module}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_in_the_docs_is_one_that_parses(page):
    """test_guides.py runs those of the tutorial and the how-tos."""
    known = {one.name: one for one in (*commands.STAGES, *commands.TOOLS, *commands.CHORES)}
    for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL):
        for line in re.findall(r"(?m)^(?:nox -s|wheelyard|invoke) (.*)", block):
            name, *arguments = (word for word in shlex.split(line, comments=True) if word != "--")
            parser = options.Parser()
            options.add(parser, known[name.replace("_", "-")].options)
            assert parser.parse_args(arguments) is not None
