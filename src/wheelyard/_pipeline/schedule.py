"""What one run will do. A stage reads this, and never asks which command was typed."""

from collections.abc import Sequence
from dataclasses import dataclass

from wheelyard._pipeline import table
from wheelyard._pipeline.table import Phase, Row


@dataclass(frozen=True)
class Schedule:
    """The stages of a run, in order. A run that only looks at the project has none."""

    rows: Sequence[Row] = ()

    @classmethod
    def up_to(cls, row: Row) -> "Schedule":
        """Return the schedule of one stage, with those that it needs."""
        return cls(table.needed_for(row))

    @property
    def builds(self) -> bool:
        """Whether the run starts from the checkout."""
        return self._has(Phase.BUILD)

    @property
    def uploads(self) -> bool:
        return self._has(Phase.PUBLISH)

    @property
    def runs_gates(self) -> bool:
        return self._has(Phase.GATE)

    @property
    def reports_in_full(self) -> bool:
        """Whether a lone gate's report is the result, so that it shows even an earlier pass."""
        return [row.phase for row in self.rows].count(Phase.GATE) == 1

    @property
    def tidies_wheelhouse(self) -> bool:
        """Whether builds that left the matrix go. A gate builds what it lacks, and removes none."""
        return self.builds and self.rows[-1].phase is not Phase.GATE

    def _has(self, phase: Phase) -> bool:
        return any(row.phase is phase for row in self.rows)
