"""A server that behaves as GitHub's release API is documented to. Its pages hold two items."""

import base64
import contextlib
import hashlib
import http.server
import itertools
import json
import os
import re
import subprocess
import tempfile
import threading
import types
import urllib.parse
from pathlib import Path

from support.servers import serving
from support.warehouse import Handler

TOKEN = "ghs_a-token-that-must-stay-secret"
TAKEN = {"errors": [{"code": "already_exists"}]}


class Api(Handler):
    """One request. The server's `state` is what `github` yields."""

    def route(self):
        self.state = state = self.server.state
        self.where, _, self.raw_query = self.path.partition("?")
        self.query = dict(urllib.parse.parse_qsl(self.raw_query))
        body = self.body()
        path = urllib.parse.unquote(self.where)
        if path.startswith("/me/demo/releases/download/"):
            return self.public_download(path.split("/", 5)[5])
        if path.startswith("/me/demo/"):
            return self.git(body)
        if path.startswith("/blob/"):
            return self.reply(200, state.assets[int(path.removeprefix("/blob/"))]["data"])
        if self.command != "GET" and self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self.reply(401, {"message": "Bad credentials"})
        parts = [int(part) if part.isdigit() else part for part in path.split("/")[4:]]
        if status := state.before(self.command, self.query.get("name")):
            if status == 502 and "name" in self.query:
                self.store(parts[1], self.query["name"], b"", "starter")
            if isinstance(status, tuple):  # With a message and headers.
                return self.reply(status[0], {"message": status[1]}, **status[2])
            return self.reply(status, {"message": "A fault"})
        with state.lock:
            state.changes += self.command != "GET"
            try:
                self.answer(parts, body)
            except KeyError:
                self.reply(404, {"message": "Not Found"})
            return state.seen.append({tag: list(state.files(tag)) for tag in state.tags})

    do_GET = do_POST = do_PATCH = do_DELETE = route  # noqa: N815

    def answer(self, parts, body):
        state = self.state
        match self.command, *parts:
            case "GET", "immutable-releases" if not state.is_admin:
                self.reply(403, {"message": "Resource not accessible by integration"})
            case "GET", "immutable-releases" if state.immutable:
                self.reply(200, {"enabled": True})
            case "POST", "releases", int(number), "assets" if is_immutable(state, number):
                self.reply(422, {"message": "Cannot upload assets to an immutable release."})
            case "PATCH" | "DELETE", "releases", "assets", number if is_immutable(
                state, state.assets[number]["release"]
            ):
                self.reply(422, {"message": "Cannot delete asset from an immutable release"})
            case "GET", "releases":
                self.page(list(reversed(state.releases.values())))
            case "GET", "releases", "tags", *tag:
                self.reply(200, published(state)["/".join(tag)])
            case "GET", "releases", int(number):
                self.reply(200, state.releases[number])
            case "POST", "releases":
                number = next(state.numbers)
                url = f"{state.url}uploads/me/demo/releases/{number}/assets{{?name,label}}"
                self.save({"id": number, "upload_url": url}, json.loads(body), 201)
            case "PATCH", "releases", int(number):
                self.save(state.releases[number], json.loads(body), 200)
            case "DELETE", "releases", int(number):
                del state.releases[number]
                self.reply(204)
            case "GET", "git", "ref", "tags", *tag:
                commit = state.tags["/".join(tag)]
                kind = "tag" if state.annotated else "commit"
                self.reply(200, {"object": {"type": kind, "sha": commit}})
            case "GET", "git", "tags", commit:
                self.reply(200, {"object": {"type": "commit", "sha": str(commit)}})
            case "PATCH", "git", "refs", "tags", *tag:
                if (commit := json.loads(body)["sha"]) in state.other_workflows:
                    return self.reply(403, {"message": "Resource not accessible by integration"})
                state.tags["/".join(tag)] = commit
                self.reply(200, {})
            case "GET", "releases", int(number), "assets":
                self.page([self.shown(asset) for asset in assets_of(state, number)])
            case "POST", "releases", int(number), "assets":
                if len(assets_of(state, number)) >= state.most_assets:
                    return self.reply(422, {"errors": [{"field": "file_count"}]})
                asset = self.store(number, self.query["name"], body)
                self.reply(201, self.shown(asset)) if asset else self.reply(422, TAKEN)
            case "GET", "releases", "assets", number:
                assert self.headers["Accept"] == "application/octet-stream"
                self.reply(302, Location=f"/blob/{state.assets[number]['id']}")
            case "PATCH", "releases", "assets", number:
                asset = state.assets[number]
                name = json.loads(body)["name"]
                if name in [other["name"] for other in assets_of(state, asset["release"])]:
                    return self.reply(422, TAKEN)
                asset["name"] = name
                self.reply(200, self.shown(asset))
            case "DELETE", "releases", "assets", number:
                del state.assets[number]
                self.reply(204)
            case "POST", "actions", "workflows", file, "dispatches":
                state.dispatches.append((file, json.loads(body)))
                self.reply(204)
            case "GET", "actions", "workflows", _, "runs":
                runs = [run for run in reversed(state.runs) if run["actor"] == self.query["actor"]]
                self.reply(200, {"workflow_runs": runs[: int(self.query["per_page"])]})
            case "POST", "pages", "builds" if state.has_pages:
                state.site_builds += 1
                self.reply(201, {"status": "queued"})
            case _:
                self.reply(404)
        return None

    def save(self, release, fields, status):
        """A workflow's token may not name a commit whose workflows are not the default branch's."""
        state = self.state
        if fields.get("target_commitish") in state.other_workflows:
            return self.reply(404, {"message": "Not Found"})
        release = {"target_commitish": "main"} | release | fields
        if not release["draft"]:
            if published(state).get(release["tag_name"], release)["id"] != release["id"]:
                return self.reply(422, TAKEN)
            state.tags.setdefault(release["tag_name"], release["target_commitish"])
            release.setdefault("immutable", state.immutable)
        state.releases[release["id"]] = release
        return self.reply(status, release)

    def page(self, items):
        number = int(self.query.get("page", 1))
        size = self.state.page_size
        more = f'<{self.state.url}{self.where[1:]}?page={number + 1}>; rel="next"'
        link = {"Link": more} if len(items) > size * number else {}
        self.reply(200, items[size * (number - 1) : size * number], **link)

    def store(self, release, name, data, status="uploaded"):
        name = re.sub(r"[^\w+@-]+", ".", name)
        if name in [asset["name"] for asset in assets_of(self.state, release)]:
            return None
        asset = {"id": next(self.state.numbers), "release": release, "name": name}
        self.state.assets[asset["id"]] = asset | {"state": status, "data": data}
        return self.state.assets[asset["id"]]

    def shown(self, asset):
        digest = f"sha256:{hashlib.sha256(asset['data']).hexdigest()}"
        fields = {key: asset[key] for key in ("id", "name", "state")}
        return fields | {"digest": digest if self.state.digests else None}

    def public_download(self, path):
        tag, _, name = path.rpartition("/")
        data = self.state.files(tag).get(name)
        self.reply(404) if data is None else self.reply(200, data)

    def git(self, body):
        """The repository itself is real git. A push needs the token."""
        login = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
        if "receive-pack" in self.path and self.headers["Authorization"] != f"Basic {login}":
            return self.reply(403)
        if self.where.endswith("git-receive-pack"):
            self.state.before("PUSH", None)
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.state.repository()),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "me",
            "GIT_PROTOCOL": self.headers["Git-Protocol"] or "",
            "HTTP_CONTENT_ENCODING": self.headers["Content-Encoding"] or "",
            "CONTENT_TYPE": self.headers["Content-Type"] or "",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": self.where.removeprefix("/me/demo"),
            "QUERY_STRING": self.raw_query,
        }
        reply = subprocess.check_output(["git", "http-backend"], env=env, input=body)
        return self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)


def published(state):
    releases = list(state.releases.values())
    return {release["tag_name"]: release for release in releases if not release["draft"]}


def is_immutable(state, number):
    return state.releases[number].get("immutable")


def assets_of(state, number):
    return [asset for asset in list(state.assets.values()) if asset["release"] == number]


@contextlib.contextmanager
def github():
    """`before` sees each request, and may give a status. `seen` has what users could see.

    `other_workflows` holds the commits whose workflow files differ from the default branch's.
    `immutable` is the repository's setting, which only a token that `is_admin` may read.
    """
    state = types.SimpleNamespace(
        releases={},
        assets={},
        tags={},
        seen=[],
        dispatches=[],
        runs=[],
        changes=0,
        site_builds=0,
        has_pages=True,
        before=lambda *_: None,
        digests=True,
        annotated=False,
        immutable=False,
        is_admin=False,
        other_workflows=set(),
        most_assets=1000,
        page_size=2,
        numbers=itertools.count(1),
        lock=threading.Lock(),
    )

    def files(tag):
        assets = assets_of(state, published(state).get(tag, {}).get("id"))
        return {asset["name"]: asset["data"] for asset in assets if asset["state"] == "uploaded"}

    def repository():
        if not Path(folder, "HEAD").exists():
            subprocess.run(["git", "init", "--quiet", "--bare", folder], check=True)
            with Path(folder, "config").open("a") as config:
                config.write("[uploadpack]\nallowFilter = true\n")
        return Path(folder)

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Api)
    server.state = state
    with tempfile.TemporaryDirectory() as folder, serving(server) as state.url:
        state.files = files
        state.repository = repository
        state.env = {
            "GITHUB_API_URL": state.url,
            "GITHUB_SERVER_URL": state.url,
            "GITHUB_REPOSITORY": "me/demo",
            "GITHUB_TOKEN": TOKEN,
        }
        yield state
