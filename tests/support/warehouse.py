"""A server that behaves as PyPI is documented to, in front of a real pypiserver."""

import base64
import contextlib
import email
import hashlib
import http.server
import io
import json
import re
import tarfile
import types
import uuid
from datetime import UTC, datetime

import requests

from support.servers import serving

JOB_TOKEN = "the-ci-jobs-own-secret"


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", reason=None, **headers):
        if not isinstance(body, bytes):
            body, headers["Content_Type"] = json.dumps(body).encode(), "application/json"
        self.send_response(status, reason)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def body(self):
        return self.rfile.read(int(self.headers["Content-Length"] or 0))


def project_of(file):
    return re.sub(r"[_.]+", "-", file.partition("-")[0]).lower()


def sdist_refusal(form):
    """PyPI wants the normalised file name, and each License-File."""
    file = form["content"].get_filename()
    if not file.endswith(".tar.gz"):
        return None
    name = re.sub(r"[-_.]+", "_", form["name"].get_payload()).lower()
    stem = f"{name}-{form['version'].get_payload()}"
    if file != f"{stem}.tar.gz":
        return f"Filename {file!r} is invalid, should be '{stem}.tar.gz'"
    with tarfile.open(fileobj=io.BytesIO(form["content"].get_payload(decode=True))) as archive:
        metadata = email.message_from_bytes(archive.extractfile(f"{stem}/PKG-INFO").read())
        for licence in metadata.get_all("License-File", []):
            if (
                metadata["Metadata-Version"] >= "2.4"
                and f"{stem}/{licence}" not in archive.getnames()
            ):
                return f"License-File {licence} does not exist in distribution file"
    return None


@contextlib.contextmanager
def warehouse(index):
    """`faults` maps a file's name to the fault that its uploads meet, `times` times.

    The listing leaves out the `hidden` names, as a CDN's old copy does.
    """
    state = types.SimpleNamespace(
        faults={},
        times=0,
        uploads=[],
        hidden=set(),
        forms={},
        files=index.files,
        tokens={index.token},
        proofs={},
        uploaded=datetime.now(UTC),
        more=[],
        created=set(),  # Projects with no file yet.
        pending=None,  # The project that the next exchange of a token creates.
        trusts=True,
    )

    def stored():
        return {file.name: file for file in index.files()}

    def may_exist(project):
        """A workflow has one pending publisher. If a test names none, it is the first upload's."""
        known = state.created | set(map(project_of, stored()))
        return project in known or not known

    class Front(Handler):
        def do_GET(self):
            self.path = re.sub(r"^http://[^/]+", "", self.path)  # It can play a proxy as well.
            if self.path.startswith("/identity"):  # The CI system's own endpoint.
                assert self.headers["Authorization"].lower() == f"bearer {JOB_TOKEN}"
                claims = {"aud": self.path.rpartition("=")[2], "jti": str(uuid.uuid4())}
                payload = base64.urlsafe_b64encode(json.dumps(claims).encode()).decode()
                state.proofs[proof := f"jwt-head.{payload.rstrip('=')}.signature"] = claims["aud"]
                return self.reply(200, {"value": proof})
            if self.path == "/_/oidc/audience":
                return self.reply(200, {"audience": "testpypi"})
            real = requests.get(index.url + self.path.lstrip("/"), timeout=30)
            is_known = real.ok or state.more or self.path.split("/")[-2] in state.created
            if not (self.path.startswith("/simple/") and is_known):
                return self.reply(real.status_code, real.content)
            files = [
                {
                    "filename": name,
                    "url": f"/packages/{name}",
                    "hashes": {"sha256": sha256},
                    "size": stored()[name].stat().st_size,
                    "upload-time": state.uploaded.strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
                }
                for name, sha256 in re.findall(r'/packages/([^#"]+)#sha256=(\w+)', real.text)
                if name not in state.hidden
            ]
            body = {"meta": {"api-version": "1.1"}, "name": "demo", "files": files + state.more}
            kind = "application/vnd.pypi.simple.v1+json"
            return self.reply(200, json.dumps(body).encode(), Content_Type=kind)

        def mint(self, proof):
            if state.proofs.pop(proof, None) != "testpypi" or not state.trusts:
                errors = [{"code": "invalid-publisher", "description": "no such publisher"}]
                return self.reply(422, {"errors": errors})
            if state.pending:
                state.created.add(state.pending)
            state.tokens.add(token := f"pypi-minted-{uuid.uuid4()}")
            return self.reply(200, {"success": True, "token": token})

        def do_POST(self):
            body, kind = self.body(), self.headers["Content-Type"]
            if self.path == "/_/oidc/mint-token":
                return self.mint(json.loads(body)["token"])
            form = email.message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body)
            form = {
                p.get_param("name", header="content-disposition"): p for p in form.get_payload()
            }
            name, sha256 = form["content"].get_filename(), form["sha256_digest"].get_payload()
            fault = state.faults.get(name) if state.times else None
            state.times -= bool(fault)
            if fault == "expired":
                state.tokens.clear()
            token = base64.b64decode(self.headers["Authorization"][6:]).decode().partition(":")[2]
            if token not in state.tokens:
                return self.reply(403, reason="Invalid or non-existent authentication information")
            if isinstance(fault, int):
                return self.reply(fault)
            if fault == "dropped":
                return None
            if fault == "sign-in":
                return self.reply(200, b"<html><form>Sign in</form></html>")
            if fault == "swallowed":
                return self.reply(200)
            if token.startswith("pypi-minted") and not may_exist(project_of(name)):
                return self.reply(400, reason="Non-user identities cannot create new projects")
            if refusal := sdist_refusal(form):
                return self.reply(400, reason=refusal)
            if name not in stored():
                login, headers = ("__token__", index.token), {"Content-Type": kind}
                requests.post(
                    index.url, body, headers=headers, auth=login, timeout=30
                ).raise_for_status()
                state.uploads.append(name)
                state.forms[name] = form
            elif hashlib.sha256(stored()[name].read_bytes()).hexdigest() != sha256:
                return self.reply(400, reason="File already exists")
            if fault == "stale":
                state.hidden.add(name)
            return None if fault in ("lost", "stale") else self.reply(200)

    with serving(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Front)) as state.url:
        state.job = {
            "GITHUB_ACTIONS": "true",
            "ACTIONS_ID_TOKEN_REQUEST_URL": f"{state.url}identity",
            "ACTIONS_ID_TOKEN_REQUEST_TOKEN": JOB_TOKEN,
        }
        yield state
