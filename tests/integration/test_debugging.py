"""A build that can be watched, entered and continued."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import wheels

CMAKE = """
cmake_minimum_required(VERSION 3.26)
project(demo C)
add_library(demo SHARED a.c b.c)
install(TARGETS demo DESTINATION demo)
"""
PYPROJECT = """
[build-system]
requires = ["scikit-build-core"]
build-backend = "scikit_build_core.build"
[project]
name = "demo"
version = "1.0"
[tool.wheelyard]
pythons = ["3.10"]
"""


def in_shell(project, script):
    command = [sys.executable, "-m", "wheelyard", "shell"]
    return subprocess.check_output(
        command, cwd=project.root, input=script, text=True, env=os.environ
    )


def test_a_failed_build_keeps_its_folder_and_shell_opens_it(project):
    project.plain('build.env.GIVEN = "yes"')
    assert in_shell(project, "echo $GIVEN; ls demo") == "yes\n__init__.py\n"

    project.write("hook.py", "open('half-made', 'w'); raise SystemExit(1)")
    folder = Path(re.search(r"folder is kept: (.*)\. `", project.call("wheels", status=1))[1])
    shown = in_shell(project, "ls half-made; echo $GIVEN $CXX; command -v python")
    assert shown == f"half-made\nyes g++\n{folder}/venv/bin/python\n"

    project.call("clean")
    assert not folder.exists()


def test_verbose_streams_the_build_and_jobs_reach_it(project):
    project.plain().write("hook.py", "import os; print('jobs:', os.environ['MAKEFLAGS'])")
    assert "jobs: -j7" in project.call("wheels", "-v", "--jobs", "7")


def test_an_incremental_build_compiles_one_file_and_a_tag_is_built_clean(project):
    project.configure(PYPROJECT).write("CMakeLists.txt", CMAKE)
    project.write("demo/__init__.py", f"# {project.root}")
    project.write("demo/old.py", "")
    project.write("a.c", "int a;"), project.write("b.c", "int b;")
    project.call("wheels", "--incremental")

    project.write("b.c", 'const char *b = "edited";')
    (project.root / "demo/old.py").unlink()
    project.commit()
    output = project.call("wheels", "--incremental", "-v")
    assert re.findall(r"Building C object .*/(\w\.c)\.o", output) == ["b.c"]
    assert b"edited" in wheels.read(project.wheel, "demo/libdemo.so")
    assert "demo/old.py" not in wheels.names(project.wheel)

    project.git("tag", "v1.0")
    assert "a tag is always built clean" in project.call("publish", "local", status=1)
    output = project.call("wheels", "--incremental", "-v")
    assert len(re.findall(r"Building C object", output)) == 2


def test_a_build_that_misses_an_ignored_file_is_told_why(project):
    project.plain().write("hook.py", "open('generated/config.h')")
    project.write(".gitignore", "generated/"), project.write("generated/config.h", "")
    output = project.call("wheels", status=1)
    assert "lacks generated/config.h: files that are ignored by git are not copied" in output


@pytest.mark.parametrize(
    ("complaint", "named"),
    [
        (
            "CMake Error at CMakeLists.txt:6 (find_package):\n  Could not find a package SCIP",
            None,
        ),
        ("/work/source/src/CMakeLists.txt: No such file, in the build folder", None),
        (
            "CMake Error at CMakeLists.txt:6 (add_subdirectory):\n  add_subdirectory given source"
            ' "third" which is not an existing directory.',
            "third/",
        ),
        ("a.c:1:10: fatal error: ../third/gen.h: No such file or directory", "third/gen.h"),
    ],
)
def test_only_the_ignored_file_that_was_asked_for_is_named(project, complaint, named):
    project.plain().write("hook.py", f"raise SystemExit({complaint!r})")
    project.write(".gitignore", "build/\nthird/")
    for name in ("build/_deps/fmt/CMakeLists.txt", "third/CMakeLists.txt", "third/gen.h"):
        project.write(name, "")
    output = project.call("wheels", status=1)
    assert re.findall("lacks (.*): files that are ignored", output) == ([named] if named else [])


def test_a_smoke_test_that_misses_an_ignored_module_is_told_why(project):
    project.plain().write("demo/__init__.py", "import demo._version")
    project.write(".gitignore", "_version.py"), project.write("demo/_version.py", "")
    assert "lacks demo/_version.py: files that" in project.call("smoke", status=1)
