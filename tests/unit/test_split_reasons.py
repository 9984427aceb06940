"""Why a Linux binary stays in its wheel at a split. This machine's gcc builds the wheels."""

import pytest
from support.plain import PlainBuilder

from wheelyard._split import aliases
from wheelyard._systems import platforms
from wheelyard._systems.linux.split.movable import LinuxSurvey
from wheelyard._wheel.unpacked import UnpackedWheel

MAIN = "int main(void) { return 0; }"
KNOWS_ITS_PATH = 'char *self = "/proc/self/exe";'
HOLDS_LLVM = 'char *message = "LLVM ERROR: ";'
WRAPPER = 'void *dlsym(void *, const char *); void *cuInit(void) { return dlsym(0, "cuInit"); }'
ORIGIN = "-Wl,-rpath,$ORIGIN"


@pytest.fixture
def plain(tmp_path, context, needs):
    needs("gcc")
    return PlainBuilder(tmp_path / "plain", context)


def reason(plain, member):
    wheel = plain.pack()
    tree = UnpackedWheel.unpack(wheel, plain.site)
    return LinuxSurvey(wheel, tree, platforms.host(), ()).reason_to_stay(member)


@pytest.mark.parametrize(
    ("source", "flags", "expected"),
    [
        ("int plain;", (), None),
        ("void *_Znwm(long size) { return 0; }", (), "takes the place of operator new"),
        (WRAPPER, (), "takes the place of cuInit"),
        (KNOWS_ITS_PATH + 'char *name = "libx.so";', (), "may act on its own file name"),
        (KNOWS_ITS_PATH + HOLDS_LLVM + 'char *name = "libx.so";', (), "its own file name"),
        (KNOWS_ITS_PATH + HOLDS_LLVM, (), None),
        ("int plain;", ("-Wl,-F,libother.so",), "it is a filter"),
    ],
)
def test_a_library_by_itself(plain, source, flags, expected):
    plain.library("w/demo/libx.so", source, *flags)
    found = reason(plain, "demo/libx.so")
    assert expected in found if expected else found is None


@pytest.mark.parametrize(
    ("source", "other", "expected"),
    [
        (KNOWS_ITS_PATH, "notes.txt", None),
        (KNOWS_ITS_PATH + 'char *data = "../rules.dat";', "rules.dat", "may look for rules.dat"),
        (KNOWS_ITS_PATH + 'char *ending = "-real";', "tool-real", "may find tool-real"),
        (KNOWS_ITS_PATH, "tool-other", None),
        (KNOWS_ITS_PATH + 'char *data = "/rules/";', "rules/a.dat", "may look for rules"),
        (KNOWS_ITS_PATH + HOLDS_LLVM + 'char *data = "stddef.h";', "stddef.h", "for stddef.h"),
        (KNOWS_ITS_PATH + HOLDS_LLVM + 'char *source = "llvm/Casting.h";', "Casting.h", None),
    ],
)
def test_a_program_that_knows_its_path(plain, source, other, expected):
    plain.program("w/demo/tool", source + MAIN)
    plain.write(f"w/demo/{other}", "Another file.")
    found = reason(plain, "demo/tool")
    assert expected in found if expected else found is None


def test_a_program_of_two_names_may_act_on_them(plain):
    plain.copy(plain.program("w/demo/pack", KNOWS_ITS_PATH + MAIN), "w/demo/unpack")
    assert reason(plain, "demo/unpack") == "it may act on its own file name"


@pytest.mark.parametrize(
    ("names", "stays"), [(("mycc", "myfmt"), True), (("clang-21", "clang++"), False)]
)
def test_of_the_programs_with_llvm_only_its_own_tools_go_by_argv(plain, names, stays):
    first, second = (f"w/demo/{name}" for name in names)
    plain.copy(plain.program(first, KNOWS_ITS_PATH + HOLDS_LLVM + MAIN), second)
    assert bool(reason(plain, f"demo/{names[1]}")) == stays


@pytest.mark.parametrize(
    ("name", "soname", "expected"),
    [
        ("libLLVM.so", "libLLVM.so.21.1", True),
        ("libLLVM-21.so", "libLLVM.so.21.1", True),
        ("libLLVM-17.0.6.so", "libLLVM-17.so", True),
        ("libz.1.3.dylib", "@rpath/libz.1.dylib", True),
        ("libLLVM.so.20", "libLLVM.so.21.1", False),
        ("libcore-1.so", "libcore-0.so", False),
        ("libcore-2.so", "libcore.so", False),
        ("libcore.so", "", False),
    ],
)
def test_only_a_version_tells_one_librarys_names_apart(name, soname, expected):
    assert aliases.is_alias(name, soname) == expected


def test_a_filtee_stays(plain):
    plain.library("w/demo/libx.so", "int plain;")
    plain.library("w/demo/libfront.so", "int plain;", "-Wl,-F,libx.so", ORIGIN)
    assert reason(plain, "demo/libx.so") == "it is a filtee of demo/libfront.so"


@pytest.mark.parametrize("member", ["demo/tool", "demo/libx.so"])
def test_a_program_with_a_payload_stays_with_its_library(plain, member):
    library = plain.library("w/demo/libx.so", "int plain;")
    tool = plain.program("w/demo/tool", MAIN, library, ORIGIN)
    tool.write_bytes(tool.read_bytes() + b"payload")
    assert "data at its end" in reason(plain, member)
