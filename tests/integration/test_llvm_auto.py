"""`components = "auto"` and what a bump recompiles, on the miniature llvm-project."""

import pytest
from support import llvm, wheels

from wheelyard._llvm import component_list

# The project's tests need a tool that its wheel does not.
CMAKE = """
cmake_minimum_required(VERSION 3.26)
project(dialect LANGUAGES CXX)
find_package(MLIR REQUIRED CONFIG)
add_library(dialect SHARED dialect.cpp)
target_include_directories(dialect PRIVATE "${MLIR_INSTALL_PREFIX}/include")
target_link_libraries(dialect PRIVATE MLIRIR ${MORE})
install(TARGETS dialect DESTINATION dialect)
add_custom_target(check)
add_dependencies(check llvm-config)
"""


@pytest.fixture
def tree(tmp_path):
    tree = llvm.make_tree(tmp_path / "llvm")
    # No other test has left these files in ccache.
    for name in ("llvm/lib/Support.cpp", "llvm/lib/Unused.cpp", "mlir/lib/IR.cpp"):
        tree.append(name, f'static_assert(sizeof "{tree.pin}");\n')
    tree.pin = tree.commit()
    return tree


@pytest.fixture
def dialect(project, tree):
    llvm.make_dialect(project, llvm.table(tree, 'components = "auto"'))
    project.write("CMakeLists.txt", CMAKE)
    return project


def built(output):
    prefix = llvm.prefix_in(output)
    return sorted(path.name for path in (*prefix.glob("lib/lib*"), *prefix.glob("bin/*")))


def test_only_what_is_used_is_built_and_a_short_list_is_extended(dialect):
    output = dialect.call("wheels")
    assert component_list.read(dialect.root) == ("LLVMSupport", "MLIRIR")
    assert built(output) == ["libLLVMSupport.a", "libMLIRIR.a"]

    component_list.extend(dialect.root, ["MLIROfAnotherCommit"])
    dialect.append("pyproject.toml", '[tool.wheelyard.build]\ncmake.MORE = "LLVMUnused"\n')
    dialect.append("dialect.cpp", "namespace llvm { int unused(); }\nint seven = llvm::unused();\n")
    output = dialect.call("wheels")
    assert "the build asks for LLVMUnused" in output
    assert "files compiled: 1; taken from ccache: 2" in output
    assert built(output) == ["libLLVMSupport.a", "libLLVMUnused.a", "libMLIRIR.a"]
    assert "MLIROfAnotherCommit" in component_list.read(dialect.root)

    # The wheel is recorded as built from the checkout with its longer list.
    assert "==> wheels" not in dialect.call("audit")


def test_a_search_that_misses_a_component_extends_the_list(dialect):
    component_list.extend(dialect.root, ["LLVMSupport", "MLIRIR"])
    # Neither miss fails this build. The machine may well have an llvm-tblgen of its own.
    searches = """
    find_library(OPTIONAL_PART LLVMUnused HINTS "${MLIR_INSTALL_PREFIX}/lib")
    find_program(GENERATOR llvm-tblgen)
    find_program(OF_NO_LLVM no-such-program)
    """
    dialect.append("CMakeLists.txt", searches)
    output = dialect.call("wheels")
    assert "the build asks for LLVMUnused, llvm-tblgen" in output
    assert {"libLLVMUnused.a", "llvm-tblgen"} < set(built(output))


def test_a_run_that_shares_its_llvm_does_not_change_the_list(dialect, tmp_path):
    assert "--find-components" in dialect.call("plan", "--outputs", tmp_path / "out", status=2)
    output = dialect.call("wheels", "--require-cached", status=2)
    assert "--find-components" in output
    assert component_list.read(dialect.root) is None

    component_list.extend(dialect.root, ["LLVMSupport"])
    dialect.call("build-llvm")
    output = dialect.call("wheels", "--require-cached", status=2)
    assert "The build asks for MLIRIR" in output
    assert component_list.read(dialect.root) == ("LLVMSupport",)


def test_a_build_that_cannot_be_configured_writes_no_list(dialect):
    dialect.append("CMakeLists.txt", 'message(FATAL_ERROR "a fault of its own")')
    assert "a fault of its own" in dialect.call("build-llvm", "--find-components", status=2)
    assert component_list.read(dialect.root) is None


def test_a_bump_compiles_only_what_it_changes_even_with_precompiled_headers(
    project, tree, cache, request
):
    def build(more=""):
        table = llvm.table(tree, f'linkage = "static"\nprecompiled-headers = true\n{more}')
        return project.configure(f'[tool.wheelyard]\ncompiler = "clang"\n{table}').call(
            "build-llvm"
        )

    # A file sees this macro before it includes the header only if that was precompiled.
    tree.write("llvm/include/llvm/Support/Error.h", "#define HAS_HEADER\n")
    include = '#endif\n#include "llvm/Support/Error.h"\n'
    tree.append("llvm/lib/Support.cpp", f"#ifdef HAS_HEADER\nint was_precompiled;\n{include}")
    tree.append("mlir/lib/IR.cpp", f"#ifdef HAS_HEADER\n#error only the plain way works\n{include}")
    tree.pin = tree.commit()
    assert b"was_precompiled" in (llvm.prefix_in(build()) / "lib/libLLVMSupport.a").read_bytes()

    tree.edit("llvm/lib/Support.cpp", "40", "41")
    tree.pin = tree.commit()
    assert "files compiled: 1; taken from ccache: 4" in build()

    # A new machine has only the saved ccache, and installs its toolchain at another path.
    new_machine = request.getfixturevalue("empty_cache")
    new_machine.mkdir()
    (new_machine / "ccache").symlink_to(cache / "ccache")
    project.write("more.patch", llvm.make_patch(tree, "mlir/lib/IR.cpp", "+ 2", "+ 3"))
    assert "files compiled: 1; taken from ccache: 4" in build('patches = ["more.patch"]')


def test_a_script_that_runs_a_left_out_tool_extends_the_list(dialect):
    component_list.extend(dialect.root, ["LLVMSupport", "MLIRIR"])
    # Its failure is not the build's, and the machine may well have a tool of that name.
    step = "sh -c 'llvm-tblgen > dialect/generated.txt 2> /dev/null || true'"
    dialect.append("pyproject.toml", f'[tool.wheelyard.build]\nbefore = ["{step}"]\n')
    dialect.call("wheels")
    assert "llvm-tblgen" in component_list.read(dialect.root)
    assert wheels.read(dialect.wheel, "dialect/generated.txt") == b"x86_64\n"
