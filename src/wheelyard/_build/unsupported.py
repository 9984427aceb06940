"""Says which of a project's settings its platforms cannot honour, before anything is built."""

from collections.abc import Iterator, Sequence

from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._core.errors import UsageError, all_of
from wheelyard._gpu import vendors
from wheelyard._toolchain.gaps import Gap, Severity
from wheelyard._toolchain.systems import toolchain_of


def report(targets: Sequence[Target], to_build: Sequence[Target]) -> None:
    """Name each gap once for a system. Only a target that is to be built can stop the run."""
    affected: dict[tuple[str, Gap], list[Target]] = {}
    for target in targets:
        for gap in gaps_of(target):
            affected.setdefault((target.platform.selector, gap), []).append(target)

    errors = []
    for (selector, gap), cells in affected.items():
        names = " and ".join(dict.fromkeys(cell.platform.name for cell in cells))
        cause = f"{gap.key} is not supported on {names}: {gap.consequence}."
        fix = f"add an override with {selector} and {gap.override}."
        if gap.severity is not Severity.ERROR:
            _show(gap, f"{cause} To accept that, {fix}" if gap.override else cause)
        elif any(cell in to_build for cell in cells):
            errors.append(UsageError(cause, fix))
        else:
            _show(gap, f"{cause} That build will stop until you {fix}")
    if errors:
        raise all_of(errors)


def gaps_of(target: Target) -> Iterator[Gap]:
    """Yield each gap that the settings of one of a target's Pythons run into."""
    candidates = list(toolchain_of(target.platform).gaps(target.platform))
    for vendor in vendors.used_by(target.settings):
        candidates += vendor.gaps(target.platform)
    for gap in candidates:
        if any(gap.is_asked_for(target.settings_for(python)) for python in target.pythons()):
            yield gap


def _show(gap: Gap, text: str) -> None:
    if gap.severity is Severity.NOTE:
        console.say(f"note: {text}")
    else:
        console.warn(text, lasting=False)  # Each run says it anew, from the config as it is then.
