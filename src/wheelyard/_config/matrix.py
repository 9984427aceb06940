"""Expands the config into the builds that one run makes."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from wheelyard._config.load import Config, read_toml
from wheelyard._config.model import Settings
from wheelyard._config.tables.gates import Device
from wheelyard._core.errors import UsageError, nearest
from wheelyard._gpu import vendors
from wheelyard._systems import platforms
from wheelyard._systems.platforms import Platform

DEFAULT_PYTHONS = ("3.10", "3.11", "3.12", "3.13", "3.14")


@dataclass(frozen=True)
class Target:
    """One platform and variant. Its Pythons share an LLVM and a sidecar."""

    config: Config
    platform: Platform
    variant: str
    settings: Settings

    @property
    def name(self) -> str:
        return f"{self.platform.name}-{self.variant}" if self.variant else self.platform.name

    @property
    def is_skipped(self) -> bool:
        return not self.pythons()

    @property
    def distribution(self) -> str | None:
        """The name of its wheels, unless only the build can tell."""
        return self.settings.name or pyproject(self.config).get("project", {}).get("name")

    @property
    def makes_sdist(self) -> bool:
        """One target makes it. A renamed or suffixed one cannot, since its sdist would disagree."""
        settings = self.settings
        if not settings.publish.sdist or settings.name or settings.version_suffix:
            return False
        base = self.config.base
        first_platform = base.platforms[0] if base.platforms else platforms.host().name
        first_variant = base.variants[0] if base.variants else ""
        return self.platform.name == first_platform and self.variant == first_variant

    def settings_for(self, python: str) -> Settings:
        """Return the settings with the overrides for one Python applied as well."""
        return self.config.settings(self.platform.name, self.variant, python)

    def device_tests(self) -> list[Device]:
        """Return ``smoke.device`` for each Python that has one."""
        tables = (self.settings_for(python).smoke.device for python in self.pythons())
        return [table for table in tables if table]

    def pythons(self) -> list[str]:
        """Return the Pythons, oldest first, so that an abi3 wheel is built on the oldest."""
        declared = self.settings.pythons
        wanted = str(pyproject(self.config).get("project", {}).get("requires-python", ""))
        try:
            allowed = SpecifierSet(wanted)
        except InvalidSpecifier:
            raise UsageError(
                f'project.requires-python: "{wanted}" is not a version range.'
            ) from None
        candidates = sorted(set(declared or DEFAULT_PYTHONS), key=_oldest_first)
        usable = [name for name in candidates if admits(allowed, name)]
        if not usable or (declared and usable != candidates):
            refused = ", ".join(name for name in candidates if name not in usable)
            raise UsageError(
                f'The project\'s requires-python ("{wanted}") rules out Python {refused}.',
                "make tool.wheelyard.pythons agree with it.",
            )
        if self.config.only_pythons:
            usable = [name for name in usable if name in self.config.only_pythons]
        usable = [name for name in usable if not self.settings_for(name).skip]
        lacking = [name for name in usable if not self.platform.has_python(name)]
        if declared and lacking:
            raise UsageError(
                f"There is no Python {', '.join(lacking)} for {self.platform.name}, which starts"
                f" at {self.platform.oldest_python}.",
                f'in an override with when = {{ platform = "{self.platform.name}" }}, list'
                " `pythons` from there on.",
            )
        return [name for name in usable if name not in lacking]


def _oldest_first(python: str) -> tuple[bool, int]:
    """Free-threaded Pythons come last, since no abi3 wheel can be built on one."""
    return python.endswith("t"), int(python.rstrip("t").partition(".")[2])


def admits(allowed: SpecifierSet, python: str) -> bool:
    """Say whether a ``requires-python`` takes the latest release of a Python such as ``3.14t``."""
    return allowed.contains(f"{python.rstrip('t')}.99")


def pyproject(config: Config) -> dict[str, Any]:
    """Return the built project's own ``pyproject.toml``, which a setup.py project may lack."""
    file = config.project / config.base.package / "pyproject.toml"
    document = read_toml(file) if file.exists() else {}
    for name in ("project", "tool"):
        if not isinstance(document.get(name, {}), dict):
            raise UsageError(f"{file}: `{name}` must be a table.", f"write it as [{name}].")
    # TOML reads an unquoted 1.10 as the number 1.1, and no build backend takes that.
    for name in ("name", "version", "requires-python"):
        value = document.get("project", {}).get(name, "")
        if not isinstance(value, str):
            raise UsageError(f"{file}: project.{name} must be a string.", "put it in quotes.")
    return document


def target(config: Config, platform: Platform, variant: str) -> Target:
    """Return one cell of the matrix."""
    settings = config.settings(platform.name, variant)
    if not settings.skip:
        for vendor in vendors.used_by(settings):
            vendor.check_platform(platform)
    return Target(config, platform, variant, settings)


def targets(config: Config, arches: Sequence[str], variants: Sequence[str]) -> list[Target]:
    """Return the targets for these architectures (default: the host's) and variants (all)."""
    chosen = list(dict.fromkeys(map(platforms.for_arch, arches))) or [platforms.host()]
    for platform in chosen:
        if not platform.can_compile_here:
            raise UsageError(
                f"{platform.name} cannot be built here.", "build it on such a machine."
            )
        if config.base.platforms and platform.name not in config.base.platforms:
            raise UsageError(
                f"{platform.name} is not in tool.wheelyard.platforms.",
                "add it there, or build on one of the listed platforms.",
            )
    check_variants(config, variants)
    names = dict.fromkeys(variants or config.base.variants or ("",))
    return _not_skipped(config, chosen, names)


def check_variants(config: Config, variants: Sequence[str]) -> None:
    known = config.base.variants
    for variant in variants:
        if variant not in known:
            hint = f"did you mean {nearest(variant, known)}?" if known else "leave --variant out."
            raise UsageError(f"There is no variant {variant} in tool.wheelyard.variants.", hint)


def whole(config: Config, otherwise: Sequence[Platform]) -> list[Target]:
    """Return every target of a release. Without listed platforms, those are ``otherwise``."""
    listed = list(map(platforms.named, config.base.platforms)) or dict.fromkeys(otherwise)
    return _not_skipped(config, listed, config.base.variants or ("",))


def check_pythons(config: Config, pythons: Sequence[str]) -> None:
    """Refuse a Python that no target has. One target alone may well lack it."""
    known = {python for cell in whole(config, [platforms.host()]) for python in cell.pythons()}
    for python in pythons:
        if python not in known:
            choices = ", ".join(sorted(known, key=_oldest_first))
            raise UsageError(
                f"The config builds nothing for Python {python}.", f"choose from {choices}."
            )


def _not_skipped(
    config: Config, chosen: Iterable[Platform], variants: Iterable[str]
) -> list[Target]:
    cells = [target(config, *cell) for cell in itertools.product(chosen, variants)]
    return [cell for cell in cells if not cell.is_skipped]
