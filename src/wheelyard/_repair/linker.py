"""The slot for recording a build's links, and for repeating them."""

from __future__ import annotations

import abc
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wheelyard._link.dialect import Dialect
    from wheelyard._repair.second_link import SecondLink


class Linker(abc.ABC):
    """One system's linkers. ``wheelyard-link`` imports this, so it must be quick to import."""

    dialect: Dialect

    def recording_variables(self, launcher: Sequence[str], build: Path) -> dict[str, str]:
        """Return the variables that put ``launcher`` before each link of a build in that folder."""
        return {
            f"CMAKE_{language}_LINKER_LAUNCHER": ";".join(launcher) for language in ("C", "CXX")
        }

    @property
    @abc.abstractmethod
    def second_link(self) -> type[SecondLink[Any]]:
        """How the links of one wheel are repeated. A build has no need of it."""
