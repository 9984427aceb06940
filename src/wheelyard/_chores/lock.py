"""Renews the toolchain's locks."""

from collections.abc import Sequence

from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._config.model import RUNS
from wheelyard._core import console, platforms
from wheelyard._core.errors import CommandError, WheelyardError
from wheelyard._core.yard import Yard
from wheelyard._toolchain import inventory, roles, solve
from wheelyard._toolchain.roles import Role


def run(yard: Yard, config: Config, arches: Sequence[str], *, update: bool) -> None:
    """Solve each role whose lock is missing or stale. With ``update``, solve them all.

    A listed platform is locked for its own machines, from any machine. ``arches`` add cross builds.
    """
    host, wanted = platforms.host(), list[Role]()
    for during in map(config.during, RUNS):
        for target in (
            matrix.targets(during, arches, ()) if arches else matrix.whole(during, [host])
        ):
            wanted += inventory.roles_of(target, host if arches else target.platform)
    wanted += map(roles.role_of, sorted(yard.root.glob(f"env/{roles.LOCKS}")))
    stale, failures = wanted if update else inventory.missing(yard.root, wanted), []
    for role in dict.fromkeys(wanted):
        try:
            if role in stale:
                console.result(f"wrote {solve.renew(yard, role).relative_to(yard.root)}")
            else:
                console.result(f"{role.name} ({role.platform}) is up to date")
        except CommandError as error:
            console.say(f"error: {error}")
            failures.append(f"{role.name} ({role.platform})")
    if failures:
        raise WheelyardError(f"These could not be locked: {', '.join(failures)}. The rest are.")
