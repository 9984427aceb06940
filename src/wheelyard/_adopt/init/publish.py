"""Reads where the release goes, and what goes with the wheels."""

import re
from collections.abc import Iterator

from wheelyard._adopt.init import release as release_reader
from wheelyard._adopt.init.draft import Finding
from wheelyard._adopt.init.matrix import Matrix
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.release import Release
from wheelyard._adopt.init.shell import Command
from wheelyard._config.tables.publish import Publish

_VARIANTS_DIFFER = "each variant's files must differ"
_VERSION_START = re.compile(r"v?[*\[\d]")  # In a pattern for tags, such as `mycc-v[0-9]*`.


def findings(project: Project, release: Release, matrix: Matrix) -> Iterator[Finding]:
    """Yield the `publish` table, and what tells the variants' files apart."""
    sources: dict[str, str] = {}
    nightly_sources: dict[str, str] = {}
    for job in release.jobs:
        for command in job.commands:
            destination = release_reader.destination_of(command)
            if destination and job.workflow in release.scheduled:
                nightly_sources.setdefault(destination, job.workflow)
            if destination and "nightly" not in job.workflow.lower():
                sources.setdefault(destination, command.source)
    if "pypi" in sources:
        sources.pop("testpypi", None)  # It is for rehearsals, which `publish -- testpypi` does.
    destinations = list(sources) or list(Publish.to)
    source = next(iter(sources.values()), "")
    if destinations != list(Publish.to):
        yield Finding("publish.to", destinations, source)
    if "github" in nightly_sources:
        doubt = "the workflow also runs on a schedule. This would publish nightlies."
        yield Finding("publish.nightly-to", ["github"], nightly_sources["github"], doubt)
    for workflow, patterns in release.tag_patterns.items():
        prefixes = {_VERSION_START.split(pattern)[0] for pattern in patterns}
        if len(prefixes) == 1 and re.fullmatch(r"[\w./-]+", prefix := prefixes.pop()):
            yield Finding("tag-prefix", prefix, workflow)
    for command in filter(_builds_sdist, release.commands()):
        yield Finding("publish.sdist", True, command.source)
    for variant in matrix.variants[1:]:
        # PyPI takes no local version, so there a variant needs a name of its own.
        if {"pypi", "testpypi"} & {*destinations}:
            finding = Finding("name", f"{project.name}-{variant}", _VARIANTS_DIFFER)
        else:
            finding = Finding("version-suffix", f"+{variant.replace('-', '.')}", _VARIANTS_DIFFER)
        yield finding.under(variant=[variant])


def _builds_sdist(command: Command) -> bool:
    if "sdist" in command.words and command.after("setup.py") is not None:
        return True
    arguments = release_reader.front_end_arguments(command)
    if arguments is None or command.after("cibuildwheel") is not None:
        return False
    if {"--sdist", "-s"} & {*arguments}:
        return True
    # With neither flag, `build` makes both.
    return "build" in command.words and not {"--wheel", "-w", "maturin", "wheel"} & {*command.words}
