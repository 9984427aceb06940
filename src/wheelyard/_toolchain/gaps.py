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


def _uses_own_container(settings: Settings) -> bool:
    return bool(settings.container.stages) and settings.container != Container()


# What a system lacks for want of each feature. It lists the groups that apply to it.
NO_SECOND_LINK = (
    Gap(
        "shrink.link-again",
        lambda settings: settings.llvm and settings.shrink.link_again,
        "unused LLVM code stays in",
        "shrink.link-again = false",
        Severity.NOTE,
    ),
    Gap(
        "shrink.targets",
        lambda settings: settings.shrink.targets,
        "the wheel keeps every backend that the project links",
        "shrink.targets = []",
    ),
    Gap(
        "shrink.icf",
        lambda settings: settings.shrink.icf,
        "identical functions are not folded",
        "shrink.icf = false",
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
