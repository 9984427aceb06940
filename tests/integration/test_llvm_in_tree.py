"""Projects that compile LLVM within their own build, or read its sources."""

import pytest
from support import llvm, wheels

SOURCE_DIR = 'source-dir = "externals/llvm-project"\n'
# LLVM's own CMakeLists.txt is the top of this build.
EXTERNAL = """
[tool.wheelyard.build.config-settings]
"cmake.source-dir" = "externals/llvm-project/llvm"
"build.targets" = "dialect"
"install.components" = "dialect"
[tool.wheelyard.build.cmake]
LLVM_ENABLE_PROJECTS = "mlir"
LLVM_ENABLE_RTTI = true
LLVM_EXTERNAL_PROJECTS = "dialect"
LLVM_EXTERNAL_DIALECT_SOURCE_DIR = "{source}"
"""
CMAKE = """
add_library(dialect SHARED dialect.cpp)
target_include_directories(dialect PRIVATE "${CMAKE_SOURCE_DIR}/../mlir/include")
target_link_libraries(dialect PRIVATE MLIRIR)
install(TARGETS dialect DESTINATION dialect COMPONENT dialect)
"""


@pytest.fixture
def tree(tmp_path):
    return llvm.make_tree(tmp_path / "llvm")


def test_an_external_project_is_released_and_its_edits_recompile_no_llvm(project, tree):
    project.write("more.patch", llvm.make_patch(tree, "mlir/lib/IR.cpp", "+ 2", "+ 3"))
    table = llvm.table(tree, f'{SOURCE_DIR}in-tree = true\npatches = ["more.patch"]')
    llvm.make_dialect(project, table + EXTERNAL, answer=43).write("CMakeLists.txt", CMAKE)
    assert "build_llvm" not in project.wheelyard("release")
    assert not (project.root / "externals").exists()

    project.append("dialect.cpp", f'static_assert(sizeof "{tree.pin}");\n')
    log = project.call("wheels")
    assert "files compiled: 1; taken from ccache: 2" in log
    assert "repeated the link of dialect/libdialect.so" in log


def test_a_build_reads_the_sources_of_the_current_pin(project, tree):
    project.plain(llvm.table(tree, f"{SOURCE_DIR}in-tree = true"))
    copy = "shutil.copy('externals/llvm-project/llvm/test/case.ll', 'demo')"
    project.write("hook.py", f"import shutil; {copy}")
    project.call("wheels")
    old_pin = tree.pin
    tree.edit("llvm/test/case.ll", "A file", "The next file")
    project.edit("pyproject.toml", old_pin, tree.commit())
    project.call("wheels")
    assert b"The next file" in wheels.read(project.wheel, "demo/case.ll")


def test_the_projects_own_files_are_not_replaced(project, tree):
    project.plain(llvm.table(tree, f"{SOURCE_DIR}in-tree = true"))
    project.write("externals/llvm-project/README.md", "")
    assert "files of its own" in project.call("wheels", status=2)
