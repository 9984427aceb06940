"""What the command line asks of a run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from wheelyard._build.inputs import BuildOptions
from wheelyard._build.versions import ReleaseInfo
from wheelyard._llvm.provider import LlvmOptions


@dataclass(frozen=True)
class RunOptions:
    """The flags. Which stages run is the ``Schedule``'s matter."""

    arches: Sequence[str] = ()
    variants: Sequence[str] = ()
    pythons: Sequence[str] = ()
    release: ReleaseInfo = field(default_factory=ReleaseInfo)
    kind: str | None = None  # Take this kind of run's overrides, whatever the checkout is.
    llvm: LlvmOptions = field(default_factory=LlvmOptions)
    build: BuildOptions = field(default_factory=BuildOptions)
    destination: str | None = None
    dry_run: bool = False
    allow_dirty: bool = False
    gather_from: Sequence[Path] = ()
    max_size: int | None = None
    against: Path | None = None
    html: Path | None = None
    audit_style: Literal["text", "json", "github"] = "text"
