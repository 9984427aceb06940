"""Which roles a target uses."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from wheelyard._config.matrix import Target
from wheelyard._config.model import Llvm
from wheelyard._core import console, files, platforms
from wheelyard._core.errors import UsageError
from wheelyard._core.platforms import Platform
from wheelyard._toolchain import compiler, cuda, emulator, linux, python, roles
from wheelyard._toolchain.roles import Role

# LLVM's CMake files run Python. Nothing that is installed depends on which one.
CONFIGURE_PYTHON = "3.10"
SECOND_LLVM = "second_llvm"


def roles_of(target: Target, host: Platform) -> list[Role]:
    """Return the roles that a release of this target, made on ``host``, may install."""
    settings, platform = target.settings, target.platform
    found = _OWN_ROLES.get(platform.system, _machine_roles)(target, host)
    if settings.llvm:
        found += filter(None, [llvm_role(settings.llvm, platform)])
        found += filter(None, [generators_role(settings.llvm, platform, host)])
        found += [] if settings.llvm.prebuilt else [python.role(CONFIGURE_PYTHON, host)]
    if settings.cuda:
        found += cuda.roles(settings.cuda, platform, host)
    if settings.build.conda:
        found += [extras_role(settings.build.conda, one) for one in (platform, host)]
    found += [python.role(version, one) for version in target.pythons() for one in (host, platform)]
    return list(dict.fromkeys(found))


def _linux_roles(target: Target, host: Platform) -> list[Role]:
    settings, platform = target.settings, target.platform
    found = [linux.role(platform, settings.glibc, settings.compiler, host), sandbox_role(host)]
    if settings.llvm and not settings.llvm.prebuilt:
        found += [linux.role(host, settings.glibc, settings.compiler, host)]
    if platform != host:
        return [*found, *emulator.roles(platform, settings.glibc, host)]
    second = Role(SECOND_LLVM, "", platform.conda)
    return [*found, sysroot_role(platform, settings.glibc), emulator.system_role(platform), second]


def _machine_roles(target: Target, _: Platform) -> list[Role]:
    return [compiler.tools_role(target.platform)]


_OWN_ROLES = {"linux": _linux_roles}


def missing(root: Path, wanted: Iterable[Role]) -> list[Role]:
    """Return the roles whose locks are missing or stale."""

    def is_current(role: Role) -> bool:
        with contextlib.suppress(UsageError):
            return bool(roles.packages(role, root))
        return False

    return [role for role in dict.fromkeys(wanted) if not is_current(role)]


def report_missing(root: Path, wanted: Iterable[Role]) -> None:
    """Warn of the locks that are still needed."""
    if names := [f"{role.name} ({role.platform})" for role in missing(root, wanted)]:
        console.warn(f"these locks are still needed, so run `invoke lock`: {', '.join(names)}")


def extras_role(packages: tuple[str, ...], platform: Platform) -> Role:
    """The name follows the list, so that each platform and variant may have its own."""
    return Role("extras", files.digest(sorted(packages))[:8], platform.conda, packages)


def sandbox_role(host: Platform) -> Role:
    return Role("sandbox", "", host.conda)


def sysroot_role(platform: Platform, glibc: str) -> Role:
    return Role(f"glibc-{platform.arch}", glibc, platform.conda)


def llvm_role(settings: Llvm, platform: Platform) -> Role | None:
    """Return the role of a conda or Debian prebuilt, if the config declares one."""
    if settings.prebuilt and settings.prebuilt.debian:
        return Role("debian-mlir", settings.prebuilt.debian, platform.conda)
    if settings.prebuilt and settings.prebuilt.conda:
        return _conda(settings, settings.prebuilt.conda, platform)
    return None


def generators_role(settings: Llvm, platform: Platform, host: Platform) -> Role | None:
    """Return the role with the host's TableGen, for a cross build against such a prebuilt."""
    foreign = llvm_role(settings, platform) if platform != host else None
    return _conda(settings, foreign.version, host) if foreign else None


def _conda(settings: Llvm, release: str, platform: Platform) -> Role:
    return Role("mlir" if "mlir" in settings.projects else "llvm", release, platform.conda)


def check(root: Path, target: Target) -> None:
    """Refuse a missing or stale lock now, and not after an hour's build."""
    for role in roles_of(target, platforms.host()):
        roles.packages(role, root)
