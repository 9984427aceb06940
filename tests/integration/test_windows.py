"""Real PE files from mingw-w64, and a Windows Python under Wine."""

import sys
import textwrap

import pytest
from support.audit import findings, found
from support.msvc_style import linked_by
from support.project import REPOSITORY, run
from support.wheels import make_wheel, names, read
from support.wine import dos

from wheelyard._core.files import remove_tree
from wheelyard._wheel import archive

pytestmark = pytest.mark.usefixtures("without_twine")

M = "demo/m.pyd"
TAG = "cp310-abi3-win_amd64"
HELPER = "int helper(void) { return 42; }"
CALLS = "int helper(void); int use(void) { return helper(); }"
MODULE = """
#define Py_LIMITED_API 0x030a0000
#include <Python.h>
int use(void);
static PyObject *answer(PyObject *self, PyObject *none) { return PyLong_FromLong(use()); }
static PyMethodDef methods[] = {{"answer", answer, METH_NOARGS}, {0}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "m", 0, -1, methods};
PyMODINIT_FUNC PyInit_m(void) { return PyModule_Create(&module); }
"""


def test_a_repaired_wheel_imports_and_its_program_runs(project, windows, wine):
    windows.library("deep.dll", HELPER)
    windows.library("nvcuda.dll", HELPER)
    python = (f"-I{wine.prefix}/include", "-DMS_WIN64", wine.prefix / "python3.dll")
    members = {
        "demo/__init__.py": "from .m import answer",
        "demo/lib/mid.dll": windows.library("mid.dll", CALLS, "deep.dll"),
        M: windows.library("m.pyd", MODULE, "mid.dll", *python),
        "demo/bin/tool.exe": windows.program(
            "tool.exe", "int use(); int main() { return use(); }", "mid.dll"
        ),
        "demo/sidecar.dll": windows.library("sidecar.dll", CALLS, "nvcuda.dll"),
    }
    raw = make_wheel(project.root, members, TAG)
    output = wine.python("-m", "wheelyard", "audit", dos(raw), status=1)
    assert "needs mid.dll, which is in the wheel but out of reach" in output
    project.wheelyard("repair", raw, "-w", "out", "--libs", windows.folder)
    wheel = project.root / "out" / raw.name
    site = project.root / "site"
    remove_tree(windows.folder)
    archive.unpack(wheel, site)
    assert not any("nvcuda" in name for name in names(wheel))
    assert wine.python("-c", "import demo; print(demo.answer())", cwd=site).split() == ["42"]
    wine.run(site / "demo/bin/tool.exe", status=42)
    assert "found no errors" in wine.python("-m", "wheelyard", "audit", dos(wheel))
    assert "of the limit" in wine.python("-m", "wheelyard", "check-size", dos(wheel))
    wine.python("-m", "wheelyard", "check-size", dos(wheel), "--max-size", "1kB", status=1)
    wine.python("-m", "wheelyard", "repack", dos(wheel), "-w", dos(project.root / "packed"))


def test_the_wheels_own_dlls_stay_and_a_namespace_package_stays_one(project, windows, wine):
    windows.library("deep.dll", HELPER)
    members = {
        "space/demo/__init__.py": "import ctypes; lib = ctypes.CDLL(__path__[0] + '/top.dll')",
        "space/demo/mid.dll": windows.library("mid.dll", CALLS, "deep.dll"),
        "space/demo/top.dll": windows.library(
            "top.dll", "int use(); int f() { return use(); }", "mid.dll"
        ),
    }
    raw = make_wheel(project.root, members, TAG)
    project.wheelyard("repair", raw, "-w", "out", "--libs", windows.folder)
    archive.unpack(project.root / "out" / raw.name, site := project.root / "site")
    assert not (site / "space/__init__.py").exists()
    assert len(list(site.rglob("*.dll"))) == 3
    assert wine.python("-c", "from space.demo import lib; print(lib.f())", cwd=site).split() == [
        "42"
    ]


def test_a_wheel_that_delvewheel_has_repaired_can_be_repaired_again(project, windows):
    windows.library("deep.dll", HELPER)
    module = windows.library("m.pyd", CALLS + "int PyInit_m(void) { return 0; }", "deep.dll")
    raw = make_wheel(project.root, {"demo/__init__.py": "", M: module}, TAG)
    flags = ("--add-path", windows.folder, "-w", project.root / "first")
    run(sys.executable, "-m", "delvewheel", "repair", raw, *flags)
    project.wheelyard("repair", f"first/{raw.name}", "-w", "second")
    first, second = (project.root / folder / raw.name for folder in ("first", "second"))
    for member in (name for name in names(first) if name.endswith((".py", ".pyd", ".dll"))):
        assert read(second, member) == read(first, member)


def test_locks_renames_process_trees_and_the_console(project, wine):
    script = """
        import os, pathlib, sys, time
        from wheelyard._core import console, environment, files, locks
        from wheelyard._systems import machine
        from wheelyard._core.errors import CommandError
        from wheelyard._core.context import open_context

        lock = pathlib.Path("lock")
        with locks.attempt(lock, shared=True) as a, locks.attempt(lock, shared=True) as b:
            with locks.attempt(lock) as c:
                assert (a, b, c) == (True, True, False)
        for text in "12":
            files.write_record(pathlib.Path("record"), 1, {"text": text})
        assert files.read_record(pathlib.Path("record"), 1) == {"text": "2"}
        assert machine.system.memory() > 10**9

        hold = "import pathlib, time; from wheelyard._core import locks\\n"
        hold += "with locks.hold(pathlib.Path('lock'), ''): "
        hold += "print('held', flush=True); time.sleep(600)"
        parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {hold!r}])"
        with open_context(pathlib.Path.cwd()) as context, context.scratch() as scratch:
            (scratch / "read-only").touch(0o400)
            env = environment.scrubbed(scratch) | environment.inherited("PYTHONPATH")
            try:
                context.runner.run("a tree", [sys.executable, "-c", parent], env=env, timeout=25)
            except CommandError as error:
                assert error.output == "held", error
            with locks.hold(lock, "what the grandchild held"):
                console.prepare()
                console.result("done \\u2603")
        assert not scratch.exists()
        """
    project.write("it.py", textwrap.dedent(script))
    assert "done " in wine.python("it.py", cwd=project.root)


def test_the_bootstraps_twin_hands_on_arguments_and_the_exit_code(project, wine):
    """Making the environment needs the network, so a script stands in for bootstrap.py."""
    project.write("bootstrap.py", "import sys; print(sys.argv[1:]); sys.exit(7)")
    (project.root / "nox.cmd").write_bytes((REPOSITORY / "scripts/nox.cmd").read_bytes())
    env = {"PYTHON": dos(wine.prefix / "python.exe")}
    output = wine.run("cmd", "/c", "nox.cmd", "-s", "a b", env=env, cwd=project.root, status=7)
    assert "['nox', '-s', 'a b']" in output


@pytest.mark.parametrize(
    ("library", "bundled", "expected"),
    [
        ("helper.dll", HELPER, None),
        ("helper.dll", None, "unresolved-library"),
        ("msvcp140d.dll", None, "unresolved-library"),
        ("helper.dll", "int other(void) { return 0; }", "undefined-symbol"),
        ("nvcuda.dll", None, "gpu-at-import"),
        ("python311.dll", None, "libpython"),
    ],
)
def test_what_a_module_needs(tmp_path, windows, library, bundled, expected):
    windows.library(library, HELPER)
    members = {M: windows.library("m.pyd", CALLS, library)}
    members |= {f"demo/{library.upper()}": windows.library(library, bundled)} if bundled else {}
    assert list(found(make_wheel(tmp_path, members, TAG))) == [(expected, M)] * bool(expected)


def test_the_msvc_runtime_is_absent_or_too_old(tmp_path, windows):
    runtime = windows.library("msvcp140.dll", HELPER)
    members = {M: linked_by(windows.library("m.pyd", CALLS, "msvcp140.dll"), 14, 44)}
    assert found(make_wheel(tmp_path, members, TAG)) == {("msvc-runtime", M)}
    members["demo/msvcp140.dll"] = linked_by(runtime, 14, 29)
    assert found(make_wheel(tmp_path, members, TAG)) == {("msvc-runtime", M)}
    members["demo/msvcp140.dll"] = linked_by(runtime, 14, 42)
    assert findings(make_wheel(tmp_path, members, TAG)) == []


def test_a_wrong_machine_and_a_long_path(tmp_path, windows):
    long = "demo/" + "folder/" * 28 + "file.h"
    members = {M: windows.library("m.pyd", HELPER), long: ""}
    assert found(make_wheel(tmp_path, members, "cp310-abi3-win_arm64")) == {
        ("architecture", M),
        ("long-path", long),
    }
