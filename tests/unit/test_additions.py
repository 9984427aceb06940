import sys
import zipfile
from pathlib import Path

import pytest
from support import wheels

from wheelyard._build import additions
from wheelyard._config import load
from wheelyard._core.errors import UsageError

BINARY = Path(sys.executable).resolve().read_bytes()


@pytest.fixture
def add(project, tmp_path):
    def add_files(table, python="3.12", tag="py3-none-any"):
        wheel = wheels.make_wheel(tmp_path, {"demo/__init__.py": "# demo"}, tag)
        return additions.add_files(
            wheel, table, project.root, tmp_path / "work", python=python, platform_tag="linux_x"
        )

    return add_files


def test_folders_files_and_links_land_where_they_are_sent(project, add):
    source = project.write("python/ir.py", "# ir")
    project.write("build/bindings/__pycache__/ir.pyc", "")
    (project.root / "build/bindings/ir.py").symlink_to(source)
    project.write("build/a.txt", "")
    project.write("build/tool", "#!/bin/sh").chmod(0o755)
    wheel = add({"build/bindings": ".", "build/*.txt": "demo", "build/tool": ".data/scripts"})
    assert wheel.name == "demo-1.0-py3-none-any.whl"
    added = {"bindings/ir.py", "demo/a.txt", "demo-1.0.data/scripts/tool"}
    assert {name for name in wheels.names(wheel) if "dist-info" not in name} == {
        "demo/__init__.py",
        *added,
    }
    assert wheels.read(wheel, "bindings/ir.py") == b"# ir"
    record = wheels.read(wheel, "demo-1.0.dist-info/RECORD").decode()
    assert all(f"{name},sha256=" in record for name in added)
    with zipfile.ZipFile(wheel) as archive:
        assert archive.getinfo("demo-1.0.data/scripts/tool").external_attr >> 16 & 0o111


@pytest.mark.parametrize(
    ("name", "python", "before", "after"),
    [
        ("tool", "3.12", "py3-none-any", "py3-none-linux_x"),
        ("m.cpython-312-x86_64-linux-gnu.so", "3.12", "py3-none-any", "cp312-cp312-linux_x"),
        ("m.cpython-314t-x86_64-linux-gnu.so", "3.14t", "py3-none-any", "cp314-cp314t-linux_x"),
        ("m.cp312-win_amd64.pyd", "3.12", "cp310-abi3-win_amd64", "cp312-cp312-linux_x"),
        ("m.abi3.so", "3.12", "py3-none-any", "cp312-abi3-linux_x"),
        ("m.abi3.so", "3.12", "cp312-cp312-linux_x", "cp312-cp312-linux_x"),
    ],
)
def test_the_tag_follows_what_was_added(project, add, name, python, before, after):
    (project.root / name).write_bytes(BINARY)
    wheel = add({name: "demo"}, python, before)
    assert wheel.name == f"demo-1.0-{after}.whl"
    assert f"Tag: {after}\n" in wheels.read(wheel, "demo-1.0.dist-info/WHEEL").decode()


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ({"build/tool": "."}, r"(?s)build/tool matches nothing.*There is build/bin/tool"),
        ({"other/__init__.py": "demo"}, "already has another demo/__init__.py"),
        ({"loop": "."}, "back to its own folder"),
        ({"broken": "."}, "leads nowhere"),
        ({"empty": "."}, "empty matches nothing"),
    ],
)
def test_what_cannot_be_added_is_refused(project, add, table, expected):
    project.write("build/bin/tool", "")
    project.write("other/__init__.py", "# other")
    for folder in ("loop", "broken", "empty"):
        (project.root / folder).mkdir()
    (project.root / "loop/again").symlink_to(".")
    (project.root / "broken/link").symlink_to("gone")
    with pytest.raises(UsageError, match=expected):
        add(table)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ('add = { "../x" = "." }', "must be a relative path"),
        ('add = { "x" = "../y" }', "must be a relative path"),
        ('add = { "x" = "" }', "The wheel's top is"),
        ('add = { "**.so" = "." }', "only between slashes"),
        ('add = { "x" = ".data/bin" }', "must start with one of .data/scripts"),
        ("backend = false", "needs add"),
        ('before = ["make {lvm}"]', "is not a placeholder"),
    ],
)
def test_mistakes_in_the_table_are_refused(project, keys, expected):
    with pytest.raises(UsageError, match=expected):
        load.load(project.configure(f"[tool.wheelyard.build]\n{keys}").root)
