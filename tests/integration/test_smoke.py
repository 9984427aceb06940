"""Each guard, on a wheel that a plain `pip install` and import on this machine would pass."""

import json
import sys
from pathlib import Path

import pytest
from support.native import opens
from support.project import PACKAGE_DATA, run
from support.wheels import make_wheel

from wheelyard._config import load, matrix
from wheelyard._core.errors import WheelyardError
from wheelyard._smoke import smoke_test

HELPER = "int helper(void) { return 0; }"
USER = "int helper(void); int use(void) { return helper(); }"


@pytest.fixture
def smoke(context, project, tmp_path):
    """Show that pip and import accept the wheel, then return why the smoke test does not."""

    def check(members, table="", **options):
        wheel = make_wheel(project.root, members, **options)
        site = tmp_path / "site"
        run(sys.executable, "-m", "pip", "install", "--no-index", "--upgrade", "-t", site, wheel)
        run(sys.executable, "-c", "import demo", env={"PYTHONPATH": str(site)})
        config = load.load(project.configure(f"[tool.wheelyard]\n{table}").root)
        with pytest.raises(WheelyardError) as caught:
            smoke_test.check_wheel(
                context, matrix.targets(config, (), ())[0], ["3.10"], wheel, site / "none"
            )
        return str(caught.value)

    return check


def test_the_checkout_is_hidden(smoke, builder):
    builder.library("libhelper.so", HELPER)
    user = builder.library("libuser.so", USER, "-lhelper", f"-Wl,-rpath,{builder.folder}")
    members = {"demo/__init__.py": opens("libuser.so"), "demo/libuser.so": user}
    assert "libhelper.so: cannot open shared object file" in smoke(members)


def test_the_toolchain_is_hidden(smoke, builder):
    header = builder.compiler.sysroot / "usr/include/stdio.h"
    assert "FileNotFoundError" in smoke({"demo/__init__.py": f"open({str(header)!r})"})


def test_a_gpu_driver_is_hidden(project, builder, needs):
    """The test's own sandbox stands in for a machine that has a driver."""
    builder.library("libcuda.so.1", HELPER)
    driver = "/usr/local/lib/libcuda.so.1"
    machine = [needs("bwrap"), "--dev-bind", "/", "/", "--tmpfs", "/usr/local/lib"]
    machine += ["--ro-bind", builder.folder / "libcuda.so.1", driver]
    project.package('repair.exclude = ["libcuda*"]', f"import ctypes; ctypes.CDLL({driver!r})")
    project.wheelyard("wheels")
    python = sys.executable
    run(*machine, python, "-c", "import demo", cwd=project.root)
    output = run(*machine, python, "-m", "wheelyard", "smoke", cwd=project.root, status=1)
    assert f"OSError: {driver}" in output


def test_a_library_that_only_this_python_or_machine_has(smoke, builder):
    builder.library("libffi.so.8", HELPER)
    user = builder.library("libuser.so", "int user;", "-l:libffi.so.8")
    members = {"demo/__init__.py": opens("libuser.so"), "demo/libuser.so": user}
    assert "libuser.so needs libffi.so.8, and got" in smoke(members)
    code = "import ctypes; ctypes.CDLL('libselinux.so.1')"
    assert "libselinux.so.1 was opened at run time" in smoke({"demo/__init__.py": code})


def test_a_function_that_the_oldest_glibc_lacks(smoke, builder):
    members = {
        "demo/__init__.py": opens("libuser.so") + "lib.gettid()",  # From glibc 2.30.
        "demo/libuser.so": builder.library(
            "libuser.so", '#include <stdio.h>\nvoid f() { puts(""); }'
        ),
    }
    output = smoke(members)
    assert "with glibc 2.28 failed" in output
    assert "undefined symbol: gettid" in output


def test_a_wheel_whose_llvm_collides_with_another(smoke, builder):
    source = """
        #include <stdio.h>
        void fail(void) { puts("LLVM ERROR: as in every LLVM"); }
        int LLVMIsMultithreaded(void) { return 7; }
        int ask(void) { return LLVMIsMultithreaded(); }"""
    code = opens("libuser.so") + "assert lib.ask() == 7"
    members = {"demo/__init__.py": code, "demo/libuser.so": builder.library("libuser.so", source)}
    assert "with a second LLVM loaded before it failed" in smoke(members)


def test_the_second_llvm_is_also_loaded_after_the_import(smoke):
    check = "import demo; assert demo.was_there or not demo.is_there()"
    code = "import ctypes\ndef is_there(): return hasattr(ctypes.CDLL(None), 'LLVMShutdown')"
    code += "\nwas_there = is_there()"
    members = {"demo/__init__.py": code, "demo/true": Path("/bin/true").read_bytes()}
    table = f'smoke = {{ second-llvm = true, run = """python -c "{check}" """ }}'
    assert "with a second LLVM loaded after it failed" in smoke(members, table)


@pytest.mark.parametrize(
    ("target", "clue"), [("demo.gone:main", "No module named"), ("demo:main", "exit code 127")]
)
def test_a_console_script_that_cannot_start(smoke, builder, target, clue):
    builder.library("libhelper.so", HELPER)
    members = {
        "demo/tool": builder.program("tool", USER + "int main() {}", "-lhelper"),
        "demo/__init__.py": "import os\ndef main(): os.execv(__path__[0] + '/tool', ['tool'])",
        "demo-1.0.dist-info/entry_points.txt": f"[console_scripts]\ndemo = {target}",
    }
    assert clue in smoke(members, modes={"demo/tool": 0o100755})


def test_import_comes_before_the_test_tools(smoke):
    output = smoke({"demo/__init__.py": "import packaging"}, 'smoke.requires = ["packaging"]')
    assert "No module named 'packaging'" in output


def test_another_environments_pytest_is_asked_for_no_plugin_of_ours(project):
    """tox may pass every variable on."""
    code = "import os\ndef test_it(): assert not os.environ.get('PYTEST_PLUGINS')\n"
    project.write("test_it.py", code)
    commands = ["python -c 'import test_it; test_it.test_it()'", "pytest test_it.py"]
    table = f'files = ["test_it.py"], requires = ["pytest"], run = {json.dumps(commands)}'
    assert "passed: pytest" in project.plain(f"smoke = {{ {table} }}").call("smoke")


def test_a_pytest_run_in_which_everything_skipped(smoke, project):
    project.write("test_it.py", "import pytest\ndef test_it(): pytest.importorskip('demo.native')")
    table = 'smoke = { files = ["test_it.py"], requires = ["pytest"], run = ["pytest"] }'
    assert "all were skipped" in smoke({"demo/__init__.py": ""}, table)
    project.package(table).write("demo/native.py", "")
    assert "passed: pytest" in project.wheelyard("smoke")


def test_a_hang_hits_the_time_limit(smoke):
    table = "smoke = { timeout = 2, run = \"python -c 'import demo; demo.compile()'\" }"
    members = {"demo/__init__.py": "def compile():\n  while True: pass"}
    assert "ran past its time limit" in smoke(members, table)


def test_a_crash_has_its_signal_and_names_from_the_debug_archive(project, builder):
    source = "static void lower(int *p) { *p = 1; }\nvoid compile(void) { lower(0); }"
    table = f"smoke.run = \"python -c 'import demo; demo.lib.compile()'\"\n{PACKAGE_DATA}"
    project.package(table, opens("libuser.so"))
    (project.root / "demo/libuser.so").write_bytes(builder.library("libuser.so", source, "-g"))
    output = project.wheelyard("smoke", status=1)
    assert "It crashed with SIGSEGV" in output
    assert output.index(" lower at libuser.so.c:1") < output.index(" compile at libuser.so.c:2")


def test_every_python_is_tried_with_one_pure_wheel(project):
    pythons = ["3.10", "3.11", "3.12", "3.13", "3.14", "3.14t"]
    code = "import sysconfig\nassert not sysconfig.get_config_var('Py_GIL_DISABLED')"
    output = project.package(code=code, pythons=str(pythons)).wheelyard("smoke", status=1)
    assert all(f"passed: import demo on Python {python}\n" in output for python in pythons[:-1])
    assert "import demo on Python 3.14t failed" in output
