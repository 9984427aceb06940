"""What a second link for macOS or Windows may not change. A faithful linker changes none of it."""

import pytest
from support.msvc_style import Linker

from wheelyard._link.records import CannotRepeatLinkError
from wheelyard._systems.macos import macho
from wheelyard._systems.macos.link import comparison
from wheelyard._systems.windows import pe, pe_layout
from wheelyard._systems.windows.link import second_link

F = "API int f(void) { return 1; }"
G = "API int g(void) { return 2; }"
CALLS = "int side(void); API int f(void) { return side(); }"


def test_a_dylib_must_offer_and_need_what_the_first_did(mac):
    def linked(name, source, *flags, **options):
        mac.library(name, source.replace("API", ""), *flags, **options)
        return macho.read(mac.folder / name)

    linked("side.dylib", "int side(void) { return 0; }")
    first = linked("first.dylib", F + G)
    smaller = linked("smaller.dylib", F)
    assert comparison.checked(first, smaller, {"f"}) is smaller
    of_runtime = CALLS.replace("side", "_ZSt9terminatev")
    other_copy = linked("other.dylib", of_runtime, "-Wl,-undefined,dynamic_lookup")
    assert comparison.checked(first, other_copy, {"f"}) is other_copy
    for reason, second in (
        ("another kind of file", linked("a.dylib", F, minimum="13.0")),
        ("does not export f", linked("b.dylib", G)),
        ("would export h", linked("c.dylib", F + "int h;")),
        ("would import side", linked("d.dylib", CALLS, "-Wl,-undefined,dynamic_lookup")),
        ("other libraries", linked("e.dylib", F, "side.dylib")),
    ):
        with pytest.raises(CannotRepeatLinkError, match=reason):
            comparison.checked(first, second, {"f"})


def test_a_dll_must_offer_and_need_what_the_first_did(tmp_path, needs):
    link = Linker(tmp_path, needs)
    link("side.dll", "API int side(void) { return 0; }")
    table = '__attribute__((section(".table"))) int entry = 1;'
    link("first.dll", F + table)
    first = pe.read(tmp_path / "first.dll")

    def check(name, source, *flags):
        link(name, source, *flags)
        second_link._check(first, pe_layout.read(first.path), tmp_path / name, set())

    check("same.dll", F + table)
    for reason, *second in (
        ("another kind of file", "a.exe", F + "int main(void) { return 0; }"),
        ("does not export f", "b.dll", G),
        ("would export g", "c.dll", F + G),
        ("import more from side.dll", "d.dll", CALLS, "side.lib"),
        ("drop its section .table", "e.dll", F),
    ):
        with pytest.raises(CannotRepeatLinkError, match=reason):
            check(*second)


def test_a_dll_may_take_more_of_the_cxx_runtime(tmp_path, needs):
    link = Linker(tmp_path, needs)
    link("msvcp140.dll", "API int side(void) { return 0; } API int other(void) { return 1; }")
    link("first.dll", CALLS, "msvcp140.lib")
    link("second.dll", CALLS.replace("side", "other"), "msvcp140.lib")
    first, second = (pe.read(tmp_path / name) for name in ("first.dll", "second.dll"))
    assert second.taken["msvcp140.dll"] == {"other"}
    second_link._check(first, pe_layout.read(first.path), second.path, set())
