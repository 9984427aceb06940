"""The table that `init` drafts, for each shape of release."""

import pytest
from support.drafts import COMMIT, HEAD, METADATA, MLIR, PATCH, WORKFLOW, Drafted, stock
from support.project import REPOSITORY, Project

from wheelyard._adopt.init import init
from wheelyard._config import load
from wheelyard._core.errors import UsageError
from wheelyard._llvm.known_builds import RELEASE_COMMITS
from wheelyard._systems import platforms
from wheelyard._toolchain import inventory

FAST = {"precompiled-headers": True}
AUTO = {"components": "auto", **FAST}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"CMakeLists.txt": MLIR}, stock("21.1.8")),
        ({"CMakeLists.txt": "find_package(MLIR 20 CONFIG)"}, stock("20.1.8")),
        (
            {"ffi/CMakeLists.txt": "find_package(LLVM)\nset(MY_SUPPORTED_LLVM_VERSION 21)"},
            stock("21.1.8", projects=[]),
        ),
        (
            {"CMakeLists.txt": MLIR, "cmake/llvm-version.txt": "llvmorg-19.1.7"},
            stock("19.1.7", **{"release-from": "cmake/llvm-version.txt"}),
        ),
        (
            {"cmake/llvm-hash.txt": f"\ufeff{COMMIT}\r\n"},
            {"commit-from": "cmake/llvm-hash.txt", **FAST},
        ),
        (
            {"vendor/llvm-info.json": f'{{"llvm_hash": "{COMMIT}"}} {"b" * 40}'},
            {"commit-from": "vendor/llvm-info.json", **FAST},
        ),
        (
            {"llvm-hash.txt": RELEASE_COMMITS["20.1.8"]},
            {"commit-from": "llvm-hash.txt", "prebuilt": {"conda": "20.1.8"}},
        ),
        (
            {
                "CMakeLists.txt": MLIR,
                "deps.sh": f"git clone https://me:pw@example.org/a/llvm-project.git\n"
                f"git checkout {COMMIT}",
            },
            {"commit-from": "deps.sh", "repository": "https://example.org/a/llvm-project", **AUTO},
        ),
        (
            {"CMakeLists.txt": MLIR + "find_program(A llvm-config)", "llvm-hash.txt": COMMIT},
            {"commit-from": "llvm-hash.txt", **FAST},
        ),
        (
            {"CMakeLists.txt": MLIR + "include(AddMLIRPython)"},
            {"release": "22.1.8", "prebuilt": {"preset": "xtc"}, "python-bindings": True},
        ),
        ({"third_party/x/CMakeLists.txt": MLIR}, None),
        ({"addons/a/CMakeLists.txt": MLIR, "addons/a/setup.py": ""}, None),
        ({WORKFLOW: "env: {LLVM_VERSION: 19.1.7}  # For clang-format."}, None),
    ],
)
def test_what_decides_the_llvm(project, files, expected):
    assert Drafted(project, files).table.get("llvm") == expected


@pytest.mark.parametrize(
    "files",
    [
        {"CMakeLists.txt": "find_package(MLIR 20)\ninclude(AddMLIRPython)"},
        {"CMakeLists.txt": "find_package(MLIR 18)"},
        {"CMakeLists.txt": "find_package(Clang 21)"},
        {"CMakeLists.txt": MLIR, "llvm-version.txt": "20.1.2"},
        {
            "CMakeLists.txt": MLIR,
            "llvm.sh": "git clone -b llvmorg-20.1.8 git@a.org:me/llvm-project",
        },
    ],
)
def test_a_prebuilt_that_cannot_serve_is_not_written(project, files):
    drafted = Drafted(project, files)
    assert "prebuilt" not in drafted.table["llvm"]
    assert "built from source" in drafted.comments


def test_patches_and_options_come_from_the_script_that_builds_llvm(project):
    script = """
        git checkout llvmorg-20.1.8
        git apply ../patches/z.patch && git apply ../patches/a.patch
        cmake llvm -DLLVM_ENABLE_PROJECTS="mlir;lld" -DLLVM_TARGETS_TO_BUILD="X86;NVPTX" \\
          -D LLVM_ENABLE_ASSERTIONS=ON
        """
    files = {f"patches/{name}.patch": PATCH for name in ("a", "z", "old")}
    drafted = Drafted(project, {"CMakeLists.txt": MLIR, "build_llvm.sh": script, **files})
    assert drafted.table["llvm"] == {
        "release": "20.1.8",
        "release-from": "build_llvm.sh",
        "patches": ["patches/z.patch", "patches/a.patch"],
        "projects": ["lld", "mlir"],
        "targets": ["X86", "NVPTX"],
        "assertions": True,
        **AUTO,
    }
    assert drafted.table["compiler"] == "clang"
    assert "patches/old.patch" in drafted.comments
    assert 'release = "20.1.8"  # build_llvm.sh' in drafted.text


def test_a_prebuilt_keeps_only_the_backends_of_the_projects_own_llvm(project):
    script = 'git checkout llvmorg-20.1.8\ncmake llvm -DLLVM_TARGETS_TO_BUILD="X86;NVPTX"'
    drafted = Drafted(project, {"CMakeLists.txt": MLIR, "build_llvm.sh": script})
    assert "prebuilt" in drafted.table["llvm"]
    assert drafted.table["shrink"] == {"targets": ["X86", "NVPTX"]}


def test_a_build_that_compiles_its_own_llvm_gets_no_second_one(project):
    drafted = Drafted(project, {"llvm-hash.txt": COMMIT, "setup.py": "-DLLVM_EXTERNAL_PROJECTS=a"})
    assert "llvm" not in drafted.table
    assert COMMIT in drafted.comments


def test_submodules_and_a_package_in_a_subfolder(project, tmp_path):
    fork = Project(tmp_path / "llvm-project")
    pin = fork.commit()
    project.commit()
    for folder in ("third_party/llvm", "third_party/absent"):
        project.git("-c", "protocol.file.allow=always", "submodule", "add", fork.root, folder)
    project.edit(".gitmodules", f"absent\n\turl = {fork.root}", "absent\n\turl = ../other")
    project.git("add", "--all")
    project.git("submodule", "deinit", "--force", "third_party/absent")
    files = {"pyproject.toml": "[tool.ruff]", "python/pyproject.toml": HEAD, "kernels/add.cu": ""}
    files["CMakeLists.txt"] = MLIR + "target_link_libraries(a CUDA::cuda_driver)"
    drafted = Drafted(project, files)
    assert drafted.table["package"] == "python"
    assert drafted.table["leave-out"] == ["third_party/llvm"]
    assert drafted.table["llvm"] == {"commit-from": "third_party/llvm", **AUTO}
    assert drafted.settings().llvm.commit == pin
    assert drafted.table["cuda"] == {"version": "13.0"}
    assert drafted.table["repair"] == {"lazy": ["libcuda.so.1"]}
    assert "third_party/absent" in drafted.comments


def test_a_package_that_does_not_exist_is_refused(project):
    with pytest.raises(UsageError, match=r"It has: \., tools"):
        Drafted(project, {"tools/setup.py": ""}, package="../tools")


def test_nothing_is_written_for_a_project_that_allows_no_usable_python(project, context):
    file = project.write("pyproject.toml", f'{HEAD}requires-python = "<3.8"')
    before = file.read_bytes()
    with pytest.raises(UsageError, match="requires-python"):
        init.run(context, None, set())
    assert file.read_bytes() == before
    assert not (project.root / "noxfile.py").exists()


def test_cuda_under_a_condition_is_only_offered(project):
    cmake = "if(GPU)\n  find_package(CUDAToolkit)\nendif()"
    assert "it can use CUDA" in Drafted(project, {"CMakeLists.txt": cmake}).comments
    assert "cuda" in Drafted(project, {"CMakeLists.txt": "find_package(CUDAToolkit)"}).table


def test_pythons_and_tests_of_a_project_with_no_workflow(project):
    classifiers = [f"Programming Language :: Python :: 3.{minor}" for minor in (9, 11, 12)]
    setup = f'setup(name="cc", classifiers={classifiers}, python_requires=">=3.10")'
    files = {
        "pyproject.toml": "",
        "setup.py": setup,
        "cc/__init__.py": "",
        "cc/tests/__main__.py": "",
    }
    table = Drafted(project, files).table
    assert table["import"] == "cc"
    assert table["pythons"] == ["3.11", "3.12"]
    assert table["smoke"] == {"run": ["python -m cc.tests"]}


@pytest.mark.parametrize(
    ("backend", "cmake", "target", "added"),
    [
        (
            "hatchling.build",
            'set(PREFIX "python_packages/cc_mlir")\n'
            'add_mlir_python_modules(Modules ROOT_PREFIX "${MLIR_BINARY_DIR}/${PREFIX}")',
            "Modules",
            {"build/python_packages/cc_mlir": "."},
        ),
        ("flit_core.buildapi", "nanobind_add_module(_c a.cpp)", "_c", {"build/cc/_c*.so": "cc"}),
        (
            None,
            'add_llvm_tool(opt a.cpp)\nset_target_properties(opt PROPERTIES OUTPUT_NAME "cc")',
            "opt",
            {"build/cc/cc": ".data/scripts", "cc": "."},
        ),
    ],
)
def test_cmake_is_run_where_no_backend_runs_it(project, backend, cmake, target, added):
    head = HEAD.replace("scikit_build_core.build", backend) if backend else METADATA
    files = {"CMakeLists.txt": MLIR, "cc/CMakeLists.txt": cmake, "cc/__init__.py": ""}
    build = Drafted(project, {"pyproject.toml": head, **files}).table["build"]
    assert build["before"][-1] == f"cmake --build build --target {target}"
    assert build["add"] == added
    assert build.get("backend", True) is bool(backend)


def test_the_bindings_example_gets_the_llvm_of_its_own_table(project):
    example = REPOSITORY / "examples/tally"
    files = {
        str(file.relative_to(example)): file.read_text() for file in example.rglob("CMakeLists.txt")
    }
    own = load.read_toml(example / "pyproject.toml")["tool"]["wheelyard"]
    assert Drafted(project, files).table["llvm"] == own["llvm"]


WITH_BINDINGS = """
    cmake llvm -DLLVM_ENABLE_PROJECTS=mlir -DMLIR_ENABLE_BINDINGS_PYTHON=ON \\
      -DMLIR_PYTHON_PACKAGE_PREFIX=cc._mlir -DLLVM_ENABLE_EH=ON -DCMAKE_BUILD_TYPE=Release \\
      -DLLVM_CCACHE_BUILD=ON -DLLVM_BUILD_EXAMPLES=OFF -DPython3_EXECUTABLE=python -DZ3_DIR=/opt/z3
    """


def test_other_defines_of_the_projects_own_llvm_do_not_cost_it_the_prebuilt(project):
    drafted = Drafted(project, {"CMakeLists.txt": MLIR, "build_llvm.sh": WITH_BINDINGS})
    assert drafted.table["llvm"] == stock("21.1.8")
    assert '# cmake = { MLIR_ENABLE_BINDINGS_PYTHON = "ON", MLIR_PYTHON_PACKAGE' in drafted.text
    assert "LLVM_ENABLE_EH" in drafted.text
    assert "CCACHE" not in drafted.text


@pytest.mark.parametrize(
    ("major", "expected"),
    [(19, stock("19.1.7")), (20, stock("20.1.8")), (21, stock("21.1.8", projects=[]))],
)
def test_a_project_without_mlir_gets_a_lock_that_is_shipped(project, major, expected):
    drafted = Drafted(project, {"CMakeLists.txt": f"find_package(LLVM {major})"})
    assert drafted.table["llvm"] == expected
    spec = inventory.llvm_spec(drafted.settings().llvm, platforms.named("linux-x86_64"))
    assert not inventory.missing(project.root, [spec])
