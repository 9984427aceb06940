"""Decides which losses stop an upload, shows the comparison, and fails if any does."""

import fnmatch
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wheelyard._compare import report
from wheelyard._compare.differences import Comparison, Difference
from wheelyard._compare.releases import Release
from wheelyard._compare.report import STOPS, CompareFinding
from wheelyard._config.tables.compare import LOSSES, AcceptedLoss
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError, bullets

_ALWAYS_STOP = ("native-code", "package", "unreadable")
# A rehearsal may build any part of a release.
_OF_THE_WHOLE_RELEASE = ("platform", "python", "sdist")
_REMEDIES = {
    "native-code": "have the build put what it compiles into the wheel",
    "platform": "add the platform to tool.wheelyard.platforms",
    "python": "add the Python to tool.wheelyard.pythons, or raise requires-python",
    "sdist": "set publish.sdist = true",
    "unreadable": "check the network and your credentials",
}


@dataclass(frozen=True)
class Rules:
    """What a project accepts. ``waivers`` takes a platform, since an override may set them."""

    waivers: Callable[[str], Sequence[AcceptedLoss]]
    is_rehearsal: bool = False


class Succession(NamedTuple):
    """A new release, and one that it is held to."""

    old: Release
    new: Release
    rules: Rules


def hold(successions: Sequence[Succession], where: str) -> None:
    """Compare each old release with its new one. Every table is shown before any loss fails it."""
    stopping = []
    for old, new, rules in successions:
        siblings = [
            other.new
            for other in successions
            if other.new is not new and _file_names(other.old) == _file_names(old)
        ]
        comparison = Comparison(old, new, siblings)
        findings = [
            CompareFinding(difference, _verdict(difference, comparison, rules))
            for difference in comparison.differences()
        ]
        report.show(comparison, findings, where)
        stopping += [(old, found.difference) for found in findings if found.verdict == STOPS]
    if stopping:
        raise _refusal(stopping)


def _file_names(release: Release) -> set[str]:
    return {wheel.file.name for wheel in release.wheels}


def _verdict(difference: Difference, comparison: Comparison, rules: Rules) -> str:
    """Return ``STOPS``, or why a loss does not stop the upload, or nothing if none is due."""
    kind = difference.kind
    if difference.change != "lost" or kind not in LOSSES:
        return ""
    if difference.excuse:
        return difference.excuse
    if waiver := _waiver_for(difference, rules):
        return f"waived: {waiver.reason}"
    if kind not in _ALWAYS_STOP and comparison.is_old_by_wheelyard:
        return ""  # It follows from a change that the maintainer made to the project.
    if rules.is_rehearsal and kind in _OF_THE_WHOLE_RELEASE:
        return "not in this rehearsal; a release needs it"
    return STOPS


def _waiver_for(difference: Difference, rules: Rules) -> AcceptedLoss | None:
    platform = difference.name if difference.kind == "platform" else difference.platform
    for waiver in rules.waivers(platform):
        is_named = difference.name == waiver.name
        is_matched = is_named or fnmatch.fnmatchcase(difference.name, waiver.name)
        if waiver.lost == difference.kind and is_matched:
            return waiver
    return None


def _refusal(stopping: Sequence[tuple[Release, Difference]]) -> WheelyardError:
    places: dict[str, list[str]] = {}
    for old, loss in stopping:
        text = f"{report.in_words(loss)} of {old.project} {old.version}"
        places.setdefault(text, []).append(loss.platform)
    lines = []
    for text, names in places.items():
        lines.append(console.printable(f"{text}, on {', '.join(names)}" if any(names) else text))
    kinds = sorted({loss.kind for _, loss in stopping}, key=LOSSES.index)
    remedies = [_REMEDIES.get(kind, "have the build put it into the wheel") for kind in kinds]
    first = next(loss for _, loss in stopping if loss.kind == kinds[0])
    waiver = ["[[tool.wheelyard.compare.waive]]", f'lost = "{first.kind}"']
    if first.kind not in ("native-code", "sdist"):
        waiver.append(f"name = {json.dumps(first.name)}")
    waiver.append('reason = "Why users can do without it."')
    return WheelyardError(
        f"This release lacks what the last one had:{bullets(lines)}",
        f"{'; '.join(dict.fromkeys(remedies))}. Or accept each loss in pyproject.toml:"
        + "".join(f"\n    {line}" for line in waiver),
    )
