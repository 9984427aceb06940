"""Chooses a prebuilt LLVM that can serve the project, or says why there is none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from wheelyard._adopt.init import llvm_pin
from wheelyard._adopt.init.draft import Finding
from wheelyard._adopt.init.llvm_pin import Pin
from wheelyard._adopt.init.matrix import Matrix
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.release import Release
from wheelyard._llvm import known_builds
from wheelyard._llvm.known_builds import KnownBuild
from wheelyard._systems import platforms

_LAST_OLD_RELEASES = (
    *("10.0.1", "11.1.0", "12.0.1", "13.0.1", "14.0.6"),
    *("15.0.7", "16.0.6", "17.0.6", "18.1.8"),
)
_OWN_WHEEL = re.compile(
    r"pip\b.* (?:download|install) .*?(?<!\S)\"?((?:\w+-)?(?:llvm|mlir))\b\S*=="
)
_OWN_ARCHIVE = re.compile(r"https://[^\s@]*/([^\s/@]*llvm(?!-project)[^\s/]*\.tar\.\w+)")


@dataclass(frozen=True)
class Needs:
    """What a prebuilt must have."""

    projects: list[str]
    targets: list[str]
    has_bindings: bool

    def are_met_by(self, build: KnownBuild) -> bool:
        traits = build.traits
        return (
            {*self.projects} <= {*traits.projects}
            and {*self.targets} <= {*traits.targets, "host", "all"}
            and (traits.has_binding_sources or not self.has_bindings)
        )


def shipped() -> list[KnownBuild]:
    """Return the prebuilts, best first: conda-forge's before a third party's, then the newest."""
    builds = known_builds.shipped(platforms.named("linux-x86_64"))
    builds.reverse()
    return sorted(builds, key=lambda build: "preset" in build.table)


def assumed_pin(project: Project, release: Release, needs: Needs) -> Pin:
    """With no pin, take the best prebuilt of the major version that the project asks for."""
    major, source = llvm_pin.major_version(project, release) or ("", "")
    source = f"{source} asks for LLVM {major}" if major else "no pin in sight"
    builds = [build for build in shipped() if build.release.startswith(major)]
    if builds:
        best = next(filter(needs.are_met_by, builds), builds[0])
        return Pin(source, release=best.release)
    old = (name for name in _LAST_OLD_RELEASES if name.startswith(major))
    return Pin(source, release=next(old, f"{major}.1.0"))


def same_major(pin: Pin, prebuilts: list[KnownBuild]) -> KnownBuild | None:
    major = pin.release.partition(".")[0]
    return next((build for build in prebuilts if build.release.startswith(f"{major}.")), None)


def prebuilt_for(pin: Pin, prebuilts: list[KnownBuild]) -> KnownBuild | None:
    """Return a build of just that LLVM. For one of conda-forge's, another bugfix release does."""
    for build in prebuilts:
        if pin.release == build.release or pin.commit == build.commit:
            return build
    near = same_major(pin, prebuilts)
    return near if near and pin.is_from_conda and "conda" in near.table else None


def comes_only_with_mlir(prebuilt: KnownBuild) -> bool:
    """Say whether `projects = []` would ask for a lock of LLVM alone that is not shipped."""
    if "conda" not in prebuilt.table:
        return False
    alike = [build for build in shipped() if build.table == prebuilt.table]
    return all("mlir" in build.traits.projects for build in alike)


def without_prebuilt(matrix: Matrix, prebuilt: KnownBuild) -> Iterator[Finding]:
    """conda-forge's builds can be locked for any platform. A preset has its own few."""
    if isinstance(prebuilt, known_builds.Preset):
        lacking = [name for name in matrix.platforms if name not in prebuilt.wheels]
        if lacking:
            finding = Finding("llvm.prebuilt", False, "the preset has no build for these")
            yield finding.under(platform=matrix.patterns(lacking))


def settings(prebuilt: KnownBuild | None, near: KnownBuild | None) -> Iterator[Finding]:
    """Yield the prebuilt. With none, ``near`` is one that another release would allow."""
    doubt = "no known prebuilt fits, so LLVM is built from source. That takes hours, once."
    if prebuilt:
        yield Finding("llvm.prebuilt", dict(prebuilt.table), f"built by {prebuilt.builder}")
    elif near:
        doubt += f' With release = "{near.release}", this one would fit.'
        yield Finding("llvm.prebuilt", dict(near.table), f"built by {near.builder}", doubt)
    else:
        yield Finding("llvm.prebuilt", None, "", doubt)


def of_the_release(release: Release) -> Iterator[Finding]:
    """Name the prebuilt that the release downloads. Only a download would give its hash."""
    texts = [(command.line, command.source) for command in release.main.before]
    if options := release.main.cibuildwheel:
        texts.append((options.script("before-all"), options.source("before-all")))
    for text, source in texts:
        for key, pattern in (("pip", _OWN_WHEEL), ("url", _OWN_ARCHIVE)):
            if found := pattern.search(text):
                doubt = f"{source} takes LLVM from {found[1]}. To use that, set prebuilt.{key}"
                yield Finding("llvm.prebuilt", None, "", f"{doubt} and prebuilt.sha256.")
                return
