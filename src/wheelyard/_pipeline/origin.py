"""What a build was made from, and how the checkout differs from that now.

The comparison needs no toolchain and no submodule, and gives the same answer on every machine.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

from packaging.utils import canonicalize_name, parse_wheel_filename

from wheelyard._build import named_paths, versions
from wheelyard._build.inputs import BuildInputs
from wheelyard._build.versions import ReleaseInfo
from wheelyard._config import changes, matrix
from wheelyard._config.load import Config
from wheelyard._config.matrix import Target
from wheelyard._core.errors import WheelyardError, bullets, first_few
from wheelyard._pipeline import unfinished
from wheelyard._pipeline.run import Run
from wheelyard._release.build_origin import Flags, LlvmOrigin, Origin, Snapshot
from wheelyard._release.wheelhouse import TargetBuild
from wheelyard._source import lfs
from wheelyard._source.checkout import MATRIX_SETTINGS, NOT_BUILD_SETTINGS, text_digest
from wheelyard._systems import platforms


def describe(
    run: Run,
    build_inputs: BuildInputs,
    pythons: Collection[str],
    read: Collection[str],
    dead_links: Sequence[str],
) -> Origin:
    """Record what a build was made from.

    It ran on ``pythons``. ``read`` are the optional inputs that it depends on, and ``dead_links``
    led nowhere in it.
    """
    target = build_inputs.target
    checkout = run.checkout
    llvm = None
    if (provided := build_inputs.provided_llvm) and provided.install:
        key = provided.key_for_building(run.context, target)
        llvm = LlvmOrigin(provided.install.version, provided.commit, key, provided.install.origin)
    flags = run.options.release
    shipped = [name for name in run.sources.own_files if name in read]
    snapshot = Snapshot(
        edits=checkout.edits,
        hidden=checkout.hidden,
        shipped={name: text_digest(run.context.root / name) for name in shipped},
        pyproject=checkout.pyproject,
        settings={python: _build_settings(target, python) for python in target.pythons()},
    )
    uncommitted = unfinished.uncommitted_inputs(run, target, read)
    requirements = build_inputs.uncommitted_requirements(pythons, read)
    pointers = lfs.among(read)
    absent = [*unfinished.absent_inputs(run, target), *dead_links, *pointers]
    return Origin(
        commit=checkout.commit,
        uncommitted=bool(uncommitted or requirements),
        uncommitted_inputs=uncommitted,
        uncommitted_requirements=tuple(requirements),
        absent=tuple(dict.fromkeys(absent)),
        lfs_pointers=tuple(pointers),
        incremental=build_inputs.options.incremental,
        sources=run.sources.digest,
        toolchain=build_inputs.compiler.key,
        nearest_tag=checkout.nearest_tag,
        llvm=llvm,
        flags=Flags(flags.nightly, flags.name, flags.version),
        snapshot=snapshot,
    )


def flags_of(build: TargetBuild, config: Config) -> ReleaseInfo:
    """Return the flags that a build was made with."""
    if flags := build.origin.flags:
        return ReleaseInfo(flags.nightly, flags.name, flags.version)
    # The first release did not record them.
    if build.run != "trial" or not build.wheels:
        return ReleaseInfo(nightly=build.run == "nightly")
    name = parse_wheel_filename(build.wheels[0].file)[0]
    target = matrix.target(config.during("trial"), platforms.named(build.platform), build.variant)
    is_renamed = target.distribution and canonicalize_name(target.distribution) != name
    return ReleaseInfo(name=name if is_renamed else None, version=build.base_version)


def kind_now(run: Run, build: TargetBuild) -> str:
    """Return the kind of run that a build belongs to. Tagging its commit makes it a tag's."""
    return "tag" if build.run == "dev" and run.release.tags else build.run


def config_of(run: Run, build: TargetBuild) -> Config:
    name = flags_of(build, run.project_config).name
    return run.project_config.during(kind_now(run, build), name)


def target_of(run: Run, build: TargetBuild) -> Target:
    return matrix.target(config_of(run, build), platforms.named(build.platform), build.variant)


def is_in_matrix(config: Config, build: TargetBuild) -> bool:
    targets = matrix.whole(config, [platforms.named(build.platform)])
    return any(target.name == build.name for target in targets)


def can_be_checked_as_it_is(run: Run, build: TargetBuild) -> bool:
    """Say whether a gate may take a build, and need not make it again."""
    options = run.options
    if flags_of(build, run.project_config) != options.release:
        return False
    if options.llvm.from_source or options.build.container:  # These ask for a way of building.
        return False
    if run.wheelhouse.damage(build) or any(differences(run, build)):
        return False
    if build.origin.promoted:
        return True
    # Only the build's own cache key follows a local install, a requirement that is a path or a
    # URL, a folder that the config names, or what a submodule now holds.
    if named_paths.are_here(target_of(run, build)):
        return False
    if any("/" in line for artifact in build.files for line in artifact.build_requirements):
        return False
    settings = target_of(run, build).settings
    downloads = [settings.sdk, settings.llvm and settings.llvm.prebuilt]
    return not (build.origin.absent or any(table and table.prefix for table in downloads))


def refuse_stale(run: Run, builds: Sequence[TargetBuild]) -> None:
    """Fail if the checkout would now give other files than those of these builds."""
    problems = []
    for build in builds:
        problems += [f"{build.name} {difference}." for difference in differences(run, build)]
    if problems:
        raise WheelyardError(
            f"These builds are not what the checkout gives now:{bullets(problems)}",
            "build them again with `nox -s wheels`, which reuses all that has not changed. If a new"
            " file is no part of the project, have git ignore it.",
        )


def differences(run: Run, build: TargetBuild) -> Iterator[str]:
    """Say in which ways the checkout would now give other files. Each follows the build's name."""
    if not is_in_matrix(config_of(run, build), build):
        yield "is no longer in the config"
        return
    target = target_of(run, build)
    yield from _matrix_differences(run, target, build)
    if build.origin.promoted:  # It was checked against its own checkout when it was published.
        return
    yield from _tag_differences(run, build)
    yield from _version_differences(run, build)
    commit = build.origin.commit
    if commit != run.checkout.commit:
        now = _short(run.checkout.commit)
        yield f"was built from {_short(commit)}, and the checkout is at {now}"
    elif build.origin.snapshot is None:  # The first release recorded only one digest.
        is_dirty = build.origin.uncommitted or run.checkout.is_dirty
        if is_dirty and build.origin.sources != run.sources.digest:
            yield "was built from other uncommitted changes"
    else:
        yield from _edit_differences(run, target, build.origin.snapshot)
        yield from _undone_edits(run, build)


def _matrix_differences(run: Run, target: Target, build: TargetBuild) -> Iterator[str]:
    served = [python for wheel in build.wheels for python in wheel.pythons]
    if removed := [python for python in served if python not in target.pythons()]:
        yield f"was built for Python {', '.join(removed)}, which is no longer in the config"
    chosen = run.options.pythons or target.pythons()
    wanted = [python for python in target.pythons() if python in chosen]
    if lacking := [python for python in wanted if python not in served]:
        yield f"has no wheel for Python {', '.join(lacking)}"
    if build.origin.promoted:
        return
    kinds = {artifact.kind for artifact in build.files}
    for kind, is_wanted in (("sdist", target.makes_sdist), ("archive", target.settings.archive)):
        if is_wanted and kind not in kinds:
            yield f"has no {kind}"
        elif kind in kinds and not is_wanted:
            yield f"has an {kind}, which is no longer in the config"


def _tag_differences(run: Run, build: TargetBuild) -> Iterator[str]:
    if kind_now(run, build) != "tag":
        return
    config = run.project_config
    tags = run.release.tags
    if tags and not versions.tag_for(config, tags, build.base_version):
        yield f"has the version {build.base_version}, and the tag is {', '.join(tags)}"
    if build.origin.incremental and not build.origin.uncommitted:
        yield "was built with --incremental, and a tag is always built clean"
    history = run.checkout.history
    tags_here = [*tags, *(history.tags_here(run.context) if history else ())]
    if build.tag and build.tag not in tags_here and not versions.static_version(config):
        yield f"may have its version from the tag {build.tag}, which this commit no longer has"


def _version_differences(run: Run, build: TargetBuild) -> Iterator[str]:
    """A version that the project works out may follow a tag that was fetched or moved since."""
    config = run.project_config
    if versions.static_version(config) or flags_of(build, config).version:
        return
    now = run.checkout.nearest_tag
    then = build.origin.nearest_tag
    if then is None:  # The first release did not record it.
        return
    if now and now != then and not versions.tag_for(config, (now,), build.base_version):
        yield f"got its version {build.base_version} before the tag {now} was here"


def _edit_differences(run: Run, target: Target, then: Snapshot) -> Iterator[str]:
    if edited := _edited_files(run, then):
        yield f"was built before these files changed: {first_few(edited)}"
    keys: set[str] = set()
    for python in then.settings.keys() & target.pythons():
        keys.update(_changed_keys(then.settings[python], _build_settings(target, python)))
    if keys:
        yield f"was built before these settings changed: {', '.join(sorted(keys))}"


def _undone_edits(run: Run, build: TargetBuild) -> Iterator[str]:
    """An edit that changes no build by itself may still have shown in `git describe --dirty`."""
    then = build.origin.uncommitted_inputs
    now = run.checkout
    if then and not (now.uncommitted_inputs or now.own_edits or now.seen_by_git):
        yield f"was built with uncommitted work that is gone now: {first_few(then)}"


def _edited_files(run: Run, then: Snapshot) -> list[str]:
    checkout = run.checkout
    edited = set(_changed_keys(then.edits, checkout.edits))
    # The machine that publishes need not have the ignored files of the one that built.
    for name in then.hidden.keys() & checkout.hidden.keys():
        if then.hidden[name] != checkout.hidden[name]:
            edited.add(name)
    for name, digest in then.shipped.items():
        if text_digest(run.context.root / name) != digest:
            edited.add(name)
    if then.pyproject != checkout.pyproject:
        edited.add("pyproject.toml")
    return sorted(edited)


def _build_settings(target: Target, python: str) -> dict[str, str]:
    ignoring = (*NOT_BUILD_SETTINGS, *MATRIX_SETTINGS)  # The matrix is compared by itself.
    return changes.from_defaults(target.settings_for(python), ignoring=ignoring)


def _changed_keys(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    return sorted(name for name in {*old, *new} if old.get(name) != new.get(name))


def _short(commit: str | None) -> str:
    return f"commit {commit[:12]}" if commit else "no commit"
