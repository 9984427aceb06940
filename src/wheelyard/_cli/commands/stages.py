"""One command for each row of the table of stages, with ``release`` and ``plan`` for them all."""

import contextlib
import functools
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from wheelyard._cli.arguments import BY_NAME
from wheelyard._cli.command import Argument, Command, command, existing_wheel, open_project
from wheelyard._cli.commands import gates
from wheelyard._config import open_checks
from wheelyard._core import console
from wheelyard._pipeline import table
from wheelyard._pipeline.table import Phase, Row

if TYPE_CHECKING:
    from wheelyard._pipeline.options import RunOptions

_BUILDING = (
    *("--arch", "--variant", "--python"),
    *("--nightly", "--name", "--version"),
    *("--container", "--from-source", "--require-cached", "--push", "--jobs", "--incremental"),
    "--annotations",
)
_FLAGS_OF_PHASE = {
    Phase.BUILD: _BUILDING,
    Phase.GATHER: ("--variant",),
    Phase.GATE: _BUILDING,
    Phase.DEVICE: ("--arch", "--variant", "--python", "--nightly"),
    Phase.COMPARE: ("--variant",),
    Phase.PUBLISH: ("needed index", "--dry-run", "--allow-dirty", "--variant"),
    Phase.VERIFY: ("needed index", "--arch", "--variant"),
}


def _arguments(*names: str) -> tuple[Argument, ...]:
    return tuple(BY_NAME[name] for name in names)


@command("release", *_arguments("index", "--dry-run", "--allow-dirty", *_BUILDING))
def release(arguments: Namespace) -> None:
    """Run every stage, and upload to an embedded index unless another is named."""
    from wheelyard._pipeline import commands

    with _summary(arguments), open_project() as (context, config):
        _note_open_checks(config.root)
        commands.release(context, config, _options(arguments))


@command("plan", *_arguments("index", "--json", "--outputs", "--run", *_BUILDING))
def plan(arguments: Namespace) -> None:
    """Print the matrix, each stage's cache key and what is cached. Nothing is built."""
    from wheelyard._pipeline.plan import show

    with _summary(arguments), open_project() as (context, config):
        _note_open_checks(config.root)
        show(context, config, _options(arguments), arguments.outputs, as_json=arguments.json)


def _stage_command(row: Row) -> Command:
    arguments = _arguments(*row.flags, *_FLAGS_OF_PHASE[row.phase])
    if standalone := gates.STANDALONE.get(row.name):
        arguments = (*standalone.arguments, *arguments)
    return Command(row.name.replace("_", "-"), row.summary, functools.partial(_run, row), arguments)


def _run(row: Row, arguments: Namespace) -> None:
    if gates.names_wheels(arguments):
        gates.STANDALONE[row.name].action(arguments)
        return
    gates.check_without_wheels(arguments)
    from wheelyard._pipeline import commands

    with _summary(arguments), open_project() as (context, config):
        options = _options(arguments)
        if row.phase is Phase.PUBLISH:
            _note_open_checks(config.root)
        if getattr(arguments, "find_components", False):
            commands.find_components(context, config, options)
        elif getattr(arguments, "explain", False):
            commands.explain_llvm(context, config, options)
        else:
            commands.run_stage(context, config, options, row)


def _summary(arguments: Namespace) -> contextlib.AbstractContextManager[None]:
    """Return the closing summary of warnings. JSON is read by a program, which needs none."""
    if getattr(arguments, "json", False):
        return contextlib.nullcontext()
    return console.summing_up_warnings()


def _note_open_checks(root: Path) -> None:
    """Put into the closing summary what `init` asked, for as long as the comment is there."""
    for check in open_checks.in_project(root):
        console.note_warning(check, lasting=False)


def _options(arguments: Namespace) -> "RunOptions":
    from wheelyard._build.inputs import BuildOptions
    from wheelyard._build.versions import ReleaseInfo
    from wheelyard._llvm.provider import LlvmOptions
    from wheelyard._pipeline.options import RunOptions

    # A flag that this command does not take has its default.
    defaults = {
        argument.attribute: argument.options.get("default") for argument in BY_NAME.values()
    }
    given = Namespace(**defaults | vars(arguments))
    return RunOptions(
        arches=given.arch,
        variants=given.variant,
        pythons=given.python,
        release=ReleaseInfo(given.nightly, given.name, given.version),
        kind=given.run,
        llvm=LlvmOptions(
            given.from_source, given.require_cached, given.push, given.jobs, given.container
        ),
        build=BuildOptions(given.container, given.jobs, given.incremental),
        destination=given.index,
        dry_run=given.dry_run,
        allow_dirty=given.allow_dirty,
        gather_from=getattr(given, "from"),
        max_size=given.max_size,
        against=given.against and existing_wheel(given.against),
        html=given.html,
        audit_style=gates.audit_style(given),
    )


COMMANDS = (release, plan, *(_stage_command(row) for row in table.STAGES if row.is_command))
