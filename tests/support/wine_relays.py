"""Servers on loopback, for what programs under Wine cannot do by themselves."""

import contextlib
import http.server
import marshal
import os
import re
import secrets
import socketserver
import subprocess

import requests

from support import servers
from wheelyard._toolchain.installer import channel_alias


@contextlib.contextmanager
def conda_mirror():
    """Yield the URL of a mirror. rattler under Wine lacks this machine's certificates."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            answer = requests.get(channel_alias() + self.path, timeout=300)
            self.send_response(answer.status_code)
            self.send_header("Content-Length", str(len(answer.content)))
            self.end_headers()
            self.wfile.write(answer.content)

    with servers.serving(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as url:
        yield url


@contextlib.contextmanager
def git():
    """Run Linux's git for tests/data/wine/git.py, and yield the arguments that lead that here."""
    token = secrets.token_hex()

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            assert self.rfile.readline().decode().strip() == token
            arguments, cwd, env, given = marshal.load(self.rfile)
            own = {name: _unix(value) for name, value in env.items() if name.startswith("GIT_")}
            done = subprocess.run(
                ["git", *map(_unix, arguments)],
                cwd=_unix(cwd),
                env={"PATH": os.environ["PATH"], **own},
                input=given,
                capture_output=True,
            )
            # Git for Windows prints paths as Z:/folder/file.
            output = re.sub(rb"(?m)^/", b"Z:/", done.stdout) if "rev-parse" in arguments else None
            self.wfile.write(marshal.dumps((done.returncode, output or done.stdout, done.stderr)))

    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
    server.server_port = server.server_address[1]
    with servers.serving(server):
        yield str(server.server_port), token


def _unix(word):
    if word.lower() == "nul":
        return os.devnull
    return re.sub(r"(?i)\bZ:([\\/].*)", lambda path: path[1].replace("\\", "/"), word)
