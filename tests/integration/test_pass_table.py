"""One table of passes serves the pipeline and the commands that take any wheel."""

import shutil
import sys
import zipfile

import pytest
from support.project import REPOSITORY, run
from support.wheels import make_wheel

TOY_PASS = """
from wheelyard._passes.kinds import WheelPass

class Notice(WheelPass):
    def run(self, draft):
        (draft.tree.dist_info / "NOTICE").write_text("first")
        return draft

PASS = Notice()
"""
KEYS = """
from wheelyard._config.model import Settings
from wheelyard._passes import table
print(*(table.inputs(name, Settings())["code"] for name in ("notice", "repair")))
"""


def notice_in(wheel):
    with zipfile.ZipFile(wheel) as zipped:
        (name,) = (name for name in zipped.namelist() if name.endswith("/NOTICE"))
        return zipped.read(name).decode()


@pytest.fixture
def edited(tmp_path):
    """A copy of wheelyard with one more file and one more row."""
    package = shutil.copytree(REPOSITORY / "src/wheelyard", tmp_path / "edited/wheelyard")
    for data in ("env", "docker"):
        (package / data).symlink_to(REPOSITORY / data)
    (package / "_passes/notice.py").write_text(TOY_PASS)
    table = package / "_passes/table.py"
    table.write_text(table.read_text().replace('    "pack",', '    "notice",\n    "pack",'))
    return package


def test_a_new_pass_is_one_file_and_one_row(edited, project):
    env = {"PYTHONPATH": str(edited.parent)}
    project.plain().wheelyard("wheels", env=env)
    assert notice_in(project.wheel) == "first"

    (edited / "_passes/notice.py").write_text(TOY_PASS.replace("first", "second"))
    assert "built already" in project.wheelyard("plan", env=env)
    project.wheelyard("wheels", env=env)
    assert notice_in(project.wheel) == "second"


def test_repair_runs_the_same_passes(edited, project, tmp_path):
    wheel = make_wheel(tmp_path, {"demo/__init__.py": ""}, "py3-none-any")
    project.wheelyard("repair", wheel, env={"PYTHONPATH": str(edited.parent)})
    assert notice_in(project.wheel) == "first"


def test_a_key_follows_the_code_that_its_pass_uses(edited):
    def keys():
        return run(sys.executable, "-c", KEYS, env={"PYTHONPATH": str(edited.parent)}).split()

    def edit(name):
        with (edited / name).open("a") as file:
            file.write("# An edit.\n")

    notice, repair = keys()
    edit("_passes/notice.py")
    edited_notice, same_repair = keys()
    assert edited_notice != notice
    assert same_repair == repair
    edit("_llvm/backends.py")  # Far from the pass, which reaches it through the relink.
    assert keys()[1] != repair
