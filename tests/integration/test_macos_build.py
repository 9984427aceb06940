"""Builds for macOS, on the bench of `support.mac_bench`. LLVM's own tools judge the results."""

import re
import shutil
import tarfile
import uuid
import zipfile
from pathlib import Path

import pytest
from support import llvm
from support.mac_bench import pretending
from support.mac_emulator import Emulator
from support.project import DATA, REPOSITORY, Project, run
from support.wheels import make_wheel, read
from support.xcode import LIBCXX, LIBSYSTEM, Xcode

from wheelyard._core.context import open_context
from wheelyard._systems.macos import compiler

DIALECT = """
[build-system]
requires = ["scikit-build-core"]
build-backend = "scikit_build_core.build"
[project]
name = "dialect"
version = "1.0"
[tool.wheelyard]
pythons = ["3.10", "3.12"]
macos = "13.0"
archive.from-wheel = ["dialect/tool"]
[tool.wheelyard.llvm]
release = "17.0.1"
prebuilt.prefix = "{prefix}"
"""
CMAKE = """
cmake_minimum_required(VERSION 3.26)
project(dialect LANGUAGES C CXX)
find_package(MLIR REQUIRED CONFIG)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
# As LLVM's own CMake files do. The miniature's lack these two.
foreach(name LLVM MLIR)
  add_library(imported::${name} SHARED IMPORTED)
  set_target_properties(imported::${name} PROPERTIES IMPORTED_SONAME @rpath/lib${name}.dylib
    IMPORTED_LOCATION "${MLIR_INSTALL_PREFIX}/lib/lib${name}.dylib")
endforeach()
include_directories("${MLIR_INSTALL_PREFIX}/include")
add_library(dialect OBJECT dialect.cpp)
set_target_properties(dialect PROPERTIES POSITION_INDEPENDENT_CODE ON)

# The three ways to link LLVM: as a target, by its name, and by its name with its folder.
add_executable(tool main.c)
target_link_libraries(tool dialect imported::MLIR imported::LLVM)
add_library(by_name SHARED)
target_link_libraries(by_name dialect MLIR LLVM m)
python_add_library(_native MODULE WITH_SOABI module.c)
target_link_directories(_native PRIVATE "${MLIR_INSTALL_PREFIX}/lib")
target_link_libraries(_native PRIVATE dialect MLIR LLVM)
add_library(beside SHARED $<TARGET_OBJECTS:dialect>)
target_link_libraries(beside by_name)
set_target_properties(beside PROPERTIES INSTALL_RPATH @loader_path)

install(TARGETS tool by_name beside _native DESTINATION dialect)
# The files as a step of the build would run them.
install(CODE "file(COPY \\"$<TARGET_FILE:tool>\\" \\"$<TARGET_FILE:by_name>\\"
  \\"$<TARGET_FILE:_native>\\" DESTINATION \\"%s\\")")
"""
LINKED = ["tool", "libby_name.dylib", "_native.cpython-310-darwin.so"]
MODULE = """
#include <Python.h>
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_native"};
PyMODINIT_FUNC PyInit__native(void) { return PyModuleDef_Init(&definition); }
"""
SETUP = """
from setuptools import Extension, setup
setup(ext_modules=[Extension("demo._native", ["module.c"])])
"""


@pytest.fixture(scope="module")
def xcode(cache):
    with open_context(DATA) as context:
        yield Xcode(context)


@pytest.fixture
def on_a_mac(xcode):
    with pretending(xcode):
        yield


def unpacked(wheel, folder):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return folder


def loaded_with(xcode, file, run_paths=()):
    """Return all that dyld would load for a file. A library that it would not find is an error."""

    def expanded(text):
        return text.replace("@loader_path", str(file.parent))

    run_paths = [*map(expanded, xcode.run_paths(file)), *run_paths]
    loaded = set()
    for name in xcode.libraries(file):
        if name.startswith("/usr/lib/"):
            loaded.add(name)
            continue
        tried = [Path(expanded(name).replace("@rpath", folder)) for folder in (*run_paths, "@")]
        library = next(filter(Path.is_file, tried), None)
        assert library, f"{file.name}: Library not loaded: {name}"
        loaded |= {str(library.resolve()), *loaded_with(xcode, library, run_paths)}
    return loaded


def oldest_macos(xcode, file):
    return re.findall(r"minos (\S+)", xcode.objdump("--private-headers", file))


def compiles(output):
    """Return, for each build, how many files the compiler made and how many ccache had."""
    found = re.findall(r"files compiled: (\d+); taken from ccache: (\d+)", output)
    return [(int(compiled), int(reused)) for compiled, reused in found]


def test_a_jit_on_real_llvm_gives_the_right_number(xcode, on_a_mac, tmp_path):
    project = Project(shutil.copytree(REPOSITORY / "examples/adder", tmp_path / "an adder"))
    output = project.committed().call("wheels", "--python", "3.10")
    project.call("audit", "--python", "3.10")

    assert project.wheel.name == "wheelyard_adder-0.1.0-cp310-abi3-macosx_14_0_arm64.whl"
    module = unpacked(project.wheel, tmp_path / "site") / "adder/_native.abi3.so"
    assert loaded_with(xcode, module) == {LIBCXX, LIBSYSTEM}
    assert xcode.run_paths(module) == []
    assert oldest_macos(xcode, module) == ["14.0"]
    exports = xcode.objdump("--exports-trie", module)
    assert "_PyInit__native" in exports
    assert "_LLVMContextCreate" in exports
    assert "__ZN4llvm" not in exports  # The second link has hidden them.
    assert "dyld may merge" not in output
    emulator = Emulator(xcode, module)
    assert emulator.call("adder_add", 40, 2) == 42
    assert emulator.call("adder_add", -(2**40), 7) == 7 - 2**40


@pytest.fixture(scope="module")
def llvm_project(xcode, tmp_path_factory):
    """It has built the miniature LLVM from its source, with assertions and no RTTI."""
    folder = tmp_path_factory.mktemp("mac-llvm")
    table = llvm.table(llvm.make_tree(folder / "tree"), "assertions = true\nrtti = false")
    project = Project(folder / "project").plain('macos = "13.0"\n' + table)
    with pretending(xcode):
        project.prefix = llvm.prefix_in(project.call("build-llvm"))
    return project


@pytest.fixture(scope="module")
def dialect(xcode, llvm_project, tmp_path_factory):
    """A project built against that LLVM, beside which lie other libraries, as conda has them."""
    folder = tmp_path_factory.mktemp("mac-dialect")
    prefix = shutil.copytree(llvm_project.prefix, folder / "an llvm", symlinks=True)
    for name in ("libc++.dylib", "libc++.1.dylib", "libm.dylib"):  # The last is like libxml2.
        shutil.copy(xcode.libcxx, prefix / "lib" / name)
    project = Project(folder / "my project").configure(DIALECT.format(prefix=prefix))
    project.prefix, project.built = prefix, folder / "built"
    project.write("CMakeLists.txt", CMAKE % project.built)
    project.write("dialect/__init__.py", "")
    mark = f"int mark_{uuid.uuid4().hex};\n"  # So that ccache has none of them.
    project.write("dialect.cpp", llvm.SOURCE + mark)
    project.write("main.c", f"static {mark} int main(void) {{ return 0; }}")
    project.write("module.c", f"{MODULE}static {mark}")
    with pretending(xcode):
        project.output = project.committed().call("wheels")
        project.call("audit")
    project.site = unpacked(project.wheels[0], folder / "site")
    return project


def test_llvm_is_built_for_the_configured_macos(xcode, llvm_project):
    assert oldest_macos(xcode, llvm_project.prefix / "lib/libLLVM.dylib") == ["13.0"]


@pytest.mark.parametrize(("sdk", "is_reused"), [("15.0", True), ("26.0", True), ("14.5", False)])
def test_llvm_serves_every_update_of_its_xcode_and_later_ones(
    llvm_project, on_a_mac, monkeypatch, sdk, is_reused
):
    monkeypatch.setattr(compiler.Xcode, "_apple_sdk_version", sdk)
    output = llvm_project.call("build-llvm", "--require-cached", status=0 if is_reused else 1)
    assert ("this machine's 14 is older" not in output) == is_reused


@pytest.mark.parametrize("name", LINKED)
def test_a_step_of_the_build_finds_a_shared_llvm(xcode, dialect, name):
    libraries = {str(dialect.prefix / "lib" / file) for file in ("libLLVM.dylib", "libMLIR.dylib")}
    assert loaded_with(xcode, dialect.built / name) == {*libraries, LIBCXX, LIBSYSTEM}


@pytest.mark.parametrize("name", LINKED)
def test_no_library_beside_llvm_replaces_the_systems(xcode, dialect, name):
    llvm_libraries = {"@rpath/libLLVM.dylib", "@rpath/libMLIR.dylib"}
    assert set(xcode.libraries(dialect.built / name)) == {*llvm_libraries, LIBCXX, LIBSYSTEM}

    bundled = loaded_with(xcode, dialect.site / "dialect" / name) - {LIBCXX, LIBSYSTEM}
    assert {Path(file).parent for file in bundled} == {dialect.site / "dialect.libs"}
    assert all(path.startswith("@") for path in xcode.run_paths(dialect.site / "dialect" / name))
    assert sorted(Path(file).name[:7] for file in bundled) == ["libLLVM", "libMLIR"]


def test_the_project_agrees_with_llvm_on_assertions_and_rtti(xcode, dialect):
    imports = run(xcode.bin / "llvm-nm", "-uC", dialect.built / "libby_name.dylib")
    assert "mlir::verify()" in imports
    assert "typeinfo" not in imports


def test_the_tool_archive_stands_alone(xcode, dialect, tmp_path):
    (file,) = dialect.root.glob("wheelhouse/.tools/*.tar.gz")
    with tarfile.open(file) as archive:
        archive.extractall(tmp_path, filter="data")
    (tool,) = tmp_path.glob("**/bin/tool")
    bundled = loaded_with(xcode, tool) - {LIBCXX, LIBSYSTEM}
    assert len(bundled) == 2
    assert all(Path(library).is_relative_to(tmp_path) for library in bundled)


def test_a_second_python_and_a_new_version_compile_little(dialect, on_a_mac):
    assert compiles(dialect.output) == [(3, 0), (1, 2)]  # Only the module includes Python.h.
    project = Project(shutil.copytree(dialect.root, dialect.root.with_name("bumped")))
    project.edit("pyproject.toml", 'version = "1.0"', 'version = "1.1"')
    assert compiles(project.call("wheels", "--python", "3.10")) == [(0, 3)]


def test_each_python_gets_the_same_libraries(dialect):
    """Each is built in a folder of its own."""
    for name in ("tool", "libby_name.dylib", "libbeside.dylib"):
        first, second = (read(wheel, f"dialect/{name}") for wheel in dialect.wheels)
        assert first == second, name


def test_setuptools_builds_for_an_intel_mac(xcode, project, tmp_path):
    project.package('macos = "13.0"').write("setup.py", SETUP)
    project.write("module.c", MODULE)
    with pretending(xcode, "x86_64"):
        project.call("wheels")
        project.call("audit")

    assert project.wheel.name == "demo-1.0-cp310-cp310-macosx_13_0_x86_64.whl"
    module = unpacked(project.wheel, tmp_path / "site") / "demo/_native.cpython-310-darwin.so"
    assert run(xcode.toolchain / "lipo", "-archs", module).split() == ["x86_64"]
    assert oldest_macos(xcode, module) == ["13.0"]
    assert loaded_with(xcode, module) == {LIBSYSTEM}


def test_code_for_this_machines_cpu_is_refused(project, on_a_mac):
    project.plain('build.before = ["cc -mcpu=native -c unit.c"]').write("unit.c", "")
    assert "refuses -march=native and -mcpu=native" in project.call("wheels", status=1)


def test_a_sibling_wheel_may_need_a_later_macos(
    xcode, project, mac, on_a_mac, tmp_path, monkeypatch
):
    """Its older release suits every macOS, and keeps the library where it no longer is."""
    helper = mac.library("libhelper.dylib", "int helper(void) { return 0; }")
    for version, tag, folder in (("1.0", "11_0", "old"), ("2.0", "14_0", "new")):
        members = {f"sibling/{folder}/libhelper.dylib": helper}
        make_wheel(tmp_path, members, f"py3-none-macosx_{tag}_arm64", "wy_sibling", version=version)
    monkeypatch.setenv("UV_FIND_LINKS", str(tmp_path))
    monkeypatch.setenv("UV_OFFLINE", "1")
    user = mac.library("libuser.dylib", "int helper(); int use() { return helper(); }", "-lhelper")
    project.plain('macos = "13.0"\nrepair.provided-by = { wy-sibling = ["libhelper.dylib"] }')
    project.edit(
        "backend.py", "Version: {version}\\n", "Version: {version}\\nRequires-Dist: wy-sibling\\n"
    )
    (project.root / "demo/libuser.dylib").write_bytes(user)
    project.call("wheels")

    site = unpacked(project.wheel, tmp_path / "site")
    unpacked(next(tmp_path.glob("wy_sibling-2.0-*.whl")), site)
    loaded = loaded_with(xcode, site / "demo/libuser.dylib")
    assert loaded == {str(site / "sibling/new/libhelper.dylib"), LIBSYSTEM}


def test_a_release_says_which_guards_it_lacks(project, on_a_mac):
    """The package is pure, so the bench can run it. There is no sandbox-exec here, and no dyld."""
    output = project.plain().call("release")
    note = re.search("the smoke test lacks guards on macos-arm64: .*", output)[0]
    assert "native code is not kept from the build machine's files" in note
    assert "the libraries that were loaded are not checked" in note
    assert "passed: import demo" in output
