"""No cache serves a build whose headers or libraries have changed outside its keys."""

import json
import shutil
import sys
import tempfile
import uuid
import zipfile

import pytest
from support.project import run

from wheelyard._build import named_paths

LOADS = 'import ctypes\ncore = ctypes.CDLL(__path__[0] + "/libcore.so")\n'
HOOK = """
import os, subprocess
subprocess.check_call(os.environ["CC"] + " -c -fPIC -Iown -Ivendored user.c", shell=True)
subprocess.check_call("gcc -shared user.o {} -o demo/libcore.so", shell=True)
"""


def answer_after_a_build(project):
    project.output = project.call("wheels")
    site = tempfile.mkdtemp(dir=project.root.parent)
    shutil.unpack_archive(project.wheel, site, "zip")
    return int(run(sys.executable, "-c", "import demo; print(demo.core.answer())", cwd=site))


def calling_minor(project, flags, table=""):
    project.plain(table).append("demo/__init__.py", LOADS)
    project.write("user.c", "int minor(void); int answer(void) { return minor(); }")
    project.write("hook.py", HOOK.format(flags))


def compile_minor(number, output, *flags):
    output.parent.mkdir(parents=True, exist_ok=True)
    source = output.with_name("minor.c")
    source.write_text(f"int minor(void) {{ return {number}; }}")
    run("gcc", "-fPIC", source, "-o", output, *flags)


def point(link, target):
    link.unlink(missing_ok=True)
    link.symlink_to(target)


def in_place(folder, number):
    compile_minor(number, folder / "lib/libminor.so", "-shared")


def beside_the_old_file(folder, number):
    compile_minor(number, folder / f"lib/libminor.so.{number}", "-shared")
    point(folder / "lib/libminor.so", f"libminor.so.{number}")


def beside_the_old_folder(folder, number):
    compile_minor(number, folder / f"lib{number}/libminor.so", "-shared")
    point(folder / "lib", f"lib{number}")


@pytest.mark.parametrize("install", [in_place, beside_the_old_file, beside_the_old_folder])
def test_a_wheel_follows_an_outside_library_that_it_bundles(project, tmp_path, install):
    calling_minor(project, f"-L{tmp_path}/lib -lminor -Wl,-rpath,{tmp_path}/lib")
    install(tmp_path, 1)
    assert answer_after_a_build(project) == 1
    assert "made again" not in project.call("wheels")

    install(tmp_path, 2)
    assert answer_after_a_build(project) == 2
    assert "libminor.so, which has changed since" in project.output


@pytest.mark.parametrize("value", ["FOLDER/a dep", "-g '-LFOLDER/a dep/lib'"])
def test_a_wheel_follows_a_folder_that_the_config_names(project, tmp_path, value):
    minor = tmp_path / "a dep/lib/minor.o"
    named = json.dumps(value.replace("FOLDER", str(tmp_path)))
    calling_minor(project, f"'{minor}'", f"build.env.DEP = {named}")
    project.append("hook.py", f"open('{tmp_path}/builds', 'a').write('.')")
    compile_minor(1, minor, "-c")
    assert answer_after_a_build(project) == 1
    project.call("wheels")
    assert (tmp_path / "builds").read_text() == "."

    compile_minor(2, minor, "-c")
    assert answer_after_a_build(project) == 2


def copying(project, source, more=""):
    """Make a project whose build copies a file of this machine into the package."""
    project.plain(f"build.env.DEP = '{source.parents[1]}'")
    project.write("hook.py", f"import shutil; shutil.copy('{source}', 'demo/copy.txt'){more}")


def shipped_after(project, command):
    project.call(command)
    with zipfile.ZipFile(project.wheel) as wheel:
        return wheel.read("demo/copy.txt").decode()


def test_a_gate_builds_again_after_a_link_has_moved_in_a_named_folder(project, tmp_path):
    for name in ("1", "2"):
        (tmp_path / "dep" / name).mkdir(parents=True)
        (tmp_path / "dep" / name / "a.txt").write_text(name)
    copying(project, tmp_path / "dep/current/a.txt")
    point(tmp_path / "dep/current", "1")
    assert shipped_after(project, "wheels") == "1"
    point(tmp_path / "dep/current", "2")
    assert shipped_after(project, "check-size") == "2"


def test_a_change_during_the_build_counts(project, tmp_path):
    source = tmp_path / "dep/lib/a.txt"
    source.parent.mkdir(parents=True)
    source.write_text("old")
    copying(project, source, f"; open('{source}', 'w').write('newer')")
    assert shipped_after(project, "wheels") == "old"
    assert shipped_after(project, "wheels") == "newer"


@pytest.mark.parametrize(
    "text",
    [
        "cmake -DCMAKE_C_FLAGS=-I/a/b",
        'cmake -DCMAKE_C_FLAGS="-O2 -I/a/b"',
        "-Wl,-L/a/b",
        "-DA;-iquote/a/b",
        "@/a/b",
        "sh -ec 'cp /a/b/*.txt . </a/b'",
        "/a/b/{version}/c",
        "{llvm}/lib:/a/b",
    ],
)
def test_each_spelling_of_a_path_is_found(text):
    assert "path:/a/b" in named_paths.inputs_in({"NAME": text})


def test_what_is_no_absolute_path_is_not_watched():
    assert named_paths.inputs_in("-Ilib/a {source}/b $HOME/c sed s/a/b/ -I../d /*") == []


def test_a_new_header_shadows_the_one_that_ccache_saw(project):
    project.plain().append("demo/__init__.py", LOADS)
    code = f'#include <a.h>\nchar id[] = "{uuid.uuid4()}"; int answer(void) {{ return A; }}'
    project.write("user.c", code)
    project.write("hook.py", HOOK.format(""))
    project.write("own/other.h", "")
    project.write("vendored/a.h", "#define A 1")
    assert answer_after_a_build(project) == 1

    project.write("own/a.h", "#define A 2")
    assert answer_after_a_build(project) == 2
