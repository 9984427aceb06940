"""Recognises the commands that publish, and where they publish to."""

import re
from typing import NamedTuple

from twine.utils import DEFAULT_REPOSITORY

from wheelyard._adopt.init.shell import Command
from wheelyard._adopt.init.shell_syntax import UNKNOWN, is_known

_GITHUB_RELEASE = re.compile(
    r"gh-release|release-action|upload-release|^gh release (create|upload)"
)
_INDEX_UPLOAD = re.compile(
    r"pypi-publish|twine upload|\b(uv|poetry|hatch|flit|pdm|maturin) (publish|upload)"
)
_INDEX_OPTIONS = ("-r", "--repository", "--repository-url", "--repository_url", "--publish-url")
_INDEX_VARIABLES = ("TWINE_REPOSITORY", "TWINE_REPOSITORY_URL", "UV_PUBLISH_URL")


class Upload(NamedTuple):
    """A step that publishes after an event. ``condition`` is an `if` that only a run can decide."""

    destination: str
    event: str
    workflow: str
    condition: str


def destination_of(command: Command) -> str | None:
    """Return where a command publishes, as `publish.to` names it. That may be unknown."""
    if _GITHUB_RELEASE.search(command.line):
        return "github"
    if not _INDEX_UPLOAD.search(command.line):
        return None
    named = command.values(*_INDEX_OPTIONS, "--index")
    named += [command.env[name].value for name in _INDEX_VARIABLES if name in command.env]
    index = next(filter(None, named), "pypi")
    if re.search(r"test\.?pypi", index):
        return "testpypi"
    if index.rstrip("/") in ("pypi", DEFAULT_REPOSITORY.rstrip("/")):
        return "pypi"
    # A URL with a password in it must not reach the table.
    return index if is_known(index) and re.fullmatch(r"https?://[^@]+", index) else UNKNOWN
