"""A second link's result holds no path of the cache, whatever its linker writes into a file."""

import os
import re

import pytest
from support.launcher import HOST_ONLY, LAUNCHER, MINE, OF_THE_SYSTEM
from support.project import run


def link(build, output, *words):
    """Link a library with a version and no soname, so that its base version is its own name."""
    (build.folder / "names.map").write_text("V1 { global: answer; backends; twin_*; local: *; };")
    (build.folder / "out").mkdir()
    inputs = ("core.o", "mine.o", *words, *build.archives, *OF_THE_SYSTEM)
    build.run(*LAUNCHER, "g++", "-shared", "-Wl,--version-script=names.map", *inputs, "-o", output)
    (build.folder / output).replace(build.library)


def base_version(library):
    return re.search(r"Flags: BASE .* Name: (.*)", run("readelf", "-V", library))[1]


@pytest.mark.parametrize(
    ("linker", "output", "name"),
    [
        ("lld", "out/libcore.so", "out/libcore.so"),
        ("lld", "../libcore.so", "libcore.so"),
        ("gold", "{folder}/libcore.so", "libcore.so"),
        ("bfd", "out/libcore.so", "libcore.so"),
    ],
)
def test_the_base_version_has_the_first_links_name(build, linker, output, name):
    link(build, output.format(folder=build.folder), f"-fuse-ld={linker}")
    assert build.repair("--targets", "host") == HOST_ONLY
    assert base_version(build.repaired.path) == name
    assert os.environb[b"WHEELYARD_CACHE"] not in build.repaired.path.read_bytes()


@pytest.mark.parametrize(("name", "word"), [("core.o", "-O1"), ("libm.so", "-lm")])
def test_the_output_takes_the_place_of_no_input(build, name, word):
    link(build, build.folder / "out" / name, "-fuse-ld=bfd", "-L.", word)
    assert build.repair("--targets", "host") == HOST_ONLY
    assert base_version(build.repaired.path) == name


@pytest.mark.parametrize("linker", ["bfd", "gold"])
def test_two_repairs_give_the_same_bytes_though_the_link_writes_debug_data(build, linker):
    flags = ("-g", "-flto=2", "-gsplit-dwarf")
    (build.folder / "mine.cpp").write_text(MINE)
    build.run("g++", "-fPIC", *flags, "-c", "mine.cpp")
    link(build, "libcore.so", f"-fuse-ld={linker}", "-Wl,--build-id", *flags)
    results = []
    for _ in range(2):
        assert build.repair("--targets", "host") == HOST_ONLY
        results.append(build.repaired.path.read_bytes())
    assert results[0] == results[1]
