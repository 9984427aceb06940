"""Runs the stages for ``components = "auto"``, and extends the list of LLVM's components.

For example, the committed list has LLVMCore, and the project begins to link LLVMPasses. Its build
fails on that name, which this LLVM was built without. The project's CMake is asked what it uses,
LLVMPasses joins the list, and the stages run again with a larger LLVM. A run whose LLVM others
will look for stops there instead, since the list is part of LLVM's cache key.
"""

from collections.abc import Sequence

from wheelyard._build import llvm_components
from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._core.errors import CommandError, UsageError, WheelyardError
from wheelyard._llvm import component_list
from wheelyard._llvm.component_list import FILE, FIND
from wheelyard._llvm.provider import Provider
from wheelyard._llvm.searches import LeftOutError
from wheelyard._pipeline import planned_llvm, runner
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.runner import Timing
from wheelyard._pipeline.stage import TargetResult
from wheelyard._pipeline.table import Phase, Row

_NO_LIST = f"There is no {FILE}, so LLVM's cache key is not known."
_COMMIT_THE_LIST = f"{FIND}, and commit {FILE}."
_ADD_TO_THE_LIST = f"run `nox -s wheels` with no flag, or add that to {FILE}; then commit it."


def execute(
    run: Run, rows: Sequence[Row], results: Sequence[TargetResult]
) -> tuple[Sequence[TargetResult], list[Timing]]:
    """Run the stages. Write the list first if there is none, and go on if it proves too short."""
    targets = [result.target for result in results if not result.build and is_auto(result.target)]
    if not (targets and any(row.phase is Phase.BUILD for row in rows)):
        return runner.execute(run, rows, results)
    if component_list.read(run.context.root) is None:
        runner.check(run, rows, results)
        if from_source := _built_from_the_list(run, targets):
            _refuse_a_change(run, _NO_LIST, _COMMIT_THE_LIST)
            find(run, from_source)
    while True:
        try:
            return runner.execute(run, rows, results)
        except LeftOutError as error:
            if not _extend_by(run, targets, error):
                raise
        except CommandError as error:
            if not _extend_after(run, targets, error):
                raise


def require_list(run: Run, targets: Sequence[Target]) -> None:
    """Fail if LLVM's cache key depends on a list that is not there."""
    if component_list.read(run.context.root) is None and _built_from_the_list(run, targets):
        raise UsageError(_NO_LIST, _COMMIT_THE_LIST)


def _built_from_the_list(run: Run, targets: Sequence[Target]) -> list[Target]:
    return [target for target in targets if is_auto(target) and not _takes_a_prebuilt(run, target)]


def is_auto(target: Target) -> bool:
    return bool(target.settings.llvm and target.settings.llvm.has_auto_components)


def find(run: Run, targets: Sequence[Target]) -> list[str]:
    """Add what these targets' builds use to the list. Return what is new in it."""
    used = set()
    for target in targets:
        console.say(f"==> finding LLVM's components for {target.name}")
        used |= _used_by(run, target)
    return _add(run, used)


def _add(run: Run, used: set[str]) -> list[str]:
    added = component_list.extend(run.context.root, used)
    if added:
        console.detail(f"added to {FILE}, which you should commit: {', '.join(added)}")
        run.forget_checkout()
    return added


def _used_by(run: Run, target: Target) -> set[str]:
    assert target.settings.llvm is not None
    version = planned_llvm.trial_version(run, target)
    with _provider(run, target).outline() as outline:
        build_inputs = planned_llvm.inputs_with(run, target, outline.install)
        used = llvm_components.used_by(build_inputs, outline, version)
    return component_list.portable(used, target.settings.llvm, target.platform)


def _extend_by(run: Run, targets: Sequence[Target], error: LeftOutError) -> bool:
    """Add what a build was seen to look for. Say whether the list lacked it."""
    _announce(run, error, error.components)
    used = set()
    for target in _built_from_the_list(run, targets):
        assert target.settings.llvm is not None
        used |= component_list.portable(error.components, target.settings.llvm, target.platform)
    return bool(_add(run, used))


def _announce(run: Run, error: WheelyardError, lacking: set[str]) -> None:
    names = ", ".join(sorted(lacking))
    cause = f"{error.cause}\nThe build asks for {names}, which {FILE} lacks."
    _refuse_a_change(run, cause, _ADD_TO_THE_LIST)
    console.detail(f"the build asks for {names}, which this LLVM was built without")


def _extend_after(run: Run, targets: Sequence[Target], error: CommandError) -> bool:
    """Extend the list if a build failed for lack of a component. Say whether that was why."""
    lacking: set[str] = set()
    affected = []
    for target in _built_from_the_list(run, targets):
        if named := _provider(run, target).not_built_in(error.output):
            lacking |= named
            affected.append(target)
    if not lacking:
        return False
    _announce(run, error, lacking)
    if find(run, affected):
        return True
    names = ", ".join(sorted(lacking))
    raise WheelyardError(
        f"{error.cause}\nThat names {names}, which the project's CMake was not seen to use.",
        f'if the build needs it, set llvm.components = ["auto", "{min(lacking)}"].',
    ) from None


def _refuse_a_change(run: Run, cause: str, fix: str) -> None:
    """Refuse to change the list in a run for others, who would go by the committed one."""
    options = run.options.llvm
    is_for_others = run.needs_finished_work or run.release.kind in ("tag", "nightly")
    if options.push or options.require_cached or is_for_others:
        raise UsageError(cause, fix) from None


def _takes_a_prebuilt(run: Run, target: Target) -> bool:
    return _provider(run, target).has_fitting_prebuilt()


def _provider(run: Run, target: Target) -> Provider:
    return Provider(run.context, target, run.tools.compiler(target), run.options.llvm)
