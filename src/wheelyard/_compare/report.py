"""Shows a comparison as two tables, in the terminal and in the summary of a GitHub job."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._compare import wheels
from wheelyard._compare.differences import STATIC_LIBRARY, Comparison, Difference
from wheelyard._compare.releases import Release
from wheelyard._compare.wheels import Wheel
from wheelyard._config.tables.compare import LOSSES
from wheelyard._core import console, files
from wheelyard._core.errors import first_few
from wheelyard._core.secrets import redact

STOPS = "stops the upload"
_CHANGES = ("lost", "gained", "changed", "resized")
_KINDS = (*LOSSES, STATIC_LIBRARY, "requirement", "system")
_MOST_NAMES = 8  # More harmless differences of one kind share a row.
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~#$@:!]")
Rows = list[tuple[str, ...]]


@dataclass(frozen=True)
class CompareFinding:
    """A difference, and what follows from it."""

    difference: Difference
    verdict: str


def show(comparison: Comparison, findings: Sequence[CompareFinding], where: str) -> None:
    """Print the comparison, and add it to the job's summary if there is one."""
    old = comparison.old
    new = comparison.new
    old_name = str(old.version) if old.project == new.project else f"{old.project} {old.version}"
    maker = "wheelyard" if comparison.is_old_by_wheelyard else "another tool"
    title = _plain(f"{new.project} {new.version} beside {old_name} {where}, made by {maker}")
    changes = _cleaned(_changes(comparison, findings))
    sizes = _cleaned(_sizes(comparison))
    conclusion = _conclusion(findings)
    tables = [console.table(_right_aligned(sizes))]
    if findings:
        tables.append(console.table(changes))
    console.result("\n\n".join([title, *tables, conclusion]) + "\n")
    parts = [f"### {_escaped(title)}", f"**{conclusion}**"]
    if findings:
        parts.append(_markdown(changes, first_number=None))
    _add_to_summary("\n\n".join([*parts, _markdown(sizes, first_number=2)]) + "\n\n")


def in_words(loss: Difference) -> str:
    """Name what was lost, as part of a sentence."""
    phrases = {
        "native-code": "all the native code",
        "sdist": "the sdist",
        "python": f"Python {loss.name}",
        "unreadable": f"whatever is in the unreadable {loss.name}",
    }
    return phrases.get(loss.kind, f"the {loss.kind} {loss.name}")


def _conclusion(findings: Sequence[CompareFinding]) -> str:
    losses = [finding for finding in findings if finding.difference.change == "lost"]
    if any(finding.verdict == STOPS for finding in losses):
        return "What was lost stops the upload."
    return "No loss stops the upload." if losses else "Nothing was lost."


def _changes(comparison: Comparison, findings: Sequence[CompareFinding]) -> Rows:
    """Give each difference one row, however many platforms have it. Those that stop come first."""

    def order(finding: CompareFinding) -> tuple[bool, int, int]:
        change, kind = finding.difference.change, finding.difference.kind
        return finding.verdict != STOPS, _CHANGES.index(change), _KINDS.index(kind)

    places: dict[tuple[str, ...], set[str]] = {}
    for finding in sorted(findings, key=order):
        each = finding.difference
        note = "; ".join(filter(None, [finding.verdict, each.detail]))
        places.setdefault((each.change, each.kind, each.name, note), set()).add(each.platform)
    compared = {pair.platform for pair in comparison.pairs}
    groups: dict[tuple[str, str, str], Rows] = {}
    for (change, kind, name, note), names in places.items():
        is_everywhere = len(compared) > 1 and names >= compared
        place = "every platform" if is_everywhere else _places(names, compared)
        groups.setdefault((change, kind, place), []).append((change, kind, name, place, note))
    rows: Rows = [("change", "what", "name", "where", "")]
    for (change, kind, place), group in groups.items():
        if len(group) > _MOST_NAMES and (change != "lost" or kind == STATIC_LIBRARY):
            listed = first_few([row[2] for row in group])
            rows.append((change, kind, f"{len(group)} of them", place, listed))
        else:
            rows += group
    return rows


def _places(names: set[str], compared: set[str]) -> str:
    """Write `linux-*` for all of a system's platforms."""
    shown = []
    for name in sorted(names):
        system = name.partition("-")[0]
        siblings = {other for other in compared if other.startswith(f"{system}-")}
        shown.append(f"{system}-*" if len(siblings) > 1 and siblings <= names else name)
    return ", ".join(dict.fromkeys(shown))


def _sizes(comparison: Comparison) -> Rows:
    """Give a row to each pair of wheels, to the other kinds of file, and to the total."""
    old = comparison.old
    new = comparison.new
    rows: Rows = [("platform", "Python", str(old.version), str(new.version), "change")]
    sizes = {wheel: wheel.size for wheel in (*old.wheels, *new.wheels)}
    for platform, before, now in _side_by_side(comparison):
        label = " -> ".join(dict.fromkeys(wheel.label for wheel in (before, now) if wheel))
        figures = _figures([sizes[before]] if before else [], [sizes[now]] if now else [])
        rows.append((platform, label, *figures))
    all_old = [sizes[wheel] for wheel in old.wheels]
    all_new = [sizes[wheel] for wheel in new.wheels]
    for name, sizes_of in (("companions", _companion_sizes), ("sdist", _sdist_sizes)):
        of_old = sizes_of(old)
        of_new = sizes_of(new)
        if of_old or of_new:
            rows.append((name, "", *_figures(of_old, of_new)))
        all_old += of_old
        all_new += of_new
    counts = " -> ".join(dict.fromkeys([str(len(all_old)), str(len(all_new))]))
    noun = "file" if counts == "1" else "files"
    return [*rows, ("in all", f"{counts} {noun}", *_figures(all_old, all_new))]


def _side_by_side(comparison: Comparison) -> list[tuple[str, Wheel | None, Wheel | None]]:
    """List the platform, old wheel and new wheel of each pair, and each wheel that is in none."""
    lines: list[tuple[str, Wheel | None, Wheel | None]] = []
    lines += [(pair.platform, pair.old, pair.new) for pair in comparison.pairs]
    shown = {wheel for _, *pair in lines for wheel in pair}
    lines += [(_on(wheel), wheel, None) for wheel in comparison.old.wheels if wheel not in shown]
    lines += [(_on(wheel), None, wheel) for wheel in comparison.new.wheels if wheel not in shown]
    return sorted(lines, key=lambda line: (line[0], _pythons(line[1] or line[2])))


def _companion_sizes(release: Release) -> list[int | None]:
    return [wheel.size for wheel in release.companions]


def _sdist_sizes(release: Release) -> list[int | None]:
    return [wheels.size_of(release.sdist)] if release.sdist else []


def _on(wheel: Wheel) -> str:
    return ", ".join(wheel.platforms)


def _pythons(wheel: Wheel | None) -> list[wheels.TaggedPython]:
    return sorted(wheel.named_pythons) if wheel else []


def _figures(before: Sequence[int | None], now: Sequence[int | None]) -> tuple[str, str, str]:
    """Return the sums of two lists of sizes, and how the second differs."""
    was = sum(filter(None, before))
    size = sum(filter(None, now))
    if not (before and now):
        change = "gone" if before else "new"
    elif None in (*before, *now) or not was:
        change = "?"
    else:
        change = f"{(size - was) / was:+z.1%}"
    return _bytes(before, was), _bytes(now, size), change


def _bytes(sizes: Sequence[int | None], total: int) -> str:
    if not sizes or None in sizes:
        return "?" if sizes else "-"
    return console.megabytes(total) if total >= 10**6 else f"{total / 1000:.1f} kB"


def _plain(text: str) -> str:
    """Make a text safe to print. A name from a server may hold line ends or escape codes."""
    return console.printable(redact(text))


def _cleaned(rows: Rows) -> Rows:
    return [tuple(map(_plain, row)) for row in rows]


def _right_aligned(rows: Rows) -> Rows:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [(*row[:2], *map(str.rjust, row[2:], widths[2:])) for row in rows]


def _escaped(text: str) -> str:
    """Make text mean only itself in GitHub's Markdown."""
    return _MARKDOWN.sub(r"\\\g<0>", text)


def _markdown(rows: Rows, first_number: int | None) -> str:
    """Return a table in Markdown. The columns from ``first_number`` on are right-aligned."""

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    head, *body = rows
    left = len(head) if first_number is None else first_number
    lines = [line(map(_escaped, head)), line(["---"] * left + ["--:"] * (len(head) - left))]
    for row in body:
        mark = "**" if row[-1].startswith(STOPS) or row[0] == "in all" else ""
        lines.append(line(f"{mark}{_escaped(cell)}{mark}" if cell else "" for cell in row))
    return "\n".join(lines)


def _add_to_summary(text: str) -> None:
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    if not summary:
        return
    # A job runs `compare`, then `publish`, which compares again. The runner empties this folder.
    if job_folder := os.environ.get("RUNNER_TEMP"):
        mark = Path(job_folder, f"wheelyard-compared-{files.digest(text)[:16]}")
        if mark.exists():
            return
        mark.touch()
    with Path(summary).open("a", encoding="utf-8") as stream:
        stream.write(text)
