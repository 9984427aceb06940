"""A suite for LLVM's lit, which gives its tests only a few chosen variables."""

CONFIG = """
import lit.formats
config.name = "demo"
config.test_format = lit.formats.ShTest()
config.suffixes = [".test"]
"""


def write_lit_suite(project, command):
    """Write the folder `test`, with one test that runs a command."""
    project.write("test/lit.cfg.py", CONFIG)
    project.write("test/it.test", f"RUN: {command}\n")
