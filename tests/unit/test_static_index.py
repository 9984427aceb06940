"""The static index in a folder, with its wheels beside it or in GitHub releases."""

import contextlib
import hashlib
import itertools
import json
import re
import types
import urllib.parse
from datetime import UTC, datetime, timedelta

import pytest
import uv
from support.project import run
from support.publisher import Publisher
from support.wheels import read

from wheelyard._core.errors import WheelyardError
from wheelyard._publish import github_release, static_files, static_upkeep, storage
from wheelyard._remote import network


def publisher_for(project, table="", name="folder:site"):
    return Publisher(project.package(table, pythons='["3.10", "3.11"]'), name)


def days_in(names):
    return sorted({int(day) for day in re.findall(r"dev202601(\d\d)", str(names))})


def listed(site, page="demo"):
    """Return the days on a page, having checked that each is whole and that each link holds."""
    if not (site / page / "index.html").exists():
        return []
    links = re.findall(r'href="(.*?)#sha256=(\w+)', (site / page / "index.html").read_text())
    for link, sha256 in links:
        file = site / page / urllib.parse.unquote(link)
        assert hashlib.sha256(file.read_bytes()).hexdigest() == sha256
    days = days_in(links)
    assert len(links) - len([link for link, _ in links if "dev" not in link]) == 2 * len(days)
    return days


def stored(site):
    return days_in([file.name for file in site.rglob("*.whl*")])


@pytest.fixture
def site(project):
    return project.root / "site"


@pytest.fixture
def on_github(github, monkeypatch):
    for name, value in github.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(network, "time", types.SimpleNamespace(sleep=lambda _: None))
    github.page_size = 100
    return github


def test_the_pages_have_hashes_metadata_and_pythons(project, site):
    publisher = publisher_for(project, 'variants = ["gpu"]\nversion-suffix = "+cu130"')
    wheelhouse, builds = publisher.publish()
    document = json.loads((site / "gpu/demo/index.json").read_text())
    entry = document["files"][0]
    wheel = site / "gpu/demo" / urllib.parse.unquote(entry["url"])
    metadata = read(wheel, "demo-1.0+cu130.dist-info/METADATA")
    assert entry["url"].endswith("demo-1.0%2Bcu130-cp310-none-any.whl")
    assert document["versions"] == ["1.0+cu130"]
    assert entry["hashes"] == {"sha256": builds[0][1].files[0].sha256}
    assert wheel.with_suffix(".whl.metadata").read_bytes() == metadata
    assert entry["core-metadata"] == {"sha256": hashlib.sha256(metadata).hexdigest()}
    page = (site / "gpu/demo/index.html").read_text()
    assert 'data-requires-python="&gt;=3.10,&lt;4"' in page
    assert f'data-core-metadata="sha256={entry["core-metadata"]["sha256"]}"' in page
    assert 'href="demo/"' in (site / "gpu/index.html").read_text()
    assert publisher.serves(wheelhouse, builds)


def test_nightlies_go_by_count_and_releases_stay(project, site):
    publisher = publisher_for(project, "publish.nightly-keep = 2")
    for day in (None, 1, 2, 3):
        publisher.publish(day)
    assert listed(site) == stored(site) == [2, 3]
    assert len(list(site.rglob("demo-1.0-*.whl"))) == 2
    assert [publisher.has_nightly(day) for day in (1, 3, 4)] == [False, True, False]


def test_nightlies_go_by_age_and_the_newest_stays(project, site):
    days_since_the_second = (datetime.now(UTC) - datetime(2026, 1, 2, tzinfo=UTC)).days
    publisher = publisher_for(project, f"publish.nightly-keep-days = {days_since_the_second - 3}")
    for day in (1, 2):
        publisher.publish(day)
    assert listed(site) == stored(site) == [2]
    for day in (10, 11):
        publisher.publish(day)
    assert listed(site) == stored(site) == [10, 11]


def interrupt(patch, position, action):
    """Have `action` happen just before a folder's change of that number."""
    counter = itertools.count()
    happened = []
    for method in ("write", "upload", "delete"):
        real = getattr(storage.Folder, method)

        def changed(*arguments, real=real):
            if next(counter) == position:
                happened.append(True)
                action()
            real(*arguments)

        patch.setattr(storage.Folder, method, changed)
    return happened


CHANGES = range(20)  # As many as one nightly makes when it pushes another out.


@pytest.mark.parametrize("position", CHANGES)
def test_a_kill_at_any_moment_leaves_a_sound_index(project, site, position):
    def die():
        raise KeyboardInterrupt

    publisher = publisher_for(project, "publish.nightly-keep = 1")
    publisher.publish(1)
    with pytest.MonkeyPatch.context() as patch:
        interrupt(patch, position, die)
        with pytest.raises(KeyboardInterrupt):
            publisher.publish(2)
    assert listed(site) in ([1], [2])
    assert not publisher.has_nightly(2) or listed(site) == [2]
    publisher.publish(3)
    assert listed(site) == stored(site) == [3]
    assert len(list(site.glob("wheelyard.records/*/*"))) == 1


@pytest.mark.parametrize("position", CHANGES)
@pytest.mark.parametrize(("first", "second"), [(3, 4), (4, 3)])
def test_two_publishers_at_once_lose_nothing(project, site, position, first, second):
    publisher = publisher_for(project, "publish.nightly-keep = 2")
    for day in (1, 2):
        publisher.publish(day)
    with pytest.MonkeyPatch.context() as patch:
        happened = interrupt(patch, position, lambda: publisher.publish(second))
        publisher.publish(first)
    assert happened
    assert listed(site) == stored(site) == [3, 4]


def test_what_a_killed_run_left_goes_after_a_day(project, site, monkeypatch):
    publisher = publisher_for(project)
    with pytest.MonkeyPatch.context() as patch:
        interrupt(patch, 3, lambda: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            publisher.publish(1)
    publisher.publish(2)
    assert stored(site) == [1, 2]
    monkeypatch.setattr(static_upkeep, "_ABANDONED_AFTER", static_upkeep.timedelta(0))
    publisher.publish(3)
    assert listed(site) == stored(site) == [2, 3]


def test_a_listed_name_never_gets_other_contents(project):
    publisher = publisher_for(project)
    built = publisher.publish()
    publisher.send(*built)
    with pytest.raises(WheelyardError, match="with other contents"):
        publisher.publish(code="changed = True")
    assert publisher.serves(*built)


@pytest.mark.parametrize("position", range(13))  # The changes of one release.
def test_of_two_builds_of_one_name_at_once_the_listed_one_stays(project, site, position):
    publisher = publisher_for(project)
    accepted = []

    def publish(code):
        with contextlib.suppress(WheelyardError):
            accepted.append(publisher.publish(code=code))

    with pytest.MonkeyPatch.context() as patch:
        happened = interrupt(patch, position, lambda: publish("quick = True"))
        publish("slow = True")
    assert happened
    (built,) = accepted
    assert publisher.serves(*built)
    assert not list(site.glob("wheelyard.records/claimed/*"))


@pytest.mark.parametrize(("hours", "status"), [(1, 0), (-1, 1)])
def test_uv_with_a_cooldown_goes_by_the_upload_time(project, file_server, hours, status):
    publisher_for(project, name=f"folder:{file_server.folder}").publish()
    cutoff = datetime.now(UTC) + timedelta(hours=hours)
    command = [uv.find_uv_bin(), "pip", "compile", "-n", "--no-config", "--python-version", "3.10"]
    command += ["--index-url", file_server.url, "--exclude-newer", cutoff.isoformat()]
    output = run(*command, project.write("wanted", "demo"), status=status)
    assert ("demo==1.0" in output) == (status == 0)


def test_a_page_that_someone_else_wrote_is_left_alone(project, site):
    publisher = publisher_for(project)
    project.write("site/index.html", "Our home page")
    with pytest.raises(WheelyardError, match=r"index\.html is a page that wheelyard did not"):
        publisher.publish()
    assert [file.read_text() for file in site.iterdir()] == ["Our home page"]


def test_a_dry_run_writes_nothing(project, site, capsys):
    publisher = publisher_for(project)
    publisher.send(*publisher.build(), dry_run=True)
    assert capsys.readouterr().out.count("would put") == 2
    assert not site.exists()


def test_projects_share_an_index_and_keep_their_own_nightlies(project, site):
    publisher_for(project, 'name = "other"').publish(1)
    publisher = publisher_for(project, "publish.nightly-keep = 1")
    for day in (2, 3):
        publisher.publish(day)
    assert (listed(site, "other"), listed(site)) == ([1], [3])


@pytest.mark.parametrize(("text", "clue"), [("{", "is damaged"), ('{"format": 2}', "upgrade")])
def test_a_record_that_cannot_be_read_stops_the_run(project, site, text, clue):
    project.write("site/wheelyard.records/listed/a.json", text)
    with pytest.raises(WheelyardError, match=clue):
        publisher_for(project).publish()


IN_RELEASES = "publish.static.release-assets = true\n"


def test_old_assets_go_before_githubs_limit(project, site, on_github, monkeypatch):
    on_github.most_assets = 12
    for module in (github_release, static_files):
        monkeypatch.setattr(module, "CAPACITY", 10)
    publisher = publisher_for(project, IN_RELEASES + 'publish.nightly-tag = "dev/wheels"')
    for day in (1, 2, 3):
        built = publisher.publish(day)
    assert days_in(list(on_github.files("dev/wheels"))) == [2, 3]
    assert days_in(on_github.files("dev/wheels")["SHA256SUMS"]) == [2, 3]
    assert days_in((site / "demo/index.html").read_text()) == [2, 3]
    assert stored(site) == []
    assert publisher.serves(*built)


def test_a_nightlys_assets_stay_while_any_index_links_to_them(project, site, on_github):
    first = publisher_for(project, IN_RELEASES + "publish.nightly-keep = 1")
    second = Publisher(project, "folder:mirror")
    built = first.publish(1)
    second.send(*built)
    Publisher(project, "github").publish(2)
    assert first.serves(*built)
    first.publish(3)
    assert days_in((site / "demo/index.html").read_text()) == [3]
    assert second.serves(*built)
    second.publish(3)
    assert 1 not in days_in(list(on_github.files("nightly")))


def test_pages_that_github_does_not_serve_fail_the_run(project, on_github):
    on_github.has_pages = False
    publisher = publisher_for(project, name="github-pages")
    built = publisher.build()
    with pytest.raises(WheelyardError, match="starting a build of the site"):
        publisher.send(*built)
    on_github.has_pages = True
    publisher.send(*built)
    assert on_github.site_builds == 1


def test_a_nightly_whose_assets_are_gone_leaves_the_pages(project, site, on_github):
    publisher = publisher_for(project, IN_RELEASES)
    publisher.publish(1)
    del on_github.assets[min(on_github.assets)]
    publisher.publish(2)
    assert days_in((site / "demo/index.html").read_text()) == [2]
    assert days_in(list(on_github.files("nightly"))) == [2]
