"""What a bucket answers to readers without credentials, as Amazon S3 documents it."""

import http.server
import urllib.parse

import pytest
import uv
from support import indexes
from support.project import run
from support.publisher import Publisher
from support.servers import serving
from support.warehouse import Handler
from support.wheels import make_wheel

from wheelyard._core.errors import WheelyardError


class Bucket(Handler):
    """The server's `allowed` says what anyone may do. The owner may do everything."""

    protocol_version = "HTTP/1.1"  # Or each upload waits a second for its `100 Continue`.

    def reply(self, *arguments, **headers):
        super().reply(*arguments, **headers, Connection="close")

    def route(self):
        address = urllib.parse.urlsplit(self.path)
        key = urllib.parse.unquote(address.path).removeprefix("/wheels/")
        objects = self.server.objects
        allowed = ("get", "list") if "Authorization" in self.headers else self.server.allowed
        if self.command == "PUT":
            objects[key] = (self.body(), self.headers["Content-Type"] or "binary/octet-stream")
            self.reply(200)
        elif self.command == "DELETE":
            objects.pop(key, None)
            self.reply(204)
        elif "list-type" in address.query:
            prefix = dict(urllib.parse.parse_qsl(address.query))["prefix"]
            keys = [key for key in objects if key.startswith(prefix)]
            entries = "".join(f"<Contents><Key>{key}</Key></Contents>" for key in keys)
            self.reply(200, f"<ListBucketResult>{entries}</ListBucketResult>".encode())
        elif key in objects and "get" in allowed:
            self.reply(200, objects[key][0], Content_Type=objects[key][1])
        else:  # Only a reader who may list learns that a key is missing.
            self.reply(404 if "list" in allowed else 403)

    do_GET = do_HEAD = do_PUT = do_DELETE = route  # noqa: N815


@pytest.fixture
def bucket(project, monkeypatch):
    for name, value in (indexes.S3_KEYS | {"AWS_EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(name, value)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Bucket)
    server.objects = {}
    with serving(server) as server.url:
        project.package(f'publish.static = {{ endpoint = "{server.url}", folder-pages = true }}')
        server.publisher = Publisher(project, "s3://wheels/whl")
        yield server


def test_a_new_index_that_would_stop_uv_gets_no_file(bucket):
    bucket.allowed = ("get",)
    with pytest.raises(WheelyardError, match="answers 403"):
        bucket.publisher.publish()
    assert bucket.objects == {}


def test_a_private_bucket_is_taken_and_a_later_policy_is_named(bucket, capsys):
    bucket.allowed = ()
    bucket.publisher.publish(1)
    assert "s3:ListBucket" not in capsys.readouterr().err
    bucket.allowed = ("get",)
    bucket.publisher.publish(2)
    assert "s3:ListBucket" in capsys.readouterr().err


def test_uv_finds_other_packages_only_beside_a_bucket_that_can_be_listed(bucket, index, tmp_path):
    bucket.allowed = ("get", "list")
    bucket.publisher.publish()
    make_wheel(index.folder, {}, "py3-none-any", "other")
    (tmp_path / "wanted").write_text("demo\nother\n")
    command = [uv.find_uv_bin(), "pip", "compile", "-n", "--no-config", tmp_path / "wanted"]
    command += ["--python-version", "3.10", "--index-url", f"{index.url}simple/"]
    command += ["--extra-index-url", f"{bucket.url}wheels/whl/"]
    assert "other==1.0" in run(*command)
    bucket.allowed = ("get",)
    assert "403" in run(*command, status=1)
