"""Holds the release to the last one that its destination has."""

import functools
from collections.abc import Iterator, Sequence

from packaging.utils import canonicalize_name
from packaging.version import Version

from wheelyard._compare import companions, public_index, releases, verdict
from wheelyard._compare.releases import Release
from wheelyard._compare.verdict import Rules, Succession
from wheelyard._config import matrix
from wheelyard._config.matrix import Target
from wheelyard._config.tables.compare import AcceptedLoss
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._core.secrets import redact
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import Outcome, Stage, Step, TargetResult, Task, finished
from wheelyard._publish.destination import LOCAL
from wheelyard._release.wheelhouse import TargetBuild, distinct
from wheelyard._remote.published import PublishedFile

# These destinations hold no real release, so a run for them compares with `compare.project`.
_REHEARSALS = (LOCAL, "testpypi")


class CompareStage(Stage):
    def resolve(self, run: Run, results: Sequence[TargetResult]) -> Iterator[Task]:
        if results:
            name = redact(str(run.options.destination))
            note = f"with the last release at {name}"
            if name in _REHEARSALS:
                project = results[0].target.settings.compare.project
                note = f"with {project} on PyPI" if project else "compare.project is not set"
            yield Task(name, [Step(note=note)], functools.partial(_compare_all, run, results))


def _compare_all(run: Run, results: Sequence[TargetResult]) -> Outcome:
    variants: dict[str, list[tuple[Target, TargetBuild]]] = {}
    for target, build in finished(results):
        variants.setdefault(target.variant, []).append((target, build))
    successions: list[Succession] = []
    for group in variants.values():
        successions += _of_variant(run, group[0][0], [build for _, build in group])
    if run.options.destination in _REHEARSALS:
        verdict.hold(successions, "on PyPI")
    else:
        verdict.hold(successions, f"at {run.destination(results[0].target).name}")
    return Outcome()


def _of_variant(run: Run, target: Target, builds: Sequence[TargetBuild]) -> Iterator[Succession]:
    def waivers(platform: str) -> Sequence[AcceptedLoss]:
        return target.config.settings(platform, target.variant).compare.waive

    rules = Rules(waivers, is_rehearsal=run.options.destination == LOCAL)
    artifacts = distinct(builds, "wheel", "companion", "sdist")
    files = [PublishedFile.of_path(run.wheelhouse.path(artifact)) for artifact in artifacts]
    find = _on_pypi if run.options.destination in _REHEARSALS else _at_destination
    for new in companions.joined(releases.of_files(files)):
        yield from (Succession(old, new, rules) for old in find(run, target, new))


def _at_destination(run: Run, target: Target, new: Release) -> list[Release]:
    destination = run.destination(target)
    files = destination.files_of(target, new.project)
    if files is None:
        # `publish` refuses such an index itself, and says more.
        if target.settings.publish.require_listing and not run.schedule.uploads:
            raise WheelyardError(
                f"No listing of {new.project} was found at {destination.name}.",
                "set publish.listings to the URL that pip takes as --index-url.",
            )
        console.detail(f"{destination.name} has no listing, so there is nothing to compare with")
        return []
    published = _without_other_variants(target, releases.of_project(files, new.project))
    earlier = releases.below(published, new.version)
    if not earlier:
        console.detail(f"{destination.name} has no release of {new.project} below {new.version}")
    return [
        companions.of_published(old, lambda name: destination.files_of(target, name) or [])
        for old in earlier
    ]


def _on_pypi(run: Run, target: Target, new: Release) -> list[Release]:
    project = target.settings.compare.project
    if project is None:
        console.detail("compare.project is not set, so there is nothing to compare with")
        return []
    # If one variant has that project's name, the others are other projects.
    names = {canonicalize_name(other.distribution or "") for other in _all_variants(target)}
    if canonicalize_name(project) in names - {new.project}:
        console.detail(f"{new.project} is another project than {project}")
        return []
    files_of = functools.partial(public_index.files_of, run.context)
    try:
        published = releases.of_project(files_of(project), project)
    except WheelyardError as error:
        if run.options.destination != LOCAL:
            raise
        # A rehearsal must work offline. Each upload that leaves this machine compares by itself.
        console.warn(f"this rehearsal was not compared with {project}. {error.cause}")
        return []
    if not published:
        raise WheelyardError(
            f"The index has no release of {project}, which compare.project names.",
            "correct that name, or remove it before a first release.",
        )
    earlier = releases.nearest(_without_other_variants(target, published), new.version)
    return [companions.of_published(old, files_of) for old in earlier]


def _all_variants(target: Target) -> list[Target]:
    return matrix.whole(target.config, [target.platform])


def _without_other_variants(target: Target, published: Sequence[Release]) -> list[Release]:
    """Leave out the releases of variants that differ by a public suffix, such as `.post1`.

    With the suffixes "" and ".post1", the variant with the latter keeps 1.0.post1 and
    1.1.post1.dev5, and drops 1.1. If it has no release yet, it goes by those with no suffix.
    Local suffixes, such as `+cu130`, are told apart in ``releases``.
    """

    def public_suffix(of: Target) -> str:
        return of.settings.version_suffix.partition("+")[0]

    def suffix_of(version: Version) -> str:
        """A nightly's `.dev` follows the suffix."""
        spellings = (version.public, version.public.partition(".dev")[0])
        fitting: list[str] = []
        for spelling in spellings:
            fitting += filter(spelling.endswith, suffixes)
        return max(fitting, key=len, default="")

    suffixes = set(map(public_suffix, _all_variants(target)))
    for wanted in (public_suffix(target), ""):
        found = [release for release in published if suffix_of(release.version) == wanted]
        if found:
            return found
    return []


STAGE = CompareStage()
