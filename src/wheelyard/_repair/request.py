"""What one repair is asked to do."""

import fnmatch
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wheelyard._binary.policy import Policy
from wheelyard._config.model import Cuda, Repair
from wheelyard._llvm.install import Install

Matcher = Callable[[str], bool]


@dataclass(frozen=True)
class Request:
    """``search`` holds outside libraries. Without a ``policy``, the oldest that fits is taken.

    ``siblings`` is a ``site-packages`` folder with the wheels that ``provided-by`` names.
    """

    settings: Repair = field(default_factory=Repair)
    search: Sequence[Path] = ()
    llvm: Install | None = None
    cuda: Cuda | None = None
    policy: Policy | None = None
    siblings: Path | None = None


def matcher(patterns: Iterable[str]) -> Matcher:
    """Make a test for names out of shell-style patterns."""
    joined = re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)")
    return lambda name: bool(joined.match(name))
