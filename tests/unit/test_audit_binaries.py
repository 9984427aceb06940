"""Rules on native code that this machine's own compiler can show."""

import signal
import struct
import sys

import pytest
from elftools.elf.elffile import ELFFile
from support.audit import HostCompiler, broken_rules, findings, found
from support.project import run
from support.wheels import make_wheel

from wheelyard._config.model import Settings
from wheelyard._config.tables.cuda import Cuda
from wheelyard._config.tables.llvm import Llvm
from wheelyard._config.tables.repair import Repair

pytestmark = pytest.mark.usefixtures("without_twine")

LIBRARY = "demo/libcore.so"
CONSTRUCTOR = "int ready; __attribute__((constructor)) static void start(void) { ready = 1; }"
PURE = "py3-none-any"
EXECUTABLE = 0o100755


@pytest.fixture
def compiler(tmp_path, needs):
    return HostCompiler(tmp_path, needs)


def overwrite(file, offset, address):
    data = bytearray(file.read_bytes())
    struct.pack_into("<Q", data, offset, address)
    file.write_bytes(data)


def point_tag_at(file, tag, section):
    with file.open("rb") as stream:
        elf = ELFFile(stream)
        dynamic = elf.get_section_by_name(".dynamic")
        row = [entry["d_tag"] for entry in dynamic.iter_tags()].index(tag)
        address = elf.get_section_by_name(section)["sh_addr"]
    overwrite(file, dynamic["sh_offset"] + 16 * row + 8, address)


@pytest.mark.parametrize(
    ("tag", "section", "flags"),
    [
        ("DT_INIT", ".dynsym", []),
        ("DT_FINI", ".data", []),
        ("DT_INIT_ARRAY", ".dynamic", []),
        # Here the headers share the code's segment, so only the sections tell them apart.
        ("DT_INIT", ".dynstr", ["-Wl,--no-rosegment"]),
    ],
)
def test_an_initialiser_outside_the_code(compiler, tmp_path, tag, section, flags):
    sound = compiler.library("libcore.so", CONSTRUCTOR, *flags)
    assert found(make_wheel(tmp_path, {LIBRARY: sound})) == set()
    file = tmp_path / "libcore.so"
    point_tag_at(file, tag, section)
    assert found(make_wheel(tmp_path, {LIBRARY: file.read_bytes()})) == {("initialiser", LIBRARY)}


@pytest.mark.parametrize("flags", [[], ["-Wl,--pack-dyn-relocs=relr"]], ids=["rela", "relr"])
def test_a_constructor_that_is_data_crashes_and_is_found(compiler, tmp_path, flags):
    source = 'static int data = 1; void *start __attribute__((section(".init_array"))) = &data;'
    library = compiler.library("libcore.so", source, *flags)
    if not flags:  # Whether glibc loads packed relocations at all depends on its version.
        load = "import ctypes; ctypes.CDLL('./libcore.so')"
        run(sys.executable, "-c", load, cwd=tmp_path, status=-signal.SIGSEGV)
    assert found(make_wheel(tmp_path, {LIBRARY: library})) == {("initialiser", LIBRARY)}


def test_an_exported_constructor_and_a_lost_section_table_are_sound(compiler, tmp_path):
    library = bytearray(compiler.library("libcore.so", CONSTRUCTOR.replace("static", "")))
    assert found(make_wheel(tmp_path, {LIBRARY: bytes(library)})) == set()
    struct.pack_into("<HH", library, 60, 0, 0)  # e_shnum and e_shstrndx
    assert found(make_wheel(tmp_path, {LIBRARY: bytes(library)})) == set()


def test_debug_data_that_was_split_off_has_no_initialisers(compiler, tmp_path, needs):
    compiler.program("tool", "int main() {}", "-g")
    run(needs("objcopy"), "--only-keep-debug", "tool", "tool.debug", cwd=tmp_path)
    wheel = make_wheel(tmp_path, {"demo/tool.debug": (tmp_path / "tool.debug").read_bytes()})
    assert "initialiser" not in broken_rules(wheel)


@pytest.mark.parametrize(
    ("code", "severity"),
    [
        ("import subprocess\nsubprocess.run([__path__[0] + '/tool'], check=True)", "error"),
        ("from . import paths", "error"),
        ("def main():\n  run('tool')", "warning"),
        ("try:\n  run('tool')\nexcept OSError:\n  pass", "warning"),
        ("NAME = 'the tool that helps'", "warning"),
    ],
)
def test_a_program_in_a_pure_wheel(compiler, tmp_path, code, severity):
    members = {
        "demo/__init__.py": code,
        "demo/paths.py": "TOOL = HERE / 'tool'",
        "demo/tool": compiler.program("tool", "int main() {}"),
    }
    wheel = make_wheel(tmp_path, members, PURE, modes={"demo/tool": EXECUTABLE})
    assert found(wheel, severity=severity) == {("architecture", "demo/tool")}


def test_a_pure_wheel_may_choose_a_program_for_each_system(compiler, mac, tmp_path):
    members = {
        "demo/__init__.py": "TOOL = {'linux': 'tool', 'darwin': 'tool-mac'}[sys.platform]",
        "demo/tool": compiler.program("tool", "int main() {}"),
        "demo/tool-mac": mac.program("tool", "int main() {}"),
    }
    assert found(make_wheel(tmp_path, members, PURE)) == set()


@pytest.mark.parametrize("platforms", ["any", "any.manylinux_2_28_x86_64"])
def test_a_library_in_a_pure_wheel(compiler, tmp_path, platforms):
    members = {LIBRARY: compiler.library("libcore.so", CONSTRUCTOR)}
    wheel = make_wheel(tmp_path, members, f"py3-none-{platforms}")
    assert found(wheel) == {("architecture", LIBRARY)}


@pytest.mark.parametrize(
    ("source", "unused"),
    [
        (None, {"unused-llvm", "unused-cuda"}),
        ("int plain;", {"unused-llvm", "unused-cuda"}),
        ('const char *text = "LLVM ERROR: ";', {"unused-cuda"}),
        ("void LLVMShutdown(void); void stop(void) { LLVMShutdown(); }", {"unused-cuda"}),
        ('const char *rtti = "N4llvm11raw_ostreamE";', {"unused-cuda"}),
        ('const char *in_llvm = "LLVM ERROR: .nv_fatbin";', {"unused-cuda"}),
        ('const char *ptx = ".version 8.0\\n.target sm_90";', {"unused-llvm"}),
        ('const char *driver = "libcuda.so.1";', {"unused-llvm"}),
    ],
)
def test_llvm_or_cuda_is_configured_and_unused(compiler, tmp_path, source, unused):
    members = {LIBRARY: compiler.library("libcore.so", source)} if source else {}
    wheel = make_wheel(tmp_path, members)
    settings = Settings(llvm=Llvm(commit="a" * 40), cuda=Cuda())
    broken = broken_rules(wheel, settings=settings)
    assert {rule for rule in broken if rule.startswith("unused")} == unused
    assert not any(finding["rule"].startswith("unused") for finding in findings(wheel))


@pytest.mark.parametrize(
    ("pattern", "passes"),
    [("libvendor.so*", True), ("/opt/*/libvendor.so.1", True), ("/opt/vendor/*", False)],
)
def test_an_excluded_library_is_matched_by_its_file_name(compiler, tmp_path, pattern, passes):
    compiler.library("libvendor.so.1", "int vendor;")
    members = {LIBRARY: compiler.library("libcore.so", "int core;", "-l:libvendor.so.1")}
    settings = Settings(repair=Repair(exclude=(pattern,)))
    assert (found(make_wheel(tmp_path, members), settings=settings) == set()) == passes
