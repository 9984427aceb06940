"""Decides whether a nightly is complete."""

import re
from collections.abc import Iterable, Sequence

from packaging.utils import canonicalize_version

from wheelyard._config.matrix import Target
from wheelyard._publish import listing
from wheelyard._wheel.unpacked import runs_on


def is_whole(listed: Iterable[str], targets: Sequence[Target], version: str) -> bool:
    """Say whether the listed files of one version serve every target."""
    files = [file for file in listed if listing.version_of(file) == canonicalize_version(version)]
    has_sdist = any(file.endswith(f"-{version}.tar.gz") for file in files)
    for target in targets:
        if target.makes_sdist and not has_sdist:
            return False
        for_platform = re.compile(rf"({target.platform.in_tags}|-any)[\w.]*\.whl$")
        wheels = [file for file in files if for_platform.search(file)]
        for python in target.pythons():
            if not any(runs_on(wheel, python) for wheel in wheels):
                return False
    return True
