"""The shared cache on a real S3-compatible server, and on the stand-in for GitHub."""

import os
import types

import boto3
import pytest
from support import indexes

from wheelyard._core.context import open_context
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._llvm.shared_cache import SharedCache

INPUTS = {"commit": "a" * 40}


@pytest.fixture
def on_s3(locked_program, tmp_path_factory, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with indexes.s3(locked_program("weed"), tmp_path_factory.mktemp("s3")) as endpoint:
        monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
        client = boto3.Session(*indexes.S3_KEYS.values()).client("s3", endpoint_url=endpoint)
        client.create_bucket(Bucket="team")

        def damage():
            for entry in client.list_objects_v2(Bucket="team", Prefix="our/llvm/")["Contents"]:
                if entry["Key"].endswith(".tar.zst"):
                    client.put_object(Bucket="team", Key=entry["Key"], Body=b"damaged")

        yield types.SimpleNamespace(url="s3://team/our/llvm/", keys=indexes.S3_KEYS, damage=damage)


@pytest.fixture
def on_github(github, monkeypatch):
    monkeypatch.setenv("GITHUB_API_URL", github.env["GITHUB_API_URL"])
    monkeypatch.setenv("GITHUB_SERVER_URL", github.env["GITHUB_SERVER_URL"])

    def damage():
        for asset in github.assets.values():
            if asset["name"].endswith(".tar.zst"):
                asset["data"] = b"damaged"

    keys = {"WHEELYARD_SHARED_CACHE_TOKEN": github.env["GITHUB_TOKEN"]}
    return types.SimpleNamespace(url="github://me/demo/llvm-cache", keys=keys, damage=damage)


@pytest.mark.parametrize("fixture", ["on_s3", "on_github"])
def test_anyone_restores_what_a_user_with_keys_has_saved(request, tmp_path, capsys, fixture):
    server = request.getfixturevalue(fixture)

    def build(folder):
        (folder / "libLLVM.so").write_text("a library")

    def as_user(name, keys):
        """Restore, or else build, and then push. Return what was restored, and the warnings."""
        with pytest.MonkeyPatch.context() as patch:
            for variable, value in {"WHEELYARD_CACHE": str(tmp_path / name), **keys}.items():
                patch.setenv(variable, value)
            with open_context(tmp_path) as context:
                shared = SharedCache(context, server.url)
                entry = shared.restore("llvm", INPUTS)
                shared.save(entry or context.store.get("llvm", INPUTS, build))
        lines = capsys.readouterr().err.splitlines()
        restored = entry and (entry.path / "libLLVM.so").read_text()
        return restored, "".join(line for line in lines if "warning" in line)

    with pytest.raises(WheelyardError, match="Cannot save"):
        as_user("stranger", {})
    capsys.readouterr()
    assert as_user("first", server.keys) == (None, "")
    assert as_user("second", {}) == ("a library", "")

    server.damage()
    restored, warnings = as_user("third", server.keys)
    assert restored is None
    assert "does not match its hash" in warnings
    assert as_user("fourth", {}) == ("a library", "")


@pytest.mark.parametrize("location", ["ftp://host/llvm", "github://me/demo", "s3://"])
def test_a_location_of_no_known_kind_is_refused(context, location):
    with pytest.raises(UsageError, match="github://OWNER/NAME/TAG"):
        SharedCache(context, location)
