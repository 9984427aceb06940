"""Real podman, on a base that is made here with debootstrap. Nothing is pulled."""

import json
import os
import signal
import subprocess
import sys

import pytest
from support import wheels
from support.project import REPOSITORY, copy_checkout, run, wait_until

from wheelyard._core.files import remove_tree
from wheelyard._toolchain import debian

BASE = "localhost/wheelyard-test-base:latest"
NO_IMAGE = "sha256:" + "0" * 64  # An image's ID, which no registry is asked for.
IN_CONTAINER = f'container = {{ base = "{BASE}", stages = ["wheels"] }}\n'
ENDLESS = "import time\ntime.sleep(600)"


@pytest.fixture(scope="module")
def podman(tmp_path_factory, needs):
    """The environment in which podman has a private store with the base in it."""
    needs("podman"), needs("runc")
    if os.getuid():
        pytest.skip("debootstrap needs root")
    folder = tmp_path_factory.mktemp("podman")
    (folder / "containers.conf").write_text(
        '[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]\n'
        '[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "none"\n'
    )
    (folder / "storage.conf").write_text(
        f'[storage]\ndriver = "overlay"\ngraphroot = "{folder}/graph"\n'
        f'runroot = "/run/{folder.name}-{os.getpid()}"\n'
    )
    env = {
        "CONTAINERS_CONF": str(folder / "containers.conf"),
        "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
        "WHEELYARD_CONTAINER": "required",
    }
    run(
        needs("debootstrap"),
        "--variant=minbase",
        "--include=git",
        "bookworm",
        folder / "root",
        debian.mirror(),
    )
    # The manylinux images have git only there.
    (folder / "root/usr/bin/git").rename(folder / "root/usr/local/bin/git")
    run("tar", "-C", folder / "root", "-cf", folder / "root.tar", ".")
    run("podman", "import", folder / "root.tar", BASE, env=env)
    remove_tree(folder / "root"), (folder / "root.tar").unlink()
    yield env
    run("podman", "rmi", "--all", "--force", env=env)


def containers(env):
    return run("podman", "ps", "--all", "--quiet", env=env).split()


def test_a_release_in_the_container_equals_one_on_the_host(minijit, podman, tmp_path):
    """The two also differ in their folders and their caches."""
    other = copy_checkout(REPOSITORY, tmp_path / "other")
    other.edit(
        "pyproject.toml", 'import = "minijit"', f'import = "minijit"\ncontainer.base = "{BASE}"'
    )
    env = podman | {"WHEELYARD_CACHE": str(tmp_path / "another-cache")}
    other.wheelyard("release", "--container", env=env)
    remove_tree(tmp_path / "another-cache")
    inside = {stage["stage"] for stage in other.manifest["stages"] if stage["container"] == BASE}
    assert inside == {"build_cuda", "wheels"}
    assert other.wheel.read_bytes() == minijit.wheel.read_bytes()
    assert containers(podman) == []


def test_the_container_sees_a_copy_with_its_history_and_no_credential(project, podman):
    facts = f"""{{
        "inside": os.path.exists("/run/.containerenv"),
        "checkout": os.path.exists({str(project.root)!r}),
        "tag": os.popen("git describe --tags").read(),
        "secret": "a-secret-value" in open("/proc/1/environ").read() + str(os.environ),
    }}"""
    setup = "import json, os, setuptools\n"
    setup += f"json.dump({facts}, open('demo/seen.py', 'w'))\nsetuptools.setup()"
    project.package(IN_CONTAINER).write("setup.py", setup)
    project.commit(), project.git("tag", "v1")
    project.wheelyard("wheels", env=podman | {"TWINE_PASSWORD": "a-secret-value"})
    seen = json.loads(wheels.read(project.wheel, "demo/seen.py"))
    assert seen == {"inside": True, "checkout": False, "tag": "v1\n", "secret": False}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_container(project, podman, ending):
    project.package(IN_CONTAINER).write("setup.py", ENDLESS)
    with project.started("wheels", env=podman) as process:
        wait_until(lambda: run("podman", "ps", "--quiet", env=podman))
        process.send_signal(ending)
        process.communicate()
    wait_until(lambda: containers(podman) == [], 60)


def test_a_time_limit_leaves_no_container(project, podman):
    project.package(IN_CONTAINER + "build.timeout = 5").write("setup.py", ENDLESS)
    output = project.wheelyard("wheels", env=podman, status=1)
    assert "running in a container" in output
    assert "ran past its time limit" in output
    wait_until(lambda: containers(podman) == [], 60)


def test_image_doctor_and_shell(project, podman, needs):
    assert "localhost/wheelyard-builder:" in project.package(IN_CONTAINER).invoke(
        "image", env=podman
    )
    assert f"container engine: {needs('podman')}" in project.wheelyard("doctor", env=podman)
    script = "test -e /run/.containerenv && ls && g++ -dumpmachine"
    output = subprocess.check_output(
        [sys.executable, "-m", "invoke", "shell"],
        input=script,
        cwd=project.root,
        env=os.environ | podman,
        text=True,
    )
    assert "pyproject.toml" in output
    assert "x86_64-conda-linux-gnu" in output


def test_without_the_image_auto_says_why_and_required_fails(project, podman):
    project.package(IN_CONTAINER.replace(BASE, NO_IMAGE))
    output = project.wheelyard("wheels", env=podman | {"WHEELYARD_CONTAINER": "auto"})
    assert "running on the host, since the image cannot be had" in output
    assert "wheels must run in a container" in project.wheelyard("wheels", env=podman, status=1)


def test_a_docker_client_without_an_engine_counts_as_none(project, tmp_path, needs):
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("docker", "git"):
        (programs / name).symlink_to(needs(name))
    env = {
        "PATH": str(programs),
        "DOCKER_HOST": f"unix://{tmp_path}/none.sock",
        "WHEELYARD_CONTAINER": "auto",
    }
    output = project.package(IN_CONTAINER).wheelyard("wheels", env=env)
    assert "on the host, since podman is not installed; docker has no engine" in output
