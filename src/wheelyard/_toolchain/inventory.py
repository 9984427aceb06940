"""Which locked environments a target uses."""

from collections.abc import Iterable
from pathlib import Path

from wheelyard._config.matrix import Target
from wheelyard._config.tables.llvm import Llvm
from wheelyard._core import console, files
from wheelyard._core.errors import UsageError
from wheelyard._gpu import vendors
from wheelyard._systems import platforms
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain import env_specs, python
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.systems import toolchain_of

CONFIGURE_PYTHON = "3.10"


def configure_python(host: Platform) -> str:
    """Return the Python that LLVM's CMake files run. Nothing that is installed depends on it."""
    return CONFIGURE_PYTHON if host.has_python(CONFIGURE_PYTHON) else host.oldest_python


def specs_of(target: Target, host: Platform) -> list[EnvSpec]:
    """Return the environments that a release of this target, made on ``host``, may install."""
    settings = target.settings
    platform = target.platform
    found = toolchain_of(platform).env_specs(platform, settings, host)
    if settings.llvm:
        found += _llvm_specs(settings.llvm, platform, host)
    for vendor in vendors.used_by(settings):
        found += vendor.env_specs(settings, platform, host)
    if conda := settings.build.conda:
        found += [extras_spec(conda, platform), extras_spec(conda, host)]
    for version in target.pythons():
        found += python.env_specs(version, host, platform)
    return list(dict.fromkeys(found))


def _llvm_specs(settings: Llvm, platform: Platform, host: Platform) -> list[EnvSpec]:
    if not settings.prebuilt:
        return python.env_specs(configure_python(host), host)
    candidates = (llvm_spec(settings, platform), generators_spec(settings, platform, host))
    return [env_spec for env_spec in candidates if env_spec]


def missing(root: Path, wanted: Iterable[EnvSpec]) -> list[EnvSpec]:
    """Return the environments whose locks are missing or stale."""
    found = []
    for env_spec in dict.fromkeys(wanted):
        try:
            env_specs.packages(env_spec, root)
        except UsageError:
            found.append(env_spec)
    return found


def report_missing(root: Path, wanted: Iterable[EnvSpec]) -> None:
    """Warn of the locks that are still needed."""
    if names := ", ".join(map(str, missing(root, wanted))):
        console.warn(f"these locks are still needed, so run `invoke lock`: {names}")


def extras_spec(packages: tuple[str, ...], platform: Platform) -> EnvSpec:
    """Return the environment of ``build.conda``. Each list of packages has a name of its own."""
    return EnvSpec("extras", files.digest(sorted(packages))[:8], platform.conda, packages)


def llvm_spec(settings: Llvm, platform: Platform) -> EnvSpec | None:
    """Return the environment of a conda or Debian prebuilt, if the config declares one."""
    if settings.prebuilt and settings.prebuilt.debian:
        return EnvSpec("debian-mlir", settings.prebuilt.debian, platform.conda)
    if settings.prebuilt and settings.prebuilt.conda:
        return _conda(settings, settings.prebuilt.conda, platform)
    return None


def generators_spec(settings: Llvm, platform: Platform, host: Platform) -> EnvSpec | None:
    """Return the host's TableGen, for a cross build against a conda or Debian prebuilt."""
    foreign = llvm_spec(settings, platform)
    if foreign is None or platform == host:
        return None
    return _conda(settings, foreign.version, host)


def _conda(settings: Llvm, release: str, platform: Platform) -> EnvSpec:
    family = "mlir" if "mlir" in settings.projects else "llvm"
    return EnvSpec(family, release, platform.conda)


def check(root: Path, target: Target) -> None:
    """Refuse a missing or stale lock now, and not after an hour's build."""
    for env_spec in specs_of(target, platforms.host()):
        env_specs.packages(env_spec, root)
