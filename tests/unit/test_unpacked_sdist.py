"""What came with an unpacked sdist is known from its archive, or from the record of `init`."""

import dataclasses
import os
import shutil
import tarfile
import time

import pytest
from support.project import Project

from wheelyard._config import load
from wheelyard._source import unpacked_sdist
from wheelyard._source.checkout import read_checkout
from wheelyard._source.sources import of_config

LAST_YEAR = time.time() - 365 * 24 * 3600
METADATA = "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n"


def at(project, context):
    return dataclasses.replace(context, root=project.root)


def uncommitted(project, context):
    return read_checkout(at(project, context), load.load(project.root)).uncommitted_inputs


def sources(project, context):
    return of_config(at(project, context), load.load(project.root))


def age(project):
    for path in project.root.rglob("*"):
        os.utime(path, (LAST_YEAR, LAST_YEAR))


@pytest.fixture
def sdist(project):
    """A project as `tar` leaves it: with no git, and with the times that the archive holds."""
    project.plain().write(".gitignore", "*.dat\n.env\n")
    project.write("demo/table.dat", ""), project.write("PKG-INFO", METADATA)
    age(project)
    return project


@pytest.fixture(params=["archive", "record"])
def known(request, sdist, context):
    if request.param == "record":
        unpacked_sdist.remember(context)
    else:
        (sdist.root.parent / "cut-short.tar.gz").write_bytes(b"\x1f\x8b\x08")
        with tarfile.open(sdist.root.parent / "download.tgz", "w:gz") as archive:
            archive.add(sdist.root, "demo-1.0")
    return sdist


def test_a_build_gets_the_ignored_files_that_came_with_it_and_no_others(known, context):
    for name in ("mine.dat", ".env", "noxfile.py"):
        known.write(name, "")
    known.append("pyproject.toml", 'build.env.A = "1"\n')  # As `init` does.
    got = sources(known, context).contents.keys()
    assert {"demo/table.dat", "mine.dat", ".env"} & got == {"demo/table.dat"}
    assert uncommitted(known, context) == []


def test_a_copy_with_new_times_is_unedited(known, context, tmp_path):
    copy = Project(shutil.copytree(known.root, tmp_path / "copy", copy_function=shutil.copy))
    assert uncommitted(copy, context) == []


def test_edits_count_whatever_their_times_and_after_another_init(known, context):
    known.write("demo/token.py", ""), known.write("demo/table.dat", "changed")
    known.edit("pyproject.toml", "1.0", "1.1")
    (known.root / "backend.py").unlink()
    age(known)
    unpacked_sdist.remember(context)
    expected = ["backend.py", "demo/table.dat", "demo/token.py", "pyproject.toml"]
    assert uncommitted(known, context) == expected


def test_an_sdist_with_no_list_is_not_published_until_init_has_run(sdist, context, tmp_path):
    output = sdist.call("release", f"folder:{tmp_path / 'site'}", status=1)
    assert "nothing says which files came with this sdist" in output
    sdist.call("init")
    assert uncommitted(sdist, context) == []


def test_the_record_leaves_out_a_file_that_is_newer_than_the_sdist(sdist, context):
    sdist.write("demo/token.py", "")
    (sdist.root / "PKG-INFO").chmod(0o644)  # It gets a new ctime, as in a `cp -a`.
    unpacked_sdist.remember(context)
    assert uncommitted(sdist, context) == ["demo/token.py"]


def test_the_record_follows_the_list_of_setuptools(sdist, context):
    names = ".gitignore backend.py pyproject.toml demo/__init__.py demo/table.dat demo/gone.py"
    names += " demo.egg-info/PKG-INFO demo.egg-info/SOURCES.txt"
    sdist.write("demo.egg-info/SOURCES.txt", names.replace(" ", "\n"))
    sdist.write("demo.egg-info/PKG-INFO", METADATA), sdist.write("demo/token.py", "")
    age(sdist)
    unpacked_sdist.remember(context)
    assert uncommitted(sdist, context) == ["demo/gone.py", "demo/token.py"]


def test_a_hidden_ignored_file_that_nothing_vouches_for_is_lacking(sdist, context):
    sdist.write(".env", "")
    age(sdist)
    unpacked_sdist.remember(context)
    found = sources(sdist, context)
    assert found.absent == [".env"]
    assert ".env" not in found.contents
