"""Refuses what would go wrong in a repository with immutable releases.

Such a release takes no file once it is published, and its tag can never be used again, even after
the release is deleted. So the run that publishes it must bring every file.
"""

from collections.abc import Collection

from wheelyard._config import matrix
from wheelyard._config.matrix import Target
from wheelyard._core.errors import WheelyardError
from wheelyard._remote.github import Json, Repository


def refuse_if_closed(release: Json) -> None:
    """Fail if a release that still needs files is immutable already."""
    if release.get("immutable"):
        raise WheelyardError(
            f"The release {release['tag_name']} is immutable, so it takes no more files.",
            'push a new tag, and let wheelyard make the release: set workflow.release-on = ["tag"].'
            " Nightlies need a repository without immutable releases.",
        )


def refuse_to_close_early(
    repository: Repository, tag: str, target: Target, variants: Collection[str]
) -> None:
    """Fail if a new release of ``variants`` would become immutable while other runs have files."""
    if target.config.run == "nightly":
        later = "the next nightly"
        fix = "send nightlies to another repository, or to a bucket"
    elif lacking := set().union(*variants_by_destination(target).values()) - set(variants):
        later = f"the wheels of the variant {min(lacking)}"
        fix = "send all variants to the same destinations on GitHub, and publish them at once"
    else:
        return
    if repository.makes_releases_immutable():
        raise WheelyardError(
            f"{repository.name} has immutable releases, so once {tag} is published it could not"
            f" take {later}. Nothing was uploaded.",
            f"{fix}. If that setting is off by now, publish an empty release {tag} first.",
        )


def variants_by_destination(target: Target) -> dict[str, set[str]]:
    """Return the project's destinations that fill a version's release, each with its variants."""
    found: dict[str, set[str]] = {}
    for other in matrix.whole(target.config, [target.platform]):
        settings = other.settings.publish
        for destination in filter(settings.uses_github, settings.to):
            found.setdefault(destination, set()).add(other.variant)
    return found
