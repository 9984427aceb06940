"""Recognises the commands that publish, and says what is not understood of each."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from twine.utils import DEFAULT_REPOSITORY, TEST_REPOSITORY

from wheelyard._adopt.init.shell import ShellCommand

_TO_GITHUB = re.compile(r"gh-release|release-action|upload-release|^gh release (create|upload)")
_WHEELS = re.compile(r"(?m)(\.whl|\*)(,| |$)")
_TO_INDEX = re.compile(
    r"\b(pypi-publish|twine upload|(uv|poetry|hatch|flit|pdm|maturin) (publish|upload))"
)
# The others, and `uv --index`, look the index up in settings that are not read here.
_PLAIN_TOOLS = ("pypi-publish", "twine upload", "uv publish")
_INDEX_OPTIONS = ("-r", "--repository", "--repository-url", "--repository_url", "--publish-url")
_INDEX_VARIABLES = ("TWINE_REPOSITORY", "TWINE_REPOSITORY_URL", "UV_PUBLISH_URL")
_OTHER_VARIABLE = re.compile(r"UV_(PUBLISH_INDEX|CONFIG_FILE)")
_INDEXES = {DEFAULT_REPOSITORY: "pypi", TEST_REPOSITORY: "testpypi"}
# These say who uploads, from which folder, or with which words. They change no destination.
_HARMLESS = re.compile(
    r"-[upt]|--(user(name)?|password|(repo.)?token|trusted-publishing|non-interactive|verbose"
    r"|skip.existing|disable-progress-bar|packages.dir|print.hash|attestations|verify.metadata"
    r"|files?|file_glob|artifacts|asset_\w+|upload_url|fail_on_unmatched_files|clobber|overwrite"
    r"|tag(_name)?|verify-tag|name|title|body\w*|notes(-file)?|generate.*|allowUpdates|make_latest)"
)


class UploadStep(NamedTuple):
    """A step that publishes after an event. ``doubt`` is the part that is not understood."""

    destination: str
    event: str
    workflow: str
    doubt: str
    environment: str


def destination_of(command: ShellCommand) -> tuple[str, str] | None:
    """Return where a command publishes wheels, as `publish.to` names it, and any doubt."""
    if _TO_GITHUB.search(command.line) and _WHEELS.search(command.line):
        return "github", _doubt(command, command.words, ())
    tool = _TO_INDEX.search(command.line)
    if tool is None:
        return None
    named = command.values(*_INDEX_OPTIONS)
    named += [command.env[name].value for name in _INDEX_VARIABLES if name in command.env]
    index = next(filter(None, named), "pypi")
    index = _INDEXES.get(f"{index.rstrip('/')}/", index)
    # A URL with a password in it must not reach the table.
    if not re.fullmatch(r"(test)?pypi|https?://[^@$]+", index):
        return "an index", "whose address it does not give"
    if tool[1] not in _PLAIN_TOOLS or any(map(_OTHER_VARIABLE.fullmatch, command.env)):
        return index, f"or wherever the settings for `{tool[1]}` say"
    return index, _doubt(command, command.after(*tool[1].split()) or command.words, _INDEX_OPTIONS)


def _doubt(command: ShellCommand, words: Sequence[str], read: Sequence[str]) -> str:
    """Name the first thing that may change whether or where a command uploads."""
    for previous, word in itertools.pairwise(["", *words]):
        name, _, value = word.partition("=")
        is_option = name.startswith("-") and name not in read and value != "false"
        may_hold_options = re.fullmatch(r"\$[{}\w]+", word) and not _HARMLESS.fullmatch(previous)
        if may_hold_options or (is_option and not _HARMLESS.fullmatch(name)):
            return f"with {name}"
    return command.condition and f"if {command.condition}"
