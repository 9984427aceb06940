"""`init`, `plan`, and projects that differ."""

import hashlib
import importlib.metadata
import io
import json
import tarfile
import tomllib

import pytest
from support import llvm
from support.project import Project
from support.wheels import names, read

from wheelyard._adopt.init import origin

HEAD = '# Mine.\n[project]\nname = "my-cc"\nversion = "1.0"\n'


def drafted(project):
    project.output = project.wheelyard("init")
    return tomllib.loads((project.root / "pyproject.toml").read_text())["tool"]["wheelyard"]


def test_nothing_is_overwritten_and_the_projects_sessions_stay(project):
    (project.root / "pyproject.toml").write_bytes(HEAD.replace("\n", "\r\n").encode())
    own = "import nox\n" + "".join(
        f"@nox.session\ndef {n}(session): ...\n" for n in ("lint", "release")
    )
    project.write("noxfile.py", own)
    project.write("tasks.py", "# Mine.\n")
    project.write(".gitignore", "env/\n")
    project.write("src/my_cc/__init__.py", "")
    assert drafted(project)["import"] == "my_cc"
    assert "git ignores env/" in project.output
    assert (project.root / "env/python-3.12.linux-64.conda-lock.yml").exists()
    assert (project.root / "pyproject.toml").read_bytes().startswith(b"# Mine.\r\n[project]\r\n")
    assert own in (project.root / "noxfile.py").read_text()
    assert (project.root / "tasks.py").read_text() == "# Mine.\n"
    listed = project.nox("--list")
    assert all(
        line in listed for line in ("* lint", "* release", "- wheels", "- wheelyard_release")
    )
    summary = project.wheelyard("plan", "--python", "3.12").partition("Warnings:")[2]
    assert "Check: there is no last release to go by" in summary
    before = {file: file.read_bytes() for file in project.root.rglob("*.*") if file.is_file()}
    project.wheelyard("init")
    assert all(file.read_bytes() == data for file, data in before.items())


def test_a_copy_of_unknown_origin_is_packed_into_the_project(context, monkeypatch):
    kind = type(importlib.metadata.distribution("wheelyard"))
    real = kind.read_text
    hidden = lambda self, name: None if name == "direct_url.json" else real(self, name)  # noqa: E731
    monkeypatch.setattr(kind, "read_text", hidden)
    wheel = context.root / origin.requirement(context).removeprefix("wheelyard @ file:")
    assert {"wheelyard/_adopt/init/origin.py", "wheelyard/env/tools.yml"} <= set(names(wheel))


def plan_of(project, *flags):
    (target,) = json.loads(project.wheelyard("plan", "--json", *flags))["targets"]
    return [(stage["key"], stage["cached"]) for stage in target["stages"]]


@pytest.mark.parametrize("arch", ["x86_64", "aarch64"])
def test_the_planned_keys_are_those_that_get_built(project, tmp_path, cache, arch):
    llvm.make_dialect(project, llvm.table(llvm.make_tree(tmp_path / "llvm")))
    before = plan_of(project, "--arch", arch)
    assert [cached for _, cached in before] == [False, False]
    assert not any(cache.glob(f"store/*/{before[0][0]}"))
    project.wheelyard("wheels", "--arch", arch)
    assert plan_of(project, "--arch", arch) == [(key, True) for key, _ in before]


def test_a_subfolder_a_submodule_and_no_isolation(project, tmp_path):
    library = Project(tmp_path / "library")
    library.write("part.txt", "from the submodule"), library.commit()
    Project(project.root / "python").package().edit(
        "pyproject.toml", '["setuptools"]', '["no-such-thing"]'
    )
    copy = "shutil.copy('../lib/part.txt', 'demo/part.py')"
    project.write("python/setup.py", f"import shutil, setuptools; {copy}; setuptools.setup()")
    table = 'package = "python"\npythons = "3.10"\n'
    table += 'build = { isolation = false, requires = "setuptools" }'
    project.configure(f"[tool.wheelyard]\n{table}").commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")
    project.wheelyard("wheels")
    assert read(project.wheel, "demo/part.py") == b"from the submodule"
    project.commit(), project.git("submodule", "deinit", "lib")
    assert "the submodule lib is not checked out" in project.wheelyard("wheels", status=1)


def test_a_command_an_sdk_for_each_variant_conda_packages_and_exclusions(project):
    table = """
        variants = ["a", "b", "c"]
        [tool.wheelyard.build]
        command = "sh make.sh {sdk} {conda}"
        output = "out"
        requires = ["build"]
        conda = ["libzlib", "patchelf"]
        [[tool.wheelyard.override]]
        when = { variant = "c" }
        skip = true
        """
    for name in "ab":
        with tarfile.open(project.root / f"{name}.tar", "w") as sdk:
            member = tarfile.TarInfo("sdk-1.0/include/which")
            member.size = 1
            sdk.addfile(member, io.BytesIO(name.encode()))
        sha256 = hashlib.sha256((project.root / f"{name}.tar").read_bytes()).hexdigest()
        table += f"""[[tool.wheelyard.override]]
        when = {{ variant = "{name}" }}
        name = "{name}"
        sdk = {{ url = "{name}.tar", sha256 = "{sha256}" }}
        """
    script = 'set -e; test -f "$2/lib/libz.so.1"; cp "$1/include/which" demo/which.py\n'
    project.package(table).write("make.sh", script + "python -m build -nw -o out")
    assert "run `invoke lock`" in project.wheelyard("wheels", status=2)
    project.invoke("lock")
    project.wheelyard("wheels")
    assert [read(wheel, "demo/which.py") for wheel in project.wheels] == [b"a", b"b"]
    project.wheelyard("gather")


def test_a_pin_that_its_submodule_has_left_behind_is_refused(project, tmp_path):
    tree = llvm.make_tree(tmp_path / "llvm-project")
    project.configure(llvm.table(tree)).commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", tree.root, "llvm")
    assert "warning" not in project.wheelyard("build-llvm")
    moved = Project(project.root / "llvm").commit()
    project.commit()
    assert f"invoke bump-llvm {moved}" in project.wheelyard("build-llvm", status=2)
