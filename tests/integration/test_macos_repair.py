"""Which libraries a repaired macOS wheel has, and how it finds them."""

import json
import shutil
import struct

import pytest
from support.audit import found
from support.mac_repair import ARM, CALLS, HELPER, INIT, INTEL, UNIVERSAL, USES, Bench, M

pytestmark = pytest.mark.usefixtures("without_twine")

HERE = "-Wl,-rpath,@loader_path"
OLD_INTEL = {"arch": "x86_64", "minimum": "10.15"}


@pytest.fixture
def bench(mac, tmp_path, needs, capfd):
    return Bench(mac, tmp_path, needs, capfd)


def rpath(bench, folder=""):
    return f"-Wl,-rpath,{bench.mac.folder / folder}"


def test_libraries_are_bundled_and_renamed_and_then_all_is_signed(bench):
    """libuse has no run path, and finds its own library through its user's."""
    bench.library("libhelper.1.dylib", HELPER)
    bench.library("libuse.dylib", CALLS, "libhelper.1.dylib", minimum="12.0")
    uses = ("libuse.dylib", rpath(bench))
    members = {M: bench.module(USES, *uses)}
    members["demo/bin/tool"] = bench.mac.program("tool", USES + "int main() {}", *uses)
    output = bench.repair(members, "--json", tag=UNIVERSAL)
    assert bench.wheel.name == "demo-1.0-cp310-abi3-macosx_12_0_arm64.whl"
    assert "so the wheel is only for arm64" in output
    bundled = ["demo.libs/libuse-X.dylib", "demo.libs/libhelper-X.1.dylib"]
    assert bench.loaded() == bench.loaded("demo/bin/tool") == bundled
    for file in (bench.site / M, bench.site / "demo/bin/tool", *bench.site.glob("demo.libs/*")):
        assert bytes(bench.mac.folder) not in file.read_bytes()
        assert bench.is_signed(file)
    report, _ = json.JSONDecoder().raw_decode(output)
    actions = {change["action"] for change in report["wheels"][0]["changes"]}
    assert actions == {"bundled", "executable", "needed", "search-path", "soname", "stripped"}

    first = {name: (bench.site / name).read_bytes() for name in members}
    first |= {f"demo.libs/{file.name}": file.read_bytes() for file in bench.site.glob("*.libs/*")}
    bench.repair(first)
    assert {name: (bench.site / name).read_bytes() for name in first} == first


def test_a_library_that_is_nowhere_is_named_and_can_be_given(bench, monkeypatch):
    bench.library("lib/libhelper.1.dylib", HELPER)
    members = {M: bench.module(CALLS, "lib/libhelper.1.dylib")}
    output = bench.refusal(members)
    assert "needs @rpath/libhelper.1.dylib" in output
    assert 'exclude = ["libhelper.*dylib"]' in output
    bench.repair(members, "--libs", bench.mac.folder / "lib", "--lib-sdir", "/lib")
    assert bench.loaded() == ["demo/lib/libhelper-X.1.dylib"]
    monkeypatch.setenv("DYLD_LIBRARY_PATH", str(bench.mac.folder / "lib"))
    bench.repair(members, "--keep", "libhelper*")
    assert bench.loaded() == ["demo.libs/libhelper.1.dylib"]


def test_a_library_is_where_its_symbolic_link_leads(bench):
    bench.library("Cellar/libhelper.dylib", HELPER, install_name="@loader_path/libhelper.dylib")
    link = bench.mac.folder / "libuse.dylib"
    bench.library("Cellar/libuse.dylib", CALLS, "Cellar/libhelper.dylib", install_name=link)
    link.symlink_to("Cellar/libuse.dylib")
    bench.repair({M: bench.module(USES, link)})
    assert bench.loaded() == ["demo.libs/libuse-X.dylib", "demo.libs/libhelper-X.dylib"]


def test_libraries_of_one_name_stay_apart(bench):
    first = bench.outside("a/libutil.dylib", HELPER)
    user = bench.outside("libuse.dylib", CALLS, first)
    second = bench.outside("b/libutil.dylib", "int second;")
    members = {"demo/libutil.dylib": bench.library("libutil.dylib", "int own;")}
    members[M] = bench.module(USES, "libutil.dylib", second, user, HERE)
    bench.repair(members)
    assert bench.loaded() == [
        *("demo/libutil.dylib", "demo.libs/libutil-X.dylib"),
        *("demo.libs/libuse-X.dylib", "demo.libs/2/libutil-X.dylib"),
    ]
    assert "_helper" in bench.tool("nm", *bench.site.glob("demo.libs/2/*"))


def test_the_wheels_own_library_is_taken_in_place_of_its_twin(bench):
    helper = bench.library("build/libhelper.dylib", HELPER)
    members = {M: bench.module(CALLS, "build/libhelper.dylib", rpath(bench, "build"))}
    members["demo-1.0.data/platlib/demo/lib/libhelper.dylib"] = helper
    bench.repair(members)
    assert bench.commands(M, "LOAD_DYLIB|RPATH")[1:] == ["@loader_path/lib/libhelper.dylib"]


def test_a_choice_among_libraries_is_left_to_the_code_that_makes_it(bench):
    members = {"demo/__init__.py": "import ctypes; ctypes.CDLL(f'{best()}/libhelper.dylib')"}
    members["demo/gpu/libhelper.dylib"] = bench.library("libhelper.dylib", HELPER + "int gpu;")
    members["demo/libhelper.dylib"] = bench.library("libhelper.dylib", HELPER)
    for flags in ([], [HERE]):
        bench.repair({**members, M: bench.module(CALLS, "libhelper.dylib", *flags)})
        assert "@rpath/libhelper.dylib" in bench.commands(M, "LOAD_DYLIB")


def test_a_need_that_depends_on_its_loader_is_refused(bench):
    bench.library("a/libhelper.dylib", HELPER)
    bench.library("b/libhelper.dylib", HELPER + "int other;")
    user = bench.outside("libuse.dylib", CALLS, "a/libhelper.dylib")
    members = {
        f"demo/{each}/m.abi3.so": bench.module(USES, user, rpath(bench, each)) for each in "ab"
    }
    assert "depends on what loads it" in bench.refusal(members)


def test_weak_and_reexported_libraries_are_bundled_as_what_they_are(bench):
    real = bench.outside("libreal.dylib", HELPER)
    umbrella = bench.outside("libumbrella.dylib", "", f"-Wl,-reexport_library,{real}")
    present, absent = (bench.outside(f"lib{name}.dylib", "") for name in ("present", "absent"))
    weak = [f"-Wl,-weak_library,{path}" for path in (present, absent)]
    module = bench.module(CALLS, umbrella, *weak)
    absent.unlink()
    bench.repair({M: module})
    assert set(bench.loaded()) == {
        f"demo.libs/lib{name}-X.dylib" for name in ("umbrella", "real", "present")
    }
    assert bench.commands(M, "LOAD_WEAK_DYLIB")[1] == str(absent)
    assert bench.commands(*bench.site.glob("demo.libs/libumbrella*"), "REEXPORT_DYLIB")


def test_a_framework_is_bundled_with_its_resources(bench):
    inner = "Kit.framework/Versions/A"
    bench.library(f"{inner}/Kit", HELPER, install_name=f"@rpath/{inner}/Kit")
    members = {M: bench.module(CALLS, f"{inner}/Kit")}
    bench.repair(members, "--libs", bench.mac.folder)
    assert bench.loaded() == ["demo.libs/Kit-X"]
    (bench.mac.folder / inner / "Resources").mkdir()
    (bench.mac.folder / inner / "Resources/default.metallib").write_text("kernels")
    bench.repair(members, "--libs", bench.mac.folder)
    assert bench.loaded() == ["demo.libs/Kit-X.framework/Kit"]
    assert bench.members("*/*/Resources/*") == [
        "demo.libs/Kit-X.framework/Resources/default.metallib"
    ]


def test_a_bare_install_name_is_looked_for_on_the_run_paths(bench):
    bench.library("libhelper.dylib", HELPER, install_name="libhelper.dylib")
    members = {M: bench.module(CALLS, "libhelper.dylib", rpath(bench))}
    bench.repair(members)
    assert bench.loaded() == ["demo.libs/libhelper-X.dylib"]
    bench.repair(members, "--exclude", "libhelper*", errors=["unresolved-library"])
    assert bench.commands(M, "RPATH") == [str(bench.mac.folder)]


def test_an_excluded_library_stays_within_reach(bench):
    bench.library("brew/libhelper.dylib", HELPER)
    members = {M: bench.module(CALLS, "brew/libhelper.dylib", rpath(bench), rpath(bench, "brew"))}
    brew = bench.mac.folder / "brew"
    for pattern in ("libhelper*", f"{brew}/*"):
        bench.repair(members, "--exclude", pattern, errors=["unresolved-library"])
        assert bench.commands(M, "RPATH") == [str(brew)]
    shutil.rmtree(brew)
    bench.repair(members, "--exclude", "libhelper*", errors=["unresolved-library"])
    assert bench.commands(M, "RPATH") == [str(bench.mac.folder), str(brew)]


def test_what_an_excluded_library_needs_too_keeps_its_install_name(bench):
    bench.library("libhelper.dylib", HELPER)
    bench.library("libuse.dylib", CALLS, "libhelper.dylib")
    members = {M: bench.module(USES, "libhelper.dylib", "libuse.dylib", rpath(bench))}
    bench.repair(members, "--exclude", "libuse*", errors=["unresolved-library"])
    assert bench.commands(*bench.site.glob("demo.libs/*"), "ID_DYLIB") == ["@rpath/libhelper.dylib"]


def test_a_runtime_for_ios_is_only_data_unless_it_is_linked(bench):
    runtime = bytearray(bench.library("librt.dylib", HELPER, "-Wl,-no_adhoc_codesign"))
    runtime[runtime.index(struct.pack("<II", 0x32, 32)) + 8] = 2  # LC_BUILD_VERSION's platform.
    members = {"demo/librt.dylib": bytes(runtime), M: bench.module("")}
    bench.repair(members)
    assert (bench.site / "demo/librt.dylib").read_bytes() == runtime
    members[M] = bench.module(CALLS, "librt.dylib", HERE)
    assert found(bench.raw(members)) == {("minimum-os", "demo/librt.dylib")}


@pytest.mark.parametrize("is_by_path", [False, True])
@pytest.mark.parametrize("is_still_there", [False, True])
def test_a_dependencys_library_is_found_where_it_is_installed(bench, is_by_path, is_still_there):
    name = "env/site-packages/big/lib/libbig.dylib"
    (bench.outside if is_by_path else bench.library)(name, HELPER)
    members = {M: bench.module(CALLS, name, rpath(bench, "env/site-packages/big/lib"))}
    library = (bench.mac.folder / name).read_bytes()
    if not is_still_there:
        (bench.mac.folder / name).unlink()
    flags = ("--provided-by", "big=libbig*")
    assert "does not depend on" in bench.refusal(members, *flags)
    bench.repair(members, *flags, metadata="Requires-Dist: big\n", errors=["unresolved-library"])
    (bench.site / "big/lib").mkdir(parents=True)
    (bench.site / "big/lib/libbig.dylib").write_bytes(library)
    assert bench.loaded() == ["big/lib/libbig.dylib"]


def test_plat_is_the_tag_or_an_error(bench, monkeypatch):
    members = {M: bench.module(CALLS, bench.outside("libhelper.dylib", HELPER, minimum="13.3"))}
    output = bench.refusal(members, "--plat", "macosx_11_0_arm64")
    assert "libhelper.dylib needs macOS 13.3" in output
    assert "--plat macosx_14_0_arm64" in output
    assert "needs macOS 13.3" in bench.refusal(members, "--no-update-tags")
    assert "not x86_64" in bench.refusal(members, "--plat", "macosx_14_0_universal2")
    assert "[architecture]" in bench.refusal(members, "--plat", "macosx_14_0_x86_64")
    assert "macosx_14_0_arm64" in bench.refusal(members, "--plat", "macosx_13_3_arm64", status=2)
    bench.repair(members, "--plat", "macosx_15_0_arm64")
    assert bench.wheel.name.endswith("-macosx_15_0_arm64.whl")
    monkeypatch.setenv("AUDITWHEEL_PLAT", "manylinux_2_28_x86_64")
    bench.repair(members)
    assert bench.wheel.name.endswith("-macosx_14_0_arm64.whl")
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "15.1")
    bench.repair(members)
    assert bench.wheel.name.endswith("-macosx_15_0_arm64.whl")
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "13.0")
    assert "MACOSX_DEPLOYMENT_TARGET=13.3" in bench.refusal(members)


def test_a_wheel_stays_universal_if_each_architecture_has_what_its_code_opens(bench):
    members = {M: bench.fat("fat.so", bench.module(""), bench.module("", **OLD_INTEL))}
    members["demo/libneon.dylib"] = bench.library("libneon.dylib", HELPER)
    code = {"demo/__init__.py": "load('libneon.dylib' if is_arm else 'libavx.dylib')"}
    avx = {"demo/libavx.dylib": bench.library("libavx.dylib", HELPER, **OLD_INTEL)}
    for more, tag in (({}, UNIVERSAL), (code, ARM), (code | avx, UNIVERSAL)):
        bench.repair(members | more, tag=UNIVERSAL)
        assert bench.wheel.name.endswith(f"{tag}.whl")


def test_a_wheel_stays_universal_with_a_program_for_each_architecture(bench):
    members = {"demo/tool-arm64": bench.mac.program("tool", "int main() {}")}
    intel = bench.mac.program("tool", "int main() {}", **OLD_INTEL)
    bench.repair({**members, "demo/tool-x86_64": intel}, tag=UNIVERSAL)
    assert bench.wheel.name.endswith(f"{UNIVERSAL}.whl")
    assert "not x86_64" in bench.refusal({**members, "demo/other": intel}, tag=UNIVERSAL)


def test_the_tag_is_not_lowered_below_what_a_static_library_needs(bench):
    bench.mac.program("helper.o", HELPER, "-c", minimum="13.0")
    bench.tool("ar", "rc", bench.folder / "libhelper.a", bench.mac.folder / "helper.o")
    members = {M: bench.module(""), "demo/empty.a": ""}
    members["demo/libhelper.a"] = (bench.folder / "libhelper.a").read_bytes()
    for claimed, true in ((14, 13), (12, 12)):
        bench.repair(members, tag=f"cp310-abi3-macosx_{claimed}_0_arm64")
        assert bench.wheel.name.endswith(f"macosx_{true}_0_arm64.whl")


def test_each_architecture_gets_its_own_libraries(bench):
    arm = bench.module(CALLS, bench.outside("opt/libhelper.dylib", HELPER))
    of_intel = bench.outside("local/libhelper.dylib", HELPER, **OLD_INTEL)
    members = {M: bench.fat("fat.so", arm, bench.module(CALLS, of_intel, **OLD_INTEL))}
    bench.repair(members, tag=UNIVERSAL)
    assert bench.wheel.name.endswith(f"{UNIVERSAL}.whl")
    assert bench.loaded(arch="x86_64") == ["demo.libs/libhelper-X.dylib"]
    assert bench.loaded(arch="arm64") == ["demo.libs/2/libhelper-X.dylib"]
    of_intel.unlink()
    assert f"needs {of_intel}" in bench.refusal(members, tag=UNIVERSAL)
    bench.repair(members, tag=ARM)
    assert bench.tool("lipo-14", "-archs", bench.site / M).split() == ["arm64"]
    bench.outside("local/libhelper.dylib", HELPER)
    assert "libhelper.dylib is for arm64, not x86_64" in bench.refusal(members, tag=INTEL)


def test_only_a_script_that_needs_site_packages_moves(bench):
    helper = bench.outside("libhelper.dylib", HELPER)
    tool = bench.mac.program("tool", CALLS + "int main() {}", helper)
    plain = bench.mac.program("plain", "int main() {}")
    scripts = "demo-1.0.data/scripts"
    bench.repair({f"{scripts}/tool": tool, f"{scripts}/plain": plain})
    assert bench.loaded("demo.scripts/tool") == ["demo.libs/libhelper-X.dylib"]
    assert (bench.site / scripts / "tool").read_text().startswith("#!python")
    assert bench.is_signed(f"{scripts}/plain")
    bench.repair({"demo-1.0.data/data/libexec/tool": tool})
    assert bench.loaded("demo-1.0.data/data/libexec/tool") == [
        "demo-1.0.data/data/lib/libhelper-X.dylib"
    ]


@pytest.mark.parametrize(
    ("more", "staying"),
    [
        ({}, [".1"]),
        ({"demo/__init__.py": "load('libhelper.1.2.dylib')"}, [".1.2"]),
        ({"demo/__init__.py": "load(f'lib{name}.dylib', name='helper')"}, [""]),
        ({"demo/__init__.py": "load(f'libhelper.{version}.dylib')"}, [".1.2", ".1", ""]),
        ({"demo/include/helper.h": "int helper(void);"}, [".1", ""]),
    ],
)
def test_a_copy_that_a_symbolic_link_became_goes_unless_it_can_be_reached(bench, more, staying):
    helper = bench.library("libhelper.1.dylib", HELPER)
    members = {f"demo/libhelper{version}.dylib": helper for version in (".1.2", ".1", "")}
    members["demo/libuse.dylib"] = bench.library("libuse.dylib", CALLS, "libhelper.1.dylib")
    members[M] = bench.module(USES, "libuse.dylib", "libhelper.1.dylib", HERE)
    bench.repair({**members, **more})
    assert bench.members("demo/libhelper*") == [f"demo/libhelper{each}.dylib" for each in staying]
    assert len(bench.loaded()) == 2


def test_links_lead_to_the_copy_that_code_opens(bench):
    """Otherwise a process would have two of the library, each with its own state."""
    helper = bench.library("libhelper.1.dylib", HELPER)
    members = {"demo/libhelper.1.dylib": helper, "demo/libhelper.dylib": helper}
    members["demo/helperConfig.cmake"] = "set(library libhelper.1.dylib)"
    members["demo/__init__.py"] = "ctypes.CDLL(here / 'libhelper.dylib')"
    members[M] = bench.module(CALLS, "libhelper.1.dylib", HERE)
    bench.repair(members)
    assert bench.loaded() == ["demo/libhelper.dylib"]
    bench.repair({**members, f"{M}.sha256": "0123"})
    assert (bench.site / M).read_bytes() == members[M]


def test_a_copy_that_an_earlier_repair_made_goes(bench):
    name = "@loader_path/.dylibs/libhelper.dylib"
    members = {"demo/lib/libhelper.dylib": bench.library("libhelper.dylib", HELPER)}
    members[M] = bench.module(CALLS, "libhelper.dylib")
    members["demo/__init__.py"] = "load('lib/libhelper.dylib')"
    edit = ("install-name-tool-14", "-change", "@rpath/libhelper.dylib", name)
    bench.tool(*edit, bench.mac.folder / "m.so")
    library = bench.mac.folder / "libhelper.dylib"
    bench.tool("install-name-tool-14", "-id", "/DLC/demo/libhelper.dylib", library)
    members[M] = (bench.mac.folder / "m.so").read_bytes()
    members["demo/.dylibs/libhelper.dylib"] = library.read_bytes()
    assert "dropped demo/.dylibs/libhelper.dylib" in bench.repair(members)
    assert bench.loaded() == bench.members("**/*.dylib") == ["demo/lib/libhelper.dylib"]

    del members["demo/lib/libhelper.dylib"]
    bench.repair(members, "--no-strip")
    for member in (M, "demo/.dylibs/libhelper.dylib"):
        assert (bench.site / member).read_bytes() == members[member]


def test_equal_files_that_load_different_libraries_are_no_copies(bench):
    members = {}
    for folder in ("a", "b"):
        helper = bench.library("libhelper.dylib", HELPER + f"int {folder};")
        members[f"demo/{folder}/libhelper.dylib"] = helper
        members[f"demo/{folder}/libuse.dylib"] = bench.library(
            "libuse.dylib", CALLS, "libhelper.dylib"
        )
        members[f"demo/{folder}/m.abi3.so"] = bench.module(USES, "libuse.dylib", HERE)
    assert members["demo/a/libuse.dylib"] == members["demo/b/libuse.dylib"]
    bench.repair(members)
    assert bench.loaded("demo/b/m.abi3.so") == ["demo/b/libuse.dylib", "demo/b/libhelper.dylib"]


@pytest.mark.parametrize(("visibility", "warns"), [("default", True), ("hidden", False)])
def test_weak_symbols_of_mlir_that_dyld_would_merge_get_a_warning(bench, visibility, warns):
    source = INIT + "__attribute__((weak)) int _ZN4mlir6detail2idE = 1;"
    module = bench.library("m.so", source, f"-fvisibility={visibility}")
    assert ("dyld may merge" in bench.repair({M: module})) == warns


def test_of_copies_that_nothing_links_or_names_the_plainest_stays(bench):
    library = bench.library("libhelper.1.dylib", HELPER)
    bench.repair({f"demo/libhelper{end}.dylib": library for end in ("", ".1", ".1.2")})
    assert bench.members("demo/*") == ["demo/libhelper.dylib"]
    bench.repair({f"demo/{folder}/libhelper.dylib": library for folder in "ab"})
    assert bench.members("demo/*/*") == ["demo/a/libhelper.dylib", "demo/b/libhelper.dylib"]


def test_a_program_finds_a_library_from_its_own_path(bench):
    name = "@executable_path/../lib/libhelper.dylib"
    members = {"demo/lib/libhelper.dylib": bench.library("h.dylib", HELPER, install_name=name)}
    members["demo/bin/tool"] = bench.mac.program("tool", CALLS + "int main() {}", "h.dylib")
    bench.repair(members)
    assert name in bench.commands("demo/bin/tool", "LOAD_DYLIB")
    assert bench.members("demo.libs/*") == []


def test_an_old_load_command_gives_the_oldest_macos_too(bench):
    module = bench.module("", arch="x86_64", minimum="10.13")
    bench.repair({M: module}, tag="cp310-abi3-macosx_10_9_x86_64")
    assert "LC_VERSION_MIN_MACOSX" in bench.dump(M, "--private-headers")
    assert bench.wheel.name.endswith("macosx_10_13_x86_64.whl")
