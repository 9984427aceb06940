"""What the audit and the repair refuse with default settings, although the wheel may import."""

import json
import tarfile
from pathlib import Path

import pytest
from support.audit import HostCompiler, broken_rules, findings, found
from support.wheels import make_wheel, names, read

from wheelyard._audit import verdict
from wheelyard._config.model import Settings
from wheelyard._config.tables.gates import Audit, Waiver
from wheelyard._config.tables.llvm import Llvm
from wheelyard._config.tables.repair import Repair
from wheelyard._core.context import open_context
from wheelyard._core.errors import WheelyardError
from wheelyard._repair import sbom, self_audit
from wheelyard._wheel import split_record
from wheelyard._wheel.split_record import SplitRecord
from wheelyard._wheel.unpacked import UnpackedWheel

pytestmark = pytest.mark.usefixtures("without_twine")

CORE = "demo/libcore.so"
INFO = "demo-1.0.dist-info"
PURE = "py3-none-any"
STATIC_LLVM = 'const char *text = "LLVM ERROR: ";'
WITH_LLVM = Settings(llvm=Llvm(commit="a" * 40))
LICENCE = Path(sbom.__file__).with_name("LICENSE-of-LLVM.txt").read_text()


@pytest.fixture
def compiler(tmp_path, needs):
    return HostCompiler(tmp_path, needs)


def needing(compiler, library, *flags):
    compiler.library(library, "int theirs;")
    return {CORE: compiler.library("libcore.so", "int core;", f"-l:{library}", *flags)}


def unpacked(tmp_path, members):
    return UnpackedWheel.unpack(make_wheel(tmp_path, members), tmp_path / "tree")


@pytest.mark.parametrize(
    ("library", "flags", "example"),
    [
        ("libprotobuf.so.9", [], "protobuf"),
        ("libother.so", ["-Wl,-rpath,$ORIGIN/../protobuf/lib"], "protobuf"),
        ("libother.so", ["-Wl,-rpath,$ORIGIN/../google"], "NAME"),
    ],
)
def test_a_like_name_is_no_provider(compiler, tmp_path, library, flags, example):
    members = needing(compiler, library, *flags)
    wheel = make_wheel(tmp_path, members, metadata="Requires-Dist: protobuf<9\n")
    (error,) = [finding for finding in findings(wheel) if finding["severity"] == "error"]
    assert error["rule"] == "unresolved-library"
    assert f"--provided-by {example}={library}" in error["message"]
    assert f'{example} = ["{library}"]' in error["message"]


def test_a_dependency_that_is_at_hand_is_looked_in(compiler, tmp_path):
    wheel = make_wheel(tmp_path, needing(compiler, "libz3.so"), metadata="Requires-Dist: z3<9\n")
    declared = Settings(repair=Repair(provided_by={"z3": ("libz3*",)}))
    assert found(wheel, settings=declared) == set()
    without = make_wheel(tmp_path, {}, name="z3")
    assert found(wheel, without, settings=declared) == {("unresolved-library", CORE)}
    holding = make_wheel(tmp_path, {"z3/libz3.so": (tmp_path / "libz3.so").read_bytes()}, name="z3")
    assert found(wheel, holding) == set()


@pytest.mark.parametrize(("folder", "passes"), [("nvidia/cu13/lib", True), ("nvidia/lib", False)])
def test_nvidias_wheel_provides_the_runtime_in_its_folder(compiler, tmp_path, folder, passes):
    members = needing(compiler, "libcudart.so.13", f"-Wl,-rpath,$ORIGIN/../{folder}")
    members["demo/__init__.py"] = "CDLL('libcore.so')"
    wheel = make_wheel(tmp_path, members, metadata="Requires-Dist: nvidia-cuda-runtime<14\n")
    assert broken_rules(wheel) == (set() if passes else {"gpu-at-import"})


def test_llvm_from_a_sibling_wheel_counts_and_needs_no_licence(compiler, tmp_path):
    members = needing(compiler, "libclang-cpp.so.21")
    wheel = make_wheel(tmp_path, members, metadata="Requires-Dist: sdk<22\n")
    settings = Settings(llvm=WITH_LLVM.llvm, repair=Repair(provided_by={"sdk": ("libclang*",)}))
    assert found(wheel, settings=settings) == set()


def test_a_pure_wheel_lacks_llvm_unless_that_is_waived(tmp_path):
    wheel = make_wheel(tmp_path, {}, PURE)
    assert found(wheel, settings=WITH_LLVM) == {("unused-llvm", "")}
    audit = Audit(waive=(Waiver("unused-llvm", reason="Only TableGen."),))
    assert found(wheel, settings=Settings(llvm=WITH_LLVM.llvm, audit=audit)) == set()


@pytest.mark.parametrize(
    ("text", "passes"), [(LICENCE, True), ("Apache-2.0 with LLVM Exceptions", False)]
)
def test_only_the_text_of_llvms_licence_counts(compiler, tmp_path, text, passes):
    members = {CORE: compiler.library("libcore.so", STATIC_LLVM), f"{INFO}/LICENSE": text}
    assert broken_rules(make_wheel(tmp_path, members)) == (set() if passes else {"bundled-licence"})


def test_a_companion_needs_llvms_licence_itself(compiler, tmp_path):
    tree = unpacked(tmp_path, {CORE: compiler.library("libcore.so", STATIC_LLVM)})
    SplitRecord(is_companion=True).write(tree)
    companion = tree.pack(tmp_path / "out", None)
    assert split_record.is_companion(companion)
    assert found(companion) == {("bundled-licence", CORE)}


@pytest.mark.parametrize(
    ("member", "source"),
    [
        (CORE, STATIC_LLVM),
        (CORE, "int _ZN4llvm4hashEv(void) { return 0; }"),
        ("demo/lib/libLLVMSupport.a", None),
        ("demo/include/llvm-c/Core.h", None),
    ],
)
def test_any_part_of_llvm_brings_its_licence(compiler, tmp_path, member, source):
    tree = unpacked(tmp_path, {member: compiler.library("libcore.so", source) if source else "x"})
    sbom.write(tree, [], None, {})
    wheel = tree.pack(tmp_path / "out", None)
    assert read(wheel, f"{INFO}/licenses/bundled/llvm/LICENSE-of-LLVM.txt").decode() == LICENCE
    assert "bundled-licence" not in broken_rules(wheel)


def test_a_second_repair_adds_the_licence_that_the_first_left_out(compiler, tmp_path):
    earlier = json.dumps({"components": [{"name": "llvm"}]})
    members = {CORE: compiler.library("libcore.so", STATIC_LLVM)}
    tree = unpacked(tmp_path, members | {f"{INFO}/sboms/wheelyard.cdx.json": earlier})
    sbom.write(tree, [], None, {})
    assert found(tree.pack(tmp_path / "out", None)) == set()


def test_a_wheel_without_llvm_gets_no_licence(compiler, tmp_path):
    tree = unpacked(tmp_path, {CORE: compiler.library("libcore.so", "int core;")})
    sbom.write(tree, [], None, {})
    assert not any("licenses" in name for name in names(tree.pack(tmp_path / "out", None)))


def test_a_conda_package_may_install_its_licence_as_a_file(tmp_path):
    files = ["lib/libgomp.so.1", "share/licenses/gcc-libs/EXCEPTION"]
    (tmp_path / "conda-meta").mkdir()
    record = {"name": "libgomp", "version": "15", "files": files}
    (tmp_path / "conda-meta/libgomp-15-0.json").write_text(json.dumps(record))
    assert sbom.of_file(tmp_path / files[0]).texts == (tmp_path / files[1],)


def test_a_packages_library_needs_its_licence_text(tmp_path):
    tree = unpacked(tmp_path, {})
    component = sbom.Component("libzstd", "1.5")
    with pytest.raises(WheelyardError, match="is bundled with no licence text"):
        sbom.write(tree, [component], None, {})
    (tree.dist_info / "LICENSE.libzstd").write_text("BSD")
    sbom.write(tree, [component], None, {})
    assert "libzstd" in (tree.dist_info / "sboms/wheelyard.cdx.json").read_text()


@pytest.mark.parametrize(
    ("member", "stray"),
    [
        ("demo/sub/.git/objects/info/alternates", "demo/sub/.git"),
        ("demo/sub/.git", "demo/sub/.git"),
        ("site/wheelyard.files/1/old.whl", "site/wheelyard.files"),
        ("wheelhouse/.wheelyard/manifest.json", "wheelhouse/.wheelyard"),
    ],
)
def test_stray_files_in_a_wheel_or_an_sdist(tmp_path, member, stray):
    wheel = make_wheel(tmp_path, {member: "x", "demo/.gitignore": ""}, PURE)
    assert found(wheel) == {("stray-file", stray)}
    sdist = tmp_path / "demo-1.0.tar.gz"
    with tarfile.open(sdist, "w:gz") as archive:
        archive.addfile(tarfile.TarInfo(f"demo-1.0/{member}"))
    with open_context(tmp_path) as context, pytest.raises(WheelyardError, match=stray):
        verdict.check_sdist(context, sdist)


def test_a_declared_licence_that_is_absent_stops_every_upload(tmp_path):
    wheel = make_wheel(tmp_path, {}, PURE, metadata="License-File: COPYING\n")
    with open_context(tmp_path) as context:
        (finding,), _ = verdict.examine(context, wheel, Settings())
    assert (finding.rule, finding.fault.severity) == ("licence-file", "error")


def test_a_program_needs_libpython_unless_users_are_to_have_it(compiler, tmp_path):
    compiler.library("libpython3.12.so.1.0", "int python;")
    program = compiler.program("tool", "int main() {}", "-l:libpython3.12.so.1.0")
    wheel = make_wheel(tmp_path, {"demo/tool": program}, modes={"demo/tool": 0o100755})
    assert "libpython" in broken_rules(wheel)
    settings = Settings(repair=Repair(exclude=("libpython*",)))
    assert "libpython" not in broken_rules(wheel, settings=settings)


@pytest.mark.parametrize(("script", "fails"), [("tool.sh", True), ("tool.py", False)])
def test_a_script_that_the_code_starts_needs_its_run_bit(tmp_path, script, fails):
    members = {"demo/__init__.py": f"run('bin/{script}')", f"demo/bin/{script}": "#!/bin/sh"}
    assert broken_rules(make_wheel(tmp_path, members, PURE)) == ({"run-bit"} if fails else set())


@pytest.mark.parametrize(
    ("member", "tag"), [("demo/m.so", "cp314-none"), ("demo/m.abi3.so", "cp315-abi3t")]
)
def test_a_tag_that_admits_a_free_threaded_python(compiler, tmp_path, member, tag):
    source = "int PyCode_NewEmpty(); int PyInit_m(void) { return PyCode_NewEmpty(); }"
    members = {member: compiler.library("m.so", source)}
    assert "abi-tag" in broken_rules(make_wheel(tmp_path, members, f"{tag}-manylinux_2_28_x86_64"))


@pytest.mark.parametrize(("tag", "fails"), [("cp315-abi3.abi3t", False), ("cp312-abi3", True)])
def test_python3t_dll_comes_only_with_a_free_threaded_abi(windows, tmp_path, tag, fails):
    windows.library("python3t.dll", "int PyLong_FromLong(int n) { return n; }")
    source = "int PyLong_FromLong(int); int PyInit_m(void) { return PyLong_FromLong(1); }"
    members = {"demo/m.pyd": windows.library("m.pyd", source, "python3t.dll")}
    broken = broken_rules(make_wheel(tmp_path, members, f"{tag}-win_amd64"))
    assert ("libpython" in broken) == fails


@pytest.mark.parametrize("command", ["audit", "check-size", "smoke"])
def test_a_flag_of_the_build_is_refused_with_named_wheels(project, command):
    wheel = make_wheel(project.root, {}, PURE)
    assert "--nightly does nothing" in project.wheelyard(command, wheel, "--nightly", status=2)


@pytest.mark.parametrize(
    ("source", "flags", "rule"),
    [
        ("int PyInit_m(void) { return 0; }", ["-Wl,-z,execstack"], "executable-stack"),
        ("int gone(void); int PyInit_m(void) { return gone(); }", [], "undefined-symbol"),
    ],
)
def test_repair_writes_no_module_that_cannot_be_loaded(compiler, tmp_path, source, flags, rule):
    members = {"demo/m.so": compiler.library("m.so", source, *flags)}
    tree = unpacked(tmp_path, members)
    with pytest.raises(WheelyardError, match=rule):
        self_audit.check(self_audit.subject(tree, tree.binaries(), Settings()), ())
