import shutil

from support import wheels
from support.project import REPOSITORY, Project

# Most of this test is spent compiling MLIR's bindings, which is quicker with no optimisation.
UNOPTIMISED = """
[tool.wheelyard.build]
config-settings = { "cmake.build-type" = "None" }
env = { CXXFLAGS = "-O0" }

[tool.wheelyard.smoke]
"""


def test_a_dialect_with_python_bindings_is_released_from_the_preset(tmp_path):
    example = REPOSITORY / "examples/tally"
    ignore = shutil.ignore_patterns("wheelhouse")
    tally = Project(shutil.copytree(example, tmp_path / "the tally", ignore=ignore))
    tally.edit("pyproject.toml", "\n[tool.wheelyard.smoke]\n", UNOPTIMISED)
    tally.commit()

    output = tally.wheelyard("release")

    assert "LLVM 22.1.8 from the third-party preset xtc" in output
    assert "wheelyard_tally/dialects/_tally_ops_gen.py" in wheels.names(tally.wheel)
    # With the preset's libLLVM as it comes, the wheel would be over 50 MB.
    assert tally.wheel.stat().st_size < 20_000_000
