"""Renews the toolchain's locks."""

from collections.abc import Sequence

from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._config.model import RUNS
from wheelyard._toolchain import env_specs, inventory, solve
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._util import console, platforms
from wheelyard._util.context import Context
from wheelyard._util.errors import CommandError, WheelyardError


def run(context: Context, config: Config, arches: Sequence[str], *, update: bool) -> None:
    """Solve each role whose lock is missing or stale. With ``update``, solve them all.

    A listed platform is locked for its own machines, from any machine. ``arches`` add cross builds.
    """
    host, wanted = platforms.host(), list[EnvSpec]()
    for during in map(config.during, RUNS):
        for target in (
            matrix.targets(during, arches, ()) if arches else matrix.whole(during, [host])
        ):
            wanted += inventory.specs_of(target, host if arches else target.platform)
    wanted += map(env_specs.spec_of_lock, sorted(context.root.glob(f"env/{env_specs.LOCKS}")))
    stale, failures = wanted if update else inventory.missing(context.root, wanted), []
    for env_spec in dict.fromkeys(wanted):
        try:
            if env_spec in stale:
                console.result(f"wrote {solve.renew(context, env_spec).relative_to(context.root)}")
            else:
                console.result(f"{env_spec.name} ({env_spec.platform}) is up to date")
        except CommandError as error:
            console.say(f"error: {error}")
            failures.append(f"{env_spec.name} ({env_spec.platform})")
    if failures:
        raise WheelyardError(f"These could not be locked: {', '.join(failures)}. The rest are.")
