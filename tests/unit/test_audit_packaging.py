"""The rules for the archive, the metadata and the release as a whole."""

import io
import struct
import types
import zipfile

import pytest
from support.audit import broken_rules, findings, found
from support.wheels import make_wheel

from wheelyard._wheel import archive

pytestmark = pytest.mark.usefixtures("without_twine")

INFO = "demo-1.0.dist-info"
PURE = "py3-none-any"


@pytest.mark.parametrize(
    ("options", "rule"),
    [
        ({"tag": "py3-none-linux_x86_64"}, "platform-tag"),
        ({"tag": "py3-none-macosx_14_2_arm64"}, "platform-tag"),
        ({"version": "1.0+cu130"}, "local-version"),
        ({"name": "Demo"}, "agreement"),
        ({"metadata": "Requires-Dist: a @ https://example.invalid/a.whl\n"}, "pypi-metadata"),
        ({"metadata": "Classifier: Private :: Do Not Upload\n"}, "pypi-metadata"),
        ({"metadata": "License: MIT\nLicense-Expression: MIT\n"}, "pypi-metadata"),
        ({"metadata": f"Summary: {'x' * 513}\n"}, "pypi-metadata"),
        ({"metadata": f"Project-URL: {'x' * 33}, https://example.invalid\n"}, "pypi-metadata"),
        ({"modes": {"demo/a": 0o120777}}, "symbolic-link"),
    ],
)
def test_a_wrong_name_or_field(tmp_path, options, rule):
    wheel = make_wheel(tmp_path, {"demo/a": "x"}, **{"tag": PURE, **options})
    assert broken_rules(wheel) == {rule}


@pytest.mark.parametrize(
    ("member", "text", "rule"),
    [
        ("METADATA", "Metadata-Version: 2.1\nName: other\nVersion: 1.0\n", "agreement"),
        ("METADATA", "Metadata-Version: 2.1\nName: demo\nVersion: 1.1\n", "agreement"),
        (
            "METADATA",
            "Metadata-Version: 2.4\nName: demo\nVersion: 1.0\nLicense-File: A\n",
            "licence-file",
        ),
        ("WHEEL", f"Wheel-Version: 2.0\nTag: {PURE}\n", "agreement"),
        ("entry_points.txt", "no section", "entry-points"),
        ("entry_points.txt", "[console_scripts]\na b = demo:main", "entry-points"),
        ("entry_points.txt", "[console_scripts]\na = demo", "entry-points"),
    ],
)
def test_a_wrong_file_in_dist_info(tmp_path, member, text, rule):
    wheel = make_wheel(tmp_path, {f"{INFO}/{member}": text}, PURE)
    assert broken_rules(wheel) == {rule}


def rewritten(wheel, *, streamed=False, **changes):
    buffer = io.BytesIO()
    sink = types.SimpleNamespace(write=buffer.write, flush=buffer.flush) if streamed else buffer
    with zipfile.ZipFile(wheel) as old, zipfile.ZipFile(sink, "w") as new:
        for member in old.infolist():
            data = old.read(member)
            for name, value in changes.items():
                setattr(member, name, value)
            new.writestr(member, data)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("change", "clue"),
    [
        (lambda w: rewritten(w, streamed=True), "data descriptors"),
        (lambda w: rewritten(w, comment=b"hello"), "a comment"),
        (lambda w: rewritten(w, extra=struct.pack("<HH", 1, 0) * 2), "a repeated ZIP64"),
        (lambda w: rewritten(w, compress_type=zipfile.ZIP_BZIP2), "other than deflate"),
        (lambda w: b"#!prefix\n" + w.read_bytes(), "bytes before"),
        (lambda w: w.read_bytes() + b"trailer", "bytes after"),
        (lambda w: w.read_bytes()[:22] + b"\x07" + w.read_bytes()[23:], "sizes that differ"),
        (lambda w: w.read_bytes()[:30] + b"X" + w.read_bytes()[31:], "differ"),
    ],
)
def test_a_zip_form_that_pypi_refuses(tmp_path, change, clue):
    wheel = make_wheel(tmp_path, {}, PURE)
    assert findings(wheel) == []
    wheel.write_bytes(change(wheel))
    errors = [finding for finding in findings(wheel) if finding["severity"] == "error"]
    (message,) = {error["message"] for error in errors if clue in error["message"]}
    if "wheelyard repack" in message:
        archive.repack(wheel, tmp_path / "repacked" / wheel.name, None)
        assert findings(tmp_path / "repacked" / wheel.name) == []


def test_a_large_member_with_a_wrong_crc_and_one_that_is_too_compressible(tmp_path):
    wheel = make_wheel(tmp_path, {"demo/zeros": bytes(70 << 20)}, PURE)
    (finding,) = findings(wheel)
    assert (finding["rule"], finding["severity"]) == ("zip-form", "error")
    assert "mostly padding, such as demo/zeros" in finding["message"]
    with zipfile.ZipFile(wheel) as zipped:
        crc = struct.pack("<I", zipped.getinfo("demo/zeros").CRC)
    wheel.write_bytes(wheel.read_bytes().replace(crc, b"four"))
    assert found(wheel) == {("malformed", "demo/zeros")}


@pytest.mark.parametrize(
    ("options", "clue"),
    [
        ({"metadata": "Requires-Dist: NumPy >= 2\n"}, None),
        ({"metadata": "Requires-Dist: numpy>=2\n", "version": "1.0.post1"}, "1.0.post1"),
        ({"metadata": "Requires-Dist: numpy>=1\n"}, "Requires-Dist differs"),
        ({"metadata": "Requires-Dist: numpy>=2\nRequires-Python: >=3.12\n"}, "Requires-Python"),
    ],
)
def test_several_wheels_are_one_release(tmp_path, options, clue):
    first = make_wheel(tmp_path, {}, "py3-none-win_amd64", metadata="Requires-Dist: numpy>=2\n")
    listed = findings(first, make_wheel(tmp_path, {}, **options))
    if clue is None:
        assert listed == []
    else:
        (finding,) = listed
        assert finding["rule"] == "release-set"
        assert clue in finding["message"]
