"""A server that behaves as GitHub's release API is documented to. Its pages hold two items."""

import contextlib
import hashlib
import http.server
import itertools
import json
import re
import types
import urllib.parse

from support.servers import serving
from support.warehouse import Handler

TOKEN = "ghs_a-token-that-must-stay-secret"


@contextlib.contextmanager
def github():
    """`before` sees each request, and may give a status. `seen` has what users could see."""
    state = types.SimpleNamespace(releases={}, assets={}, tags={}, seen=[], changes=0)
    state.before, state.digests, numbers = lambda *_: None, True, itertools.count(1)

    def files(tag):
        public = [
            n for n, one in state.releases.items() if one["tag_name"] == tag and not one["draft"]
        ]
        own = (one for one in state.assets.values() if one["release"] in public)
        return {one["name"]: one["data"] for one in own if one["state"] == "uploaded"}

    def shown(asset):
        digest = f"sha256:{hashlib.sha256(asset['data']).hexdigest()}" if state.digests else None
        return {k: asset[k] for k in ("id", "name", "state")} | {"digest": digest}

    class Api(Handler):
        def page(self, items):
            number = int(self.query.get("page", 1))
            more = f'<{state.url}{self.where[1:]}?page={number + 1}>; rel="next"'
            link = {"Link": more} if len(items) > 2 * number else {}
            self.reply(200, items[2 * number - 2 : 2 * number], **link)

        def store(self, release, name, data, status="uploaded"):
            name = re.sub(r"[^\w+@-]+", ".", name)
            if any(
                (one["release"], one["name"]) == (release, name) for one in state.assets.values()
            ):
                return None
            asset = {"id": next(numbers), "release": release, "name": name, "state": status}
            state.assets[asset["id"]] = asset | {"data": data}
            return state.assets[asset["id"]]

        def route(self):
            self.where, _, query = self.path.partition("?")
            self.query, body = dict(urllib.parse.parse_qsl(query)), self.body()
            parts = [int(p) if p.isdigit() else p for p in self.where.split("/")[4:]]
            if self.where.startswith("/blob/"):
                return self.reply(200, state.assets[int(self.where[6:])]["data"])
            if self.command != "GET" and self.headers["Authorization"] != f"Bearer {TOKEN}":
                return self.reply(401, {"message": "Bad credentials"})
            if status := state.before(self.command, self.query.get("name")):
                if status == 502 and "name" in self.query:
                    self.store(parts[1], self.query["name"], b"", "starter")
                return self.reply(status, {"message": "A fault"})
            state.changes += self.command != "GET"
            self.answer(parts, body)
            return state.seen.append({tag: list(files(tag)) for tag in state.tags})

        do_GET = do_POST = do_PATCH = do_DELETE = route  # noqa: N815

        def answer(self, parts, body):
            match self.command, *parts:
                case "GET", "releases":
                    self.page(list(state.releases.values()))
                case "GET", "releases", "tags", tag:
                    found = [
                        r
                        for r in state.releases.values()
                        if r["tag_name"] == tag and not r["draft"]
                    ]
                    self.reply(200, found[0]) if found else self.reply(404)
                case "POST", "releases":
                    number = next(numbers)
                    url = f"{state.url}uploads/me/demo/releases/{number}/assets{{?name,label}}"
                    state.releases[number] = json.loads(body) | {"id": number, "upload_url": url}
                    self.reply(201, state.releases[number])
                case "PATCH", "releases", int(number):
                    (release := state.releases[number]).update(json.loads(body))
                    state.tags.setdefault(release["tag_name"], release["target_commitish"])
                    self.reply(200, release)
                case "PATCH", "git", "refs", "tags", tag:
                    state.tags[tag] = json.loads(body)["sha"]
                    self.reply(200, {})
                case "GET", "releases", int(number), "assets":
                    self.page(
                        [shown(one) for one in state.assets.values() if one["release"] == number]
                    )
                case "POST", "releases", int(number), "assets":
                    asset = self.store(number, self.query["name"], body)
                    taken = {"errors": [{"code": "already_exists"}]}
                    self.reply(201, shown(asset)) if asset else self.reply(422, taken)
                case "GET", "releases", "assets", number:
                    assert self.headers["Accept"] == "application/octet-stream"
                    self.reply(302, Location=f"/blob/{number}")
                case "PATCH", "releases", "assets", number:
                    state.assets[number].update(json.loads(body))
                    self.reply(200, shown(state.assets[number]))
                case "DELETE", "releases", "assets", number:
                    del state.assets[number]
                    self.reply(204)

    with serving(http.server.HTTPServer(("127.0.0.1", 0), Api)) as state.url:
        state.files = files
        state.env = {
            "GITHUB_API_URL": state.url,
            "GITHUB_REPOSITORY": "me/demo",
            "GITHUB_TOKEN": TOKEN,
        }
        yield state
