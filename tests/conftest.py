import os
import shutil
import signal
from pathlib import Path

import pytest
from support import servers
from support.foreign import Mac, Windows
from support.native import Bench
from support.project import REPOSITORY, Project, copy_checkout

from wheelyard._core.files import remove_tree
from wheelyard._core.yard import open_yard

_AMBIENT = ("WHEELYARD_", "TWINE_", "NOX_", "ACTIONS_", "DISTCC_", "SOURCE_DATE_EPOCH")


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
    folder = Path(kept) if kept else tmp_path_factory.mktemp("session") / "the cache"
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_AMBIENT)]:
            patch.delenv(name)
        patch.setenv("WHEELYARD_CACHE", str(folder))
        patch.setenv("WHEELYARD_CONTAINER", "never")
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "Test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
        # A shell ignores SIGINT for a background job, and the tests' children would inherit that.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        yield folder
    if not kept:
        remove_tree(folder)


@pytest.fixture
def project(tmp_path):
    """An empty project folder, with a space in its name."""
    return Project(tmp_path / "my project")


@pytest.fixture
def yard(project):
    with open_yard(project.root) as opened:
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
def needs():
    def check(program):
        found = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")
        return found or pytest.skip(f"{program} is not installed")

    return check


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


@pytest.fixture
def bench(yard, project):
    return Bench(yard, project)
