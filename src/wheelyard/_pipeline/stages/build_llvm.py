"""Provides the pinned LLVM: from the local cache, the shared cache, a prebuilt or the source."""

import dataclasses
from collections.abc import Iterator, Sequence

from wheelyard._build.llvm import ProvidedLlvm
from wheelyard._config.matrix import Target
from wheelyard._config.tables.llvm import Llvm
from wheelyard._core import console
from wheelyard._core.errors import UsageError
from wheelyard._llvm import component_list, recipe
from wheelyard._llvm.install import Install
from wheelyard._llvm.provider import Choice, Provider, Source
from wheelyard._pipeline import planned_llvm
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import BuildStage, Outcome, Step, TargetResult, Task
from wheelyard._source import submodules


class BuildLlvm(BuildStage):
    def skip_reason(self, target: Target) -> str | None:
        if target.settings.llvm is None:
            return "needs no LLVM"
        return "compiles LLVM within its own build" if target.settings.llvm.in_tree else None

    def check(self, run: Run, target: Target) -> None:
        recipe.make(_settings(target), target.platform, run.context.root)

    def resolve(self, run: Run, results: Sequence[TargetResult]) -> Iterator[Task]:
        # Not in `check`, which passes over a target that compiles LLVM within its own build.
        if any(result.build is None for result in results):
            _refuse_a_stale_pin(run)
        return super().resolve(run, results)

    def resolve_target(self, run: Run, result: TargetResult) -> Task:
        settings = _settings(result.target)
        compiler = run.tools.compiler(result.target)
        provider = Provider(run.context, result.target, compiler, run.options.llvm)
        choice = provider.choose()

        def obtain() -> Outcome:
            if choice.source is Source.BUILD and not settings.has_auto_components:
                planned_llvm.check(run, result.target, provider)
            taken, install = provider.obtain(choice)
            console.detail(f"LLVM {install.version} from {install.origin}: {install.prefix}")
            updated = _with_llvm(result, taken, install)
            return Outcome([updated], install.reused, [install.key], install.container)

        note = f"from {choice.source.value}"
        if choice.passed_over:
            note += f", as the declared build cannot be used: {choice.passed_over}"
        is_unlisted = settings.has_auto_components and not component_list.read(run.context.root)
        if is_unlisted and choice.source is Source.BUILD:
            note += f", under another key once {component_list.FILE} is written"
        step = Step(choice.key, choice.cached, choice.inputs, note=note)
        return Task(result.target.name, [step], obtain, [_with_llvm(result, choice, None)])


def _settings(target: Target) -> Llvm:
    assert target.settings.llvm is not None, "other targets are skipped"
    return target.settings.llvm


def _with_llvm(result: TargetResult, choice: Choice, install: Install | None) -> TargetResult:
    llvm = ProvidedLlvm(choice.key, choice.commit, choice.source is Source.PREBUILT, install)
    return dataclasses.replace(result, llvm=llvm)


def _refuse_a_stale_pin(run: Run) -> None:
    """The config's pin may be a copy of a submodule's, which moves without it.

    An override that pins another commit is meant to differ, so only the table itself counts.
    """
    settings = run.config.base.llvm
    if settings is None or settings.commit is None or settings.commit_from:
        return
    pins = submodules.llvm_pins(run.context)
    if pins and all(pin.commit != settings.commit for pin in pins):
        raise UsageError(
            f"The submodule {pins[0].where} is at another commit than llvm.commit.",
            f'replace llvm.commit with commit-from = "{pins[0].where}", or run `invoke bump-llvm'
            f" {pins[0].commit}`. If they are meant to differ, put the commit in a file of its own,"
            " and name that in commit-from.",
        )


STAGE = BuildLlvm()
