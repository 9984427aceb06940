"""Real servers: devpi, an S3-compatible bucket, and git behind GitHub Pages."""

import hashlib
import itertools
import json
import os
import re
import types
from concurrent.futures import ThreadPoolExecutor

import boto3
import pytest
import requests
from support import indexes
from support.github import TOKEN
from support.project import run
from support.publisher import Publisher, install, nightly_version

from wheelyard._compare import contents
from wheelyard._core.errors import WheelyardError
from wheelyard._remote import network


def publisher_for(project, table="", name="github-pages"):
    return Publisher(project.package(table, pythons='["3.10", "3.11"]'), name)


def days_in(names):
    return sorted({int(day) for day in re.findall(r"dev202601(\d\d)", str(names))})


def test_devpi_is_checked_before_an_upload_and_after_it(project, tmp_path):
    """Left to itself, this index would replace the released file."""
    with indexes.devpi(tmp_path) as url:
        (tmp_path / ".pypirc").write_text(
            f"[distutils]\nindex-servers = work\n[work]\nrepository = {url}\n"
            f"username = root\npassword = {indexes.PASSWORD}\n"
        )
        env = {"HOME": str(tmp_path)}
        output = project.package().committed().wheelyard("release", "work", env=env)
        assert "work serves demo-1.0-py3-none-any.whl unchanged" in output
        assert indexes.PASSWORD not in output
        released = hashlib.sha256(project.wheel.read_bytes()).hexdigest()
        output = project.package().committed().wheelyard("release", "work", env=env, status=1)
        assert "with other contents" in output
        assert released in requests.get(f"{url}+simple/demo/", timeout=60).text


@pytest.fixture(scope="module")
def endpoint(locked_program, tmp_path_factory):
    with indexes.s3(locked_program("weed"), tmp_path_factory.mktemp("s3")) as url:
        yield url


@pytest.fixture
def bucket(endpoint, monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in (indexes.S3_KEYS | {"AWS_EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(name, value)
    client = boto3.Session().client("s3", endpoint_url=endpoint)
    name = hashlib.sha256(bytes(tmp_path)).hexdigest()[:12]
    client.create_bucket(Bucket=name)
    return types.SimpleNamespace(
        name=f"s3://{name}/whl",
        url=f"{endpoint}/{name}/whl",
        table=f'publish.static.endpoint = "{endpoint}"\n',
        keys=lambda: [entry["Key"] for entry in client.list_objects_v2(Bucket=name)["Contents"]],
    )


def test_pip_and_uv_install_from_a_bucket(project, bucket, tmp_path):
    table = 'variants = ["gpu"]\nversion-suffix = "+cu130"\npublish.nightly-keep = 3'
    publisher = publisher_for(project, bucket.table + table, bucket.name)
    publisher.publish(1)
    with ThreadPoolExecutor() as pool:
        built = list(pool.map(publisher.publish, (2, 3, 4)))
    assert all(publisher.serves(*nightly) for nightly in built)
    assert days_in(bucket.keys()) == [2, 3, 4]
    page = requests.get(f"{bucket.url}/gpu/demo/index.json", timeout=60)
    assert page.headers["Content-Type"] == "application/vnd.pypi.simple.v1+json"
    assert days_in(page.text) == [2, 3, 4]
    with indexes.website(bucket.url) as url:
        assert install(f"{url}gpu/", tmp_path) == ["DAY = 4\nVARIANT = 'gpu'\n"] * 2


def test_a_wheel_is_read_where_it_lies_in_a_bucket(project, bucket):
    publisher = publisher_for(project, bucket.table, bucket.name)
    publisher.publish(tags=["py3-none-any"], code=f"# {os.urandom(100_000).hex()}")

    def read(destination):
        (wheel,) = destination.files_of(publisher.targets(None)[0], "demo")
        return contents.read(wheel)

    assert publisher.using(read).packages == {"demo"}


def test_a_page_can_be_stored_under_its_folders_name(project, bucket):
    """SeaweedFS keeps the type of such an object, and unlike Amazon S3 does not serve its bytes."""
    table = bucket.table + "publish.static.folder-pages = true"
    publisher_for(project, table, bucket.name).publish(tags=["py3-none-any"])
    page = requests.get(f"{bucket.url}/demo/", timeout=60)
    assert page.headers["Content-Type"].startswith("text/html")


def test_a_wrong_key_for_a_bucket_is_reported_before_any_work(project, bucket):
    env = {"AWS_SECRET_ACCESS_KEY": "not-the-right-secret"}
    output = (
        project.package(bucket.table)
        .committed()
        .wheelyard("release", bucket.name, env=env, status=1)
    )
    assert "SignatureDoesNotMatch" in output
    assert project.wheels == []


@pytest.fixture
def on_github(github, monkeypatch):
    for name, value in github.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(network, "time", types.SimpleNamespace(sleep=lambda _: None))
    github.page_size = 100
    return github


def on_branch(github, path):
    return run("git", "show", f"gh-pages:{path}", cwd=github.repository())


def test_github_pages_links_to_assets_and_leaves_the_site_alone(project, on_github, capfd):
    publisher = publisher_for(project, 'version-suffix = "+cpu"', "github-pages")
    project.write("docs/index.html", "Our manual")
    project.commit()
    project.git("push", on_github.repository(), "main:gh-pages")
    publisher.publish(1)
    entry = json.loads(on_branch(on_github, "simple/demo/index.json"))["files"][0]
    for suffix, hashes in (("", "hashes"), (".metadata", "core-metadata")):
        served = requests.get(entry["url"] + suffix, timeout=30).content
        assert hashlib.sha256(served).hexdigest() == entry[hashes]["sha256"]
    assert nightly_version(1) in entry["url"]
    assert on_branch(on_github, "docs/index.html") == "Our manual"
    assert on_github.site_builds == 1
    assert TOKEN not in "".join(capfd.readouterr())


@pytest.mark.parametrize("push", [0, 1])
def test_a_push_that_loses_a_race_is_made_again(project, on_github, push):
    publisher = publisher_for(project, name="github-pages")
    pushes = itertools.count()

    def before(method, _):
        if method == "PUSH" and next(pushes) == push:
            publisher.publish(2)

    on_github.before = before
    publisher.publish(1)
    assert days_in(on_branch(on_github, "simple/demo/index.html")) == [1, 2]
    assert days_in(list(on_github.files("nightly"))) == [1, 2]


def test_a_token_that_cannot_push_uploads_nothing(project, on_github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "a-token-that-only-reads")
    with pytest.raises(WheelyardError, match=r"(?s)pushing the pages.*contents: write"):
        publisher_for(project, name="github-pages").publish(1)
    assert on_github.assets == {}
