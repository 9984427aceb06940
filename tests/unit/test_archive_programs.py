"""Which programs the patterns of `[tool.wheelyard.archive]` take into a tool archive."""

import pytest
from support.audit import HostCompiler

from wheelyard._binary import programs
from wheelyard._core.errors import UsageError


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
