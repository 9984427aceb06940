"""What one repair is asked to do."""

import fnmatch
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wheelyard._config.model import Settings
from wheelyard._config.tables.repair import Repair
from wheelyard._core.context import Context
from wheelyard._core.runner import Runner
from wheelyard._core.shared_work import SharedWork
from wheelyard._facts.name_facts import NameFacts
from wheelyard._gpu.runtimes import Runtimes
from wheelyard._llvm.install import Install
from wheelyard._repair.report import Report
from wheelyard._systems import protocol
from wheelyard._systems.platforms import Platform
from wheelyard._systems.protocol import System

Matcher = Callable[[str], bool]


@dataclass(frozen=True)
class RepairContext:
    """Where a repair works. ``settings`` choose the compiler, and ``runner`` runs it.

    ``platform`` is ``None`` for a machine that wheelyard has no compiler for, such as s390x.
    Then ``other_system`` is the wheel's, unless it has no native code for any one system.
    """

    context: Context
    runner: Runner
    platform: Platform | None
    settings: Settings
    scratch: Path
    report: Report = field(default_factory=Report)
    other_system: System | None = None
    shared: SharedWork = field(default_factory=SharedWork)  # With the other Pythons' wheels.

    @property
    def system(self) -> System | None:
        return protocol.of(self.platform) if self.platform else self.other_system


@dataclass(frozen=True)
class AuditwheelOptions:
    """The options and variables that ``wheelyard repair`` shares with auditwheel."""

    plat: str | None = None
    only_plat: bool = False
    update_tags: bool = True
    check_isa: bool = True
    lib_sdir: str = ".libs"
    library_path: Sequence[Path] = ()  # Comes before a RUNPATH, as LD_LIBRARY_PATH does.


@dataclass(frozen=True)
class Request:
    """What one wheel's repair is given, by the pipeline or by ``wheelyard repair``."""

    settings: Repair = field(default_factory=Repair)
    search: Sequence[Path] = ()  # Folders with outside libraries.
    llvm: Install | None = None
    tag: str | None = None  # The pipeline's platform tag. Otherwise the oldest that fits is taken.
    siblings: Path | None = None  # A `site-packages` with the wheels that `provided-by` names.
    options: AuditwheelOptions = field(default_factory=AuditwheelOptions)
    # The bytes of each LLVM component that a second link put into the wheel.
    linked_components: Mapping[str, int] = field(default_factory=dict)
    gpu: Runtimes = field(default_factory=Runtimes)
    names: NameFacts | None = None  # What the second link found out.
    conda: Path | None = None  # The prefix of `build.conda`, so that errors can name its packages.

    @property
    def is_from_pipeline(self) -> bool:
        """Whether wheelyard built the wheel, with locked tools and in folders that no user has."""
        return self.tag is not None

    @property
    def folders(self) -> list[Path]:
        """Where outside libraries are looked for, LLVM's first."""
        return [*(self.llvm.libraries if self.llvm else ()), *self.search]


def matcher(patterns: Iterable[str]) -> Matcher:
    """Make a test for names out of shell-style patterns."""
    joined = re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)")
    return lambda name: bool(joined.match(name))
