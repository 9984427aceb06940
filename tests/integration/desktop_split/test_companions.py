"""Which wheels share a companion, how installers find it, and what `check-size` advises."""

import json
import os
import random
import struct
import sys

import pytest
import uv
from support.desktop_split import (
    CORE,
    DLL,
    DYLIB,
    INIT,
    LARGE,
    MAC,
    WINDOWS,
    core_dylib,
)
from support.project import run
from support.wheels import make_wheel, names, read

from wheelyard._config.model import Settings
from wheelyard._publish.relabel import relabel
from wheelyard._split.split import Splitting
from wheelyard._systems.macos import macho
from wheelyard._wheel import archive, split_record
from wheelyard._wheel.unpacked import UnpackedWheel

pytestmark = pytest.mark.usefixtures("without_twine")


def test_links_of_the_same_inputs_are_one_file(bench, link):
    first, second, other = (
        {DLL: link("core.dll", LARGE + source, "/debug", f"/timestamp:{stamp}")}
        for source, stamp in ((CORE, 1000), (CORE, 2000), (CORE.replace("42", "43"), 1000))
    )
    assert first != second
    same, different = bench.wheels(WINDOWS, first, second), bench.wheels("win32", first, other)

    assert "Splitting would save up to" in bench.call("check-size", *same)
    assert "Splitting" not in bench.call("check-size", *different)
    log = bench.split([*same, *different])

    assert [bench.moved(wheel) for wheel in (*same, *different)] == [{DLL}, {DLL}, set(), set()]
    assert f"{DLL} stays: it differs between Pythons" in log
    assert read(bench.out / same[0].name, DLL) == read(bench.out / same[1].name, DLL)
    assert "Splitting" not in bench.call("check-size", *bench.out.glob(f"*{WINDOWS}.whl"))


def test_pythons_that_have_one_build_share_a_companion_of_their_own(bench, link, dll):
    other = link("core.dll", LARGE + CORE.replace("42", "43"))
    builds = {"cp310": other, "cp311": dll, "cp312": dll, "cp313": other}
    wheels = bench.wheels(WINDOWS, *({DLL: build} for build in builds.values()), pythons=builds)

    bench.split(wheels)

    tags = {file.name.split("-", 2)[2] for file in bench.out.glob("demo_libs-*")}
    assert tags == {f"cp310.cp313-none-{WINDOWS}.whl", f"cp311.cp312-none-{WINDOWS}.whl"}
    for python in ("cp310", "cp311"):
        target = ["--python-version", f"3.{python[3:]}", "--python-platform", "windows"]
        install = ["install", "-n", "--no-config", "--no-index", "-f", bench.out, *target]
        run(
            uv.find_uv_bin(),
            "pip",
            *install,
            "--python",
            sys.executable,
            "--target",
            python,
            "demo",
        )
        (real,) = bench.folder.glob(f"{python}/demo/*.split")
        assert real.read_bytes() == builds[python]
    bench.call("audit", *bench.out.iterdir())


def test_dylibs_that_differ_in_their_objects_times_are_one_file(bench, mac, needs):
    (mac.folder / "kept.c").write_text(LARGE + CORE.replace("API", ""))
    run(needs("clang"), "-target", "arm64-apple-macos11", "-g", "-c", "kept.c", cwd=mac.folder)
    linked = []
    for time in (1000, 2000):
        os.utime(mac.folder / "kept.o", (time, time))
        linked.append({DYLIB: mac.library("libcore.dylib", "", "kept.o")})
    assert linked[0] != linked[1]
    wheels = bench.wheels(MAC, *linked)
    assert "Splitting would save up to" in bench.call("check-size", *wheels)
    bench.split(wheels)
    assert [bench.moved(wheel) for wheel in wheels] == [{DYLIB}, {DYLIB}]


def test_wheels_that_one_mac_can_install_share_a_companion(bench, mac, dylib):
    """An installer would take an arm64 companion for the universal wheel too."""
    intel = core_dylib(mac, arch="x86_64")
    starts = (1 << 14, 1 << 21)
    rows = (
        struct.pack(">5I", *struct.unpack_from("<4xII", part), start, len(part), 14)
        for start, part in zip(starts, (intel, dylib), strict=True)
    )
    header = struct.pack(">II", 0xCAFEBABE, 2) + b"".join(rows)
    universal = (header.ljust(starts[0], b"\0") + intel).ljust(starts[1], b"\0") + dylib
    (both,) = bench.wheels("macosx_11_0_universal2", {DYLIB: universal}, pythons=["cp311"])
    bench.split([both])
    assert macho.read(bench.install(both) / DYLIB).arches == ("x86_64", "arm64")

    wheels = [*bench.wheels(MAC, {DYLIB: dylib}), both]
    bench.split(wheels)
    assert not any(map(bench.moved, wheels))


def test_each_system_installs_its_companion_by_the_same_requirement(bench, dll, dylib):
    wheels = [*bench.wheels(WINDOWS, {DLL: dll}), *bench.wheels(MAC, {DYLIB: dylib})]
    bench.split(wheels[:2])
    bench.call("split", *wheels[2:], "-w", bench.out)

    listed = {archive.metadata_of(bench.out / wheel.name)["Requires-Dist"] for wheel in wheels}
    assert listed == {"demo-libs===1.0"}
    for platform in (WINDOWS, MAC):
        pip = [sys.executable, "-m", "pip", "--isolated", "download", "--no-index", "-f", bench.out]
        target = ["--only-binary", ":all:", "--platform", platform, "--python-version", "3.12"]
        run(*pip, *target, "-d", platform, "demo", env={"PIP_CONFIG_FILE": os.devnull})
        (companion,) = (bench.folder / platform).glob(f"demo_libs-1.0-py3-none-{platform}.whl")
        assert sum(name.endswith(".split") for name in names(companion)) == 1
    bench.call("audit", *bench.out.iterdir())


def test_wheels_for_no_system_that_is_split_have_the_requirement_and_can_meet_it(bench, dll):
    """A locker reads one wheel's requirements for all, and uv prefers the pure one's."""
    mingw = "mingw_x86_64_ucrt_gnu"
    wheels = bench.wheels(WINDOWS, {DLL: dll})
    wheels += [make_wheel(bench.folder, {INIT: ""}, f"py3-none-{tag}") for tag in ("any", mingw)]
    bench.split(wheels)

    listed = {archive.metadata_of(bench.out / wheel.name)["Requires-Dist"] for wheel in wheels}
    assert len(listed) == 1
    for tag, platform in ((WINDOWS, WINDOWS), (mingw, mingw), ("any", "win32")):
        pip = [sys.executable, "-m", "pip", "--isolated", "download", "--no-index", "-f", bench.out]
        target = ["--only-binary", ":all:", "--platform", platform, "--python-version", "3.12"]
        run(*pip, *target, "-d", tag, "demo", env={"PIP_CONFIG_FILE": os.devnull})
        assert (bench.folder / tag / f"demo_libs-1.0-py3-none-{tag}.whl").is_file()
    target = ["--python-version", "3.12", "--python-platform", "windows", "--target", bench.site]
    install = ["install", "-n", "--no-config", "--no-index", "-f", bench.out, *target]
    run(uv.find_uv_bin(), "pip", *install, "--python", sys.executable, "demo")
    assert [real.read_bytes() for real in bench.site.glob("demo/*.split")] == [dll]
    bench.call("audit", *bench.out.glob("*-any.whl"))


def test_listed_platforms_and_an_old_record_keep_other_systems_free(bench, context, dll):
    (wheel,) = bench.wheels(WINDOWS, {DLL: dll}, pythons=["cp311"])
    settings = Settings(platforms=("windows-x86_64",))
    result = Splitting(context, [wheel], settings, bench.folder / "work").write(
        bench.folder / "out"
    )
    tree = UnpackedWheel.unpack(result.wheels[wheel], bench.folder / "tree")
    assert tree.metadata()["Requires-Dist"] == 'demo-libs==1.0; sys_platform == "win32"'

    old = {"is_companion": False, "required": ["demo-libs"], "companions": [], "moved": {}}
    (tree.dist_info / split_record.FILE).write_text(json.dumps({"format": 1, **old}))
    relabel(tree, None, "1.1", ["*"])
    assert tree.metadata()["Requires-Dist"] == 'demo-libs==1.1; sys_platform == "linux"'


def test_check_size_names_backends_symbols_and_copies(bench, link, mac):
    passes = "".join(
        f'API const char *{name}(void) {{ return "\\0{name} DAG->DAG Instruction Selection"; }}'
        for name in ("X86", "AArch64", "AMDGPU")
    )
    noise = random.Random(0).randbytes(20_000).hex()
    source = f'{passes} API const char noise[] = "{noise}";'
    own, bundled = (link("core.dll", source, f"/timestamp:{stamp}") for stamp in (1000, 2000))
    locals_ = "".join(
        f"__attribute__((used)) static void f{noise[at : at + 200]}(void) {{}}"
        for at in range(0, 20_000, 200)
    )
    dylib = mac.library("libcore.dylib", passes.replace("API", "") + locals_)
    of_windows = {DLL: own, "demo.libs/core-0123456789abcdef.dll": bundled}
    of_mac = {DYLIB: dylib, "demo/libcore.1.dylib": dylib}

    for platform, members, expected in (
        (WINDOWS, of_windows, [".rdata", f"ship {DLL} once"]),
        (MAC, of_mac, ["local symbols", "strip it", "once, such as demo/libcore.1.dylib"]),
    ):
        report = bench.call("check-size", bench.wheels(platform, members)[0])
        assert all(text in report for text in [*expected, "6.7 MB AMDGPU"]), report
