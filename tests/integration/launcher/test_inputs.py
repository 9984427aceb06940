"""A record keeps each input of a link, however the command names it."""

import sys
from pathlib import Path

import pytest
from support.launcher import (
    HOST_ONLY,
)
from support.project import run


@pytest.mark.parametrize(
    ("text", "word"), [("mine.o", "-Wl,-O1,@more"), ("INPUT(mine.o) /* Or not. */", "more")]
)
def test_an_input_that_only_the_linker_is_told_of_is_kept(build, text, word):
    (build.folder / "more").write_text(text)
    build.link("core.o", word)
    assert build.repair("--targets", "host") == HOST_ONLY


def test_a_path_through_a_symlink_names_the_file_that_the_linker_read(build):
    (build.folder / "real/inner").mkdir(parents=True)
    (build.folder / "way").symlink_to("real/inner")
    (build.folder / "mine.o").rename(build.folder / "real/mine.o")
    (build.folder / "mine.o").write_text("Another file.")
    build.link("core.o", "way/../mine.o")
    assert build.repair("--targets", "host") == HOST_ONLY


@pytest.mark.parametrize("member", ["../mine.o", "{folder}/mine.o"])
def test_a_thin_archive_in_a_response_file(build, member):
    (build.folder / "sub").mkdir()
    run("ar", "rcT", "libmine.a", member.format(folder=build.folder), cwd=build.folder / "sub")
    thin = (build.folder / "sub/libmine.a").read_bytes()
    (build.folder / "inner.rsp").write_text(f'-L "{build.folder}/sub" -lmine')
    (build.folder / "outer.rsp").write_text(f"'{build.folder}/core.o' @inner.rsp")
    build.link("@outer.rsp")
    assert (build.folder / "sub/libmine.a").read_bytes() == thin
    assert build.repair("--targets", "host") == HOST_ONLY


def test_the_projects_version_script_and_map_are_left_alone(build):
    (build.folder / "names.map").write_text("V1 { global: answer; backends; twin_*; local: *; };")
    link_map = build.project.root / "first.map"
    script = f"-Wl,--version-script,{build.folder}/names.map"
    build.link("core.o", "mine.o", script, "-Xlinker", "-Map", "-Xlinker", link_map)
    first = link_map.read_bytes()
    assert build.repair("--targets", "host") == HOST_ONLY
    assert build.repaired.definitions["answer"] == "V1"
    assert link_map.read_bytes() == first


@pytest.mark.parametrize("size", [1, 2_000_000])
def test_a_library_of_the_build_may_be_edited_in_place_afterwards(build, size):
    """meson-python gives each of them a new RPATH in the build folder."""
    (build.folder / "side.c").write_text(f"char side[{size}] = {{1}};")
    build.run("gcc", "-shared", "-fPIC", "side.c", "-o", "libside.so")
    build.link("core.o", "mine.o", "-Wl,--as-needed", "-L.", "-lside")
    build.run(Path(sys.executable).with_name("patchelf"), "--set-rpath", "$ORIGIN", "libside.so")
    assert build.repair("--targets", "host") == HOST_ONLY


@pytest.mark.parametrize("later", ["INPUT(mine.o)", "INPUT(none.o)"])
def test_a_script_that_is_written_again_is_linked_as_it_was(build, later):
    """CMake's file(WRITE) does that in each configure step, and nothing links again."""
    script = build.project.root / "more.ld"
    script.write_text("INPUT(mine.o)")
    build.link("core.o", script)
    script.write_text(later)
    assert build.repair("--targets", "host") == HOST_ONLY


def test_equal_bytes_are_no_change_in_a_script_that_stays_outside_the_record(build):
    inner = build.project.root / "inner.ld"
    inner.write_text("/* First. */")
    (build.folder / "outer.ld").write_text(f'INPUT("{inner}")')
    build.link("core.o", "mine.o", "outer.ld")
    inner.write_text("/* First. */")
    assert build.repair("--targets", "host") == HOST_ONLY
    inner.write_text("/* Other. */")
    assert "inner.ld was changed" in build.repair("--targets", "host", status=2)
