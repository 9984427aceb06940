"""An option that `init` understands only in part is a `Check:`, and is never cut down."""

import json

import pytest
from support.drafts import HEAD, WORKFLOW, Drafted

BUILD = {"uses": "pypa/cibuildwheel@v3"}


def drafted(project, table="", steps=(BUILD,), files=None, **job):
    jobs = {"a": {"runs-on": "ubuntu-latest", "steps": steps, **job}}
    pyproject = f'{HEAD}[tool.cibuildwheel]\nskip = "*musl*"\n{table}'
    own = {"pyproject.toml": pyproject, WORKFLOW: json.dumps({"jobs": jobs})}
    return Drafted(project, own | (files or {}))


@pytest.mark.parametrize(
    ("table", "step"),
    [
        ('config-settings = { a = ["-DA=1", "x y", "{project}"], b = ["1"], c = "" }', BUILD),
        ("", {**BUILD, "env": {"CIBW_CONFIG_SETTINGS": "a=-DA=1 b=1 a='x y' a={package} c"}}),
        ("", {"run": "pip wheel . -Ca=-DA=1 --config-settings a='x y' -C b=1 -Ca=$PWD -Cc"}),
    ],
)
def test_a_repeated_config_setting_is_a_list_in_its_order(project, table, step):
    settings = drafted(project, table, [step]).table["build"]["config-settings"]
    assert settings == {"a": ["-DA=1", "x y", "{source}"], "b": "1", "c": ""}


def test_a_list_with_one_doubtful_item_is_a_check_as_a_whole(project):
    draft = drafted(project, 'config-settings.a = ["-DA=1", "-DB=/opt/b"]')
    assert "build" not in draft.table
    assert 'a = ["-DA=1", "-DB=/opt/b"]' in draft.comments


def test_the_environment_is_expanded_as_in_cibuildwheels_container(project):
    table = 'environment = { A = "$PASSED-1", B = "$OUTSIDE", C = "`date`" }'
    env = {"PASSED": "x", "OUTSIDE": "y", "CIBW_ENVIRONMENT_PASS_LINUX": "PASSED"}
    draft = drafted(project, table, env=env)
    assert draft.table["build"]["env"]["A"] == "x-1"
    assert not {"B", "C"} & {*draft.table["build"]["env"]}
    assert "works out C" in draft.comments
