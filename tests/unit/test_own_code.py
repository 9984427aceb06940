"""The digest of wheelyard's own code follows what that code uses."""

import ast
import importlib.util
import shutil
import subprocess
import sys

import pytest

from wheelyard._core import files, own_code


def covered(*modules):
    return {path.relative_to(files.PACKAGE).as_posix() for path in own_code.closure(*modules)}


def imported_by(path, package):
    """Yield the dotted names that Python's own parser finds in a module's import statements."""
    module = ast.parse(path.read_bytes())
    module.body = [
        node
        for node in module.body
        if not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING")
    ]
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield source
            yield from (f"{source}.{alias.name}" for alias in node.names)


def test_every_import_that_pythons_parser_sees_is_followed():
    modules = list(files.PACKAGE.glob("_*/**/*.py"))
    assert len(modules) > 100
    for path in modules:
        package = ".".join(path.parent.relative_to(files.PACKAGE.parent).parts)
        names = [name for name in imported_by(path, package) if name.startswith("wheelyard._")]
        expected = set(filter(None, map(own_code._find, names)))
        of_slots = [file for _, used in own_code._slots_of(path) for file in used]
        assert expected <= {*own_code._used_by(path), *of_slots}, path


def test_child_processes_scripts_and_data_files_are_covered():
    names = {name.rpartition("/")[2] for name in covered("wheelyard._smoke", "wheelyard._passes")}
    assert {"installer.py", "hooks.py", "crash.c", "glibc.txt"} <= names


def test_a_slot_is_covered_only_by_the_code_that_uses_it():
    relink = "_systems/linux/repair/relink.py"
    assert relink in covered("wheelyard._passes.repair")
    assert "_systems/linux/link/second_link.py" in covered("wheelyard._passes.link")
    makers = ("linux/split/stand_ins", "macos/split/reexporter", "windows/split/forwarder")
    assert all(f"_systems/{name}.py" in covered("wheelyard._passes.split") for name in makers)
    build = covered("wheelyard._build.backend")
    assert {"_systems/linux/link/dialect.py", "_systems/linux/toolchain/wrappers.py"} <= build
    assert relink not in build


def test_code_that_is_not_used_is_left_out():
    assert covered("wheelyard._core.errors") == {"_core/__init__.py", "_core/errors.py"}


@pytest.mark.parametrize("name", ["wheelyard._core.gone", "wheelyard._gone", "_core", "wheelyard"])
def test_a_name_that_does_not_exist_is_an_error(name):
    with pytest.raises(LookupError, match=name):
        own_code.digest(name)


def test_an_edit_changes_the_digest_only_if_it_is_in_reach(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(files.PACKAGE, tmp_path / "wheelyard", ignore=ignored)
    script = "from wheelyard._core import own_code as o; print(o.digest('wheelyard._core.store'))"

    def digest_after_editing(name):
        with (copy / name).open("a") as stream:
            stream.write("# edited\n")
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)

    before = own_code.digest("wheelyard._core.store")
    assert digest_after_editing("__main__.py").strip() == before
    assert digest_after_editing("_core/errors.py").strip() != before
