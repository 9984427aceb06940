"""A real devpi and a real S3-compatible server, on loopback."""

import contextlib
import http.server
import json
import os
import socket
import subprocess
import sys

import requests
import uv

from support.project import run, wait_until
from support.servers import serving
from support.warehouse import Handler

DEVPI = "devpi-server==6.22.0"
PASSWORD = "pass@word/of-devpi"
S3_KEYS = {"AWS_ACCESS_KEY_ID": "the-key", "AWS_SECRET_ACCESS_KEY": "the-buckets-own-secret"}


def free_ports(count):
    with contextlib.ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


@contextlib.contextmanager
def running(command, url, log, env=None):
    """Start a server, and wait until it answers."""
    with (
        log.open("wb") as stream,
        subprocess.Popen(
            command, stdout=stream, stderr=stream, env=os.environ | (env or {}), cwd=log.parent
        ) as process,
    ):

        def answers():
            assert process.poll() is None, log.read_text()
            with contextlib.suppress(requests.ConnectionError):
                return requests.get(url, timeout=60) is not None
            return False

        try:
            wait_until(answers)
            yield
        finally:
            process.kill()


@contextlib.contextmanager
def devpi(folder):
    """Yield the upload URL of an index that lets a file be replaced. It mirrors nothing."""
    programs = folder / "venv/bin"
    run(uv.find_uv_bin(), "venv", "--python", sys.executable, programs.parent, cwd=folder)
    run(uv.find_uv_bin(), "pip", "install", "--python", programs / "python", DEVPI, cwd=folder)
    data = ["--serverdir", folder / "data"]
    run(programs / "devpi-init", *data, "--no-root-pypi", "--root-passwd", PASSWORD)
    (port,) = free_ports(1)
    url = f"http://127.0.0.1:{port}/"
    command = [programs / "devpi-server", *data, "--offline-mode", "--listen", f"127.0.0.1:{port}"]
    with running(command, f"{url}+api", folder / "log"):
        settings = {"bases": [], "volatile": True}
        login = ("root", PASSWORD)
        requests.put(f"{url}root/dev", json=settings, auth=login, timeout=60).raise_for_status()
        yield f"{url}root/dev/"


@contextlib.contextmanager
def s3(weed, folder):
    """Yield the endpoint of a SeaweedFS that anyone can read, and `S3_KEYS` can write to."""
    key = dict(zip(("accessKey", "secretKey"), S3_KEYS.values(), strict=True))
    identities = [
        {"name": "anonymous", "actions": ["Read"]},
        {"name": "publisher", "credentials": [key], "actions": ["Admin", "Read", "List", "Write"]},
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    names = [
        f"{part}.port{kind}"
        for part in ("s3", "master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = [weed, "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-dir={folder}"]
    command += ["-master.peers=none", "-master.telemetry=false", "-master.volumeSizeLimitMB=64"]
    command += ["-volume.max=100"]  # Each bucket takes up to seven, and the default is eight.
    command += ["-volume.minFreeSpace=0", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"]
    command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    url = f"http://127.0.0.1:{ports['s3.port']}"
    with running(command, url, folder / "log"):
        yield url


def website(bucket_url):
    """Serve a bucket as its website or a CDN does: a folder's address gives its index.html."""

    class Front(Handler):
        def do_GET(self):  # noqa: N802
            path = f"{self.path}index.html" if self.path.endswith("/") else self.path
            reply = requests.get(bucket_url + path, timeout=60)
            self.reply(reply.status_code, reply.content, Content_Type=reply.headers["Content-Type"])

    return serving(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Front))
