"""Renews the toolchain's locks."""

from collections.abc import Sequence

from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._config.model import RUNS
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError, WheelyardError
from wheelyard._systems import platforms
from wheelyard._toolchain import env_specs, inventory, solve
from wheelyard._toolchain.env_specs import EnvSpec


def run(context: Context, config: Config, arches: Sequence[str], *, update: bool) -> None:
    """Solve each environment whose lock is missing or stale. With ``update``, solve them all."""
    wanted = _needed_by(config, arches)
    wanted += map(env_specs.spec_of_lock, sorted(context.root.glob(f"env/{env_specs.LOCKS}")))
    stale = wanted if update else inventory.missing(context.root, wanted)
    failures = []
    for env_spec in dict.fromkeys(wanted):
        if env_spec not in stale:
            console.result(f"{env_spec} is up to date")
            continue
        try:
            lock = solve.renew(context, env_spec)
        except CommandError as error:
            # The others do not depend on this one, and each solve is slow.
            console.say(f"error: {error}")
            failures.append(str(env_spec))
        else:
            console.result(f"wrote {lock.relative_to(context.root)}")
    if failures:
        raise WheelyardError(f"These could not be locked: {', '.join(failures)}. The rest are.")


def _needed_by(config: Config, arches: Sequence[str]) -> list[EnvSpec]:
    """Lock each listed platform for its own machines, or ``arches`` as cross builds from this."""
    host = platforms.host()
    needed = []
    for run_config in map(config.during, RUNS):
        if arches:
            for target in matrix.targets(run_config, arches, ()):
                needed += inventory.specs_of(target, host)
        else:
            for target in matrix.whole(run_config, [host]):
                needed += inventory.specs_of(target, target.platform)
    return needed
