"""Which DLLs get a hash in their names, and which copies of a DLL go."""

import shutil
import sys

import pytest
from support.audit import found
from support.project import run
from support.wheels import read
from support.windows_repair import (
    ANSWERS,
    CORE,
    DEEP,
    INIT,
    M,
    dlls,
    module,
)

from wheelyard._wheel import archive

pytestmark = pytest.mark.usefixtures("without_twine")


def test_two_wheels_each_load_their_own_dll_of_a_common_name(bench, link, wine):
    for name, number in (("one", "1"), ("two", "2")):
        members = {
            f"{name}/__init__.py": "# This needs MLIRPythonSupport.dll and deep.dll.",
            f"{name}/LICENSE.txt": "deep.dll is under the MIT licence.",
            f"{name}/MLIRPythonSupport.dll": link(
                "MLIRPythonSupport.dll", CORE.replace("deep();", f"deep() + {number}0;"), "deep.lib"
            ),
            f"{name}/m.pyd": link("m.pyd", ANSWERS.format("core"), "MLIRPythonSupport.lib"),
        }
        link("deep.dll", DEEP.replace("42", number))
        bench.install(members, name=name)
    call = "ctypes.CDLL({}.__path__[0] + '/m.pyd').answer()"
    code = f"import ctypes, one, two; print({call.format('one')}, {call.format('two')})"
    assert wine.python("-c", code, cwd=bench.site).split() == ["11", "22"]


@pytest.mark.parametrize("user", ["demo/LLVM-C.lib", "demo/load.py"])
def test_a_common_name_stays_if_others_may_ask_for_it(bench, link, user):
    members = {INIT: "", "demo/LLVM-C.dll": link("LLVM-C.dll", DEEP)}
    members[M] = link("m.pyd", ANSWERS.format("deep"), "LLVM-C.lib")
    users = {".lib": (link.folder / "LLVM-C.lib").read_bytes(), "d.py": "load('LLVM-C.dll')"}
    assert dlls(bench.repair(bench.wheel(members | {user: users[user[-4:]]}))) == [
        "demo/LLVM-C.dll"
    ]


def test_a_dll_may_have_a_name_that_windows_took_later(bench, link, answer):
    crypto = link("libcrypto.dll", DEEP)
    members = {INIT: "", M: link("m.pyd", ANSWERS.format("deep"), "libcrypto.lib")}
    assert dlls(bench.install(members)) == ["demo.libs/libcrypto-HASH.dll"]
    assert answer() == 42
    shutil.rmtree(bench.site)
    bench.install(members | {"demo/lib/libcrypto.dll": crypto})
    assert answer() == 42
    (link.folder / "ntdll.dll").touch()  # Now that folder is System32.
    assert dlls(bench.repair(bench.wheel(members), out="system")) == []


def test_a_symbol_may_have_any_name(bench, link):
    members = {"demo/deep.dll": link("deep.dll", "API void café(void) {}" + DEEP)}
    members[M] = link("m.pyd", "void café(void); API void f(void) { café(); }" + CORE, "deep.lib")
    assert found(bench.wheel(members)) == set()
    members["demo/deep.dll"] = link("deep.dll", DEEP)
    assert found(bench.wheel(members)) == {("undefined-symbol", M)}


@pytest.mark.parametrize("name", ["Deep.dll", "Deep"])
def test_a_dll_that_a_binary_also_opens_by_name_keeps_it(bench, link, answer, name):
    source = """
        __declspec(dllimport) void *LoadLibraryA(char *);
        int deep(void);
        API int answer(void) { return LoadLibraryA("Deep.dll") ? deep() : 0; }""".replace(
        "Deep.dll", name
    )
    wheel = bench.install({INIT: "", M: link("m.pyd", source, "deep.lib", link.kernel32())})
    assert dlls(wheel) == ["demo.libs/deep.dll"]
    assert answer() == 42


@pytest.mark.parametrize(
    ("more", "staying"),
    [
        ({}, "demo.libs/core-HASH.dll"),
        ({"demo/load.py": "import ctypes; ctypes.CDLL('core.dll')"}, "demo/core.dll"),
        ({"demo/core.lib": None}, "demo/core.dll"),
    ],
    ids=["unused", "opened", "linked-by-others"],
)
def test_of_a_dll_that_delvewheel_doubled_one_copy_stays(bench, link, answer, more, staying):
    members = {
        INIT: "",
        "demo/core.dll": link("core.dll", CORE, "deep.lib"),
        M: module(link, "core"),
    }
    members |= {
        name: text or (link.folder / "core.lib").read_bytes() for name, text in more.items()
    }
    raw = bench.wheel(members)
    run(sys.executable, "-m", "delvewheel", "repair", raw, "--add-path", link.folder, "-w", "first")
    for dll in link.folder.glob("*.dll"):
        dll.unlink()
    wheel = bench.repair(bench.folder / "first" / raw.name)
    assert dlls(wheel) == sorted([staying, "demo.libs/deep-HASH.dll"])
    assert found(wheel) == set()
    archive.unpack(wheel, bench.site)
    assert answer() == 42


def test_of_the_copies_that_links_became_one_stays(bench, link, answer):
    dll = link("libdeep-1.dll", DEEP)
    members = {INIT: "", M: link("m.pyd", ANSWERS.format("deep"), "libdeep-1.lib")}
    members |= {f"demo/{name}.dll": dll for name in ("libdeep", "libdeep-1", "other")}
    members["demo/libdeep-2.dll"] = link("libdeep-2.dll", DEEP.replace("42", "43"))
    assert dlls(bench.install(members)) == [
        "demo/libdeep-1.dll",
        "demo/libdeep-2.dll",
        "demo/other.dll",
    ]
    assert answer() == 42


def test_a_copy_that_goes_by_its_own_folder_stays(bench, link, answer):
    source = """
        __declspec(dllimport) int GetModuleFileNameW(void *, short *, int);
        extern char __ImageBase[];
        API int deep(void) {  // The last letter of its folder's name.
            short path[500];
            return path[GetModuleFileNameW(__ImageBase, path, 500) - sizeof "/deep.dll"];
        }"""
    files = {"__init__.py": "", "deep.dll": link("deep.dll", source, link.kernel32())}
    files["m.pyd"] = module(link)
    bench.install({f"{folder}/{name}": data for folder in "ab" for name, data in files.items()})
    assert answer("b/m.pyd", "b") == ord("b")


def test_a_dll_with_two_names_outside_the_wheel_is_bundled_once(bench, link, answer):
    link("deep-1.dll", DEEP)
    members = {INIT: "", M: module(link), "demo/n.pyd": link("n.pyd", CORE, "deep-1.lib")}
    (link.folder / "deep.dll").unlink()
    (link.folder / "deep.dll").symlink_to("deep-1.dll")
    assert dlls(bench.install(members)) == ["demo.libs/deep-HASH.dll"]
    assert answer() == 42


def test_a_copy_that_goes_leaves_delvewheels_list_for_old_pythons(bench, link):
    copy = "deep-0123456789abcdef.dll"
    dll = link("deep.dll", DEEP)
    order = "demo.libs/.load-order-demo-1.0"
    members = {INIT: "", M: module(link), "demo/deep.dll": dll, f"demo.libs/{copy}": dll}
    wheel = bench.repair(bench.wheel(members | {order: f"{copy}\n"}))
    assert dlls(wheel) == ["demo/deep.dll"]
    assert read(wheel, order) == b""
