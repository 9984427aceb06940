"""Renews the toolchain's locks."""

from collections.abc import Sequence
from pathlib import Path

from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._core import console, platforms
from wheelyard._core.errors import UsageError
from wheelyard._core.yard import Yard
from wheelyard._toolchain import inventory, roles, solve
from wheelyard._toolchain.roles import Role


def run(yard: Yard, config: Config, arches: Sequence[str], *, update: bool) -> None:
    """Solve each role whose lock is missing or stale. With ``update``, solve them all."""
    listed = [platforms.PLATFORMS.get(name) for name in config.base.platforms]
    targets = matrix.targets(config, arches or [one.arch for one in listed if one], ())
    used = [role for target in targets for role in inventory.roles_of(target)]
    present = map(roles.role_of, sorted(yard.root.glob(f"env/{roles.LOCKS}")))
    for role in dict.fromkeys([*used, *present]):
        if update or not _is_current(role, yard.root):
            console.result(f"wrote {solve.renew(yard, role).relative_to(yard.root)}")
        else:
            console.result(f"{role.name} ({role.platform}) is up to date")


def _is_current(role: Role, root: Path) -> bool:
    try:
        roles.packages(role, root)
    except UsageError:
        return False
    return True
