"""Builds, repairs and packs each target's wheels, sdist and tool archive, into wheelhouse/."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.specifiers import SpecifierSet

from wheelyard._build import early_imports, versions, wheel_set
from wheelyard._build.artifacts import Output, PythonBuild
from wheelyard._build.inputs import BuildInputs
from wheelyard._build.wheel_set import PassResult, StoredSet
from wheelyard._config import matrix
from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._core.errors import CommandError, UsageError, WheelyardError
from wheelyard._core.secrets import redact
from wheelyard._core.shared_work import SharedWork
from wheelyard._core.store import Entry
from wheelyard._llvm import backends
from wheelyard._passes import table as passes
from wheelyard._pipeline import origin
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import BuildStage, Outcome, Step, TargetResult, Task
from wheelyard._release.build_origin import Origin
from wheelyard._release.wheelhouse import Artifact, TargetBuild
from wheelyard._source import sources
from wheelyard._systems import platforms
from wheelyard._toolchain.systems import toolchain_of
from wheelyard._wheel.unpacked import runs_on


@dataclass(frozen=True)
class _File:
    """One file of a target. It has no ``entry`` in a plan, unless it is cached."""

    build: PythonBuild
    output: Output
    entry: Entry | None
    pythons: Sequence[str] = ()  # Those that a wheel serves, as far as is known.


class Wheels(BuildStage):
    uses_wheelhouse = True

    def check(self, run: Run, target: Target) -> None:
        if archive := target.settings.archive:
            sources.named_files(run.context, target.config.project, archive.files, "archive.files")
        _check_twin_variants(run, target)
        passes.check(target)
        early_imports.check_config(target)

    def outline(self, target: Target) -> Sequence[str | None]:
        return target.pythons()

    def resolve(self, run: Run, results: Sequence[TargetResult]) -> Iterator[Task]:
        pending = [result for result in results if result.build is None]
        for number, result in enumerate(pending):
            built_later = [later.target.name for later in pending[number + 1 :]]
            yield self.resolve_target(run, result, built_later)
        if run.schedule.tidies_wheelhouse:
            yield Task("", [], functools.partial(_discard_what_left_the_matrix, run))

    def resolve_target(
        self, run: Run, result: TargetResult, built_later: Sequence[str] = ()
    ) -> Task:
        target = result.target
        if result.base_version is None:
            return Task.waiting_for_version(target.name, target.pythons())
        build_inputs = run.build_inputs(result)
        version = versions.with_suffix(result.base_version, target)
        steps, files = _plan(build_inputs, result, version)
        later = list(wheel_set.through_passes(build_inputs, _packed(files), make=False))
        steps += map(_step_of, later)
        is_cached = all(step.cached for step in steps)
        if not is_cached:
            build_inputs.runners.check("wheels")
            _check_backends(result)

        def work() -> Outcome:
            with console.recording_warnings() as warnings:
                with run.context.scratch() as scratch:
                    shared = SharedWork(scratch)
                    made = list(_files(build_inputs, result, version, make=True, shared=shared))
                entries = [file.entry for file in made if file.entry]
                read = [name for entry in entries for name in entry.facts.get("read", ())]
                dead_links = _dead_links(build_inputs, result, version, made)
                pythons = {file.build.python for file in made}
                made_from = origin.describe(run, build_inputs, pythons, read, dead_links)
                passed = list(wheel_set.through_passes(build_inputs, _packed(made), make=True))
            entries += [each.entry for each in passed if each.entry]
            shipped = _shipped(made, passed)
            build = _record(run, result, version, list(shipped.values()), made_from)
            build = dataclasses.replace(build, warnings=warnings)
            for artifact in build.files:
                served = f" for Python {', '.join(artifact.pythons)}" if artifact.pythons else ""
                console.detail(f"{artifact.file} ({console.megabytes(artifact.size)}){served}")
            folders = {path.name: path.parent for path in shipped}
            build = run.wheelhouse.add(build, folders, [*built_later, *_outdated(run, target)])
            return Outcome(
                [dataclasses.replace(result, build=build)],
                cached=all(entry.reused for entry in entries),
                keys=[entry.key for entry in entries],
                container=entries[0].facts["container"],
            )

        predicted = []
        if is_cached:  # So the gates can tell which of their checks are still to do.
            artifacts = list(_shipped(files, later).values())
            build = _record(run, result, version, artifacts, Origin())
            build = run.wheelhouse.with_verdicts(build)
            run.wheelhouse.refuse_to_overwrite(build)
            predicted = [dataclasses.replace(result, build=build)]
        return Task(target.name, steps, work, predicted)


def _packed(files: Sequence[_File]) -> StoredSet | None:
    """Return a target's wheels as they are after packing, if all are built."""
    entries = [file.entry for file in files if file.output.kind == "wheel"]
    if not (entries and all(entries)):
        return None
    return StoredSet.of_packed(list(filter(None, entries)))


def _step_of(result: PassResult) -> Step:
    if result.slot is None:  # Its key is known only once the wheels are built.
        return Step(cached=False, note=result.note)
    return Step.of(result.slot.inputs, cached=bool(result.entry), note=result.note)


def _shipped(files: Sequence[_File], passed: Sequence[PassResult]) -> dict[Path, Artifact]:
    """Describe each file as the last pass left it, by its path in the store.

    Companions come first, since a wheel that requires one must not be uploaded before it.
    """
    last = passed[-1].entry if passed else None
    final = StoredSet.of_pass(last) if last else _packed(files)
    assert final is not None
    shipped = {}
    for path in final.files.companions:
        sha256 = final.hashes[path.name]
        shipped[path] = Artifact("companion", path.name, sha256, path.stat().st_size)
    wheels = iter(final.files.wheels)
    for file in files:
        assert file.entry is not None
        if file.output.kind == "wheel":
            path = next(wheels)
            sha256 = final.hashes[path.name]
            requirements = list(map(redact, file.build.backend.requirements))
        else:
            path = file.entry.path / file.entry.facts["file"]
            sha256 = file.entry.facts["sha256"]
            requirements = []
        size = path.stat().st_size
        kind = file.output.kind
        shipped[path] = Artifact(kind, path.name, sha256, size, [*file.pythons], requirements)
    return shipped


def _check_twin_variants(run: Run, target: Target) -> None:
    """Refuse to build two variants whose wheels would have the same file names."""
    for other in matrix.whole(target.config, [target.platform]):
        if other.name == target.name:
            return  # Each pair is reported for its second variant.
        shares_a_python = not set(other.pythons()).isdisjoint(target.pythons())
        if not shares_a_python or _naming(other) != _naming(target):
            continue
        cause = f"{other.name} and {target.name} have the same name and version."
        fix = "give one its own `name` or `version-suffix`, in an override."
        selected = {each.name for each in run.targets()} if run.schedule.builds else set()
        if target.distribution and other.name in selected:
            raise UsageError(cause, fix)
        # Only one is built now, or the backend chooses the name. wheelhouse/ refuses a real clash.
        console.warn(f"{cause} To release both, {fix}")


def _naming(target: Target) -> tuple[object, ...]:
    """Return the settings that decide the names of a target's wheels."""
    settings = target.settings
    tag = (target.platform, toolchain_of(target.platform).oldest_version(settings))
    return (target.distribution, settings.version_suffix, *tag)


def _check_backends(result: TargetResult) -> None:
    """Refuse a misspelt `shrink.targets` before the project's build, and not after it."""
    if result.llvm and result.llvm.install:
        available = backends.in_archives(result.llvm.install.prefix / "lib")
        backends.unwanted(available, result.target.settings.shrink.targets, result.target.platform)


def _dead_links(
    build_inputs: BuildInputs, result: TargetResult, version: str, files: Sequence[_File]
) -> list[str]:
    """Return the links to ignored files that a wheel's build did not give a target."""
    loose = build_inputs.sources.loose_links
    dead: set[str] = set()
    for file in files:
        if loose and file.output.kind == "wheel":
            raw = file.build.backend.wheel(version, result.sidecar)
            dead.update(set(loose).difference(raw.facts.get("live-links", ())))
    for name in sorted(dead):
        console.warn(
            f"{name} links to a file that is ignored by git or left out, so the build did not get"
            " it. Commit that file, or have the build make it."
        )
    return sorted(dead)


def _files(
    build_inputs: BuildInputs,
    result: TargetResult,
    version: str,
    *,
    make: bool,
    shared: SharedWork | None = None,
) -> Iterator[_File]:
    """Build for each Python that no wheel so far runs on. So an abi3 wheel is built once."""
    pythons = result.target.pythons()
    pending = list(pythons)
    while pending:
        build = PythonBuild(build_inputs, pending[0], version, result.sidecar, shared)
        entry = build.wheel.make() if make else build.wheel.slot.entry
        served = _served(build, entry, pending)
        _refuse_idle_overrides(result.target, build.python, served)
        yield _File(build, build.wheel, entry, served)
        if build.python == pythons[0]:
            for output in build.other_outputs():
                yield _File(build, output, output.make() if make else output.slot.entry)
        pending = [python for python in pending if python not in served]


def _served(build: PythonBuild, wheel: Entry | None, pythons: Sequence[str]) -> list[str]:
    """Return the Pythons that a build's wheel runs on. Before it is built, that is only its own."""
    entry = wheel or build.raw.entry
    if entry is None:
        return [build.python]
    file = entry.facts["file"]
    allowed = SpecifierSet(entry.facts.get("requires-python", ""))
    served = [
        python for python in pythons if matrix.admits(allowed, python) and runs_on(file, python)
    ]
    if build.python not in served:
        raise WheelyardError(
            f"The build on Python {build.python} gave {file}, which it cannot install.",
            "correct the wheel's tag or Requires-Python, or tool.wheelyard.pythons.",
        )
    return served


def _refuse_idle_overrides(target: Target, builder: str, served: Sequence[str]) -> None:
    """Refuse an override for the wheel of a Python that gets the ``builder``'s wheel."""
    overrides = functools.partial(target.config.overrides, target.platform.name, target.variant)
    for python in served:
        own = [changes for changes in overrides(python) if changes not in overrides(builder)]
        for table in ("build", "repair", "shrink"):
            if any(table in changes for changes in own):
                raise UsageError(
                    f"The wheel of Python {builder} also serves {python}, so the override of"
                    f" `{table}` for {python} would do nothing.",
                    f"have that override cover {builder} too, or remove it. For a wheel of its own,"
                    " have the backend tag each wheel for one Python.",
                )


def _plan(
    build_inputs: BuildInputs, result: TargetResult, version: str
) -> tuple[list[Step], list[_File]]:
    steps = []
    files = []
    try:
        for file in _files(build_inputs, result, version, make=False):
            files.append(file)
            if file.build.backend.toolkit and not file.entry:
                file.build.backend.toolkit.check_targets_early()
            step = Step.of(
                file.output.slot.inputs, cached=bool(file.entry), note=_note(file, version)
            )
            steps += [dataclasses.replace(step, python=python) for python in file.pythons] or [step]
    except CommandError as error:
        # A later Python's requirements do not matter if the first wheel turns out to serve it.
        if not files or files[0].entry:
            raise
        reason = error.cause.splitlines()[0].rstrip(":")
        planned = [step.python for step in steps]
        unplanned = [python for python in result.target.pythons() if python not in planned]
        steps += [Step(python=python, note=reason) for python in unplanned]
    return steps, files


def _note(file: _File, version: str) -> str:
    if file.entry:
        return str(file.entry.facts["file"])
    if file.output.kind != "wheel":
        return f"the {file.output.kind}"
    if file.build.raw.entry:
        return f"{version}: built already, and only repaired again"
    return version


def _record(
    run: Run,
    result: TargetResult,
    version: str,
    artifacts: list[Artifact],
    made_from: Origin,
) -> TargetBuild:
    base_version = str(result.base_version)
    tag = ""
    if run.release.kind == "tag":
        tag = versions.matching_tag(run.config, run.release.tags, base_version)
    return TargetBuild(
        result.target.platform.name,
        result.target.variant,
        finished=True,
        run=run.release.kind,
        base_version=base_version,
        version=version,
        tag=tag,
        origin=made_from,
        files=artifacts,
    )


def _outdated(run: Run, target: Target) -> list[str]:
    """Return the other builds in wheelhouse/ that no longer match the checkout."""
    others = [build for build in run.wheelhouse.target_builds() if build.name != target.name]
    return [build.name for build in others if any(origin.differences(run, build))]


def _discard_what_left_the_matrix(run: Run) -> Outcome:
    """A build that the flags do not select may be of another kind of run, with another matrix."""
    options = run.options
    selected = [platforms.for_arch(arch).name for arch in options.arches] or [platforms.host().name]
    for build in run.wheelhouse.target_builds():
        variants = options.variants or [build.variant]
        is_selected = build.platform in selected and build.variant in variants
        kind = run.config.run if is_selected else build.run
        if not origin.is_in_matrix(run.project_config.during(kind), build):
            run.wheelhouse.discard(build)
    return Outcome()


STAGE = Wheels()
