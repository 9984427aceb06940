"""A command runs without a shell, so one that needs a shell is refused before anything runs."""

import json
import shlex
import subprocess

import pytest

from wheelyard._config import values

SETTINGS = [
    "version-command = {}",
    "build.command = {}",
    "build.before = [{}]",
    "smoke.run = [{}]",
    "smoke.before = [{}]",
    'archive = {{ from-wheel = ["a"], run = [{}] }}',
    'cuda = {{ sidecar = "a.so", command = {} }}',
]
NEED_A_SHELL = [
    *("a && b", "a&&b", "a || b", "a; b", "a x;b", "a 'x'; b", "a | b", "a|b", "a & b", "a &"),
    *("a > out", "a>out", "a >>out", "a 2>&1", "a <in", "a x\nb y", "cmake -DA=1; make"),
    *("a $HOME", 'a "${HOME}/x"', "a $(b)", "a `b`", "cd build", "A=1 make", "sh -c a && b"),
    *("rm -f demo/*.key", "rm 'a b'/*", "rm a?.key", "rm [ab].key", "cp ~/a b"),
]
NEED_NONE = [
    *("sh -c 'a && b > c'", 'bash -ec "echo $HOME; b"', 'python -c "import a; a.b(1 > 0)"'),
    *("cmake -DPROJECTS=mlir;clang", "cmake -DRPATH=$ORIGIN/../lib", "cmake -B b\n  -DA=1\n"),
    *("pip install numpy>=1.2,<3", "a '$HOME' '&&'", r"find . -exec a {} \;", "grep a$ {llvm}/b"),
    *("find . -name '*.key'", r"a \*", "a --include=*.py", "pip install a==1.* .[test] b[c]>=1"),
    *("pytest a.py::test[1]", "a http://localhost/?b", "git diff HEAD~1"),
]


@pytest.mark.parametrize("setting", SETTINGS)
def test_every_command_setting_is_checked(project, setting):
    output = project.plain(setting.format(json.dumps("a && b"))).call("plan", status=2)
    assert "runs without a shell, so `&&` would not work" in output
    assert "sh -ec 'a && b'" in output


@pytest.mark.parametrize("command", NEED_A_SHELL)
def test_shell_syntax_is_refused_with_a_command_that_is_accepted(command):
    with pytest.raises(ValueError, match="runs without a shell") as raised:
        values.command(command)
    offered = str(raised.value).partition("write: ")[2]
    assert shlex.split(values.command(offered))[-1] == command


@pytest.mark.parametrize("command", NEED_NONE)
def test_text_that_looks_like_shell_syntax_is_accepted(command):
    assert values.command(command) == command


@pytest.mark.parametrize("command", ["false; true", "false | true", "false\ntrue"])
def test_the_offered_command_fails_if_a_part_of_it_does(command):
    with pytest.raises(ValueError, match="write: ") as raised:
        values.command(command)
    offered = str(raised.value).partition("write: ")[2]
    assert subprocess.run(shlex.split(offered), check=False).returncode == 1
