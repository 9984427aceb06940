"""Over a matrix of configs, `plan` names the keys and the sources that the run then uses."""

import re
import shutil

import pytest
from support import llvm
from support.project import MLIR_21, Project

SIDECAR = """
[tool.wheelyard.cuda]
sidecar = "libside.so"
command = "sh -c 'echo int side\\\\; | cc -xc -shared - -o libside.so'"
"""
VARIANTS = """
variants = ["a", "b"]
[[tool.wheelyard.override]]
when.variant = "b"
version-suffix = "+b"
"""
# How a run's output words each source that a plan can name.
SOURCES = {
    "from the source": "a source build",
    "from the local cache": "the local cache",
    "from the shared cache": "the shared cache",
    "from a prebuilt": "conda-forge's|the local prefix",
}


def assert_the_run_follows_the_plan(project, *flags, source=None):
    planned = project.plan(*flags)
    output = project.call("wheels", *flags)
    after = project.plan(*flags)
    for target, built in zip(planned, after, strict=True):
        # `cached` is read from the store under each key, so the run made exactly these.
        assert [step["key"] for step in target["stages"]] == [s["key"] for s in built["stages"]]
        assert all(step["key"] and step["cached"] for step in built["stages"])
    if source:
        step = planned[0]["stages"][0]
        assert step["note"].startswith(source)
        assert re.search(rf"LLVM [\d.]+ from ({SOURCES[source]})", output)
    assert not any(target["stages"][-1]["cached"] for target in planned)


@pytest.mark.parametrize(
    ("table", "flags"),
    [
        ("", ()),
        ("", ("--nightly",)),
        ("", ("--name", "trial", "--version", "2.0")),
        ("", ("--incremental",)),
        (VARIANTS, ()),
        ('version-command = "echo 3.1"', ()),
        (SIDECAR, ()),
    ],
    ids=["plain", "nightly", "trial", "incremental", "variants", "version command", "sidecar"],
)
def test_keys(project, table, flags):
    project.plain(table).commit()
    assert_the_run_follows_the_plan(project, *flags)


def test_condas_prebuilt(project):
    assert_the_run_follows_the_plan(project.plain(MLIR_21), source="from a prebuilt")


def test_each_other_source_of_llvm(tmp_path, cache):
    tree = llvm.make_tree(tmp_path / "llvm")
    table = llvm.table(tree, f'shared-cache = "{tmp_path}"')

    def project(name, more=""):
        return Project(tmp_path / name).plain(table + more)

    first = project("first")
    assert_the_run_follows_the_plan(first, "--push", source="from the source")
    assert_the_run_follows_the_plan(project("second"), source="from the local cache")

    entry = cache / "store/llvm" / first.plan()[0]["stages"][0]["key"]
    prefix = shutil.move(entry, tmp_path / "prefix")
    assert_the_run_follows_the_plan(project("third"), source="from the shared cache")

    shutil.rmtree(entry)
    prebuilt = f'prebuilt = {{ prefix = "{prefix}", commit = "{tree.pin}" }}\n'
    table = llvm.table(tree)
    assert_the_run_follows_the_plan(project("fourth", prebuilt), source="from a prebuilt")
    misfit = project("fifth", f"{prebuilt}assertions = true")
    assert_the_run_follows_the_plan(misfit, source="from the source")


def test_the_manifest_has_the_planned_keys_and_a_plan_knows_the_gates(project):
    project.plain(pythons='["3.10", "3.14"]').call("wheels")
    (target,) = project.plan("local")
    assert [step["cached"] for step in target["then"]] == [False, False, False, None, None, None]
    project.call("release")
    used = {key for stage in project.manifest["stages"] for key in stage["keys"]}
    assert used == {step["key"] for step in (*target["stages"], *target["then"])} - {None}
    assert [step["cached"] for step in project.plan()[0]["then"]] == [True, True, True]
