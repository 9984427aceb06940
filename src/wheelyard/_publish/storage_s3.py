"""A static index in a bucket, whose pages need content types and a copy for each folder."""

import urllib.parse
from http import HTTPStatus

from wheelyard._config.tables.publish import Static
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._publish import simple_api
from wheelyard._remote.bucket import Bucket

_CONTENT_TYPES = {"index.html": "text/html; charset=utf-8", "index.json": simple_api.JSON}
# No project has these names, since a normalised name has no dot.
_MISSING = "wheelyard.missing/"
_PROBE = "wheelyard.probe"
_FIX = (
    "check the bucket, publish.static.endpoint, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. The"
    " key must be allowed to list, get, put and delete objects."
)


class IndexBucket(Bucket):
    """A bucket that installers read as an index."""

    fix = _FIX

    def __init__(self, name: str, settings: Static) -> None:
        super().__init__(name, settings.endpoint, settings.region)
        # A wrong key or bucket shows now, and not after the build.
        host = urllib.parse.urlsplit(self.connect()).hostname or ""
        self._folder_pages = settings.folder_pages
        if self._folder_pages is None:  # Some services take a key with a final slash for a folder.
            self._folder_pages = host.endswith(".amazonaws.com")

    def write(self, key: str, data: bytes) -> None:
        name = key.rpartition("/")[2]
        kind = _CONTENT_TYPES.get(name, "application/json")
        fields = {"Body": data, "ContentType": kind, "CacheControl": "no-cache"}
        with self._request(f"writing {key}", needs_credentials=True) as client:
            client.put_object(**self._address(key), **fields)
            folder = self._address(key.removesuffix(name))
            if self._folder_pages and name == "index.html" and folder["Key"]:
                # pip asks for `project/`, and only a bucket's website looks for an index.html.
                client.put_object(**folder, **fields)

    def check_readers(self, page: str | None) -> None:
        """Ask as an installer would: for one of the pages, and for a project that is not there.

        S3 answers 403 for a missing key unless the reader may list the bucket. uv then gives up on
        that project, and asks no other index. Only the bucket's owner can change its policy.

        With no ``page`` the index is new, and is refused. One in use only gets a warning, since
        stopping its uploads would mend nothing for uv, and would cut off those who use pip.
        """
        if page is None:
            self.write(_PROBE, b"")
            try:
                stops_uv = self._stops_uv(_PROBE)
            finally:
                self.delete(_PROBE)
        else:
            stops_uv = self._stops_uv(page)
        if not stops_uv:
            return
        cause = (
            f"{self._name} is public, but answers 403 for a project that it lacks. So with it as an"
            " extra index, uv finds no other package."
        )
        fix = "allow s3:ListBucket for everyone in the bucket's policy"
        if page is None:
            raise WheelyardError(f"{cause} Nothing was uploaded.", f"{fix}.")
        console.warn(f"{cause} To mend that, {fix}")

    def _stops_uv(self, present_key: str) -> bool:
        from wheelyard._remote import s3  # It is slow to import.

        with self._request("reading as a user") as client:
            present, missing = (
                s3.anonymous_status(client, self._bucket, self._prefix + key)
                for key in (present_key, _MISSING)
            )
        return present == HTTPStatus.OK and missing == HTTPStatus.FORBIDDEN

    def flush(self) -> None:
        """Each change is visible at once."""
