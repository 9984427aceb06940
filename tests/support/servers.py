"""Real servers on loopback."""

import contextlib
import http.server
import os
import socket
import subprocess
import threading
import types
import wsgiref.simple_server

import pypiserver

TOKEN = "pypi-a-token-that-must-stay-secret"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextlib.contextmanager
def token_index(folder):
    """pypiserver, which takes an upload only with the token."""
    folder.mkdir()
    app = pypiserver.app(
        roots=[folder],
        auther=lambda user, password: (user, password) == ("__token__", TOKEN),
        authenticate=["update"],
        disable_fallback=True,
        hash_algo="sha256",
        backend_arg="simple-dir",
    )
    with serving(wsgiref.simple_server.make_server("127.0.0.1", 0, app)) as url:
        yield types.SimpleNamespace(
            url=url, token=TOKEN, folder=folder, files=lambda: sorted(folder.iterdir())
        )


@contextlib.contextmanager
def file_server(folder):
    """GET and PUT of a folder. Set `token` to demand one, and `before` to see each request."""
    folder.mkdir()
    state = types.SimpleNamespace(folder=folder, token=None, requests=[], before=lambda _: None)

    class Handler(http.server.SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            with contextlib.suppress(ConnectionError):
                super().__init__(*arguments, directory=folder)

        def refused(self):
            state.requests.append((self.command, self.path))
            status = state.before(self)
            if state.token and self.headers["Authorization"] != f"Bearer {state.token}":
                status = 401
            if status:
                self.send_error(status)
            return status

        def do_GET(self):
            if not self.refused():
                super().do_GET()

        def do_PUT(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if not self.refused():
                (folder / self.path.lstrip("/")).write_bytes(body)
                self.send_response(201)
                self.end_headers()

    with serving(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as state.url:
        yield state


@contextlib.contextmanager
def git_server(repository):
    """`git http-backend`. Set `before` to see each request, and to answer it with a status."""
    state = types.SimpleNamespace(before=lambda _: None)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            if status := state.before(self):
                return self.send_error(status)
            path, _, query = self.path.partition("?")
            env = {
                "PATH": os.environ["PATH"],
                "GIT_PROJECT_ROOT": str(repository),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers["Git-Protocol"] or "",
                "HTTP_CONTENT_ENCODING": self.headers["Content-Encoding"] or "",
                "CONTENT_TYPE": self.headers["Content-Type"] or "",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
            }
            reply = subprocess.check_output(["git", "http-backend"], env=env, input=self.body)
            with contextlib.suppress(ConnectionError):
                self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)
            return None

        do_POST = do_GET  # noqa: N815

    with serving(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as state.url:
        yield state
