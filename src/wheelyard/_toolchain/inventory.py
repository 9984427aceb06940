"""Which roles a target uses."""

from pathlib import Path

from wheelyard._config.matrix import Target
from wheelyard._config.model import Llvm
from wheelyard._core import files, platforms
from wheelyard._core.platforms import Platform
from wheelyard._toolchain import compiler, cuda, emulator, python, roles
from wheelyard._toolchain.roles import Role

# LLVM's CMake files run Python. Nothing that is installed depends on which one.
CONFIGURE_PYTHON = "3.10"
SECOND_LLVM = "second_llvm"


def roles_of(target: Target) -> list[Role]:
    """Return the roles that a release of this target, made on this machine, may install."""
    settings, platform, host = target.settings, target.platform, platforms.host()
    found = [compiler.role(platform, settings.glibc, settings.compiler)]
    if settings.llvm:
        found += filter(
            None, [llvm_role(settings.llvm, platform), generators_role(settings.llvm, platform)]
        )
        if not settings.llvm.prebuilt:
            found += [compiler.role(host, settings.glibc, settings.compiler)]
            found += [python.role(CONFIGURE_PYTHON, host)]
    if settings.cuda:
        found += cuda.roles(settings.cuda, platform)
    if platform.is_foreign:
        found += emulator.roles(platform, settings.glibc)
    else:
        found += [sysroot_role(platform, settings.glibc), emulator.system_role(platform)]
        found += [Role(SECOND_LLVM, "", platform.conda)]
    found += [sandbox_role()]
    if settings.build.conda:
        found += [extras_role(settings.build.conda, one) for one in (platform, host)]
    found += [python.role(version, one) for version in target.pythons() for one in (host, platform)]
    return list(dict.fromkeys(found))


def extras_role(packages: tuple[str, ...], platform: Platform) -> Role:
    """The name follows the list, so that each platform and variant may have its own."""
    return Role("extras", files.digest(sorted(packages))[:8], platform.conda, packages)


def sandbox_role() -> Role:
    return Role("sandbox", "", platforms.host().conda)


def sysroot_role(platform: Platform, glibc: str) -> Role:
    return Role(f"glibc-{platform.arch}", glibc, platform.conda)


def llvm_role(settings: Llvm, platform: Platform) -> Role | None:
    """Return the role of a conda or Debian prebuilt, if the config declares one."""
    if settings.prebuilt and settings.prebuilt.debian:
        return Role("debian-mlir", settings.prebuilt.debian, platform.conda)
    if settings.prebuilt and settings.prebuilt.conda:
        return _conda(settings, settings.prebuilt.conda, platform)
    return None


def generators_role(settings: Llvm, platform: Platform) -> Role | None:
    """Return the role with this machine's TableGen, for a cross build against such a prebuilt."""
    foreign = llvm_role(settings, platform) if platform.is_foreign else None
    return _conda(settings, foreign.version, platforms.host()) if foreign else None


def _conda(settings: Llvm, release: str, platform: Platform) -> Role:
    return Role("mlir" if "mlir" in settings.projects else "llvm", release, platform.conda)


def check(root: Path, target: Target) -> None:
    """Refuse a missing or stale lock now, and not after an hour's build."""
    for role in roles_of(target):
        roles.packages(role, root)
