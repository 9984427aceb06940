"""The GPU vendors, and the questions that builds and tests put to all of them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wheelyard._core.errors import UsageError
from wheelyard._gpu.cuda_vendor import Nvidia
from wheelyard._gpu.toolkit import DeviceError

if TYPE_CHECKING:
    from wheelyard._config.model import Settings
    from wheelyard._core.context import Context
    from wheelyard._gpu.toolkit import RunScript, SidecarRecipe, Toolkit, Vendor
    from wheelyard._systems.platforms import Platform
    from wheelyard._toolchain.compiler import Compiler

VENDORS: tuple[Vendor, ...] = (Nvidia(),)
HIDING_ENV: dict[str, str] = {
    name: value for vendor in VENDORS for name, value in vendor.hiding_env.items()
}
CHOOSING_ENV = tuple(name for vendor in VENDORS for name in vendor.choosing_env)
LOCK_SOURCES: dict[str, str] = {
    name: source for vendor in VENDORS for name, source in vendor.lock_sources.items()
}


def used_by(settings: Settings) -> list[Vendor]:
    return [vendor for vendor in VENDORS if vendor.is_used(settings)]


def toolkit_of(context: Context, settings: Settings, compiler: Compiler) -> Toolkit | None:
    """Return the toolkit that the config asks for. A build has one at most."""
    used = used_by(settings)
    return used[0].toolkit(context, settings, compiler) if used else None


def sidecar_of(settings: Settings) -> SidecarRecipe | None:
    used = used_by(settings)
    return used[0].sidecar(settings) if used else None


def check_device_platform(platform: Platform) -> None:
    """Refuse a device test on a platform where no GPU could be found."""
    if not any(vendor.has_devices_on(platform) for vendor in VENDORS):
        raise UsageError(
            f"tool.wheelyard.smoke.device: wheelyard knows no GPU of {platform.name}.",
            f'add an override with when = {{ platform = "{platform.name}" }} and'
            " smoke.device = false.",
        )


def find_device(run_script: RunScript, settings: Settings, platform: Platform) -> str:
    """Describe this machine's GPU for a wheel, or raise ``DeviceError``.

    A compiler that emits GPU code itself may have no vendor's table. Then any vendor's GPU counts.
    """
    check_device_platform(platform)
    problems = []
    for vendor in used_by(settings) or VENDORS:
        if vendor.has_devices_on(platform):
            try:
                return vendor.find_device(run_script, settings, platform)
            except DeviceError as error:
                problems.append(str(error))
    raise DeviceError("; ".join(problems))
