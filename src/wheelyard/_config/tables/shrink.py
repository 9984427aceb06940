"""The keys of ``[tool.wheelyard.shrink]``."""

from dataclasses import dataclass

from wheelyard._config.setting import setting
from wheelyard._config.values import matching


@dataclass(frozen=True)
class Shrink:
    """How much of LLVM goes into a wheel. None of these settings compiles anything again."""

    link_again: bool = setting(
        True,
        "Repeat each of the project's links that takes LLVM's static archives, and drop the LLVM"
        " and MLIR code that nothing in the wheel uses.",
        example="false",
    )
    targets: tuple[str, ...] = setting(
        (),
        "The LLVM backends to keep. `host` is the one for the wheel's own architecture.",
        matching(r"\w+", 'one backend, such as "X86"; for several, write a list'),
        example='["host", "NVPTX"]',
        unset="every backend that the project links",
    )
    icf: bool = setting(
        False,
        "Fold functions with identical machine code into one (`--icf=all`, `/OPT:ICF`). Two such"
        " functions then have the same address. Apple's linker cannot.",
        example="true",
    )
