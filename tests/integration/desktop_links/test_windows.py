"""The second link with lld-link. The results run under Wine."""

import re
import shutil
import subprocess

import pytest
from support.desktop_links import (
    ARCHIVES,
    BACKENDS,
    LAUNCHER,
    Build,
    patched,
    with_payload,
)
from support.project import run
from support.wine import dos

from wheelyard._core import tarballs
from wheelyard._systems.windows import pe
from wheelyard._systems.windows.link import dialect, stubs

WINDOWS = "py3-none-win_amd64"


COMPILE = ("--driver-mode=cl", "/c", "/O1", "/Gy", "/GS-", "/Zl", "/Z7", "/std:c++17")


@pytest.fixture(scope="module")
def windows_objects(needs, tmp_path_factory):
    build = Build(tmp_path_factory.mktemp("windows"))
    sources = build.write_sources("__declspec(dllexport)")
    run(needs("clang"), *COMPILE, *sources, cwd=build.root)
    for name in ("the libs", "demo"):
        (build.root / name).mkdir()
    for name in ARCHIVES:
        run(needs("llvm-lib-14"), f"/out:the libs/{name}.lib", f"{name}.obj", cwd=build.root)
    return build.root


@pytest.fixture
def link_for_windows(windows_objects, needs, tmp_path, empty_cache):
    def link(*flags, encoding="utf-8", launcher=LAUNCHER, in_lanai=""):
        build = shutil.copytree(windows_objects, tmp_path / "a build")
        if in_lanai:
            Build(build).append("LLVMLanaiDesc.cpp", in_lanai)
            run(needs("clang"), *COMPILE, "LLVMLanaiDesc.cpp", cwd=build)
            archive = "/out:the libs/LLVMLanaiDesc.lib"
            run(needs("llvm-lib-14"), archive, "LLVMLanaiDesc.obj", cwd=build)
        words = ["core.obj", "/LIBPATH:the libs", *(f"{name}.lib" for name in ARCHIVES)]
        (build / "link.rsp").write_text(subprocess.list2cmdline(words), encoding)
        outputs = ("/out:demo/core.dll", "/implib:core.lib", "/pdb:core.pdb")
        command = (needs("lld-link"), "/dll", "/noentry", "@link.rsp", *outputs, *flags)
        run(*launcher, *command, cwd=build)
        return build

    return link


def test_targets_and_icf_on_windows(link_for_windows, repair, wine):
    build = link_for_windows("/OPT:NOREF", "/INCREMENTAL", encoding="utf-16")
    _, demo = repair(build, WINDOWS, "--targets", "host", "--icf")
    code = f"""
import ctypes
core = ctypes.CDLL({dos(demo / "core.dll")!r})
twins = {{ctypes.cast(twin, ctypes.c_void_p).value for twin in (core.twin_a, core.twin_b)}}
print(core.backends(), len(twins))
"""
    assert wine.python("-c", code).split() == [str(BACKENDS["X86"]), "1"]
    assert b"text of Lanai" not in (demo / "core.dll").read_bytes()
    assert b"the option of a shared pass" in (demo / "core.dll").read_bytes()


def test_a_debug_link_gets_a_new_pdb(link_for_windows, repair, tmp_path):
    build = link_for_windows("/DEBUG")
    first = pe.read(build / "demo/core.dll")
    shutil.copy(build / "core.pdb", build / "demo")

    log, demo = repair(build, WINDOWS, "--targets", "host")

    assert b"text of Lanai" not in (demo / "core.dll").read_bytes()
    assert "/OPT:REF drops that" in log
    listed = run("llvm-readobj-14", "--coff-exports", demo / "core.dll")
    assert len(set(re.findall(r"RVA: (\w+)", listed)) - {"0x0"}) == 3  # Nothing is folded.
    tarballs.unpack(next(tmp_path.glob("out/.debug/*")), tmp_path / "symbols")
    (saved,) = tmp_path.glob("symbols/**/core.pdb/*/core.pdb")
    assert saved.parent.name == pe.read(demo / "core.dll").build_id != first.build_id
    assert not (demo / "core.pdb").exists()


@pytest.mark.parametrize("flags", ["/OPT:SAFEICF", "/PROFILE", "/DEBUG /OPT:SAFEICF"])
def test_without_icf_no_more_is_folded_than_at_first(link_for_windows, repair, flags):
    _, demo = repair(link_for_windows(*flags.split()), WINDOWS, "--targets", "host")
    listed = run("llvm-readobj-14", "--coff-exports", demo / "core.dll")
    assert len(set(re.findall(r"RVA: (\w+)", listed)) - {"0x0"}) == 3


TABLE = """
#pragma section(".table$a", read)
#pragma section(".table$m", read)
__declspec(allocate(".table$a") dllexport) extern const int start = 0;
__declspec(allocate(".table$m") selectany) extern const char entry[] = "the only entry";
"""


@pytest.mark.parametrize("flags", ["--targets host", "--icf"])
@pytest.mark.parametrize("merge", [(), ("/MERGE:.table=.rdata",)])
def test_a_table_stays_whole(link_for_windows, repair, needs, tmp_path, flags, merge):
    (tmp_path / "table.cpp").write_text(TABLE)
    run(needs("clang"), *COMPILE, "table.cpp", cwd=tmp_path)
    build = link_for_windows("/DEBUG", tmp_path / "table.obj", *merge)
    log, demo = repair(build, WINDOWS, *flags.split())
    assert "repeated the link" in log
    assert b"the only entry" in (demo / "core.dll").read_bytes()


def test_a_backend_that_fills_a_table_cannot_go(link_for_windows, repair, needs, tmp_path):
    (tmp_path / "table.cpp").write_text(TABLE)
    run(needs("clang"), *COMPILE, "table.cpp", cwd=tmp_path)
    entry = TABLE.replace("start", "another_start").replace(" dllexport", "")
    build = link_for_windows("/DEBUG", tmp_path / "table.obj", in_lanai=entry)
    log, _ = repair(build, WINDOWS, "--targets", "host", status=2)
    assert "a second link would drop part of its section .table" in log


@pytest.mark.parametrize("flags", [(), ("/DEBUG",)])
def test_a_link_is_repeated_only_for_a_flag(link_for_windows, repair, flags):
    build = link_for_windows(*flags)
    first = (build / "demo/core.dll").read_bytes()
    _, demo = repair(build, WINDOWS)
    assert (demo / "core.dll").read_bytes() == first


@pytest.mark.parametrize(
    ("edit", "reason"),
    [(patched, "the build edited its section .rdata"), (with_payload, "added data to its end")],
)
def test_a_dll_keeps_its_first_link(link_for_windows, repair, edit, reason):
    build = link_for_windows()
    edit(build / "demo/core.dll")
    log, _ = repair(build, WINDOWS, "--targets", "host", status=2)
    assert reason in log


def test_a_dll_that_only_a_backend_calls_is_still_loaded(link_for_windows, repair, needs, tmp_path):
    (tmp_path / "side.def").write_text("LIBRARY side.dll\nEXPORTS side")
    run(needs("lld-link"), "/def:side.def", "/machine:x64", "/out:side.lib", cwd=tmp_path)
    call = 'extern "C" void side(); void call() { side(); }'
    build = link_for_windows("/OPT:NOREF", tmp_path / "side.lib", in_lanai=call)
    log, _ = repair(build, WINDOWS, "--targets", "host", status=2)
    assert "a second link would not load side.dll" in log


@pytest.mark.parametrize(("arch", "machine"), [("x86_64", "x64"), ("arm64", "arm64")])
def test_the_stubs_of_backends_link_and_only_return(needs, tmp_path, arch, machine):
    """Wine runs no code for arm64, so LLVM reads the result."""
    names = ["LLVMInitializeLanaiTarget", "LLVMInitializeLanaiTargetMC"]
    (tmp_path / "stubs.obj").write_bytes(stubs.object_file(names, arch))
    flags = ("/dll", "/noentry", f"/machine:{machine}", *(f"/export:{name}" for name in names))
    run(needs("lld-link"), *flags, "stubs.obj", "/out:stubs.dll", cwd=tmp_path)
    assert pe.read(tmp_path / "stubs.dll").exports == set(names)
    listed = run(needs("llvm-objdump"), "-d", "--no-show-raw-insn", tmp_path / "stubs.dll")
    assert re.findall(r"(?m)^ *[0-9a-f]+:\s+(ret|\w+)", listed) == ["ret"]


def test_a_link_that_was_not_recorded_is_an_error(link_for_windows, repair):
    log, _ = repair(link_for_windows(launcher=()), WINDOWS, "--targets", "host", status=2)
    assert "CMAKE_CXX_LINKER_LAUNCHER set to wheelyard-link" in log


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_response_file_is_read_as_windows_writes_one(encoding):
    words = ["C:\\my folder\\", "\\\\host\\é.obj", "/OUT:a b.dll", 'x="1"', "a\\\\b"]
    text = subprocess.list2cmdline(words) + '\r\n/LIBPATH:"C:\\a b"'
    assert dialect.MsvcDialect().words(text.encode(encoding)) == [*words, "/LIBPATH:C:\\a b"]
