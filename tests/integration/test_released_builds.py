"""Today's code goes on from what 2593305 left: its wheelhouse, its nightlies and its builds."""

import json
import shutil

import pytest
from support import released
from support.project import Project
from support.released import NIGHTLIES, SECOND, TAGS

RELEASE = [f"relic-1.0-{TAGS}.whl", f"relic_libs-1.0-{TAGS}.whl"]


@pytest.fixture
def checkout(tmp_path):
    return released.split_project(tmp_path / "relic")


def test_its_split_wheelhouse_is_published_unchanged(checkout, tmp_path):
    wheelhouse = SECOND / "wheelhouses/split"
    released.restore_wheelhouse(checkout, wheelhouse)
    checkout.call("publish", f"folder:{tmp_path / 'site'}")
    published = {file.name: file.read_bytes() for file in tmp_path.glob("site/**/*.whl")}
    assert published == {name: (wheelhouse / name).read_bytes() for name in RELEASE}


def test_its_split_nightly_is_promoted_once_its_record_shows_a_clean_build(checkout, tmp_path):
    site = shutil.copytree(SECOND / "static-index", tmp_path / "site")
    output = checkout.call("promote", "--from", f"folder:{site}", NIGHTLIES[1], status=1)
    assert f"took relic-{NIGHTLIES[1]}-{TAGS}.whl" in output
    assert "does not record that it was built from committed work" in output
    assert checkout.wheels == []

    shutil.rmtree(checkout.root / "wheelhouse")
    released.restore_wheelhouse(checkout, SECOND / "wheelhouses/nightly")
    output = checkout.call("promote", "--from", f"folder:{site}", NIGHTLIES[1])
    assert "passed: python -m relic" in output
    assert [wheel.name for wheel in checkout.wheels] == RELEASE


def keys_in(document, prefix=""):
    """Yield the dotted name of each key. What a cache key is made from is no promise."""
    if isinstance(document, list):
        for item in document:
            yield from keys_in(item, prefix)
    elif isinstance(document, dict) and not prefix.endswith("inputs."):
        for name, value in document.items():
            yield prefix + name
            yield from keys_in(value, f"{prefix}{name}.")


@pytest.mark.parametrize(("command", "status"), [("plan", 0), ("audit", 1), ("repair", 0)])
def test_json_output_has_every_key_that_it_had(checkout, tmp_path, command, status):
    (raw,) = SECOND.glob("cache/store/raw-wheel/*/*.whl")
    arguments = {"plan": [], "audit": [raw], "repair": [raw, "-w", tmp_path]}[command]
    project = checkout if command == "plan" else Project(tmp_path / "no project")
    output = project.call(command, "--json", *arguments, status=status)
    printed, _ = json.JSONDecoder().raw_decode(output, output.index("{\n"))
    before = json.loads((SECOND / f"{command}.json").read_text())
    assert set(keys_in(before)) <= set(keys_in(printed))
