"""Where a release can go: an index, the embedded one, or a repository's releases on GitHub."""

import contextlib

from wheelyard._config.tables.publish import Publish
from wheelyard._publish import destination, local
from wheelyard._publish.destination import GITHUB, LOCAL, Destination
from wheelyard._publish.github import Repository
from wheelyard._util.context import Context

Place = Destination | Repository


def open_place(
    context: Context, name: str, settings: Publish, *, to_upload: bool
) -> contextlib.AbstractContextManager[Place]:
    """Look a place up. For an upload, missing credentials are an error now, before any work."""
    if name == LOCAL:
        return local.serve(context, emptied=to_upload)
    if name == GITHUB:
        return contextlib.nullcontext(Repository(settings.github, to_upload=to_upload))
    return contextlib.nullcontext(destination.find(name, settings, to_upload=to_upload))
