"""Names a destination's jobs and its GitHub environment, which holds its secrets."""

import re
from collections.abc import Iterable

from wheelyard._config.matrix import Target
from wheelyard._config.tables.publish import kind_of
from wheelyard._core import files

_STEMS = {"url": "index", "s3": "bucket", "folder": "folder"}
_READABLE_CHARS = 40
_SCHEME_AND_LOGIN = re.compile(r"^(folder:|\w+://([^/]*@)?)")


def label_of(destination: str, targets: Iterable[Target]) -> str:
    """Return a name that follows from the address alone, such as `index-example-org-1a2b3c4d`.

    So no edit of the config can hand one server's secrets to another. The digest tells apart the
    addresses that the readable part does not, such as those that differ in case or scheme.
    """
    kind = kind_of(destination)
    if kind not in _STEMS:
        return destination
    address = _SCHEME_AND_LOGIN.sub("", destination).rstrip("/")
    identity = [destination.partition(":")[0], address]
    if kind == "s3":  # A bucket's name is unique only within its service.
        identity += sorted({target.settings.publish.static.endpoint or "" for target in targets})
    words = re.findall(r"[a-z0-9]+", address.lower()[:_READABLE_CHARS])
    return "-".join([_STEMS[kind], *words, files.digest(identity)[:8]])
