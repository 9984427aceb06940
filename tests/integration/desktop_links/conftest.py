"""`wheelyard-link`, then `wheelyard repair`, for macOS and Windows.

LLVM is a few lines in archives of its names. test_macos_build.py and test_windows_builds.py use the
real one.
"""

import shutil

import pytest
from support import wheels


@pytest.fixture
def repair(project, tmp_path, empty_cache):
    """Repair the files of a build's `demo` folder. Return the log, and that folder."""

    def repaired(build, tag, *flags, members=None, status=0):
        built = {f"demo/{path.name}": path.read_bytes() for path in (build / "demo").iterdir()}
        shutil.rmtree(build)
        raw = wheels.make_wheel(tmp_path, {"demo/__init__.py": ""} | built | (members or {}), tag)
        log = project.call("repair", raw, "-w", tmp_path / "out", *flags, status=status)
        assert bool(list(tmp_path.glob("out/*.whl"))) == (status == 0)
        for wheel in tmp_path.glob("out/*.whl"):
            shutil.unpack_archive(wheel, tmp_path / "site", "zip")
        return log, tmp_path / "site/demo"

    return repaired
