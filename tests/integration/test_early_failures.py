"""What configuring can tell stops a build before its compile, and nothing else does."""

import time
from pathlib import Path

import pytest
from support import llvm
from support.project import MLIR_21, Project, run

from wheelyard._build import early_links
from wheelyard._config.tables.repair import Repair
from wheelyard._core.errors import UsageError
from wheelyard._toolchain.configured import CmakeTarget

HEAD = "cmake_minimum_required(VERSION 3.26)\nproject(demo C)\n"
PROGRAM = "add_executable(democ main.c)\n"
BEFORE = 'build.before = ["cmake -B build", "cmake --build build"]\n'
WAIVER = '[[tool.wheelyard.audit.waive]]\nrule = "unshipped-code"\nreason = "A generator."\n'
# A build that is not stopped waits for this.
ENDLESS = "add_custom_target(endless ALL COMMAND sleep 120)\n"


@pytest.fixture
def demo(tmp_path):
    project = Project(tmp_path / "demo")
    project.write("main.c", "int main(void) { return 0; }\n")
    return project


def with_cmake(project, cmake, table=""):
    """Make it a scikit-build-core project."""
    project.package(table)
    project.edit("pyproject.toml", '["setuptools"]', '["scikit-build-core"]')
    project.edit("pyproject.toml", "setuptools.build_meta", "scikit_build_core.build")
    project.write("CMakeLists.txt", HEAD + cmake)
    return project


def refusal(project):
    started = time.monotonic()
    output = project.committed().call("wheels", status=2)
    assert time.monotonic() - started < 120
    assert not project.wheels
    return output


def test_a_program_that_no_backend_packs_is_refused_before_it_compiles(demo):
    demo.package(BEFORE).write("CMakeLists.txt", HEAD + PROGRAM + ENDLESS)
    assert "would compile build/democ, and the wheel takes no compiled code" in refusal(demo)


def test_a_running_backend_is_stopped_if_nothing_is_installed(demo):
    output = refusal(with_cmake(demo, PROGRAM + ENDLESS))
    assert "would compile democ" in output
    assert "install(TARGETS)" in output


def test_an_install_of_a_source_file_ships_no_code(demo):
    install = "install(FILES main.c DESTINATION demo)\n"
    assert "would compile democ" in refusal(with_cmake(demo, PROGRAM + install + ENDLESS))


def test_a_program_that_a_command_copies_into_the_package_ships(demo):
    copy = "add_custom_command(TARGET democ POST_BUILD COMMAND cp democ ${CMAKE_SOURCE_DIR}/demo)"
    demo.package(BEFORE + '[tool.setuptools.package-data]\ndemo = ["democ"]')
    demo.write("CMakeLists.txt", HEAD + PROGRAM + copy)
    demo.committed().call("wheels")
    assert "manylinux" in demo.wheel.name


def test_a_generator_needs_a_waiver_and_no_second_build(demo):
    demo.package('build.before = ["cc main.c -o generate", "./generate"]\n')
    assert "The build compiled generate, and the wheel takes no" in refusal(demo)
    demo.append("pyproject.toml", WAIVER)
    assert "only repaired again" in demo.call("plan")
    assert "matches nothing" not in demo.call("audit")
    assert demo.wheel.name.endswith("-any.whl")


def test_an_import_that_build_add_does_not_supply_fails_the_plan(demo):
    table = 'import = "demo"\nbuild.backend = false\nbuild.add."build/democ" = ".data/scripts"\n'
    demo.package(table).committed()
    assert "import is demo, and nothing supplies it" in demo.call("plan", status=2)
    demo.append("pyproject.toml", 'build.add."build/python/*" = "."\n')
    demo.call("plan")


def test_an_import_that_cmake_does_not_install(demo):
    with_cmake(demo, PROGRAM + ENDLESS + "install(TARGETS democ)", 'import = "other"')
    assert "import is other, and nothing supplies it" in refusal(demo)


def test_an_imported_module_that_is_left_behind(demo):
    module = 'add_library(_core MODULE main.c)\nset_target_properties(_core PROPERTIES PREFIX "")\n'
    with_cmake(demo, PROGRAM + module + ENDLESS + "install(TARGETS democ)", 'import = "demo"')
    demo.append("demo/__init__.py", "from . import _core\n")
    assert "demo imports _core, and nothing supplies it" in refusal(demo)


@pytest.mark.parametrize(
    ("cmake", "fix"),
    [
        ("target_link_libraries(democ LLVMCSKYCodeGen)", '"CSKY" to tool.wheelyard.llvm.targets'),
        ("target_link_libraries(democ lldELF)", '"lld" to tool.wheelyard.llvm.projects'),
        ("find_package(LLD REQUIRED CONFIG)", '"lld" to tool.wheelyard.llvm.projects'),
    ],
)
def test_a_part_that_the_llvm_lacks(demo, cmake, fix):
    with_cmake(demo, f"{PROGRAM}{ENDLESS}install(TARGETS democ)\n{cmake}", MLIR_21)
    assert fix in refusal(demo)


def test_an_example_that_is_never_built_may_link_what_the_llvm_lacks(demo):
    example = "add_executable(eg EXCLUDE_FROM_ALL main.c)\ntarget_link_libraries(eg lldELF)\n"
    with_cmake(demo, PROGRAM + example + "install(TARGETS democ DESTINATION demo)", MLIR_21)
    demo.committed().call("wheels")
    assert "manylinux" in demo.wheel.name


def test_a_copy_of_this_machines_library_is_named_as_one(demo):
    library = next(Path("/usr/lib").glob("*/libbz2.so.1"), None)
    if library is None:
        pytest.skip("this machine has no libbz2")
    demo.package(f'build.add."lib*" = "demo"\nbuild.before = ["cp {library} ."]')
    assert f"is a copy of this machine's {library.resolve()}" in demo.committed().call("wheels")


def test_a_backend_is_missed_before_llvm_is_compiled(demo, tmp_path):
    llvm.make_dialect(demo, llvm.table(llvm.make_tree(tmp_path / "llvm")))
    demo.append("CMakeLists.txt", "target_link_libraries(dialect PRIVATE LLVMNVPTXCodeGen)\n")
    output = refusal(demo)
    assert '"NVPTX" to tool.wheelyard.llvm.targets' in output
    assert "==> wheels" not in output


def test_a_target_that_is_never_built_leaves_a_pure_wheel_alone(demo):
    with_cmake(demo, "add_executable(eg EXCLUDE_FROM_ALL main.c)\n").committed().call("wheels")
    assert demo.wheels


def test_installed_sources_do_not_count_as_compiled_code(demo):
    output = refusal(with_cmake(demo, PROGRAM + ENDLESS + "install(FILES main.c DESTINATION demo)"))
    assert "would compile democ" in output


@pytest.mark.parametrize(
    ("folder", "installed"),
    [
        ("${CMAKE_BINARY_DIR}", "PROGRAMS ${CMAKE_BINARY_DIR}/democ"),
        ("${CMAKE_SOURCE_DIR}/out", "DIRECTORY out USE_SOURCE_PERMISSIONS"),
    ],
)
def test_a_built_file_that_is_installed_by_its_path_ships(demo, folder, installed):
    rules = f"""
        set_target_properties(democ PROPERTIES RUNTIME_OUTPUT_DIRECTORY {folder})
        file(WRITE {folder}/democ "")  # A quick build has linked it by the time of the check.
        install({installed} DESTINATION demo)
    """
    with_cmake(demo, PROGRAM + rules).committed().call("wheels")
    assert "manylinux" in demo.wheel.name


def test_a_target_that_a_step_names_is_refused_before_it_compiles(demo):
    demo.package(BEFORE.replace("--build build", "--build build --target endless democ"))
    demo.write("CMakeLists.txt", HEAD + PROGRAM + ENDLESS + "add_executable(other main.c)")
    assert "would compile build/democ, and" in refusal(demo)


def test_a_conda_library_that_needs_a_too_new_one_is_refused_unless_it_is_excluded(tmp_path):
    folder = tmp_path / "lib"
    folder.mkdir()
    (folder / "new.c").write_text("int gettid(void); int id(void) { return gettid(); }")
    (folder / "outer.c").write_text("int id(void); int outer(void) { return id(); }")
    for name, flags in {"new": [], "outer": ["-L.", "-lnew"]}.items():
        output = [f"-Wl,-soname,lib{name}.so", "-o", f"lib{name}.so"]
        run("gcc", "-shared", "-fPIC", f"{name}.c", *flags, *output, cwd=folder)
    target = CmakeTarget("core", "SHARED_LIBRARY", (), True, ("-louter",), (folder,), False)

    def check(glibc, repair):
        early_links.check_conda([target], tmp_path, f"manylinux_2_{glibc}_x86_64", repair)

    with pytest.raises(UsageError, match=r"libnew\.so .*, for core: .*GLIBC_2\.30"):
        check(28, Repair())
    check(34, Repair())
    check(28, Repair(exclude=("libnew.so",)))
