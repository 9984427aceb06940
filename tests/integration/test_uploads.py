"""A set of four wheels, real twine, and an index that goes wrong."""

import os
import pty
import shutil
import subprocess
import sys
import types
from datetime import timedelta

import pytest
import uv
from support.project import Project, logs_in, run
from support.publisher import Publisher
from support.warehouse import JOB_TOKEN

from wheelyard._cli import cli
from wheelyard._remote import network

SETUP = """
import sys, setuptools
setuptools.setup(options={"bdist_wheel": {"python_tag": f"cp3{sys.version_info[1]}"}})
"""


@pytest.fixture(scope="module")
def gated(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("four") / "project")
    project.package(pythons='["3.10", "3.11", "3.12", "3.13"]').write("setup.py", SETUP)
    project.commit()
    project.nox("-s", "wheels", "gather")
    assert len(project.wheels) == 4
    return project


@pytest.fixture
def four(gated, tmp_path):
    return Project(shutil.copytree(gated.root, tmp_path / "copy"))


def contents(files):
    return {file.name: file.read_bytes() for file in files}


@pytest.mark.parametrize(
    ("fault", "position"),
    [
        (429, 0),
        (503, 1),
        ("dropped", 2),
        ("lost", 0),
        ("lost", 3),
        ("stale", 0),
        ("stale", 3),
        ("expired", 2),
    ],
)
def test_a_rerun_leaves_exactly_the_right_files(four, pypi, monkeypatch, fault, position):
    """The first run dies at its first pause. The second meets the fault again, and outlasts it."""
    monkeypatch.chdir(four.root)
    for name, value in pypi.job.items():
        monkeypatch.setenv(name, value)
    pypi.faults[four.wheels[position].name] = fault

    def publish(sleep):
        clock = types.SimpleNamespace(sleep=sleep)
        monkeypatch.setattr(network, "time", clock)
        pypi.times = 5 if fault == 503 else 1  # twine itself tries five times.
        return cli.run(["publish", "testpypi"])

    def die(_):
        raise KeyboardInterrupt

    assert publish(die) == (0 if fault == "lost" else 130)
    assert len(pypi.files()) == {"lost": 4, "stale": position + 1}.get(fault, position)
    assert publish(lambda _: pypi.hidden.clear()) == 0
    assert contents(pypi.files()) == contents(four.wheels)
    assert len(pypi.uploads) == 4


def test_pip_and_uv_install_what_was_published_and_no_secret_is_kept(four, pypi, tmp_path, cache):
    pypi.faults[four.wheels[1].name] = "expired"
    pypi.times = 1
    output = four.wheelyard("release", "testpypi", env=pypi.job)
    installers = {"pip": [sys.executable, "-m", "pip", "--isolated", "install"]}
    installers["uv"] = [uv.find_uv_bin(), "pip", "install", "--no-config", "--no-cache"]
    for name, command in installers.items():
        where = ["--index-url", f"{pypi.url}simple", "--target", tmp_path / name]
        run(
            *command,
            *where,
            "--python-version",
            "3.12",
            "--no-deps",
            "demo==1.0",
            env={"PIP_CONFIG_FILE": os.devnull},
        )
        assert "cp312" in (tmp_path / name / "demo-1.0.dist-info/WHEEL").read_text()
    texts = [output, *logs_in(cache), *four.records]
    parts = (JOB_TOKEN, "pypi-minted", "jwt-head.")
    assert not any(part in text for text in texts for part in parts)


def test_a_token_is_on_no_command_line_and_in_no_error(four, pypi, monkeypatch, capfd):
    started = []
    real = subprocess.Popen.__init__

    def noting(self, arguments, *rest, **options):
        started.append(" ".join(map(str, arguments)))
        real(self, arguments, *rest, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", noting)
    monkeypatch.chdir(four.root)
    url = pypi.url.replace("//", "//__token__:a-wrong-secret@")
    assert cli.run(["publish", url]) == 1
    assert any("twine" in command for command in started)
    assert not any("a-wrong-secret" in text for text in (*started, *capfd.readouterr()))


def test_a_lasting_fault_ends_at_the_time_limit(four, pypi):
    four.edit("pyproject.toml", "[tool.wheelyard]", "[tool.wheelyard]\npublish.patience = 3")
    pypi.faults[four.wheels[0].name] = 429
    pypi.times = 1000
    output = four.wheelyard("publish", "testpypi", env=pypi.env, status=1)
    assert "trying again in 1 s" in output
    assert pypi.files() == []


@pytest.mark.parametrize(
    ("fault", "clue"), [("sign-in", "with a sign-in page"), ("swallowed", "does not list it")]
)
def test_an_upload_that_is_not_listed_is_not_believed(four, pypi, fault, clue):
    configured("publish.patience = 1")(four, pypi)
    pypi.faults[four.wheels[0].name] = fault
    pypi.times = 1
    assert clue in four.wheelyard("publish", "testpypi", env=pypi.env, status=1)
    assert pypi.files() == []


def test_the_listing_and_the_upload_go_through_the_proxy_of_pip_conf(project, pypi, tmp_path):
    """The stand-in is the proxy too. Nothing else could reach a host of this name."""
    (tmp_path / "pip.conf").write_text(f"[global]\nproxy = {pypi.url}")
    env = {name: "" for name in os.environ if name.upper().endswith("_PROXY")}
    env |= pypi.env | {"TWINE_USERNAME": "__token__", "PIP_CONFIG_FILE": str(tmp_path / "pip.conf")}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in env.items():
            patch.setenv(name, value)
        publisher = Publisher(project.package(), "http://index.invalid/")
        assert publisher.serves(*publisher.publish(tags=["py3-none-any"]))


def configured(setting):
    return lambda four, _: four.edit("pyproject.toml", "pythons =", f"{setting}\npythons =")


def changed_byte(four, _):
    data = bytearray(four.wheels[3].read_bytes())
    data[100] ^= 1
    four.wheels[3].write_bytes(data)


def listed(pypi, name, size):
    entry = {"filename": name, "url": "gone", "hashes": {"sha256": "0" * 64}, "size": size}
    when = pypi.uploaded - timedelta(days=15)
    pypi.more.append(entry | {"upload-time": when.strftime("%Y-%m-%dT%H:%M:%SZ")})


@pytest.mark.parametrize(
    ("spoil", "clue"),
    [
        (lambda four, _: four.wheels[2].unlink(), "is gone"),
        (
            lambda four, _: four.edit("pyproject.toml", '"3.13"', '"3.13", "3.14"'),
            "no wheel for Python 3.14",
        ),
        (configured('platforms = ["linux-x86_64", "macos-arm64"]'), "no wheels for macos-arm64"),
        (changed_byte, "has changed"),
        (lambda four, _: four.git("tag", "v1.1"), "version 1.0, and the tag is v1.1"),
        (configured("publish.file-limit = 100"), "it takes 100"),
        (lambda four, pypi: listed(pypi, four.wheels[3].name, 1), "with other contents"),
        (lambda _, pypi: listed(pypi, "demo-0.1.tar.gz", 10 << 30), "would pass its quota"),
        (lambda _, pypi: listed(pypi, "demo-1.0.tar.gz", 1), "older than 14 days"),
    ],
)
def test_nothing_is_uploaded_unless_everything_can_be(four, pypi, spoil, clue):
    spoil(four, pypi)
    assert clue in four.wheelyard("publish", "testpypi", env=pypi.env, status=1)
    assert pypi.files() == []


def test_a_dry_run_needs_no_credentials_and_an_upload_no_toolchain(four, pypi, empty_cache):
    output = four.wheelyard("publish", "testpypi", "--dry-run", env={"HOME": pypi.env["HOME"]})
    assert output.count("would upload") == 4
    assert pypi.files() == []
    four.wheelyard("publish", "testpypi", env=pypi.env)
    assert len(pypi.files()) == 4
    assert not (empty_cache / "store/toolchain").exists()


@pytest.mark.parametrize(("answer", "count"), [(b"n\n", 0), (b"y\n", 4)])
def test_pypi_asks_at_a_terminal(four, pypi, answer, count):
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    command = [sys.executable, "-m", "wheelyard", "publish", "pypi"]
    subprocess.run(command, cwd=four.root, env=os.environ | pypi.env, stdin=theirs, timeout=300)
    os.close(ours)
    os.close(theirs)
    assert len(pypi.files()) == count


def test_a_refused_identity_is_reported_before_any_work(four, pypi):
    pypi.trusts = False
    output = four.wheelyard("publish", "pypi", env=pypi.job, status=1)
    assert "invalid-publisher: no such publisher" in output
    assert "==>" not in output


def test_credentials_can_come_from_a_keyring(four, pypi, tmp_path):
    (tmp_path / "ring.py").write_text(
        "import keyring.backends.null as null\n"
        "class Ring(null.Keyring):\n"
        f"  def get_password(self, *_): return {pypi.env.pop('TWINE_PASSWORD')!r}\n"
    )
    env = pypi.env | {"PYTHONPATH": str(tmp_path), "PYTHON_KEYRING_BACKEND": "ring.Ring"}
    four.wheelyard("publish", "testpypi", env=env)
    assert len(pypi.files()) == 4


def test_attestations_travel_with_their_files(four, pypi, tmp_path):
    """Signing needs Sigstore's live service, so a module stands in for pypi-attestations."""
    (tmp_path / "pypi_attestations.py").write_text(
        "import json, sys\n"
        "assert sys.argv[1] == 'sign'\n"
        "json.dump({'of': sys.argv[2]}, open(sys.argv[2] + '.publish.attestation', 'w'))\n"
    )
    configured("publish.attestations = true")(four, pypi)
    four.wheelyard("publish", "testpypi", env=pypi.job | {"PYTHONPATH": str(tmp_path)})
    assert len(pypi.forms) == 4
    assert all(name in form["attestations"].get_payload() for name, form in pypi.forms.items())


def test_a_listing_can_be_configured(four, index, pypi):
    configured(f'publish.listings."{index.url}" = "{pypi.url}simple"')(four, pypi)
    listed(pypi, four.wheels[0].name, 1)
    env = {"TWINE_USERNAME": "__token__", "TWINE_PASSWORD": index.token}
    assert "with other contents" in four.wheelyard("publish", index.url, env=env, status=1)


def test_a_plain_index_that_lists_a_file_late_is_waited_for(four, index, pypi, monkeypatch):
    """pypiserver answers 409 to a name that it has, whatever the bytes."""
    shutil.copy(four.wheels[0], index.folder)
    pypi.hidden.add(four.wheels[0].name)
    configured(f'publish.listings."{index.url}" = "{pypi.url}simple"')(four, pypi)
    monkeypatch.chdir(four.root)
    monkeypatch.setenv("TWINE_USERNAME", "__token__")
    monkeypatch.setenv("TWINE_PASSWORD", index.token)
    monkeypatch.setattr(network, "time", types.SimpleNamespace(sleep=lambda _: pypi.hidden.clear()))
    assert cli.run(["publish", index.url]) == 0
    assert not pypi.hidden
    assert contents(index.files()) == contents(four.wheels)
