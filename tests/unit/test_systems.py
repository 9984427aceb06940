"""Facts about the systems that wheels are built on and for."""

import os

import pytest

from wheelyard._core import environment
from wheelyard._systems.macos import tags


@pytest.mark.parametrize(
    ("oldest", "tag"),
    [
        ((10, 15), "macosx_10_15_x86_64"),
        ((13, 0), "macosx_13_0_x86_64"),
        ((13, 3), "macosx_14_0_x86_64"),
        ((15, 0), "macosx_15_0_x86_64"),
        ((15, 2), "macosx_26_0_x86_64"),
        ((16, 0), "macosx_26_0_x86_64"),
        ((26, 0), "macosx_26_0_x86_64"),
    ],
)
def test_a_macos_tag_names_a_release_that_exists(oldest, tag):
    assert tags.macos_tag(oldest, ["x86_64"]) == tag


def test_builds_find_git_where_manylinux_has_it_and_our_own_tools_first(tmp_path):
    folders = environment.scrubbed(tmp_path, [tmp_path / "bin"])["PATH"].split(os.pathsep)
    assert folders[0] == str(tmp_path / "bin")
    assert folders[-1] == "/usr/local/bin"
