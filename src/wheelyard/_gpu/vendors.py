"""The GPU vendors, and the questions that builds and tests put to all of them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wheelyard._gpu.cuda_vendor import Nvidia

if TYPE_CHECKING:
    from wheelyard._config.model import Settings
    from wheelyard._core.context import Context
    from wheelyard._gpu.toolkit import SidecarRecipe, Toolkit, Vendor
    from wheelyard._toolchain.compiler import Compiler

VENDORS: tuple[Vendor, ...] = (Nvidia(),)
HIDING_ENV: dict[str, str] = {
    name: value for vendor in VENDORS for name, value in vendor.hiding_env.items()
}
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
