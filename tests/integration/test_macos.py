"""The audit of real Mach-O files, from clang and lld."""

import struct

import pytest
from support.audit import findings, found
from support.mac_repair import ARM, CALLS, HELPER, INIT, UNIVERSAL, USES, Bench, M

pytestmark = pytest.mark.usefixtures("without_twine")

HERE = "-Wl,-rpath,@loader_path"


@pytest.fixture
def bench(mac, tmp_path, needs, capfd):
    return Bench(mac, tmp_path, needs, capfd)


def test_libraries_are_found_as_dyld_finds_them(bench):
    helper = {"demo/lib/libhelper.dylib": bench.library("libhelper.dylib", HELPER)}
    unresolved = {("unresolved-library", M)}
    for flags, errors in (
        (["libhelper.dylib", "-Wl,-rpath,@loader_path/lib"], set()),
        (["-Wl,-weak_library,libhelper.dylib"], set()),
        (["libhelper.dylib", "-Wl,-rpath,@executable_path/lib"], unresolved),
        (["libhelper.dylib", "-Wl,-rpath,/usr/lib/swift", "-Wl,-rpath,/usr/lib"], unresolved),
    ):
        assert found(bench.raw({M: bench.module(CALLS, *flags), **helper})) == errors


def test_a_run_path_may_lead_to_the_systems_libraries(bench):
    bench.library("libswiftCore.dylib", HELPER)
    module = bench.module(CALLS, "libswiftCore.dylib", "-Wl,-rpath,/usr/lib/swift")
    assert findings(bench.raw({M: module})) == []


def test_one_path_from_the_loader_means_another_file_in_each_folder(bench):
    helper = bench.library("libhelper.dylib", HELPER, install_name="@loader_path/libhelper.dylib")
    user = bench.library(
        "libuse.dylib", CALLS, "libhelper.dylib", install_name="@loader_path/sub/libuse.dylib"
    )
    members = {M: bench.module(USES, "libhelper.dylib", "libuse.dylib")}
    members |= {"demo/libhelper.dylib": helper, "demo/sub/libuse.dylib": user}
    assert found(bench.raw(members)) == {("unresolved-library", "demo/sub/libuse.dylib")}


def test_run_paths_are_inherited_along_the_first_branch(bench):
    """The module links both libraries, and dyld reaches the second through the first."""
    members = {"demo/deep/libhelper.dylib": bench.library("libhelper.dylib", HELPER)}
    members["demo/libuse.dylib"] = bench.library("libuse.dylib", CALLS, "libhelper.dylib")
    members["demo/libfirst.dylib"] = bench.library(
        "libfirst.dylib", USES, "libuse.dylib", "-Wl,-rpath,@loader_path/deep"
    )
    members[M] = bench.module("", "libfirst.dylib", "libuse.dylib", HERE)
    assert found(bench.raw(members)) == set()
    members[M] = bench.module("", "libuse.dylib", "libfirst.dylib", HERE)
    assert found(bench.raw(members)) == {("unresolved-library", "demo/libuse.dylib")}


def test_each_architecture_has_its_own_needs_and_run_paths(bench):
    intel = {"arch": "x86_64", "minimum": "10.15"}
    slices = [bench.library("arm.dylib", HELPER, install_name="@rpath/libhelper.dylib")]
    slices += [bench.library("x.dylib", HELPER, install_name="@rpath/libhelper.dylib", **intel)]
    members = {"demo/libhelper.dylib": bench.fat("libhelper.dylib", *slices)}
    with_path = bench.module(CALLS, "arm.dylib", HERE)
    members[M] = bench.fat("fat.so", with_path, bench.module(CALLS, "x.dylib", **intel))
    assert found(bench.raw(members, ARM)) == set()
    assert found(bench.raw(members, UNIVERSAL)) == {("unresolved-library", M)}


def test_a_symbol_has_to_be_in_the_library_that_it_was_linked_from(bench):
    real = bench.library("libreal.dylib", HELPER)
    bench.library("libhelper.dylib", HELPER)
    module = bench.module(CALLS, "libhelper.dylib", "libreal.dylib", HERE)
    members = {M: module, "demo/libreal.dylib": real}
    members["demo/libhelper.dylib"] = bench.library("libhelper.dylib", "int other;")
    assert found(bench.raw(members)) == {("undefined-symbol", M)}
    assert "defines helper" in bench.refusal(members)
    umbrella = bench.library("libhelper.dylib", "", "-Wl,-reexport_library,libreal.dylib")
    assert found(bench.raw({**members, "demo/libhelper.dylib": umbrella})) == set()


def test_a_second_cxx_runtime_is_an_error_unless_only_a_program_has_it(bench):
    bench.library("conda/libc++.1.dylib", HELPER)
    conda = ("conda/libc++.1.dylib", f"-Wl,-rpath,{bench.mac.folder}/conda")
    output = bench.repair({M: bench.module(CALLS, *conda)}, errors=["second-cxx-runtime"])
    assert "second C++ runtime" in output
    bench.repair({"demo/tool": bench.mac.program("tool", CALLS + "int main() {}", *conda)})
    assert bench.members("demo.libs/*") == ["demo.libs/libc++-X.1.dylib"]
    bench.repair({M: bench.module(CALLS, "-Wl,-rpath,/usr/lib", *conda)})
    assert bench.members("demo.libs/*") == []


@pytest.mark.parametrize(
    ("options", "flags", "tag", "rule"),
    [
        ({"arch": "x86_64"}, [], ARM, "architecture"),
        ({}, [], UNIVERSAL, "architecture"),
        ({"minimum": "14.0"}, [], ARM, "minimum-os"),
        ({"arch": "x86_64", "minimum": "10.15"}, [], "cp310-abi3-macosx_10_9_x86_64", "minimum-os"),
        ({}, ["-Wl,-no_adhoc_codesign"], ARM, "signature"),
        ({}, [HERE, HERE], ARM, "repeated-command"),
    ],
)
def test_a_module_that_was_built_wrongly(bench, options, flags, tag, rule):
    module = bench.mac.library("m.so", INIT, *flags, **options)
    assert found(bench.raw({M: module}, tag)) == {(rule, M)}


def test_a_java_class_is_no_binary(bench):
    members = {"demo/A.class": struct.pack(">II", 0xCAFEBABE, 61) + bytes(50)}
    assert findings(bench.raw(members)) == []
