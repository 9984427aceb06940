"""A setting that a system cannot honour. Each system lists its own, in ``Toolchain.gaps``."""

import enum
from collections.abc import Callable
from dataclasses import dataclass

from wheelyard._config.model import Settings
from wheelyard._config.tables.build import Container


class Severity(enum.Enum):
    NOTE = "note"  # The setting is a default, or has to stay as it is.
    WARNING = "warning"  # The release is right, but larger, slower to build or less tested.
    ERROR = "error"  # The release would be wrong.


@dataclass(frozen=True)
class Gap:
    """One key that does not do on a system what the reference says."""

    key: str
    is_asked_for: Callable[[Settings], object]
    consequence: str
    override: str | None  # The line of TOML that withdraws the request, if one should.
    severity: Severity = Severity.WARNING


def _shrinks_without_second_link(settings: Settings) -> bool:
    shrink = settings.shrink
    return bool(shrink.targets or shrink.icf) and not shrink.link_again


def _uses_own_container(settings: Settings) -> bool:
    return bool(settings.container.stages) and settings.container != Container()


# Each group holds the gaps that one missing feature causes. A system lists the groups that it has.
NO_SHRINKING_SHARED_LLVM = (
    Gap(
        "shrink.link-again = false",
        _shrinks_without_second_link,
        "shrink.targets and shrink.icf do nothing without the second link",
        "shrink.link-again = true",
    ),
)
NO_LAZY_LIBRARIES = (
    Gap(
        "repair.lazy",
        lambda settings: settings.repair.lazy,
        "each library that a binary links is loaded with it",
        "repair.lazy = []",
    ),
)
NO_PRECOMPILED_HEADERS = (
    Gap(
        "build.precompiled-headers",
        lambda settings: settings.build.precompiled_headers,
        "no header is precompiled",
        "build.precompiled-headers = []",
    ),
    Gap(
        "llvm.precompiled-headers",
        lambda settings: settings.llvm and settings.llvm.precompiled_headers,
        "no header is precompiled",
        "llvm.precompiled-headers = false",
    ),
)
NO_CONTAINER = (
    Gap(
        "container",
        _uses_own_container,
        "every stage runs on the machine itself",
        "container.stages = []",
    ),
)
NO_SECOND_LLVM = (
    Gap(
        "smoke.second-llvm",
        lambda settings: settings.smoke.second_llvm,
        "the wheel is not tested beside another LLVM",
        "smoke.second-llvm = false",
    ),
)
