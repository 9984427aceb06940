"""What `init` carries over from a project's cibuildwheel table and its workflows."""

import textwrap

import pytest
from support.drafts import HEAD, MLIR, WORKFLOW, Drafted, stock
from twine.utils import DEFAULT_REPOSITORY


def test_cibuildwheels_table(project):
    table = """
        [tool.pytest.ini_options]
        [tool.cibuildwheel]
        build = ["cp3{8,9,12,13}-*", "cp314t-*"]
        skip = ["cp313-*", "*musl*"]
        before-all = "yum install x"
        config-settings = "cmake.verbose=true"
        environment = { FAST = "{1}", DATA = "/opt/data", PATH = "/x:$PATH" }
        test-requires = "pytest>=8 numpy -r {project}/more.txt"
        test-groups = ["test"]
        before-test = "pip install a -i https://example.org/a"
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
    assert smoke.groups == ("test",)
    assert drafted.settings(python="3.9").smoke.run == ()
    for doubt in ("yum install x", "pip install a -i", 'DATA = "/opt/data"', "Python 3.8"):
        assert doubt in drafted.comments


@pytest.mark.parametrize(
    ("setting", "doubt"),
    [
        ('test-command = "pytest {project}"', "outside the checkout"),
        ('test-command = "python a.py | grep ok"', "no shell"),
        ('environment = { "A B\\nskip = true" = "1" }', "wheelyard would refuse this"),
        ('environment = { A = "/x\\nskip = true" }', "belongs to the machine"),
    ],
)
def test_what_cannot_be_carried_over_is_only_a_comment(project, setting, doubt):
    drafted = Drafted(project, {"pyproject.toml": f"{HEAD}[tool.cibuildwheel]\n{setting}"})
    assert set(drafted.table) == {"pythons", "publish"}
    assert doubt in drafted.comments


def test_a_test_command_gets_its_variables(project):
    table = '[tool.cibuildwheel]\ntest-command = "FAST=1 pytest --pyargs cc"'
    smoke = Drafted(project, {"pyproject.toml": HEAD + table}).settings().smoke
    assert smoke.run == ("pytest --pyargs cc",)
    assert smoke.env == {"FAST": "1"}


def test_a_namespace_package_is_not_what_gets_imported(project):
    table = '[tool.scikit-build]\nwheel = {packages = ["python/space"], exclude = ["space/cc"]}'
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
              - {uses: softprops/action-gh-release@v2, with: {files: "dist/*"}}
        """
    script = "cmake -B out -DUSE_CUDA=/usr/local/cuda\ncmake --build out --target core my_cuda"
    cmake = 'option(USE_LLVM "" OFF)\noption(USE_CUDA "" OFF)\nfind_package(LLVM)'
    drafted = Drafted(
        project, {WORKFLOW: workflow, "ci/sidecar.sh": script, "CMakeLists.txt": cmake}
    )
    platforms = ["linux-x86_64", "linux-aarch64", "macos-arm64", "windows-arm64"]
    assert drafted.table["platforms"] == platforms
    assert drafted.table["pythons"] == ["3.11"]
    assert drafted.table["tag-prefix"] == "cc-"
    assert drafted.table["llvm"] == stock("22.1.2", projects=[])
    assert drafted.table["cuda"] == {
        "version": "12.9",
        "sidecar": "my_cuda",
        "runtime": "exclude",
        "cmake": {"USE_CUDA": "{cuda}"},
    }
    assert drafted.table["publish"] == {"to": ["github"], "sdist": True}
    use_llvm = {"USE_LLVM": "{llvm}/bin/llvm-config --link-static"}
    assert drafted.settings("linux-aarch64").build.cmake == {**use_llvm, "EXTRA": "{sidecar}"}
    assert drafted.settings("macos-arm64").build.cmake == {**use_llvm, "USE_METAL": "ON"}
    assert drafted.settings("macos-arm64").cuda is drafted.settings("windows-arm64").cuda is None
    assert not drafted.settings().build.env
    assert not drafted.settings().repair.exclude
    for doubt in ('version = "12.8"', 'release = "22.1.0"', "works out KEY"):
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
    assert drafted.table["build"]["env"] == {"RTTI": "ON", "MLIR_INSTALL_PATH": "{llvm}"}
    for doubt in ("by ENABLE_RTTI", "pip download mlir", "python -c import cc"):
        assert doubt in drafted.comments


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


@pytest.mark.parametrize(
    ("url", "destination"),
    [
        (DEFAULT_REPOSITORY, "pypi"),
        (DEFAULT_REPOSITORY.rstrip("/"), "pypi"),
        ("https://pypi.example.invalid/", "https://pypi.example.invalid/"),
    ],
)
def test_an_upload_to_pypis_own_url_is_named_pypi(project, url, destination):
    workflow = f"""
        on: push
        jobs:
          wheels:
            runs-on: ubuntu-latest
            steps:
              - run: pip wheel . -w out && twine upload --repository-url {url} out/*
        """
    drafted = Drafted(project, {WORKFLOW: textwrap.dedent(workflow)})
    assert list(drafted.settings().publish.to) == [destination]


def matrix_workflow(axes):
    return f"""
        jobs:
          wheels:
            runs-on: ubuntu-latest
            strategy: {{matrix: {{{axes}}}}}
            steps: [{{run: python -m build -w}}]
        """


@pytest.mark.parametrize(
    "axis",
    [
        "python-version: [python310, python312]",
        "python: [310, 312]",
        "py: [py3.10, Python3_12]",
        "interpreter: [python3.10, cpython-312]",
    ],
)
def test_each_spelling_of_a_python_is_read(project, axis):
    table = Drafted(project, {WORKFLOW: matrix_workflow(axis)}).table
    assert table["pythons"] == ["3.10", "3.12"]
    assert "variants" not in table


def drafted_with_environment(project, environment):
    table = f"[tool.cibuildwheel]\nenvironment = '''{environment}'''"
    return Drafted(project, {"pyproject.toml": HEAD + table, "CMakeLists.txt": MLIR})


def test_an_unknown_llvm_folder_is_cmakes_in_a_define_and_the_prefix_in_the_environment(project):
    environment = 'CMAKE_ARGS="-DMLIR_DIR=$(where) -DLLVM_DIR=$THERE" LLVM_DIR=$(where)'
    build = drafted_with_environment(project, environment).table["build"]
    assert build["cmake"] == {
        "MLIR_DIR": "{llvm}/lib/cmake/mlir",
        "LLVM_DIR": "{llvm}/lib/cmake/llvm",
    }
    assert build["env"] == {"LLVM_DIR": "{llvm}"}


def test_only_its_own_tail_places_an_unknown_value_in_llvm(project):
    environment = "MLIR_DIR=$(where)/lib/cmake/mlir OLD_LIBLLVM=$(other)"
    drafted = drafted_with_environment(project, environment)
    assert drafted.table["build"]["env"] == {"MLIR_DIR": "{llvm}/lib/cmake/mlir"}
    assert "works out OLD_LIBLLVM" in drafted.comments


def drafted_with_scikit_build(project, setting):
    table = f"[tool.scikit-build]\n{setting}"
    return Drafted(project, {"pyproject.toml": HEAD + table, "CMakeLists.txt": MLIR})


def test_cmake_arguments_for_any_machine_stay(project):
    setting = 'cmake.args = ["-GNinja", "-DCMAKE_INSTALL_RPATH=$ORIGIN/lib:/usr/lib"]'
    assert "wheelyard.build" not in drafted_with_scikit_build(project, setting).text


@pytest.mark.parametrize(
    "setting", ['cmake.args = ["-DMLIR_DIR=/my/mlir"]', 'cmake.define.CMAKE_C_COMPILER = "gcc-9"']
)
def test_cmake_arguments_for_one_machine_are_a_comment(project, setting):
    assert "a folder of one machine" in drafted_with_scikit_build(project, setting).comments
