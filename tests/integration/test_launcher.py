"""`wheelyard-link`, then `wheelyard repair`, with this machine's compilers and a real LLVM."""

import concurrent.futures
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import platformdirs
import pytest
from support.project import DATA, Project, plain_venv, run
from support.wheels import make_wheel

from wheelyard._core.context import open_context
from wheelyard._link import expiry, llvm_inputs
from wheelyard._systems import platforms
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.toolchain.compiler import LockedCompiler
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv
from wheelyard._wheel import archive

LAUNCHER = (sys.executable, "-c", "import sys, wheelyard._link.launcher as l; sys.exit(l.main())")
CORE = """
#include <llvm-c/Target.h>
#include <llvm/MC/TargetRegistry.h>

namespace mlir::mine { int answer(); }
extern "C" int answer() { return mlir::mine::answer(); }
extern "C" int backends() {
  LLVMInitializeLanaiTargetInfo();
  LLVMInitializeX86TargetInfo();
  int count = 0;
  for (auto &target : llvm::TargetRegistry::targets())
    count += target.getName()[0] != 0;
  return count;
}
extern "C" int twin_a(int x) { return x * 31 + 17; }
extern "C" int twin_b(int x) { return x * 31 + 17; }
"""
MINE = "namespace mlir::mine { int answer() { return 42; } int spare() { return 0; } }"
SPARE = "_ZN4mlir4mine5spareEv"
USE = """
import ctypes
core = ctypes.CDLL("demo/libcore.so")
twins = {ctypes.cast(twin, ctypes.c_void_p).value for twin in (core.twin_a, core.twin_b)}
print(core.answer(), core.backends(), len(twins))
"""
# The answer, LLVM's targets (x86, x86-64 and Lanai), and the twins' addresses.
WHOLE, HOST_ONLY, FOLDED = "42 3 2\n", "42 2 2\n", "42 2 1\n"
COMPONENTS = (
    *("LanaiInfo", "X86Info", "LanaiDesc", "X86Desc", "MC", "BinaryFormat"),
    *("DebugInfoDWARFLowLevel", "TargetParser", "Support", "Demangle"),
)
ARCHIVES = ["libMLIRSupport.a", *(f"libLLVM{name}.a" for name in COMPONENTS)]
OF_THE_SYSTEM = ("-l:libz.so.1", "-l:libzstd.so.1")


@pytest.fixture(scope="module")
def compiled(tmp_path_factory, cache, needs):
    """A folder with the project's objects, and links to LLVM's libraries and to CMake."""
    folder = tmp_path_factory.mktemp("compiled")
    with open_context(DATA) as context:
        llvm = LockedEnv(context, EnvSpec("mlir", "21.1.8", "linux-64")).prefix
        tools = LockedCompiler(context, platforms.host(), "2.28").bin
    (folder / "bin").mkdir()
    for name in ("cmake", "ninja"):
        (folder / "bin" / name).symlink_to(tools / name)
    (folder / "lib").symlink_to(llvm / "lib")
    (folder / "core.cpp").write_text(CORE)
    (folder / "mine.cpp").write_text(MINE)
    flags = ("-std=c++17", "-fPIC", "-ffunction-sections", f"-I{llvm}/include")
    run(needs("g++"), "-c", *flags, "core.cpp", "mine.cpp", cwd=folder)
    return folder


class Build:
    """A build folder that is gone by the time of the repair, as a backend's is."""

    def __init__(self, folder, compiled, project):
        self.folder = folder
        self.project = project
        self.archives = [compiled / "lib" / name for name in ARCHIVES]
        folder.mkdir(parents=True, exist_ok=True)
        for name in ("core.o", "mine.o"):
            shutil.copy(compiled / name, folder)
        self.library = folder / "libcore.so"

    def run(self, *command, **options):
        return run(*command, cwd=self.folder, **options)

    def link(self, *words, launcher=LAUNCHER, compiler="g++", **options):
        words = words or ("core.o", "mine.o")
        command = (compiler, "-shared", *words, *self.archives, *OF_THE_SYSTEM, "-o", self.library)
        return self.run(*launcher, *command, **options)

    def pack(self, others=None):
        members = {"demo/libcore.so": self.library.read_bytes(), **(others or {})}
        self.raw = make_wheel(self.project.root, members, "py3-none-linux_x86_64")
        shutil.rmtree(self.folder)

    def repair(self, *flags, status=0):
        """Return what the repaired library answers, or else the error."""
        if self.folder.exists():
            self.pack()
        flags = (*flags, "--exclude=libzstd*")
        out = Path(tempfile.mkdtemp(dir=self.project.root))
        self.log = self.project.call("repair", self.raw, "-w", out, *flags, status=status)
        if status:
            return self.log
        archive.unpack(next(out.glob("*.whl")), out)
        self.repaired = elf.require(out / "demo/libcore.so")
        return run(sys.executable, "-c", USE, cwd=out)


@pytest.fixture
def build(tmp_path, compiled, project, empty_cache):
    return Build(tmp_path / "my build", compiled, project)


def records():
    return sorted(Path(os.environ["WHEELYARD_CACHE"]).glob("links/*/link.json"))


@pytest.mark.parametrize(
    ("compiler", "linker"), [("g++", "bfd"), ("g++", "gold"), ("g++", "lld"), ("clang++", "lld")]
)
def test_the_projects_own_linker_links_again(build, needs, compiler, linker):
    words = ("core.o", "mine.o", f"-fuse-ld={linker}", "-Wl,--build-id=none,-soname,libcore.so")
    build.link(*words, compiler=needs(compiler), launcher=())
    first = build.library.read_bytes()
    exported = len(elf.require(build.library).exports)
    assert build.link(*words, compiler=compiler) == ""
    assert build.library.read_bytes() == first

    can_fold = linker != "bfd"
    assert build.repair("--targets", "host", *["--icf"] * can_fold) == (HOST_ONLY, FOLDED)[can_fold]
    assert len(build.repaired.exports) < exported / 4
    assert SPARE in build.repaired.exports
    assert not Path(os.environ["WHEELYARD_CACHE"], "store/toolchain").exists()


def test_one_record_serves_several_repairs_and_gnu_ld_cannot_fold(build):
    build.link("core.o", "mine.o", "-fuse-ld=bfd")
    assert "-fuse-ld=lld" in build.repair("--icf", status=2)
    assert "no backend NVPTX" in build.repair("--targets", "NVPTX", status=2)
    assert build.repair() == WHOLE
    assert "repeated the link of demo/libcore.so" in build.log


def test_a_library_without_a_record_is_still_isolated(build):
    extra = build.archives[0].with_name("libLLVMOption.a")
    build.link("-Wl,--whole-archive", extra, "-Wl,--no-whole-archive", launcher=())
    members = {"demo/libother.so": build.library.read_bytes()}
    build.link()
    build.pack(members)
    assert build.repair() == WHOLE
    other = elf.require(build.repaired.path.with_name("libother.so"))
    assert [name for name in other.exports if "_ZN4llvm3opt" in name]
    assert not [name for name in other.exports if name.startswith("_ZN4llvm3opt")]


def test_a_program_whose_library_needs_another_of_the_builds(build):
    sources = {
        "inner.c": "int inner(void) { return 7; }",
        "outer.c": "int inner(void); int outer(void) { return inner(); }",
        "main.c": "int outer(void); int main(void) { return outer(); }",
    }
    for name, text in sources.items():
        (build.folder / name).write_text(text)
    near = "-Wl,-rpath,$ORIGIN"
    build.run("gcc", "-shared", "-fPIC", "inner.c", "-o", "libinner.so")
    build.run("gcc", "-shared", "-fPIC", "outer.c", "-L.", "-linner", near, "-o", "libouter.so")
    build.run("gcc", "-c", "main.c")
    words = ("main.o", "-L.", "-louter", "-Wl,-rpath-link,.", near, build.archives[-2])
    build.run(*LAUNCHER, "g++", *words, "-o", "tool")
    names = ("tool", "libinner.so", "libouter.so")
    members = {f"demo/{name}": (build.folder / name).read_bytes() for name in names}
    build.link()
    build.pack(members)
    assert build.repair("--targets", "host") == HOST_ONLY
    assert "repeated the link of demo/tool" in build.log
    tool = build.repaired.path.with_name("tool")
    tool.chmod(0o755)
    run(tool, status=7)


def test_a_c_function_that_only_a_dropped_backend_called_stays(build):
    sources = {
        "lib/libLLVMToyDesc": "namespace std { inline int &toy() { static int it; return it; } }"
        'extern "C" int LLVMAid();'
        'extern "C" int LLVMInitializeToyTarget() { return LLVMAid() + std::toy(); }',
        "lib/libLLVMAid": 'extern "C" int LLVMAid() { return 1; }',
        "start": 'extern "C" int LLVMInitializeToyTarget();'
        "int (*start)() = LLVMInitializeToyTarget;",
    }
    (build.folder / "lib").mkdir()
    (build.folder / "lib/libLLVMSupport.a").touch()
    for name, text in sources.items():
        (build.folder / "unit.cpp").write_text(text)
        build.run("g++", "-fPIC", "-c", "unit.cpp", "-o", f"{name}.o")
        build.run("ar", "rc", f"{name}.a", f"{name}.o")
    build.link("core.o", "mine.o", "start.o", "lib/libLLVMToyDesc.a", "lib/libLLVMAid.a")
    assert build.repair("--targets", "host") == HOST_ONLY
    assert [name for name in build.repaired.exports if name.endswith("LLVMAid")]
    assert "_ZZSt3toyvE2it" not in build.repaired.exports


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


@pytest.mark.parametrize(
    ("text", "word"), [("mine.o", "-Wl,-O1,@more"), ("INPUT(mine.o) /* Or not. */", "more")]
)
def test_an_input_that_only_the_linker_is_told_of_is_kept(build, text, word):
    (build.folder / "more").write_text(text)
    build.link("core.o", word)
    assert build.repair("--targets", "host") == HOST_ONLY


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


def test_a_library_that_only_dead_code_calls_is_still_loaded(build):
    (build.folder / "side.c").write_text("void side(void) {}")
    (build.folder / "dead.c").write_text("void side(void); void dead(void) { side(); }")
    build.run("gcc", "-shared", "-fPIC", "side.c", "-o", "libside.so")
    build.run("gcc", "-c", "-fPIC", "-fvisibility=hidden", "dead.c")
    build.link("core.o", "mine.o", "dead.o", "-fuse-ld=lld", "-Wl,--as-needed", "-L.", "-lside")
    assert "would not load libside.so" in build.repair("--targets", "host", status=2)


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


def test_a_path_through_a_symlink_names_the_file_that_the_linker_read(build):
    (build.folder / "real/inner").mkdir(parents=True)
    (build.folder / "way").symlink_to("real/inner")
    (build.folder / "mine.o").rename(build.folder / "real/mine.o")
    (build.folder / "mine.o").write_text("Another file.")
    build.link("core.o", "way/../mine.o")
    assert build.repair("--targets", "host") == HOST_ONLY


def test_a_library_that_has_come_into_a_search_folder_is_not_taken(build):
    build.run("ar", "rc", "libmine.a", "mine.o")
    build.link("core.o", f"-L{build.project.root}", "-L.", "-lmine")
    shutil.copy(build.folder / "libmine.a", build.project.root)
    assert "libmine.a, which is new" in build.repair("--targets", "host", status=2)


def test_a_backend_of_which_the_link_takes_one_archive(build):
    build.archives = [path for path in build.archives if "LanaiDesc" not in path.name]
    build.link()
    assert build.repair("--targets", "host") == HOST_ONLY


def test_a_flag_for_a_wheel_without_llvm_is_refused(build):
    build.run("g++", "-shared", "mine.o", "-o", build.library)
    build.pack()
    assert "--icf can change nothing here" in build.repair("--icf", status=2)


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


def test_an_in_tree_llvm_is_shrunk_and_the_projects_dialect_stays(build):
    made_by = ("tools/mlir/CMakeFiles/MLIRSupport.dir", "tools/mine/CMakeFiles/MLIRMine.dir")
    for folder in ("lib", "CMakeFiles", *made_by):
        (build.folder / folder).mkdir(parents=True)
    small = [path for path in build.archives if "X86Desc" not in path.name]
    build.archives = [shutil.copy(path, build.folder / "lib") for path in small]
    build.run("ar", "rc", "lib/libMLIRMine.a", "mine.o")
    build.link("core.o", "lib/libMLIRMine.a")
    before = len(elf.require(build.library).exports)
    assert build.repair() == WHOLE
    assert SPARE in build.repaired.exports
    assert len(build.repaired.exports) < before / 4


def test_in_a_build_tree_mlirs_archives_are_those_that_its_folder_made(tmp_path):
    for folder in ("lib", "CMakeFiles", "tools/mlir/lib/IR/CMakeFiles/obj.MLIRIR.dir"):
        (tmp_path / folder).mkdir(parents=True)
    names = ("libLLVMSupport.a", "libMLIRIR.a", "libMLIRMine.a", "libother.a")
    archives = [tmp_path / "lib" / name for name in names]
    archives[0].touch()
    assert llvm_inputs.among(archives) == archives[:2]


def test_a_build_folder_on_another_file_system(compiled, project, empty_cache):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        build = Build(Path(folder, "build"), compiled, project)
        build.link()
        assert build.repair("--targets", "host") == HOST_ONLY


def test_parallel_links_keep_no_secret_and_expire(build):
    def link(number):
        command = ("g++", "-shared", "-fuse-ld=gold", "mine.o", build.archives[-2], "-o", number)
        build.run(*LAUNCHER, *command, env={"TWINE_PASSWORD": "a-secret-value"})

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(link, range(4)))
    assert len(records()) == 4
    assert not any("a-secret-value" in record.read_text() for record in records())

    folder = records()[0].parents[1]
    for number in range(3):
        (build.folder / str(number)).unlink()
    expiry.sweep(folder)
    assert len(records()) == 4
    for record in records():
        os.utime(record.parent, (time.time() - 90_000,) * 2)
    (folder / "my-holidays/photos").mkdir(parents=True)
    os.utime(folder / "my-holidays", (0, 0))
    expiry.sweep(folder)
    assert len(records()) == 1
    assert (folder / "my-holidays/photos").exists()


def test_the_link_decides_the_status(build, tmp_path):
    assert "missing.o" in build.link("missing.o", status=1)
    assert "cannot run no-such-compiler" in build.link(compiler="no-such-compiler", status=127)
    assert "usage: wheelyard-link" in build.run(*LAUNCHER, status=2)
    assert records() == []
    unusable = {"WHEELYARD_CACHE": str(build.folder / "core.o")}
    assert "this link was not recorded" in build.link(env=unusable)


def test_pip_wheel_with_cmake_and_the_launcher_in_pips_own_environment(
    build, own_wheel, tmp_path, compiled
):
    """pip's isolation hides that environment. CMake strips the library, and edits its RPATH."""
    python = plain_venv(tmp_path / "venv", own_wheel)
    (site,) = tmp_path.glob("venv/lib/*/site-packages")
    (site / "platformdirs").symlink_to(platformdirs.__path__[0])
    source = Project(tmp_path / "source").plain()
    libraries = " ".join(f'"{path}"' for path in (*build.archives, *OF_THE_SYSTEM))
    source.write(
        "CMakeLists.txt",
        f"""
        cmake_minimum_required(VERSION 3.21)
        project(demo CXX)
        add_library(core SHARED core.o mine.o)
        set_target_properties(core PROPERTIES LINKER_LANGUAGE CXX INSTALL_RPATH $ORIGIN)
        target_link_libraries(core {libraries})
        install(TARGETS core DESTINATION demo)
        """,
    )
    for name in ("core.o", "mine.o"):
        (build.folder / name).rename(source.root / name)
    script = "cmake -G Ninja -B out && ninja -C out && cmake --install out --strip --prefix ."
    source.write("hook.py", f"import os; assert not os.system('{script} && rm -r out *.o')")
    env = {f"CMAKE_{language}_LINKER_LAUNCHER": "wheelyard-link" for language in ("C", "CXX")}
    env["PATH"] = f"{python.parent}:{os.defpath}:{compiled}/bin"
    env["SETUPTOOLS_SCM_PRETEND_VERSION"] = "1.0"
    run(python, "-m", "pip", "wheel", "--no-index", "-w", tmp_path, source.root, env=env)
    shutil.copy(source.root / "demo/libcore.so", build.library)
    assert build.repair("--targets", "host") == HOST_ONLY
