"""Inputs that only a build shows: Git LFS pointers, and requirements that are folders."""

import zipfile

import pytest
from support.project import Project

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 5000\n"
# A backend for a package of one module. Its text is what `text` gives while it is built.
TOOL_BACKEND = """
import os, zipfile

def build_wheel(folder, *_, **__):
    info, name = "{name}-1.dist-info", "{name}-1-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        wheel.writestr("{name}.py", "TEXT = " + repr({text}))
        wheel.writestr(info + "/METADATA", "Metadata-Version: 2.1\\nName: {name}\\nVersion: 1\\n")
        wheel.writestr(info + "/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr(info + "/RECORD", "")
    return name
"""


@pytest.fixture
def site(tmp_path):
    return f"folder:{tmp_path / 'site'}"


def test_only_an_lfs_pointer_that_the_build_reads_stops_publish(project, site):
    project.plain().write("tests/data.bin", POINTER), project.write("table.bin", POINTER)
    project.write("hook.py", "import os; os.system('git describe --always --dirty')\n")
    project.committed().call("release", site, "--dry-run")
    project.append("hook.py", "open('demo/table.hex', 'w').write(open('table.bin').read()[::-1])")
    project.committed().call("wheels")
    output = project.call("publish", site, status=1)
    assert "built with Git LFS pointers in place of table.bin." in output
    assert "git lfs pull" in output


def tool(folder, text, requires=""):
    made = Project(folder)
    made.write("tool_backend.py", TOOL_BACKEND.format(name=folder.name, text=text))
    made.configure(f"""
        project = {{ name = "{folder.name}", version = "1" }}
        [build-system]
        requires = [{requires}]
        build-backend = "tool_backend"
        backend-path = ["."]
        """)
    return made


def test_an_edit_of_what_a_local_requirement_is_built_with_is_built_and_refused(
    project, site, tmp_path
):
    base = tool(tmp_path / "tools/base", "'old'")
    gen = tool(tmp_path / "tools/gen", "__import__('base').TEXT", f'"base @ {base.root.as_uri()}"')
    Project(tmp_path / "tools").commit()
    project.plain(f'build.requires = ["gen @ {gen.root.as_uri()}"]')
    project.write("hook.py", "import gen; open('demo/made.txt', 'w').write(gen.TEXT)")
    project.committed().call("release", site, "--dry-run")
    base.edit("tool_backend.py", "'old'", "'new'")
    project.call("wheels")
    assert zipfile.ZipFile(project.wheel).read("demo/made.txt") == b"new"
    assert "uncommitted work: base/tool_backend.py" in project.call("publish", site, status=1)
    project.call("publish", "local", "--dry-run")
