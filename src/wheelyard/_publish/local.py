"""The embedded index: pypiserver on loopback, for as long as one command needs it."""

import contextlib
import hmac
import logging
import secrets
import threading
import wsgiref.simple_server
from collections.abc import Iterator
from pathlib import Path

import pypiserver

from wheelyard._core import files
from wheelyard._core.context import Context
from wheelyard._core.secrets import remember
from wheelyard._publish.destination import LOCAL
from wheelyard._publish.index import Index

_POLL_SECONDS = 0.05  # Shutting the server down takes this long.


class _Quiet(wsgiref.simple_server.WSGIRequestHandler):
    def log_message(self, *_: object, **__: object) -> None:
        """Requests are not logged."""


def folder_of(context: Context) -> Path:
    """Return where this project's embedded index keeps its files."""
    return context.cache / "index" / files.digest(str(context.root))[:24]


@contextlib.contextmanager
def serve(context: Context, *, emptied: bool) -> Iterator[Index]:
    """Run the index. A rehearsal starts with it ``emptied``, so a version can be used again."""
    folder = folder_of(context)
    if emptied:
        files.remove_tree(folder)
    folder.mkdir(parents=True, exist_ok=True)
    token = secrets.token_hex(16)  # Other users of this machine can reach the port.
    remember(token)
    logging.getLogger("pypiserver").setLevel(logging.WARNING)  # Nox would show every request.
    app = pypiserver.app(
        roots=[folder],
        auther=lambda _, password: hmac.compare_digest(password.encode(), token.encode()),
        authenticate=["update", "download", "list"],
        disable_fallback=True,
        hash_algo="sha256",
        backend_arg="simple-dir",
    )
    with wsgiref.simple_server.make_server("127.0.0.1", 0, app, handler_class=_Quiet) as server:
        threading.Thread(target=server.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        try:
            url = f"http://127.0.0.1:{server.server_port}/"
            yield Index(LOCAL, url, "__token__", token, listing=f"{url}simple/")
        finally:
            server.shutdown()
