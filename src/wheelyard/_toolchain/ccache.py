"""Reads ccache's log: what a build has compiled, and how much of that the cache saved."""

from collections.abc import Iterator
from pathlib import Path

from wheelyard._core import console

LOG = "ccache.log"  # The file that a build's CCACHE_STATSLOG names.
_CMAKE_PROBES = ("CMake", "cmTC_", "link.stub")


def report(log: Path) -> None:
    """Print how many files were compiled. CMake's own probes are not counted."""
    compiled = 0
    reused = 0
    for name, outcomes in _records(log):
        if "/" not in name or any(probe in name for probe in _CMAKE_PROBES):
            continue
        if "cache_miss" in outcomes:
            compiled += 1
        elif _is_hit(outcomes):
            reused += 1
    if compiled or reused:
        console.detail(f"files compiled: {compiled}; taken from ccache: {reused}")


def compiled_files(log: Path) -> list[str]:
    """Return the sources that became objects, by the compiler or from the cache."""
    return [
        name
        for name, outcomes in _records(log)
        if ("cache_miss" in outcomes or _is_hit(outcomes))
        and not any(probe in name for probe in _CMAKE_PROBES)
    ]


def saw_a_link(log: Path) -> bool:
    return any("called_for_link" in outcomes for _, outcomes in _records(log))


def _is_hit(outcomes: list[str]) -> bool:
    return any(outcome.endswith("cache_hit") for outcome in outcomes)


def _records(log: Path) -> Iterator[tuple[str, list[str]]]:
    """ccache logs each file's name, then its outcomes."""
    text = log.read_text("utf-8", "replace") if log.exists() else ""
    for record in text.split("# ")[1:]:
        name, *outcomes = record.splitlines()
        yield name, outcomes
