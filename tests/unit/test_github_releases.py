"""Tags, old nightlies, and two publishers, against the stand-in for GitHub."""

import itertools
import re
import types

import pytest
from support.publisher import Publisher, commit_of

from wheelyard._publish import github_release
from wheelyard._util import network
from wheelyard._util.errors import WheelyardError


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


@pytest.mark.parametrize("position", range(15))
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
    assert github.tags == {"nightly": commit_of(2 if position < 14 else 1)}
