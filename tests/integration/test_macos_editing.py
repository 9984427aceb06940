"""What repair does to the bytes of a Mach-O file, read back with LLVM's tools."""

import random
import re
import struct

import pytest
from support.audit import found
from support.foreign import CERTIFICATES, ENTITLEMENTS, with_slot
from support.mac_repair import ARM, CALLS, HELPER, INTEL, UNIVERSAL, Bench, M
from support.project import DATA, run
from support.xcode import Xcode

from wheelyard._core import tarballs
from wheelyard._core.context import open_context

pytestmark = pytest.mark.usefixtures("without_twine")

HERE = "-Wl,-rpath,@loader_path"
WITH_LOCALS = """
int helper(void);
__attribute__((noinline)) static int secret(void) { return helper(); }
__attribute__((visibility("hidden"))) int inner(void) { return secret(); }
int use(void) { return inner(); }
"""


@pytest.fixture
def bench(mac, tmp_path, needs, capfd):
    return Bench(mac, tmp_path, needs, capfd)


def bindings(bench, file=M, arch=None):
    """Map each imported symbol to the library that dyld would take it from."""
    rows = bench.dump(file, "--bind", "--lazy-bind", arch=arch)
    return {name: library for library, name in re.findall(r"(\S+) +_(\w+)$", rows, re.MULTILINE)}


def symbols_folder(bench):
    (packed,) = bench.folder.glob("out/.debug/*.tar.zst")
    tarballs.unpack(packed, bench.folder / "symbols")
    return bench.folder / "symbols"


@pytest.mark.parametrize(("arch", "tag"), [("arm64", ARM), ("x86_64", INTEL)])
def test_local_symbols_move_into_a_dsym(bench, arch, tag):
    members = {"demo/libhelper.dylib": bench.library("libhelper.dylib", HELPER, arch=arch)}
    members[M] = bench.module(WITH_LOCALS, "libhelper.dylib", HERE, "-g", arch=arch)
    raw, result = bench.mac.folder / "m.so", bench.site / M
    bench.repair(members, tag=tag)
    assert b"secret" not in result.read_bytes()
    assert bench.tool("nm", "-a", result) == bench.tool("nm", "-g", raw)
    assert bench.is_signed(M) == (arch == "arm64")
    for flag in ("--exports-trie", "--function-starts", "--full-contents"):
        assert bench.dump(M, flag).split("\n", 1)[1] == bench.dump(raw, flag).split("\n", 1)[1]
    tables = [bench.dump(file, "--indirect-symbols") for file in (raw, result)]
    stubs = [re.findall(r"(0x\w+) +\d+ (\w+)", table) for table in tables]
    assert stubs[0] == stubs[1] != []
    bench.tool("strip", "-x", result, "-o", bench.folder / "read-and-written")

    dsym = symbols_folder(bench) / f"{M}.dSYM"
    saved = dsym / "Contents/Resources/DWARF/m.abi3.so"
    assert bench.tool("nm", "-a", saved) == bench.tool("nm", "-a", raw)
    uuids = {bench.tool("dwarfdump", "--uuid", file).split()[1] for file in (raw, result, dsym)}
    assert len(uuids) == 1
    address = re.search(r"(\w+) t _secret", bench.tool("nm", raw))[1]
    assert "secret" in bench.tool("symbolizer", f"--obj={saved}", f"0x{address}")

    bench.repair(members, "--no-strip", tag=tag)
    assert "_secret" in bench.tool("nm", result)
    assert not list(bench.folder.glob("out/.debug/*"))


def test_both_slices_of_a_universal_file_are_stripped(bench):
    source = HELPER + WITH_LOCALS
    slices = bench.module(source), bench.module(source, arch="x86_64", minimum="10.15")
    bench.repair({M: bench.fat("fat.so", *slices)}, tag=UNIVERSAL)
    assert bench.tool("nm", "--arch=all", bench.site / M).count("_use") == 2
    assert b"secret" not in (bench.site / M).read_bytes()
    (saved,) = symbols_folder(bench).glob("**/DWARF/*")
    assert bench.tool("nm", "--arch=all", saved).count("_secret") == 2


def test_a_file_with_a_payload_or_a_checksum_keeps_its_bytes(bench):
    helper = bench.library("libhelper.dylib", HELPER, arch="x86_64")
    module = bench.module(WITH_LOCALS, "libhelper.dylib", HERE, arch="x86_64")
    members = {"demo/libhelper.dylib": helper, M: module + b"payload"}
    bench.repair(members, tag=INTEL)
    assert (bench.site / M).read_bytes()[4096:] == members[M][4096:]

    members |= {M: module, f"{M}.sha256": "0123"}
    bench.repair(members, tag=INTEL)
    assert (bench.site / M).read_bytes() == module
    members["demo/far/libhelper.dylib"] = members.pop("demo/libhelper.dylib")
    assert "sha256 would no longer match" in bench.refusal(members, tag=INTEL)


@pytest.mark.parametrize("is_universal", [False, True])
def test_data_after_a_signature_or_after_the_last_slice_stays(bench, is_universal):
    helpers, tools = [], []
    for arch in ("arm64", "x86_64"):
        helpers.append(bench.library("libhelper.dylib", HELPER, arch=arch))
        source = WITH_LOCALS + "int main() {}"
        tools.append(bench.mac.program("tool", source, "libhelper.dylib", HERE, arch=arch))
    tool = (bench.fat("tool", *tools) if is_universal else tools[0]) + b"payload"
    bench.repair({"demo/tool": tool, "demo/libhelper.dylib": helpers[0]})
    assert (bench.site / "demo/tool").read_bytes() == tool
    output = bench.refusal({"demo/tool": tool, "demo/far/libhelper.dylib": helpers[0]})
    assert "the data after its Mach-O part would be lost" in output


def test_a_runtime_that_nothing_links_keeps_its_other_architectures(bench):
    source = HELPER + WITH_LOCALS
    slices = [bench.library("librt.dylib", source, arch=arch) for arch in ("arm64", "x86_64")]
    members = {"demo/librt.dylib": bench.fat("fat.dylib", *slices), M: bench.module("")}
    bench.repair(members)
    for arch in ("arm64", "x86_64"):
        thin = ("-thin", arch, "-output", bench.site / arch)
        bench.tool("lipo-14", bench.site / "demo/librt.dylib", *thin)
    assert (bench.site / "x86_64").read_bytes() == slices[1]
    assert b"secret" not in (bench.site / "arm64").read_bytes()
    assert bench.is_signed("arm64")
    members[M] = bench.module(CALLS, "fat.dylib", HERE)
    assert "dropped the x86_64 code of demo/librt.dylib" in bench.repair(members)


def test_an_archive_that_hides_among_the_symbols_names_is_not_stripped(bench):
    """PyInstaller grows the table of names and __LINKEDIT over what it appends."""
    data = bytearray(bench.module(HELPER + WITH_LOCALS, arch="x86_64") + b"\0archive")
    sizes = (data.index(struct.pack("<II", 2, 24)) + 20, data.index(b"__LINKEDIT") + 40)
    for place in sizes:
        struct.pack_into("<I", data, place, struct.unpack_from("<I", data, place)[0] + 8)
    bench.repair({M: bytes(data)}, tag=INTEL)
    assert (bench.site / M).read_bytes() == data


@pytest.mark.parametrize("slot", [ENTITLEMENTS, CERTIFICATES], ids=["entitlements", "certificates"])
def test_a_signature_that_cannot_be_made_again_stays(bench, slot):
    tool = with_slot(bench.mac.program("tool", HELPER + WITH_LOCALS + "int main() {}"), slot)
    bench.repair({"demo/tool": tool})
    assert (bench.site / "demo/tool").read_bytes() == tool


@pytest.mark.parametrize("flags", [[], ["-Wl,-no_adhoc_codesign"]])
def test_a_signature_that_is_false_or_missing_is_made(bench, flags):
    module = bench.module("int named;", *flags).replace(b"_named", b"_other")
    assert found(bench.raw({M: module})) == {("signature", M)}
    bench.repair({M: module}, "--no-strip")
    assert bench.is_signed(M)


def test_a_full_header_gets_only_the_edits_that_it_needs(bench):
    def full(*flags):
        return bench.module(CALLS, *flags, arch="x86_64", padding="-headerpad,0")

    helper = bench.library("libhelper.dylib", HELPER, arch="x86_64")
    deep = "a/very/long/way/down/to/where/the/library/is"
    members = {f"demo/{deep}/libhelper.dylib": helper}
    bench.repair({**members, M: full("libhelper.dylib", f"{HERE}/{deep}")}, tag=INTEL)
    assert "@rpath/libhelper.dylib" in bench.commands(M, "LOAD_DYLIB")
    assert bench.loaded() == list(members)
    output = bench.refusal({**members, M: full("libhelper.dylib")}, tag=INTEL)
    assert "-headerpad_max_install_names" in output


def test_repeated_run_paths_and_libraries_become_one(bench):
    real = bench.outside("Cellar/libone.dylib", "int one; int two(void) { return 2; }")
    (bench.mac.folder / "opt").symlink_to("Cellar")
    other_way = bench.mac.folder / "opt/libone.dylib"
    bench.library("stub.dylib", "int one;", install_name=other_way)
    after = bench.outside("libhelper.dylib", HELPER)
    source = CALLS + "extern int one; int two(void); int go(void) { return one + two(); }"
    module = bench.module(source, "-Wl,-weak_library,stub.dylib", real, after, HERE, HERE)
    bench.repair({M: module})
    assert bench.loaded() == ["demo.libs/libone-X.dylib", "demo.libs/libhelper-X.dylib"]
    assert bench.commands(M, "LOAD_WEAK_DYLIB|RPATH") == ["@loader_path"]
    listed = bench.tool("nm", "-m", bench.site / M)
    for symbol, library in (("one", "libone"), ("two", "libone"), ("helper", "libhelper")):
        assert f"_{symbol} (from {library}-" in listed
    assert bindings(bench)["two"].startswith("libone-")
    assert bindings(bench)["helper"].startswith("libhelper-")


def test_a_library_that_is_linked_twice_is_an_error_with_a_recent_sdk(bench):
    for name in "ab":
        bench.library(f"lib{name}.dylib", f"int {name};", install_name=f"/usr/lib/lib{name}.dylib")
    for sdk, errors in (("14.0", set()), ("26.0", {("repeated-command", M)})):
        version = f"-Wl,-platform_version,macos,11.0,{sdk}"
        source = "extern int b; int *p = &b;"
        module = bench.module(source, "liba.dylib", "libb.dylib", version, arch="x86_64")
        members = {M: module.replace(b"libb.dylib", b"liba.dylib")}
        assert found(bench.raw(members, INTEL)) == errors
    bench.repair(members, tag=INTEL)
    assert bench.loaded() == []
    assert bindings(bench)["b"] == "liba"


@pytest.mark.parametrize("before", [0, 15], ids=["small ordinal", "large ordinal"])
def test_a_module_loses_its_link_to_python_and_a_program_keeps_it(bench, before):
    first = [f"lib{number:02}.tbd" for number in range(before)]
    for name in first:
        text = (bench.mac.folder / "libSystem.tbd").read_text().replace("libSystem.B", name[:5])
        (bench.mac.folder / name).write_text(text)
    python = bench.outside(
        "Python.framework/Versions/3.12/Python", "int PyLong_Type; int Py_Main() {}"
    )
    libraries = (*first, python, bench.outside("libhelper.dylib", HELPER))
    source = CALLS + "extern int PyLong_Type; int Py_Main(); int main() { return Py_Main(); }"
    source += "int *p = &PyLong_Type;"
    members = {M: bench.module(source, *libraries)}
    members["demo/tool"] = bench.mac.program("tool", source, *libraries)
    assert "tool embeds Python" in bench.repair(members, errors=["libpython"])
    assert bench.loaded() == ["demo.libs/libhelper-X.dylib"]
    bound = bindings(bench)
    assert bound["Py_Main"] == bound["PyLong_Type"] == "flat-namespace"
    assert bound["helper"].startswith("libhelper-")
    assert "_Py_Main (dynamically looked up)" in bench.tool("nm", "-m", bench.site / M)
    assert str(python) in bench.loaded("demo/tool")


@pytest.mark.parametrize("fixups", ["-fixup_chains", "-no_fixup_chains"])
def test_a_file_from_apples_linker_is_edited_as_its_tools_expect(bench, fixups):
    with open_context(DATA) as context:
        xcode = Xcode(context)
    python = bench.outside("libpython3.12.dylib", "int Py_Main() {}")
    helper = bench.outside("libhelper.dylib", HELPER + "int passed_on;")
    source, raw = bench.folder / "m.c", bench.folder / "m.so"
    source.write_text(WITH_LOCALS + "int Py_Main(); int PyInit_m(void) { return Py_Main(); }")
    (bench.folder / "passed.txt").write_text("_passed_on")
    flags = ("-dynamiclib", "-mmacos-version-min=13.0", f"-Wl,{fixups}", "-Wl,-headerpad,100")
    flags += (f"-Wl,-reexported_symbols_list,{bench.folder}/passed.txt",)
    run(xcode.system / "cc", *flags, source, python, helper, "-o", raw)
    bench.repair({M: raw.read_bytes()})

    result = bench.site / M
    assert bench.is_signed(M)
    bound = xcode.objdump("--dyld-info" if fixups == "-fixup_chains" else "--lazy-bind", result)
    assert re.search(r"flat-namespace +_Py_Main", bound)
    assert re.search(r"libhelper-\w+ +_helper", bound)
    assert "_passed_on (from libhelper-" in xcode.objdump("--exports-trie", result)
    assert run(xcode.toolchain / "nm", result) == run(xcode.toolchain / "nm", "-g", raw)
    # Apple's tools refuse a file whose tables are out of order, or do not fill its last segment.
    run(xcode.toolchain / "install_name_tool", "-add_rpath", "@loader_path", result)


def test_a_damaged_file_is_repaired_or_refused_and_never_an_exception(bench):
    python = bench.outside("libpython3.12.dylib", "int Py_Main;")
    module = bench.module(WITH_LOCALS, python, bench.outside("libhelper.dylib", HELPER))
    chance = random.Random(1)
    places = [place for place, byte in enumerate(module) if byte]
    statuses = set()
    for _ in range(60):
        damaged = bytearray(module)
        for place in chance.sample(places, 3):
            damaged[place + chance.randrange(2) - 1] = chance.choice([0, 1, 0x7F, 0xFF])
        statuses.add(bench.run(bench.raw({M: bytes(damaged)}))[0])
    assert statuses == {0, 1}
