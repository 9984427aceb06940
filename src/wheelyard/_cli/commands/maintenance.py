"""The commands that look after the toolchain, the cache and the workflow. They build no wheel."""

from argparse import Namespace
from pathlib import Path

from wheelyard._cli.arguments import BY_NAME
from wheelyard._cli.command import argument, checked, command, open_project, switch
from wheelyard._config import matrix, values
from wheelyard._core.context import open_context
from wheelyard._pipeline import table
from wheelyard._systems import platforms


@command("doctor")
def doctor(_: Namespace) -> None:
    """Say what is missing, and how to get it."""
    from wheelyard._cli.maintenance.doctor import run

    run(Path.cwd())


@command(
    "lock", switch("--update", "solve again even where a lock is up to date"), BY_NAME["--arch"]
)
def lock(arguments: Namespace) -> None:
    """Renew the toolchain's locks in env/."""
    from wheelyard._cli.maintenance.lock import run

    with open_project() as (context, config):
        run(context, config, arguments.arch, update=arguments.update)


@command("workflow", switch("--check", "write nothing, and fail if the file is stale"))
def workflow(arguments: Namespace) -> None:
    """Write a GitHub Actions workflow that runs the stages."""
    from wheelyard._adopt.workflow.workflow import run

    with open_project() as (context, config):
        run(context, config, table.STAGES, check=arguments.check)


@command("image")
def image(_: Namespace) -> None:
    """Build the builder image."""
    from wheelyard._cli.maintenance.image import run

    with open_project() as (context, config):
        run(context, matrix.target(config, platforms.host(), ""))


@command("shell", BY_NAME["--arch"], BY_NAME["--variant"])
def shell(arguments: Namespace) -> None:
    """Open a shell in the last failed build's folder, or in a new one, with its environment."""
    from wheelyard._cli.maintenance.shell import run

    with open_project() as (context, config):
        run(context, config, arguments.arch, arguments.variant)


@command("bump-llvm", argument("ref", "a tag, a branch or a full commit hash", metavar="REF"))
def bump_llvm(arguments: Namespace) -> None:
    """Pin the LLVM commit that a tag or a branch names."""
    from wheelyard._cli.maintenance.bump_llvm import run

    with open_project() as (context, config):
        run(context, config, arguments.ref)


@command("cache.list")
def cache_list(_: Namespace) -> None:
    """List the local cache."""
    from wheelyard._cli.maintenance import cache

    with open_context(Path.cwd()) as context:
        cache.show(context)


@command(
    "cache.prune",
    argument(
        "--days",
        "keep what was used in the last N days (default 30)",
        type=checked(values.whole_number),
        default=30,
        metavar="N",
    ),
    BY_NAME["--max-size"],
)
def cache_prune(arguments: Namespace) -> None:
    """Remove old entries from the local cache, but none that is in use."""
    from wheelyard._cli.maintenance import cache

    with open_context(Path.cwd()) as context:
        cache.prune(context, arguments.days, arguments.max_size)


@command("clean")
def clean(_: Namespace) -> None:
    """Remove the built wheels and the kept build folders. The cache stays."""
    from wheelyard._cli.maintenance.clean import run

    with open_project() as (context, _config):
        run(context)


COMMANDS = (doctor, lock, workflow, image, shell, bump_llvm, cache_list, cache_prune, clean)
