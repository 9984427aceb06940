import ctypes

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
