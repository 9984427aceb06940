"""A build from before its commit was tagged is published if the tag would change nothing."""

import pytest
from support.github import github

from wheelyard._build import access
from wheelyard._pipeline import late_tag

STAMP = """
import pathlib, subprocess
said = subprocess.check_output(["git", "describe", "--tags", "--always"])
pathlib.Path("demo/stamp.txt").write_bytes(said)
"""


@pytest.fixture
def site(tmp_path):
    return f"folder:{tmp_path / 'site'}"


@pytest.fixture
def stamped(project):
    """A project whose wheel holds what `git describe` says."""
    project.plain().write("hook.py", STAMP)
    return project.committed()


def test_a_build_that_the_tag_does_not_change_is_published(project, site, tmp_path, monkeypatch):
    project.plain().committed().call("wheels")
    built = project.wheel.read_bytes()
    project.git("tag", "v1.0")
    with monkeypatch.context() as patched:
        patched.setattr(late_tag, "_can_be_built_here", lambda _: False)
        assert "this machine cannot build them" in project.call("publish", site, status=1)
    project.call("publish", site)
    assert [file.read_bytes() for file in tmp_path.glob("site/**/*.whl")] == [built]


def test_a_stale_stamp_is_refused_whatever_access_times_say(stamped, site, monkeypatch):
    monkeypatch.setattr(access, "any_was_read", lambda *_: False)
    stamped.call("wheels")
    built = stamped.wheel.read_bytes()
    stamped.git("tag", "v1.0")
    assert "a clean build on the tag gives other contents" in stamped.call(
        "publish", site, status=1
    )
    assert stamped.wheel.read_bytes() == built
    stamped.call("wheels")
    stamped.call("publish", site)


def test_a_destination_settles_only_its_own_files(stamped, site):
    stamped.call("wheels")
    stamped.call("publish", site)
    stamped.git("tag", "v1.0")
    stamped.call("publish", site)
    assert "gives other contents" in stamped.call("publish", f"{site}-2", status=1)


def test_the_files_whose_github_release_made_the_tag_go_everywhere(stamped, site, monkeypatch):
    with github() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        stamped.call("wheels")
        stamped.call("publish", "github")
        stamped.git("tag", "v1.0")  # As a fetch does.
        stamped.call("publish", site)
        # A job that is run again has only the files and their records.
        (stamped.root / "wheelhouse/.wheelyard/released.json").unlink()
        stamped.call("publish", "github")
        stamped.call("publish", f"{site}-2")
