"""A folder in the branch that GitHub Pages serves. The rest of the branch is left as it is."""

import base64
import functools
from collections.abc import Callable
from pathlib import Path

from wheelyard._config.tables.publish import Publish
from wheelyard._core import git, secrets
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError, WheelyardError
from wheelyard._publish.storage import IndexFolder
from wheelyard._remote import network
from wheelyard._remote.github import Repository, with_retries

_FIX = "check the repository, that the token has `contents: write`, and the branch's rules."
# What git says when another push came first, and when the server or the network failed.
_TRANSIENT = (
    *("fetch first", "non-fast-forward", "cannot lock ref", "failed to update ref"),
    *("incorrect old value", "reference already exists"),
    *("returned error: 5", "returned error: 429", "unexpected disconnect", "Connection reset"),
)


class PagesBranch:
    """A checkout of the branch, whose changes ``flush`` pushes.

    If another push comes first, the changes are made again on top of it.
    """

    def __init__(
        self, context: Context, repository: Repository, settings: Publish, checkout: Path
    ) -> None:
        self._context = context
        self._repository = repository
        self._settings = settings
        self._checkout = checkout
        self._folder = IndexFolder(checkout / settings.static.path)
        self._ref = f"refs/heads/{settings.static.branch}"
        self._changes: dict[str, bytes | None] = {}
        self._has_pushed = False
        self._config = {
            "user.name": "wheelyard",
            "user.email": "wheelyard@localhost",
            "commit.gpgSign": "false",
            "core.autocrlf": "false",
            "core.symlinks": "false",
            "core.hooksPath": str(checkout / ".git/no-hooks"),
        }
        if repository.token:
            login = base64.b64encode(f"x-access-token:{repository.token}".encode()).decode()
            secrets.remember(login)
            self._config[f"http.{repository.url}.extraHeader"] = f"Authorization: Basic {login}"
        self._git("init", "--quiet", "--initial-branch=pages")
        self._git("remote", "add", "origin", repository.url)
        # The branch may hold a large site. Only this folder's files are fetched.
        self._git("sparse-checkout", "set", "--cone", settings.static.path)
        self._retried("reading the branch", self._update)

    def keys(self, folder: str) -> list[str]:
        return self._folder.keys(folder)

    def read(self, key: str) -> bytes | None:
        return self._folder.read(key)

    def write(self, key: str, data: bytes) -> None:
        self._changes[key] = data
        self._folder.write(key, data)

    def delete(self, key: str) -> None:
        self._changes[key] = None
        self._folder.delete(key)

    def flush(self) -> None:
        self._retried("pushing the pages", self._push)
        self._changes.clear()

    def request_build(self) -> None:
        """Ask for a build of the site. A push with a workflow's token may start none."""
        if not self._has_pushed:
            return
        request = functools.partial(self._repository.call, "POST", "pages/builds")
        fix = (
            "in the repository's settings, have Pages deploy from the branch"
            f" {self._settings.static.branch}, and give the token `pages: write`."
        )
        with_retries("starting a build of the site, whose pages are pushed", request, fix=fix)

    def _update(self) -> bool:
        """Check out the branch as it is now, and say whether it exists."""
        if not self._git("ls-remote", "origin", self._ref):
            return False
        self._git("fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", self._ref)
        self._git("reset", "--quiet", "--hard", "FETCH_HEAD")
        return True

    def _push(self) -> None:
        if not self._update():
            (self._checkout / ".nojekyll").touch()  # The site is served as it is, and sooner.
        for key, data in self._changes.items():
            if data is None:
                self._folder.delete(key)
            else:
                self._folder.write(key, data)
        self._git("add", "--all", "--force")
        if self._git("status", "--porcelain"):
            self._git("commit", "--quiet", "--message", "Update the package index")
        self._git("push", "--quiet", "origin", f"HEAD:{self._ref}")
        self._has_pushed = True

    def _retried(self, what: str, action: Callable[[], object]) -> None:
        try:
            network.retried(what, action, _is_transient, self._settings.patience)
        except CommandError as error:
            cause = f"{self._repository.name} failed while {what}: {error.output.strip()}"
            raise WheelyardError(cause, _FIX) from None

    def _git(self, *arguments: str) -> str:
        env = git.env(self._config)
        return git.ask(self._context.runner, self._checkout, *arguments, variables=env)


def _is_transient(error: Exception) -> bool:
    return isinstance(error, CommandError) and any(clue in error.output for clue in _TRANSIENT)
