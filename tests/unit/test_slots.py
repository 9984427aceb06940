"""Each system's slots for tags, repair and the split."""

import pytest
from support.wheels import make_wheel

from wheelyard._binary import tags
from wheelyard._systems import platforms


@pytest.mark.parametrize(
    ("text", "system", "arches", "oldest"),
    [
        ("manylinux_2_28_x86_64", "linux", ("x86_64",), "glibc 2.28"),
        ("manylinux2014_aarch64", "linux", ("aarch64",), "glibc 2.17"),
        ("musllinux_1_2_i686", "linux", ("i686",), "musl 1.2"),
        ("linux_x86_64", "linux", ("x86_64",), ""),
        ("macosx_11_0_universal2", "macos", ("x86_64", "arm64"), "macOS 11.0"),
        ("win32", "windows", ("x86",), ""),
    ],
)
def test_one_parser_reads_the_tags_of_every_system(text, system, arches, oldest):
    tag = tags.parse(text)
    assert (tag.system, tag.arches, tag.oldest_text) == (system, arches, oldest)


def test_any_tag_in_a_files_name_counts():
    wheel = "a-1-py3-none-macosx_10_9_x86_64.manylinux2014_aarch64.whl"
    matching = [name for name, one in platforms.PLATFORMS.items() if tags.file_is_for(one, wheel)]
    assert matching == ["linux-aarch64", "macos-x86_64"]


@pytest.mark.parametrize(
    ("tag", "command"),
    [
        ("macosx_11_0_arm64", ["repair", "--icf"]),
        ("macosx_11_0_arm64", ["repair", "--plat", "macosx_10_9_arm64"]),
        ("win_amd64", ["repair", "--lazy", "libcuda.so.1"]),
        ("any", ["split", "--keep", "demo/*"]),
    ],
)
def test_a_flag_that_the_wheels_system_cannot_honour_is_an_error(project, tmp_path, tag, command):
    wheel = make_wheel(tmp_path, {"demo/__init__.py": ""}, f"py3-none-{tag}")
    output = project.wheelyard(*command, "-w", tmp_path / "out", wheel, status=2)
    assert f"cannot honour {command[1]}" in output
    assert not list(tmp_path.glob("out/*"))
