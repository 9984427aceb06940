"""What `publish` and `verify` do when a destination, or a built file, is not as it should be."""

import dataclasses
import email
import http.server
import json
import types

import pytest
from support.publisher import Publisher, artifact_of
from support.servers import serving
from support.warehouse import Handler

from wheelyard._core.errors import WheelyardError
from wheelyard._publish import github_release, sdist
from wheelyard._remote import network

ONE_TAG = ["py3-none-any"]
WHEEL = "demo-1.0-py3-none-any.whl"


class PlainIndex(Handler):
    """Has no front page and lists no hashes. With `server.lists` off, it lists nothing at all."""

    def do_POST(self):  # noqa: N802
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        for part in email.message_from_bytes(head + self.body()).get_payload():
            if part.get_filename():
                self.server.uploads.append(part.get_payload(decode=True))
        self.reply(200)

    def do_GET(self):  # noqa: N802
        is_listed = self.server.lists and self.server.uploads
        if is_listed and self.path == "/simple/demo/":
            self.reply(200, f'<a href="/{WHEEL}">{WHEEL}</a>'.encode())
        elif is_listed and self.path == f"/{WHEEL}":
            self.reply(200, self.server.uploads[-1])
        else:
            self.reply(404)


@pytest.fixture
def plain(project, monkeypatch):
    monkeypatch.setenv("TWINE_USERNAME", "me")
    monkeypatch.setenv("TWINE_PASSWORD", "a-password-of-mine")
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), PlainIndex)
    server.uploads = []
    server.lists = True
    with serving(server) as url:
        server.publisher = Publisher(project.package("publish.require-listing = false"), url)
        yield server


@pytest.fixture
def on_github(project, github, monkeypatch):
    for name, value in github.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(network, "time", types.SimpleNamespace(sleep=lambda _: None))
    return Publisher(project.package(), "github")


def test_an_index_that_lists_no_hashes_is_judged_by_its_bytes(plain, capsys):
    built = plain.publisher.publish(tags=ONE_TAG)
    assert "no listing confirms" not in capsys.readouterr().err
    plain.publisher.send(*built)
    with pytest.raises(WheelyardError, match="with other contents"):
        plain.publisher.publish(tags=ONE_TAG, code="changed = True")
    assert len(plain.uploads) == 1


def test_an_upload_that_no_listing_confirms_is_named(plain, capsys):
    plain.lists = False
    plain.publisher.publish(tags=ONE_TAG)
    assert "no listing confirms" in capsys.readouterr().err
    assert len(plain.uploads) == 1


def test_a_file_that_changed_after_its_gates_is_not_uploaded(plain):
    wheelhouse, builds = plain.publisher.build(tags=ONE_TAG)
    with (wheelhouse.folder / WHEEL).open("ab") as wheel:
        wheel.write(b"\0")
    with pytest.raises(WheelyardError, match="changed after the gates"):
        plain.publisher.send(wheelhouse, builds)
    assert plain.uploads == []


def test_a_damaged_sdist_is_named(tmp_path):
    (tmp_path / "demo-1.0.tar.gz").write_text("no archive")
    with pytest.raises(WheelyardError, match="not an sdist"):
        list(sdist.refusals(tmp_path / "demo-1.0.tar.gz"))


def test_a_static_index_that_lacks_a_file_fails_to_verify_until_it_is_published(project):
    publisher = Publisher(project.package(), "folder:site")
    built = publisher.build(tags=ONE_TAG)
    with pytest.raises(WheelyardError, match="does not list"):
        publisher.serves(*built)
    publisher.send(*built)
    next(project.root.glob(f"site/**/{WHEEL}")).unlink()
    with pytest.raises(WheelyardError, match="and lacks it"):
        publisher.serves(*built)
    assert publisher.serves(*publisher.send(*built))


def test_a_static_index_of_a_later_format_is_left_alone(project):
    publisher = Publisher(project.package(), "folder:site")
    publisher.publish(1)
    (record,) = project.root.glob("site/wheelyard.records/listed/*")
    record.write_text(json.dumps({"format": 2}))
    before = sorted(project.root.rglob("*"))
    with pytest.raises(WheelyardError, match="has format 2"):
        publisher.publish(2)
    assert sorted(project.root.rglob("*")) == before


def test_a_dry_run_changes_nothing_on_github(on_github, github, capsys):
    built = on_github.build(tags=ONE_TAG)
    on_github.send(*built, dry_run=True)
    assert f"would put {WHEEL} in v1.0" in capsys.readouterr().out
    assert github.changes == 0
    with pytest.raises(WheelyardError, match="does not list"):
        on_github.serves(*built)


@pytest.mark.parametrize(
    ("limit", "expected"), [("CAPACITY", "1,000 assets"), ("_FILE_LIMIT", "too large for GitHub")]
)
def test_githubs_limits_are_met_before_any_upload(on_github, github, monkeypatch, limit, expected):
    monkeypatch.setattr(github_release, limit, 1)
    with pytest.raises(WheelyardError, match=expected):
        on_github.publish()
    assert github.changes == 0


def test_a_build_of_no_commit_gets_no_release(on_github, github):
    wheelhouse, [(target, build)] = on_github.build()
    origin = dataclasses.replace(build.origin, commit=None)
    with pytest.raises(WheelyardError, match="needs a commit"):
        on_github.send(wheelhouse, [(target, dataclasses.replace(build, origin=origin))])
    assert github.changes == 0


def test_a_file_that_github_renames_leaves_the_release_a_draft(on_github, github):
    wheelhouse, builds = on_github.build(tags=ONE_TAG)
    archive = wheelhouse.folder / "demo-1!0.tar.gz"
    archive.write_text("tools")
    builds[0][1].files.append(artifact_of(archive, "sdist"))
    with pytest.raises(WheelyardError, match="GitHub renamed"):
        on_github.send(wheelhouse, builds)
    assert github.files("v1.0") == {}
