"""The two kinds of pass, and what each is given and returns."""

from __future__ import annotations

import abc
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from wheelyard._config.matrix import Target
from wheelyard._config.model import Settings
from wheelyard._core.context import Context

if TYPE_CHECKING:  # These are slow to import, and a cached run only asks for the passes' keys.
    from wheelyard._repair.request import RepairContext, Request
    from wheelyard._wheel.unpacked import UnpackedWheel


@dataclass(frozen=True)
class Draft:
    """One wheel on its way through the passes."""

    job: RepairContext
    request: Request
    tree: UnpackedWheel
    sidecar: Path | None = None
    links: Path | None = None  # The folder with the records of the build's links.
    budget: int | None = None  # The size that packing tries to stay under.
    level: int | None = None  # A level of compression that the user chose.
    debug: Path | None = None  # The archive of the symbols that were taken out of its binaries.
    packed: Path | None = None  # The finished file, in the job's scratch folder.


@dataclass(frozen=True)
class WheelSet:
    """The packed wheels of one version of a project, and the companions that they require."""

    wheels: Sequence[Path]
    companions: Sequence[Path] = field(default_factory=list)


class Pass:
    """A step between the project's build and the files that ship."""

    def inputs(self, settings: Settings) -> Mapping[str, object]:
        """Return the settings that the result depends on. The key covers the code too."""
        return {}

    def check(self, target: Target) -> None:
        """Refuse settings that the pass could never honour, before anything is built."""


class WheelPass(Pass, abc.ABC):
    """A pass over one wheel."""

    @abc.abstractmethod
    def run(self, draft: Draft) -> Draft:
        """Edit the draft's files, and return it with whatever later passes have to know."""


class SetPass(Pass, abc.ABC):
    """A pass over the packed wheels of all Pythons together."""

    note: str  # Its row in `plan`.

    @abc.abstractmethod
    def is_wanted(self, settings: Settings) -> bool:
        """Say whether the config asks for this pass."""

    @abc.abstractmethod
    def run(self, context: Context, settings: Settings, given: WheelSet, folder: Path) -> WheelSet:
        """Write the new set into ``folder``. Its wheels keep their names and their order."""
