"""Where a release can go: an index, the embedded one, or a repository's releases on GitHub."""

import contextlib

from wheelyard._config.model import Publish
from wheelyard._core.yard import Yard
from wheelyard._index import destination, local
from wheelyard._index.destination import GITHUB, LOCAL, Destination
from wheelyard._index.github import Repository

Place = Destination | Repository


def open_place(
    yard: Yard, name: str, settings: Publish, *, to_upload: bool
) -> contextlib.AbstractContextManager[Place]:
    """Look a place up. For an upload, missing credentials are an error now, before any work."""
    if name == LOCAL:
        return local.serve(yard, emptied=to_upload)
    if name == GITHUB:
        return contextlib.nullcontext(Repository(settings.github, to_upload=to_upload))
    return contextlib.nullcontext(destination.find(name, settings, to_upload=to_upload))
