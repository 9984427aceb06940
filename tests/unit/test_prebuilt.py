import hashlib
import os
import types

import pytest
from support.project import run
from support.wheels import make_wheel

from wheelyard._config import load, matrix
from wheelyard._config.tables.llvm import Llvm, Prebuilt, PrebuiltFiles
from wheelyard._core.context import open_context
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._core.store import key_of
from wheelyard._llvm import known_builds, prebuilt
from wheelyard._llvm.provider import LlvmOptions, Provider
from wheelyard._systems import platforms
from wheelyard._toolchain import downloads

LINUX = platforms.named("linux-x86_64")
CONFIG = """
set(LLVM_PACKAGE_VERSION 22.1.8)
set(LLVM_TARGETS_TO_BUILD X86)
"""


@pytest.fixture
def context(project, empty_cache):
    with open_context(project.root) as opened:
        yield opened


@pytest.fixture
def prefix(project):
    project.write("llvm/lib/cmake/llvm/LLVMConfig.cmake", CONFIG)
    project.write("llvm/lib/libLLVM.so", "")
    return project.root / "llvm"


def predict(context, declared, platform=LINUX, **keys):
    settings = Llvm(release="22.1.8", prebuilt=declared, **keys)
    return prebuilt.predict(context, settings, declared, platform)


def wheels(project, **members_by_name):
    """Declare a prebuilt of one wheel for each keyword."""
    built = [
        make_wheel(project.root, members, name=name, modes={"mlir/bin/mlir-opt": 0o100755})
        for name, members in members_by_name.items()
    ]
    return Prebuilt(
        pip=tuple(f"{name}==1.0" for name in members_by_name),
        sha256=tuple(hashlib.sha256(wheel.read_bytes()).hexdigest() for wheel in built),
        find_links=".",
    )


def test_several_wheels_become_one_prefix(project, context):
    declared = wheels(
        project,
        dev={"llvm/__init__.py": "1", "llvm/lib/cmake/llvm/LLVMConfig.cmake": CONFIG},
        tools={"mlir/__init__.py": "2", "mlir/bin/mlir-opt": "", "tools.libs/libz.so": "z"},
        headers={"include/mlir/IR.h": "", "lib/cmake/llvm/LLVMConfig.cmake": CONFIG},
    )
    before = predict(context, declared)
    found = prebuilt.obtain(context, Llvm(release="22.1.8"), declared, LINUX)
    assert (before.key, before.cached) == (found.key, False)
    assert os.access(found.prefix / "bin/mlir-opt", os.X_OK)
    assert (found.prefix / "bin/../../tools.libs/libz.so").read_text() == "z"
    after = predict(context, declared, rtti=True)
    assert (after.cached, after.misfits) == (True, ["it has RTTI off"])


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ({"b/lib/x.a": "2"}, "first==1.0 and second==1.0 hold different files as b/lib/x.a"),
        ({"b/__init__.py": ""}, "second==1.0 has no bin, include or lib"),
    ],
)
def test_wheels_that_are_not_parts_of_one_install_are_refused(project, context, second, expected):
    declared = wheels(project, first={"a/lib/x.a": "1"}, second=second)
    with pytest.raises(UsageError, match=expected):
        downloads.obtain(context, declared, LINUX, "sdk")
    assert list(context.store.entries()) == []


def test_each_wheel_is_held_to_its_own_hash(project, context):
    declared = wheels(project, first={"a/lib/x.a": ""}, second={"a/lib/y.a": ""})
    make_wheel(project.root, {"a/lib/y.a": "replaced"}, name="second")
    with pytest.raises(WheelyardError, match=r"Hash mismatch for `second==1\.0`"):
        downloads.obtain(context, declared, LINUX, "sdk")


def test_a_single_download_keeps_its_released_cache_key(context):
    key = downloads.key_for(context, PrebuiltFiles(url=("a.tar",), sha256=("ab" * 32,)), "sdk")
    assert key == key_of({"sha256": "ab" * 32})


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (f'pip = ["a==1", "b==1"], sha256 = "{"a" * 64}"', "one sha256 for each requirement"),
        (f'url = "a.tar", sha256 = ["{"a" * 64}", "{"b" * 64}"]', "needs a single sha256"),
        ('preset = "xdc"', '"xtc"'),
        ('preset = "xtc", conda = "21.1.8"', "exactly one of preset, conda"),
        (f'preset = "xtc", commit = "{"a" * 40}"', "no other key beside preset"),
    ],
)
def test_a_prebuilt_that_is_declared_wrongly_is_refused(project, table, expected):
    project.configure(f'[tool.wheelyard.llvm]\nrelease = "22.1.8"\nprebuilt = {{ {table} }}')
    with pytest.raises(UsageError, match=expected):
        load.load(project.root)


def test_known_builds_are_checked_with_no_download(context):
    preset = predict(context, Prebuilt(preset="xtc"), python_bindings=True, targets=("RISCV",))
    assert (preset.version, preset.misfits) == ("22.1.8", ["it lacks the RISCV target"])
    conda = predict(context, Prebuilt(conda="21.1.8"), python_bindings=True, linkage="static")
    assert conda.misfits == ["it lacks the sources of the Python bindings"]
    assert predict(context, Prebuilt(conda="22.1.2"), projects=("clang",)).misfits == [
        "it lacks clang"
    ]
    assert list(context.store.entries()) == []


def test_a_preset_stands_in_only_for_its_commit_and_its_platforms(context):
    declared = Prebuilt(preset="xtc")
    assert prebuilt.objection(Llvm(commit=known_builds.RELEASE_COMMITS["22.1.8"]), declared) is None
    assert prebuilt.objection(Llvm(commit="a" * 40), declared) == "it was built from ca7933e47d3a"
    with pytest.raises(UsageError, match="no build for windows-x86_64"):
        predict(context, declared, platforms.named("windows-x86_64"))


@pytest.mark.parametrize(
    ("platform", "targets", "count"),
    [
        ("linux-x86_64", ("host",), 1),
        ("macos-arm64", ("AArch64",), 1),
        ("linux-aarch64", ("host", "X86"), 2),
        ("windows-x86_64", ("all",), 2),
    ],
)
def test_a_presets_other_backends_are_taken_only_if_asked_for(context, platform, targets, count):
    hashes = known_builds.presets()["mlc-llvm-static"].wheels[platform].sha256[:count]
    wheels = PrebuiltFiles(pip=("a==1",) * count, sha256=hashes)
    expected = downloads.key_for(context, wheels, "sdk")
    declared = Prebuilt(preset="mlc-llvm-static")
    found = predict(context, declared, platforms.named(platform), targets=targets, projects=())
    assert (found.key, found.misfits) == (expected, [])


def test_an_install_has_only_those_optional_backends_that_are_there(project, context, prefix):
    optional = f"if(NOT extra)\n{CONFIG}else()\n  set(LLVM_TARGETS_TO_BUILD NVPTX;X86)\nendif()"
    project.write("llvm/lib/cmake/llvm/LLVMConfig.cmake", optional)
    (prefix / "lib/LLVMX86CodeGen.lib").touch()
    keys = {"targets": ("host", "NVPTX"), "projects": ()}
    assert predict(context, Prebuilt(prefix="llvm"), **keys).misfits == [
        "it lacks the NVPTX target"
    ]
    (prefix / "lib/libLLVMNVPTXCodeGen.a").touch()
    assert predict(context, Prebuilt(prefix="llvm"), **keys).misfits == []


def test_the_shipped_builds_can_be_declared_and_have_a_known_commit():
    builds = known_builds.shipped(LINUX)
    with_mlir = [build.release for build in builds if "mlir" in build.traits.projects]
    assert with_mlir == ["19.1.7", "20.1.8", "21.1.8", "22.1.8"]
    for build in builds:
        assert prebuilt.commit_of(Prebuilt(**build.table)) == build.commit is not None


def test_archives_beside_libllvm_serve_a_static_link(context, prefix):
    declared = Prebuilt(prefix="llvm")
    keys = {"linkage": "static", "projects": ()}
    assert predict(context, declared, **keys).misfits == ["its linkage is shared"]
    (prefix / "lib/libLLVMSupport.a").touch()
    assert predict(context, declared, **keys).misfits == []


def test_the_key_of_a_local_prefix_follows_modes_and_links(project, context, prefix):
    keys = []

    def assert_new_key():
        keys.append(predict(context, Prebuilt(prefix="llvm")).key)
        assert keys[-1] not in keys[:-1]

    assert_new_key()
    (prefix / "lib/libLLVM.so").chmod(0o755)
    assert_new_key()
    os.link(prefix / "lib/libLLVM.so", prefix / "lib/twin.so")
    for target in ("libLLVM.so", "twin.so", "gone.so"):
        (prefix / "lib/link.so").unlink(missing_ok=True)
        (prefix / "lib/link.so").symlink_to(target)
        assert_new_key()
    project.write("outside/a.h", "")
    (prefix / "include").symlink_to("../outside")
    (prefix / "lib/loop").symlink_to("..")
    assert_new_key()
    project.write("outside/a.h", "edited")
    assert_new_key()
    assert predict(context, Prebuilt(prefix="llvm")).key == keys[-1]


@pytest.mark.parametrize(
    ("platform", "table", "fix"),
    [
        ("macos-arm64", "", 'set macos = "14.0"'),
        ("macos-arm64", 'macos = "13.3"', 'set macos = "14.0"'),
        ("linux-aarch64", 'glibc = "2.17"', 'set glibc = "2.28"'),
        ("macos-arm64", 'macos = "14.0"', None),
        ("windows-arm64", 'glibc = "2.17"', None),
    ],
)
def test_a_tag_cannot_promise_an_older_system_than_the_presets(
    project, context, platform, table, fix
):
    llvm = 'llvm = { release = "23.1.1", projects = [], prebuilt.preset = "mlc-llvm-static" }'
    config = load.load(project.configure(f"[tool.wheelyard]\n{table}\n{llvm}").root)
    target = matrix.target(config, platforms.named(platform), "")
    provider = Provider(context, target, compiler=None, options=LlvmOptions())
    if fix is None:
        assert provider.has_fitting_prebuilt()
    else:
        with pytest.raises(UsageError, match=fix):
            provider.choose()
    assert list(context.store.entries()) == []


@pytest.mark.parametrize(
    ("arch", "built_for", "macos", "refused"),
    [
        ("arm64", "13.3", "13.0", True),
        ("arm64", "13.3", "13.3", False),
        ("arm64", "11.0", "10.15", False),  # No build for arm64 is for less than 11.0.
        ("x86_64", "10.13", "10.12", True),  # Before 10.14, another load command has the version.
    ],
)
def test_a_prebuilt_for_a_later_macos_is_refused(
    project, context, prefix, needs, arch, built_for, macos, refused
):
    project.write("llvm/lib/a.c", "int a;")
    compile_it = [needs("clang"), f"--target={arch}-apple-macos{built_for}", "-c", "a.c"]
    run(*compile_it, cwd=prefix / "lib")
    run(needs("llvm-ar"), "--format=darwin", "rcs", "libLLVMSupport.a", "a.o", cwd=prefix / "lib")
    llvm = 'llvm = { release = "22.1.8", projects = [], targets = "X86", prebuilt.prefix = "llvm" }'
    config = load.load(project.configure(f'[tool.wheelyard]\nmacos = "{macos}"\n{llvm}').root)
    target = matrix.target(config, platforms.named(f"macos-{arch}"), "")
    provider = Provider(context, target, types.SimpleNamespace(llvm_key="xcode"), LlvmOptions())
    if refused:
        with pytest.raises(UsageError, match=f'set macos = "{built_for}"'):
            provider.obtain(provider.choose())
    else:
        assert provider.obtain(provider.choose())[1].prefix == prefix
