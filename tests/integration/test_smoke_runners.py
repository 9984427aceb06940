"""The guards hold in the tests of a runner that drops their variables, as lit does."""

from pathlib import Path

import pytest
from support.lit import write_lit_suite
from support.wheels import make_wheel

from wheelyard._config import load
from wheelyard._core.errors import WheelyardError
from wheelyard._smoke import standalone

OUTSIDER = "libselinux.so.1"
OPENS = f"import ctypes\ndef go(): ctypes.CDLL('{OUTSIDER}')"
GO = "python -c 'import demo; demo.go()'"
# It opens the library only when it has work, so `--help` shows no fault.
TOOL = f"""
    #include <dlfcn.h>
    int main(int count, char **words) {{
        return count > 1 && words[1][0] != '-' && !dlopen("{OUTSIDER}", RTLD_NOW);
    }}"""


@pytest.fixture
def lit(context, project):
    """Test a wheel with one command, which lit runs."""

    def check(command, members, table="", python="3.10"):
        write_lit_suite(project, command)
        modes = {name: 0o100755 for name in members if "/scripts/" in name}
        wheel = make_wheel(project.root, {"demo/__init__.py": "", **members}, modes=modes)
        smoke = 'files = ["test"]\nrequires = ["lit", "pytest"]\nrun = ["lit -v test"]'
        config = load.load(project.configure(f"[tool.wheelyard.smoke]\n{smoke}\n{table}").root)
        standalone.run(context, config, [wheel], [python], "")

    return check


@pytest.mark.parametrize("command", [GO, f'sh -c "env -i $(command -v python) {GO[7:]}"'])
def test_python_opens_an_outside_library(lit, command):
    with pytest.raises(WheelyardError, match=f"(?s)lit -v test .*{OUTSIDER} was opened"):
        lit(command, {"demo/__init__.py": OPENS})


@pytest.mark.parametrize("command", ["tool input", "env -i tool input", "sh -c 'tool input'"])
def test_a_program_opens_an_outside_library(lit, builder, command):
    members = {"demo-1.0.data/scripts/tool": builder.program("tool", TOOL, "-ldl")}
    with pytest.raises(WheelyardError, match=f"(?s)lit -v test .*{OUTSIDER} was opened"):
        lit(command, members)


def test_the_second_llvm_reaches_the_tests(lit):
    code = "import ctypes\ndef go(): assert not hasattr(ctypes.CDLL(None), 'LLVMShutdown')"
    members = {"demo/__init__.py": code, "demo/true": Path("/bin/true").read_bytes()}
    with pytest.raises(WheelyardError, match=r"lit -v test .* with a second LLVM loaded before"):
        lit(GO, members, "second-llvm = true")


def test_a_pytest_run_in_which_everything_skipped(lit, project):
    project.write("test/test_it.py", "import pytest\ndef test_it(): pytest.skip()")
    with pytest.raises(WheelyardError, match="all were skipped"):
        lit("pytest %S/test_it.py", {})


@pytest.mark.parametrize("python", ["3.10", "3.14"])
def test_a_python_that_is_started_again_keeps_its_words_and_its_input(lit, project, python):
    check = """
        import os, sys, demo
        assert (sys.argv[1:], input(), os.environ["OWN"]) == (["", "a b"], "given", "1")
        assert sys.flags.isolated
        """
    project.write("test/check.py", check)
    project.write("test/run.sh", 'echo given | env -i OWN=1 "$(command -v python)" -I $1 "" "a b"')
    members = {"demo/true": Path("/bin/true").read_bytes()}  # So it is repeated on the old glibc.
    lit("sh %S/run.sh %S/check.py", members, python=python)


def test_a_system_program_is_not_taken_for_the_wheels_of_that_name(lit, builder):
    builder.library("libown.so", "int own;")
    flags = ("-Wl,--no-as-needed", "-lown", "-Wl,-rpath,$ORIGIN")
    members = {
        "demo/libown.so": (builder.folder / "libown.so").read_bytes(),
        "demo/ls": builder.program("ls", "int main() {}", *flags),
    }
    lit("ls", members)
