"""Keeps unfinished work from every destination but the embedded index.

`release` asks before it builds, from the checkout. `publish` asks each build's record, which may
come from another machine.
"""

from collections.abc import Collection, Iterator, Sequence

from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._core.errors import UsageError, WheelyardError, bullets, first_few
from wheelyard._pipeline.run import Run
from wheelyard._release.build_origin import Origin
from wheelyard._release.wheelhouse import TargetBuild
from wheelyard._source import sources, unpacked_sdist

_COMMIT = (
    "commit that work, or undo it. Have git ignore a file that is no part of the project, or list"
    " it in tool.wheelyard.leave-out. If `git status` shows no edit, a filter or a mark in the"
    " index hides it."
)
_NO_COMMIT = "run `git init`, and commit the project."
_EDITED_SDIST = "unpack the sdist again, or run `git init` and `git add --force .`, and commit."
_UNKNOWN_SDIST = (
    "nothing says which files came with this sdist. Put its archive beside the unpacked folder, or"
    " run `wheelyard init`, which records them."
)
_PULL = (
    "run `git lfs install` and `git lfs pull`, or list those files in tool.wheelyard.leave-out if"
    " no build needs them."
)
_CHECK_OUT = (
    "check out or commit what is lacking, or list it in tool.wheelyard.leave-out if no build needs"
    " it."
)
_CLEAN = "leave --incremental out."
_OTHER_WAYS = "`local` takes unfinished work, and so does a trial with --allow-dirty."


def uncommitted_inputs(run: Run, target: Target, read: Collection[str]) -> list[str]:
    """Name the uncommitted work that can reach a target's files.

    ``read`` are the optional inputs that its build depends on.
    """
    checkout = run.checkout
    names = list(checkout.uncommitted_inputs)
    names += [name for name in checkout.own_edits if target.makes_sdist or name in read]
    if sources.HISTORY in read:
        names += checkout.seen_by_git
    return list(dict.fromkeys(names))


def check_flag(run: Run, *, is_trial: bool) -> None:
    """Refuse --allow-dirty for anything but a trial."""
    if run.options.allow_dirty and not is_trial:
        raise UsageError(
            "--allow-dirty is only for a trial, and never for a nightly.",
            "commit the work, or build a trial with --name or --version.",
        )


def check_checkout(run: Run, targets: Sequence[Target]) -> None:
    """Refuse, before any build, what the checkout and the flags show to be unfinished."""
    check_flag(run, is_trial=run.release.kind == "trial" and not run.release.nightly)
    if not run.needs_finished_work:
        return
    options = run.build_options
    read = [sources.HISTORY] if options.for_users else []
    for target in targets:
        names = uncommitted_inputs(run, target, read)
        expected = Origin(
            commit=run.checkout.commit,
            uncommitted=bool(names),
            uncommitted_inputs=names,
            absent=absent_inputs(run, target),
            incremental=options.incremental,
        )
        _refuse(
            run, [(f"The release would be {what}.", fix) for what, fix in _faults(run, expected)]
        )


def absent_inputs(run: Run, target: Target) -> list[str]:
    """Name the tracked or listed files that a target's build does not get."""
    names = list(run.sources.absent)
    if archive := target.settings.archive:
        names += sources.named_links_to_ignored(run.context, target.config.project, archive.files)
    return names


def check_builds(run: Run, builds: Sequence[TargetBuild]) -> None:
    """Refuse the builds that are not clean ones of the whole commit."""
    is_trial = all(map(is_of_a_trial, builds))
    check_flag(run, is_trial=is_trial)
    problems = []
    for build in builds:
        for what, fix in _faults(run, build.origin):
            problems.append((f"{build.name} was {what}.", fix))
        if _may_hide_edits(build.origin) and run.checkout.is_dirty:
            names = first_few(run.checkout.uncommitted_inputs)
            problems.append((f"{build.name} may hold uncommitted work: {names}.", _COMMIT))
    # `gather` alone says whether the release is whole, which one that lacks a file is not.
    is_gathered = not run.options.destination and not is_trial
    if run.needs_finished_work or (is_gathered and any(build.origin.absent for build in builds)):
        _refuse(run, problems, then=" Then run `nox -s wheels`.")
        return
    for problem, _ in problems:
        console.warn(problem, lasting=False)


def _may_hide_edits(origin: Origin) -> bool:
    """An earlier release's record knows of no edit that git was told to overlook."""
    return origin.uncommitted_inputs is None and not (origin.promoted or origin.uncommitted)


def is_of_a_trial(build: TargetBuild) -> bool:
    flags = build.origin.flags
    return build.run == "trial" and not (flags and flags.nightly)


def _faults(run: Run, origin: Origin) -> Iterator[tuple[str, str]]:
    """Yield each way in which a build is unfinished, with its fix."""
    if origin.uncommitted:
        names = [*(origin.uncommitted_inputs or ()), *origin.uncommitted_requirements]
        listed = f": {first_few(names)}" if names else ""
        fix = _COMMIT if origin.commit else _fix_without_git(run)
        yield f"built with uncommitted work{listed}", fix
    if absent := [name for name in origin.absent if name not in origin.lfs_pointers]:
        yield f"built without the tracked {first_few(absent)}", _CHECK_OUT
    if origin.lfs_pointers:
        yield f"built with Git LFS pointers in place of {first_few(origin.lfs_pointers)}", _PULL
    if origin.incremental:
        yield "built with --incremental, which can leave old files in a wheel", _CLEAN


def _fix_without_git(run: Run) -> str:
    root, project = run.context.root.resolve(), run.config.project.resolve()
    if unpacked_sdist.find(root, project):
        return _EDITED_SDIST
    is_an_sdist = any((top / "PKG-INFO").is_file() for top in (root, project))
    return _UNKNOWN_SDIST if is_an_sdist else _NO_COMMIT


def _refuse(run: Run, problems: Sequence[tuple[str, str]], then: str = "") -> None:
    if not problems:
        return
    causes = bullets([cause for cause, _ in problems])
    fixes = " Also, ".join(dict.fromkeys(fix for _, fix in problems))
    raise WheelyardError(
        f"Only committed, cleanly built work is published:{causes}",
        f"{fixes}{then} {_OTHER_WAYS}",
    )
