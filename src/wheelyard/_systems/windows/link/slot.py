"""Records and repeats the links of MSVC's link and of lld-link."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wheelyard._repair.linker import Linker
from wheelyard._systems.windows.link.dialect import MsvcDialect

if TYPE_CHECKING:
    from wheelyard._systems.windows.link.second_link import WindowsSecondLink


class WindowsLinker(Linker):
    dialect = MsvcDialect()

    @property
    def second_link(self) -> type[WindowsSecondLink]:
        from wheelyard._systems.windows.link.second_link import WindowsSecondLink

        return WindowsSecondLink


LINKER = WindowsLinker()
