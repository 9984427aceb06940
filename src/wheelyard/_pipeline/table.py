"""The one ordered table of stages. The run, ``plan``, Nox, Invoke and the workflow all read it."""

import enum
import importlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wheelyard._pipeline.stage import Stage


class Phase(enum.Enum):
    """A stage's phase says what it is given, and what runs with it when it is asked for."""

    BUILD = enum.auto()  # Starts from the checkout.
    GATHER = enum.auto()  # Turns wheelhouse/ into one whole release.
    GATE = enum.auto()  # Checks built files.
    DEVICE = (
        enum.auto()
    )  # A gate that needs a GPU. Its machine is given the files, and builds none.
    COMPARE = enum.auto()  # Checks the whole release against what a destination has.
    PUBLISH = enum.auto()
    VERIFY = enum.auto()


GATES = (Phase.GATE, Phase.DEVICE)  # What a release must pass.


@dataclass(frozen=True)
class Row:
    """One stage. Its code is ``STAGE`` in ``stages/NAME.py``, which is imported when it is used."""

    name: str
    phase: Phase
    job: str  # The job of the GitHub workflow that runs it.
    summary: str
    flags: tuple[str, ...] = ()  # Its own, beside those of its phase.
    is_command: bool = True

    def load(self) -> "Stage":
        module = importlib.import_module(f"wheelyard._pipeline.stages.{self.name}")
        stage: Stage = module.STAGE
        return stage


STAGES = (
    Row(
        "build_llvm",
        Phase.BUILD,
        "llvm",
        "Provide the pinned LLVM, from a cache, a prebuilt or the source.",
        flags=("--explain", "--find-components", "--run"),
    ),
    Row("version", Phase.BUILD, "wheels", "Work out the wheels' version.", is_command=False),
    Row("build_cuda", Phase.BUILD, "wheels", "Build the CUDA sidecar."),
    Row("wheels", Phase.BUILD, "wheels", "Build and repair the wheels, into wheelhouse/."),
    Row(
        "gather",
        Phase.GATHER,
        "gather",
        "Take in other machines' wheelhouses, and check that they are one whole, gated release.",
        flags=("--from", "--python"),
    ),
    Row(
        "check_size",
        Phase.GATE,
        "wheels",
        "Hold the wheels under the size limit, and say where their bytes are.",
        flags=("--max-size", "--against", "--html"),
    ),
    Row(
        "audit",
        Phase.GATE,
        "wheels",
        "Read the wheels for every known way to break, without running them.",
        flags=("--json",),
    ),
    Row(
        "smoke",
        Phase.GATE,
        "wheels",
        "Install the wheels into new virtual environments, and run them.",
    ),
    Row(
        "smoke_device",
        Phase.DEVICE,
        "device",
        "Install the wheels in wheelhouse/, and run the smoke commands that need a GPU.",
    ),
    Row(
        "compare",
        Phase.COMPARE,
        "publish",
        "Set the release beside the last published one, and refuse what it has lost.",
    ),
    Row(
        "publish",
        Phase.PUBLISH,
        "publish",
        "Upload what was built, once it matches the checkout and has passed the gates.",
    ),
    Row("verify", Phase.VERIFY, "verify", "Download the published files, and smoke-test them."),
)

# The phases that run with a stage that is asked for by name.
_RUNS_WITH: dict[Phase, tuple[Phase, ...]] = {
    Phase.BUILD: (Phase.BUILD,),
    Phase.GATHER: GATES,
    Phase.GATE: (Phase.BUILD,),
    Phase.DEVICE: (),
    Phase.COMPARE: (Phase.GATHER,),
    Phase.PUBLISH: (Phase.GATHER, *GATES, Phase.COMPARE),
    Phase.VERIFY: (),
}


def named(name: str) -> Row:
    return next(row for row in STAGES if row.name == name)


def in_phases(*phases: Phase) -> list[Row]:
    return [row for row in STAGES if row.phase in phases]


def needed_for(wanted: Row) -> list[Row]:
    """Return the stages that asking for one runs, in order."""
    later = STAGES[STAGES.index(wanted) + 1 :]
    rows = []
    for row in STAGES:
        is_later_in_its_phase = row.phase is wanted.phase and row in later
        if row is wanted or (row.phase in _RUNS_WITH[wanted.phase] and not is_later_in_its_phase):
            rows.append(row)
    return rows
