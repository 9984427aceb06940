"""The smoke commands that need a GPU. A library with the driver's name stands in for one."""

import contextlib
import dataclasses
import hashlib
import json
import os
import shutil
import zipfile
from unittest import mock

import pytest
from support import gpu
from support.lit import write_lit_suite
from support.project import Project

from wheelyard._config import load, matrix
from wheelyard._core.errors import WheelyardError
from wheelyard._gpu import cuda_device, libraries
from wheelyard._release.wheelhouse import Artifact, Wheelhouse
from wheelyard._smoke import device_test
from wheelyard._systems import platforms
from wheelyard._systems.linux.smoke import sandbox

TABLE = """
[tool.wheelyard.smoke]
files = ["on_gpu.py"]
[tool.wheelyard.smoke.device]
run = ["python on_gpu.py"]
"""
NO_PASS = "have not passed smoke.device, and this machine has no GPU"


@pytest.fixture(scope="module")
def with_gpu(tmp_path_factory):
    with gpu.machine(tmp_path_factory.mktemp("gpu") / "lib") as env:
        yield lambda **more: mock.patch.dict(os.environ, env | more)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("device") / "project").plain(TABLE)
    project.write("on_gpu.py", gpu.LENIENT_TEST)
    project.released = project.committed().call("release")
    return project


@pytest.fixture
def built(original, tmp_path):
    """A clean checkout whose wheelhouse/ has passed every gate but that on a GPU."""
    return Project(shutil.copytree(original.root, tmp_path / "built"))


@pytest.fixture
def folder(tmp_path):
    return f"folder:{tmp_path / 'index'}"


def test_local_needs_no_pass_and_says_so(original):
    assert "local needs no pass on a GPU" in original.released
    assert "smoke_device" not in str(original.records)


def test_with_no_gpu_nothing_passes_though_the_projects_test_would(built, folder, tmp_path):
    for command in (["smoke-device"], ["gather"], ["publish", folder], ["release", folder]):
        output = built.call(*command, status=1)
        assert NO_PASS in output
        assert "==> wheels" not in output
    assert not list(tmp_path.glob("index/**/*.whl"))


def test_a_pass_from_another_machine_lets_the_release_out(built, with_gpu, folder, tmp_path):
    there = Project(shutil.copytree(built.root, tmp_path / "machines/gpu"))
    with with_gpu():
        assert "the GPU is Stand-in (sm_90, CUDA 13.0)" in there.call("smoke-device")
    shutil.move(built.root / "wheelhouse", tmp_path / "machines/ordinary")
    built.call("gather", "--from", tmp_path / "machines")
    built.call("release", folder)
    assert list(tmp_path.glob("index/**/*.whl"))

    # A promotion that keeps the bytes has no pass but the one in wheelhouse/.
    shutil.rmtree(built.root / "wheelhouse")
    assert NO_PASS in built.call("promote", "1.0", "--from", folder, status=1)
    with with_gpu():
        built.call("smoke-device")
    built.call("gather")


def test_a_pass_for_other_settings_displaces_no_current_one(built, with_gpu, tmp_path):
    for name, more in (("current", ""), ("stale", "timeout = 900\n")):
        there = Project(shutil.copytree(built.root, tmp_path / name))
        there.edit("pyproject.toml", "files =", f"{more}files =")
        with with_gpu():
            there.call("smoke-device")
    assert NO_PASS in built.call("gather", "--from", tmp_path / "stale", status=1)
    built.call("gather", "--from", tmp_path / "current", "--from", tmp_path / "stale")
    built.call("gather", "--from", tmp_path / "stale")


def test_a_release_for_one_python_cannot_leave_out_anothers_test(built, folder, tmp_path):
    built.edit("pyproject.toml", '["3.10"]', '["3.10", "3.14"]')
    override = '[[tool.wheelyard.override]]\nwhen.python = "3.10"\nsmoke.device = false'
    built.append("pyproject.toml", override)
    output = built.committed().call("release", folder, "--python", "3.10", status=2)
    assert "also installs on Python 3.14" in output
    trial = built.call("release", folder, "--python", "3.10", "--version", "0.1", status=2)
    assert "has not passed smoke.device there" in trial
    assert not list(tmp_path.glob("index/**/*.whl"))


def rewrite_wheel(project):
    """Put other bytes in the wheel's place, under a record that still has the wheel's passes."""
    wheelhouse = Wheelhouse(project.root / "wheelhouse")
    (build,) = wheelhouse.target_builds()
    with zipfile.ZipFile(project.wheel, "a") as wheel:
        wheel.comment = b"other bytes"
    sha256 = hashlib.sha256(project.wheel.read_bytes()).hexdigest()
    wheelhouse.save(build.with_file(dataclasses.replace(build.wheels[0], sha256=sha256)))


def add_companion(project):
    wheelhouse = Wheelhouse(project.root / "wheelhouse")
    (build,) = wheelhouse.target_builds()
    project.write("wheelhouse/demo_libs-1.0-py3-none-any.whl", "")
    companion = Artifact("companion", project.wheels[1].name, hashlib.sha256().hexdigest(), 0)
    wheelhouse.save(dataclasses.replace(build, files=[*build.files, companion]))


@pytest.fixture(scope="module")
def passed(original, with_gpu, tmp_path_factory):
    project = Project(shutil.copytree(original.root, tmp_path_factory.mktemp("passed") / "project"))
    with with_gpu():
        project.call("smoke-device")
    return project.root


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        (lambda project: project.append("pyproject.toml", 'runs-on = "other"'), None),
        (lambda project: project.edit("pyproject.toml", "python on", "python -O on"), NO_PASS),
        (lambda project: project.edit("pyproject.toml", "files", "env.A = '1'\nfiles"), NO_PASS),
        (lambda project: project.append("on_gpu.py", "# More"), "these files changed: on_gpu.py"),
        (lambda project: project.wheel.write_bytes(b""), "has changed, or is gone"),
        (lambda project: shutil.rmtree(project.root / "wheelhouse"), "holds nothing for linux"),
        (rewrite_wheel, NO_PASS),
        (add_companion, NO_PASS),
    ],
)
def test_a_pass_holds_for_these_bytes_and_commands_alone(passed, tmp_path, change, refusal):
    project = Project(shutil.copytree(passed, tmp_path / "project"))
    change(project)
    output = project.call("smoke-device", status=1 if refusal else 0)
    assert (refusal or "has passed already") in output
    assert "==> wheels" not in output


def test_a_test_file_that_is_edited_during_the_test_gets_no_pass(built, with_gpu, monkeypatch):
    monkeypatch.setattr(device_test, "check_wheel", lambda *_: built.append("on_gpu.py", "1 / 0"))
    with with_gpu():
        assert "changed while smoke_device ran" in built.call("smoke-device", status=1)
    assert "smoke_device" not in str(built.records)


def test_the_ordinary_pass_is_for_the_companions_too(built):
    assert "has passed already" in built.call("smoke")
    add_companion(built)
    assert "has passed already" not in built.call("smoke")


def test_the_gpus_machine_cannot_hand_back_another_wheel(built, passed, tmp_path):
    shutil.move(built.root / "wheelhouse", tmp_path / "machines/ordinary")
    rewrite_wheel(Project(shutil.copytree(passed, tmp_path / "machines/gpu")))
    assert "differing builds" in built.call("gather", "--from", tmp_path / "machines", status=1)


@pytest.mark.parametrize(
    ("old", "new", "refusal"),
    [
        ("python on_gpu.py", "python -c 'import os; os.abort()'", "os.abort"),
        ("files", "env.CUDA_VISIBLE_DEVICES = ''\nfiles", "would not get it"),
        ("python on_gpu.py", "cat CHECKOUT/on_gpu.py", "No such file"),
    ],
)
def test_a_test_that_shows_nothing_fails_on_a_gpu_too(built, with_gpu, old, new, refusal):
    built.edit("pyproject.toml", old, new.replace("CHECKOUT", str(built.root)))
    with with_gpu():
        output = built.call("smoke-device", status=1)
    assert refusal in output
    assert "backtrace" not in output  # It would take a compiler.
    assert "smoke_device" not in str(built.records)


# Each argument is a way to use the driver, or only to seem to.
USES = """
import ctypes, multiprocessing.util, os, signal, subprocess, sys, unittest

def load(name="libcuda.so.1"):
    return ctypes.CDLL(name)

def work(starts):
    driver = load()
    return driver.cuInit(0) if starts else 0

def linger():
    # So the pool always kills this worker, as it does to any that is slow to end.
    multiprocessing.util.Finalize(None, signal.pause, exitpriority=0)

def in_pool(method, starts):
    with multiprocessing.get_context(method).Pool(1, linger) as pool:
        pool.map(work, [starts])

def in_fork(starts):
    os.wait() if os.fork() else os._exit(work(starts))

class Test(unittest.TestCase):
    def test_kernel(self):
        if way == "fork-in-test":
            in_fork(True)
        if "skip" in way:
            self.skipTest("a package is missing")

if __name__ == "__main__":
    way = sys.argv.pop()
    if way == "hide":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    if way != "only-child-loads":
        driver = load("libnvidia-ml.so.1" if way == "monitor" else "libcuda.so.1")
    if way in ("hide", "monitor", "skip", "pass"):
        driver.cuInit(0)
    elif way in ("fork", "fork-and-skip", "idle-fork", "only-child-loads"):
        in_fork(way.startswith("fork"))
    elif "pool" in way:
        in_pool(way.rpartition("-")[2], not way.startswith("idle"))
    elif way == "spawn":
        subprocess.run([sys.executable, __file__, "pass"], check=True)
    elif way == "exit":
        os._exit(0)
    if way in ("skip", "pass", "fork-and-skip", "fork-in-test"):
        unittest.main()
"""


def with_commands(project, commands):
    project.write("on_gpu.py", USES)
    project.edit("pyproject.toml", '["python on_gpu.py"]', json.dumps(commands))
    project.committed().call("wheels")
    return project


def test_a_driver_that_was_only_loaded_shows_nothing(built, with_gpu):
    ways = ["load", "hide", "monitor", "skip", "exit", "fork-and-skip", "only-child-loads"]
    ways += ["idle-fork", "idle-pool-fork", "idle-pool-spawn", "idle-pool-forkserver"]
    idle = [f"python on_gpu.py {way}" for way in ways]
    with_commands(built, ["python -c pass", "sh -c 'python on_gpu.py load'", *idle])
    with with_gpu():
        assert "nothing ran on the GPU" in built.call("smoke-device", status=1)


@pytest.mark.parametrize("way", ["fork", "fork-in-test", "spawn", "pool-fork", "pool-spawn"])
def test_a_child_may_start_the_driver(built, with_gpu, way):
    with_commands(built, [f"python on_gpu.py {way}"])
    with with_gpu():
        assert "passed: python on_gpu.py" in built.call("smoke-device")


@pytest.mark.parametrize(("way", "status"), [("pass", 0), ("load", 1)])
def test_lit_does_not_hide_what_its_tests_do_with_the_driver(built, with_gpu, way, status):
    built.edit("pyproject.toml", 'files = ["', 'requires = ["lit"]\nfiles = ["test", "')
    write_lit_suite(built, f"python %S/../on_gpu.py {way}")
    with_commands(built, ["lit -v test"])
    with with_gpu():
        assert "passed: lit -v test" in built.call("smoke-device", status=status)


def test_the_drivers_own_monitor_runs_no_kernel():
    assert libraries.could_run_kernels(["python", "libnvidia-ml.so.1", "libcuda.so.1"])
    assert not libraries.could_run_kernels(["nvidia-smi", "libnvidia-ml.so.1", "libcuda.so.1"])


def test_the_gpu_is_reached_where_no_sandbox_starts(built, with_gpu, monkeypatch):
    monkeypatch.setattr(sandbox, "_bubblewrap", lambda _: None)
    with with_gpu(CUDA_VISIBLE_DEVICES="0"):
        assert "passed: python on_gpu.py" in built.call("smoke-device")


def test_the_ordinary_commands_still_get_no_gpu(built, with_gpu):
    command = """python -c 'import ctypes; ctypes.CDLL("libcuda.so.1")'"""
    built.edit("pyproject.toml", "files", f"run = ['''{command} ''']\nfiles")
    with with_gpu():
        assert "cannot open shared object" in built.call("smoke", status=1)


@pytest.mark.parametrize(
    ("machine", "cuda", "reason"),
    [
        ({"is_busy": True}, "", "cuDevicePrimaryCtxRetain gives CUDA_ERROR_DEVICE_UNAVAILABLE"),
        ({"capability": 75}, 'cuda.targets = ["sm_80", "compute_90"]', "runs none of cuda.targets"),
        ({"version": 12090}, 'cuda.targets = ["sm_90"]', "too old for cuda.version 13.0"),
        ({"version": 12020}, 'cuda = { version = "12.9", targets = "compute_80" }', "too old"),
        ({"version": 12020}, 'cuda = { version = "12.9", targets = "sm_90" }', None),
    ],
)
def test_a_gpu_that_cannot_run_the_wheel_is_none(project, context, tmp_path, machine, cuda, reason):
    config = load.load(project.plain(cuda + TABLE).root)
    expected = pytest.raises(WheelyardError, match=reason) if reason else contextlib.nullcontext()
    with (
        gpu.machine(tmp_path / "lib", **machine) as env,
        mock.patch.dict(os.environ, env),
        expected,
    ):
        device_test.require_device(context, matrix.target(config, platforms.host(), ""))


def test_a_gpu_that_the_runner_keeps_from_the_job_is_none(built, with_gpu):
    with with_gpu(CUDA_VISIBLE_DEVICES="-1"):
        assert "cuInit gives CUDA_ERROR_NO_DEVICE" in built.call("smoke-device", status=1)


@pytest.mark.parametrize(
    ("target", "gpus"),
    [
        ("sm_80", {80, 86}),
        ("sm_86", {86}),
        ("sm_90a", {90}),
        ("sm_100a", {100}),
        ("compute_100f", {100, 103}),
        ("compute_90", {90, 100, 103, 120}),
    ],
)
def test_which_gpus_run_a_target(target, gpus):
    known = (75, 80, 86, 90, 100, 103, 120)
    assert {number for number in known if cuda_device.runs_on(target, divmod(number, 10))} == gpus


def test_a_config_with_no_such_command_is_no_pass(project):
    assert "has no command for a GPU" in project.plain().call("smoke-device", status=2)
    project.plain("smoke.device.runs-on = 'gpu'")
    assert "needs a command in run" in project.call("plan", status=2)
