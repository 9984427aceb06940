"""Chooses a prebuilt LLVM that can serve the project, or says why there is none."""

from collections.abc import Iterator
from dataclasses import dataclass

from packaging.version import Version

from wheelyard._adopt.init import llvm_pin
from wheelyard._adopt.init.draft import Finding, TableDraft
from wheelyard._adopt.init.llvm_pin import Pin
from wheelyard._adopt.init.matrix import Matrix
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.release import ReleaseProcess
from wheelyard._config.model import Settings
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


def assumed_pin(project: Project, release: ReleaseProcess, needs: Needs) -> Pin:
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


def other_presets(
    pin: Pin, chosen: KnownBuild | None, fitting: list[KnownBuild], matrix: Matrix, *, is_free: bool
) -> Iterator[Finding]:
    """Offer a preset that would spare a source build, or the locks that are not shipped.

    It is only offered, since it is another release, and a third party's. A project ``is_free`` if
    it names no version of LLVM. Any other is offered only its own major version.
    """
    if isinstance(chosen, known_builds.Preset):
        return
    if chosen and all(_is_shipped_for(chosen, name) for name in matrix.platforms):
        return
    major = pin.release.partition(".")[0]
    for build in fitting:
        is_near = is_free or build.release.startswith(f"{major}.")
        is_everywhere = all(_is_shipped_for(build, name) for name in matrix.platforms)
        if "preset" in build.table and is_near and is_everywhere:
            doubt = (
                f"a preset has LLVM {build.release} for all your platforms, with nothing to"
                f" build or lock. It is built by {build.builder}. To take it, use this line and"
                f' release = "{build.release}".'
            )
            yield Finding("llvm.prebuilt", dict(build.table), "", doubt)
            return


def _is_shipped_for(build: KnownBuild, platform: str) -> bool:
    return any(
        other.table == build.table for other in known_builds.shipped(platforms.named(platform))
    )


def comes_only_with_mlir(prebuilt: KnownBuild) -> bool:
    """Say whether `projects = []` would ask for a lock of LLVM alone that is not shipped."""
    if "conda" not in prebuilt.table:
        return False
    alike = [build for build in shipped() if build.table == prebuilt.table]
    return all("mlir" in build.traits.projects for build in alike)


def without_prebuilt(matrix: Matrix, prebuilt: KnownBuild) -> Iterator[Finding]:
    """Turn a preset off where it has no build. conda-forge's can be locked for any platform."""
    if isinstance(prebuilt, known_builds.Preset):
        lacking = [name for name in matrix.platforms if name not in prebuilt.wheels]
        if lacking:
            finding = Finding("llvm.prebuilt", False, "the preset has no build for these")
            yield matrix.only_on(lacking, finding)


def lacks_backends_unless_asked(prebuilt: KnownBuild | None) -> bool:
    """Say whether `llvm.targets` decides which backends there are, as in a source build."""
    if isinstance(prebuilt, known_builds.Preset):
        return prebuilt.for_other_targets is not None
    return prebuilt is None


def oldest_macos(draft: TableDraft, matrix: Matrix) -> Iterator[Finding]:
    """Raise `macos` to a preset's oldest, or drop the preset if users have an older macOS."""
    preset = known_builds.presets().get(draft.get("llvm.prebuilt", {}).get("preset", ""))
    if preset is None:
        return
    stated = [each.value for each in draft.findings if each.key == "macos" and not each.doubt]
    for name in matrix.platforms:
        needed = preset.oldest.get(name)
        if not (needed and name.startswith("macos")):
            continue
        promised = min(stated, key=Version, default=Settings.macos)
        if Version(promised) >= Version(needed):
            continue
        if not (stated or matrix.was_released_for(name)):
            yield Finding("macos", needed, "the preset's oldest")
            continue
        reason = f"the preset needs macOS {needed}"
        yield matrix.only_on([name], Finding("llvm.prebuilt", False, reason))
        doubt = (
            f"{reason}, and the release runs on {promised}, so LLVM is built from source there. To"
            " take the preset, use this line and remove that override."
        )
        yield Finding("macos", needed, "", doubt)


def without_assertions(prebuilt: KnownBuild, needs: Needs) -> Iterator[Finding]:
    """Offer conda-forge's build in place of one with assertions, which is larger and slower.

    It is only offered, since it needs a lock. The figures are those of `scripts/bench prebuilts`.
    """
    if prebuilt.traits.assertions and not needs.has_bindings:
        doubt = (
            "the preset has assertions on. With conda-forge's build of this release, a wheel is"
            " about a seventh smaller, and compiles in a fifth less time. For that, use this line"
            " and run `invoke lock`."
        )
        yield Finding("llvm.prebuilt", {"conda": prebuilt.release}, "built by conda-forge", doubt)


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
