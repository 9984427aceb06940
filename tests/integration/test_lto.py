import ctypes
import sys
import zipfile
from pathlib import Path

import pytest
from support.project import run

LIBRARY = """
cmake_minimum_required(VERSION 3.26)
project(demo C)
include(CheckIPOSupported)
check_ipo_supported()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_compile_options(-Werror)
add_library(plain STATIC plain.c)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
add_library(archived STATIC archived.c)
add_library(demo SHARED answer.c twenty.c)
target_link_libraries(demo plain archived)
"""
ANSWER = """
int twenty(void), plain(void), archived(void), never_defined(void);
__attribute__((visibility("default"))) int answer(void) {
  /* The library loads only if the optimiser saw into twenty.c, and removed the call. */
  return twenty() == 20 ? twenty() + plain() + archived() : never_defined();
}
"""


def test_gcc_optimises_across_files_and_keeps_what_archives_use(builder):
    builder.project.write("CMakeLists.txt", LIBRARY)
    builder.project.write("answer.c", ANSWER)
    builder.project.write("twenty.c", "int twenty(void) { return 20; }")
    builder.project.write("plain.c", "int twenty(void); int plain(void) { return twenty(); }")
    builder.project.write("archived.c", "int archived(void) { return 2; }")
    builder.tool("cmake", "-Bbuild", "-DCMAKE_BUILD_TYPE=Release")
    builder.tool("cmake", "--build", "build")
    assert ctypes.CDLL(builder.folder / "build/libdemo.so").answer() == 42
    # The objects that LTO made are gone, and that is no reason to redo the link.
    linked = (builder.folder / "build/libdemo.so").stat().st_mtime_ns
    builder.tool("cmake", "--build", "build")
    assert (builder.folder / "build/libdemo.so").stat().st_mtime_ns == linked


def test_one_command_may_compile_and_link_with_flags_from_a_file(builder):
    builder.project.write("flags", "-flto -fno-fat-lto-objects -Werror")
    builder.library("libdemo.so", "int answer(void) { return 42; }", "@flags")
    assert ctypes.CDLL(builder.folder / "libdemo.so").answer() == 42


@pytest.mark.parametrize("bytecode", ["-flto", "-fno-lto"])
def test_the_linker_runs_once_and_its_failure_counts(builder, bytecode):
    builder.project.write("main.c", "int lacking(void); int main(void) { return lacking(); }")
    builder.project.write("rest.c", "int lacking(void) { return 7; }")
    builder.tool("gcc", bytecode, "-c", "main.c", "rest.c")
    output = builder.tool("gcc", "-flto", "main.o", "rest.o", "-Wl,-v")
    assert output.count("compatible with GNU linkers") == 1
    run(builder.folder / "a.out", status=7)
    output = run("gcc", "-flto", "main.o", cwd=builder.folder, env=builder.env, status=1)
    assert "undefined symbol: lacking" in output
    assert not list((builder.folder / "tmp").iterdir())


CHOICES = {
    "user": "int f(void); int answer(void) { return f(); }",
    "weak": "__attribute__((weak)) int f(void) { return 1; }",
    "one": "int f(void) { return 1; }",
    "two": "int f(void) { return 2; }",
    "other": "int __wrap_f(void) { return 2; }",
}


def test_the_linkers_choice_of_a_definition_holds(builder):
    for name, text in CHOICES.items():
        builder.project.write(f"{name}.c", text)
    flags = ("-flto", "-O2", "-fPIC", "-fno-semantic-interposition")
    builder.tool("gcc", *flags, "-c", *(f"{name}.c" for name in CHOICES))
    builder.tool("gcc", "-fPIC", "-c", "two.c", "-o", "plain.o")
    builder.tool("ar", "rcs", "libtwo.a", "two.o")
    builder.project.write("wrap", "'--wrap' f")
    builder.project.write("nested", "-Wl,@wrap")
    links = [
        "user.o one.o other.o -Wl,--wrap=f",
        "user.o one.o other.o -Wl,@wrap",
        "user.o one.o other.o @nested",
        "user.o one.o other.o -Wl,--defsym,f=__wrap_f",
        "plain.o user.o one.o -Wl,-z,muldefs",
        "-Wl,--start-lib other.o -Wl,--end-lib user.o two.o",
        "user.o libtwo.a weak.o",
        "user.o -L. -ltwo weak.o",
    ]
    answers = {}
    for number, words in enumerate(links):
        builder.tool("gcc", "-shared", *flags, *words.split(), "-o", f"{number}.so")
        answers[words] = ctypes.CDLL(builder.folder / f"{number}.so").answer()
    assert answers == dict.fromkeys(links, 2)


# Only the optimiser sees that the two files disagree, so its warning shows that it ran.
OPTIMISED = "-Wlto-type-mismatch"
USER = "extern int number; int plain(void); int answer(void) { return number + plain(); }"


@pytest.fixture
def link(builder):
    """Link in a new build folder. Return whether the optimiser ran, and the library."""

    def link(*flags, number=40, plain=2, from_file=False):
        build = builder.folder / f"build {len(list(builder.folder.glob('build*')))}"
        build.mkdir()
        for name, text in {
            "user": USER,
            "number": f"struct {{ int a, b; }} number = {{{number}}};",
            "plain": f"int plain(void) {{ return {plain}; }}",
        }.items():
            (build / f"{name}.c").write_text(text)
        env = builder.compiler.env(build)
        env |= builder.compiler.sharing_lto(build, builder.folder / "lto", Path(sys.executable))
        run("gcc", "-fPIC", "-flto", "-O1", "-g", "-c", "user.c", cwd=build, env=env)
        run("gcc", "-fPIC", "-flto", "-O1", "-c", "number.c", cwd=build, env=env)
        run("gcc", "-fPIC", "-c", "plain.c", cwd=build, env=env)
        objects = ["user.o", "number.o", "plain.o"]
        if from_file:
            (build / "objects").write_text(" ".join(objects))
            objects = ["@objects"]
        command = ["gcc", "-shared", "-flto", f"-L{build}", *flags, *objects, "-o", "lib.so"]
        output = run(*command, cwd=build, env=env)
        assert not list((build / "tmp").iterdir())
        return OPTIMISED in output, build / "lib.so"

    return link


def test_equal_objects_are_optimised_once_and_any_other_input_counts(link):
    has_run, first = link()
    assert has_run
    has_run, second = link()
    assert not has_run
    assert second.read_bytes() == first.read_bytes()

    has_run, library = link(number=30)
    assert (has_run, ctypes.CDLL(library).answer()) == (True, 32)
    has_run, library = link(plain=3)  # The linker still runs, and reads that object.
    assert (has_run, ctypes.CDLL(library).answer()) == (False, 43)
    has_run, library = link(number=50, from_file=True)
    assert (has_run, ctypes.CDLL(library).answer()) == (True, 52)
    has_run, library = link(number=50, from_file=True)
    assert (has_run, ctypes.CDLL(library).answer()) == (False, 52)
    has_run, library = link(number=60, from_file=True)
    assert (has_run, ctypes.CDLL(library).answer()) == (True, 62)
    has_run, _ = link("-Os")
    assert has_run


@pytest.mark.parametrize("flag", ["-flto=auto", "-flto-partition=none"])
def test_shared_objects_keep_debug_information_and_leave_the_list_of_inputs(link, flag):
    flags = (flag, "-g", "-Wl,--dependency-file=inputs.d")
    _, first = link(*flags)
    has_run, second = link(*flags)
    assert not has_run
    assert second.read_bytes() == first.read_bytes()
    assert b".debug_info" in second.read_bytes()
    inputs = second.with_name("inputs.d").read_text()
    assert "plain.o" in inputs
    assert "tmp/cc" not in inputs  # Or Make would repeat the link for ever.


@pytest.mark.parametrize("flag", ["-fstack-usage", "-Btools", "-Wa,-Iinclude"])
def test_the_optimiser_always_runs_if_it_may_use_other_files(link, flag):
    assert [link(flag)[0], link(flag)[0]] == [True, True]


HOOK = f"""
import subprocess, sys
open("user.c", "w").write({USER!r})
rest = "struct {{ int a, b; }} number = {{%d}}; int plain() {{ return 2; }}"
open("number.c", "w").write(rest % (50 if sys.version_info >= (3, 12) else 40))
for name in ("user.c", "number.c"):
    subprocess.check_call(["gcc", "-fPIC", "-flto", "-O1", "-c", name])
link = "gcc -shared -flto user.o number.o -o demo/lib.so"
subprocess.check_call(link.split(), stderr=open("demo/log.txt", "w"))
"""


def test_the_pythons_of_one_run_share_the_optimiser(project, tmp_path):
    project.plain(pythons='["3.10", "3.11", "3.12"]').tag_for_each_python()
    project.write("hook.py", HOOK)
    project.call("wheels")
    results = []
    for wheel in project.wheels:
        with zipfile.ZipFile(wheel) as opened:
            library = opened.extract("demo/lib.so", tmp_path / wheel.stem)
            has_run = OPTIMISED in opened.read("demo/log.txt").decode()
        results.append((has_run, ctypes.CDLL(library).answer()))
    assert results == [(True, 42), (False, 42), (True, 52)]
