"""What is the same for several Pythons is done once, and gives the bytes of doing it each time."""

import os
import shutil
import sys
import tempfile

import pytest
from support.project import MLIR_21, run
from support.wheels import make_wheel

PYTHONS = ("3.10", "3.11", "3.12")
CORE = """
namespace llvm { unsigned getULEB128Size(unsigned long); }
extern "C" { char table[2000000] = {1}; int width() { return llvm::getULEB128Size(300); } }
"""
# The wheels for 3.10 and 3.11 differ only in their tags. That for 3.12 also calls into the library.
HOOK = """
import pathlib, subprocess, sys
libraries = "-l:libLLVMSupport.a -l:libLLVMDemangle.a -Wl,-u,_ZN4llvm14getSLEB128SizeEl"
subprocess.check_call(f"g++ -shared -fPIC core.cpp {libraries} -o demo/libcore.so".split())
if sys.version_info >= (3, 12):
    pathlib.Path("demo/late.py").write_text("import demo; demo.core.width()")
"""
LOADS = 'import ctypes\ncore = ctypes.CDLL(__path__[0] + "/libcore.so")\n'


def test_equal_binaries_are_linked_once(project, cache):
    project.plain(MLIR_21, pythons=str(list(PYTHONS)))
    project.write("core.cpp", CORE)
    project.write("hook.py", HOOK)
    project.append("demo/__init__.py", LOADS)
    project.tag_for_each_python()

    def build(*arguments):
        before = set(logs.glob("*/*"))
        output = project.call(*arguments)
        ran = [log.name for log in set(logs.glob(f"*-{os.getpid()}/*")) - before]
        return output, ran

    logs = cache / "logs"
    output, ran = build("wheels")
    assert output.count("only its tag differs") == 1
    assert sum("link-of-libcore" in name for name in ran) == 1
    assert sum("twine-check" in name for name in build("audit")[1]) == 1
    together = {wheel.name: wheel.read_bytes() for wheel in project.wheels}
    assert len(together) == 3

    # Another limit has the passes run again, here with no other wheel to share with.
    project.edit("pyproject.toml", "pythons =", 'max-size = "99MB"\npythons =')
    for python in PYTHONS[1:]:
        shutil.rmtree(project.root / "wheelhouse")
        output, ran = build("wheels", "--python", python)
        assert sum("link-of-libcore" in name for name in ran) == 1
        assert project.wheel.read_bytes() == together[project.wheel.name]


def test_the_harder_scenarios_run_once_for_equal_files(project, builder):
    library = builder.library("libcore.so", '#include <stdio.h>\nvoid f() { puts(""); }')

    def wheel(python, code=""):
        members = {"demo/__init__.py": LOADS + code, "demo/libcore.so": library}
        return make_wheel(project.root, members, f"{python}-{python}-manylinux_2_28_x86_64")

    project.configure(f"[tool.wheelyard]\npythons = {list(PYTHONS)}")
    # The library is the same in all three, but only the last calls what glibc 2.28 lacks.
    wheels = [wheel("cp310"), wheel("cp311"), wheel("cp312", "core.gettid()")]
    output = project.call("smoke", *wheels, status=1)
    for python in PYTHONS:
        assert f"passed: import demo on Python {python}\n" in output
    assert "passed: import demo on Python 3.10 with glibc 2.28" in output
    assert "3.11 with glibc" not in output
    assert "import demo on Python 3.12 with glibc 2.28 failed" in output


# Each Python's build replaces an object file or a library in a folder that all of them use.
OUTSIDE_HOOK = """
import subprocess, sys
def gcc(words):
    subprocess.check_call(["gcc", "-fPIC", f"-DMINOR={{sys.version_info[1]}}", *words.split()])
gcc("{flag} minor.c -o {file}")
gcc("-shared user.c {file} -Wl,-rpath,{file.parent} -l:libLLVMDemangle.a -o demo/libcore.so")
"""


SIZE_LIMIT = '[[tool.wheelyard.override]]\nwhen.platform = "linux-*"\nmax-size = "{}"\n'


def answer_of(wheel):
    site = tempfile.mkdtemp(dir=wheel.parents[2])
    shutil.unpack_archive(wheel, site, "zip")
    return int(run(sys.executable, "-c", "import demo; print(demo.core.answer())", cwd=site))


@pytest.mark.parametrize(("flag", "name"), [("-c", "minor.o"), ("-shared", "libminor.so")])
def test_each_python_gets_what_its_own_build_wrote_outside(project, tmp_path, flag, name):
    project.plain(MLIR_21, pythons=str(list(PYTHONS[:2]))).tag_for_each_python()
    project.write("minor.c", "int minor(void) { return MINOR; }")
    project.write("user.c", "int minor(void); int answer(void) { return minor(); }")
    project.write("hook.py", OUTSIDE_HOOK.format(flag=flag, file=tmp_path / name))
    project.append("demo/__init__.py", LOADS)

    assert project.call("wheels").count("repeated the link") == 2
    assert list(map(answer_of, project.wheels)) == [10, 11]

    # The raw wheels are cached. The file is first the other Python's, and then gone.
    for limit in ("99MB", "98MB"):
        project.append("pyproject.toml", SIZE_LIMIT.format(limit))
        assert f"its binaries lead to {tmp_path}" in project.call("wheels")
        assert list(map(answer_of, project.wheels)) == [10, 11]
        (tmp_path / name).unlink()
