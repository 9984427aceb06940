"""What `init` takes from the last release, the project's own script and its workflow's events."""

import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from support.drafts import COMMIT, HEAD, METADATA, MLIR, WORKFLOW, Drafted

from wheelyard._config import open_checks

HOME = "https://example.invalid/me/cc"
OURS = f'{HEAD}urls = {{ Home = "{HOME}/" }}\n'
PURE = f'[build-system]\nrequires = ["setuptools"]\n{METADATA}'
BUILD = "{run: python -m build --wheel}"
UPLOAD = "{run: twine upload dist/*}"


def workflow(on, *steps, more=""):
    return f"on: {on}\njobs:\n  a: {{runs-on: ubuntu-latest, steps: [{', '.join(steps)}]}}\n{more}"


@pytest.fixture
def index(tmp_path, monkeypatch):
    """A folder that stands for the public index, with my-cc 0.9 in it."""
    folder = tmp_path / "index/my-cc"
    folder.mkdir(parents=True)
    monkeypatch.setenv("PIP_INDEX_URL", folder.parent.as_uri())
    binary = Path(shutil.which("true") or sys.executable).read_bytes()
    for platform in ("manylinux_2_17_x86_64", "manylinux_2_28_aarch64", "musllinux_1_2_x86_64"):
        tag = f"cp311-cp311-{platform}"
        with zipfile.ZipFile(folder / f"my_cc-0.9-{tag}.whl", "w") as wheel:
            metadata = f"Metadata-Version: 2.1\nName: my-cc\nVersion: 0.9\nHome-page: {HOME}\n"
            wheel.writestr("my_cc-0.9.dist-info/METADATA", metadata)
            wheel.writestr("my_cc-0.9.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
            wheel.writestr("kern/__init__.py", "")
            wheel.writestr("kern/core.cpython-311-x86_64-linux-gnu.so", binary)
            wheel.writestr("kern/libgone.so", binary)
    (folder / "my_cc-0.9.tar.gz").write_bytes(b"")


def test_the_last_release_says_what_must_come_out(project, index):
    files = {"pyproject.toml": OURS, "CMakeLists.txt": "add_library(core a.c)"}
    files["odd/place/kern/__init__.py"] = ""
    drafted = Drafted(project, {**files, WORKFLOW: workflow("push", BUILD, UPLOAD)})
    assert drafted.table["compare"] == {"project": "my-cc"}
    assert drafted.table["import"] == "kern"
    assert drafted.table["platforms"] == ["linux-x86_64", "linux-aarch64"]
    assert drafted.table["pythons"] == ["3.11"]
    assert drafted.table["publish"]["sdist"] is True
    assert drafted.table["audit"] == {"require": ["kern/core*.so*"]}
    for doubt in ("musllinux-x86_64", "glibc 2.17", "libgone"):
        assert doubt in drafted.comments


def test_an_sdist_is_looked_up_with_no_workflow(project, index):
    drafted = Drafted(project, {"PKG-INFO": f"Name: my-cc\nProject-URL: Home, {HOME}\n"})
    assert "sdist" not in drafted.table["publish"]  # This folder may not be able to make one.
    assert drafted.table["compare"] == {"project": "my-cc"}
    assert drafted.table["publish"]["to"] == []
    assert "import" not in drafted.table  # The checkout has no kern/__init__.py.


def test_a_strangers_project_of_that_name_is_not_taken(project, index):
    files = {"pyproject.toml": OURS.replace("/cc/", "/cc-next")}
    drafted = Drafted(project, {**files, WORKFLOW: workflow("push", BUILD, UPLOAD)})
    assert "compare" not in drafted.table
    assert "it is not this project" in drafted.comments


@pytest.mark.parametrize(
    "upload",
    [
        "{run: ls}",
        "{run: gh release upload v1 dist/*}",
        "{run: twine upload -r ours dist/*}",
        "{run: twine upload dist/*, env: {TWINE_REPOSITORY_URL: '${{ secrets.URL }}'}}",
    ],
)
def test_the_index_is_not_asked_about_a_project_that_does_not_publish_there(project, upload):
    """The unit tier fails any test that reaches for the index."""
    drafted = Drafted(project, {"pyproject.toml": OURS, WORKFLOW: workflow("push", BUILD, upload)})
    assert "was not asked" in drafted.comments
    assert "pypi" not in drafted.settings().publish.to


ON_TAG = "{run: twine upload dist/*, if: \"startsWith(github.ref, 'refs/tags/')\"}"
IF_TICKED = "{run: twine upload dist/*, if: inputs.go}"


@pytest.mark.parametrize(
    ("on", "upload", "to", "events"),
    [
        ("workflow_dispatch", UPLOAD, ["pypi"], ["manual"]),
        ("{workflow_dispatch: {inputs: {go: {default: false}}}}", IF_TICKED, ["pypi"], ["manual"]),
        ("[push, workflow_dispatch]", ON_TAG, ["pypi"], ["tag"]),
        ("[release, workflow_dispatch]", UPLOAD, ["pypi"], ["github-release", "manual"]),
        ("{push: {branches: [main]}}", UPLOAD, [], ["tag"]),
        ("workflow_run", UPLOAD, [], ["tag"]),
        ("push", "{run: twine upload dist/*, if: vars.GO}", [], ["tag"]),
        ("push", "{run: ls}", [], ["tag"]),
    ],
)
def test_it_publishes_only_when_the_old_workflow_did(project, on, upload, to, events):
    settings = Drafted(project, {WORKFLOW: workflow(on, BUILD, upload)}).settings()
    assert list(settings.publish.to) == to
    assert list(settings.workflow.release_on) == events


def test_a_job_that_needs_a_skipped_one_does_not_publish(project):
    more = "  b: {if: \"github.event_name == 'release'\"}\n"
    more += f"  c: {{needs: b, steps: [{UPLOAD}]}}\n"
    drafted = Drafted(project, {WORKFLOW: workflow("[push, release]", BUILD, more=more)})
    assert drafted.table["workflow"] == {"release-on": ["github-release"]}


def test_a_build_in_another_repositorys_workflow_is_named_and_its_upload_is_kept(project):
    more = "  wheels: {uses: them/shared/.github/workflows/wheels.yml@v1}\n"
    checkout = "{uses: actions/checkout@v4, with: {repository: them/stablehlo}}"
    drafted = Drafted(project, {WORKFLOW: workflow("release", checkout, UPLOAD, more=more)})
    assert drafted.table["publish"]["to"] == ["pypi"]
    for doubt in ("no workflow was seen to build", "them/shared", "them/stablehlo"):
        assert doubt in drafted.comments


def test_an_llvm_and_pythons_that_are_only_assumed_are_checks(project):
    drafted = Drafted(project, {"CMakeLists.txt": MLIR, WORKFLOW: workflow("push", BUILD)})
    assert "Check: no pin was found" in drafted.comments
    assert "Check: the workflow's Pythons could not be read" in drafted.comments


def test_rust_is_offered(project):
    assert '# conda = ["rust"]' in Drafted(project, {"Cargo.toml": ""}).text


def test_the_default_branch_is_the_remotes(project):
    project.commit()
    project.git("update-ref", "refs/remotes/origin/trunk", "HEAD")
    project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    assert Drafted(project, {}).table["publish"]["branch"] == "trunk"


def test_workflows_that_call_each_other_end(project):
    calls = "on: [push, workflow_call]\njobs:\n  a:\n    strategy: {{matrix: {{a: {}}}}}\n"
    calls += "    uses: ./.github/workflows/{}.yml"
    files = {
        f".github/workflows/{name}.yml": calls.format(list(range(99)), called)
        for name, called in ("ab", "bc", "ca")
    }
    assert Drafted(project, files).table["publish"]["to"] == []


def test_cmake_and_then_a_script_become_the_build(project):
    steps = """
        cmake -B llvm-build llvm -DLLVM_ENABLE_PROJECTS=mlir && ninja -C llvm-build
        mkdir out && cd out
        cmake .. -DMLIR_DIR=/opt/llvm/lib/cmake/mlir -DCMAKE_C_COMPILER=gcc-9 -DZ3=/opt/z3
        (cd .. && cmake --build out -j$(nproc))
        ctest
        python3 ../pack.py --from "$PWD" --out-dir wheels
        """
    text = "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n    - run: |"
    files = {"pyproject.toml": PURE, "CMakeLists.txt": MLIR, "pack.py": "run(['bdist_wheel'])"}
    drafted = Drafted(project, {**files, WORKFLOW: text + steps})
    assert drafted.table["build"] == {
        "before": [
            "mkdir out",
            "cmake -E chdir out cmake .. -DMLIR_DIR={llvm}/lib/cmake/mlir",
            "cmake --build out",
        ],
        "command": "cmake -E chdir out python ../pack.py --from {source}/out --out-dir wheels",
        "output": "out/wheels",
        "requires": ["wheel", "setuptools"],
    }
    assert "-DZ3=/opt/z3" in drafted.comments
    assert "ctest" in drafted.comments


def test_a_script_that_builds_and_packs_needs_no_workflow(project):
    script = 'cmake -B b -DMLIR_DIR="${MLIR_DIR:-../mlir}"\ncmake --build b\npython -m build -nw'
    cmake = MLIR + "find_package(nanobind 2.5 CONFIG)\nnanobind_add_module(_c a.cpp)"
    files = {"pyproject.toml": PURE, "CMakeLists.txt": cmake, "ci/make_wheel.sh": script}
    assert Drafted(project, files).table["build"] == {
        "command": "bash ci/make_wheel.sh",
        "requires": ["nanobind>=2.5,<3", "wheel", "build"],
        "env": {"MLIR_DIR": "{llvm}/lib/cmake/mlir"},
    }


def test_a_library_that_is_copied_in_is_not_passed_over(project):
    steps = [
        "{run: git clone -b llvmorg-20.1.8 https://example.invalid/llvm/llvm-project}",
        "{run: cmake llvm-project/llvm -B b -DLLVM_ENABLE_PROJECTS=clang && cmake --build b}",
        "{run: cp b/lib/libclang.so cc/}",
    ]
    drafted = Drafted(project, {"pyproject.toml": PURE, WORKFLOW: workflow("push", *steps, BUILD)})
    assert drafted.table["build"]["before"] == ["cp b/lib/libclang.so cc/"]
    assert '# release = "20.1.8"' in drafted.text


def test_a_module_is_shipped_with_its_package_where_there_is_no_backend(project):
    cmake = """
        nanobind_add_module(core a.cpp)
        set_target_properties(core PROPERTIES OUTPUT_NAME _core
          LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/py/my_cc")
        """
    files = {"pyproject.toml": METADATA, "CMakeLists.txt": cmake, "my_cc/__init__.py": ""}
    added = Drafted(project, files).table["build"]["add"]
    assert added == {"build/py/my_cc/_core*.so": "my_cc", "my_cc": "."}


def test_each_step_that_is_left_is_an_open_check_until_it_is_deleted(project):
    steps = ["{uses: actions/checkout@v4}", "{name: Tools, run: apt-get install -y cmake flex}"]
    steps += ["{name: Sign, uses: some/signer@v1}", BUILD, UPLOAD]
    Drafted(project, {WORKFLOW: workflow("release", *steps)})
    left = [check for check in open_checks.in_project(project.root) if "not carried" in check]
    assert [check.rpartition(": ")[2] for check in left] == ["install flex", "some/signer"]
    project.edit("pyproject.toml", '# Check: not carried over, of "Tools"', "# Done")
    assert "flex" not in str(open_checks.in_project(project.root))


def test_a_stock_release_with_no_shipped_lock_is_offered_from_conda_forge(project):
    drafted = Drafted(project, {"CMakeLists.txt": MLIR, "llvm-version.txt": "llvmorg-18.1.8"})
    assert '# prebuilt = { conda = "18.1.8" }' in drafted.text
    # clang makes a smaller LLVM from source, but is not the compiler of conda-forge's.
    assert '# compiler = "clang"' in drafted.text
    assert "compiler" not in drafted.table


def test_a_pin_that_cannot_be_followed_is_not_copied(project):
    script = f"LLVM_COMMIT={COMMIT}\nOLD_LLVM_COMMIT={'b' * 40}"
    drafted = Drafted(project, {"CMakeLists.txt": MLIR, "deps.sh": script})
    assert "llvm" not in drafted.table
    assert "cannot be followed" in drafted.comments


def test_experimental_backends_are_kept(project):
    script = "git checkout llvmorg-21.1.8\ncmake llvm -DLLVM_TARGETS_TO_BUILD=X86"
    script += " -DLLVM_EXPERIMENTAL_TARGETS_TO_BUILD={}"
    table = Drafted(project, {"CMakeLists.txt": MLIR, "llvm.sh": script.format("SPIRV")}).table
    assert table["shrink"] == {"targets": ["X86", "SPIRV"]}
    table = Drafted(project, {"llvm.sh": script.format("M68k")}).table
    assert table["llvm"]["targets"] == ["X86"]
    assert table["llvm"]["cmake"] == {"LLVM_EXPERIMENTAL_TARGETS_TO_BUILD": "M68k"}


def test_what_the_build_links_is_in_the_llvm_that_is_planned(project):
    cmake = f"""{MLIR}target_link_libraries(a LLVMNVPTXCodeGen)
        add_subdirectory(third_party/${{BACKEND}})"""
    files = {"CMakeLists.txt": cmake, "third_party/gpu/CMakeLists.txt": "find_package(LLD)"}
    llvm = Drafted(project, {**files, "llvm-hash.txt": COMMIT}).table["llvm"]
    assert llvm["targets"] == ["host", "NVPTX"]
    assert llvm["projects"] == ["lld", "mlir"]
