"""The code keeps the shape that docs/design.md describes."""

import ast

from support.project import REPOSITORY

SOURCE = REPOSITORY / "src/wheelyard"
# A layer may import only those before it.
LAYERS = [
    *("_core", "_remote", "_config", "_binary", "_toolchain", "_container", "_llvm", "_wheel"),
    *("_facts", "_release", "_audit", "_repair", "_split", "_passes", "_compare", "_publish"),
    *("_source", "_build", "_smoke", "_pipeline", "_adopt", "_cli"),
]
# These fill slots in many layers, and so stand beside them.
PLUGINS = ("_systems", "_gpu")


def imports_of(file):
    """Yield the dotted name of all that a file imports from wheelyard, without `wheelyard.`."""
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("wheelyard._"):
            for alias in node.names:
                yield f"{node.module.removeprefix('wheelyard.')}.{alias.name}"


def test_imports_point_down_and_stages_do_not_import_each_other():
    wrong = []
    for file in SOURCE.glob("_*/**/*.py"):
        layer = file.relative_to(SOURCE).parts[0]
        highest = LAYERS.index("_smoke" if layer in PLUGINS else layer)
        for name in imports_of(file):
            used = name.partition(".")[0]
            points_up = used not in PLUGINS and LAYERS.index(used) > highest
            if points_up or name.startswith("_pipeline.stages"):
                wrong.append(f"{file.relative_to(SOURCE)} imports {name}")
    assert wrong == []
