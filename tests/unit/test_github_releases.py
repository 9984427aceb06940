"""Tags, old nightlies, and two publishers, against the stand-in for GitHub."""

import dataclasses
import itertools
import re
import types

import pytest
from support.github import Api
from support.publisher import Publisher, commit_of, nightly_version

from wheelyard._core.errors import WheelyardError
from wheelyard._publish import github_notes, github_release
from wheelyard._release.build_origin import Promoted
from wheelyard._remote import github as client
from wheelyard._remote import network


@pytest.fixture
def publisher(project, github, monkeypatch):
    for name, value in github.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(network, "time", types.SimpleNamespace(sleep=lambda _: None))
    github.page_size = 100
    return Publisher(project.package(pythons='["3.10", "3.11"]'), "github")


def days_in(text):
    return [int(day) for day in re.findall(r"dev202601(\d\d)", str(text))]


@pytest.mark.parametrize("annotated", [False, True])
def test_a_tag_whose_workflows_are_not_the_default_branchs_is_released(
    publisher, github, annotated
):
    github.annotated = annotated
    github.tags["v1.0"] = commit_of(0)
    github.other_workflows.add(commit_of(0))
    assert publisher.serves(*publisher.publish())


def test_a_tag_at_another_commit_is_refused(publisher, github):
    github.tags["v1.0"] = commit_of(9)
    with pytest.raises(WheelyardError, match="of another commit"):
        publisher.publish()
    assert github.releases == {}


def test_a_nightly_is_published_where_its_tag_cannot_move(publisher, github, capsys):
    publisher.publish(1)
    github.other_workflows.add(commit_of(2))
    publisher.publish(2)
    assert "stays at an older commit" in capsys.readouterr().err
    assert publisher.has_nightly(2)


def test_old_nightlies_go_before_the_limit_of_assets(publisher, github, monkeypatch):
    github.most_assets = 7
    monkeypatch.setattr(github_release, "CAPACITY", 5)
    for day in (1, 2, 3):
        publisher.publish(day)
    assert days_in(list(github.files("nightly"))) == [2, 2, 3, 3]


def test_projects_share_a_release_and_keep_their_own_nightlies(publisher, project, github):
    project.package('name = "demo-runtime"', pythons='["3.10", "3.11"]')
    publisher.publish(1)
    project.package("publish.nightly-keep = 1", pythons='["3.10", "3.11"]')
    assert not publisher.has_nightly(1)
    for day in (2, 3):
        publisher.publish(day)
    assert days_in(sorted(github.files("nightly"))) == [3, 3, 1, 1]
    assert publisher.has_nightly(3)
    (release,) = github.releases.values()
    assert github_notes.stamp_of(release, "demo-runtime").commit == commit_of(1)


def test_a_stamp_that_names_no_project_is_still_read(publisher, github):
    publisher.publish(1)
    (release,) = github.releases.values()
    release["body"] = f"<!-- wheelyard commit: {commit_of(1)} version: {nightly_version(1)} -->"
    assert publisher.has_nightly(1)


@pytest.mark.parametrize("day", [None, 1])
def test_an_asset_is_never_replaced(publisher, github, day):
    built = publisher.publish(day)
    changes = github.changes
    with pytest.raises(WheelyardError, match="with other contents"):
        publisher.publish(day, code="changed = True")
    assert github.changes == changes
    assert publisher.serves(*built)


def test_an_asset_that_arrives_after_the_check_is_not_replaced(publisher, github):
    quicker = []

    def before(method, name):
        if name:
            github.before = lambda *_: None
            quicker.append(publisher.publish(code="quick = True"))

    github.before = before
    with pytest.raises(WheelyardError, match="with other contents"):
        publisher.publish()
    assert publisher.serves(*quicker[0])


@pytest.mark.parametrize(
    ("fault", "seconds"),
    [
        ((403, "You have exceeded a secondary rate limit", {}), 60),
        ((429, "Too many requests", {"Retry_After": "90"}), 90),
        ((403, "", {"X_RateLimit_Remaining": "0", "X_RateLimit_Reset": "1300"}), 300),
    ],
)
def test_a_rate_limit_is_waited_out(publisher, github, monkeypatch, fault, seconds):
    pauses = []
    clock = types.SimpleNamespace(sleep=pauses.append, time=lambda: 1000)
    monkeypatch.setattr(client, "time", clock)
    github.before = lambda *_: None if pauses else fault
    assert publisher.serves(*publisher.publish())
    assert pauses == [seconds]
    github.before = lambda *_: fault
    with pytest.raises(WheelyardError, match="rate limit stopped"):
        publisher.publish()


@pytest.mark.parametrize("reading", ["whole", "in part"])
def test_a_rate_limit_on_an_assets_bytes_is_waited_out(publisher, github, monkeypatch, reading):
    built = publisher.publish()
    pauses = []
    monkeypatch.setattr(client, "time", types.SimpleNamespace(sleep=pauses.append))
    monkeypatch.setattr(network, "time", client.time)
    answer = Api.answer

    def limited(request, parts, body):
        if parts[:2] == ["releases", "assets"] and not pauses:
            return request.reply(429, {"message": "Too many requests"}, Retry_After="60")
        return answer(request, parts, body)

    def first_bytes(destination):
        with destination.files_of(publisher.targets(None)[0], "demo")[0].open() as file:
            return file.read(2)

    monkeypatch.setattr(Api, "answer", limited)
    assert publisher.serves(*built) if reading == "whole" else publisher.using(first_bytes) == b"PK"
    assert pauses == [60]


def add_release(github, tag, **fields):
    number = next(github.numbers)
    url = f"{github.url}uploads/me/demo/releases/{number}/assets{{?name,label}}"
    github.releases[number] = {"id": number, "tag_name": tag, "draft": False, "upload_url": url}
    github.releases[number] |= fields
    github.tags[tag] = commit_of(0)


@pytest.mark.parametrize(
    ("tag", "fields", "expected"),
    [
        ("v1.0", {"prerelease": True}, (True, "false")),
        ("v1.0", {"prerelease": False}, (False, "true")),
        ("v0.9", {}, (False, "true")),
        ("v1.10", {}, (False, "false")),
        ("v2.0", {"prerelease": True}, (False, "true")),
        ("v2.0", {"draft": True}, (False, "true")),
        ("runtime-v2.0", {}, (False, "true")),
    ],
)
def test_a_pre_release_stays_one_and_a_backport_is_not_the_latest(
    publisher, github, tag, fields, expected
):
    add_release(github, tag, **fields)
    publisher.publish()
    (release,) = (found for found in github.releases.values() if found["tag_name"] == "v1.0")
    assert (release["prerelease"], release["make_latest"]) == expected


def test_an_immutable_release_is_refused_before_any_upload(publisher, github):
    add_release(github, "v1.0", immutable=True)
    with pytest.raises(WheelyardError, match="is immutable"):
        publisher.publish()
    assert github.changes == 0


VARIANTS = """variants = ["cpu", "gpu"]
publish.to = ["github"]
[[tool.wheelyard.override]]
when.variant = "gpu"
version-suffix = "+gpu"
"""


@pytest.mark.parametrize("is_admin", [False, True])
@pytest.mark.parametrize(
    ("table", "day", "expected"),
    [
        ("", 1, "the next nightly"),
        (VARIANTS, None, "the wheels of the variant gpu"),
    ],
)
def test_no_release_is_made_immutable_while_it_lacks_files(
    publisher, github, is_admin, table, day, expected
):
    github.immutable = True
    github.is_admin = is_admin
    if not is_admin:
        add_release(github, "v0.9", immutable=True)
    publisher.project.package(table)
    wheelhouse, builds = publisher.build(day)
    with pytest.raises(WheelyardError, match=f"could not take {expected}"):
        publisher.send(wheelhouse, builds[:1])
    assert github.changes == 0


def test_a_whole_release_may_become_immutable(publisher, github):
    github.immutable = github.is_admin = True
    publisher.project.package(VARIANTS)
    assert publisher.serves(*publisher.publish())


BOTH = 'publish.to = ["github", "folder:site"]\npublish.static.release-assets = true'


@pytest.mark.parametrize("names", list(itertools.permutations(["github", "folder:site"])))
def test_github_and_an_index_share_a_first_immutable_release_in_any_order(publisher, github, names):
    github.immutable = True  # With no earlier release, a workflow's token cannot know.
    publisher.project.package(BOTH)
    built = publisher.build()
    for publisher.name in names:
        assert publisher.serves(*publisher.send(*built))
    assert "demo-1.0-cp310-none-any.whl.metadata" in github.files("v1.0")


def test_a_release_that_becomes_immutable_during_an_upload_is_whole(publisher, github):
    github.immutable = True
    publisher.project.package(BOTH)
    built = publisher.build()

    def before(_, name):
        if name:
            github.before = lambda *_: None
            Publisher(publisher.project, "folder:site").send(*built)

    github.before = before
    assert publisher.serves(*publisher.send(*built))


def plan_the_tag(project, status=0):
    """Run the workflow's first job. Return what it says, with its outputs."""
    project.edit("pyproject.toml", '["setuptools"]', "[]")  # So that no index is asked.
    project.committed().git("tag", "v1.0")
    outputs = project.root.parent / "outputs"
    outputs.touch()
    said = project.wheelyard("plan", "github", "--outputs", outputs, status=status)
    return said + outputs.read_text()


@pytest.mark.parametrize("promoted", [None, Promoted("github-pages", "1.0.dev1")])
def test_the_tag_of_promoted_files_needs_no_build(publisher, github, promoted):
    github.immutable = True
    publisher.project.package('publish.github.repository = "me/demo"')
    wheelhouse, [(target, build)] = publisher.build()
    origin = dataclasses.replace(build.origin, promoted=promoted)
    publisher.send(wheelhouse, [(target, dataclasses.replace(build, origin=origin))])
    needed = "false" if promoted else "true"
    assert f"needed={needed}" in plan_the_tag(publisher.project)


@pytest.mark.parametrize(
    ("table", "released", "status", "expected"),
    [
        ('publish.to = ["pypi", "github"]', "v1.0", 1, "v1.0 is immutable"),
        ('publish.to = ["pypi"]', "v1.0", 0, "needed=true"),
        (VARIANTS + 'publish.to = ["github-pages"]', "v0.9", 1, "the wheels of the variant"),
    ],
)
def test_the_plan_finds_an_immutable_release_before_any_build(
    publisher, github, table, released, status, expected
):
    add_release(github, released, immutable=True)
    assert expected in plan_the_tag(publisher.project.package(table), status)


@pytest.mark.parametrize("position", range(17))
def test_two_publishers_at_once_lose_nothing(publisher, github, position):
    """The newer nightly is published whole, between two of the older one's requests."""
    requests = itertools.count()

    def before(*_):
        if next(requests) == position:
            publisher.publish(2)

    github.before = before
    publisher.publish(1)
    files = github.files("nightly")
    assert days_in(files.pop("SHA256SUMS")) == days_in(sorted(files)) == [1, 1, 2, 2]
    assert len(github.releases) == 1
    # GitHub has no conditional write, so just before its last request the older one wins the tag.
    assert github.tags == {"nightly": commit_of(2 if position < 16 else 1)}
