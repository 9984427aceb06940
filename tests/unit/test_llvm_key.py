"""What moves the cache key of a source-built LLVM, and what does not."""

import dataclasses
import shutil

import pytest

from wheelyard._config import load, matrix
from wheelyard._core.context import open_context
from wheelyard._core.store import key_of
from wheelyard._llvm import component_list, recipe
from wheelyard._systems import platforms
from wheelyard._toolchain import env_specs
from wheelyard._toolchain.systems import compiler_of

BASE = f"""
[tool.wheelyard]
[tool.wheelyard.llvm]
commit = "{"a" * 40}"
patches = ["a.patch", "b.patch"]
"""


@pytest.fixture
def pinned(project):
    project.write("a.patch", "one\n")
    project.write("b.patch", "two\n")
    return project.configure(BASE)


def key(project):
    (target,) = matrix.targets(load.load(project.root), [], [])
    plan = recipe.make(target.settings.llvm, target.platform, project.root)
    with open_context(project.root) as context:
        return key_of(plan.inputs(plan.settings.commit, compiler_of(context, target).key))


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
    "a checkout on Windows": lambda p: (p.root / "a.patch").write_bytes(b"one\r\n"),
    "patch name": lambda p: (
        p.write("c.patch", "one\n"),
        p.edit("pyproject.toml", "a.patch", "c.patch"),
    ),
    "pythons": lambda p: p.edit(
        "pyproject.toml", "[tool.wheelyard]", '[tool.wheelyard]\npythons = "3.13"'
    ),
    "python lock": lambda p: copy_lock(p, env_specs.EnvSpec("python", "3.10", "linux-64")),
    "link jobs": lambda p: add(p, "cmake.LLVM_PARALLEL_LINK_JOBS = 9"),
    "precompiled headers": lambda p: add(p, "precompiled-headers = true"),
    "a list that nothing asks for": lambda p: component_list.extend(p.root, ["MLIRIR"]),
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
    keys = [key_of(variant.inputs("commit", "toolchain")) for variant in (plan, other)]
    monkeypatch.setattr(recipe, "VERSION", recipe.VERSION + 1)
    assert len({*keys, key_of(plan.inputs("commit", "toolchain"))}) == 3
