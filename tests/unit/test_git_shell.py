"""Where commands on Windows get `sh` and `bash`, for each way in which Git is laid out."""

import pytest

from wheelyard._systems.windows import git_shell

SYSTEM = ["System32", "Windows"]
FULL = ("bin/git.exe", "bin/sh.exe", "cmd/git.exe", "mingw64/bin/git.exe", "usr/bin/sh.exe")


@pytest.mark.parametrize("git", ["cmd/git.exe", "bin/git.exe", "mingw64/bin/git.exe"])
def test_gits_launchers_come_before_wsls_bash(project, git):
    for name in FULL:
        project.write(name, "")
    assert git_shell.around(SYSTEM, str(project.root / git)) == [str(project.root / "bin"), *SYSTEM]


def test_a_shim_is_asked_where_git_is(project):
    for name in FULL:
        project.write(f"apps/git/{name}", "")
    shim = project.write("shims/git", f"#!/bin/sh\necho '{project.root}/apps/git/mingw64/libexec'")
    shim.chmod(0o755)
    assert git_shell.around(SYSTEM, str(shim)) == [str(project.root / "apps/git/bin"), *SYSTEM]


def test_mingits_unix_tools_hide_none_of_the_systems(project):
    git = project.write("cmd/git.exe", "")
    shell = project.write("usr/bin/sh.exe", "")
    assert git_shell.around(SYSTEM, str(git)) == [*SYSTEM, str(git.parent), str(shell.parent)]
