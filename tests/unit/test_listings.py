"""Finding an index's listing, and what is refused before the first byte."""

import http.server
import io
import tarfile
import types

import pytest
from support.publisher import Publisher, artifact_of
from support.servers import serving
from support.warehouse import Handler
from twine.utils import DEFAULT_REPOSITORY, TEST_REPOSITORY

from wheelyard._config.tables.publish import Publish
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._publish import destination, listing
from wheelyard._publish import index as indexes
from wheelyard._publish.index import Index

WHEEL = "demo-1.0-cp310-none-any.whl"
PAGE = f'<a href="/files/{WHEEL}#sha256=00">{WHEEL}</a>'.encode()
SIGN_IN = b'<a href="/help">Help</a><form><input type="password"></form>'


class Site(Handler):
    """Its pages are bytes, a status, or an address to redirect to."""

    def do_GET(self):  # noqa: N802
        self.server.logins.append(self.headers["Authorization"])
        page = self.server.pages.get(self.path, 404)
        if isinstance(page, str):
            self.reply(302, Location=page)
        else:
            self.reply(page) if isinstance(page, int) else self.reply(200, page)


def site():
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Site)
    server.pages = {}
    server.logins = []
    with serving(server) as url:
        yield types.SimpleNamespace(url=url, pages=server.pages, logins=server.logins)


ours = pytest.fixture(site, name="ours")
theirs = pytest.fixture(site, name="theirs")


def files_at(url):
    return listing.files_of(Index(url, url, "me", "sécret-€"), "demo")


@pytest.mark.parametrize(
    ("upload", "root"),
    [
        ("artifactory/api/pypi/local", "/artifactory/api/pypi/local/simple/"),
        ("repository/hosted/", "/repository/hosted/simple/"),
        ("api/v4/projects/7/packages/pypi", "/api/v4/projects/7/packages/pypi/simple/"),
        ("team/dev/", "/team/dev/+simple/"),
        ("_packaging/feed/pypi/upload/", "/_packaging/feed/pypi/simple/"),
        ("legacy/", "/simple/"),
    ],
)
def test_the_listing_is_found_where_each_server_keeps_it(ours, upload, root):
    assert files_at(ours.url + upload) is None
    ours.pages[root] = b"<html></html>"
    assert files_at(ours.url + upload) == {}
    ours.pages[f"{root}demo/"] = PAGE
    assert list(files_at(ours.url + upload)) == [WHEEL]


def test_a_listing_that_has_moved_is_followed_without_the_credentials(ours, theirs):
    ours.pages.update({path: theirs.url + path[1:] for path in ("/simple/", "/simple/demo/")})
    theirs.pages["/simple/demo/"] = PAGE
    assert list(files_at(ours.url)) == [WHEEL]
    assert all(ours.logins)
    assert theirs.logins == [None]


def test_a_fallback_to_another_index_is_not_taken_for_this_ones_files(ours, theirs):
    ours.pages.update({"/simple/": b"", "/simple/demo/": f"{theirs.url}simple/demo/"})
    assert files_at(ours.url) == {}
    assert theirs.logins == []


@pytest.mark.parametrize(("page", "clue"), [(SIGN_IN, "sign-in page"), (401, "answers 401")])
def test_a_listing_behind_a_sign_in_is_an_error(ours, page, clue):
    ours.pages.update({"/simple/": "/login", "/simple/demo/": "/login", "/login": page})
    with pytest.raises(WheelyardError, match=clue):
        files_at(ours.url)


@pytest.mark.parametrize("table", ["", 'publish.listings = {{ "{0}" = "{0}mistyped/" }}'])
def test_with_no_listing_nothing_is_uploaded_unless_the_check_is_off(project, ours, capsys, table):
    table = table.format(ours.url)
    publisher = Publisher(project.package(table), ours.url)
    with pytest.raises(WheelyardError, match="No listing of demo was found"):
        publisher.send(*publisher.build(), dry_run=True)
    project.package(f"{table}\npublish.require-listing = false")
    publisher.send(*publisher.build(), dry_run=True)
    assert "the checks are off" in capsys.readouterr().err


@pytest.mark.parametrize(
    "pages",
    [
        {"/simple/": "/login", "/simple/demo/": "/login", "/login": b"<p>Use the company's VPN."},
        dict.fromkeys(("/simple/", "/simple/demo/"), b'<a href="/sso">Continue</a>'),
    ],
    ids=["redirect", "one page for every address"],
)
def test_a_sign_in_page_with_no_form_is_no_empty_listing(ours, pages):
    ours.pages.update(pages)
    with pytest.raises(WheelyardError, match="sign-in page"):
        files_at(ours.url)


def test_a_project_that_the_credentials_cannot_see_is_not_taken_for_a_new_one(ours):
    ours.pages.update({"/simple/": b"", "/simple/demo/": 403})
    with pytest.raises(WheelyardError, match="answers 403"):
        files_at(ours.url)


def test_an_empty_page_does_not_hide_the_listing_that_has_the_files(ours):
    ours.pages.update({"/simple/demo/": b"", "/+simple/demo/": PAGE})
    assert list(files_at(ours.url)) == [WHEEL]


def test_a_section_of_pypirc_is_a_name(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(UsageError, match="not an index"):
        destination.check_name("work")
    (tmp_path / ".pypirc").write_text(
        "[distutils]\nindex-servers = work\n"
        "[work]\nrepository = https://work.invalid/\nusername = me\npassword = from-pypirc\n"
    )
    monkeypatch.setenv("TWINE_REPOSITORY_URL", "https://other.invalid/")
    settings = Publish(listings={"work": "https://list.invalid/"})
    found = indexes.find(destination.check_name("work"), settings, to_upload=True)
    assert found == Index(
        "work", "https://work.invalid/", "me", "from-pypirc", listing="https://list.invalid/"
    )


def test_the_public_indexes_are_twines_and_are_never_confused(monkeypatch):
    assert indexes.find("testpypi", Publish(), to_upload=False).url == TEST_REPOSITORY
    (root,) = indexes.find("pypi", Publish(), to_upload=False).listings()
    assert root == DEFAULT_REPOSITORY.replace("upload.", "").replace("legacy", "simple")
    assert indexes.is_public_host(root)
    assert indexes.pypi_listing() == root
    monkeypatch.setenv("TWINE_REPOSITORY_URL", DEFAULT_REPOSITORY)
    with pytest.raises(UsageError, match="pointed at the real PyPI"):
        indexes.find("testpypi", Publish(), to_upload=False)


def test_each_variant_goes_only_where_it_is_sent(project):
    project.package(
        """
        variants = ["cpu", "gpu"]
        publish.nightly-to = ["github-pages"]
        [[tool.wheelyard.override]]
        when = { variant = "gpu" }
        publish = { to = ["github"], nightly-to = ["github"] }
        """
    )

    def variants(name, day=None):
        targets = Publisher(project, name).targets(day)
        return [target.variant for target in destination.sent_to(name, targets)]

    assert variants("pypi") == variants("testpypi") == variants("github-pages", 1) == ["cpu"]
    assert variants("github") == variants("github", 1) == ["gpu"]
    assert variants("local") == ["cpu", "gpu"]


@pytest.mark.parametrize(
    ("stem", "more", "clue"),
    [
        ("Demo-1.0", "", r"named demo-1\.0\.tar\.gz"),
        ("demo-1.0", "License-File: LICENSE\n", "the licence file LICENSE"),
    ],
)
def test_an_sdist_that_pypi_would_refuse_stops_the_wheels_too(
    project, pypi, monkeypatch, stem, more, clue
):
    for name, value in pypi.env.items():
        monkeypatch.setenv(name, value)
    publisher = Publisher(project.package(), "testpypi")
    wheelhouse, builds = publisher.build()
    metadata = f"Metadata-Version: 2.4\nName: Demo\nVersion: 1.0\n{more}".encode()
    sdist = wheelhouse.folder / f"{stem}.tar.gz"
    with tarfile.open(sdist, "w:gz") as archive:
        member = tarfile.TarInfo(f"{stem}/PKG-INFO")
        member.size = len(metadata)
        archive.addfile(member, io.BytesIO(metadata))
    builds[0][1].files.append(artifact_of(sdist, "sdist"))
    with pytest.raises(WheelyardError, match=clue):
        publisher.send(wheelhouse, builds)
    assert pypi.files() == []


def test_a_trusted_publisher_uploads_nothing_until_every_name_exists(project, pypi, monkeypatch):
    for name, value in pypi.job.items():
        monkeypatch.setenv(name, value)
    override = '[[tool.wheelyard.override]]\nwhen.variant = "b"\nname = "demo-b"'
    publisher = Publisher(project.package(f'variants = ["a", "b"]\n{override}'), "testpypi")
    built = publisher.build(tags=["py3-none-any"])
    pypi.pending = "demo"
    with pytest.raises(WheelyardError, match="no project demo-b"):
        publisher.send(*built)
    assert pypi.files() == []
    pypi.pending = "demo-b"
    publisher.send(*built)
    assert len(pypi.files()) == 2


def test_a_run_by_hand_signs_nothing_in_the_name_of_another_commit(project, pypi, monkeypatch):
    by_hand = {"GITHUB_EVENT_NAME": "workflow_dispatch", "GITHUB_SHA": "0" * 40}
    for name, value in (pypi.job | by_hand).items():
        monkeypatch.setenv(name, value)
    publisher = Publisher(project.package("publish.attestations = true"), "testpypi")
    with pytest.raises(WheelyardError, match="would name another commit"):
        publisher.publish()
    assert pypi.files() == []
