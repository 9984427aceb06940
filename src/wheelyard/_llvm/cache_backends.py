"""Which blob store the shared cache is kept in."""

import os
import re
from pathlib import Path

from wheelyard._core.errors import UsageError
from wheelyard._remote.blob_hosts import ReleaseAssets, Server
from wheelyard._remote.blobs import BlobStore, Folder
from wheelyard._remote.bucket import Bucket

TOKEN = "WHEELYARD_SHARED_CACHE_TOKEN"
_RELEASE_NOTES = "Builds of LLVM that wheelyard uses as a cache."


def open_backend(location: str, root: Path) -> BlobStore:
    """Return the backend for a setting's value. Nothing is contacted yet."""
    token = os.environ.get(TOKEN, "").strip()
    if location.startswith(("http://", "https://")):
        return Server(location, token)
    if re.fullmatch(r"s3://[\w.-]+(/.*)?", location):
        return Bucket(location)
    if found := re.fullmatch(r"github://([\w-]+/[\w.-]+)/([\w.-]+)", location):
        return ReleaseAssets(found[1], found[2], token, _RELEASE_NOTES)
    if "://" in location:
        raise UsageError(
            f"The shared cache {location} is of no known kind.",
            "give a folder, an HTTP(S) URL, s3://BUCKET/PREFIX or github://OWNER/NAME/TAG.",
        )
    return Folder(root / Path(location).expanduser(), must_exist=True)
