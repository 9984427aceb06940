"""What repair does about the files that a macOS binary opens at run time."""

import pytest
from support.mac_repair import CALLS, HELPER, USES, Bench, M

pytestmark = pytest.mark.usefixtures("without_twine")

LOOSE = "-Wl,-undefined,dynamic_lookup"
MAIN = "int main() {}"


@pytest.fixture
def bench(mac, tmp_path, needs, capfd):
    return Bench(mac, tmp_path, needs, capfd)


def opens(name, function="dlopen"):
    return f'int {function}(const char *); int use(void) {{ return {function}("{name}"); }}'


def rpath(bench, folder=""):
    return f"-Wl,-rpath,{bench.mac.folder / folder}"


@pytest.mark.parametrize(
    ("text", "file", "code"),
    [
        ("libplugin.dylib", "libplugin.dylib", ""),
        ("plugin.so", "plugin.so", ""),
        ("@rpath/more/libplugin.dylib", "more/libplugin.dylib", ""),
        ("@rpath/Kit.framework/Kit", "Kit.framework/Kit", ""),
        ("libback_%s.dylib", "libback_cpu.dylib", ""),
        ("lib%s.dylib", "libplugin.dylib", "m.load('libplugin.dylib')"),
    ],
)
def test_a_library_keeps_its_name_and_stays_in_reach(bench, text, file, code):
    bench.library(file, CALLS, bench.outside("libhelper.dylib", HELPER))
    (bench.mac.folder / "libback_cpu.1.dylib").symlink_to("libback_cpu.dylib")
    bench.repair({M: bench.module(opens(text), rpath(bench), LOOSE), "demo/__init__.py": code})
    assert bench.commands(M, "RPATH") == ["@loader_path/../demo.libs"]
    assert bench.loaded(f"demo.libs/{file}") == ["demo.libs/libhelper-X.dylib"]
    assert len(bench.members("demo.libs/**/*")) == 2


def test_a_library_may_be_given_or_excluded_or_the_wheels_own(bench):
    plugin = bench.library("lib/libplugin.dylib", HELPER)
    folder = bench.mac.folder / "lib"
    bench.repair({M: bench.module(opens("libplugin.dylib"), LOOSE)}, "--libs", folder)
    assert bench.members("demo.libs/*") == ["demo.libs/libplugin.dylib"]
    members = {M: bench.module(opens("libplugin.dylib"), rpath(bench, "lib"), LOOSE)}
    bench.repair(members, "--exclude", "libplugin*")
    assert bench.commands(M, "RPATH") == [str(folder)]
    bench.repair({**members, "demo/plugins/libplugin.dylib": plugin})
    assert bench.commands(M, "RPATH") == ["@loader_path/plugins"]
    assert bench.members("demo.libs/*") == []


def test_a_library_searches_the_run_paths_of_its_program(bench):
    bench.library("plugins/libplugin.dylib", HELPER)
    host = bench.outside("libhost.dylib", opens("libplugin.dylib"), LOOSE)
    tool = bench.mac.program("tool", USES + MAIN, host, rpath(bench, "plugins"))
    bench.repair({"demo/tool": tool})
    assert "demo.libs/libplugin.dylib" in bench.members("demo.libs/*")
    assert bench.commands(*bench.site.glob("demo.libs/libhost*"), "RPATH") == ["@loader_path"]


def test_a_path_of_this_machine_is_refused(bench):
    plugin = bench.outside("libplugin.dylib", HELPER)
    members = {M: bench.module(opens(plugin), LOOSE)}
    assert f"may open {plugin}, a path that only this machine has" in bench.refusal(members)
    bench.repair(members, "--exclude", "libplugin*")


def test_what_a_bundled_library_opens_from_its_own_folder_comes_along_or_is_refused(bench):
    def members(*opened):
        return {M: bench.module(USES, bench.outside("lib/libhost.dylib", opens(*opened), LOOSE))}

    bench.library("lib/more/libplugin.dylib", HELPER)
    bench.repair(members("@loader_path/more/libplugin.dylib"))
    assert bench.members("demo.libs/**/*") == [
        *("demo.libs/libhost-X.dylib", "demo.libs/more/libplugin.dylib")
    ]
    refusal = "from its own folder, which fails once it is bundled"
    assert refusal in bench.refusal(members("@loader_path/../lib/more/libplugin.dylib"))
    (bench.mac.folder / "lib/kernels.metallib").write_text("kernels")
    with_data = members("kernels.metallib", "dladdr")
    assert refusal in bench.refusal(with_data)
    bench.repair(with_data, "--exclude", "kernels.metallib")


@pytest.mark.parametrize(
    ("source", "member"),
    [
        (opens("@executable_path/libplugin.dylib"), "scripts/libplugin.dylib"),
        (opens("../share/rules.txt", "_NSGetExecutablePath"), "data/share/rules.txt"),
    ],
)
def test_a_script_that_looks_beside_itself_stays_there(bench, source, member):
    source += "int helper(void); int main() { return helper(); }"
    tool = bench.mac.program("tool", source, bench.outside("libhelper.dylib", HELPER), LOOSE)
    members = {"demo-1.0.data/scripts/tool": tool, f"demo-1.0.data/{member}": "found"}
    bench.repair(members, modes=dict.fromkeys(members, 0o100755))
    (path,) = bench.commands("demo-1.0.data/scripts/tool", "LOAD_DYLIB")[1:]
    assert (bench.site / "demo-1.0.data/data" / path.removeprefix("@loader_path/../")).is_file()
