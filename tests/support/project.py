"""Projects on disk, and wheelyard run on them as a user runs it."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
import uuid
from pathlib import Path

from wheelyard._cli import cli

REPOSITORY = Path(__file__).parents[2]
DATA = REPOSITORY / "tests" / "data"
PACKAGE_DATA = '[tool.setuptools.package-data]\ndemo = ["*.so"]'
# A build backend with no requirements. It packs demo/, after running hook.py if there is one.
BACKEND = """
import os, pathlib, runpy, zipfile

def build_wheel(folder, *_):
    if os.path.exists("hook.py"):
        runpy.run_path("hook.py")
    version = os.environ["SETUPTOOLS_SCM_PRETEND_VERSION"]
    info = f"demo-{version}.dist-info"
    paths = sorted(path for path in pathlib.Path("demo").rglob("*") if path.is_file())
    members = {str(path): path.read_bytes() for path in paths}
    metadata = f"Metadata-Version: 2.1\\nName: demo\\nVersion: {version}\\n"
    members[f"{info}/METADATA"] = metadata.encode()
    members[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n"
    name = f"demo-{version}-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        for member, data in members.items():
            wheel.writestr(member, data)
        wheel.writestr(f"{info}/RECORD", "")
    return name
"""
MLIR_21 = """
[tool.wheelyard.llvm]
release = "21.1.8"
prebuilt = { conda = "21.1.8" }
"""


def run(*command, status=0, env=None, **options):
    """Run a command, check its exit code, and return its two outputs as one text."""
    done = subprocess.run(
        list(map(str, command)),
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1200,
        **options,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


def is_running(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


def logs_in(cache, pattern="*"):
    """Return the logs, oldest run first. Other tests' are among them, some half written."""
    return [file.read_text(errors="replace") for file in sorted(cache.glob(f"logs/*/{pattern}"))]


class Project:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def configure(self, table):
        self.write("pyproject.toml", table)
        return self

    def package(self, table="", code="", name="demo", pythons='["3.10"]', metadata=""):
        """Make a setuptools project that no other test has built. `table` continues ours."""
        self.write(f"{name}/__init__.py", f"# {uuid.uuid4()}\n{textwrap.dedent(code)}")
        head = f"""
            [build-system]
            requires = ["setuptools"]
            build-backend = "setuptools.build_meta"

            [project]
            name = "{name}"
            version = "1.0"
            {metadata}

            [tool.setuptools]
            packages = ["{name}"]

            [tool.wheelyard]
            pythons = {pythons}
            """
        return self.configure(textwrap.dedent(head) + textwrap.dedent(table))

    def plain(self, table="", pythons='["3.10"]'):
        """Make a project that no other test has built, and whose build takes no time."""
        self.write("backend.py", BACKEND)
        self.write("demo/__init__.py", f"# {uuid.uuid4()}\n")
        head = f"""
            [build-system]
            requires = []
            build-backend = "backend"
            backend-path = ["."]

            [project]
            name = "demo"
            version = "1.0"

            [tool.wheelyard]
            pythons = {pythons}
            """
        return self.configure(textwrap.dedent(head) + textwrap.dedent(table))

    def tag_for_each_python(self):
        """Have the backend of `plain` tag its wheel for the Python that builds it."""
        self.edit("backend.py", "py3-none-any\\n", 'TAG\\n".replace(b"TAG", tag.encode()) + b"')
        self.edit("backend.py", "py3-none-any.whl", "{tag}.whl")
        tag = 'import sys; tag = "cp3{0}-cp3{0}-linux_x86_64".format(sys.version_info.minor)\n'
        self.append("backend.py", tag)

    def append(self, name, text):
        with (self.root / name).open("a") as stream:
            stream.write(text)

    def call(self, *arguments, status=0):
        """Run a command in this process, which saves the time that starting Python takes."""
        output = io.StringIO()
        with (
            contextlib.chdir(self.root),
            contextlib.redirect_stdout(output),
            contextlib.redirect_stderr(output),
        ):
            ended_with = cli.run(list(map(str, arguments)))
        assert ended_with == status, output.getvalue()
        return output.getvalue()

    def plan(self, *flags):
        """Return the targets of `plan --json`."""
        output = self.call("plan", "--json", *flags)
        return json.loads(output[output.index("{\n") :])["targets"]

    def git(self, *arguments):
        return run("git", *arguments, cwd=self.root).strip()

    def commit(self):
        self.git("init", "--quiet", "--initial-branch=main")
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", str(uuid.uuid4()))
        return self.git("rev-parse", "HEAD")

    def committed(self):
        """Commit, as every destination but `local` demands, and return the project."""
        self.commit()
        return self

    def wheelyard(self, *arguments, **options):
        output = run(sys.executable, "-m", "wheelyard", *arguments, cwd=self.root, **options)
        assert "\nTraceback" not in f"\n{output}"
        return output

    def nox(self, *arguments, **options):
        self._front_end("noxfile.py", "import wheelyard\nwheelyard.add_sessions()\n")
        nox = (sys.executable, "-m", "nox", "--script-mode", "none")
        return run(*nox, *arguments, cwd=self.root, **options)

    def invoke(self, *arguments, **options):
        self._front_end("tasks.py", (REPOSITORY / "tasks.py").read_text())
        return run(sys.executable, "-m", "invoke", *arguments, cwd=self.root, **options)

    @contextlib.contextmanager
    def started(self, *arguments, env=None):
        with subprocess.Popen(
            [sys.executable, "-m", "wheelyard", *arguments],
            cwd=self.root,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    @property
    def wheels(self):
        return sorted((self.root / "wheelhouse").glob("*.whl"))

    @property
    def wheel(self):
        (only,) = self.wheels
        return only

    @property
    def manifest(self):
        return json.loads((self.root / "wheelhouse/.wheelyard/manifest.json").read_text())

    @property
    def records(self):
        return [file.read_text() for file in self.root.glob("wheelhouse/.wheelyard/*")]

    def _front_end(self, name, text):
        if not (self.root / name).exists():
            self.write(name, text)


def copy_checkout(source, destination):
    """Copy a checkout's files as they are now, and commit them."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=source)
    for name in listed.split("\0"):
        if (source / name).is_file():
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / name, destination / name)
    project = Project(destination)
    project.commit()
    return project


def plain_venv(folder, *wheels):
    """Install wheels with pip, into a venv of the Python that runs the tests."""
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/python", "-m", "pip", "install", "--no-index", "--no-deps", *wheels)
    return folder / "bin/python"
