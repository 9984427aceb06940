"""What one pass has found out about a wheel's names, for the passes after it."""

from dataclasses import dataclass

from wheelyard._facts.llvm_names import LlvmNames
from wheelyard._facts.lookups import Lookups
from wheelyard._facts.sdk import SdkVerdict


@dataclass(frozen=True)
class NameFacts:
    """What the second link hands on to the repair.

    The two must agree, or one would keep what the other takes away. The second link also knows
    more, since it has the project's own object files.
    """

    verdict: SdkVerdict
    lookups: Lookups
    llvm_names: LlvmNames
