"""The parts of a source build that need no compiler."""

import pytest

from wheelyard._config import load
from wheelyard._config.tables.llvm import Llvm
from wheelyard._core.errors import UsageError
from wheelyard._llvm import bindings, budget, finish, jobs, patches, python_package, recipe
from wheelyard._systems import platforms

PIN = "a" * 40


def recipe_for(project, settings, platform="linux-x86_64"):
    project.configure(f'[tool.wheelyard.llvm]\ncommit = "{PIN}"\n{settings}')
    return recipe.make(load.load(project.root).base.llvm, platforms.named(platform), project.root)


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ('linkage = "split"\ncmake.LLVM_LINK_LLVM_DYLIB = true', "cannot go with linkage"),
        ("rtti = false\ncmake.LLVM_ENABLE_EH = true", "needs RTTI"),
        ("projects = []\npython-bindings = true", 'Add "mlir"'),
        ('projects = ["flang"]', "flang needs clang"),
        ('projects = ["mlri"]', "The nearest is mlir"),
        ("cmake.BUILD_SHARED_LIBS = true", "Set `linkage`"),
        ('linkage = "shared"\ncomponents = ["MLIRIR"]', "none can be left out"),
        ('components = "auto"\npython-package = true', "links all of MLIR"),
        ('cmake.CMAKE_CXX_COMPILER = "g++"', "belongs to the locked toolchain"),
        ("cmake.LLVM_ENABLE_PIC = false", "must stay on"),
        ("in-tree = true", "needs source-dir"),
        ('in-tree = true\nsource-dir = "llvm"\nrtti = false', "cannot have rtti"),
        ('patches = ["gone.patch"]', "there is no file"),
    ],
)
def test_a_forbidden_combination_is_refused(project, setting, expected):
    with pytest.raises(UsageError, match=expected):
        recipe_for(project, setting)


def test_jobs_fit_the_memory():
    assert jobs.fit(64, 16 * 10**9, debug=False) == (10, 4)
    assert jobs.fit(8, 32 * 10**9, debug=True) == (8, 2)
    assert jobs.fit(8, 10**9, debug=False) == (1, 1)


@pytest.mark.parametrize(
    ("settings", "platform", "expected"),
    [
        ("", "linux-x86_64", {}),
        ("", "windows-x86_64", {"LLVM_ENABLE_DIA_SDK": "OFF"}),
        ("cmake.LLVM_ENABLE_DIA_SDK = true", "windows-x86_64", {}),
        ("python-bindings = true", "linux-x86_64", {"MLIR_LINK_MLIR_DYLIB": "OFF"}),
        ("python-bindings = true\ncmake.MLIR_LINK_MLIR_DYLIB = true", "linux-x86_64", {}),
        (
            'python-bindings = true\ncomponents = "auto"',
            "linux-x86_64",
            {"MLIR_LINK_MLIR_DYLIB": "OFF", "MLIR_PYTHON_STUBGEN_ENABLED": "OFF"},
        ),
    ],
)
def test_implied_options_give_way_to_the_projects_own(project, settings, platform, expected):
    plan = recipe_for(project, settings, platform)
    assert plan.implied_options() == {"CMAKE_DISABLE_PRECOMPILE_HEADERS": "ON", **expected}
    assert not expected.keys() & plan.inputs(PIN, "toolchain")["options"].keys()


def test_a_patch_for_a_file_with_crlf_keeps_its_line_ends(tmp_path):
    data = b"--- a/run.bat\n+++ b/run.bat\n@@ -1 +1 @@\n-old\r\n+new\r\n"
    (tmp_path / "mixed.patch").write_bytes(data)
    assert patches.read(tmp_path / "mixed.patch") == data


def test_the_bindings_are_built_without_caps_that_new_pythons_cannot_meet(project):
    listed = project.write(
        "requirements.txt",
        """
        # To build:
        nanobind>=2.9,<3
        pybind11<=2.13.6
        PyYAML<=6.0.1
        numpy<=2.1.2
        ml_dtypes<=0.6.0; python_version < "3.13"  # To run.
        """,
    )
    found = bindings.build_requirements(listed, ["PyBind11==2.12.0"])
    assert found == ["nanobind<3,>=2.9", "numpy", "PyBind11==2.12.0"]


def test_mlirs_package_gets_the_projects_own_nanobind():
    project_requirements = ["nanobind==2.10.2", "scikit-build-core==0.11.0"]

    def pins(*python_requires):
        settings = Llvm(commit=PIN, python_requires=python_requires)
        return python_package.pins(settings, project_requirements)

    assert pins() == ["nanobind==2.10.2"]
    assert pins("nanobind<3") == ["nanobind<3", "nanobind==2.10.2"]
    with pytest.raises(UsageError, match=r"the project is built with nanobind==2\.10\.2"):
        pins("nanobind==2.9.0")


@pytest.mark.parametrize(
    ("change", "moves"),
    [
        ({"cmake": {"CMAKE_BUILD_TYPE": "Debug"}}, True),
        ({"cmake": {"MLIR_BINDINGS_PYTHON_NB_DOMAIN": "mine"}}, True),
        ({"python_requires": ("nanobind==2.9.0",)}, True),
        ({"cmake": {"LLVM_PARALLEL_LINK_JOBS": 2}}, False),
        ({"timeout": 5}, False),
    ],
)
def test_the_key_of_mlirs_package_has_the_settings_that_shape_it(change, moves):
    before = python_package.own_inputs(Llvm(commit=PIN))
    assert (python_package.own_inputs(Llvm(commit=PIN, **change)) != before) == moves


def test_llds_headers_are_installed_where_no_component_has_them(project):
    project.write("source/lld/include/lld/Common/Driver.h", "")
    source = project.root / "source"
    finish.add_missing_files(source, project.root / "without")
    assert not (project.root / "without/include").exists()
    project.write("with/lib/cmake/lld/LLDConfig.cmake", "")
    finish.add_missing_files(source, project.root / "with")
    assert (project.root / "with/include/lld/Common/Driver.h").exists()


@pytest.mark.parametrize("text", ["5h", "0", "-1", "1.5"])
def test_a_time_budget_is_whole_seconds(monkeypatch, text):
    monkeypatch.setenv(budget.VARIABLE, text)
    with pytest.raises(UsageError, match="set it to seconds"):
        budget.Budget()
