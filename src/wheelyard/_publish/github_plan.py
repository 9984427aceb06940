"""What GitHub can say about a tag's run before anything is built."""

import functools
import os
from collections.abc import Collection

from packaging.utils import canonicalize_name

from wheelyard._config.matrix import Target
from wheelyard._publish import github_immutable, github_notes
from wheelyard._remote.github import Repository, with_retries


def needs_build(target: Target, tags: Collection[str]) -> bool:
    """Say whether a commit with these tags is still to be released. Fail if GitHub would refuse.

    Publishing promoted files makes their tag, which starts the workflow. That run would put rebuilt
    files in their place, at every destination that lacks them so far.
    """
    own_name = os.environ.get("GITHUB_REPOSITORY")
    name = target.settings.publish.github.repository or own_name
    if not name:
        return True
    is_elsewhere = own_name is not None and own_name.lower() != name.lower()
    if is_elsewhere and not github_immutable.variants_by_destination(target):
        return True  # Its tags start no run here, and this run's token may not read it.
    repository = Repository(name, to_upload=False)
    for tag in tags:
        look = functools.partial(_needs_files, repository, target, tag)
        if not with_retries(f"reading {tag}", look):
            return False
    return True


def _needs_files(repository: Repository, target: Target, tag: str) -> bool:
    release = repository.release(tag)
    stamps = github_notes.stamps(release)
    if target.distribution:  # Otherwise only a build knows the project's name.
        project = canonicalize_name(target.distribution)
        stamps = [stamp for stamp in stamps if stamp.project in (None, project)]
    if stamps:  # A second run of a tag may have nothing to add, even to an immutable release.
        return not any(stamp.is_promoted for stamp in stamps)
    for variants in github_immutable.variants_by_destination(target).values():
        if release is None or release["draft"]:
            github_immutable.refuse_to_close_early(repository, tag, target, variants)
        else:
            github_immutable.refuse_if_closed(release)
    return True
