"""The table that `init` drafts, for each shape of release."""

import textwrap
import tomllib

import pytest
from support.project import REPOSITORY, Project

from wheelyard._config import load, matrix
from wheelyard._init import init, survey
from wheelyard._llvm.known_builds import RELEASE_COMMITS
from wheelyard._util import platforms
from wheelyard._util.context import open_context
from wheelyard._util.errors import UsageError

METADATA = '[project]\nname = "my-cc"\nversion = "1.0"\ndependencies = ["big-ffi", "z3-solver"]\n'
HEAD = f'[build-system]\nbuild-backend = "scikit_build_core.build"\n{METADATA}'
COMMIT = "a" * 40
MLIR = "find_package(MLIR REQUIRED CONFIG)\n"
WORKFLOW = ".github/workflows/release.yml"
PATCH = "--- a/mlir/lib/a.cpp\n+++ b/mlir/lib/a.cpp\n"


class Drafted:
    """The draft as wheelyard reads it back from its text."""

    def __init__(self, project, files, package=None):
        for name, text in {"pyproject.toml": HEAD, **files}.items():
            project.write(name, text)
        with open_context(project.root) as context:
            self.text = survey.survey(context, package).text()
        self.table = tomllib.loads(self.text)["tool"]["wheelyard"]
        file = project.root / "pyproject.toml"
        file.write_text(f"{file.read_text()}\n{self.text}")
        self.config = load.load(project.root)
        self.targets = matrix.whole(self.config, [platforms.host()])
        self.comments = " ".join(line[2:] for line in self.text.splitlines() if line[:1] == "#")

    def settings(self, platform="linux-x86_64", variant="", python=""):
        return self.config.settings(platform, variant, python)


def stock(release, **more):
    return {"release": release, "prebuilt": {"conda": release}, **more}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"CMakeLists.txt": MLIR}, stock("21.1.8")),
        ({"CMakeLists.txt": "find_package(MLIR 20 CONFIG)"}, stock("20.1.8")),
        (
            {"ffi/CMakeLists.txt": "find_package(LLVM)\nset(MY_SUPPORTED_LLVM_VERSION 21)"},
            stock("21.1.8", projects=[]),
        ),
        ({"CMakeLists.txt": MLIR, "cmake/llvm-version.txt": "llvmorg-19.1.7"}, stock("19.1.7")),
        ({"cmake/llvm-hash.txt": f"\ufeff{COMMIT}\r\n"}, {"commit-from": "cmake/llvm-hash.txt"}),
        (
            {"vendor/llvm-info.json": f'{{"llvm_hash": "{COMMIT}"}} {"b" * 40}'},
            {"commit": COMMIT},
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
            {"commit-from": "deps.sh", "repository": "https://example.org/a/llvm-project"},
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
        "patches": ["patches/z.patch", "patches/a.patch"],
        "projects": ["lld", "mlir"],
        "targets": ["host", "NVPTX"],
        "assertions": True,
    }
    assert "patches/old.patch" in drafted.comments
    assert 'release = "20.1.8"  # build_llvm.sh' in drafted.text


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
    assert drafted.table["llvm"] == {"commit-from": "third_party/llvm"}
    assert drafted.settings().llvm.commit == pin
    assert drafted.table["cuda"] == {"version": "13.0"}
    assert drafted.table["repair"] == {"lazy": ["libcuda.so.1"]}
    assert "third_party/absent" in drafted.comments


def test_a_package_that_does_not_exist_is_refused(project):
    with pytest.raises(UsageError, match=r"It has: \., tools"):
        Drafted(project, {"tools/setup.py": ""}, package="../tools")


def test_cibuildwheels_table(project):
    table = """
        [tool.pytest.ini_options]
        [tool.cibuildwheel]
        build = ["cp3{8,9,12,13}-*", "cp314t-*"]
        skip = ["cp313-*", "*musl*"]
        before-all = "yum install x"
        config-settings = "cmake.verbose=true"
        environment = { FAST = "{1}", DATA = "/opt/data", PATH = "/x:$PATH" }
        test-requires = "pytest>=8 numpy"
        test-groups = ["test"]
        before-test = "pip install -r {project}/more.txt && pip install a -i https://example.org/a"
        test-command = "cd {project}/tests && pytest unit -k 'not slow'"
        test-skip = "cp39-*"
        [tool.cibuildwheel.linux]
        repair-wheel-command = '''auditwheel repair --exclude libffi_x.so --exclude 'libz3.so*' \\
          --exclude=libbig_ffi.so --exclude libcuda.so.1 -w {dest_dir} {wheel}'''
        """
    files = {"tests/unit/test_a.py": "", "tests/conftest.py": "", "more.txt": ""}
    drafted = Drafted(project, {"pyproject.toml": HEAD + textwrap.dedent(table), **files})
    assert drafted.table["pythons"] == ["3.9", "3.12", "3.14t"]
    assert drafted.table["build"] == {
        "env": {"FAST": "{{1}}"},
        "config-settings": {"cmake.verbose": "true"},
    }
    assert drafted.table["repair"] == {
        "exclude": ["libffi_x.so"],
        "provided-by": {"z3-solver": ["libz3.so*"], "big-ffi": ["libbig_ffi.so"]},
    }
    smoke = drafted.settings(python="3.12").smoke
    assert smoke.run == ("pytest tests/unit -k 'not slow'",)
    assert smoke.files == ("tests/unit", "tests/conftest.py", "pyproject.toml")
    assert smoke.requires == ("pytest>=8", "numpy")
    assert smoke.requirements_files == ("more.txt",)
    assert smoke.before == ("pip install a -i https://example.org/a",)
    assert smoke.groups == ("test",)
    assert drafted.settings(python="3.9").smoke.run == ()
    for doubt in ("before-all", 'DATA = "/opt/data"', "Python 3.8"):
        assert doubt in drafted.comments


@pytest.mark.parametrize(
    ("setting", "doubt"),
    [
        ('test-command = "pytest {project}"', "outside the checkout"),
        ('test-command = "python a.py | grep ok"', "no shell"),
        ('test-command = "python -m a"\ntest-skip = "*"', "skips its tests"),
        ('environment = { "A B\\nskip = true" = "1" }', "wheelyard would refuse this"),
        ('environment = { A = "/x\\nskip = true" }', "belongs to the machine"),
    ],
)
def test_what_cannot_be_carried_over_is_only_a_comment(project, setting, doubt):
    drafted = Drafted(project, {"pyproject.toml": f"{HEAD}[tool.cibuildwheel]\n{setting}"})
    assert set(drafted.table) == {"pythons", "publish"}
    assert doubt in drafted.comments


def test_a_test_command_gets_its_variables_and_pytest(project):
    table = '[tool.cibuildwheel]\ntest-command = "FAST=1 pytest --pyargs cc"'
    smoke = Drafted(project, {"pyproject.toml": HEAD + table}).settings().smoke
    assert smoke.run == ("pytest --pyargs cc",)
    assert smoke.env == {"FAST": "1"}
    assert smoke.requires == ("pytest",)


def test_a_namespace_package_is_not_what_gets_imported(project):
    table = '[tool.scikit-build]\nwheel.packages = ["python/space"]'
    files = {"pyproject.toml": HEAD + table, "python/space/cc/__init__.py": ""}
    assert "import" not in Drafted(project, files).table


def test_a_release_with_a_sidecar_and_switches_for_each_platform(project):
    workflow = """
        on: {push: {tags: ["cc-v*"]}}
        jobs:
          sidecar:
            container: example.org/manylinux_2_28_cuda12_8
            steps: [{run: bash ci/sidecar.sh}]
          wheels:
            runs-on: ${{ matrix.os }}
            strategy:
              matrix:
                include:
                  - {os: ubuntu-latest, more: -DEXTRA=/project/out/libmy_cuda.so}
                  - {os: ubuntu-24.04-arm, more: -DEXTRA=/project/out/libmy_cuda.so}
                  - {os: macos-14, more: -DUSE_METAL=ON}
                  - {os: windows-11-arm}
            steps:
              - run: conda create -p /opt/llvm llvmdev=22.1.0
              - uses: pypa/cibuildwheel@v3
                env:
                  CIBW_BUILD: cp311-*
                  CIBW_ENVIRONMENT: >-
                    CMAKE_ARGS="-DUSE_LLVM='/opt/llvm/bin/llvm-config --link-static'
                    ${{ matrix.more }}" KEY=${{ secrets.KEY }}
                  CIBW_REPAIR_WHEEL_COMMAND_LINUX: >-
                    auditwheel repair --exclude libmy_cuda.so --exclude 'libcudart.so.*' {wheel}
              - run: python -m build --sdist
              - uses: softprops/action-gh-release@v2
        """
    script = "cmake -B out -DUSE_CUDA=/usr/local/cuda\ncmake --build out --target core my_cuda"
    cmake = 'option(USE_LLVM "" OFF)\noption(USE_CUDA "" OFF)\nfind_package(LLVM)'
    drafted = Drafted(
        project, {WORKFLOW: workflow, "ci/sidecar.sh": script, "CMakeLists.txt": cmake}
    )
    assert drafted.table["platforms"] == ["linux-x86_64", "linux-aarch64", "macos-arm64"]
    assert drafted.table["pythons"] == ["3.11"]
    assert drafted.table["tag-prefix"] == "cc-"
    assert drafted.table["llvm"] == stock("22.1.2", projects=[])
    assert drafted.table["cuda"] == {
        "version": "12.9",
        "sidecar": "my_cuda",
        "runtime": "exclude",
        "cmake": {"USE_CUDA": "{cuda}"},
    }
    assert drafted.table["publish"] == {"to": ["github"], "sdist": True, "require-listing": True}
    use_llvm = {"USE_LLVM": "{llvm}/bin/llvm-config --link-static"}
    assert drafted.settings("linux-aarch64").build.cmake == {**use_llvm, "EXTRA": "{sidecar}"}
    assert drafted.settings("macos-arm64").build.cmake == {**use_llvm, "USE_METAL": "ON"}
    assert drafted.settings("macos-arm64").cuda is None
    assert not drafted.settings().build.env
    assert not drafted.settings().repair.exclude
    for doubt in ("windows-aarch64", 'version = "12.8"', 'release = "22.1.0"', "works out KEY"):
        assert doubt in drafted.comments


def test_a_release_with_variants_from_a_package_among_others(project):
    workflow = """
        jobs:
          wheels:
            runs-on: ubuntu-latest
            strategy: {matrix: {python: ["3.11", "3.13"], ENABLE_RTTI: [ON, OFF]}}
            steps:
              - run: |
                  pip install -r requirements.txt auditwheel
                  pip download mlir==$VERSION -f https://example.org/wheels
                  export RTTI=${{ matrix.ENABLE_RTTI }} UNREAD=1 MLIR_INSTALL_PATH=$PWD/mlir
                  cd wheel && pip wheel . -w out --no-build-isolation
                  pip install out/*.whl pytest
                  python -c "import cc"
                  twine upload out/*
        """
    setup = 'setup(name="cc", a=getenv("RTTI"), b=getenv("MLIR_INSTALL_PATH"))'
    files = {"pyproject.toml": "", "a/setup.py": "", "wheel/setup.py": setup, WORKFLOW: workflow}
    files[".github/workflows/ci.yml"] = workflow.replace("3.11", "3.10").replace("twine", "ls")
    drafted = Drafted(project, {**files, "CMakeLists.txt": MLIR, "requirements.txt": "lit  # x"})
    assert drafted.table["package"] == "wheel"
    assert drafted.table["pythons"] == ["3.11", "3.13"]
    assert drafted.table["build"]["requires"] == ["lit"]
    assert drafted.table["smoke"] == {"run": ["python -c 'import cc'"], "requires": ["pytest"]}
    with_rtti, without = (target.settings for target in drafted.targets)
    assert with_rtti.build.env == {"RTTI": "ON", "MLIR_INSTALL_PATH": "{llvm}"}
    assert with_rtti.llvm.rtti is True
    assert without.build.env["RTTI"] == "OFF"
    assert without.llvm.rtti is False
    assert without.llvm.prebuilt is None
    assert without.name == "cc-no-rtti"
    assert "takes LLVM from mlir" in drafted.comments


SWITCHED = """
    option(MY_USE_LLVM "" OFF)
    option(MY_USE_CUDA "" OFF)
    find_package(LLVM)
    find_package(CUDAToolkit)
    """


def test_switches_are_turned_on_where_there_is_no_release_to_go_by(project):
    table = Drafted(project, {"CMakeLists.txt": SWITCHED}).table
    assert table["build"]["cmake"] == {"MY_USE_LLVM": "ON", "MY_USE_CUDA": "ON"}


def test_what_the_release_leaves_off_stays_off(project):
    workflow = "jobs: {a: {runs-on: ubuntu-latest, steps: [{run: uv build --wheel}]}}"
    drafted = Drafted(project, {"CMakeLists.txt": SWITCHED, WORKFLOW: workflow})
    assert not {"llvm", "cuda", "build"} & set(drafted.table)
    assert "leaves MY_USE_LLVM off" in drafted.comments


def test_a_variant_for_each_cuda_leaves_macos_without(project):
    workflow = """
        jobs:
          wheels:
            runs-on: ${{ matrix.os }}
            strategy: {matrix: {os: [macos-14, ubuntu-latest], cuda: ["12.9", "13.0"]}}
            steps: [{run: python -m build -w}]
        """
    drafted = Drafted(project, {"a.cu": "", WORKFLOW: workflow})
    assert drafted.table["variants"] == ["cuda129", "cuda130"]
    assert drafted.settings("linux-x86_64", "cuda129").cuda.version == "12.9"
    assert drafted.settings("linux-x86_64", "cuda130").cuda.version == "13.0"
    assert drafted.settings("macos-arm64", "cuda130").cuda is None


def test_nothing_is_written_for_a_project_that_allows_no_usable_python(project, context):
    file = project.write("pyproject.toml", f'{HEAD}requires-python = "<3.8"')
    before = file.read_bytes()
    with pytest.raises(UsageError, match="requires-python"):
        init.run(context, None, set())
    assert file.read_bytes() == before
    assert not (project.root / "noxfile.py").exists()


def test_cuda_behind_an_option_that_is_off(project):
    cmake = 'option(GPU "" OFF)\nif(B AND GPU)\nif(A)\nendif()\nfind_package(CUDAToolkit)\nendif()'
    assert "cuda" not in Drafted(project, {"CMakeLists.txt": cmake}).table
    assert "cuda" in Drafted(project, {"CMakeLists.txt": cmake.replace("OFF", "ON")}).table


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
            {"build/cc/cc": ".data/scripts"},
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
