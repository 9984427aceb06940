"""wheelyard uses one private interface of pip and one of Nox. Both are bounded, and tried here."""

import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from support.project import REPOSITORY, run

from wheelyard._core import tool_config

NOXFILE = """
import nox
from wheelyard._cli import sessions

def show(session):
    names = [runner.name for runner, is_selected in sessions._all_sessions(session) if is_selected]
    print(session.name, "sees", *sorted(names))

for name in "abc":
    nox.session(name=name, venv_backend="none")(show)
"""


@pytest.mark.parametrize("name", ["pip", "nox"])
def test_the_dependency_has_an_upper_bound(name):
    listed = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
    (requirement,) = (item for item in map(Requirement, listed) if item.name == name)
    assert "<" in {specifier.operator for specifier in requirement.specifier}


def test_pips_settings_are_what_its_own_command_lists(tmp_path, monkeypatch):
    file = tmp_path / "pip.conf"
    file.write_text("[global]\ntimeout = 1\nretries = 1\n[install]\nretries = 2\nprogress-bar = on")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(file))
    monkeypatch.setenv("PIP_PROGRESS_BAR", "off")
    monkeypatch.delenv("PIP_TIMEOUT", raising=False)
    monkeypatch.delenv("PIP_RETRIES", raising=False)
    listed = run(sys.executable, "-m", "pip", "config", "list").splitlines()
    assert {"global.timeout='1'", "install.retries='2'", ":env:.progress-bar='off'"} <= set(listed)
    settings = tool_config.pip_settings()
    assert [settings[name] for name in ("timeout", "retries", "progress-bar")] == ["1", "2", "off"]


def test_a_session_knows_which_others_were_named_even_once_they_have_run(project):
    project.write("noxfile.py", NOXFILE)
    output = project.nox("-s", "a", "c")
    assert "a sees a c\n" in output
    assert "c sees a c\n" in output
