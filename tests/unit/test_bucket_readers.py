"""What a bucket answers to readers without credentials, as Amazon S3 documents it."""

import http.server

import pytest
from support import indexes
from support.servers import serving
from support.warehouse import Handler

from wheelyard._config.tables.publish import Static
from wheelyard._publish.storage_s3 import IndexBucket

PAGE = "demo/index.json"


class Bucket(Handler):
    def do_GET(self):  # noqa: N802
        self.reply(200, b"<ListBucketResult/>")

    def do_HEAD(self):  # noqa: N802
        allowed = self.server.allowed if "Authorization" not in self.headers else ("get", "list")
        if self.path.endswith(PAGE):
            self.reply(200 if "get" in allowed else 403)
        else:
            self.reply(404 if "list" in allowed else 403)


@pytest.mark.parametrize(
    ("allowed", "warns"), [((), False), (("get",), True), (("get", "list"), False)]
)
def test_a_public_bucket_that_cannot_be_listed_is_named(monkeypatch, capsys, allowed, warns):
    for name, value in (indexes.S3_KEYS | {"AWS_EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(name, value)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Bucket)
    server.allowed = allowed
    with serving(server) as url:
        IndexBucket("s3://wheels/whl", Static(endpoint=url)).warn_if_it_stops_uv(PAGE)
    assert ("Allow s3:ListBucket" in capsys.readouterr().err) == warns
