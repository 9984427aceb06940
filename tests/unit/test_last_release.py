"""Reading a published release: from which index, and how little of it."""

import io
import random
import tarfile
import zipfile

import pytest
from support.publisher import Publisher
from support.ranges import ranged_index
from support.wheels import make_wheel

from wheelyard._compare import contents, last_release
from wheelyard._compare.last_release import PlatformFacts
from wheelyard._core.errors import WheelyardError
from wheelyard._remote.published import RangedFile

LARGE = random.Random(0).randbytes(1_000_000)
MEMBERS = {
    "demo/__init__.py": "",
    "demo/libdemo.so.1": LARGE,
    "demo.libs/libtbb-0a1b2c3d.so": "",
    "demo-1.0.data/scripts/demo-run": "#!python",
}
METADATA = """\
Home-page: UNKNOWN
Project-URL: Source, https://example.org/demo
Author-email: Ada <ada@example.org>
Requires-Python: >=3.12
"""


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    with ranged_index(tmp_path / "mirror") as served:
        monkeypatch.setenv("PIP_INDEX_URL", f"{served.url}simple")
        make_wheel(served.folder, MEMBERS, "cp310-abi3-manylinux2014_x86_64", metadata=METADATA)
        yield served


@pytest.mark.parametrize("json", [False, True])
def test_the_facts_are_those_of_the_release_that_pip_would_take(context, mirror, json):
    mirror.json = json
    make_wheel(mirror.folder, {}, version="2.0rc1")
    mirror.yanked.add(make_wheel(mirror.folder, {}, version="1.1").name)
    found = last_release.find(context, "Demo")
    assert (found.version, found.has_sdist, found.is_by_wheelyard) == ("1.0", False, False)
    assert found.urls == ["https://example.org/demo"]
    assert found.authors == ["Ada", "ada@example.org"]
    pythons = ["3.12", "3.13", "3.14"]
    facts = PlatformFacts(
        pythons, True, "glibc 2.17", ["demo"], ["demo-run"], ["demo/libdemo.so.1"]
    )
    assert found.platforms == {"linux-x86_64": facts}
    assert mirror.sent < len(LARGE) / 10


@pytest.mark.parametrize("ranges", ["ignored", "refused"])
def test_a_server_without_ranges_sends_the_file_once(context, mirror, ranges):
    mirror.ranges = ranges
    mirror.json = True
    assert last_release.find(context, "demo").platforms["linux-x86_64"].packages == ["demo"]
    assert len(LARGE) < mirror.sent < 2 * len(LARGE)


def test_only_a_missing_project_has_no_release(context, mirror):
    mirror.status = 404
    assert last_release.find(context, "demo") is None
    mirror.status = 403
    with pytest.raises(WheelyardError, match="403"):
        last_release.find(context, "demo")


@pytest.mark.parametrize(
    ("variable", "text"),
    [
        ("PIP_CONFIG_FILE", "[global]\nindex-url = {url}"),
        ("UV_CONFIG_FILE", "index-url = '{url}'"),
        (
            "UV_CONFIG_FILE",
            "index = [{{url = 'http://x.invalid'}}, {{url = '{url}', default = true}}]",
        ),
    ],
)
def test_the_mirror_may_be_named_in_a_file(context, mirror, tmp_path, monkeypatch, variable, text):
    monkeypatch.delenv("PIP_INDEX_URL")
    (tmp_path / "settings.toml").write_text(text.format(url=f"{mirror.url}simple"))
    monkeypatch.setenv(variable, str(tmp_path / "settings.toml"))
    assert last_release.find(context, "demo").version == "1.0"


def test_a_release_with_only_an_sdist_in_an_index_that_is_a_folder(context, tmp_path, monkeypatch):
    (tmp_path / "simple/demo").mkdir(parents=True)
    with tarfile.open(tmp_path / "simple/demo/demo-1.0.tar.gz", "w:gz") as archive:
        member = tarfile.TarInfo("demo-1.0/PKG-INFO")
        member.size = len(METADATA)
        archive.addfile(member, io.BytesIO(METADATA.encode()))
    monkeypatch.setenv("UV_DEFAULT_INDEX", (tmp_path / "simple").as_uri())
    found = last_release.find(context, "demo")
    assert (found.has_sdist, found.platforms) == (True, {})
    assert found.urls == ["https://example.org/demo"]


def test_an_old_zip_sdist_behind_a_page_in_a_folder(context, tmp_path, monkeypatch):
    (tmp_path / "simple/demo").mkdir(parents=True)
    (tmp_path / "simple/demo/index.html").write_text(
        '<a href="../../demo-1.0.zip">demo-1.0.zip</a>'
    )
    sdist = tmp_path / "demo-1.0.zip"
    with zipfile.ZipFile(sdist, "w") as archive:
        archive.writestr("demo-1.0/PKG-INFO", METADATA)
    monkeypatch.setenv("PIP_INDEX_URL", str(tmp_path / "simple"))
    assert last_release.find(context, "demo").requires_python == ">=3.12"
    sdist.write_text("<html>Sign in</html>")
    with pytest.raises(WheelyardError, match="not a sound sdist"):
        last_release.find(context, "demo")
    sdist.unlink()
    with pytest.raises(WheelyardError, match="Cannot read file:"):
        last_release.find(context, "demo")


def test_a_ranged_file_reads_as_the_file_does():
    chance = random.Random(1)
    file = RangedFile(len(LARGE), lambda start, end: LARGE[start:end])
    for _ in range(200):
        start, count = chance.randrange(len(LARGE) + 10), chance.randrange(100_000)
        file.seek(start)
        assert file.read(count) == LARGE[start : start + count]


@pytest.mark.parametrize("name", ["folder:site", "github", "github-pages"])
def test_each_destination_gives_back_what_it_was_sent(project, github, monkeypatch, name):
    for variable, value in github.env.items():
        monkeypatch.setenv(variable, value)
    publisher = Publisher(project.package(), name)
    publisher.publish(1, tags=["py3-none-any"])
    publisher.publish(tags=["py3-none-any"])

    def read(destination):
        files = destination.files_of(publisher.targets(1)[0], "Demo")
        wheels = [file for file in files if file.name.endswith(".whl")]
        return sorted(contents.read(wheel).metadata["Version"] for wheel in wheels)

    assert publisher.using(read) == ["1.0", "1.0.dev20260101000000"]
