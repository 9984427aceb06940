"""What is the same for several Pythons is done once, and gives the bytes of doing it each time."""

import os
import shutil

from support.project import MLIR_21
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

    def build(*flags):
        before = set(logs.glob("*/*"))
        output = project.call("wheels", *flags)
        ran = [log.name for log in set(logs.glob(f"*-{os.getpid()}/*")) - before]
        return output, ran

    logs = cache / "logs"
    output, ran = build()
    assert output.count("only its tag differs") == 1
    assert sum("link-of-libcore" in name for name in ran) == 1
    together = {wheel.name: wheel.read_bytes() for wheel in project.wheels}
    assert len(together) == 3

    # Another limit has the passes run again, here with no other wheel to share with.
    project.edit("pyproject.toml", "pythons =", 'max-size = "99MB"\npythons =')
    for python in PYTHONS[1:]:
        shutil.rmtree(project.root / "wheelhouse")
        output, ran = build("--python", python)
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
