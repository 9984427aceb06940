import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest
import uv
from support import servers
from support.foreign import Mac, Windows
from support.github import github as github_server
from support.native import NativeBuilder
from support.project import DATA, REPOSITORY, Project, copy_checkout, run
from support.warehouse import warehouse
from support.wine import Wine

from wheelyard._core.context import open_context
from wheelyard._core.files import remove_tree
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv

_SLOWEST = {
    "test_bindings",
    "test_container",
    "test_guides",
    "test_other_targets",
    "test_uploads",
    "test_windows_builds",
    "test_workflow",
}
_SHARED = "TESTS_SHARED_FOLDER"
_AMBIENT = (
    "WHEELYARD_",
    "TWINE_",
    "NOX_",
    "ACTIONS_",
    "GITHUB_",
    "GH_",
    "DISTCC_",
    "SCCACHE_",
    "SOURCE_DATE_EPOCH",
    "PYTHONDONTWRITEBYTECODE",  # With it, each of the tests' commands compiles wheelyard anew.
)


def pytest_configure(config):
    """Make one folder for all of xdist's workers, which inherit the variable."""
    if not hasattr(config, "workerinput"):
        os.environ[_SHARED] = tempfile.mkdtemp(prefix="wheelyard-tests-")
        Path(os.environ[_SHARED]).chmod(0o711)  # distcc's server gives up root.
        config.add_cleanup(lambda: remove_tree(Path(os.environ[_SHARED])))


def pytest_collection_modifyitems(items):
    """Start with the slowest files, so that the workers end together."""
    items.sort(key=lambda item: item.path.stem not in _SLOWEST)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI must not skip: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """One cache for all tests, with a space in its path. WHEELYARD_TEST_CACHE keeps it."""
    kept = os.environ.get("WHEELYARD_TEST_CACHE")
    folder = Path(kept or os.environ[_SHARED], *["the cache"] * (not kept))
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_AMBIENT)]:
            patch.delenv(name)
        patch.setenv("WHEELYARD_CACHE", str(folder))
        patch.setenv("WHEELYARD_CONTAINER", "never")
        patch.setenv("UV_PYTHON_DOWNLOADS", "never")  # Or --python-version would fetch a Python.
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "Test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
        # A shell ignores SIGINT for a background job, and the tests' children would inherit that.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        yield folder


@pytest.fixture
def project(tmp_path):
    """An empty project folder, with a space in its name."""
    return Project(tmp_path / "my project")


@pytest.fixture
def context(project):
    with open_context(project.root) as opened:
        yield opened


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WHEELYARD_CACHE", str(tmp_path / "empty cache"))
    yield tmp_path / "empty cache"
    remove_tree(tmp_path / "empty cache")


@pytest.fixture
def index(tmp_path):
    with servers.token_index(tmp_path / "index") as served:
        yield served


@pytest.fixture
def pypi(index, tmp_path):
    """A stand-in for PyPI. With `env`, the names pypi and testpypi both lead to it."""
    with warehouse(index) as served:
        sections = (f"[{name}]\nrepository = {served.url}\n" for name in ("pypi", "testpypi"))
        (tmp_path / ".pypirc").write_text("".join(sections))
        served.job["HOME"] = str(tmp_path)
        served.env = {"HOME": str(tmp_path), "TWINE_PASSWORD": index.token}
        yield served


@pytest.fixture
def github():
    with github_server() as served:
        yield served


@pytest.fixture
def file_server(tmp_path):
    with servers.file_server(tmp_path / "served") as served:
        yield served


@pytest.fixture(scope="session")
def minijit(tmp_path_factory):
    """A copy of this repository after one real release, and what that release printed."""
    checkout = copy_checkout(REPOSITORY, tmp_path_factory.mktemp("release") / "a checkout")
    checkout.released = checkout.nox("-s", "release")
    return checkout


@pytest.fixture(scope="session")
def own_checkout(tmp_path_factory):
    return copy_checkout(REPOSITORY, tmp_path_factory.mktemp("own") / "wheelyard")


@pytest.fixture(scope="session")
def own_wheel(own_checkout):
    """wheelyard's own wheel."""
    folder = own_checkout.root.with_name("dist")
    run(uv.find_uv_bin(), "build", "--wheel", "--out-dir", folder, cwd=own_checkout.root)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def needs():
    def check(program):
        found = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")
        return found or pytest.skip(f"{program} is not installed")

    return check


@pytest.fixture(scope="session")
def locked_program(cache):
    """Install a program from conda-forge, by its lock in tests/data/env."""
    with open_context(DATA) as context:
        yield lambda name: LockedEnv(context, EnvSpec(name, "", "linux-64")).prefix / "bin" / name


@pytest.fixture
def without_twine(monkeypatch):
    """Leave `twine check` out of audits in this process. It takes longer than all other rules."""
    monkeypatch.setattr("wheelyard._audit.metadata.ask_twine", lambda *_: "")


@pytest.fixture
def mac(tmp_path, needs):
    return Mac(tmp_path / "mac", needs)


@pytest.fixture
def windows(tmp_path, needs):
    return Windows(tmp_path / "windows", needs)


@pytest.fixture(scope="session")
def wine(tmp_path_factory, own_wheel, needs):
    folder = tmp_path_factory.mktemp("wine")
    with open_context(REPOSITORY) as context:
        started = Wine(context, folder, own_wheel, needs)
        yield started
    started.stop()
    remove_tree(folder)


@pytest.fixture
def builder(context, project):
    return NativeBuilder(context, project)
