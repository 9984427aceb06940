"""What the smoke test installs, from an index on this machine, and wheels from elsewhere."""

import ensurepip
import json
import tempfile
from pathlib import Path

import pytest
from support.audit import HostCompiler
from support.native import opens
from support.wheels import make_wheel

from wheelyard._config import load
from wheelyard._core.errors import WheelyardError
from wheelyard._smoke import standalone
from wheelyard._toolchain import solve
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._wheel import archive

PURE = "py3-none-any"


@pytest.fixture
def publish(file_server, monkeypatch):
    """Return a function that puts a wheel on the only index."""
    monkeypatch.setenv("UV_INDEX_URL", file_server.url)
    monkeypatch.setenv("PIP_INDEX_URL", file_server.url)

    def put(name, version="1.0", members=None, **options):
        (file_server.folder / name).mkdir(exist_ok=True)
        members = members or {f"{name}.py": f"VERSION = {version!r}"}
        options = {"tag": PURE, "name": name, "version": version, **options}
        return make_wheel(file_server.folder / name, members, **options)

    return put


@pytest.fixture
def smoke(context, project):
    def check(wheel, table="", pythons=("3.10",)):
        config = load.load(project.configure(f"[tool.wheelyard]\n{table}").root)
        standalone.run(context, config, [wheel], pythons, "")

    return check


def test_each_source_of_requirements_is_installed_and_downloaded_once(
    smoke, project, publish, file_server
):
    for name in ("grouped", "listed", "extra"):
        publish(name)
    plugin = publish("plugin", metadata="Requires-Dist: demo\n")
    publish("demo", "9.0")
    publish("sibling", "1.0")
    publish("sibling", "2.0")
    metadata = (
        "Provides-Extra: test\nRequires-Dist: extra; extra == 'test'\n"
        "Provides-Extra: gpu\nRequires-Dist: sibling<2; extra == 'gpu'\n"
    )
    code = "import sibling\nassert sibling.VERSION == '1.0'\nIS_UNDER_TEST = True"
    wheel = make_wheel(project.root, {"demo/__init__.py": code}, PURE, metadata=metadata)
    project.write("ci/requirements.txt", "listed\nplugin\n")
    table = """
        repair.provided-by = { sibling = ["libsibling*"] }
        [tool.wheelyard.smoke]
        groups = ["test"]
        extras = ["test"]
        requirements-files = ["ci/requirements.txt"]
        run = ["python -c 'import grouped, listed, extra, plugin, demo; demo.IS_UNDER_TEST'"]
        [dependency-groups]
        test = ["grouped"]
        """
    smoke(wheel, table, ["3.10"])
    download = ("GET", f"/plugin/{plugin.name}")
    assert download in file_server.requests
    file_server.requests.clear()
    smoke(wheel, table, ["3.14"])
    assert download not in file_server.requests
    with pytest.raises(WheelyardError, match="has no extra tests"):
        smoke(wheel, 'smoke.extras = ["tests"]')


def test_the_first_step_has_pip_and_no_step_has_a_destinations_secret(
    smoke, project, publish, file_server, monkeypatch
):
    """The workflow's `verify` job has those, to read from a private destination."""
    for name in ("TWINE_PASSWORD", "AWS_SECRET_ACCESS_KEY", "GITHUB_TOKEN", "ACTIONS_ID_TOKEN_X"):
        monkeypatch.setenv(name, "for-publishing")
    project.write("look.py", "import os\nassert 'for-publishing' not in os.environ.values()")
    pip = next(Path(ensurepip.__file__).with_name("_bundled").glob("pip-*.whl"), None)
    if pip is None:  # Debian keeps it apart.
        pip = next(Path("/usr/share/python-wheels").glob("pip-*.whl"))
    archive.repack(pip, file_server.folder / "pip" / pip.name, None)  # uv is strict about ZIP.
    publish("early")
    code = "import early, importlib.util\nassert not importlib.util.find_spec('pip')"
    wheel = make_wheel(project.root, {"demo/__init__.py": code}, PURE)
    project.write("seed.txt", "")
    table = """
        [tool.wheelyard.smoke]
        files = ["seed.txt", "look.py"]
        before = ["python -m pip install early", "cp seed.txt made.txt", "python look.py"]
        run = ["cat made.txt", "python look.py"]
        """
    smoke(wheel, table)


def test_copied_sources_do_not_stand_in_for_the_wheels(smoke, project):
    project.write("demo/__init__.py", "")
    wheel = make_wheel(project.root, {"demo/__init__.py": "import absent"}, PURE)
    with pytest.raises(WheelyardError, match="No module named 'absent'"):
        smoke(wheel, 'smoke.files = ["demo"]')


def test_what_the_tests_compile_may_need_a_newer_glibc(smoke, project, needs, capsys):
    library = HostCompiler(project.root, needs).library("libplain.so", "int answer = 42;")
    wheel = make_wheel(project.root, {"demo/__init__.py": "", "demo/libplain.so": library})
    project.write("kernel.c", "int gettid(void); int ask(void) { return gettid(); }")
    load = "import ctypes; ctypes.CDLL('./kernel.so')"
    commands = ["gcc -shared -fPIC kernel.c -o kernel.so", f'python -c "{load}"']
    smoke(wheel, f'smoke.files = ["kernel.c"]\nsmoke.run = {json.dumps(commands)}')
    assert "the tests compiled kernel.so with this machine's compiler" in capsys.readouterr().err


def test_on_glibc_2_17_whose_loader_cannot_start_python(smoke, project, context, needs, capsys):
    project.write(
        "env/glibc-x86_64-2.17.yml",
        "channels: [conda-forge]\ndependencies: [sysroot_linux-64=2.17]",
    )
    solve.renew(context, EnvSpec("glibc-x86_64", "2.17", "linux-64"))
    code = "import ctypes, os, subprocess, sys; subprocess.check_call('true')\n"
    code += "subprocess.check_call([sys.executable, '-c', 'import ssl'])\n"
    library = HostCompiler(project.root, needs).library("libplain.so", "int answer = 42;")
    members = {"demo/__init__.py": code, "demo/libplain.so": library}
    tag = "py3-none-manylinux2014_x86_64"

    smoke(make_wheel(project.root, members, tag), 'glibc = "2.17"')
    assert "passed: import demo on Python 3.10 with glibc 2.17" in capsys.readouterr().err

    members["demo/__init__.py"] += "ctypes.CDLL(None).getrandom"  # From glibc 2.25.
    with pytest.raises(WheelyardError, match="undefined symbol: getrandom"):
        smoke(make_wheel(project.root, members, tag), 'glibc = "2.17"')


def test_only_a_dependency_may_need_a_newer_glibc(smoke, project, publish, needs, capsys):
    source = "int gettid(void); int ask(void) { return gettid(); }"  # From glibc 2.30.
    library = HostCompiler(project.root, needs).library("libnew.so", source)
    publish("newer", members={"newer/__init__.py": opens("libnew.so"), "newer/libnew.so": library})
    members = {"demo/__init__.py": "import newer", "demo/libnew.so": library}
    smoke(make_wheel(project.root, members, metadata="Requires-Dist: newer\n"))
    log = capsys.readouterr().err
    assert "not shown to work on glibc 2.28: newer/libnew.so" in log
    assert "passed: loading demo/libnew.so" in log

    members["demo/__init__.py"] = opens("libnew.so")
    with pytest.raises(WheelyardError, match=r"with glibc 2\.28 failed"):
        smoke(make_wheel(project.root, members))
    smoke(make_wheel(project.root, members, "py3-none-manylinux_2_31_x86_64"))
    log = capsys.readouterr().err
    assert "no lock for glibc 2.31" in log
    assert "loading demo/libnew.so" not in log


def test_the_command_takes_a_wheel_from_anywhere_with_or_without_a_table(project, tmp_path):
    members = {"demo/__init__.py": "", "demo/native.py": "raise ImportError('broken')"}
    wheel = make_wheel(tmp_path, members, PURE, metadata="Requires-Python: <3.10\n")
    assert "passed: import demo on Python 3.9" in project.wheelyard("smoke", wheel)
    project.configure('[tool.wheelyard]\nimport = "demo.native"')
    assert "ImportError: broken" in project.wheelyard("smoke", wheel, status=1)
    assert not (project.root / "wheelhouse").exists()


def test_folders_may_have_any_character_in_their_names(context, tmp_path, publish, monkeypatch):
    odd = tmp_path / "issue#12 100%41 [a] ${HOME} ü"
    (odd / "temporary").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(odd / "temporary"))
    publish("listed")
    members = {
        "demo/__init__.py": "def main(): pass",
        "demo-1.0.dist-info/entry_points.txt": "[console_scripts]\ndemo = demo:main",
    }
    wheel = make_wheel(odd, members, PURE, metadata="Provides-Extra: test\n")
    (odd / "test.txt").write_text("listed")
    smoke = {"extras": "test", "requirements-files": "test.txt", "run": "python -c 'import listed'"}
    standalone.run(context, load.check(odd, {"smoke": smoke}), [wheel], ["3.10"], "")
