"""Projects whose native code is built by CMake alone, outside any Python build backend."""

import uuid

from support import wheels

CMAKE = """
cmake_minimum_required(VERSION 3.26)
project(demo C)
add_subdirectory(lib)
add_executable(answer main.c)
target_link_libraries(answer numbers)
"""
TABLE = """
[tool.wheelyard.build]
before = ["cmake -B build", "cmake --build build"]
add = { "build/answer" = ".data/scripts" }
"""
PROGRAM = {"demo-1.0.data/scripts/answer"}
SMOKE = """
[tool.wheelyard.smoke]
run = ["answer"]
"""


def write_sources(project):
    project.write("CMakeLists.txt", CMAKE)
    project.write("lib/CMakeLists.txt", "add_library(numbers STATIC numbers.c)")
    project.write("lib/numbers.c", "int number(void) { return 42; }")
    project.write("main.c", "int number(void); int main(void) { return number() != 42; }")
    project.write("docs/unique", str(uuid.uuid4()))


def payload(wheel):
    return {name for name in wheels.names(wheel) if ".dist-info/" not in name}


def test_a_program_is_added_to_a_pure_wheel_without_cmakes_leftovers(project):
    write_sources(project.package(TABLE + SMOKE))
    project.wheelyard("smoke")
    assert project.wheel.name == "demo-1.0-py3-none-manylinux_2_28_x86_64.whl"
    assert payload(project.wheel) == {"demo/__init__.py", *PROGRAM}

    project.edit("pyproject.toml", SMOKE, "[tool.wheelyard.publish]\nsdist = true")
    assert "would lack the files of build.add" in project.wheelyard("wheels", status=2)


def test_a_project_with_no_backend_is_released(project):
    head = '[project]\nname = "demo"\nversion = "1.0"\n[tool.wheelyard]\npythons = ["3.10"]'
    write_sources(project.configure(f"{head}{TABLE}backend = false\n{SMOKE}"))
    project.wheelyard("smoke")
    assert payload(project.wheel) == PROGRAM


def test_a_listed_header_is_precompiled_even_behind_the_projects_own_ccache(project):
    table = 'compiler = "clang"\nbuild.precompiled-headers = ["absent.h", "core/heavy.h"]\n'
    project.plain(table).write("include/core/heavy.h", "#pragma once\n#define HAS_HEADER\n")
    # A file sees this macro before it includes the header only if that was precompiled.
    source = '#ifdef HAS_HEADER\nint was_precompiled;\n#endif\n#include "core/heavy.h"\n'
    project.write("core.cc", f'{source}const char *id = "{uuid.uuid4()}";\n')
    compile_ = "ccache clang++ -Iinclude -fPIC -MD -MT core.o -MF core.d -o core.o -c core.cc"
    link = "clang++ -shared core.o -o demo/libcore.so"
    project.write("hook.py", f"import os; assert not os.system('{compile_} && {link}')")
    project.call("wheels")
    assert b"was_precompiled" in wheels.read(project.wheel, "demo/libcore.so")
