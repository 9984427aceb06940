"""Says how much of a build ccache has saved."""

from pathlib import Path

from wheelyard._core import console

LOG = "ccache.log"  # The file that a build's CCACHE_STATSLOG names.
_CMAKE_PROBES = ("CMake", "cmTC_", "link.stub")


def report(log: Path) -> None:
    """ccache logs each file's name, then its outcomes. CMake's own probes are not counted."""
    if not log.exists():
        return
    compiled = 0
    reused = 0
    for record in log.read_text("utf-8", "replace").split("# ")[1:]:
        name, *outcomes = record.splitlines()
        if "/" not in name or any(probe in name for probe in _CMAKE_PROBES):
            continue
        if "cache_miss" in outcomes:
            compiled += 1
        elif any(outcome.endswith("cache_hit") for outcome in outcomes):
            reused += 1
    if compiled or reused:
        console.detail(f"files compiled: {compiled}; taken from ccache: {reused}")
