"""``promote``, which readies a published version's wheels for a release."""

from argparse import Namespace

from wheelyard._cli.arguments import BY_NAME
from wheelyard._cli.command import argument, checked, command, open_project, repeatable
from wheelyard._config import matrix, values
from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._core.errors import UsageError
from wheelyard._systems import platforms


@command(
    "promote",
    argument(
        "old_version",
        "the published version, without any variant's suffix",
        type=checked(values.version),
        metavar="VERSION",
    ),
    argument("--from", "where it is published", dest="source", required=True, metavar="INDEX"),
    argument(
        "--as",
        "the version to release; by default, VERSION without its .dev part",
        dest="new_version",
        type=checked(values.version),
        metavar="VERSION",
    ),
    argument(
        "--arch",
        "take only this architecture of this system; by default, every listed platform",
        **BY_NAME["--arch"].options,
    ),
    repeatable("--ignore-old-version", "PATTERN", "files that may still hold the old version"),
)
@console.summing_up_warnings()
def promote(arguments: Namespace) -> None:
    """Fill wheelhouse/ with a published version's wheels, as a release, and run the gates."""
    from wheelyard._build import versions
    from wheelyard._pipeline import origin, project_name, runner, table
    from wheelyard._pipeline.options import RunOptions
    from wheelyard._pipeline.run import Run, wheelhouse_of
    from wheelyard._pipeline.stage import TargetResult
    from wheelyard._publish.destination import check_name
    from wheelyard._publish.promote import Promotion, release_version

    source = check_name(arguments.source)
    old_version = arguments.old_version
    new_version = release_version(old_version, arguments.new_version)
    with open_project() as (context, config), wheelhouse_of(context).locked():
        if arguments.arch:
            targets = matrix.targets(config.during("tag"), arguments.arch, ())
        else:
            targets = matrix.whole(config.during("tag"), [platforms.host()])
        if not targets:
            raise UsageError("An override skips all of these builds.")
        ignored = arguments.ignore_old_version
        with Run(context, config, RunOptions()) as run:

            def name_of(target: Target) -> str:
                if not target.platform.can_compile_here:  # Its backend cannot be asked here.
                    native = matrix.target(target.config, platforms.host(), target.variant)
                    return target.distribution or project_name.of(run, native)
                return project_name.of(run, target)

            promotion = Promotion(
                context,
                config,
                source,
                old_version,
                new_version,
                ignored,
                versions.with_suffix,
                name_of,
            )
            console.say(f"==> promote {old_version} to {new_version}")
            builds = promotion.run(wheelhouse_of(context), targets)
            results = [TargetResult(origin.target_of(run, build), build=build) for build in builds]
            here = [result for result in results if result.target.platform.can_run_here]
            if here:
                runner.execute(run, table.in_phases(*table.GATES), here)
    for target in targets:
        if not target.platform.can_run_here:
            console.warn(
                f"the gates for {target.name} must run on that system: run `promote --arch"
                f" {target.platform.arch}` there, and `gather` its wheelhouse/"
            )
    console.result(f"wheelhouse/ holds {new_version}. Publish it with `nox -s publish -- INDEX`.")


COMMANDS = (promote,)
