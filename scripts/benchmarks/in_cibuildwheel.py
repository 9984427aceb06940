"""Has cibuildwheel run the how-to's lines. It needs root, podman, runc and debootstrap.

Nothing is pulled. The image is Debian, laid out as a manylinux image is, and has no network.
"""

import os
import re
import subprocess
import sys
import tempfile

from benchmarks import inputs, small_jit, timing
from benchmarks.timing import row
from wheelyard._toolchain import debian

IMAGE = "localhost/wheelyard-bench:latest"
TOOLS = ("uv", "build", "virtualenv", "scikit-build-core", "cmake", "ninja")
ENGINE = """
[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
"""
VARIABLES = (
    "PATH=/opt/python/cp313-cp313/bin:/usr/local/bin:/usr/bin:/bin",
    "HOME=/root",
    "CMAKE_PREFIX_PATH=/opt/llvm",
    *("PIP_NO_INDEX=1", "PIP_FIND_LINKS=/wheels"),
    *("UV_OFFLINE=1", "UV_FIND_LINKS=/wheels", "UV_PYTHON_DOWNLOADS=never"),
)


def make_image(python, folder, env):
    """Return the path that wheelyard's own wheel has in the image."""
    root = folder / "root"
    packages = "--include=g++,zlib1g-dev"
    timing.once(["debootstrap", "--variant=minbase", packages, "bookworm", root, debian.mirror()])
    venv = root / "opt/python/cp313-cp313"
    timing.once([python, "-m", "venv", venv])
    pip = [venv / "bin/python", "-m", "pip"]
    timing.once([*pip, "wheel", "--wheel-dir", root / "wheels", inputs.REPOSITORY, *TOOLS])
    timing.once([*pip, "install", "--no-index", "--find-links", root / "wheels", *TOOLS[:3]])
    script = venv / "bin/pip"
    script.write_text(script.read_text().replace(str(root), ""))
    (root / "opt/python/cp39-cp39").symlink_to(venv.name)  # cibuildwheel's own helper.
    (root / "usr/local/bin/python3.13").symlink_to(python)
    timing.once(["tar", "-C", root, "-cf", folder / "root.tar", "."])
    changes = [f"--change=ENV={variable}" for variable in VARIABLES]
    timing.once(["podman", "import", *changes, folder / "root.tar", IMAGE], env)
    return f"/wheels/{next(root.glob('wheels/wheelyard-*.whl')).name}"


def cibuildwheel(context, folder):
    python = inputs.python(context, "3.13")
    source = small_jit.write(folder)
    llvm = small_jit.llvm_of(context, source)
    timing.once([python, "-m", "venv", folder / "venv"])
    timing.once([folder / "venv/bin/python", "-m", "pip", "install", "cibuildwheel==4.4.0"])
    with tempfile.TemporaryDirectory(dir="/run") as short_path:  # podman limits its length.
        (folder / "containers.conf").write_text(ENGINE)
        (folder / "storage.conf").write_text(
            f'[storage]\ndriver = "overlay"\ngraphroot = "{folder}/graph"\nrunroot = "{short_path}"'
        )
        env = os.environ | {
            "CONTAINERS_CONF": str(folder / "containers.conf"),
            "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
        }
        try:
            own_wheel = make_image(python, folder, env)
            page = (inputs.REPOSITORY / "docs/how-to/cibuildwheel.md").read_text()
            lines = re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]
            with (source / "pyproject.toml").open("a") as table:
                table.write("\n" + re.sub(r"git\+\S+@COMMIT", own_wheel, lines))
            mounts = {python.parents[1]: python.parents[1], llvm: "/opt/llvm"}
            volumes = [f'--volume="{here}:{there}:ro"' for here, there in mounts.items()]
            engine = (
                f"podman; disable_host_mount: true; create_args: --network=none {' '.join(volumes)}"
            )
            env |= {
                "CIBW_CONTAINER_ENGINE": engine,
                "CIBW_MANYLINUX_X86_64_IMAGE": IMAGE,
                "CIBW_DEPENDENCY_VERSIONS": "latest",
                "CIBW_AUDIT_COMMAND": "",
                "CIBW_TEST_COMMAND": "python {project}/tests/smoke.py",
            }
            command = [folder / "venv/bin/cibuildwheel", "--only", "cp313-manylinux_x86_64"]
            cost = timing.once(command, env, cwd=source)
        finally:
            subprocess.run(["podman", "rmi", "--all", "--force"], env=env, stdout=sys.stderr)
    (wheel,) = source.glob("wheelhouse/*.whl")
    row("cibuildwheel", *cost, wheel.stat().st_size, "passes")
