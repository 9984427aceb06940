"""Which programs go into a tool archive, and how Windows' archive is laid out."""

import pytest
from support.audit import HostCompiler
from support.wheels import make_wheel

from wheelyard._binary import programs
from wheelyard._config.tables.build import Archive
from wheelyard._core.errors import UsageError
from wheelyard._systems import platforms
from wheelyard._wheel import tool_archive
from wheelyard._wheel.unpacked import UnpackedWheel


@pytest.fixture
def add_tool(tmp_path, needs):
    def add(folder, status):
        (tmp_path / "build" / folder).mkdir(parents=True)
        compiler = HostCompiler(tmp_path / "build" / folder, needs)
        return compiler.program("tool", f"int main(void) {{ return {status}; }}", "-Wl,--build-id")

    return add


def test_two_programs_of_one_name_are_refused(tmp_path, add_tool):
    add_tool("debug", 1)
    add_tool("release", 0)
    with pytest.raises(UsageError, match="debug/tool and release/tool differ"):
        programs.collect(tmp_path / "build", ["*/tool"], tmp_path / "out", "from-build")


def test_a_program_and_its_installed_copy_count_as_one(tmp_path, add_tool):
    built = add_tool("bin", 0)
    (tmp_path / "build/install").mkdir()
    (tmp_path / "build/install/tool").write_bytes(built + b"\0")
    programs.collect(tmp_path / "build", ["*/tool", "bin/*"], tmp_path / "out", "from-build")
    assert (tmp_path / "out/bin/tool").read_bytes() == built


def test_a_pattern_that_matches_only_other_files_is_refused(tmp_path, add_tool):
    add_tool("bin", 0)
    with pytest.raises(UsageError, match=r"archive.from-build: \*/\*.c matches no program"):
        programs.collect(tmp_path / "build", ["*/*.c"], tmp_path / "out", "from-build")


def test_windows_gets_a_zip_file_with_each_dll_beside_its_program(tmp_path, windows):
    dll = windows.library("core.dll", "int core(void) { return 0; }")
    tool = windows.program("tool.exe", "int core(void); int main() { return core(); }", "core.dll")
    members = {"demo/bin/tool.exe": tool, "demo/core.dll": dll, "demo-1.0.dist-info/licenses/A": ""}
    wheel = UnpackedWheel.unpack(make_wheel(tmp_path, members), tmp_path / "wheel")
    settings = Archive(from_wheel=("demo/bin/*",))
    tree = tool_archive.lay_out(wheel, tmp_path / "none", settings, tmp_path / "tools")
    file = tool_archive.pack(tree, {}, platforms.named("windows-x86_64"), tmp_path)
    assert file.name == "demo-1.0-windows-x86_64.zip"
    tool_archive.unpack(file, tmp_path / "out")
    found = {path.relative_to(tmp_path / "out").as_posix() for path in tmp_path.glob("out/*/*")}
    assert found == {"bin/tool.exe", "bin/core.dll", "licenses/A"}
