"""What repair writes into a PE file, and which symbols it keeps aside."""

import re

import pefile
import pytest
from support.audit import found
from support.msvc_style import load_config, signed
from support.project import run
from support.wheels import names, read
from support.windows_repair import (
    ANSWERS,
    CORE,
    DEEP,
    INIT,
    M,
    dlls,
    module,
)

from wheelyard._core import tarballs
from wheelyard._systems.windows import pe
from wheelyard._wheel import archive

pytestmark = pytest.mark.usefixtures("without_twine")


def test_flags_that_confine_the_search_to_system32_are_cleared(bench, link):
    """Wine ignores these flags."""
    source = ANSWERS.format("deep") + load_config(load_flags=0x800)
    members = {M: link("m.pyd", source, "deep.lib"), "demo/deep.dll": link("deep.dll", DEEP)}
    assert found(bench.wheel(members)) == {("unresolved-library", M)}
    result = pefile.PE(data=read(bench.install(members), M))
    assert result.DIRECTORY_ENTRY_LOAD_CONFIG.struct.DependentLoadFlags == 0


def test_names_that_fit_in_no_padding_make_the_file_longer(bench, link, answer):
    long = [f"{'long' * 40}{number}" for number in range(4)]
    for number, name in enumerate(long):
        link(f"{name}.dll", f"API int f{number}(void) {{ return {number + 9}; }}")
    source = (
        "int f0(), f1(), f2(), f3(); API int answer(void) { return f0() + f1() + f2() + f3(); }"
    )
    dll = link("m.pyd", source + "void *moved = &moved;", *(f"{name}.lib" for name in long))
    wheel = bench.repair(bench.wheel({INIT: "", M: dll}))
    assert len(read(wheel, M)) > len(dll)
    archive.unpack(wheel, bench.folder / "site")
    assert answer() == 42
    # With data after its end, the file cannot grow. So the DLLs keep their names.
    wheel = bench.repair(bench.wheel({INIT: "", M: dll + b"payload"}), out="payload")
    assert read(wheel, M) == dll + b"payload"
    assert dlls(wheel) == [f"demo.libs/{name}.dll" for name in long]


def test_a_strip_keeps_names_that_an_earlier_repair_put_after_dwarf(bench, link, answer, needs):
    name = "long" * 50
    for number in range(3):
        link(f"{name}{number}.dll", f"API int f{number}(void) {{ return 14; }}")
    source = "int f0(), f1(), f2(); API int answer(void) { return f0() + f1() + f2(); }"
    source += '__attribute__((section(".debug_info"))) const int dwarf = 1;'
    libraries = (f"{name}{number}.lib" for number in range(3))
    raw = bench.wheel({INIT: "", M: link("m.pyd", source, *libraries, "/debug:dwarf")})
    first = bench.repair(raw, "--no-strip", out="first")
    last = pefile.PE(data=read(first, M)).sections[-1]
    assert last.Name.startswith(b"/")  # As a long name does.
    assert name.encode() in last.get_data()
    archive.unpack(bench.repair(first), bench.site)
    assert answer() == 42


def test_the_projects_signature_stays_and_a_bundled_dlls_void_one_goes(bench, link, answer):
    (link.folder / "core.dll").write_bytes(signed(link("core.dll", CORE, "deep.lib")))
    members = {INIT: "", M: signed(module(link, "core"))}
    wheel = bench.install(members)
    assert read(wheel, M) == members[M]
    assert dlls(wheel) == ["demo.libs/core.dll", "demo.libs/deep-HASH.dll"]
    core = read(wheel, "demo.libs/core.dll")
    assert b"a real signature" not in core
    assert pefile.PE(data=core).OPTIONAL_HEADER.DATA_DIRECTORY[4].Size == 0
    assert answer() == 42


def test_mingws_symbols_are_set_aside(bench, link, answer, needs):
    source = '__attribute__((section(".a_long_name"))) int zero;'
    source += "int deep(void); int answer(void) { return deep() + zero; }"
    (link.folder / "m.c").write_text(source)
    gcc = needs("x86_64-w64-mingw32-gcc")
    flags = ("-g", "-shared", "-Wl,--enable-long-section-names")
    run(gcc, *flags, "m.c", "deep.dll", "-o", "m.pyd", cwd=link.folder)
    dll = (link.folder / "m.pyd").read_bytes()
    whole = {"demo/signed.pyd": signed(dll), "demo/payload.pyd": dll + b"payload"}
    wheel = bench.install({INIT: "", M: dll, **whole})
    assert all(read(wheel, name) == data for name, data in whole.items())
    assert len(read(wheel, M)) < len(dll) / 3
    assert pefile.PE(data=read(wheel, M)).verify_checksum()
    listed = run(needs("llvm-objdump"), "--section-headers", "--syms", bench.site / M)
    assert ".a_long_name" in listed
    assert not re.search(r"\.debug_|answer", listed)
    assert answer() == 42

    (packed,) = bench.folder.glob("out/.debug/*")
    tarballs.unpack(packed, bench.folder / "symbols")
    stripped = pefile.PE(data=read(wheel, M))
    (export,) = (each for each in stripped.DIRECTORY_ENTRY_EXPORT.symbols if each.name == b"answer")
    address = hex(stripped.OPTIONAL_HEADER.ImageBase + export.address)
    symbols = bench.folder / f"symbols/{M}.debug"
    assert "m.c:1" in run(needs("llvm-symbolizer"), "--obj", symbols, address)

    kept = bench.repair(bench.wheel({INIT: "", M: dll}), "--no-strip", out="kept")
    archive.unpack(kept, bench.folder / "kept/site")
    assert "m.c:1" in run(
        needs("llvm-symbolizer"), "--obj", bench.folder / "kept/site" / M, address
    )


def test_pdbs_are_set_aside_as_a_symbol_server_has_them(bench, link, needs):
    link("deep.dll", DEEP, "/debug")
    members = {INIT: "", M: module(link, "deep", "/debug"), "demo/protein.pdb": "ATOM 1 N"}
    wheel = bench.install(members | {"demo/m.pdb": (link.folder / "m.pdb").read_bytes()})
    assert [name for name in names(wheel) if name.endswith(".pdb")] == ["demo/protein.pdb"]
    (packed,) = bench.folder.glob("out/.debug/*")
    tarballs.unpack(packed, bench.folder / "symbols")
    for name in ("m.pdb", "deep.pdb"):
        summary = run(needs("llvm-pdbutil"), "dump", "--summary", link.folder / name)
        guid = re.search(r"GUID: \{(.*)\}", summary)[1].replace("-", "")
        saved = bench.folder / "symbols" / name / f"{guid}1" / name
        assert saved.read_bytes() == (link.folder / name).read_bytes()


def test_a_section_is_found_though_the_linker_cut_its_name_short(link):
    """nvcc puts a DLL's GPU code into `.nv_fatbin`."""
    link("gpu.dll", '__attribute__((section(".nv_fatbin"))) API const char code[] = "kernels";')
    dll = pe.read(link.folder / "gpu.dll")
    assert dll.section(".nv_fatbin").startswith(b"kernels")
    assert dll.section(".absent") == b""
