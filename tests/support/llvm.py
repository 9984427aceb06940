"""The miniature llvm-project, and a project that is built against it."""

import re
import shutil
from pathlib import Path

from support.project import DATA, Project

CMAKE = """
cmake_minimum_required(VERSION 3.26)
project(dialect LANGUAGES CXX)
find_package(MLIR REQUIRED CONFIG)
find_library(mlir NAMES MLIR MLIRIR REQUIRED)
find_library(llvm NAMES LLVM LLVMSupport REQUIRED)
add_library(dialect SHARED dialect.cpp)
target_include_directories(dialect PRIVATE "${MLIR_INSTALL_PREFIX}/include")
target_link_libraries(dialect PRIVATE "${mlir}" "${llvm}")
install(TARGETS dialect DESTINATION dialect)
"""
SOURCE = """
#include "mlir/IR.h"
struct Mine : mlir::Pass { ~Mine() override; };
Mine::~Mine() = default;
extern "C" int answer() { return Mine(), mlir::answer(); }
extern "C" int checked() {
#ifdef NDEBUG
  return 0;
#else
  return mlir::verify(), 1;
#endif
}
"""
HEAD = """
[build-system]
requires = ["scikit-build-core"]
build-backend = "scikit_build_core.build"
[project]
name = "dialect"
version = "1.0"
[tool.scikit-build]
wheel.py-api = "py3"
[tool.wheelyard]
pythons = ["3.10"]
"""


def make_tree(folder):
    """Return the miniature as a git repository, at a commit that no other test has."""
    tree = Project(shutil.copytree(DATA / "mini-llvm", folder))
    tree.pin = tree.commit()
    return tree


def table(tree, more=""):
    return f'[tool.wheelyard.llvm]\nrepository = "{tree.root}"\ncommit = "{tree.pin}"\n{more}\n'


def make_dialect(project, llvm_table, top="", answer=42):
    project.write("CMakeLists.txt", CMAKE)
    project.write("dialect.cpp", SOURCE)
    load = 'import ctypes\nlibrary = ctypes.CDLL(__path__[0] + "/libdialect.so")\n'
    project.write("dialect/__init__.py", load + f"assert library.answer() == {answer}\n")
    return project.configure(f"{HEAD}{top}\n{llvm_table}")


def make_patch(tree, file, old, new):
    tree.edit(file, old, new)
    text = tree.git("diff") + "\n"
    tree.git("checkout", "--", ".")
    return text


def prefix_in(output):
    return Path(re.findall(r"LLVM [\d.]+ from [^:]+: (.+)", output)[-1])
