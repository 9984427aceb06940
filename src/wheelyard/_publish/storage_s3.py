"""A bucket of Amazon S3, or of a service that speaks its protocol."""

import contextlib
import urllib.parse
from collections.abc import Iterator
from pathlib import Path

from wheelyard._config.tables.publish import Static
from wheelyard._core.errors import WheelyardError
from wheelyard._publish import simple_api
from wheelyard._remote import s3

_CONTENT_TYPES = {"index.html": "text/html; charset=utf-8", "index.json": simple_api.JSON}
_FIX = (
    "check the bucket, publish.static.endpoint, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. The"
    " key must be allowed to list, get, put and delete objects."
)


class Bucket:
    """Credentials are found as the AWS command line finds them."""

    def __init__(self, name: str, settings: Static) -> None:
        self._name = name
        self._bucket, _, prefix = name.removeprefix("s3://").rstrip("/").partition("/")
        self._prefix = f"{prefix}/" if prefix else ""
        with self._explained("connecting"):
            self._client = s3.client(settings.endpoint, settings.region)
            # A wrong key or bucket shows now, and not after the build.
            self._client.list_objects_v2(Bucket=self._bucket, Prefix=self._prefix, MaxKeys=1)
        host = urllib.parse.urlsplit(self._client.meta.endpoint_url).hostname or ""
        self._folder_pages = settings.folder_pages
        if self._folder_pages is None:  # Some services take a key with a final slash for a folder.
            self._folder_pages = host.endswith(".amazonaws.com")

    def keys(self, folder: str) -> list[str]:
        found = []
        with self._explained(f"listing {folder}"):
            pages = self._client.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self._bucket, Prefix=f"{self._prefix}{folder}/"):
                found += [entry["Key"] for entry in page.get("Contents", ())]
        return sorted(key.removeprefix(self._prefix) for key in found if not key.endswith("/"))

    def read(self, key: str) -> bytes | None:
        with self._explained(f"reading {key}"), s3.unless_missing():
            return bytes(self._client.get_object(**self._address(key))["Body"].read())
        return None

    def write(self, key: str, data: bytes) -> None:
        name = key.rpartition("/")[2]
        kind = _CONTENT_TYPES.get(name, "application/json")
        fields = {"Body": data, "ContentType": kind, "CacheControl": "no-cache"}
        with self._explained(f"writing {key}"):
            self._client.put_object(**self._address(key), **fields)
            folder = self._address(key.removesuffix(name))
            if self._folder_pages and name == "index.html" and folder["Key"]:
                # pip asks for `project/`, and only a bucket's website looks for an index.html.
                self._client.put_object(**folder, **fields)

    def delete(self, key: str) -> None:
        with self._explained(f"deleting {key}"), s3.unless_missing():
            self._client.delete_object(**self._address(key))

    def flush(self) -> None:
        """Each change is visible at once."""

    def upload(self, key: str, file: Path) -> None:
        with self._explained(f"uploading {file.name}"):
            self._client.upload_file(str(file), **self._address(key))

    def download(self, key: str, file: Path) -> bool:
        with self._explained(f"downloading {key}"), s3.unless_missing():
            self._client.download_file(Filename=str(file), **self._address(key))
            return True
        return False

    def read_range(self, key: str, start: int, end: int) -> bytes:
        with self._explained(f"reading {key}"):
            reply = self._client.get_object(**self._address(key), Range=f"bytes={start}-{end - 1}")
            return bytes(reply["Body"].read())

    def size(self, key: str) -> int | None:
        with self._explained(f"looking for {key}"), s3.unless_missing():
            return int(self._client.head_object(**self._address(key))["ContentLength"])
        return None

    def _address(self, key: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + key}

    @contextlib.contextmanager
    def _explained(self, what: str) -> Iterator[None]:
        try:
            yield
        except s3.ERRORS as error:
            raise WheelyardError(f"{self._name} failed while {what}: {error}", _FIX) from None
