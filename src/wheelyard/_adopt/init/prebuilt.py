"""Chooses a prebuilt LLVM that can serve the project, or says why there is none."""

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


def prebuilt_for(pin: Pin, prebuilts: list[KnownBuild]) -> KnownBuild | None:
    """Return a build of just that LLVM. For one of conda-forge's, another bugfix release does."""
    for build in prebuilts:
        if pin.release == build.release or pin.commit == build.commit:
            return build
    major = pin.release.partition(".")[0]
    near = [build for build in prebuilts if build.table.get("conda", "").startswith(f"{major}.")]
    return near[0] if near and pin.is_from_conda else None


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
            yield matrix.only_on(lacking, finding)


def offer(pin: Pin, needs: Needs, *, is_stock: bool) -> Finding:
    """Say that LLVM will be built from source, and what could spare that."""
    doubt = "LLVM is built from source, which takes hours, once."
    releases = {commit: name for name, commit in known_builds.RELEASE_COMMITS.items()}
    release = pin.release or releases.get(pin.commit)
    if is_stock and release and not needs.has_bindings:
        doubt += " For conda-forge's build of this release, use this line and run `invoke lock`."
        if more := ", ".join(name for name in needs.projects if name != "mlir"):
            doubt += f" Add its packages for {more} to the spec in env/."
        return Finding("llvm.prebuilt", {"conda": release}, "built by conda-forge", doubt)
    return Finding("llvm.prebuilt", None, "", f"no known prebuilt fits, so {doubt}")
