"""The Python that runs wheelyard may need LD_LIBRARY_PATH to start. No other program gets it."""

import sys

from wheelyard._core import environment

SHOW = 'echo "$LD_LIBRARY_PATH"'


def test_only_commands_that_start_our_python_get_the_loaders_path(context, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", "/opt/python/lib")
    env = environment.networked()
    ours = [sys.executable, "-c", f"import os; os.system({SHOW!r})"]
    assert context.runner.run("ours", ours, env=env) == "/opt/python/lib"
    through_a_tool = ["sh", "-c", SHOW, "--python", sys.executable]
    assert context.runner.ask(through_a_tool, env=env) == "/opt/python/lib\n"
    assert context.runner.ask(["sh", "-c", SHOW], env=env) == "\n"
