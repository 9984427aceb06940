"""The list of `components = "auto"`, and how it is read from a project's build files."""

import pytest

from wheelyard._config.tables.llvm import Llvm
from wheelyard._core.errors import UsageError
from wheelyard._llvm import component_list, not_built, outline, recipe
from wheelyard._systems import platforms
from wheelyard._toolchain.cmake import CMakeTarget

X86 = platforms.named("linux-x86_64")
ARM = platforms.named("linux-aarch64")
AUTO = Llvm(commit="a" * 40, components=("auto",))


def test_the_listed_names_are_in_the_key_and_the_files_form_is_not(project):
    def inputs():
        return recipe.make(AUTO, X86, project.root).inputs("commit", "toolchain")

    assert component_list.extend(project.root, ["MLIRIR", "LLVMSupport"])
    before = inputs()
    text = '\ufeffformat = 1\r\ncomponents = ["MLIRIR", "LLVMSupport", "MLIRIR"]\r\n'
    (project.root / component_list.FILE).write_bytes(text.encode())
    assert inputs() == before
    assert component_list.extend(project.root, ["MLIRIR", "MLIRPass"]) == ["MLIRPass"]
    assert inputs()["components"] == ["LLVMSupport", "MLIRIR", "MLIRPass", "auto"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("format = 2", "upgrade wheelyard"),
        ('components = ["MLIRIR"]', "delete it"),
        ('format = 1\ncomponents = ["a;b"]', "delete it"),
        ("<<<<<<< HEAD", "llvm-components.toml"),
    ],
)
def test_a_list_that_cannot_be_read_is_refused(project, text, expected):
    project.write(component_list.FILE, text)
    with pytest.raises(UsageError, match=expected):
        component_list.read(project.root)


@pytest.mark.parametrize(
    ("targets", "on_arm"),
    [
        (("host",), {"LLVMAArch64CodeGen"}),
        (("X86",), {"LLVMX86CodeGen"}),
        (("host", "X86"), {"LLVMAArch64CodeGen", "LLVMX86CodeGen"}),
    ],
)
def test_one_list_serves_each_architecture(targets, on_arm):
    listed = component_list.portable(
        ["LLVMX86CodeGen"], Llvm(release="22.1.5", targets=targets), X86
    )
    assert component_list.on_platform(listed, ARM) == on_arm


def test_each_way_of_using_a_component_is_seen(project):
    tree = project.root / "a cache/1234abcd/build"
    project.write(tree / "lib/cmake/llvm/LLVMConfig.cmake", "")
    artifacts = {
        "MLIRIR": "lib/libMLIRIR.so",
        "MLIRPass": "lib/libMLIRPass.a",
        "MLIRUnused": "lib/libMLIRUnused.a",
        "obj.MLIRCAPIIR": "tools/obj.MLIRCAPIIR.dir/IR.cpp.o",
        **{name: f"bin/{name}" for name in ("lld", "llvm-ar", "mlir-opt", "mlir-tblgen")},
    }
    targets = {name: CMakeTarget("", (), (tree / file,)) for name, file in artifacts.items()}
    targets |= {f"install-{name}": CMakeTarget("UTILITY", (), ()) for name in artifacts}
    made = outline.make(tree.parent, tree, targets)

    cache = f"CMAKE_CXX_COMPILER_AR:FILEPATH={tree}/bin/llvm-ar\nOPT:FILEPATH={tree}/bin/mlir-opt\n"
    project.write("work/b/CMakeCache.txt", cache)
    assert made.used_in(project.root / "work") is None  # CMake did not get to the end.
    escaped = str(tree).replace(" ", "$ ")
    inputs = ("lib/libMLIRIR.so.22.1", "tools/obj.MLIRCAPIIR.dir/./IR.cpp.o", "bin/mlir-tblgen")
    rule = " ".join(f"{escaped}/{name}" for name in inputs)
    project.write("work/b/build.ninja", f"build a: link {rule}\n  LIBS = -lMLIRPass -lm\n")
    project.write("work/b/sub/cmake_install.cmake", f'file(INSTALL FILES "{tree}/bin/lld")')
    expected = {"MLIRIR", "MLIRCAPIIR", "MLIRPass", "lld", "mlir-opt", "mlir-tblgen"}
    assert made.used_in(project.root / "work") == expected


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("ninja: error: '/a/lib/cmake/llvm/not-built/count', needed by 'b', missing", {"count"}),
        ("CMake Error at a:1 (message):\n  No aggregate of\n  MLIRCAPIGPU: It is", {"MLIRCAPIGPU"}),
        ("-- Using llvm-config\na.cpp:1: error: expected ';'", set()),
        ("ld.lld: error: unable to find library -lMLIRCAPIGPU", {"MLIRCAPIGPU"}),
        ("llvm/Config/llvm-config.h: error: 'count' is not a member", set()),
    ],
)
def test_only_a_failure_that_names_a_missing_component_extends_the_list(project, output, expected):
    exports = (
        "add_executable(count IMPORTED)\nadd_executable(not IMPORTED)\n"
        "add_executable(llvm-config IMPORTED)\nadd_library(MLIRCAPIGPU STATIC IMPORTED)\n"
    )
    project.write("tree/lib/cmake/llvm/LLVMExports.cmake", exports)
    project.write("prefix/lib/cmake/llvm/LLVMConfig.cmake", "")
    not_built.declare(project.root / "tree", project.root / "prefix")
    assert not_built.named_in(output, project.root / "prefix") == expected
