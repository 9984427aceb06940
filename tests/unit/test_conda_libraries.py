"""A library of `build.conda` that is too new for the tag is named with its package."""

import json

import pytest
from support.plain import PlainBuilder

from wheelyard._build import early_links
from wheelyard._config.tables.repair import Repair
from wheelyard._core.errors import UsageError
from wheelyard._toolchain.configured import CmakeTarget

OLD_TAG = "manylinux_2_28_x86_64"


@pytest.fixture
def prefix(tmp_path, context, needs):
    """A conda prefix, whose libtop needs libnew, which needs glibc 2.34."""
    needs("gcc")
    plain = PlainBuilder(tmp_path / "plain", context)
    plain.write("new.map", "GLIBC_2.34 { shiny; };")
    libm = plain.library("libm.so.6", "void shiny(void) {}", "-Wl,--version-script=new.map")
    new = plain.library("lib/libnew.so", "void shiny(void); void new(void) { shiny(); }", libm)
    plain.library("lib/libtop.so", "int top;", new)
    record = {"name": "new", "version": "2.0", "files": ["lib/libnew.so"]}
    plain.write("conda-meta/new-2.0-0.json", json.dumps(record))
    return plain.folder


def check(prefix, tag=OLD_TAG, **repair):
    target = CmakeTarget("core", "SHARED_LIBRARY", (), True, ("-ltop",), (prefix / "lib",), False)
    early_links.check_conda([target], prefix, tag, Repair(**repair))


def test_it_stops_the_build_unless_it_fits_the_tag_or_stays_out(prefix):
    with pytest.raises(UsageError) as raised:
        check(prefix)
    expected = "libnew.so (from build.conda's package new 2.0), for core: shiny@GLIBC_2.34"
    assert expected in raised.value.cause
    check(prefix, "manylinux_2_34_x86_64")
    check(prefix, exclude=("libnew.so",))
    check(prefix, provided_by={"top": ("libtop.so",)})
