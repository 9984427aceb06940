"""What the smoke test reads from the project, and from the loader's trace."""

import dataclasses
import sys

import pytest
from support.audit import HostCompiler
from support.project import Project, run
from support.wheels import make_wheel

from wheelyard._config import load, matrix
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._smoke import project_files, requirements, smoke_test, standalone
from wheelyard._systems import platforms
from wheelyard._systems.linux.smoke import loader_trace


def target_of(project):
    (target,) = matrix.targets(load.load(project.root), (), ())
    return target


def inputs_of(project):
    target = target_of(project)
    return smoke_test.inputs(target, target.settings)


@pytest.mark.parametrize("is_repository", [True, False])
def test_an_ignored_file_counts_only_if_it_is_named(project, is_repository):
    project.package('smoke.files = ["tests", "generated", "local.log"]')
    project.write(".gitignore", "*.log\ngenerated/\n")
    for name in ("tests/deep/test_it.py", "generated/data.bin", "local.log"):
        project.write(name, name)
    if is_repository:
        project.commit()
    before = inputs_of(project)
    assert list(before["files"]) == ["generated/data.bin", "local.log", "tests/deep/test_it.py"]
    project.write("tests/deep/run.log", "only on this machine")
    assert inputs_of(project) == before
    project.write("tests/test_new.py", "")
    assert "tests/test_new.py" in inputs_of(project)["files"]


def test_a_files_mode_is_in_the_key_and_all_machines_agree(project, tmp_path):
    project.package('smoke.files = ["run.sh"]')
    script = project.write("run.sh", "#!/bin/sh\n")
    script.chmod(0o755)
    project.commit()
    executable = inputs_of(project)
    script.chmod(0o644)
    assert inputs_of(project) != executable

    project.git("config", "core.fileMode", "false")  # As on Windows, where only git knows it.
    assert inputs_of(project) == executable
    project_files.copy(project.root, ["run.sh"], tmp_path / "work")
    run(tmp_path / "work/run.sh")


def test_a_mode_means_nothing_to_a_windows_wheel(project):
    script = project.package('smoke.files = ["run.bat"]').write("run.bat", "")
    target = dataclasses.replace(target_of(project), platform=platforms.named("windows-x86_64"))
    before = smoke_test.inputs(target, target.settings)
    script.chmod(0o755)  # Python reports this mode for a .bat file there.
    assert smoke_test.inputs(target, target.settings) == before


def test_a_nested_repository_gives_its_files_and_not_its_history(project):
    project.package('smoke.files = ["tests"]').commit()
    nested = Project(project.root / "tests/suite")
    nested.write("case.mlir", "")
    nested.commit()
    assert list(inputs_of(project)["files"]) == ["tests/suite/case.mlir"]


def test_the_key_holds_groups_and_included_requirements_files(project):
    table = """
        smoke = { groups = ["Wheel_Tests"], requirements-files = ["ci/test.txt"] }
        [dependency-groups]
        wheel-tests = ["pytest", { include-group = "base" }]
        base = ["numpy>=2"]
        docs = ["sphinx"]
        """
    project.package(table)
    # As PowerShell saves it.
    text = "-r ../base.txt  # Shared.\r\nlit \\\r\n>=18\r\n"
    project.write("ci/test.txt", "").write_bytes(text.encode("utf-8-sig"))
    project.write("base.txt", "--requirement=ci/test.txt\nfilecheck\n")
    before = inputs_of(project)
    assert before["groups"] == ["pytest", "numpy>=2"]
    assert before["requirements"]["ci/test.txt"] == ["-r ../base.txt", "lit  >=18"]
    project.edit("pyproject.toml", "sphinx", "mkdocs")
    assert inputs_of(project) == before
    project.edit("base.txt", "filecheck", "filecheck<1")
    assert inputs_of(project) != before


@pytest.mark.parametrize(
    ("table", "clue"),
    [
        ('smoke.groups = "tests"\n[dependency-groups]\ntest = []', "choose from test"),
        ('smoke.groups = "a"', "add a [dependency-groups] table"),
        ('smoke.groups = "a"\n[dependency-groups]\na = [{include-group = "a"}]', "includes itself"),
        ('smoke.groups = "a"\n[dependency-groups]\na = [{include-group = "b"}]', "'b'"),
        ('smoke.groups = "a"\n[dependency-groups]\na = ["not valid!"]', "needs correcting"),
        ('smoke.groups = "a"\n[dependency-groups]\na = "pytest"', "needs correcting"),
        ('smoke.requirements-files = "gone.txt"', "there is no"),
        ('smoke.files = "gone"', "there is no"),
        ('smoke.before = "cd tests && make"', "smoke.before"),
    ],
)
def test_a_wrong_setting_is_refused_before_the_build(project, table, clue):
    with pytest.raises(UsageError) as caught:
        smoke_test.check_settings(target_of(project.package(table)))
    assert clue in str(caught.value)


@pytest.mark.parametrize("line", ["-e .", ".[test]", "./helper", "vendor/a-1-py3-none-any.whl"])
def test_a_requirements_file_cannot_install_from_the_checkout(project, line):
    project.write("test.txt", f"a @ https://example.invalid/a.whl\n--index-url=x/y\n{line}\n")
    with pytest.raises(UsageError) as caught:
        requirements.read_files(project.root, ["test.txt"])
    assert f"installs `{line}`" in str(caught.value)


@pytest.mark.parametrize(
    ("tag", "metadata", "pythons", "clue"),
    [
        ("py3-none-win_amd64", "", [], "cannot run on linux"),
        ("py3-none-musllinux_1_2_x86_64", "", [], "cannot run on linux"),
        ("cp38-cp38-manylinux_2_28_x86_64", "", [], "admits no Python"),
        ("cp312-cp312-manylinux_2_28_x86_64", "", ["3.11"], "None of these wheels runs on"),
        ("py3-none-any", "Requires-Python: new\n", [], "not a version range"),
    ],
)
def test_a_wheel_that_cannot_be_tested_here(context, project, tag, metadata, pythons, clue):
    wheel = make_wheel(project.root, {}, tag, metadata=metadata)
    with pytest.raises(WheelyardError, match=clue):
        standalone.run(context, load.check(project.root, {}), [wheel], pythons, "")


@pytest.mark.parametrize(
    ("failure", "outsiders"),
    [("library", []), ("symbol", []), (None, ["libvendor.so.1"])],
)
def test_a_dlopen_that_fails_is_no_load(tmp_path, needs, failure, outsiders):
    inside, outside, traces = (tmp_path / name for name in ("inside", "outside", "traces"))
    for folder in (inside, outside, traces):
        folder.mkdir()
    vendor = HostCompiler(outside, needs)
    vendor.library("libvendor.so.1", "int vendor;", "-nostdlib")
    compiler = HostCompiler(inside, needs)
    compiler.library("libcore.so", "int core;", "-nostdlib")
    flags = ("-nostdlib", f"-L{outside}", "-l:libvendor.so.1", f"-Wl,-rpath,{outside}")
    compiler.library("libside.so", "extern int vendor; int *use = &vendor;", *flags)
    if failure == "library":
        (outside / "libvendor.so.1").unlink()
    elif failure == "symbol":
        vendor.library("libvendor.so.1", "int other;", "-nostdlib")
    code = (
        "import contextlib, ctypes\n"
        f"with contextlib.suppress(OSError): ctypes.CDLL('{inside}/libside.so')\n"
        f"ctypes.CDLL('{inside}/libcore.so')"
    )
    run(sys.executable, "-S", "-c", code, env=loader_trace.variables(traces))
    found = loader_trace.outsiders(loader_trace.read(traces), inside, list(inside.glob("*.so")))
    assert [outsider.path for outsider in found] == [str(outside / name) for name in outsiders]


@pytest.mark.parametrize(("folder", "outsiders"), [("inside", 0), ("outside", 2)])
def test_a_need_is_met_by_the_soname_of_a_preloaded_library(tmp_path, needs, folder, outsiders):
    for name in ("inside", "outside", "traces"):
        (tmp_path / name).mkdir()
    flags = ("-nostdlib", "-Wl,-soname,libprover.so.4")
    HostCompiler(tmp_path / folder, needs).library("libprover.so", "int prover;", *flags)
    prover = tmp_path / folder / "libprover.so"
    HostCompiler(tmp_path / "inside", needs).library("libcore.so", "int core;", "-nostdlib", prover)
    core = tmp_path / "inside/libcore.so"
    code = f"import ctypes; ctypes.CDLL('{prover}'); ctypes.CDLL('{core}')"
    run(sys.executable, "-S", "-c", code, env=loader_trace.variables(tmp_path / "traces"))
    processes = loader_trace.read(tmp_path / "traces")
    assert len(list(loader_trace.outsiders(processes, core.parent, [core]))) == outsiders
