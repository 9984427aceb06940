"""wheelyard itself under Wine, with real compilers. See support/visual_studio.py for stand-ins."""

import re
import textwrap
import zipfile

import pytest
import yaml
from support import gpu, llvm, wheels
from support.foreign import Windows
from support.project import DATA, REPOSITORY, copy_checkout
from support.visual_studio import VisualStudios
from support.wine import dos

from wheelyard._core import tarballs
from wheelyard._core.context import open_context
from wheelyard._toolchain.env_specs import SHIPPED

# Like most of a compiler's files, it includes none of Python's headers.
CORE = """
#if _MSC_VER != 1944
#error This is not the Visual Studio that the config asks for.
#endif
#if !defined(NDEBUG) || defined(_CPPRTTI)
#error This LLVM has neither assertions nor RTTI.
#endif
int main() { return 0; }
"""
TOOL = """
add_executable(tool src/core.cpp)
target_link_options(tool PRIVATE /DEBUG)
install(TARGETS tool DESTINATION adder)
"""
SETTINGS = """
pythons = ["3.9", "3.14"]
compiler = "clang"
visual-studio = "2022"
archive.from-wheel = ["adder/tool.exe"]
"""
LINKS_AGAIN = """
[[tool.wheelyard.override]]
when.python = "3.14"
shrink = { targets = ["host"], icf = true }
"""


@pytest.fixture(scope="module", autouse=True)
def _studios(wine, needs):
    with open_context(REPOSITORY) as context:
        studios = VisualStudios(wine, context, needs)
    studios.install("2022", "17.14.1", "14.44.35207")
    studios.install("2026", "18.0.1", "14.50.35717")
    studios.install("2019", "16.11.1", "14.29.30133", clang=False)
    studios.install("2022", "17.13.1", "14.43.34808", arch="arm64")


def compiles(output):
    """Return how many files each build compiled, and how many it took from the cache."""
    counts = re.findall(r"files compiled: (\d+); taken from ccache: (\d+)", output)
    return [(int(compiled), int(reused)) for compiled, reused in counts]


def test_a_whole_release_of_a_jit_and_then_a_bump(wine, tmp_path):
    adder = copy_checkout(REPOSITORY / "examples/adder", tmp_path / "my adder")
    # Without the stable ABI, each Python has a build of its own.
    adder.edit("CMakeLists.txt", " USE_SABI 3.10", "")
    adder.edit("CMakeLists.txt", "SABIModule", "Module")
    adder.edit("pyproject.toml", 'wheel.py-api = "cp310"', "")
    adder.edit("pyproject.toml", ">=3.10", ">=3.9")
    adder.edit("pyproject.toml", '\nplatforms = ["linux-x86_64",', "\n# [")
    adder.edit("pyproject.toml", 'pythons = ["3.10", "3.14"]', SETTINGS)
    adder.append("pyproject.toml", LINKS_AGAIN)
    adder.append("CMakeLists.txt", TOOL)
    adder.write("src/core.cpp", CORE)
    adder.commit()

    output = wine.wheelyard(adder, "release")

    stages = " ".join(stage["stage"] for stage in adder.manifest["stages"])
    assert stages == "build_llvm wheels check_size audit smoke compare publish verify"
    assert [wheel.name for wheel in adder.wheels] == [
        "wheelyard_adder-0.1.0-cp314-cp314-win_amd64.whl",
        "wheelyard_adder-0.1.0-cp39-cp39-win_amd64.whl",
    ]
    for version in ("3.9", "3.14"):
        assert f"passed: python tests/smoke.py on Python {version}" in output
    assert "the smoke test lacks guards on windows-x86_64: native code is not kept" in output
    assert compiles(output) == [(2, 0), (1, 1)]
    assert "repeated the link of adder/_native.cp314-win_amd64.pyd" in output
    assert any(re.search(r"msvcp140-\w+\.dll$", name) for name in wheels.names(adder.wheels[0]))
    (tools,) = adder.root.glob("wheelhouse/.tools/*.zip")
    assert any(name.endswith("bin/tool.exe") for name in zipfile.ZipFile(tools).namelist())
    # The build has left this file in its own folder.
    tarballs.unpack(next(adder.root.glob("wheelhouse/.debug/*cp39*")), tmp_path / "symbols")
    assert {file.name for file in (tmp_path / "symbols").rglob("*.pdb")} == {"tool.pdb"}

    module = "adder/_native.cp39-win_amd64.pyd"
    before = wheels.read(adder.wheels[1], module)
    adder.edit("pyproject.toml", 'version = "0.1.0"', 'version = "0.2.0"')
    assert compiles(wine.wheelyard(adder, "wheels", "--python", "3.9")) == [(0, 2)]
    (bumped,) = adder.root.glob("wheelhouse/*-0.2.0-*.whl")
    assert wheels.read(bumped, module) == before  # It was linked anew, and has no time stamp.


CHECKED = """
#ifdef NDEBUG
#error This LLVM has assertions.
#endif
extern "C" void *PyInit_checked() { return nullptr; }
"""
SETUP = """
from setuptools import Extension, setup
setup(ext_modules=[Extension("demo.checked", ["checked.cpp"])])
"""
CMAKE = """
cmake_minimum_required(VERSION 3.26)
project(checked LANGUAGES CXX)
add_library(checked OBJECT checked.cpp)
"""
BEFORE = """
audit.waive = [{ rule = "unused-llvm", reason = "Only the flags matter." }]
build.before = [
  "cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS=/utf-8",
  "cmake --build build",
]
"""


def test_llvm_from_source_serves_later_compilers_and_sets_the_assertions(wine, project, tmp_path):
    tree = llvm.make_tree(tmp_path / "llvm")
    tree.write("llvm/lib/Tool.cpp", "int main() { return 0; }")  # There are no C++ headers.
    tree.pin = tree.commit()
    table = llvm.table(tree, "projects = []\nassertions = true")
    project.package(f'visual-studio = "2022"\n{BEFORE}{table}', pythons='["3.9"]')
    project.write("checked.cpp", CHECKED)
    project.write("setup.py", SETUP)
    project.write("CMakeLists.txt", CMAKE)
    assert "from a source build" in wine.wheelyard(project, "build_llvm")

    project.edit("pyproject.toml", 'visual-studio = "2022"', 'visual-studio = "2026"')
    assert "from the local cache" in wine.wheelyard(project, "wheels", "--require-cached")
    assert "demo/checked.cp39-win_amd64.pyd" in wheels.names(project.wheel)

    project.edit("pyproject.toml", 'visual-studio = "2026"', 'visual-studio = "2019"')
    output = wine.wheelyard(project, "build_llvm", "--require-cached", status=1)
    assert "built by version 14.44 of the compiler, and this machine's 14.29 is older" in output


ASK = """
import dataclasses, pathlib
from wheelyard._config.model import Settings
from wheelyard._config.tables.build import Build
from wheelyard._config.tables.cuda import Cuda
from wheelyard._core.context import open_context
from wheelyard._core.errors import WheelyardError
from wheelyard._gpu import vendors
from wheelyard._systems import platforms
from wheelyard._systems.windows.compiler import Msvc

def outcome(question, arch="x86_64", **settings):
    with open_context(pathlib.Path.cwd()) as context:
        settings = Settings(**settings)
        compiler = Msvc(context, platforms.named(f"windows-{arch}"), settings)
        try:
            return question(compiler, vendors.toolkit_of(context, settings, compiler))
        except WheelyardError as error:
            return f"{error.cause} {error.fix}"
"""


def ask(wine, project, checks):
    project.write("ask.py", ASK + textwrap.dedent(checks))
    wine.python("ask.py", cwd=project.root)


def test_the_choice_of_a_visual_studio(wine, project):
    checks = """
        assert outcome(lambda msvc, _: msvc.release) == (14, 50)
        assert outcome(lambda msvc, _: (msvc.release, msvc.cxx.is_file(), msvc.tag), "arm64") == (
            (14, 43), True, "win_arm64"
        )
        said = outcome(lambda msvc, _: msvc.key, "arm64", visual_studio="2026")
        assert "visual-studio is 2026, and this machine has the C++ tools of 2022" in said, said
        said = outcome(lambda msvc, _: msvc.key, visual_studio="2019", compiler="clang")
        assert "clang-cl is neither in Visual Studio 2019 nor on the PATH" in said, said
        """
    ask(wine, project, checks)


def test_nvccs_own_header_judges_the_visual_studio(wine, project):
    """The header is the same on every system, so Linux's package of it stands in for CUDA."""
    lock = yaml.safe_load((SHIPPED / "cuda-13.0.linux-64.conda-lock.yml").read_text())
    lock["package"] = [item for item in lock["package"] if item["name"].startswith("cuda-crt-dev")]
    project.write("env/cuda-13.0.win-64.conda-lock.yml", yaml.safe_dump(lock))
    checks = """
        check = lambda _, toolkit: toolkit.check_compiler()
        cuda = Cuda(version="13.0")
        said = outcome(check, cuda=cuda)
        assert "unsupported Microsoft Visual Studio version" in said, said
        assert "This build took 2026, and this machine has 2026 and 2022 and 2019" in said, said
        assert outcome(check, cuda=cuda, visual_studio="2022") is None
        anyway = Build(env={"NVCC_APPEND_FLAGS": "-allow-unsupported-compiler"})
        assert outcome(check, cuda=cuda, build=anyway) is None
        """
    ask(wine, project, checks)


HELPER = "int helper(void) { return 0; }"
USER = "int helper(void); int use(void) { return helper(); }"
OPENS = '#include <windows.h>\nint main() { return !LoadLibraryA("%s"); }'


def smoke(wine, project, members, table="", status=0):
    project.plain(table)
    members = {"demo/__init__.py": "", **members}
    wheel = wheels.make_wheel(project.root, members, "py3-none-win_amd64")
    return wine.wheelyard(project, "smoke", dos(wheel), "--python", "3.9", status=status)


def test_each_binary_is_loaded_or_passed_over(wine, windows, project):
    windows.library("nvcuda.dll", HELPER)
    exported = f"__declspec(dllexport) {HELPER} int main() {{}}"
    refuses = "int __stdcall DllMain(void *dll, unsigned reason, void *more) { return 0; }"
    members = {
        "demo/host.exe": windows.program("host.exe", exported, "-Wl,--out-implib,libhost.a"),
        "demo/plugin.dll": windows.library("plugin.dll", USER, "libhost.a"),
        "demo/gpu.dll": windows.library("gpu.dll", USER, "nvcuda.dll"),
        "demo/plain.dll": windows.library("plain.dll", HELPER),
        "demo/refuses.dll": windows.library("refuses.dll", refuses),
    }
    output = smoke(wine, project, members, status=1)
    assert "passed over: demo/gpu.dll needs nvcuda.dll" in output
    assert "passed: loading demo/plain.dll" in output
    assert "passed over: demo/plugin.dll takes symbols from its host, host.exe" in output
    assert "error: loading demo/refuses.dll on Python 3.9 failed" in output
    assert "tracer.py" not in output


def test_a_dll_that_only_the_build_machine_has_fails_the_test(wine, windows, project):
    """Python starts a program of the wheel, whose native code loads it from the checkout."""
    library = project.root / "built.dll"
    library.write_bytes(windows.library("built.dll", HELPER))
    members = {
        "demo/__init__.py": "import subprocess; subprocess.check_call([__path__[0] + '/tool.exe'])",
        "demo/tool.exe": windows.program("tool.exe", OPENS % f"Z:{library}"),
    }
    assert f"{dos(library)} is only on the build machine" in smoke(wine, project, members, status=1)
    smoke(wine, project, members, 'repair.exclude = ["Built.dll"]')


def test_a_dll_that_only_the_tests_python_has_fails_the_test(wine, windows, project):
    source = "int zlibVersion(void); int use(void) { return zlibVersion(); }"
    members = {
        "demo/__init__.py": "import ctypes; ctypes.CDLL(__path__[0] + '/lucky.dll')",
        "demo/lucky.dll": windows.library("lucky.dll", source, wine.prefix / "zlib.dll"),
    }
    assert "lucky.dll needs zlib.dll, and got Z:" in smoke(wine, project, members, status=1)


def test_a_crash_keeps_its_status_under_the_tracer(wine, project):
    crash = {"demo/__init__.py": "import ctypes; ctypes.windll.kernel32.ExitProcess(0xC0000409)"}
    assert "crashed with the Windows status 0xc0000409" in smoke(wine, project, crash, status=1)


def test_a_device_test_needs_the_driver_and_must_start_it(wine, project, needs):
    table = 'smoke.files = ["on_gpu.py", "only_loads.py"]\nsmoke.device.run = "python on_gpu.py"'
    project.plain(table, pythons='["3.9"]')
    project.write("on_gpu.py", gpu.LENIENT_TEST.replace("libcuda.so.1", "nvcuda.dll"))
    project.write("only_loads.py", "import ctypes; ctypes.CDLL('nvcuda.dll')")
    wine.wheelyard(project.committed(), "wheels")
    assert "driver cannot be loaded" in wine.wheelyard(project, "smoke-device", status=1)

    system = Windows(wine.drive / "windows/system32", needs)
    facts = ('-DNODE="C:/windows"', "-DCAPABILITY=90", "-DVERSION=13000", "-DIS_BUSY=0")
    system.library("nvcuda.dll", (DATA / "libcuda.c").read_text(), *facts)
    try:
        assert "the GPU is Stand-in" in wine.wheelyard(project, "smoke-device")
        project.edit("pyproject.toml", "python on_gpu.py", "python only_loads.py")
        assert "nothing ran on the GPU" in wine.wheelyard(project, "smoke-device", status=1)
    finally:
        (system.folder / "nvcuda.dll").unlink()
