"""Real Mach-O files from clang and lld, read back with LLVM's own tools."""

import hashlib
import re
import struct

import pytest
from support.audit import findings, found
from support.project import run
from support.wheels import make_wheel

from wheelyard._wheel import archive

pytestmark = pytest.mark.usefixtures("without_twine")

M = "demo/m.abi3.so"
HELPER = "int helper(void) { return 0; }"
CALLS = "int helper(void); int use(void) { return helper(); }"
INIT = "int PyInit_m(void) { return 0; }"
ARM = "cp310-abi3-macosx_11_0_arm64"
UNIVERSAL = "cp310-abi3-macosx_10_15_universal2"


@pytest.fixture
def fat(mac, needs):
    def make(name, source):
        mac.library("arm", source)
        mac.library("intel", source, arch="x86_64", minimum="10.15")
        run(needs("llvm-lipo-14"), "-create", "arm", "intel", "-output", name, cwd=mac.folder)
        return (mac.folder / name).read_bytes()

    return make


def repaired(project, wheel, *options):
    project.wheelyard("repair", wheel, "-w", "out", *options)
    (result,) = project.root.glob("out/*.whl")
    archive.unpack(result, project.root / "site")
    assert found(result) == set()
    return result.name, project.root / "site"


def pages_are_signed(file, headers):
    """Find the signature with llvm-objdump, and look for each page's hash in it."""
    start = int(re.search(r"LC_CODE_SIGNATURE\n.*\n +dataoff (\d+)", headers)[1])
    code, signature = file.read_bytes()[:start], file.read_bytes()[start:]
    pages = (code[at : at + 4096] for at in range(0, start, 4096))
    return all(hashlib.sha256(page).digest() in signature for page in pages)


def test_libraries_are_bundled_and_renamed_and_then_all_is_signed(project, mac, needs):
    deep = mac.folder / "libdeep.1.dylib"
    mac.library(deep.name, HELPER, install_name=deep)
    mac.library("libmid.dylib", CALLS, deep.name, minimum="12.0")
    uses = ("libmid.dylib", f"-Wl,-rpath,{mac.folder}")
    members = {
        M: mac.program("m.so", INIT + "int use(); int f() { return use(); }", "-bundle", *uses)
    }
    members["demo/bin/tool"] = mac.program("tool", "int use(); int main() { return use(); }", *uses)
    raw = make_wheel(project.root, members, UNIVERSAL)
    assert {rule for rule, _ in found(raw)} >= {"unresolved-library", "architecture", "run-bit"}
    name, site = repaired(project, raw)
    assert name == "demo-1.0-cp310-abi3-macosx_12_0_arm64.whl"
    bundled = sorted(site.glob("demo.libs/*"))
    assert [re.sub("[0-9a-f]{8}", "X", file.name) for file in bundled] == [
        "libdeep-X.1.dylib",
        "libmid-X.dylib",
    ]
    for file in (site / M, site / "demo/bin/tool", *bundled):
        headers = run(needs("llvm-objdump"), "--macho", "--private-headers", file)
        assert str(mac.folder) not in headers
        assert pages_are_signed(file, headers)
        for path in re.findall(r"name @loader_path/(\S+)", headers):
            assert (file.parent / path).resolve() in bundled
        assert ("@loader_path" in headers) == (file != bundled[0])


def test_a_wheel_in_delocates_layout_keeps_it(project, mac):
    name = "@loader_path/.dylibs/libhelper.dylib"
    helper = mac.library("libhelper.dylib", HELPER, install_name=name)
    members = {M: mac.library("m.so", INIT + CALLS, "libhelper.dylib")}
    members["demo/.dylibs/libhelper.dylib"] = helper
    members["demo-1.0.data/scripts/tool"] = mac.program("tool", "int main() {}")
    _, site = repaired(project, make_wheel(project.root, members, ARM))
    assert {member: (site / member).read_bytes() for member in members} == members


@pytest.mark.parametrize(("visibility", "warns"), [("default", True), ("hidden", False)])
def test_weak_symbols_of_mlir_that_dyld_would_merge_get_a_warning(project, mac, visibility, warns):
    source = INIT + "__attribute__((weak)) int _ZN4mlir6detail2idE = 1;"
    module = mac.library("m.so", source, f"-fvisibility={visibility}")
    output = project.wheelyard("repair", make_wheel(project.root, {M: module}, ARM))
    assert ("dyld may merge" in output) == warns


def test_a_universal_wheel_stays_one_only_if_every_file_is(project, mac, fat):
    assert repaired(project, make_wheel(project.root, {M: fat("m.so", INIT)}, UNIVERSAL))[
        0
    ].endswith(f"{UNIVERSAL}.whl")


def test_a_single_architecture_wheel_loses_the_other_slice(project, mac, fat, needs):
    _, site = repaired(project, make_wheel(project.root, {M: fat("m.so", INIT)}, ARM))
    assert run(needs("llvm-lipo-14"), "-archs", site / M).split() == ["arm64"]


def test_a_library_that_is_nowhere_is_named_and_can_be_given_or_left_out(project, mac):
    mac.library("libhelper.dylib", HELPER)
    raw = make_wheel(project.root, {M: mac.library("m.so", INIT + CALLS, "libhelper.dylib")}, ARM)
    assert "needs @rpath/libhelper.dylib" in project.wheelyard("repair", raw, "-w", "out", status=1)
    project.wheelyard("repair", raw, "-w", "without", "--exclude", "libhelper*")
    assert len(list(repaired(project, raw, "--libs", mac.folder)[1].glob("demo.libs/*"))) == 1


def test_libraries_are_found_as_dyld_finds_them(tmp_path, mac):
    helper = {"demo/lib/libhelper.dylib": mac.library("libhelper.dylib", HELPER)}
    for flags, errors in (
        (["libhelper.dylib", "-Wl,-rpath,@loader_path/lib"], set()),
        (["-Wl,-weak_library,libhelper.dylib"], set()),
        (["libhelper.dylib", "-Wl,-rpath,@executable_path/lib"], {("unresolved-library", M)}),
    ):
        members = {M: mac.library("m.so", INIT + CALLS, *flags), **helper}
        assert found(make_wheel(tmp_path, members, ARM)) == errors


@pytest.mark.parametrize(
    ("options", "flags", "tag", "rule"),
    [
        ({"arch": "x86_64"}, [], ARM, "architecture"),
        ({}, [], UNIVERSAL, "architecture"),
        ({"minimum": "14.0"}, [], ARM, "minimum-os"),
        ({"arch": "x86_64", "minimum": "10.15"}, [], "cp310-abi3-macosx_10_9_x86_64", "minimum-os"),
        ({}, ["-Wl,-no_adhoc_codesign"], ARM, "signature"),
    ],
)
def test_a_module_that_was_built_wrongly(tmp_path, mac, options, flags, tag, rule):
    module = mac.library("m.so", INIT, *flags, **options)
    assert found(make_wheel(tmp_path, {M: module}, tag)) == {(rule, M)}


def test_an_edit_after_signing_is_found_and_repaired(project, mac):
    module = mac.library("m.so", INIT)
    assert findings(make_wheel(project.root, {M: module}, ARM)) == []
    raw = make_wheel(project.root, {M: module.replace(b"@rpath/m.so", b"@rpath/n.so")}, ARM)
    assert found(raw) == {("signature", M)}
    repaired(project, raw)
    project.wheelyard("repack", raw, "-w", "packed")
    project.wheelyard("check-size", raw)


def test_a_java_class_is_no_binary(tmp_path):
    members = {"demo/A.class": struct.pack(">II", 0xCAFEBABE, 61) + bytes(50)}
    assert findings(make_wheel(tmp_path, members, ARM)) == []
