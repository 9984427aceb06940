"""Chooses among the pinned manylinux images."""

import tomllib
from pathlib import Path

import wheelyard.docker
from wheelyard._config.model import Settings
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain.toolchain import BaseImage

_PINS = Path(wheelyard.docker.__file__).with_name("bases.toml")


def base_image(host: Platform, settings: Settings) -> BaseImage:
    """Return the configured base, or the newest pinned one that is no newer than the target."""
    pinned = tomllib.loads(_PINS.read_text("utf-8"))[host.arch]
    fitting = [glibc for glibc in pinned if _minor(glibc) <= _minor(settings.glibc)]
    glibc = max(fitting, default=min(pinned))
    return BaseImage(settings.container.base or pinned[glibc], uv_platform(host, glibc))


def uv_platform(platform: Platform, glibc: str) -> str:
    """Return uv's name for the machines that have this glibc."""
    return f"{platform.arch}-manylinux_{glibc.replace('.', '_')}"


def _minor(glibc: str) -> int:
    return int(glibc.removeprefix("2."))
