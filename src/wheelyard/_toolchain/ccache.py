"""Sets ccache up, and reads its log: what a build has compiled, and what the cache saved."""

import os
from collections.abc import Iterator
from pathlib import Path

from wheelyard._core import console, environment

LOG = "ccache.log"  # The file that a build's CCACHE_STATSLOG names.
_CMAKE_PROBES = ("CMake", "cmTC_", "link.stub")


def variables(cache: Path, namespace: str) -> dict[str, str]:
    """Return ccache's settings. ``namespace`` names the compiler, with its headers."""
    return {
        "CCACHE_DIR": str(cache / "ccache"),
        "CCACHE_MAXSIZE": "20G",
        **environment.inherited("CCACHE_MAXSIZE"),  # CI has less disk to give.
        # Paths in the cache become relative, so they do not depend on the scratch folder.
        "CCACHE_BASEDIR": str(cache),
        "CCACHE_NOHASHDIR": "1",
        "CCACHE_COMPILERCHECK": "content",
        "CCACHE_NAMESPACE": namespace,
        # Direct mode knows only the headers that it found last time. It would miss a new one that
        # shadows another, or that `__has_include` asks for. The preprocessor sees both.
        "CCACHE_NODIRECT": "1",
        # The sources were copied a moment ago, and nothing edits them during a compile.
        "CCACHE_SLOPPINESS": "include_file_mtime,include_file_ctime",
    }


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
    """Yield each logged file with its outcomes, from lines such as `# a.cpp` and `cache_miss`."""
    text = log.read_text("utf-8", "replace") if log.exists() else ""
    for record in text.split("# ")[1:]:
        name, *outcomes = record.splitlines()
        yield name.replace(os.sep, "/"), outcomes
