"""The tutorial, the how-tos and the four shapes, as they stand in the docs."""

import os
import re
import sys
import tomllib
from pathlib import Path

import pytest
import uv
from support import llvm, pages, wheels
from support.project import plain_venv, run


def installed(folder, requirement):
    run(uv.find_uv_bin(), "venv", "--python", sys.executable, folder)
    run(uv.find_uv_bin(), "pip", "install", "--python", folder, requirement)
    return folder / "bin"


def test_the_tutorial_with_wheelyard_from_a_wheel(project, own_wheel, tmp_path):
    output = pages.follow("tutorial.md", project, programs=installed(tmp_path / "venv", own_wheel))
    assert f"wheelyard @ {own_wheel.as_uri()}#sha256=" in (project.root / "noxfile.py").read_text()
    assert "no pin in sight" in output
    assert "with a second LLVM loaded after it" in output
    assert project.wheel.stat().st_size < 3_000_000
    python = plain_venv(tmp_path / "plain", project.wheel)
    assert run(python, "-c", "import opcount; print(opcount.count('module {}'))") == "1\n"


def test_the_tutorial_with_wheelyard_from_git_and_then_with_nox_alone(
    project, own_checkout, tmp_path
):
    programs = installed(tmp_path / "venv", f"git+{own_checkout.root.as_uri()}")
    assert "Manifest:" in pages.follow("tutorial.md", project, programs=programs, commands=1)
    pin = f"git+{own_checkout.root.as_uri()}@{own_checkout.git('rev-parse', 'HEAD')}"
    assert pin in (project.root / "noxfile.py").read_text()
    nox = installed(tmp_path / "only nox", "nox[uv]") / "nox"
    assert "opcount-0.1.0-py3-none" in run(nox, "-s", "wheels", cwd=project.root)


@pytest.fixture
def mycc(project):
    project.package(name="mycc")
    project.nox("--list"), project.invoke("--list")  # That writes the two small files.
    project.commit()
    return project


def test_how_to_use_a_fork(project, tmp_path):
    tree = llvm.make_tree(tmp_path / "llvm")
    llvm.make_dialect(project, "", answer=43).nox("--list"), project.invoke("--list")
    file = tree.git("grep", "-l", "return 4", "--", "*.cpp").split()[0]
    text = (tree.root / file).read_text()
    old = re.search(r"return 4\d", text)[0]
    project.write("patches/fix-folding.patch", llvm.make_patch(tree, file, old, f"{old} + 1"))
    (tmp_path / "llvm-cache").mkdir()
    redirect = {
        "KEY_0": f"url.{tree.root.as_uri()}.insteadOf",
        "VALUE_0": "https://example.org/me/llvm-project",
        "COUNT": "1",
    }
    output = pages.follow(
        "how-to/fork.md", project, {f"GIT_CONFIG_{k}": v for k, v in redirect.items()}
    )
    assert "applied fix-folding.patch" in output
    assert "to the shared cache" in output
    assert project.wheels


def test_how_to_add_cuda(mycc):
    assert "found no errors" in pages.follow("how-to/cuda.md", mycc)
    assert "mycc/libkernels.so" in wheels.names(mycc.wheel)


def test_how_to_build_for_aarch64(mycc):
    output = pages.follow("how-to/aarch64.md", mycc)
    assert "under QEMU" in output
    assert re.search(r"linux-aarch64 +build_llvm +\w{24}", output)


def test_how_to_ship_nightlies(mycc, github):
    pages.follow("how-to/nightlies.md", mycc, github.env)
    assert any(name.startswith("mycc_nightly-1.0.dev") for name in github.files("nightly"))
    assert "publish-github" in (mycc.root / ".github/workflows/wheelyard.yml").read_text()


def test_how_to_shrink_a_wheel(mycc):
    assert "in all, since" in pages.follow("how-to/too-big.md", mycc)
    assert (mycc.root / "sizes.html").exists()
    assert list(mycc.root.parent.glob("smaller/*.whl"))


def test_how_to_stay_on_cibuildwheel(builder):
    ((_, _, text),) = pages.blocks("how-to/cibuildwheel.md")
    command = tomllib.loads(text)["tool"]["cibuildwheel"]["linux"]["repair-wheel-command"]
    members = {"demo/liba.so": builder.library("liba.so", "int a;")}
    raw = wheels.make_wheel(builder.folder, members, "py3-none-linux_x86_64")
    env = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    command = command.format(wheel=raw.name, dest_dir="out")
    # This wheel has no LLVM, and so no backends to choose from. launcher/ has one with them.
    assert "wheelyard-link" in run("sh", "-c", command, cwd=builder.folder, env=env, status=2)
    run("sh", "-c", command.replace("--targets host", ""), cwd=builder.folder, env=env)
    assert len(list(builder.folder.glob("out/*manylinux*.whl"))) == 1


def expanded(project, number, *flags):
    text = pages.blocks("shapes.md")[number][2]
    assert len(text.splitlines()) <= 60
    head = '[project]\nname = "made-up"\nversion = "1.0"\n[build-system]\nrequires = []\n'
    project.write("python/pyproject.toml", head)
    for named_in_a_config in ("tests/wheel/test_it.py", "test/add.mlir", "README.md"):
        project.write(named_in_a_config, "")
    project.configure(head + text).commit()
    targets = project.plan(*flags)
    return {f"{target['platform']} {target['variant']}".strip(): target for target in targets}


def stages(target):
    """Name each step by its Python, by the other file that it makes, or by its stage."""
    names = []
    for step in target["stages"]:
        other_file = step["note"] if step["stage"] == "wheels" else None
        names.append(step["python"] or other_file or step["stage"])
    return names


def cache_keys(plan):
    keys = set()
    for target in plan.values():
        keys.update(stage["key"] for stage in target["stages"])
    return keys - {None}


def test_static_llvm_and_a_sidecar_on_four_platforms(project):
    plan = expanded(project, 0)
    whole = ["build_llvm", "build_cuda", "3.10", "3.14"]
    assert {name: stages(target) for name, target in plan.items()} == {
        "linux-x86_64": ["build_llvm", "build_cuda", "3.10", "the sdist", "3.14"],
        "linux-aarch64": whole,
        "windows-x86_64": whole,
        "macos-arm64": ["build_llvm", "3.10", "3.14"],
    }
    assert [target["sdist"] for target in plan.values()] == [True, False, False, False]
    assert len(cache_keys(plan)) == 9


def test_a_fork_with_an_archive_and_nightlies(project):
    assert list(expanded(project, 1)) == ["linux-x86_64"]
    plan = expanded(project, 1, "--nightly")
    whole = ["build_llvm", "3.11", "the archive", "3.12"]
    assert [stages(target) for target in plan.values()] == [whole, whole]
    notes = [stage["note"] for stage in plan["linux-aarch64"]["stages"]]
    assert (notes[0], notes[1][:7], plan["linux-aarch64"]["archive"]) == (
        "from the source",
        "1.0.dev",
        True,
    )


def test_rtti_on_and_off_over_five_pythons(project):
    plan = expanded(project, 2)
    assert list(plan) == ["linux-x86_64 rtti", "linux-x86_64 no-rtti"]
    assert len(cache_keys(plan)) == 12
    assert [target["stages"][1]["note"] for target in plan.values()] == ["1.0", "1.0+no.rtti"]


def test_no_llvm_and_cuda_in_the_main_build(project):
    (target,) = expanded(project, 3).values()
    assert stages(target) == ["3.10", "3.14", "3.14t"]
