"""Reads when and where the release is published, and what goes with the wheels."""

from collections.abc import Iterator

from wheelyard._adopt.init import release as release_reader
from wheelyard._adopt.init import workflows
from wheelyard._adopt.init.draft import Finding
from wheelyard._adopt.init.release import ReleaseProcess
from wheelyard._adopt.init.shell import ShellCommand
from wheelyard._adopt.init.uploads import UploadStep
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
_RANKS = {"pypi": 0, "github": 2, "testpypi": 3}  # Any other index comes second.


def findings(release: ReleaseProcess) -> Iterator[Finding]:
    """Yield `publish` and `workflow`. Only an upload that is wholly understood is carried over."""
    uploads = _carried(release)
    if uploads:
        yield from _routes(release, uploads)
    else:
        yield Finding("publish.to", [], "nowhere, until you say where")
        doubt = (
            "it is not known when and where the project publishes, so the workflow will publish"
            ' nothing. To release each version tag, name a destination above, such as "pypi".'
        )
        yield Finding("publish.to", None, "", doubt)
    for upload in release.uploads:
        if upload not in uploads:
            how = f"{upload.destination} {_EVENTS[upload.event]}, {upload.doubt}".strip(", ")
            doubt = f"{upload.workflow} uploads to {how}. That is not carried over: add it to"
            yield Finding("publish.to", None, "", f"{doubt} publish.to, or to publish.nightly-to.")
    for workflow in [uploads[0].workflow] if uploads else release.triggers:
        if prefix := workflows.tag_prefix(release.triggers[workflow]):
            yield Finding("tag-prefix", prefix, workflow)
    for command in filter(builds_sdist, release.commands()):
        yield Finding("publish.sdist", True, command.source)


def _carried(release: ReleaseProcess) -> list[UploadStep]:
    """Return the uploads that the new workflow can make just as the old ones did.

    The new workflow has one automatic trigger for all destinations. If the old ones had several,
    PyPI's is kept. Manual uploads are kept beside it:

        pypi, for a tag                   carried over
        github, for the same tags         carried over
        github, for a GitHub release      a doubt: it has another trigger
        testpypi, in a run by hand        carried over
    """
    known = [
        upload
        for upload in release.uploads
        if upload.event in _RELEASE_EVENTS
        and not (upload.doubt or "nightly" in upload.workflow.lower())
    ]
    known.sort(key=lambda upload: _RANKS.get(upload.destination, 1))
    automatic = [upload for upload in known if upload.event != "manual"]
    manual = [upload for upload in known if upload.event == "manual"]
    main = automatic or manual
    carried = [upload for upload in main if upload.event == main[0].event]
    carried = [one for one in carried if _filters(release, one) == _filters(release, main[0])]
    if main and main[0].destination == "pypi":  # `publish -- testpypi` is there for rehearsals.
        carried = [upload for upload in carried if upload.destination != "testpypi"]
    return carried + manual if automatic else carried


def _filters(release: ReleaseProcess, upload: UploadStep) -> list[str]:
    """Return the tags, or the types of GitHub release, for which an upload's workflow runs."""
    where = ("push", "tags") if upload.event == "tag" else ("release", "types")
    return workflows.patterns(release.triggers[upload.workflow], *where)


def _routes(release: ReleaseProcess, uploads: list[UploadStep]) -> Iterator[Finding]:
    first = uploads[0]
    destinations = [*dict.fromkeys(one.destination for one in uploads if one.event == first.event)]
    yield Finding("publish.to", destinations, first.workflow)
    events = [*dict.fromkeys(upload.event for upload in uploads)]
    if events != list(Workflow.release_on):
        yield Finding("workflow.release-on", events, first.workflow)
    by_hand = [*dict.fromkeys(one.destination for one in uploads if one.event == "manual")]
    if by_hand and {*by_hand} != {*destinations}:
        yield Finding("workflow.manual-to", by_hand, uploads[-1].workflow)
    filters = _filters(release, first)
    if first.event == "tag" and {*filters} - {"*", "**"}:
        yield Finding("workflow.tags", filters, first.workflow)
    if first.event == "github-release" and {*filters} - {*Workflow.release_types}:
        yield Finding("workflow.release-types", filters, first.workflow)
    for upload in uploads:
        # The new workflow names its environment after the destination.
        if upload.environment not in ("", upload.destination):
            doubt = f"{upload.workflow} uploads from the environment {upload.environment}. Give its"
            doubt += " reviewers and its trusted publisher to the new workflow's."
            yield Finding("publish.to", None, "", doubt)


def default_branch(context: Context, release: ReleaseProcess) -> Iterator[Finding]:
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


def builds_sdist(command: ShellCommand) -> bool:
    if "sdist" in command.words and command.after("setup.py") is not None:
        return True
    arguments = release_reader.front_end_arguments(command)
    if arguments is None or command.after("cibuildwheel") is not None:
        return False
    if {"--sdist", "-s"} & {*arguments}:
        return True
    # With neither flag, `build` makes both.
    return "build" in command.words and not {"--wheel", "-w", "maturin", "wheel"} & {*command.words}
