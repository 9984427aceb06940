"""A blob store in a bucket of Amazon S3, or of a service that speaks its protocol."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wheelyard._core.errors import WheelyardError


class Bucket:
    """The objects below ``s3://BUCKET/PREFIX``. Nothing is contacted until the first request.

    Credentials are found as the AWS command line finds them. A public bucket is read without any.
    """

    fix = ""  # What to suggest when a request fails.

    def __init__(self, name: str, endpoint: str | None = None, region: str | None = None) -> None:
        self._name = name
        self._bucket, _, prefix = name.removeprefix("s3://").partition("/")
        self._prefix = f"{prefix.strip('/')}/" if prefix.strip("/") else ""
        self._endpoint = endpoint
        self._region = region
        self._client: Any = None
        self._has_credentials = False

    def connect(self) -> str:
        """Fail now if the credentials or the bucket are wrong. Return the service's URL."""
        with self._request("connecting", needs_credentials=True) as client:
            client.list_objects_v2(Bucket=self._bucket, Prefix=self._prefix, MaxKeys=1)
            return str(client.meta.endpoint_url)

    def keys(self, folder: str) -> list[str]:
        found = []
        with self._request(f"listing {folder}") as client:
            pages = client.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self._bucket, Prefix=f"{self._prefix}{folder}/"):
                found += [entry["Key"] for entry in page.get("Contents", ())]
        return sorted(key.removeprefix(self._prefix) for key in found if not key.endswith("/"))

    def read(self, key: str) -> bytes | None:
        with self._request(f"reading {key}") as client, _unless_missing():
            return bytes(client.get_object(**self._address(key))["Body"].read())
        return None

    def read_range(self, key: str, start: int, end: int) -> bytes:
        with self._request(f"reading {key}") as client:
            reply = client.get_object(**self._address(key), Range=f"bytes={start}-{end - 1}")
            return bytes(reply["Body"].read())

    def size(self, key: str) -> int | None:
        with self._request(f"looking for {key}") as client, _unless_missing():
            return int(client.head_object(**self._address(key))["ContentLength"])
        return None

    def download(self, key: str, file: Path) -> bool:
        with self._request(f"downloading {key}") as client, _unless_missing():
            client.download_file(Filename=str(file), **self._address(key))
            return True
        return False

    def upload(self, key: str, file: Path) -> None:
        with self._request(f"uploading {file.name}", needs_credentials=True) as client:
            client.upload_file(str(file), **self._address(key))

    def delete(self, key: str) -> None:
        with self._request(f"deleting {key}", needs_credentials=True) as client, _unless_missing():
            client.delete_object(**self._address(key))

    def _address(self, key: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + key}

    @contextlib.contextmanager
    def _request(self, what: str, *, needs_credentials: bool = False) -> Iterator[Any]:
        """Yield the client, and explain its errors."""
        from wheelyard._remote import s3  # It is slow to import.

        try:
            if self._client is None or (needs_credentials and not self._has_credentials):
                anonymous = not needs_credentials
                self._client = s3.client(self._endpoint, self._region, anonymous=anonymous)
                self._has_credentials = needs_credentials
            yield self._client
        except s3.ERRORS as error:
            raise WheelyardError(f"{self._name} failed while {what}: {error}", self.fix) from None


def _unless_missing() -> contextlib.AbstractContextManager[None]:
    from wheelyard._remote import s3

    return s3.unless_missing()
