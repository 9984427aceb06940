"""aarch64 by cross-compiling, with its programs under QEMU; and clang."""

import pytest
from support import llvm, wheels
from support.project import REPOSITORY, copy_checkout

from wheelyard._core.errors import UsageError
from wheelyard._toolchain import env_specs


@pytest.fixture
def checkout(tmp_path):
    return copy_checkout(REPOSITORY, tmp_path / "a checkout")


def test_minijit_is_cross_built_and_compiles_under_qemu(checkout):
    checkout.nox("-s", "wheels", "--", "--arch", "arm64")
    assert checkout.wheel.name.endswith("cp310-abi3-manylinux_2_28_aarch64.whl")
    assert checkout.wheel.stat().st_size < 25_000_000
    output = checkout.nox("-s", "publish", "--", "local")
    assert "passed: python tests/smoke.py on Python 3.14 under QEMU" in output
    assert f"uploaded {checkout.wheel.name}" in output


def test_two_architectures_in_one_run_with_llvm_from_source(project, tmp_path):
    tree = llvm.make_tree(tmp_path / "llvm")
    llvm.make_dialect(project, llvm.table(tree))
    with (project.root / "CMakeLists.txt").open("a") as cmake:
        for program in ("llvm-config", "llvm-tblgen"):
            said = f'"${{CMAKE_BINARY_DIR}}/{program}"'
            cmake.write(f"execute_process(COMMAND {program} OUTPUT_FILE {said})\n")
            cmake.write(f"install(FILES {said} DESTINATION dialect)\n")
    project.wheelyard("release", "--arch", "aarch64,x86_64")
    arm, _ = project.wheels
    assert wheels.read(arm, "dialect/llvm-config") == b"aarch64\n"
    assert wheels.read(arm, "dialect/llvm-tblgen") == b"x86_64\n"


MODULES = """
cmake_minimum_required(VERSION 3.26...4.1)
project(demo C)
find_package(Python REQUIRED COMPONENTS Development.Module)
python_add_library(without MODULE WITH_SOABI module.c)
find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
python3_add_library(with MODULE WITH_SOABI module.c)
install(TARGETS without with DESTINATION demo)
try_run(status compiled SOURCES ${CMAKE_SOURCE_DIR}/machine.c RUN_OUTPUT_VARIABLE machine)
file(WRITE ${CMAKE_BINARY_DIR}/machine "${machine}")
install(FILES ${CMAKE_BINARY_DIR}/machine DESTINATION demo)
"""
MACHINE = """
#include <stdio.h>
#include <sys/utsname.h>
int main(void) { struct utsname name; uname(&name); fputs(name.machine, stdout); }
"""


def test_cmake_learns_the_targets_python_with_or_without_its_interpreter(project):
    project.package(pythons='["3.10"]')
    project.edit("pyproject.toml", '["setuptools"]', '["scikit-build-core"]')
    project.edit("pyproject.toml", "setuptools.build_meta", "scikit_build_core.build")
    project.write("CMakeLists.txt", MODULES)
    project.write("module.c", "#include <Python.h>\nint value = PY_MINOR_VERSION;")
    project.write("machine.c", MACHINE)
    project.wheelyard("wheels", "--arch", "aarch64")
    for name in ("without", "with"):
        assert wheels.read(project.wheel, f"demo/{name}.cpython-310-aarch64-linux-gnu.so")
    assert wheels.read(project.wheel, "demo/machine") == b"aarch64"


def test_a_native_arm_machine_is_told_to_lock(tmp_path):
    native = env_specs.EnvSpec("gcc-aarch64", "2.28", "linux-aarch64")
    assert native.spec(tmp_path)
    with pytest.raises(UsageError, match="run `invoke lock`"):
        env_specs.packages(native, tmp_path)


def test_minijit_releases_with_clang(checkout):
    checkout.edit("pyproject.toml", 'import = "minijit"', 'import = "minijit"\ncompiler = "clang"')
    checkout.wheelyard("release")
    assert b"clang version 20" in wheels.read(checkout.wheel, "minijit/_native.abi3.so")
