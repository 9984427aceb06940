"""The exact commands of a release on each platform. RENEW_COMMANDS=1 writes the record anew."""

import os
import uuid
import zipfile

import pytest
from support import llvm
from support.native import NativeBuilder
from support.project import DATA, Project
from support.recording import Recording
from support.wheels import make_wheel

from wheelyard._cli import cli
from wheelyard._systems.platforms import PLATFORMS
from wheelyard._toolchain.env_specs import SHIPPED

BACKEND = """
import pathlib, shutil
def build_wheel(folder, *_):
    (wheel,) = pathlib.Path().glob("*.whl")
    return pathlib.Path(shutil.copy(wheel, folder)).name
"""
CONFIG = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
[project]
name = "demo"
version = "1.0"
[tool.wheelyard]
pythons = ["3.10"]
macos = "13.0"
archive.from-wheel = ["demo/tool*"]
audit.waive = [
  { rule = "unused-llvm", reason = "The wheel is ready made." },
  { rule = "unused-cuda", reason = "The sidecar is plain C." },
]
"""
SIDECAR = """
cmake_minimum_required(VERSION 3.26)
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
project(side LANGUAGES C)
add_library(side SHARED side.c)
"""
WINDOWS = """
[tool.wheelyard.cuda]
sidecar = "side"
source = "cuda"
destination = "demo"
"""


@pytest.mark.parametrize("name", PLATFORMS)
def test_the_commands_of_a_release(name, request, project, context, tmp_path, monkeypatch):
    platform, main = PLATFORMS[name], "int main() { return 0; }"
    tree = llvm.make_tree(tmp_path / "llvm")
    config = CONFIG + llvm.table(tree, "assertions = true\nrtti = false")
    if platform.system == "linux":
        tool = NativeBuilder(context, Project(tmp_path / "bench"), platform.arch).program(
            "tool", main
        )
        tag = f"linux_{platform.arch}"
    elif platform.system == "macos":
        tool = request.getfixturevalue("mac").program("tool", main, arch=platform.arch)
        tag = "macosx_10_9_universal2"
    else:
        tool, tag = request.getfixturevalue("windows").program("tool.exe", main), "win_amd64"
        config += WINDOWS
        project.write("cuda/CMakeLists.txt", SIDECAR), project.write("cuda/side.c", "int side;")
        # That lock does not solve on every mirror, and nothing is installed from it here.
        lock = (SHIPPED / "cuda-13.0.linux-64.conda-lock.yml").read_text()
        project.write("env/cuda-13.0.win-64.conda-lock.yml", lock)
    members = {"demo/__init__.py": f"# {uuid.uuid4()}", f"demo/tool{platform.traits.exe}": tool}
    make_wheel(project.root, members, f"py3-none-{tag}")
    project.configure(config).write("backend.py", BACKEND)
    monkeypatch.chdir(project.root)
    recording = Recording(monkeypatch, context, name)

    assert cli.run(["release", "--arch", platform.arch]) == 0

    tags = {"linux": "manylinux_2_28_{}", "macos": "macosx_13_0_{}", "windows": "win_amd64"}
    assert (
        project.wheel.name == f"demo-1.0-py3-none-{tags[platform.system].format(platform.arch)}.whl"
    )
    (packed,) = project.root.glob("wheelhouse/.tools/demo*")
    assert zipfile.is_zipfile(packed) == (platform.system == "windows")
    record, text = DATA / "commands" / f"{name}.txt", "\n".join(recording.lines) + "\n"
    if os.environ.get("RENEW_COMMANDS"):
        record.write_text(text)
    assert text == record.read_text()
