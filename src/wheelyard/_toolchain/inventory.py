"""Which roles a target uses."""

from pathlib import Path

from wheelyard._config.matrix import Target
from wheelyard._config.model import Llvm
from wheelyard._core.platforms import Platform
from wheelyard._toolchain import compiler, cuda, python, roles
from wheelyard._toolchain.roles import Role


def roles_of(target: Target) -> list[Role]:
    """Return the roles that a release of this target installs."""
    settings, platform = target.settings, target.platform
    found = [compiler.role(platform, settings.glibc)]
    if settings.llvm and (prebuilt := llvm_role(settings.llvm, platform)):
        found.append(prebuilt)
    if settings.cuda:
        found.append(cuda.role(settings.cuda, platform))
    return found + [python.role(version, platform) for version in target.pythons()]


def llvm_role(settings: Llvm, platform: Platform) -> Role | None:
    """Return the role of a conda prebuilt, if the config declares one."""
    if not (settings.prebuilt and settings.prebuilt.conda):
        return None
    family = "mlir" if "mlir" in settings.projects else "llvm"
    return Role(family, settings.prebuilt.conda, platform.conda)


def check(root: Path, target: Target) -> None:
    """Refuse a missing or stale lock now, and not after an hour's build."""
    for role in roles_of(target):
        roles.packages(role, root)
