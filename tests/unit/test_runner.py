import os
import pty
import re
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.project import is_running, logs_in, wait_until

from wheelyard._core import secrets
from wheelyard._core.context import open_context
from wheelyard._core.errors import CommandError, WheelyardError
from wheelyard._core.runner import Runner

ENV = {"PATH": os.defpath}
REDRAWN = re.compile(rb" \r    step: \d")
WITH_GRANDCHILD = "sleep 600 & echo $! > pid.new; mv pid.new pid; wait"


def in_new_process(tmp_path, script, **options):
    code = (
        "import pathlib; from wheelyard._core.runner import Runner;"
        f"Runner(pathlib.Path('logs')).run('step', ['sh', '-c', {script!r}], env={ENV!r})"
    )
    return subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, **options)


def test_runs_in_quick_succession_keep_their_own_logs(tmp_path, empty_cache):
    numbers = [str(number) for number in range(12)]
    for number in numbers:
        with open_context(tmp_path) as context:
            context.runner.run("step", ["echo", number], env=ENV)
    assert [log.splitlines()[-1] for log in logs_in(empty_cache)] == numbers


def test_a_failure_shows_the_command_its_last_lines_and_the_log(tmp_path):
    with pytest.raises(CommandError) as raised:
        Runner(tmp_path).run("counting", ["sh", "-c", "seq 1000 1200; exit 3"], env=ENV)
    message = str(raised.value)
    assert "counting failed with exit code 3" in message
    assert "$ sh -c 'seq 1000 1200; exit 3'" in message
    assert "| 1200" in message
    assert "| 1001" not in message
    assert "\n1001\n" in Path(message.rpartition("Full log: ")[2]).read_text()


def test_a_time_limit_ends_the_whole_process_tree(tmp_path):
    with pytest.raises(CommandError, match="ran past its time limit"):
        Runner(tmp_path).run(
            "step", ["sh", "-c", WITH_GRANDCHILD], env=ENV, cwd=tmp_path, timeout=2
        )
    wait_until(lambda: not is_running(int((tmp_path / "pid").read_text())), 20)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_children_do_not_outlive_the_run(tmp_path, ending):
    with in_new_process(tmp_path, WITH_GRANDCHILD) as process:
        wait_until((tmp_path / "pid").exists)
        process.send_signal(ending)
    wait_until(lambda: not is_running(int((tmp_path / "pid").read_text())), 20)


def test_a_child_can_still_print_while_it_stops_its_own_children(tmp_path):
    # As Ninja does, it starts them in a process group of their own.
    like_ninja = f"trap 'sleep 0.1; echo stopping; kill $!' TERM; setsid {WITH_GRANDCHILD}"
    with in_new_process(tmp_path, like_ninja) as process:
        wait_until((tmp_path / "pid").exists)
        process.kill()
    wait_until(lambda: not is_running(int((tmp_path / "pid").read_text())), 20)


def test_a_background_child_does_not_hold_the_step_open(tmp_path):
    assert (
        Runner(tmp_path).run("step", ["sh", "-c", "sleep 600 & echo ok"], env=ENV, timeout=60)
        == "ok"
    )


def test_a_crash_names_its_signal(tmp_path):
    with pytest.raises(CommandError, match="Segmentation fault"):
        Runner(tmp_path).run("step", ["sh", "-c", "kill -SEGV $$"], env=ENV)


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(WheelyardError, match="Cannot run no-such-program"):
        Runner(tmp_path).run("step", ["no-such-program"], env=ENV)


def test_secrets_reach_neither_the_error_nor_the_log(tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "hunter2hunter2")
    secrets.remember_environment()
    with pytest.raises(CommandError) as raised:
        Runner(tmp_path).run(
            "step", ["sh", "-c", "echo hunter2hunter2 http://a:pw@b/; false"], env=ENV
        )
    for text in (str(raised.value), next(tmp_path.glob("*.log")).read_text()):
        assert "*** http://***@b/" in text
        assert "hunter2" not in text


def test_a_terminal_gets_one_line_that_is_redrawn(tmp_path):
    ours, theirs = pty.openpty()
    shown = b""
    with in_new_process(tmp_path, "until [ -e seen ]; do sleep 0.1; done", stderr=theirs):
        while len(REDRAWN.findall(shown)) < 2 and select.select([ours], [], [], 60)[0]:
            shown += os.read(ours, 1 << 16)
        (tmp_path / "seen").touch()
    os.close(ours)
    os.close(theirs)
    assert len(REDRAWN.findall(shown)) >= 2
    assert shown.count(b"\n") == shown.count(b"the log is")


def test_an_error_that_warnings_follow_is_still_shown(tmp_path):
    script = "echo 'a.c:1: error: the cause'; seq 100; exit 1"
    with pytest.raises(CommandError, match=r"\| a.c:1: error: the cause"):
        Runner(tmp_path).run("step", ["/bin/sh", "-c", script], env={})
