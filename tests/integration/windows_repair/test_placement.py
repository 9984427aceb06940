"""Where each DLL goes, and how modules, programs and plugins then find it."""

import pytest
from support.audit import found
from support.wheels import names, read
from support.windows_repair import (
    ANSWERS,
    CORE,
    DEEP,
    INIT,
    MAIN,
    TOOL,
    M,
    dlls,
    module,
)

from wheelyard._wheel import archive

pytestmark = pytest.mark.usefixtures("without_twine")


def test_a_preloaded_dll_stays_and_finds_its_neighbour(bench, link, answer):
    members = {
        INIT: "import ctypes; ctypes.CDLL(__path__[0] + '/lib/' + 'core' + '.dll')",
        "demo/lib/deep.dll": link("deep.dll", DEEP),
        "demo/lib/Core.dll": link("Core.dll", CORE, "deep.lib"),
        M: link("m.pyd", ANSWERS.format("core"), "Core.lib"),
    }
    assert found(bench.wheel(members)) == set()
    wheel = bench.install(members)
    assert all(read(wheel, name) == members[name] for name in members if name != INIT)
    assert answer() == 42


def test_a_folder_that_the_code_adds_for_another_purpose_is_not_trusted(bench, link, answer):
    init = "import os\nif 'CUDA_PATH' in os.environ: os.add_dll_directory(os.environ['CUDA_PATH'])"
    bench.install({INIT: init, M: module(link), "demo/lib/deep.dll": link("deep.dll", DEEP)})
    assert answer() == 42


def test_the_package_may_choose_among_builds_of_a_dll(bench, link, answer):
    members = {
        "demo/old/deep.dll": link("deep.dll", DEEP.replace("42", "1")),
        "demo/new/deep.dll": link("deep.dll", DEEP),
        M: module(link),
    }
    assert "the wheel has several" in bench.repair(bench.wheel({INIT: "", **members}), status=1)
    bench.install({INIT: "import os; os.add_dll_directory(__path__[0] + '/new')", **members})
    assert answer() == 42


def test_one_packages_patch_does_not_serve_another(bench, link, answer):
    first = bench.repair(bench.wheel({INIT: "", M: module(link)}), out="first")
    members = {name: read(first, name) for name in names(first) if ".dist-info" not in name}
    members |= {"other/__init__.py": "", "other/m.pyd": members[M]}
    assert found(bench.wheel(members)) == {("unresolved-library", "other/m.pyd")}
    assert dlls(bench.install(members)) == ["demo.libs/deep-HASH.dll"]
    assert answer("other/m.pyd", "other") == 42


@pytest.mark.parametrize(
    ("member", "init"),
    [
        ("m.pyd", {}),
        ("space/m.pyd", {}),
        ("space/m.pyd", {"space/__init__.py": "__import__('pkgutil').extend_path([], __name__)"}),
    ],
)
def test_a_module_in_no_package_of_its_own_gets_its_dlls_beside_it(
    bench, link, answer, member, init
):
    wheel = bench.install({member: module(link), **init})
    assert dlls(wheel) == [member.replace("m.pyd", "deep-HASH.dll")]
    assert {name: read(wheel, name).decode() for name in names(wheel) if name[-3:] == ".py"} == init
    assert answer(member, "sys") == 42


def test_a_module_that_a_pth_file_puts_on_the_path_needs_no_package(bench, link, answer):
    bench.install({INIT: "", "demo.pth": "# Ours.\ndemo\\lib\n", "demo/lib/m.pyd": module(link)})
    assert answer("demo/lib/m.pyd", "sys") == 42


def test_another_wheel_may_overwrite_the_file_of_a_namespace(bench, link, answer):
    bench.install(
        {"space/__init__.py": "", "space/a/__init__.py": "", "space/a/m.pyd": module(link)}
    )
    (bench.site / "space/__init__.py").write_text("")
    assert answer("space/a/m.pyd", "space.a") == 42


def test_a_program_and_a_module_share_one_copy(bench, link, answer, wine):
    members = {
        INIT: "",
        "demo/lib/core.dll": link("core.dll", CORE, "deep.lib"),
        "demo/lib/plugin.dll": link("plugin.dll", ANSWERS.format("core"), "core.lib"),
        M: module(link, "core"),
        TOOL: link("tool.exe", MAIN.format("core"), "core.lib"),
    }
    wheel = bench.install(members)
    assert dlls(wheel) == ["demo/bin/core.dll", "demo/bin/deep-HASH.dll", "demo/lib/plugin.dll"]
    assert answer() == answer("demo/lib/plugin.dll") == 42
    wine.run(bench.site / TOOL, status=42)


def test_a_programs_plugin_gets_its_dlls_beside_the_program(bench, link, wine):
    source = r"""
        __declspec(dllimport) void *LoadLibraryA(char *), *GetProcAddress(void *, char *);
        int main(void) {
            return ((int (*)(void))GetProcAddress(LoadLibraryA("demo\\lib\\core.dll"), "core"))();
        }"""
    members = {INIT: "", "demo/lib/core.dll": link("core.dll", CORE, "deep.lib")}
    bench.install(members | {TOOL: link("tool.exe", source, link.kernel32())})
    wine.run(bench.site / TOOL, status=42, cwd=bench.site)


@pytest.mark.parametrize(
    "code",
    [
        "os.add_dll_directory(os.path.abspath('shared'))",
        "os.add_dll_directory(os.getcwd() + '/shared/')",
        "ctypes.CDLL(os.path.abspath('sha' 'red/%s%d.dll' % ('deep', 312)))",
    ],
    ids=["by-its-folder", "with-a-slash", "by-a-pattern"],
)
def test_a_dll_that_code_may_reach_does_not_move(bench, link, answer, wine, code):
    members = {
        "start.py": f"import ctypes, os; {code}",
        "shared/deep312.dll": link("deep312.dll", DEEP),
        "m.pyd": link("m.pyd", ANSWERS.format("deep"), "deep312.lib"),
        TOOL: link("tool.exe", MAIN.format("deep"), "deep312.lib"),
    }
    assert "shared/deep312.dll" in dlls(bench.install(members))
    assert answer("m.pyd", "start") == 42
    wine.run(bench.site / TOOL, status=42)


def test_a_stub_of_the_driver_is_not_brought_within_reach(bench, link):
    members = {INIT: "", "demo/stubs/nvcuda.dll": link("nvcuda.dll", DEEP)}
    members["demo/lib/sidecar.dll"] = link("sidecar.dll", CORE, "nvcuda.lib")
    assert read(bench.repair(bench.wheel(members)), INIT) == b""


def test_a_dll_that_the_code_opens_is_copied_for_a_program_and_not_moved(bench, link, answer, wine):
    members = {
        INIT: "import ctypes; ctypes.CDLL(__path__[0] + '/lib/core.dll')",
        "demo/lib/core.dll": link("core.dll", CORE + ANSWERS.format("core"), "deep.lib"),
        "demo-1.0.data/scripts/tool.exe": link("tool.exe", MAIN.format("core"), "core.lib"),
    }
    bench.install(members)
    assert answer("demo/lib/core.dll") == 42
    wine.run(bench.site / "demo-1.0.data/scripts/tool.exe", status=42)


def test_a_dependencys_dll_is_found_where_that_is_installed(bench, link, answer):
    core = link("Core.dll", CORE, "deep.lib")
    members = {INIT: "", M: link("m.pyd", ANSWERS.format("core"), "Core.lib")}
    flag = "--provided-by=big-one=Core*"
    assert "does not depend on" in bench.repair(bench.wheel(members), flag, status=1)
    assert dlls(bench.install(members, flag, metadata="Requires-Dist: big-one==1.0\n")) == []
    theirs = {"big/lib/Core.dll": core, "big_one.libs/deep.dll": link("deep.dll", DEEP)}
    archive.unpack(bench.wheel(theirs, name="big_one"), bench.folder / "big")
    for entry in (bench.folder / "big").iterdir():
        entry.rename(bench.site / entry.name)
    assert answer() == 42


def test_a_program_cannot_reach_a_dependencys_dll(bench, link):
    members = {INIT: "", TOOL: link("tool.exe", MAIN.format("deep"), "deep.lib")}
    raw = bench.wheel(members, metadata="Requires-Dist: big==1.0\n")
    error = bench.repair(raw, "--provided-by=big=deep.dll", status=1)
    assert "only a module in a package can reach a DLL in another wheel" in error
    assert dlls(bench.repair(raw)) == ["demo/bin/deep-HASH.dll"]


def test_a_plugin_takes_a_dll_that_the_module_has_loaded(bench, link, wine):
    opens = r"""
        __declspec(dllimport) void *LoadLibraryA(char *), *GetProcAddress(void *, char *);
        int deep(void);
        API int answer(void) {
            void *plugin = LoadLibraryA("demo\\lib\\core.dll");
            return deep() + ((int (*)(void))GetProcAddress(plugin, "core"))();
        }"""
    members = {INIT: "", "demo/lib/core.dll": link("core.dll", CORE, "deep.lib")}
    members[M] = link("m.pyd", opens, "deep.lib", link.kernel32())
    members["demo/deep.dll"] = link("deep.dll", DEEP)
    assert found(bench.wheel(members)) == set()
    assert dlls(bench.install(members)) == ["demo/deep.dll", "demo/lib/core.dll"]
    code = "import ctypes, demo; print(ctypes.CDLL(demo.__path__[0] + '/m.pyd').answer())"
    assert int(wine.python("-c", code, cwd=bench.site)) == 84


def test_a_patched_package_loses_its_old_bytecode(bench, link):
    stale = "demo/__pycache__/__init__.cpython-311.pyc"
    assert stale not in names(bench.repair(bench.wheel({INIT: "", stale: "", M: module(link)})))
