"""The limits on archives, packing, a wheel's siblings, and the size report's page."""

import struct
import tracemalloc
import zipfile

import pytest
from packaging.requirements import Requirement
from support.wheels import make_wheel, read

from wheelyard._core.errors import UsageError
from wheelyard._wheel import archive, limits, requirements, sizes, treemap


def directory_of(count, stated, zip64):
    """Return an archive that is only a directory, whose end record states some count."""
    entry = struct.pack("<4s6H3L5H2L", b"PK\1\2", 20, 20, *[0] * 7, 1, *[0] * 6) + b"a"
    size = len(entry) * count
    end = b""
    if zip64:
        end += struct.pack("<4sQ2H2L4Q", b"PK\6\6", 44, 45, 45, 0, 0, stated, stated, size, 0)
        end += struct.pack("<4sLQL", b"PK\6\7", 0, size, 1)
    short_count = min(stated, 0xFFFF)
    short_size = 0xFFFFFFFF if zip64 else size
    end += struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, short_count, short_count, short_size, 0, 0)
    return entry * count + end


@pytest.mark.parametrize(
    ("stated", "zip64"), [(limits.MAX_MEMBERS + 1, True), (3, True), (3, False)]
)
def test_too_many_members_are_refused_before_the_directory_is_read(tmp_path, stated, zip64):
    wheel = tmp_path / "demo-1.0-py3-none-any.whl"
    wheel.write_bytes(directory_of(limits.MAX_MEMBERS + 1, stated, zip64))
    tracemalloc.start()
    try:
        with pytest.raises(archive.BadWheelError, match="over 500,000 members"):
            archive.metadata_of(wheel)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < wheel.stat().st_size / 4


def test_the_member_limit_is_inclusive(tmp_path):
    wheel = tmp_path / "demo-1.0-py3-none-any.whl"
    wheel.write_bytes(directory_of(limits.MAX_MEMBERS, limits.MAX_MEMBERS, zip64=True))
    with wheel.open("rb") as stream:
        assert limits.check_directory(stream) is None


@pytest.mark.parametrize(
    ("budget", "method"), [(None, zipfile.ZIP_STORED), (2000, zipfile.ZIP_DEFLATED)]
)
def test_level_zero_stores_unless_that_is_over_the_budget(tmp_path, budget, method):
    archive.unpack(make_wheel(tmp_path, {"demo/a": "x" * 9000}), tmp_path / "tree")
    wheel = tmp_path / "out.whl"
    archive.pack(tmp_path / "tree", "demo-1.0.dist-info", wheel, budget, level=0)
    with zipfile.ZipFile(wheel) as zipped:
        assert zipped.getinfo("demo/a").compress_type == method
    assert read(wheel, "demo/a") == b"x" * 9000


@pytest.mark.parametrize(
    ("dependencies", "bounds"),
    [
        (["Z3_Solver<5", "numpy<2"], ["<5"]),
        (["z3-solver<5; extra=='prove'"], ["<5"]),
        (["z3-solver<4; extra=='old'", "z3-solver>=5; extra=='new'"], ["<4"]),
        (["z3-solver>=5; extra=='new'", "z3-solver<6"], ["<6"]),
        (
            [
                "z3-solver<4; python_version<'3' and extra=='prove'",
                "z3-solver<5; python_version>='3' and extra=='prove'",
            ],
            ["<5"],
        ),
        (["numpy<2"], []),
    ],
)
def test_a_sibling_keeps_to_the_projects_own_bounds(dependencies, bounds):
    first, *rest = requirements.siblings(["z3-solver"], list(map(Requirement, dependencies)))
    assert first == "z3-solver"
    in_force = [r for r in map(Requirement, rest) if not r.marker or r.marker.evaluate()]
    assert [str(requirement.specifier) for requirement in in_force] == bounds


def test_the_size_page_replaces_only_an_earlier_one(tmp_path):
    wheel = make_wheel(tmp_path, {"demo/<b>": "x" * 9000})
    measured = [sizes.measure(wheel, tmp_path)]
    page = tmp_path / "sizes.html"
    treemap.write(page, [])
    treemap.write(page, measured)
    assert "demo/&lt;b&gt;" in page.read_text()

    own_page = tmp_path / "index.html"
    own_page.write_text('<!doctype html>\n<html lang="en">\n<title>Mine</title>')
    link = tmp_path / "link.html"
    link.symlink_to("missing")
    before = [file.read_bytes() for file in (wheel, own_page)]
    for destination in (wheel, own_page, link, tmp_path):
        with pytest.raises(UsageError, match="--html would replace"):
            treemap.write(destination, measured)
    assert [file.read_bytes() for file in (wheel, own_page)] == before
    assert link.is_symlink()
