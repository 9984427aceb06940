import json
import signal

import pytest
from support import wheels
from support.project import is_running, wait_until

EXTENSION = """
#include <Python.h>
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "fast"};
PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&definition); }
"""


def with_setup(project, code, arguments=""):
    project.write(
        "setup.py", f"import os, json, time\nfrom setuptools import *\n{code}\nsetup({arguments})\n"
    )


def held_build(project, hold):
    """A project whose build writes its process id beside `hold`, then waits for it to go."""
    hold.touch()
    project.package()
    with_setup(
        project,
        f"open({f'{hold}.pids'!r}, 'a').write(f'{{os.getpid()}} ')\n"
        f"while os.path.exists({str(hold)!r}): time.sleep(0.05)",
    )
    return hold.with_suffix(".pids")


def test_an_extension_is_built_for_each_python(project):
    project.package('import = "demo.fast"', pythons='["3.14t", "3.10"]').write("fast.c", EXTENSION)
    with_setup(project, "", "ext_modules=[Extension('demo.fast', ['fast.c'])]")
    project.wheelyard("smoke")
    assert [wheel.name for wheel in project.wheels] == [
        "demo-1.0-cp310-cp310-manylinux_2_28_x86_64.whl",
        "demo-1.0-cp314-cp314t-manylinux_2_28_x86_64.whl",
    ]
    assert b"the cache" not in wheels.read(
        project.wheels[0], "demo/fast.cpython-310-x86_64-linux-gnu.so"
    )


def test_an_extension_is_cross_built(project):
    project.package('import = "demo.fast"', pythons='["3.14"]').write("fast.c", EXTENSION)
    with_setup(project, "", "ext_modules=[Extension('demo.fast', ['fast.c'])]")
    assert "passed: import demo.fast" in project.wheelyard("smoke", "--arch", "aarch64")
    assert project.wheel.name == "demo-1.0-cp314-cp314-manylinux_2_28_aarch64.whl"


def test_a_py3_wheel_is_built_once_and_tested_on_each_python(project):
    output = project.package(pythons='["3.10", "3.14"]').wheelyard("smoke")
    assert f"{project.wheel.name} (0.0 MB) for Python 3.10, 3.14" in output
    assert "passed: import demo on Python 3.14" in output


def test_an_override_of_a_build_that_never_runs_is_refused(project):
    project.plain(pythons='["3.10", "3.14"]')
    override = '[[tool.wheelyard.override]]\nwhen.python = "3.14"\nbuild.env.JIT = "1"\n'
    project.append("pyproject.toml", override)
    assert "`build` for 3.14 would do nothing" in project.call("wheels", status=2)

    project.edit("pyproject.toml", 'when.python = "3.14"', 'when.python = "3.10"')
    assert "for Python 3.10, 3.14" in project.call("wheels")


def test_a_renamed_wheel_that_asks_for_its_old_name_is_told_so(project):
    project.package(code="import importlib.metadata as it; it.version('demo')")
    output = project.call("smoke", "--name", "demo-trial", status=1)
    assert "importlib.metadata knows it only as demo-trial" in output


def test_the_build_gets_its_settings_in_a_copy_and_no_secret(project):
    project.package(
        """
        build.requires = ["six==1.16.0"]
        build.env = { GIVEN = "{version} in {source}; $(touch pwned)" }
        """
    )
    with_setup(
        project,
        "import six\njson.dump([six.__version__, dict(os.environ)], open('demo/seen.py', 'w'))",
    )
    project.wheelyard("wheels", env={"TWINE_PASSWORD": "a-secret-value", "CFLAGS": "-march=native"})
    six, env = json.loads(wheels.read(project.wheel, "demo/seen.py"))
    assert six == "1.16.0"
    assert env["GIVEN"].startswith("1.0 in /")
    assert env["GIVEN"].endswith("/source; $(touch pwned)")
    assert not {"TWINE_PASSWORD", "CFLAGS"} & env.keys()
    assert not (project.root / "demo/seen.py").exists()


def test_a_version_from_git_tags_is_followed(project):
    project.package().edit("pyproject.toml", 'version = "1.0"', 'dynamic = ["version"]')
    project.edit("pyproject.toml", '["setuptools"]', '["setuptools", "setuptools-scm"]')
    with_setup(project, "", "use_scm_version=True")
    project.commit(), project.git("tag", "v2.5")
    project.wheelyard("wheels")
    assert project.wheel.name == "demo-2.5-py3-none-any.whl"
    project.commit(), project.git("tag", "v2.6")
    project.wheelyard("wheels")
    assert project.wheel.name == "demo-2.6-py3-none-any.whl"


def test_a_project_saved_with_a_byte_order_mark_builds(project):
    file = project.package().root / "pyproject.toml"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    project.wheelyard("wheels")
    assert project.wheel.name == "demo-1.0-py3-none-any.whl"


def test_two_variants_with_one_file_name_are_refused(project):
    project.package('variants = ["a", "b"]').wheelyard("wheels", "--variant", "a")
    output = project.wheelyard("wheels", "--variant", "b", status=1)
    assert "both give demo-1.0-py3-none-any.whl" in output


def test_a_failed_build_leaves_nothing_to_publish(project):
    project.package().wheelyard("wheels")
    with_setup(project, "raise SystemExit('the build is broken')")
    output = project.wheelyard("wheels", status=1)
    assert "| the build is broken" in output
    assert "Full log: " in output
    assert "files changed: setup.py" in project.wheelyard("publish", "local", status=1)


def test_a_build_has_a_time_limit(project):
    with_setup(project.package("build.timeout = 2"), "time.sleep(600)")
    assert "ran past its time limit" in project.wheelyard("wheels", status=1)


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_build_is_followed_by_a_correct_one(project, tmp_path, ending, status):
    pids = held_build(project, tmp_path / "hold")
    with project.started("wheels") as process:
        wait_until(lambda: pids.exists() and pids.read_text())
        process.send_signal(ending)
        assert "Traceback" not in process.communicate()[0]
        assert process.returncode == status
    wait_until(lambda: not is_running(int(pids.read_text())), 20)
    assert project.wheels == []
    (tmp_path / "hold").unlink()
    assert "passed: import demo" in project.wheelyard("smoke")


def test_two_runs_at_once_build_once(project, tmp_path):
    pids = held_build(project, tmp_path / "hold")
    with project.started("smoke") as first, project.started("smoke") as second:
        wait_until(pids.exists)
        (tmp_path / "hold").unlink()
        outputs = first.communicate()[0] + second.communicate()[0]
    assert (first.returncode, second.returncode) == (0, 0), outputs
    assert len(pids.read_text().split()) == 2  # One build runs setup.py twice.


def test_a_pure_wheel_stays_while_another_platform_still_has_it(project):
    project.package().wheelyard("wheels", "--arch", "x86_64,aarch64")
    skip = '[[tool.wheelyard.override]]\nwhen.platform = "linux-aarch64"\nskip = true\n'
    project.edit("pyproject.toml", '["3.10"]\n', f'["3.10"]\n{skip}')
    project.wheelyard("wheels", "--arch", "aarch64")
    assert "would upload demo-1.0-py3" in project.wheelyard("publish", "local", "--dry-run")


def test_a_pure_wheel_of_two_platforms_is_rebuilt_after_an_edit(project):
    project.package().wheelyard("wheels", "--arch", "x86_64,aarch64")
    project.write("demo/new.py", "")
    project.wheelyard("wheels", "--arch", "x86_64,aarch64")
    assert "demo/new.py" in wheels.names(project.wheel)
