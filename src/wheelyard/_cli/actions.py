"""What each command does with its arguments. Imports wait until then, to keep start-up fast."""

import contextlib
import gc
import json
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from wheelyard._cli import options
from wheelyard._config import load, matrix, reader
from wheelyard._config.load import Config
from wheelyard._config.model import Settings
from wheelyard._config.tables.repair import Repair
from wheelyard._util import platforms
from wheelyard._util.context import Context, open_context
from wheelyard._util.errors import UsageError

if TYPE_CHECKING:
    from wheelyard._audit.output import Style
    from wheelyard._pipeline.building import Pipeline


@contextlib.contextmanager
def _project() -> Iterator[tuple[Context, Config]]:
    config = load.load(load.find_root(Path.cwd()))
    with open_context(config.root) as context:
        yield context, config


@contextlib.contextmanager
def _pipeline(args: Namespace) -> Iterator["Pipeline"]:
    from wheelyard._build.versions import ReleaseInfo
    from wheelyard._pipeline.building import Pipeline, RunOptions
    from wheelyard._stages.build_llvm import LlvmOptions

    given = Namespace(**{**options.defaults(), **vars(args)})
    choices = LlvmOptions(
        given.from_source, given.require_cached, given.push, given.jobs, given.container
    )
    order = RunOptions(
        given.arch, given.variant, ReleaseInfo(given.nightly, given.name, given.version), choices
    )
    with _project() as (context, config), Pipeline(context, config, order) as pipeline:
        yield pipeline


def _existing(*wheels: Path) -> list[Path]:
    for wheel in wheels:
        if not wheel.is_file():
            raise UsageError(f"There is no file {wheel}.", "give the path of a .whl file.")
    return list(wheels)


def release(args: Namespace) -> None:
    """Run every stage, and upload to an embedded index unless another is named."""
    from wheelyard._pipeline import shipping

    with _pipeline(args) as pipeline:
        shipping.release(pipeline, args.index, dry=args.dry_run)


def plan(args: Namespace) -> None:
    """Print the matrix, each stage's key and what is cached. Nothing is built."""
    from wheelyard._pipeline import plan as planning

    with _pipeline(args) as pipeline:
        planning.run(pipeline, args.index, args.outputs, as_json=args.json)


def build_llvm(args: Namespace) -> None:
    """Provide the pinned LLVM, from a cache, a prebuilt or the source."""
    with _pipeline(args) as pipeline:
        if args.explain:
            pipeline.explain_llvm()
        else:
            pipeline.build_llvm()


def build_cuda(args: Namespace) -> None:
    """Build the CUDA sidecar."""
    with _pipeline(args) as pipeline:
        pipeline.build_cuda()


def wheels(args: Namespace) -> None:
    """Build and repair the wheels, into wheelhouse/."""
    with _pipeline(args) as pipeline:
        pipeline.wheels()


def check_size(args: Namespace) -> None:
    """Hold the wheels under the size limit, and say where their bytes are."""
    from wheelyard._stages import check_size as stage

    earlier = _existing(args.against)[0] if args.against else None
    if args.wheels:
        limit = args.max_size or Settings.max_size
        with open_context(Path.cwd()) as context:
            stage.report(context, _existing(*args.wheels), limit, earlier, args.html)
            stage.run(context, args.wheels, limit)
        return
    from wheelyard._pipeline import gates

    with _pipeline(args) as pipeline:
        target_builds = pipeline.wheels()
        paths, limit = pipeline.paths(target_builds), args.max_size or pipeline.config.base.max_size
        stage.report(pipeline.context, paths, limit, earlier, args.html)
        if args.max_size:
            stage.run(pipeline.context, paths, limit)
        else:
            gates.run(pipeline, target_builds, "check_size")


def audit(args: Namespace) -> None:
    """Read the wheels for every known way to break, without running them."""
    from wheelyard._stages import audit as stage

    style: Style = "json" if args.json else "github" if args.annotations else "text"
    if args.wheels:
        with open_context(Path.cwd()) as context:
            stage.run(context, _existing(*args.wheels), style)
        return
    from wheelyard._pipeline import gates

    with _pipeline(args) as pipeline:
        gates.show_audit(pipeline, pipeline.wheels(), style)


def smoke(args: Namespace) -> None:
    """Install the wheels into new virtual environments, and run them."""
    from wheelyard._pipeline import gates

    with _pipeline(args) as pipeline:
        gates.run(pipeline, pipeline.wheels(), "smoke")


def gather(args: Namespace) -> None:
    """Take in other machines' wheelhouses, and check that all is one whole, gated release."""
    from wheelyard._pipeline import shipping

    with _pipeline(args) as pipeline:
        shipping.gather(pipeline, getattr(args, "from"))


def publish(args: Namespace) -> None:
    """Upload what was built, once all of it has passed the gates."""
    from wheelyard._pipeline import shipping

    with _pipeline(args) as pipeline:
        shipping.publish(pipeline, args.index, dry=args.dry_run)


def verify(args: Namespace) -> None:
    """Take the uploaded files back, and smoke-test them."""
    from wheelyard._pipeline import shipping

    with _pipeline(args) as pipeline:
        shipping.verify(pipeline, args.index)


def repair(args: Namespace) -> None:
    """Make any raw wheel self-contained, small, and safe beside other LLVMs."""
    from wheelyard._repair import standalone

    gc.disable()  # Symbol tables are many small objects and no cycles; the process ends soon.
    table = {"keep": args.keep, "exclude": args.exclude, "lazy": args.lazy}
    problems: list[str] = []
    settings = reader.read(
        Repair, table | ({} if args.sdk is None else {"sdk": args.sdk}), "repair", problems
    )
    if settings is None:
        raise UsageError("\n".join(problems))
    with open_context(Path.cwd()) as context:
        budget = args.max_size or Settings.max_size
        standalone.repair(
            context,
            _existing(args.wheel)[0],
            args.wheel_dir,
            args.llvm,
            args.libs,
            settings,
            budget,
        )


def repack(args: Namespace) -> None:
    """Pack any wheel's members into a smaller file."""
    from wheelyard._repair import standalone

    standalone.repack(_existing(args.wheel)[0], args.wheel_dir, args.max_size)


def init(args: Namespace) -> None:
    """Adopt the project in this folder: write its table, noxfile.py, tasks.py and env/."""
    from wheelyard._cli.commands import STAGES
    from wheelyard._init import init as adoption

    with open_context(Path.cwd()) as context:
        adoption.run(context, args.package, {command.session for command in STAGES})


def schema(_: Namespace) -> None:
    """Print the JSON Schema of [tool.wheelyard]."""
    from wheelyard._config.schema import schema as made

    print(json.dumps(made(), indent=1))


def workflow(args: Namespace) -> None:
    """Write a GitHub Actions workflow that calls the Nox sessions."""
    from wheelyard._ci import workflow as chore

    with _project() as (context, config):
        chore.run(context, config, check=args.check)


def doctor(_: Namespace) -> None:
    """Say what is missing, and how to get it."""
    from wheelyard._cli.maintenance import doctor as chore

    chore.run(Path.cwd())


def lock(args: Namespace) -> None:
    """Renew the toolchain's locks in env/."""
    from wheelyard._cli.maintenance import lock as chore

    with _project() as (context, config):
        chore.run(context, config, args.arch, update=args.update)


def image(_: Namespace) -> None:
    """Build the builder image."""
    from wheelyard._cli.maintenance import container

    with _project() as (context, config):
        container.image(context, matrix.target(config, platforms.host(), ""))


def shell(args: Namespace) -> None:
    """Open a shell in the builder image, with the toolchain and a copy of the project."""
    from wheelyard._cli.maintenance import container

    with _project() as (context, config):
        for target in matrix.targets(config, args.arch, args.variant)[:1]:
            container.shell(context, target)


def bump_llvm(args: Namespace) -> None:
    """Pin the LLVM commit that a tag or a branch names."""
    from wheelyard._cli.maintenance import bump_llvm as chore

    with _project() as (context, config):
        chore.run(context, config, args.ref)


def cache_list(_: Namespace) -> None:
    """List the local cache."""
    from wheelyard._cli.maintenance import cache

    with open_context(Path.cwd()) as context:
        cache.show(context)


def cache_prune(args: Namespace) -> None:
    """Remove old entries from the local cache, but none that is in use."""
    from wheelyard._cli.maintenance import cache

    with open_context(Path.cwd()) as context:
        cache.prune(context, args.days, args.max_size)


def clean(_: Namespace) -> None:
    """Remove the built wheels. The cache stays."""
    from wheelyard._cli.maintenance import clean as chore

    with _project() as (context, _config):
        chore.run(context)
