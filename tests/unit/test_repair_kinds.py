"""Wheels without LLVM do after a repair what they did before. This machine's gcc builds them."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from support.plain import PlainBuilder, tags_of

from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._systems.linux.binary import elf, strip

ANSWER = "int answer(void) { return %d; }"
PRINTS = 'int answer(void), printf(const char *, ...); int main(void) { printf("%d", answer()); }'
MODULE = "int answer(void); int PyInit_m(void) { return answer(); }"
ORIGIN = "-Wl,-rpath,$ORIGIN"
OF_PYTHON = "-Danswer=Py_IsInitialized"
SCRIPTS = "demo-1.0.data/scripts"


@pytest.fixture
def plain(tmp_path, context, needs):
    needs("g++")
    return PlainBuilder(tmp_path / "plain", context)


def test_a_wheel_that_needs_nothing_keeps_every_name_and_byte(plain):
    source = "namespace demo { inline int &count() { static int n; return n; } }\n"
    source += 'extern "C" int answer() { return ++demo::count(); }'
    library = plain.library("w/demo/libown.so.1", source, "-s", language="c++")
    for copy in ("w/demo/libown.so", "w/demo/gpu/libown.so.1"):
        plain.copy(library, copy)
    plain.library("w/demo/m.so", MODULE, library, ORIGIN, "-s")
    plain.program(f"w/{SCRIPTS}/tool", "int main(void) { return 0; }", "-s")
    repaired = plain.repair()
    assert repaired.report.changes == []
    with zipfile.ZipFile(plain.raw) as raw, zipfile.ZipFile(repaired.output) as result:
        names = [name for name in raw.namelist() if ".dist-info/" not in name]
        assert [result.read(name) for name in names] == [raw.read(name) for name in names]


def test_an_inherited_rpath_wins_over_the_system(plain):
    plain.library("out/libgomp.so.1", ANSWER % 42)
    middle = "int answer(void); int middle(void) { return answer(); }"
    plain.library("out/libmid.so", middle, "out/libgomp.so.1")
    rpath = f"-Wl,--disable-new-dtags,-rpath,{plain.folder}/out"
    plain.program("w/demo/tool", PRINTS, "-Danswer=middle", "out/libmid.so", rpath)
    plain.repair()
    assert plain.run("demo/tool") == "42"


def test_two_libraries_of_one_soname_stay_two(plain):
    for number, name in enumerate(("cpu", "gpu"), 1):
        library = plain.library(f"out/{name}/libback.so", ANSWER % number)
        plain.program(f"w/demo/{name}", PRINTS, library, f"-Wl,-rpath,{library.parent}")
    plain.repair()
    assert (plain.run("demo/cpu"), plain.run("demo/gpu")) == ("1", "2")


def test_an_outside_filtee_and_a_faster_twin_are_bundled_too(plain):
    plain.library("out/libquick.so", ANSWER % 2)
    plain.library("out/glibc-hwcaps/x86-64-v2/libquick.so", ANSWER % 3)
    front = plain.library("out/libfront.so", ANSWER % 1, "-Wl,-f,libquick.so", ORIGIN)
    tool = plain.program("w/demo/tool", PRINTS, front, f"-Wl,-rpath,{front.parent}")
    before = subprocess.check_output([tool], text=True)
    plain.repair()
    assert plain.run("demo/tool") == before != "1"
    assert len(list(plain.site.rglob("libquick.so"))) == 2


def test_what_an_excluded_library_needs_is_left_to_it_or_shared_with_it(plain):
    deep = plain.library("out/libdeep.so", ANSWER % 1)
    only_theirs = plain.library("out/libtheirs.so", "int theirs;")
    excluded = plain.library(
        "vendor/libcore.so", "int core;", deep, only_theirs, ORIGIN + "/../out"
    )
    rpath = f"-Wl,-rpath,{plain.folder}/out:{plain.folder}/vendor"
    plain.library("w/demo/m.so", MODULE, deep, excluded, rpath)
    plain.repair(exclude=(f"{plain.folder}/vendor/*",))
    (bundled,) = plain.site.glob("demo.libs/*")
    assert bundled.name == elf.require(bundled).soname == "libdeep.so"
    assert elf.require(plain.site / "demo/m.so").search_path == (
        "$ORIGIN/../demo.libs",
        f"{plain.folder}/vendor",
    )


def test_a_library_is_never_left_to_a_dependency_for_its_name(plain):
    plain.library("w/demo/m.so", MODULE, plain.library("out/libprover.so.4", ANSWER % 1))
    with pytest.raises(WheelyardError, match=r"needs libprover\.so\.4") as raised:
        plain.repair(metadata="Requires-Dist: prover<5\n")
    assert "--provided-by prover=libprover.so.4" in raised.value.fix
    plain.repair(metadata="Requires-Dist: prover<5\n", provided_by={"prover": ("libprover.so.4",)})


def test_a_missing_library_gives_the_lines_to_add(plain):
    plain.library("w/demo/m.so", MODULE, plain.library("out/libgone.so.2", ANSWER % 1))
    with pytest.raises(WheelyardError, match=r"m\.so needs libgone\.so\.2") as raised:
        plain.repair()
    assert '[tool.wheelyard.repair]\n    exclude = ["libgone.so*"]\n' in raised.value.fix


def test_a_prefix_layout_gets_its_libraries_below_the_prefix(plain):
    library = plain.library("out/libdep.so", ANSWER % 42)
    plain.program("w/demo-1.0.data/data/bin/tool", PRINTS, library, f"-Wl,-rpath,{library.parent}")
    plain.repair()
    assert plain.run("demo-1.0.data/data/bin/tool") == "42"


def test_a_library_for_both_the_prefix_and_site_packages_is_refused(plain):
    library = plain.library("out/libdep.so", ANSWER % 42)
    rpath = f"-Wl,-rpath,{library.parent}"
    plain.program("w/demo-1.0.data/data/bin/tool", PRINTS, library, rpath)
    plain.library("w/demo/m.so", MODULE, library, rpath)
    with pytest.raises(WheelyardError, match="no fixed path"):
        plain.repair()


def test_a_launcher_finds_its_program_and_leaves_sigpipe_alone(plain):
    library = plain.library("out/libdep.so", ANSWER % 0)
    source = "#include <signal.h>\nint answer(void);\n"
    source += "int main(void) { return signal(SIGPIPE, SIG_DFL) == SIG_IGN ? 1 : 7 + answer(); }"
    plain.program(f"w/{SCRIPTS}/tool", source, library, f"-Wl,-rpath,{library.parent}")
    assert "moved" in {change.action for change in plain.repair().report.changes}
    launcher = plain.copy(
        plain.site / SCRIPTS / "tool", plain.site / "bin/tool"
    )  # As with --target.
    assert subprocess.call([sys.executable, "-I", launcher]) == 7


def test_libpython_goes_from_a_module_and_stays_for_a_program(plain):
    python = plain.library("python/libpython3.11.so.1.0", ANSWER % 42, OF_PYTHON)
    rpath = f"-Wl,--disable-new-dtags,-rpath,$ORIGIN:{python.parent}"
    shared = plain.library("w/demo/libembed.so", MODULE, "-DPyInit_m=embed", OF_PYTHON, python)
    plain.library("w/demo/m.so", MODULE, "-Danswer=embed", shared, ORIGIN)
    plain.program("w/demo/tool", PRINTS, "-Danswer=embed", shared, rpath)
    plain.repair()
    assert python.name not in elf.require(plain.site / "demo/libembed.so").needed
    assert plain.run("demo/tool") == "42"


def test_libpython_stays_for_a_library_that_a_program_opens(plain):
    python = plain.library("python/libpython3.11.so.1.0", ANSWER % 42, OF_PYTHON)
    rpath = f"-Wl,-rpath,{python.parent}"
    plain.library("w/demo/libembed.so", MODULE, "-DPyInit_m=embed", OF_PYTHON, python, rpath)
    plain.library("w/demo/libother.so", MODULE, "-DPyInit_m=other", OF_PYTHON, python, rpath)
    opens = """#include <dlfcn.h>
    int answer(void) { return ((int (*)(void))dlsym(dlopen("libembed.so", 2), "embed"))(); }
    """
    plain.program("w/demo/tool", opens + PRINTS, ORIGIN)
    plain.repair()
    assert plain.run("demo/tool") == "42"
    other = elf.require(plain.site / "demo/libother.so")
    assert python.name not in other.needed
    assert not other.search_path


def test_an_excluded_library_that_only_users_have_stays_within_reach(plain):
    vendor = plain.library("vendor/libvendor.so", ANSWER % 7)
    plain.program("w/demo/tool", PRINTS, vendor, f"-Wl,-rpath,{vendor.parent}")
    hidden = vendor.parent.rename(plain.folder / "hidden")
    plain.repair(exclude=("libvendor.so",))
    hidden.rename(vendor.parent)
    assert plain.run("demo/tool") == "7"


def test_a_runpath_wins_over_auditwheels_variable(plain, monkeypatch):
    linked = plain.library("out/new/libanswer.so", ANSWER % 2)
    other = plain.library("out/old/libanswer.so", ANSWER % 1)
    plain.program("w/demo/tool", PRINTS, linked, f"-Wl,--enable-new-dtags,-rpath,{linked.parent}")
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    monkeypatch.setenv("AUDITWHEEL_LD_LIBRARY_PATH", str(other.parent))
    plain.repair()
    assert plain.run("demo/tool") == "2"


def test_a_bundled_library_that_opens_its_neighbour_is_refused(plain):
    plugin = plain.library("out/plugins/libplugin.so", ANSWER % 7)
    opens = """#include <dlfcn.h>
    int answer(void) { return !dlopen("$ORIGIN/plugins/libplugin.so", 2); }
    """
    host = plain.library("out/libhost.so", opens)
    plain.library("w/demo/m.so", MODULE, host, f"-Wl,-rpath,{host.parent}")
    with pytest.raises(WheelyardError, match=f"libhost.so may open {plugin}"):
        plain.repair()
    plain.repair(exclude=("libplugin.so",))


def test_a_licence_is_found_by_the_debian_package_that_owns_the_library(plain):
    library = plain.library("out/usr/lib/libcrypto.so.3", ANSWER % 1)
    plain.write("out/var/lib/dpkg/info/libssl3:amd64.list", "/usr/lib\n/usr/lib/libcrypto.so.3\n")
    plain.write("out/usr/share/doc/libssl3/copyright", "The terms")
    plain.library("w/demo/m.so", MODULE, library, f"-Wl,-rpath,{library.parent}")
    plain.repair()
    (text,) = plain.site.glob("*.dist-info/licenses/bundled/libcrypto/*")
    assert text.read_text() == "The terms"


def test_a_payload_stays_at_its_offset_and_at_the_end(plain):
    library = plain.library("out/libdep.so", ANSWER % 42)
    tool = plain.program("w/demo/tool", PRINTS, "-pie", library, f"-Wl,-rpath,{library.parent}")
    offset = tool.stat().st_size
    tool.write_bytes(tool.read_bytes() + b"PAYLOAD!")
    plain.repair()
    result = (plain.site / "demo/tool").read_bytes()
    assert result[offset : offset + 8] == result[-8:] == b"PAYLOAD!"
    assert plain.run("demo/tool") == "42"


def test_a_repair_that_would_change_a_binding_writes_nothing(plain, monkeypatch):
    first = plain.library("out/libfirst.so", ANSWER % 1)
    second = plain.library("out/libsecond.so", ANSWER % 2)
    plain.program("w/demo/tool", PRINTS, first, second, f"-Wl,-rpath,{first.parent}")

    def misrename(binary, _):
        return {"answer": "other"} if binary.soname == first.name else {}

    monkeypatch.setattr("wheelyard._systems.linux.repair.plan.renames_in", misrename)
    with pytest.raises(WheelyardError, match=r"answer, from libfirst\.so, would bind to libsecond"):
        plain.repair()
    assert not plain.results.exists()


def test_a_repaired_wheel_is_repaired_to_the_same_bytes(plain):
    library = plain.library("out/libdep.so", ANSWER % 42)
    plain.program(f"w/{SCRIPTS}/tool", PRINTS, library, f"-Wl,-rpath,{library.parent}")
    first = plain.repair().output
    again = plain.repair_wheels([first], folder=plain.folder / "again")[0]
    assert again.output.read_bytes() == first.read_bytes()


def test_a_file_that_was_edited_before_is_stripped_and_still_runs(plain):
    library = plain.library("out/libdep.so", ANSWER % 42, "-g")
    plain.program("w/demo/tool", PRINTS, "-g", library, f"-Wl,-rpath,{library.parent}")
    unstripped = plain.repair(strip=False).output
    assert strip.has_symbols(plain.site / "demo/tool")
    plain.install(plain.repair_wheels([unstripped], folder=plain.folder / "again")[0].output)
    assert not strip.has_symbols(plain.site / "demo/tool")
    assert plain.run("demo/tool") == "42"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"manylinux1", "manylinux_2_5"}),
        ({"plat": "manylinux_2_28_x86_64"}, {"manylinux1", "manylinux_2_5", "manylinux_2_28"}),
        ({"plat": "manylinux2014_x86_64", "only_plat": True}, {"manylinux2014", "manylinux_2_17"}),
        ({"plat": "musllinux_1_2_x86_64"}, {"musllinux_1_2"}),
        ({"update_tags": False}, {"linux"}),
    ],
)
def test_the_tags_are_auditwheels(plain, options, expected):
    plain.library("w/demo/m.so", "int PyInit_m;", "-nostdlib")
    assert tags_of(plain.repair(auditwheel=options).output) == expected


@pytest.mark.parametrize(
    ("flags", "plat", "cause"),
    [
        (["-march=x86-64-v3", "-mneeded"], None, "x86-64-v3"),
        ([], "manylinux_2_17_x86_64", "getrandom@GLIBC_2.25"),
        (["-nostdlib"], "manylinux_2_17_x86_64", "m.so: getrandom"),
        ([], "manylinux_2_28_aarch64", "is for x86_64"),
        ([], "musllinux_1_2_x86_64", "with glibc"),
    ],
)
def test_a_tag_that_would_be_false_is_refused(plain, flags, plat, cause):
    source = "int getrandom(); int PyInit_m(void) { return getrandom(); }"
    plain.library("w/demo/m.so", source, *flags)
    with pytest.raises(WheelyardError, match=cause):
        plain.repair(auditwheel={"plat": plat})
    assert not plain.results.exists()


@pytest.mark.parametrize(
    ("flag", "runs_on_musl"), [("-static", True), ("-static-pie", True), ("-pie", False)]
)
def test_only_a_static_program_keeps_tags_for_both_c_libraries(plain, flag, runs_on_musl):
    plain.program("w/demo/tool", "int main(void) { return 0; }", flag)
    raw = plain.pack(tag="py3-none-manylinux_2_34_x86_64.musllinux_1_1_x86_64")
    (repaired,) = plain.repair_wheels([raw])
    assert "manylinux_2_34" in tags_of(repaired.output)
    assert ("musllinux_1_1" in tags_of(repaired.output)) == runs_on_musl


def test_a_musl_wheel_gets_a_musl_tag_and_its_own_cxx_runtime(plain):
    libc = plain.library("musl/libc.musl-x86_64.so.1", "int errno_;", "-nostdlib")
    runtime = plain.library("musl/libstdc++.so.6", ANSWER % 1, "-nostdlib", libc)
    plain.library("w/demo/m.so", MODULE, "-nostdlib", runtime, libc, f"-Wl,-rpath,{libc.parent}")
    assert tags_of(plain.repair().output) == {"musllinux_1_2"}
    assert [path.name[:9] for path in plain.site.glob("demo.libs/*")] == ["libstdc++"]


def test_only_an_earlier_result_is_ever_replaced(plain):
    plain.library("w/demo/m.so", ANSWER % 1)
    output = plain.repair().output
    plain.library("w/demo/m.so", ANSWER % 2)
    assert plain.repair().output == output
    with pytest.raises(UsageError, match="would replace"):
        plain.repair_wheels([plain.raw, output])
    shutil.copyfile(plain.raw, output)  # As another tool would have packed it.
    with pytest.raises(UsageError, match="wheelyard did not make it"):
        plain.repair()
    assert output.read_bytes() == plain.raw.read_bytes()


def test_a_result_over_the_size_limit_is_not_written(plain):
    (plain.folder / "w").mkdir()
    (plain.folder / "w/noise").write_bytes(os.urandom(5000))
    plain.library("w/demo/m.so", ANSWER % 1)
    plain.repair()
    with pytest.raises(WheelyardError, match="still over 4,000"):
        plain.repair_wheels([plain.raw], folder=plain.folder / "small", max_size=4000)
    assert list(plain.folder.glob("small/*")) == []
