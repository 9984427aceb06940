"""The keys of ``[tool.wheelyard.workflow]``."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Workflow:
    """The GitHub Actions workflow that `invoke workflow` writes."""
