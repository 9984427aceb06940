"""Where no sandbox starts, the build machine is still hidden, and the pass counts for less."""

import sys

import pytest
from support.audit import HostCompiler
from support.native import opens
from support.project import run
from support.wheels import make_wheel

from wheelyard._config import load
from wheelyard._core.errors import WheelyardError
from wheelyard._smoke import smoke_test, standalone, test_env
from wheelyard._systems.linux.smoke import sandbox
from wheelyard._systems.linux.smoke.guards import LinuxTestEnv

# Starts a command that may not make one system call, or no namespace, as in a container.
CONFINE = """
    #include <errno.h>
    #include <linux/filter.h>
    #include <linux/sched.h>
    #include <linux/seccomp.h>
    #include <sys/prctl.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    int main(int count, char **words) {
        struct sock_filter code[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
            BPF_JUMP(BPF_JMP | BPF_JEQ, ALSO_REFUSED, 3, 0),
            BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_clone, 0, 3),
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 16),
            BPF_JUMP(BPF_JMP | BPF_JSET, CLONE_NEWNS, 0, 1),
            BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
            BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
        struct sock_fprog filter = {7, code};
        return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
            || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) || execv(words[1], words + 1);
    }"""
READERS = {
    "python": "open(PATH).close()",
    "relative": "import os; open(os.path.relpath(PATH)).close()",
    "link": "import os; os.symlink(PATH, 'link'); open('link').close()",
    "child": "import subprocess; subprocess.run(['cat', PATH], check=True)",
    "stat": "import os; os.stat(PATH)",
    "native": "import ctypes; assert ctypes.CDLL(None).open(PATH.encode(), 0) >= 0, 'No such file'",
}


@pytest.fixture
def smoke(context, project, monkeypatch):
    """Test a wheel whose import runs some code, with `PATH` naming a file."""
    monkeypatch.setattr(sandbox, "_bubblewrap", lambda _: None)

    def check(code, path, members=(), table=""):
        path.write_text("")
        members = {"demo/__init__.py": f"PATH = {str(path)!r}\n{code}", **dict(members)}
        config = load.load(project.configure(f"[tool.wheelyard]\n{table}").root)
        standalone.run(context, config, [make_wheel(project.root, members)], ["3.10"], "")

    return check


@pytest.mark.parametrize("reader", READERS)
def test_the_checkout_is_hidden(smoke, project, reader):
    with pytest.raises(WheelyardError, match="No such file"):
        smoke(READERS[reader], project.root / "header.h")


def test_the_cache_and_an_llvm_prefix_are_hidden(smoke, context, tmp_path):
    with context.scratch() as scratch, pytest.raises(WheelyardError, match="No such file"):
        smoke(READERS["python"], scratch / "header.h")
    prefix = tmp_path / "llvm"
    prefix.mkdir()
    table = f'llvm = {{ release = "21.1.8", prebuilt.prefix = "{prefix}" }}'
    with pytest.raises(WheelyardError, match="No such file"):
        smoke(READERS["python"], prefix / "header.h", table=table)


def test_a_wheel_that_falls_back_to_its_own_files_passes(smoke, project, builder, capsys):
    code = opens("libown.so") + (
        "import os, subprocess\n"
        "assert not os.path.exists(PATH)\n"
        "subprocess.run('echo | cat > made && test -s made', shell=True, check=True)"
    )
    members = {"demo/libown.so": builder.library("libown.so", "int own;")}
    smoke(code, project.root / "header.h", members)
    assert "passed: import demo on Python 3.10 with glibc 2.28" in capsys.readouterr().err


@pytest.mark.parametrize("reader", ["python", "relative", "link", "child"])
def test_a_system_with_no_guard_of_its_own_hides_it_from_python(
    smoke, project, monkeypatch, reader
):
    """This is the way of macOS and Windows."""

    class Unguarded(LinuxTestEnv):
        execute = test_env.TestEnv.execute
        trace_variables = test_env.TestEnv.trace_variables

    monkeypatch.setattr(smoke_test, "guards_of", lambda _: Unguarded)
    with pytest.raises(WheelyardError, match="Only the build machine has it"):
        smoke(READERS[reader], project.root / "header.h")
    if reader == "python":
        smoke("import json, subprocess; subprocess.run(['cat', __file__])", project.root / "unread")


def test_such_a_pass_is_repeated_where_a_sandbox_starts(project, tmp_path, needs):
    compiler = HostCompiler(tmp_path, needs)
    compiler.program("container", CONFINE, "-DALSO_REFUSED=SYS_unshare")
    compiler.program("strict", CONFINE, "-DALSO_REFUSED=SYS_seccomp")

    def smoke_in(machine, status=0):
        command = [tmp_path / machine, sys.executable, "-m", "wheelyard", "smoke"]
        return run(*command, cwd=project.root, status=status)

    project.package()
    assert "cannot hide the build machine here" in smoke_in("strict", status=1)
    assert "passed: import demo" in smoke_in("container")
    assert "has passed already" in smoke_in("container")
    assert "passed: import demo" in project.wheelyard("smoke")
    assert "has passed already" in smoke_in("strict")
