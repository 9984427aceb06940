"""Taking a published version back, under the version of a release."""

import dataclasses
import json
import operator

import pytest
from support.publisher import Publisher, commit_of, nightly_version
from support.wheels import make_wheel, read

from wheelyard._build.versions import with_suffix
from wheelyard._config import load
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._publish.promote import Promotion, release_version
from wheelyard._publish.relabel import relabel
from wheelyard._release.build_origin import Origin
from wheelyard._release.wheelhouse import Wheelhouse
from wheelyard._wheel.unpacked import UnpackedWheel

NIGHTLY = nightly_version(1)


@pytest.fixture
def publisher(project):
    return Publisher(project.package(pythons='["3.10", "3.11"]'), "folder:site")


@pytest.fixture
def promote(publisher, context):
    def run(old=NIGHTLY, ignored=()):
        config = load.load(context.root)
        new = release_version(old, None)
        name_of = operator.attrgetter("distribution")
        promotion = Promotion(
            context, config, publisher.name, old, new, ignored, with_suffix, name_of
        )
        (build,) = promotion.run(Wheelhouse(context.root / "wheelhouse"), publisher.targets(None))
        return build

    return run


def test_a_nightly_gets_the_releases_version_and_keeps_its_commit(publisher, promote, project):
    publisher.publish(1)
    build = promote()
    assert [(wheel.file, wheel.pythons) for wheel in build.files] == [
        ("demo-1.0-cp310-none-any.whl", ["3.10"]),
        ("demo-1.0-cp311-none-any.whl", ["3.11"]),
    ]
    assert b"Version: 1.0\n" in read(project.wheels[0], "demo-1.0.dist-info/METADATA")
    assert build.origin.commit == commit_of(1)


def test_a_version_that_stays_keeps_every_byte(publisher, promote, index):
    for tag in ("cp310-none-any", "cp311-none-any"):
        make_wheel(index.folder, {"demo/__init__.py": ""}, tag)
    publisher.name = index.url
    promote("1.0")
    promoted = [wheel.read_bytes() for wheel in publisher.project.wheels]
    assert promoted == [file.read_bytes() for file in index.files()]


def test_an_older_nightly_on_github_finds_its_commit_in_git(
    publisher, promote, github, monkeypatch
):
    for name, value in github.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-01-01T00:00:00 +0000")
    commit = publisher.project.commit()
    github.page_size = 100
    publisher.name = "github"
    for day in (1, 2):
        publisher.publish(day)
    assert promote().origin.commit == commit
    github.assets[min(github.assets)]["data"] += b"\0"
    with pytest.raises(WheelyardError, match="with SHA-256"):
        promote()


@pytest.mark.parametrize(
    ("clean", "clue"), [(False, "built from uncommitted work"), (None, "does not record")]
)
def test_a_nightly_that_is_not_known_to_be_clean_is_refused(publisher, promote, clean, clue):
    publisher.publish(1, clean=clean)
    with pytest.raises(WheelyardError, match=clue):
        promote()
    assert publisher.project.wheels == []


@pytest.mark.parametrize("uncommitted", [False, True])
def test_the_wheelhouse_of_an_older_nightly_says_whether_it_is_clean(
    publisher, promote, project, uncommitted
):
    built, ((_, build),) = publisher.publish(1, clean=None)
    build = dataclasses.replace(build, origin=Origin(commit_of(1), uncommitted=uncommitted))
    folders = {wheel.file: built.folder for wheel in build.files}
    Wheelhouse(project.root / "wheelhouse").add(build, folders)
    if uncommitted:
        with pytest.raises(WheelyardError, match="built from uncommitted work"):
            promote()
    else:
        assert promote().version == "1.0"


def test_another_projects_nightly_of_the_same_version_is_not_taken(publisher, promote, project):
    project.package('name = "other"', pythons='["3.10", "3.11"]')
    publisher.publish(1)
    project.package(pythons='["3.10", "3.11"]')
    with pytest.raises(WheelyardError, match="It has no wheel"):
        promote()


def test_a_file_that_has_changed_is_refused(publisher, promote, project):
    publisher.publish(1)
    next(project.root.rglob("site/**/*cp311*.whl")).write_bytes(b"other")
    with pytest.raises(WheelyardError, match="with SHA-256"):
        promote()
    assert project.wheels == []


def test_a_nightly_with_fewer_pythons_than_a_release_is_refused(publisher, promote):
    publisher.publish(1, tags=["cp310-none-any"])
    with pytest.raises(WheelyardError, match=r"no wheel for linux-x86_64 and Python 3\.11"):
        promote()


def test_a_package_that_still_reports_the_old_version_is_refused(publisher, promote, project):
    publisher.publish(1, code=f"__version__ = '{NIGHTLY.replace('.dev', '.0-dev')}'")
    with pytest.raises(WheelyardError, match=r"(?s)would still report.*demo/__init__\.py"):
        promote()
    assert project.wheels == []
    assert promote(ignored=["demo/__init__.*"]).version == "1.0"


def test_a_pin_of_a_sibling_at_the_old_version_is_refused(tmp_path):
    wheel = make_wheel(tmp_path, {}, version="2.0rc1", metadata="Requires-Dist: libs==2.0rc1\n")
    with pytest.raises(WheelyardError, match="METADATA"):
        relabel(UnpackedWheel.unpack(wheel, tmp_path / "unpacked"), None, "2.0", ())


def test_the_sbom_describes_the_new_wheel(tmp_path):
    old = f"{NIGHTLY}+cpu"
    sbom = {"name": "demo_nightly", "version": old, "file": "demo_nightly.libs/libz.so"}
    sbom["purl"] = f"pkg:pypi/demo-nightly@{old.replace('+', '%2B')}"
    members = {f"demo_nightly-{old}.dist-info/sboms/a.json": json.dumps(sbom)}
    wheel = make_wheel(tmp_path, members, name="demo_nightly", version=old)
    unpacked = UnpackedWheel.unpack(wheel, tmp_path / "unpacked")
    relabel(unpacked, "demo", "1.0+cpu", ())
    changes = {"name": "demo", "version": "1.0+cpu", "purl": "pkg:pypi/demo@1.0%2Bcpu"}
    assert json.loads((unpacked.dist_info / "sboms/a.json").read_text()) == sbom | changes


def test_only_a_pre_release_gets_another_version():
    assert release_version("1.0rc1.dev5", None) == release_version("1.0rc1", None) == "1.0rc1"
    assert release_version("1.0rc1", "1.0") == "1.0"
    with pytest.raises(UsageError, match="final version"):
        release_version("1.0", "1.1")
