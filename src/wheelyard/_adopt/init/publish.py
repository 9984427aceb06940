"""Reads when and where the release is published, and what goes with the wheels."""

from collections.abc import Iterator

from wheelyard._adopt.init import release as release_reader
from wheelyard._adopt.init import workflows
from wheelyard._adopt.init.draft import Finding
from wheelyard._adopt.init.release import Release
from wheelyard._adopt.init.shell import Command
from wheelyard._adopt.init.shell_syntax import UNKNOWN
from wheelyard._adopt.init.uploads import Upload
from wheelyard._config.tables.publish import Publish
from wheelyard._config.tables.workflow import Workflow
from wheelyard._core import git
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError

_EVENTS = {
    "github-release": "for a GitHub release",
    "tag": "for a tag",
    "manual": "in a run by hand",
    "push": "for a push to a branch",
    "schedule": "on a schedule",
    "other": "after an event that wheelyard's workflow does not have",
}
_RELEASE_EVENTS = ("github-release", "tag", "manual")


def findings(release: Release) -> Iterator[Finding]:
    """Yield `publish` and `workflow`. An upload is carried over only if its event is known."""
    known = list(filter(_is_known_release, release.uploads))
    # A GitHub release also pushes its tag, so only one of the two may publish: the index's.
    automatic = [upload for upload in known if upload.event != "manual"]
    automatic.sort(key=lambda upload: upload.destination == "github")
    manual = [upload for upload in known if upload.event == "manual"]
    if known:
        yield from _routes(release, automatic, manual)
    else:
        yield Finding("publish.to", [], "nowhere, until you say where")
        doubt = (
            "it is not known when and where the project publishes, so the workflow will publish"
            ' nothing. To release each version tag, name a destination above, such as "pypi".'
        )
        yield Finding("publish.to", None, "", doubt)
    carried = {upload.destination for upload in known}
    for upload in release.uploads:
        is_nightly = upload.event == "schedule" or "nightly" in upload.workflow.lower()
        if upload not in known and (is_nightly or upload.destination not in carried):
            yield Finding("publish.to", None, "", _not_carried(upload))
    for workflow, triggers in release.triggers.items():
        if prefix := workflows.tag_prefix(triggers):
            yield Finding("tag-prefix", prefix, workflow)
    for command in filter(builds_sdist, release.commands()):
        yield Finding("publish.sdist", True, command.source)


def _is_known_release(upload: Upload) -> bool:
    is_open = upload.condition or upload.destination == UNKNOWN
    is_release = upload.event in _RELEASE_EVENTS and "nightly" not in upload.workflow.lower()
    return is_release and not is_open


def _routes(release: Release, automatic: list[Upload], manual: list[Upload]) -> Iterator[Finding]:
    first = (automatic or manual)[0]
    destinations = list(dict.fromkeys(upload.destination for upload in automatic or manual))
    if "pypi" in destinations and "testpypi" in destinations:
        destinations.remove("testpypi")  # It is for rehearsals, which `publish -- testpypi` does.
    yield Finding("publish.to", destinations, first.workflow)
    events = list(dict.fromkeys([first.event, *(upload.event for upload in manual)]))
    if events != list(Workflow.release_on):
        yield Finding("workflow.release-on", events, first.workflow)
    by_hand = list(dict.fromkeys(upload.destination for upload in manual))
    if by_hand and {*by_hand} != {*destinations}:
        yield Finding("workflow.manual-to", by_hand, manual[0].workflow)
    triggers = release.triggers[first.workflow]
    tags = workflows.patterns(triggers, "push", "tags")
    if first.event == "tag" and {*tags} - {"*", "**"}:
        yield Finding("workflow.tags", tags, first.workflow)
    types = workflows.patterns(triggers, "release", "types")
    if first.event == "github-release" and {*types} - {*Workflow.release_types}:
        yield Finding("workflow.release-types", types, first.workflow)
    for upload in automatic:
        if upload.event != first.event:
            doubt = f"{upload.workflow} uploads to {upload.destination} {_EVENTS[upload.event]}."
            doubt += f" Here that happens {_EVENTS[first.event]}."
            yield Finding("workflow.release-on", None, "", doubt)


def _not_carried(upload: Upload) -> str:
    where = (
        "an index that it does not name" if upload.destination == UNKNOWN else upload.destination
    )
    when = f"if {upload.condition}" if upload.condition else _EVENTS[upload.event]
    return (
        f"{upload.workflow} uploads to {where} {when}. That is not carried over: add it to"
        " publish.to, or to publish.nightly-to."
    )


def default_branch(context: Context, release: Release) -> Iterator[Finding]:
    """Ask git, which knows it in a clone. Otherwise the workflow or the only branch shows it."""
    remote = _ask_git(context, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
    local = _ask_git(context, "for-each-ref", "--format=%(refname:short)", "refs/heads")
    watched = [
        name
        for triggers in release.triggers.values()
        for name in workflows.patterns(triggers, "push", "branches")
        if name in local
    ]
    candidates = [name.removeprefix("origin/") for name in remote] or watched[:1] or local
    if Publish.branch in candidates or not candidates:
        return
    doubt = "" if len(candidates) == 1 else "git does not know the default branch. Name it."
    yield Finding("publish.branch", candidates[0], "the default branch", doubt)


def _ask_git(context: Context, *arguments: str) -> list[str]:
    try:
        return git.ask(context.runner, context.root, *arguments).split()
    except CommandError:  # There is no repository, or it has no remote.
        return []


def builds_sdist(command: Command) -> bool:
    if "sdist" in command.words and command.after("setup.py") is not None:
        return True
    arguments = release_reader.front_end_arguments(command)
    if arguments is None or command.after("cibuildwheel") is not None:
        return False
    if {"--sdist", "-s"} & {*arguments}:
        return True
    # With neither flag, `build` makes both.
    return "build" in command.words and not {"--wheel", "-w", "maturin", "wheel"} & {*command.words}
