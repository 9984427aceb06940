"""An index that answers range requests as PyPI's file server does, and counts what it sends."""

import contextlib
import http.server
import re
import types
import urllib.parse

from support.servers import serving
from support.warehouse import Handler


@contextlib.contextmanager
def ranged_index(folder):
    """`ranges` is "served", "ignored" or "refused". `status` replaces every answer."""
    folder.mkdir(exist_ok=True)
    state = types.SimpleNamespace(
        folder=folder, ranges="served", yanked=set(), sent=0, read=set(), status=None, json=False
    )

    class Index(Handler):
        def do_GET(self):  # noqa: N802
            if state.status:
                return self.reply(state.status)
            if self.path.startswith("/simple/"):
                return self.listing()
            name = urllib.parse.unquote(self.path.removeprefix("/files/"))
            data = (folder / name).read_bytes()
            asked = self.headers["Range"]
            if not asked or state.ranges == "ignored":
                return self.send(name, 200, data)
            found = re.fullmatch(r"bytes=(\d+)-(\d+)", asked)
            if state.ranges == "refused" or not found:
                return self.reply(501)
            start, last = map(int, found.groups())
            span = f"bytes {start}-{last}/{len(data)}"
            return self.send(name, 206, data[start : last + 1], Content_Range=span)

        def send(self, name, status, data, **headers):
            state.sent += len(data)
            if len(data) > 1:
                state.read.add(name)
            with contextlib.suppress(ConnectionError):
                self.reply(status, data, **headers)

        def listing(self):
            files = {file: f"/files/{urllib.parse.quote(file.name)}" for file in folder.iterdir()}
            if state.json:
                entries = [
                    {"filename": file.name, "url": url, "hashes": {}, "size": file.stat().st_size}
                    | {"yanked": file.name in state.yanked and "It was broken."}
                    for file, url in files.items()
                ]
                return self.reply(200, {"files": entries})
            links = [
                f'<a href="{url}"{" data-yanked" * (file.name in state.yanked)}>file</a>'
                for file, url in files.items()
            ]
            return self.reply(200, "".join(links).encode())

    with serving(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Index)) as state.url:
        yield state
