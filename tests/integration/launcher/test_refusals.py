"""When a second link could differ from the first, the first stands and a flag is refused."""

import shutil
import sys
from pathlib import Path

import pytest
from support.launcher import (
    HOST_ONLY,
    MINE,
    WHOLE,
)


def test_a_flag_without_a_record_says_how_to_get_one(build):
    build.link(launcher=())
    error = build.repair("--targets", "host", status=2)
    assert "--targets cannot reach the static LLVM in demo/libcore.so" in error
    assert "CMAKE_CXX_LINKER_LAUNCHER set to wheelyard-link" in error
    assert build.repair() == WHOLE


def test_a_record_serves_only_the_binary_that_it_made(build):
    same_id = "-Wl,--build-id=0x12345678"
    build.link("core.o", "mine.o", same_id)
    (build.folder / "other.cpp").write_text(MINE.replace("42", "43"))
    build.link("core.o", "-fPIC", "-ffunction-sections", "other.cpp", same_id, launcher=())
    assert "the build edited its section" in build.repair("--targets", "host", status=2)
    assert build.repair() == WHOLE.replace("42", "43")


def test_an_input_that_was_overwritten_is_not_linked(build):
    build.link()
    with (build.folder / "mine.o").open("ab") as stream:
        stream.write(b"\0")
    assert "mine.o was changed" in build.repair("--targets", "host", status=2)
    assert "from an empty build folder" in build.log


def test_a_file_that_a_script_names_by_its_path_has_to_be_unchanged(build):
    outside = Path(shutil.copy(build.folder / "mine.o", build.project.root))
    (build.folder / "libmine.so").write_text(f'GROUP("{outside}")')
    build.link("core.o", "-L.", "-lmine")
    outside.write_bytes(outside.read_bytes() + b"\0")
    assert "mine.o was changed" in build.repair("--targets", "host", status=2)


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("more.cpp", "int more;", "also compiles more.cpp"),
        ("table.ld", "SECTIONS { .data.table : { *(.data.table) } }", "lays out its sections"),
    ],
)
def test_a_source_or_a_layout_among_the_inputs_keeps_the_first_link(build, name, text, reason):
    (build.folder / name).write_text(text)
    build.link("core.o", "mine.o", "-fuse-ld=bfd", name)
    assert reason in build.repair("--targets", "host", status=2)


@pytest.mark.parametrize("name", [".llvm_stackmaps", ".database", ".toc_entries"])
def test_a_section_that_is_named_like_the_linkers_is_the_projects(build, name):
    source = f'__attribute__((section("{name}"), used)) static const char map[] = "a map";'
    (build.folder / "map.c").write_text(source)
    build.run("gcc", "-fPIC", "-c", "map.c")
    build.link("core.o", "mine.o", "map.o")
    assert build.repair() == WHOLE
    assert f"would drop its section {name}" in build.log


def test_sections_that_the_build_removed_stay_out(build):
    (build.folder / "told.c").write_text("int told;")
    build.run("gcc", "-fPIC", "-g", "-frecord-gcc-switches", "-c", "told.c")
    build.link("core.o", "mine.o", "told.o", "-Wl,--build-id")
    build.run("strip", "--strip-debug", "-R", ".GCC.command.line", build.library)
    assert build.repair("--targets", "host", "--no-strip") == HOST_ONLY
    names = {section.name for section in build.repaired.sections}
    assert names & {".GCC.command.line", ".debug_info", ".symtab"} == {".symtab"}


def test_a_loaded_section_that_the_build_removed_keeps_the_first_link(build):
    build.link("core.o", "mine.o", "-fuse-ld=bfd", "-Wl,-z,x86-64-v4")
    build.run("objcopy", "-R", ".note.gnu.property", build.library)
    assert build.repair() == WHOLE
    assert "the build removed its section .note.gnu.property" in build.log


def test_a_flag_is_refused_for_an_llvm_that_repair_would_bundle(build, tmp_path):
    build.library = tmp_path / "libinner.so"
    build.link()
    build.library = build.folder / "libcore.so"
    inner = (f"-L{tmp_path}", f"-Wl,--no-as-needed,-rpath,{tmp_path}", "-linner")
    build.link("core.o", "mine.o", *inner)
    assert "install libinner.so into the package" in build.repair("--targets", "host", status=2)


def test_the_launcher_refuses_a_cache_that_repair_could_not_find(build):
    error = build.link(env={"WHEELYARD_CACHE": ".cache"}, status=2)
    assert "WHEELYARD_CACHE must be an absolute path" in error
    assert not (build.folder / ".cache").exists()


def test_an_edit_outside_the_sections_is_not_undone(build):
    patchelf = Path(sys.executable).with_name("patchelf")
    build.link("core.o", "mine.o", "-Wl,-z,execstack")
    build.run(patchelf, "--clear-execstack", build.library)
    cleared = build.library.read_bytes()
    assert build.repair("--targets", "host") == HOST_ONLY  # The audit refuses such a stack.

    build.folder.mkdir()
    build.library.write_bytes(cleared)
    build.run(patchelf, "--no-default-lib", build.library)
    assert "other flags" in build.repair("--targets", "host", status=2)


def test_a_library_that_has_come_into_a_search_folder_is_not_taken(build):
    build.run("ar", "rc", "libmine.a", "mine.o")
    build.link("core.o", f"-L{build.project.root}", "-L.", "-lmine")
    shutil.copy(build.folder / "libmine.a", build.project.root)
    assert "libmine.a, which is new" in build.repair("--targets", "host", status=2)
    assert "from an empty build folder" in build.log


def test_a_flag_for_a_wheel_without_llvm_is_refused(build):
    build.run("g++", "-shared", "mine.o", "-o", build.library)
    build.pack()
    assert "--icf can change nothing here" in build.repair("--icf", status=2)


def merge(build, name):
    """Have the build link one archive with the members of all of LLVM's."""
    added = [f"addlib {path}" for path in build.archives]
    (build.folder / "merge.mri").write_text("\n".join([f"create {name}", *added, "save"]))
    build.run("sh", "-c", "ar -M < merge.mri")
    build.archives = [name]


def test_a_merged_llvm_is_named_as_a_cause_of_a_missing_record(build):
    merge(build, "libLLVM-21.a")
    build.link()
    error = build.repair("--targets", "host", status=2)
    assert "not a merged one" in error
    assert "llvm-config --link-static --libs" in error
    assert build.repair() == WHOLE


@pytest.mark.parametrize("name", ["libLLVM.a", "libeverything.a"])
def test_a_recorded_link_whose_backends_are_in_a_merged_llvm_refuses_targets(build, name):
    support = build.archives[-2]
    merge(build, name)
    build.archives.append(shutil.copy(support, build.folder))
    build.link()
    error = build.repair("--targets", "host", status=2)
    assert f"its backend Lanai is merged into {name}" in error
    assert "llvm-config --link-static --libs" in error
    assert build.repair() == WHOLE
