"""Which file of this machine meets a need, for each architecture, and what is refused."""

import pytest
from support.audit import found
from support.msvc_style import Linker, linked_by, load_config
from support.project import run
from support.wheels import make_wheel, names, read
from support.windows_repair import (
    ANSWERS,
    CORE,
    DEEP,
    INIT,
    MAIN,
    TOOL,
    M,
    dlls,
    module,
)

pytestmark = pytest.mark.usefixtures("without_twine")


def test_names_mislead(bench, link, answer, needs, tmp_path):
    """A library may end in .pyd, and a file that ends in .dll may be anything."""
    Linker(tmp_path / "first", needs, "x86")("deep.dll", DEEP)
    (tmp_path / "second").mkdir()
    (tmp_path / "second/deep.dll").write_text("MZ is how this text starts.")
    (link.folder / "deep.dll").rename(link.folder / "DEEP.DLL")
    members = {
        INIT: "",
        "demo/data/deep.dll": "No binary.",
        "demo/core.cp311-win_amd64.pyd": link("core.cp311-win_amd64.pyd", CORE, "deep.lib"),
        M: module(link, "core"),
    }
    wheel = bench.install(members, "--libs", tmp_path / "first", "--libs", tmp_path / "second")
    assert dlls(wheel) == ["demo.libs/DEEP-HASH.DLL", "demo/data/deep.dll"]
    assert answer() == 42


def test_exclude_keep_and_the_folders_name(bench, link):
    link("core.dll", CORE, "deep.lib")
    raw = bench.wheel({INIT: "", M: module(link, "core")})
    wheel = bench.repair(raw, "--exclude=DEEP.*", "--keep=Core.dll", "--lib-sdir=.dlls")
    assert dlls(wheel) == ["demo.dlls/core.dll"]
    assert {
        "action": "excluded",
        "member": dlls(wheel)[0],
        "old": "deep.dll",
        "new": "",
    } in bench.changes
    assert dlls(bench.repair(raw, f"--exclude={link.folder}/*", out="by-path")) == []


def test_what_cannot_be_mended_is_refused(bench, link, needs):
    raw = bench.wheel({INIT: "", M: module(link)})
    link("deep.dll", "API int other(void) { return 0; }")
    assert "defines deep. [undefined-symbol]" in bench.repair(raw, status=1)
    Linker(link.folder, needs, "arm64")("deep.dll", DEEP)
    error = bench.repair(raw, status=1)
    assert "demo/m.pyd needs deep.dll" in error
    assert "is no DLL for win_amd64" in error
    assert "the tag says win_arm64" in bench.repair(raw, "--plat=win_arm64", status=1)
    assert "no tag for Windows" in bench.repair(raw, "--plat=macosx_11_0_arm64", status=2)


@pytest.mark.parametrize(("arch", "platform"), [("arm64", "win_arm64"), ("x86", "win32")])
def test_each_architecture_gets_its_own_dlls(bench, needs, tmp_path, arch, platform):
    """Wine runs neither here, so LLVM reads the result."""
    link = Linker(tmp_path / arch, needs, arch)
    dll = link("deep.dll", DEEP)
    # A cross build may get the tag of the Python that ran it.
    flags = ("--plat", platform, "--libs", bench.link.folder, "--libs", link.folder)
    wheel = bench.install({INIT: "", M: module(link)}, *flags)
    assert wheel.name.endswith(f"{platform}.whl")
    assert found(wheel) == set()
    (bundled,) = bench.site.glob("demo.libs/*")
    assert bundled.read_bytes() == dll
    assert f"Name: {bundled.name}" in run(needs("llvm-readobj"), "--coff-imports", bench.site / M)


@pytest.mark.parametrize("platform", ["any", "win32.win_amd64"])
def test_a_wheel_for_two_architectures_loses_neither_in_silence(bench, link, needs, platform):
    other = Linker(bench.folder / "x86", needs, "x86")("deep.dll", DEEP)
    members = {"demo/32/deep.dll": other, "demo/64/deep.dll": link("deep.dll", DEEP)}
    raw = make_wheel(bench.folder, members, f"py3-none-{platform}")
    assert "has binaries for win32 and win_amd64" in bench.repair(raw, status=2)
    assert bench.repair(raw, "--plat=win32").name.endswith("-win32.whl")


def test_a_pure_tag_gives_way_to_that_of_the_binaries_if_they_have_one(bench, link):
    raw = make_wheel(bench.folder, {"demo/deep.dll": link("deep.dll", DEEP)}, "py3-none-any")
    assert bench.repair(raw, out="plain").name.endswith("-py3-none-win_amd64.whl")
    hybrid = link("deep.dll", DEEP + load_config(is_hybrid=True))
    raw = make_wheel(bench.folder, {"demo/deep.dll": hybrid}, "py3-none-any")
    assert "built for arm64ec, for which no wheel has a tag" in bench.repair(raw, status=1)


def test_arm64ec_is_not_x64_and_arm_lacks_some_of_windows(bench, link, needs, tmp_path):
    hybrid = link("m.pyd", DEEP + load_config(is_hybrid=True))
    assert found(bench.wheel({M: hybrid})) == {("architecture", M)}
    arm = Linker(tmp_path / "arm", needs, "arm64")
    arm64x = arm("m.pyd", DEEP + load_config(is_hybrid=True))
    assert found(bench.wheel({M: arm64x}, "win_arm64")) == set()
    for linker, platform, rules in (
        (link, "win_amd64", []),
        (arm, "win_arm64", ["unresolved-library"]),
    ):
        linker("wow64cpu.dll", DEEP)
        members = {M: linker("m.pyd", ANSWERS.format("deep"), "wow64cpu.lib")}
        assert [rule for rule, _ in found(bench.wheel(members, platform))] == rules


def test_the_newest_runtime_is_bundled_wherever_it_is_in_the_search(
    bench, link, tmp_path, monkeypatch
):
    runtime = link("msvcp140.dll", DEEP)
    raw = bench.wheel({INIT: "", M: linked_by(link("m.pyd", CORE, "msvcp140.lib"), 14, 44)})
    (link.folder / "msvcp140.dll").write_bytes(linked_by(runtime, 14, 29))
    assert "[msvc-runtime]" in bench.repair(raw, status=1)
    monkeypatch.setenv("PROGRAMFILES", str(tmp_path))
    studio = tmp_path / "Microsoft Visual Studio/2022/Community"
    redist = studio / "VC/Redist/MSVC/14.44.35112/x64/Microsoft.VC143.CRT"
    redist.mkdir(parents=True)
    (redist / "msvcp140.dll").write_bytes(newest := linked_by(runtime, 14, 44))
    wheel = bench.repair(raw)
    assert [read(wheel, name) for name in names(wheel) if name.endswith(".dll")] == [newest]
    assert "warning" not in bench.log  # As for a licence text, which that runtime lacks.


def test_only_a_program_gets_the_c_runtime_that_python_brings(bench, link):
    link("vcruntime140.dll", DEEP)
    members = {INIT: "", M: link("m.pyd", CORE, "vcruntime140.lib")}
    assert dlls(bench.repair(bench.wheel(members), out="module")) == []
    members[TOOL] = link("tool.exe", MAIN.format("deep"), "vcruntime140.lib")
    assert dlls(bench.repair(bench.wheel(members))) == ["demo/bin/vcruntime140.dll"]


def test_a_modules_file_name_must_be_for_the_wheels_platform(bench, link):
    for platform, is_right in (("win_amd64", True), ("win32", False)):
        members = {f"demo/m.cp311-{platform}.pyd": link("m.pyd", "API void PyInit_m(void) {}")}
        wheel = make_wheel(bench.folder, members, "cp311-cp311-win_amd64")
        assert (found(wheel) == set()) == is_right
