"""What `init` says of a build that is unusual in how it gets LLVM, CUDA or its modules."""

import json

import pytest
from support.drafts import COMMIT, MLIR, WORKFLOW, Drafted

PIN = {"llvm-hash.txt": COMMIT}
OWN_LLVM = "cmake -S llvm -DLLVM_ENABLE_PROJECTS='mlir;lld' -DLLVM_TARGETS_TO_BUILD=host"


def releasing(script):
    steps = [{"run": script}, {"run": "twine upload dist/*"}]
    job = {"runs-on": "ubuntu-latest", "steps": steps}
    return {WORKFLOW: json.dumps({"on": {"push": {"tags": ["v*"]}}, "jobs": {"a": job}})}


@pytest.mark.parametrize(
    ("files", "doubt"),
    [
        ({**PIN, "setup.py": "args = ['-DLLVM_EXTERNAL_PROJECTS=cc']"}, "setup.py builds LLVM by"),
        ({**PIN, "mlir-hash.txt": "b" * 40}, f"names another LLVM, {'b' * 40}"),
        (
            {"get_llvm.sh": f"LLVM_COMMIT={COMMIT}\nsed -i s/a/b/ mlir/lib/a.cpp"},
            "get_llvm.sh edits LLVM's sources",
        ),
        (
            {"get_llvm.sh": "curl https://example.org/we/tools/archive/llvmorg-21.1.8.tar.gz"},
            "takes LLVM from https://example.org/we/tools",
        ),
        ({**PIN, "a.cmake": "set(TO ${MLIR_PYTHON_PACKAGE_DIR})"}, "python-package = true"),
        (releasing("python -m build\nauditwheel repair --exclude '/opt/*'"), "leaves out /opt/*"),
    ],
)
def test_what_cannot_be_carried_over_is_a_check(project, files, doubt):
    assert doubt in Drafted(project, {"CMakeLists.txt": MLIR, **files}).comments


def test_a_source_build_keeps_the_old_llvms_projects_and_experimental_backends(project):
    script = f"{OWN_LLVM} -DLLVM_EXPERIMENTAL_TARGETS_TO_BUILD=M68k"
    drafted = Drafted(project, {"CMakeLists.txt": MLIR, **PIN, "build_llvm.sh": script})
    llvm = drafted.settings().llvm
    assert llvm.projects == ("lld", "mlir")
    assert llvm.targets == ("host",)
    assert llvm.cmake == {"LLVM_EXPERIMENTAL_TARGETS_TO_BUILD": "M68k"}


def test_a_build_that_insists_on_llvms_path_is_given_it(project):
    cmake = f"if(NOT DEFINED MLIR_DIR)\n  message(FATAL_ERROR)\nendif()\n{MLIR}"
    drafted = Drafted(project, {"CMakeLists.txt": cmake})
    assert drafted.settings().build.cmake == {"MLIR_DIR": "{llvm}/lib/cmake/mlir"}


def test_a_cuda_that_has_no_lock_gives_way_to_one_of_its_major_version(project):
    script = "apt install cuda-toolkit-12-1\nCMAKE_ARGS=-DUSE_CUDA=ON python -m build"
    drafted = Drafted(project, {"CMakeLists.txt": "find_package(CUDAToolkit)", **releasing(script)})
    assert drafted.settings().cuda.version == "12.9"
    assert 'version = "12.1"' in drafted.comments


def test_a_build_in_a_container_gets_the_variables_that_are_passed_in(project):
    files = releasing("docker run -e CXXFLAGS=-O1 image bash /io/ci/build.sh")
    drafted = Drafted(project, {**files, "ci/build.sh": "python -m build --wheel"})
    assert drafted.settings().build.env == {"CXXFLAGS": "-O1"}
