"""What a build asks of the system that it is for."""

import abc

from wheelyard._config.model import Settings
from wheelyard._core.context import Context
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain.compiler import Compiler


class Toolchain(abc.ABC):
    """One system's way of building."""

    @abc.abstractmethod
    def compiler(self, context: Context, platform: Platform, settings: Settings) -> Compiler:
        """Return the compilers for a platform. Nothing is installed until they are used."""
