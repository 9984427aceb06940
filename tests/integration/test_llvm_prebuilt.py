import dataclasses
import hashlib
import shutil
import uuid

import pytest
from support import llvm
from support.project import MLIR_21, Project
from support.wheels import make_wheel

from wheelyard._config.tables.llvm import Llvm, Prebuilt
from wheelyard._llvm import known_builds, prebuilt
from wheelyard._systems import platforms


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prebuilt")
    tree = llvm.make_tree(folder / "llvm")
    output = Project(folder / "project").configure(llvm.table(tree)).wheelyard("build-llvm")
    return llvm.prefix_in(output)


@pytest.fixture
def prefix(built, tmp_path):
    """A copy of the miniature's install that no other test has."""
    copy = shutil.copytree(built, tmp_path / "pack" / "llvm-17")
    (copy / "unique").write_text(str(uuid.uuid4()))
    return copy


def declared(prebuilt, more="", release="17.0.1"):
    return f'[tool.wheelyard.llvm]\nrelease = "{release}"\nprebuilt = {{ {prebuilt} }}\n{more}\n'


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_a_tarball_comes_from_the_first_mirror_with_the_right_hash(project, prefix, file_server):
    shutil.make_archive(file_server.folder / "llvm", "xztar", prefix.parent)
    (file_server.folder / "wrong.tar.xz").write_text("something else")
    digest = f'sha256 = "{sha256(file_server.folder / "llvm.tar.xz")}"'
    urls = [f"{file_server.url}{name}.tar.xz" for name in ("gone", "wrong", "llvm")]
    output = project.configure(declared(f"url = {urls[:2]}, {digest}")).wheelyard(
        "build-llvm", status=1
    )
    assert "404" in output
    assert "its SHA-256 is" in output
    llvm.make_dialect(project, declared(f"url = {urls}, {digest}"))
    assert "from the prebuilt tarball" in project.wheelyard("smoke")


def test_a_pip_prebuilt_is_locked_to_its_hash(project, prefix, file_server):
    files = [path for path in prefix.rglob("*") if path.is_file()]
    members = {f"mlir/{path.relative_to(prefix)}": path.read_bytes() for path in files}
    wheel = make_wheel(file_server.folder, members, name="mlir")
    source = f'pip = "mlir==1.0", find-links = "{file_server.url}"'
    project.configure(declared(f'{source}, sha256 = "{"ab" * 32}"'))
    assert "Hash mismatch" in project.wheelyard("build-llvm", status=1)
    llvm.make_dialect(project, declared(f'{source}, sha256 = "{sha256(wheel)}"'))
    assert "from the prebuilt wheel" in project.wheelyard("smoke")


def test_a_change_to_a_local_prefix_rebuilds_the_wheel(project, prefix):
    llvm.make_dialect(project, declared(f'prefix = "{prefix}"')).wheelyard("wheels")
    assert "relinked" not in project.wheelyard("wheels")
    with (prefix / "include/mlir/IR.h").open("a") as header:
        header.write("#error changed\n")
    assert "#error changed" in project.wheelyard("wheels", status=1)


@pytest.mark.parametrize(
    ("more", "release", "expected"),
    [
        ("", "18.1.0", "is 17.0.1, and llvm.release is 18.1.0"),
        ("rtti = false", "17.0.1", "it has RTTI on"),
        ("assertions = true", "17.0.1", "it has assertions off"),
        ('targets = ["NVPTX"]', "17.0.1", "it lacks the NVPTX target"),
        ("python-bindings = true", "17.0.1", "lacks the sources of the Python bindings"),
    ],
)
def test_a_prebuilt_is_checked_against_the_config(project, prefix, more, release, expected):
    project.configure(declared(f'prefix = "{prefix}"', more, release))
    assert expected in project.wheelyard("build-llvm", status=2)


def test_a_prebuilt_stands_in_only_for_what_it_is(project, prefix, tmp_path):
    tree = llvm.make_tree(tmp_path / "llvm")
    project.write("a.patch", llvm.make_patch(tree, "mlir/lib/IR.cpp", "+ 2", "+ 3"))

    def outcome(more, *flags, commit=tree.pin, status=1):
        tied = f', commit = "{commit}"' if commit else ""
        project.configure(llvm.table(tree, f'prebuilt = {{ prefix = "{prefix}"{tied} }}\n{more}'))
        return project.wheelyard("build-llvm", "--require-cached", *flags, status=status)

    assert "from the local prefix" in outcome("", status=0)
    assert "it lacks the patches" in outcome('patches = ["a.patch"]')
    assert "it has RTTI on" in outcome("rtti = false")
    assert "not built with llvm.cmake" in outcome("cmake.LLVM_ENABLE_EH = true")
    assert "it was built from bbbbbbbbbbbb" in outcome("", commit="b" * 40)
    assert "which commit it was built from" in outcome("", commit=None, status=2)
    assert "forbids building" in outcome("", "--from-source")


def test_a_release_of_llvm_without_mlir_is_built_from_its_tag(project, tmp_path):
    tree = llvm.make_tree(tmp_path / "llvm")
    tree.git("tag", "llvmorg-17.0.1")
    project.configure(
        f'[tool.wheelyard.llvm]\nrepository = "{tree.root}"\nrelease = "17.0.1"\nprojects = []\n'
    )
    found = llvm.prefix_in(project.wheelyard("build-llvm"))
    assert (found / "lib/libLLVM.so").exists()
    assert not (found / "lib/libMLIR.so").exists()


def test_a_release_pin_takes_condas_prebuilt(project):
    assert "LLVM 21.1.8 from conda-forge's mlir-21.1.8" in project.configure(MLIR_21).wheelyard(
        "build-llvm"
    )


@pytest.mark.parametrize(
    ("platform", "table"),
    [
        ("linux-x86_64", {"conda": "19.1.7"}),
        ("linux-x86_64", {"conda": "21.1.8"}),
        ("linux-x86_64", {"preset": "xtc"}),
        ("linux-aarch64", {"debian": "19.1.7"}),
        ("macos-arm64", {"preset": "mlc-llvm-static"}),
    ],
    ids=str,
)
def test_what_a_plan_knows_of_a_build_is_what_gets_installed(context, platform, table):
    platform = platforms.named(platform)
    shipped = known_builds.shipped(platform)
    alike = [build for build in shipped if build.table == table]
    known = max(alike, key=lambda build: len(build.traits.projects))
    settings = Llvm(release=known.release, prebuilt=Prebuilt(**table), targets=("all",))
    found = prebuilt.obtain(context, settings, settings.prebuilt, platform)
    assert found.version == known.release
    assert set(found.targets) == set(known.traits.targets)
    assert set(known.traits.projects) <= set(found.traits.projects)
    lists = {"targets": (), "projects": ()}
    assert dataclasses.replace(found.traits, **lists) == dataclasses.replace(known.traits, **lists)
