"""What the user sees of a running or failed command."""

import os

import pytest

from wheelyard._core import console, secrets, tool_output
from wheelyard._core.errors import CommandError
from wheelyard._core.runner import Runner

ENV = {"PATH": os.defpath}


@pytest.fixture
def slow(monkeypatch):
    """Every step counts as a long one, and reports after each line."""
    monkeypatch.setattr(console, "HEARTBEAT_SECONDS", 0)
    monkeypatch.setattr(tool_output, "QUICK_SECONDS", 0)


def shell(tmp_path, script, **env):
    return Runner(tmp_path).run("building", ["sh", "-c", script], env=ENV | env, cwd=tmp_path)


def test_a_quick_step_prints_nothing(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(tool_output, "QUICK_SECONDS", 600)
    shell(tmp_path, "echo '[1/2] Building'")
    assert capsys.readouterr().err == ""


def test_a_long_step_names_its_log_first_and_once(tmp_path, capsys, slow):
    shell(tmp_path, "seq 3")
    first, *rest = capsys.readouterr().err.splitlines()
    assert first == f"    building: the log is {tmp_path / '001-building.log'}"
    assert rest
    assert not any("the log is" in line for line in rest)


def test_verbose_shows_the_command_and_its_output_without_secrets(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(console, "_verbose", False)  # So that it is put back.
    console.set_verbose(True)
    secrets.remember("swordfish-1")
    shell(tmp_path, "echo out swordfish-1; echo err http://a:pw@b/ >&2")
    assert capsys.readouterr().err.splitlines()[1:] == [
        "    $ sh -c 'echo out ***; echo err http://***@b/ >&2'",
        "    | out ***",
        "    | err http://***@b/",
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("[3/12] Building CXX object a.o", ", 3/12 steps"),
        ("  [3/12] Building CXX object a.o", ", 3/12 steps"),
        ("DEBUG [3/12] Building CXX object a.o", ", 3/12 steps"),
        ("\x1b[1m[3/12]\x1b[0m Building CXX object a.o", ", 3/12 steps"),
        ("[  7%] \x1b[32mBuilding CXX object a.o", ", 7%"),
        ("[12/12] Linking", " s"),
        ("[0/0] Nothing", " s"),
        ("a.c:1: warning: x[3/12] is out of range", " s"),
    ],
)
def test_a_heartbeat_has_the_steps_done(tmp_path, capsys, slow, line, expected):
    shell(tmp_path, 'printf "%s\\n" "$LINE"', LINE=line)
    assert capsys.readouterr().err.splitlines()[-1].endswith(expected)


def test_quick_first_steps_promise_no_time_left(tmp_path, capsys, slow):
    shell(tmp_path, 'for n in $(seq 30); do echo "[$n/57] TableGen"; done')
    assert capsys.readouterr().err.endswith(", 30/57 steps\n")


def test_a_silent_build_is_counted_by_its_compiles(tmp_path, capsys, slow):
    log = tmp_path / "ccache.log"
    log.write_text("# ../earlier.c\ncache_miss\n")
    records = "# a.cpp\ncache_miss\n# CMakeFiles/CMakeScratch/x/src.c\ncache_miss\n# \n"
    records += "no_input_file\n# src.cxx\ncache_miss\n# CheckForPthreads.c\ncache_miss\n# \n"
    records += "called_for_link\n# ../b.c\ndirect_cache_hit\n# half.c"
    shell(
        tmp_path, 'printf "$RECORDS" >> ccache.log; echo', RECORDS=records, CCACHE_STATSLOG=str(log)
    )
    assert capsys.readouterr().err.endswith(", files compiled: 2\n")


def test_cmakes_message_is_shown_although_a_traceback_follows(tmp_path):
    message = "CMake Error at CMakeLists.txt:9 (message):\n  Z3 was not found.\n\n-- Incomplete\n"
    with pytest.raises(CommandError) as raised:
        shell(tmp_path, 'printf "$MESSAGE"; seq 100; exit 1', MESSAGE=message)
    assert "(message):\n  |   Z3 was not found.\n  | ...\n  | 71\n" in str(raised.value)
