import dataclasses
import re
import shutil

import pytest
from support import llvm
from support.project import Project

from wheelyard._config import load, matrix
from wheelyard._llvm import recipe
from wheelyard._stages import build_llvm
from wheelyard._toolchain import env_specs
from wheelyard._util import platforms
from wheelyard._util.context import open_context
from wheelyard._util.store import key_of

BASE = f"""
[tool.wheelyard]
[tool.wheelyard.llvm]
commit = "{"a" * 40}"
patches = ["a.patch", "b.patch"]
"""


@pytest.fixture
def pinned(project):
    project.write("a.patch", "one"), project.write("b.patch", "two")
    return project.configure(BASE)


def key(project):
    (target,) = matrix.targets(load.load(project.root), [], [])
    with open_context(project.root) as context:
        return re.search(r"LLVM (\w+)", build_llvm.describe(context, target, target.settings.llvm))[
            1
        ]


def add(project, line):
    project.configure(BASE + line)


def copy_lock(project, env_spec):
    (project.root / "env").mkdir()
    lock = shutil.copy(env_spec.lock_in(env_specs.SHIPPED), project.root / "env")
    first = env_specs.packages(env_spec, project.root)[0].sha256
    project.edit(lock, first, "ab" * 32)


INPUTS = {
    "commit": lambda p: p.edit("pyproject.toml", "a" * 40, "b" * 40),
    "patch contents": lambda p: p.write("a.patch", "other"),
    "patch order": lambda p: p.edit(
        "pyproject.toml", '"a.patch", "b.patch"', '"b.patch", "a.patch"'
    ),
    "projects": lambda p: add(p, 'projects = ["mlir", "lld"]'),
    "targets": lambda p: add(p, 'targets = ["host", "NVPTX"]'),
    "linkage": lambda p: add(p, 'linkage = "static"'),
    "assertions": lambda p: add(p, "assertions = true"),
    "rtti": lambda p: add(p, "rtti = false"),
    "bindings": lambda p: add(p, "python-bindings = true"),
    "components": lambda p: add(p, 'components = ["llvm-libraries", "MLIRIR"]'),
    "cmake": lambda p: add(p, 'cmake.CMAKE_BUILD_TYPE = "MinSizeRel"'),
    "toolchain": lambda p: copy_lock(p, env_specs.EnvSpec("gcc-x86_64", "2.28", "linux-64")),
}
OTHERS = {
    "repository": lambda p: add(p, 'repository = "https://example.invalid/fork"'),
    "patch name": lambda p: (
        p.write("c.patch", "one"),
        p.edit("pyproject.toml", "a.patch", "c.patch"),
    ),
    "pythons": lambda p: p.edit(
        "pyproject.toml", "[tool.wheelyard]", '[tool.wheelyard]\npythons = "3.13"'
    ),
    "python lock": lambda p: copy_lock(p, env_specs.EnvSpec("python", "3.10", "linux-64")),
    "link jobs": lambda p: add(p, "cmake.LLVM_PARALLEL_LINK_JOBS = 9"),
    "launcher": lambda p: add(p, 'launcher = "distcc"'),
    "shared cache": lambda p: add(p, 'shared-cache = "/somewhere"'),
    "time limit": lambda p: add(p, "timeout = 5"),
    "spelled-out defaults": lambda p: add(p, 'rtti = true\ntargets = ["X86"]\nlinkage = "shared"'),
    "project sources": lambda p: p.write("main.cpp", ""),
}


@pytest.mark.parametrize("name", [*INPUTS, *OTHERS])
def test_inputs_move_the_key_and_nothing_else_does(pinned, name):
    before = key(pinned)
    (INPUTS | OTHERS)[name](pinned)
    assert (key(pinned) != before) == (name in INPUTS)


def test_the_architecture_and_the_recipe_move_the_key(pinned, monkeypatch):
    plan = recipe.make(load.load(pinned.root).base.llvm, platforms.host(), pinned.root)
    other = dataclasses.replace(plan, platform=platforms.named("linux-aarch64"))
    keys = [key_of(one.inputs("commit", "toolchain")) for one in (plan, other)]
    monkeypatch.setattr(recipe, "VERSION", recipe.VERSION + 1)
    assert len({*keys, key_of(plan.inputs("commit", "toolchain"))}) == 3


def test_folders_and_the_job_count_do_not_move_the_key(pinned, tmp_path):
    moved = Project(shutil.copytree(pinned.root, tmp_path / "elsewhere"))
    env = {"WHEELYARD_CACHE": str(tmp_path / "other cache")}
    assert key(pinned) in moved.wheelyard("build-llvm", "--explain", "--jobs", "7", env=env)


def test_explain_names_the_input_that_differs(project, tmp_path):
    tree = llvm.make_tree(tmp_path / "llvm")
    # All tests share the cache. With this option, no other test's entry is as near as ours.
    table = llvm.table(tree, f'cmake.PACKAGE_VENDOR = "{tree.pin}"')
    project.configure(table).wheelyard("build-llvm")
    other = llvm.make_tree(tmp_path / "other llvm")
    project.configure(llvm.table(other, "rtti = false")).wheelyard("build-llvm")

    assert "is in the local cache" in project.configure(table).wheelyard("build-llvm", "--explain")
    output = project.configure(table + "rtti = false").wheelyard("build-llvm", "--explain")
    assert output.splitlines()[1:] == ['  options.LLVM_ENABLE_RTTI: "ON" -> "OFF"']
