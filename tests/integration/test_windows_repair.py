"""Each kind of Windows wheel that repair has to mend, judged by Wine's loader."""

import json
import re
import shutil
import sys

import pefile
import pytest
from support.audit import found
from support.msvc_style import DELAY_HELPER, Linker, linked_by, load_config, signed
from support.project import run
from support.wheels import make_wheel, names, read

from wheelyard._cli import cli
from wheelyard._core import tarballs
from wheelyard._wheel import archive

pytestmark = pytest.mark.usefixtures("without_twine")

INIT, M, TOOL = "demo/__init__.py", "demo/m.pyd", "demo/bin/tool.exe"
DEEP = "API int deep(void) { return 42; }"
CORE = "int deep(void); API int core(void) { return deep(); }"
ANSWERS = "int {0}(void); API int answer(void) {{ return {0}(); }}"
MAIN = "int {0}(void); int main(void) {{ return {0}(); }}"
HASH = re.compile(r"-[0-9a-f]{16,32}(?=\.)")


class Bench:
    """Repairs in this process, and installs the result where its libraries' folder is gone."""

    def __init__(self, folder, link, capsys):
        self.folder, self.link, self._capsys = folder, link, capsys
        self.site = folder / "site"

    def wheel(self, members, platform="win_amd64", **options):
        return make_wheel(self.folder, members, f"cp310-abi3-{platform}", **options)

    def repair(self, wheel, *flags, status=0, out="out"):
        """Return the result, or the error."""
        arguments = ["repair", wheel, "-w", self.folder / out, "--json", *flags]
        code = cli.run([*map(str, arguments), "--libs", str(self.link.folder)])
        printed = self._capsys.readouterr()
        assert code == status, printed.err
        if status:
            assert not list(self.folder.glob(f"{out}/*.whl"))
            return " ".join(printed.err.split())
        (report,) = json.loads(printed.out)["wheels"]
        self.changes, self.log = report["changes"], printed.err
        return self.folder / report["output"]

    def install(self, members, *flags, **options):
        """Repair and install. The audit must object to nothing, and a second repair do nothing."""
        wheel = self.repair(self.wheel(members, **options), *flags)
        if not flags:
            assert found(wheel) == set()
            assert all(rule != "late-library" for rule, _ in found(wheel, severity="warning"))
        assert self.repair(wheel, *flags, out="again").read_bytes() == wheel.read_bytes()
        archive.unpack(wheel, self.site)
        return wheel


@pytest.fixture
def link(tmp_path, needs):
    linker = Linker(tmp_path / "libs", needs)
    linker("deep.dll", DEEP)
    return linker


@pytest.fixture
def bench(tmp_path, link, capsys, monkeypatch):
    monkeypatch.setattr("gc.disable", lambda: None)
    monkeypatch.chdir(tmp_path)
    return Bench(tmp_path, link, capsys)


@pytest.fixture
def answer(bench, wine):
    """Load a file with the flags that an import has, after its packages, and call it."""

    def call(member=M, package="demo"):
        code = f"import ctypes, os, {package}\n"
        code += f"print(ctypes.CDLL(os.path.abspath({member!r})).answer())"
        return int(wine.python("-c", code, cwd=bench.site))

    return call


def dlls(wheel):
    return sorted(HASH.sub("-HASH", name) for name in names(wheel) if name.lower().endswith(".dll"))


def module(link, function="deep", *flags):
    return link("m.pyd", ANSWERS.format(function), f"{function}.lib", *flags)


def delaying(link, dll, function="deep"):
    source = DELAY_HELPER + ANSWERS.format(function)
    return link("m.pyd", source, f"{dll}.lib", link.kernel32(), f"/delayload:{dll}.dll")


def test_a_delay_loaded_dll_is_bundled_and_found_at_the_call(bench, link, answer):
    link("core.dll", CORE, "deep.lib")
    members = {INIT: "", M: delaying(link, "core", "core")}
    assert found(bench.wheel(members)) == {("late-library", M)}
    wheel = bench.install(members)
    assert dlls(wheel) == ["demo.libs/core-HASH.dll", "demo.libs/deep-HASH.dll"]
    assert answer() == 42


def test_the_wheels_own_delay_loaded_dll_is_found_too(bench, link, answer):
    members = {INIT: "", M: delaying(link, "deep"), "demo/deep.dll": link("deep.dll", DEEP)}
    assert ("late-library", M) in found(bench.wheel(members), severity="warning")
    assert dlls(bench.install(members)) == ["demo/deep.dll"]
    assert answer() == 42


def test_a_driver_behind_a_delay_load_does_not_stop_the_import(bench, link, wine):
    link("nvcuda.dll", DEEP)
    link("core.dll", CORE, "nvcuda.lib")
    wheel = bench.install({INIT: "", M: delaying(link, "core", "core")})
    assert dlls(wheel) == ["demo.libs/core-HASH.dll"]
    wine.python(
        "-c", "import ctypes, demo; ctypes.CDLL(demo.__path__[0] + '/m.pyd')", cwd=bench.site
    )


@pytest.mark.parametrize("is_own", [False, True])
def test_outside_a_package_a_delay_load_becomes_an_import(bench, link, answer, needs, is_own):
    core = link("core.dll", DELAY_HELPER + CORE, "deep.lib", link.kernel32(), "/delayload:deep.dll")
    members = {"m.pyd": delaying(link, "core", "core")} | ({"core.dll": core} if is_own else {})
    wheel = bench.install(members)
    assert dlls(wheel) == ["core.dll" if is_own else "core-HASH.dll", "deep-HASH.dll"]
    listed = run(needs("llvm-readobj"), "--coff-imports", bench.site / "m.pyd")
    assert re.findall(r"(?m)^Import \{\s+Name: ([a-z]+)", listed) == ["kernel", "core"]
    assert answer("m.pyd", "sys") == 42


def test_a_delay_load_that_can_be_no_import_is_refused(bench, link):
    raw = bench.wheel({"m.pyd": signed(delaying(link, "deep"))})
    assert "m.pyd is in no package, and m.pyd cannot be edited" in bench.repair(raw, status=1)
    link("nvcuda.dll", DEEP)
    link("core.dll", CORE, "nvcuda.lib")
    raw = bench.wheel({"m.pyd": delaying(link, "core", "core")})
    assert "wherever nvcuda.dll is missing" in bench.repair(raw, status=1)


def test_a_forwarded_dll_is_bundled_under_its_name(bench, link, answer):
    members = {INIT: "", M: link("m.pyd", "", "/export:answer=deep.deep")}
    assert found(bench.wheel(members)) == {("late-library", M)}
    assert dlls(bench.install(members)) == ["demo.libs/deep.dll"]
    assert answer() == 42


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


def test_names_mislead(bench, link, answer, needs, tmp_path):
    """A library may end in .pyd, and a file that ends in .dll may be anything."""
    Linker(tmp_path / "first", needs, "x86")("deep.dll", DEEP)
    (tmp_path / "second").mkdir()
    (tmp_path / "second/deep.dll").write_text("MZ is how this text starts.")
    (link.folder / "deep.dll").rename(link.folder / "DEEP.DLL")
    members = {
        INIT: "",
        "demo/data/deep.dll": "No binary.",
        "demo/core.cp311-win_amd64.pyd": link("core.cp311-win_amd64.pyd", CORE, "deep.lib"),
        M: module(link, "core"),
    }
    wheel = bench.install(members, "--libs", tmp_path / "first", "--libs", tmp_path / "second")
    assert dlls(wheel) == ["demo.libs/DEEP-HASH.DLL", "demo/data/deep.dll"]
    assert answer() == 42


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


def test_a_symbol_may_have_any_name(bench, link):
    members = {"demo/deep.dll": link("deep.dll", "API void café(void) {}" + DEEP)}
    members[M] = link("m.pyd", "void café(void); API void f(void) { café(); }" + CORE, "deep.lib")
    assert found(bench.wheel(members)) == set()
    members["demo/deep.dll"] = link("deep.dll", DEEP)
    assert found(bench.wheel(members)) == {("undefined-symbol", M)}


def test_a_dll_that_the_code_opens_is_copied_for_a_program_and_not_moved(bench, link, answer, wine):
    members = {
        INIT: "import ctypes; ctypes.CDLL(__path__[0] + '/lib/core.dll')",
        "demo/lib/core.dll": link("core.dll", CORE + ANSWERS.format("core"), "deep.lib"),
        "demo-1.0.data/scripts/tool.exe": link("tool.exe", MAIN.format("core"), "core.lib"),
    }
    bench.install(members)
    assert answer("demo/lib/core.dll") == 42
    wine.run(bench.site / "demo-1.0.data/scripts/tool.exe", status=42)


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


def test_exclude_keep_and_the_folders_name(bench, link):
    link("core.dll", CORE, "deep.lib")
    raw = bench.wheel({INIT: "", M: module(link, "core")})
    wheel = bench.repair(raw, "--exclude=DEEP.*", "--keep=Core.dll", "--lib-sdir=.dlls")
    assert dlls(wheel) == ["demo.dlls/core.dll"]
    assert {
        "action": "excluded",
        "member": dlls(wheel)[0],
        "old": "deep.dll",
        "new": "",
    } in bench.changes
    assert dlls(bench.repair(raw, f"--exclude={link.folder}/*", out="by-path")) == []


def test_what_cannot_be_mended_is_refused(bench, link, needs):
    raw = bench.wheel({INIT: "", M: module(link)})
    link("deep.dll", "API int other(void) { return 0; }")
    assert "defines deep. [undefined-symbol]" in bench.repair(raw, status=1)
    Linker(link.folder, needs, "arm64")("deep.dll", DEEP)
    error = bench.repair(raw, status=1)
    assert "demo/m.pyd needs deep.dll" in error
    assert "is no DLL for win_amd64" in error
    assert "the tag says win_arm64" in bench.repair(raw, "--plat=win_arm64", status=1)
    assert "no tag for Windows" in bench.repair(raw, "--plat=macosx_11_0_arm64", status=2)


@pytest.mark.parametrize(("arch", "platform"), [("arm64", "win_arm64"), ("x86", "win32")])
def test_each_architecture_gets_its_own_dlls(bench, needs, tmp_path, arch, platform):
    """Wine runs neither here, so LLVM reads the result."""
    link = Linker(tmp_path / arch, needs, arch)
    dll = link("deep.dll", DEEP)
    # A cross build may get the tag of the Python that ran it.
    flags = ("--plat", platform, "--libs", bench.link.folder, "--libs", link.folder)
    wheel = bench.install({INIT: "", M: module(link)}, *flags)
    assert wheel.name.endswith(f"{platform}.whl")
    assert found(wheel) == set()
    (bundled,) = bench.site.glob("demo.libs/*")
    assert bundled.read_bytes() == dll
    assert f"Name: {bundled.name}" in run(needs("llvm-readobj"), "--coff-imports", bench.site / M)


@pytest.mark.parametrize("platform", ["any", "win32.win_amd64"])
def test_a_wheel_for_two_architectures_loses_neither_in_silence(bench, link, needs, platform):
    other = Linker(bench.folder / "x86", needs, "x86")("deep.dll", DEEP)
    members = {"demo/32/deep.dll": other, "demo/64/deep.dll": link("deep.dll", DEEP)}
    raw = make_wheel(bench.folder, members, f"py3-none-{platform}")
    assert "has binaries for win32 and win_amd64" in bench.repair(raw, status=2)
    assert bench.repair(raw, "--plat=win32").name.endswith("-win32.whl")


def test_arm64ec_is_not_x64_and_arm_lacks_some_of_windows(bench, link, needs, tmp_path):
    hybrid = link("m.pyd", DEEP + load_config(is_hybrid=True))
    assert found(bench.wheel({M: hybrid})) == {("architecture", M)}
    arm = Linker(tmp_path / "arm", needs, "arm64")
    arm64x = arm("m.pyd", DEEP + load_config(is_hybrid=True))
    assert found(bench.wheel({M: arm64x}, "win_arm64")) == set()
    for linker, platform, rules in (
        (link, "win_amd64", []),
        (arm, "win_arm64", ["unresolved-library"]),
    ):
        linker("wow64cpu.dll", DEEP)
        members = {M: linker("m.pyd", ANSWERS.format("deep"), "wow64cpu.lib")}
        assert [rule for rule, _ in found(bench.wheel(members, platform))] == rules


def test_the_newest_runtime_is_bundled_wherever_it_is_in_the_search(
    bench, link, tmp_path, monkeypatch
):
    runtime = link("msvcp140.dll", DEEP)
    raw = bench.wheel({INIT: "", M: linked_by(link("m.pyd", CORE, "msvcp140.lib"), 14, 44)})
    (link.folder / "msvcp140.dll").write_bytes(linked_by(runtime, 14, 29))
    assert "[msvc-runtime]" in bench.repair(raw, status=1)
    monkeypatch.setenv("PROGRAMFILES", str(tmp_path))
    studio = tmp_path / "Microsoft Visual Studio/2022/Community"
    redist = studio / "VC/Redist/MSVC/14.44.35112/x64/Microsoft.VC143.CRT"
    redist.mkdir(parents=True)
    (redist / "msvcp140.dll").write_bytes(newest := linked_by(runtime, 14, 44))
    wheel = bench.repair(raw)
    assert [read(wheel, name) for name in names(wheel) if name.endswith(".dll")] == [newest]
    assert "warning" not in bench.log  # As for a licence text, which that runtime lacks.


def test_flags_that_confine_the_search_to_system32_are_cleared(bench, link):
    """Wine ignores these flags."""
    source = ANSWERS.format("deep") + load_config(load_flags=0x800)
    members = {M: link("m.pyd", source, "deep.lib"), "demo/deep.dll": link("deep.dll", DEEP)}
    assert found(bench.wheel(members)) == {("unresolved-library", M)}
    result = pefile.PE(data=read(bench.install(members), M))
    assert result.DIRECTORY_ENTRY_LOAD_CONFIG.struct.DependentLoadFlags == 0


def test_names_that_fit_in_no_padding_make_the_file_longer(bench, link, answer):
    long = [f"{'long' * 40}{number}" for number in range(4)]
    for number, name in enumerate(long):
        link(f"{name}.dll", f"API int f{number}(void) {{ return {number + 9}; }}")
    source = (
        "int f0(), f1(), f2(), f3(); API int answer(void) { return f0() + f1() + f2() + f3(); }"
    )
    dll = link("m.pyd", source + "void *moved = &moved;", *(f"{name}.lib" for name in long))
    wheel = bench.repair(bench.wheel({INIT: "", M: dll}))
    assert len(read(wheel, M)) > len(dll)
    archive.unpack(wheel, bench.folder / "site")
    assert answer() == 42
    # With data after its end, the file cannot grow. So the DLLs keep their names.
    wheel = bench.repair(bench.wheel({INIT: "", M: dll + b"payload"}), out="payload")
    assert read(wheel, M) == dll + b"payload"
    assert dlls(wheel) == [f"demo.libs/{name}.dll" for name in long]


def test_a_strip_keeps_names_that_an_earlier_repair_put_after_dwarf(bench, link, answer, needs):
    name = "long" * 50
    for number in range(3):
        link(f"{name}{number}.dll", f"API int f{number}(void) {{ return 14; }}")
    source = "int f0(), f1(), f2(); API int answer(void) { return f0() + f1() + f2(); }"
    source += '__attribute__((section(".debug_info"))) const int dwarf = 1;'
    libraries = (f"{name}{number}.lib" for number in range(3))
    raw = bench.wheel({INIT: "", M: link("m.pyd", source, *libraries, "/debug:dwarf")})
    first = bench.repair(raw, "--no-strip", out="first")
    last = pefile.PE(data=read(first, M)).sections[-1]
    assert last.Name.startswith(b"/")  # As a long name does.
    assert name.encode() in last.get_data()
    archive.unpack(bench.repair(first), bench.site)
    assert answer() == 42


def test_the_projects_signature_stays_and_a_bundled_dlls_void_one_goes(bench, link, answer):
    (link.folder / "core.dll").write_bytes(signed(link("core.dll", CORE, "deep.lib")))
    members = {INIT: "", M: signed(module(link, "core"))}
    wheel = bench.install(members)
    assert read(wheel, M) == members[M]
    assert dlls(wheel) == ["demo.libs/core.dll", "demo.libs/deep-HASH.dll"]
    core = read(wheel, "demo.libs/core.dll")
    assert b"a real signature" not in core
    assert pefile.PE(data=core).OPTIONAL_HEADER.DATA_DIRECTORY[4].Size == 0
    assert answer() == 42


def test_mingws_symbols_are_set_aside(bench, link, answer, needs):
    source = '__attribute__((section(".a_long_name"))) int zero;'
    source += "int deep(void); int answer(void) { return deep() + zero; }"
    (link.folder / "m.c").write_text(source)
    gcc = needs("x86_64-w64-mingw32-gcc")
    flags = ("-g", "-shared", "-Wl,--enable-long-section-names")
    run(gcc, *flags, "m.c", "deep.dll", "-o", "m.pyd", cwd=link.folder)
    dll = (link.folder / "m.pyd").read_bytes()
    whole = {"demo/signed.pyd": signed(dll), "demo/payload.pyd": dll + b"payload"}
    wheel = bench.install({INIT: "", M: dll, **whole})
    assert all(read(wheel, name) == data for name, data in whole.items())
    assert len(read(wheel, M)) < len(dll) / 3
    assert pefile.PE(data=read(wheel, M)).verify_checksum()
    listed = run(needs("llvm-objdump"), "--section-headers", "--syms", bench.site / M)
    assert ".a_long_name" in listed
    assert not re.search(r"\.debug_|answer", listed)
    assert answer() == 42

    (packed,) = bench.folder.glob("out/.debug/*")
    tarballs.unpack(packed, bench.folder / "symbols")
    stripped = pefile.PE(data=read(wheel, M))
    (export,) = (each for each in stripped.DIRECTORY_ENTRY_EXPORT.symbols if each.name == b"answer")
    address = hex(stripped.OPTIONAL_HEADER.ImageBase + export.address)
    symbols = bench.folder / f"symbols/{M}.debug"
    assert "m.c:1" in run(needs("llvm-symbolizer"), "--obj", symbols, address)

    kept = bench.repair(bench.wheel({INIT: "", M: dll}), "--no-strip", out="kept")
    archive.unpack(kept, bench.folder / "kept/site")
    assert "m.c:1" in run(
        needs("llvm-symbolizer"), "--obj", bench.folder / "kept/site" / M, address
    )


def test_pdbs_are_set_aside_as_a_symbol_server_has_them(bench, link, needs):
    link("deep.dll", DEEP, "/debug")
    members = {INIT: "", M: module(link, "deep", "/debug"), "demo/protein.pdb": "ATOM 1 N"}
    wheel = bench.install(members | {"demo/m.pdb": (link.folder / "m.pdb").read_bytes()})
    assert [name for name in names(wheel) if name.endswith(".pdb")] == ["demo/protein.pdb"]
    (packed,) = bench.folder.glob("out/.debug/*")
    tarballs.unpack(packed, bench.folder / "symbols")
    for name in ("m.pdb", "deep.pdb"):
        summary = run(needs("llvm-pdbutil"), "dump", "--summary", link.folder / name)
        guid = re.search(r"GUID: \{(.*)\}", summary)[1].replace("-", "")
        saved = bench.folder / "symbols" / name / f"{guid}1" / name
        assert saved.read_bytes() == (link.folder / name).read_bytes()
