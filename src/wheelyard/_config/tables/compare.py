"""The keys of ``[tool.wheelyard.compare]``."""

from dataclasses import dataclass

from wheelyard._config import values
from wheelyard._config.setting import setting

# What a release can lose, in the order of the comparison's table.
LOSSES = ("native-code", "package", "platform", "python", "sdist", "script", "binary", "unreadable")


@dataclass(frozen=True)
class AcceptedLoss:
    """One loss that `compare` lets through. Write each as `[[tool.wheelyard.compare.waive]]`."""

    lost: str = setting(
        "",
        f"The kind of loss, as the table shows it: {', '.join(LOSSES)}.",
        values.matching("|".join(LOSSES), f"one of {', '.join(LOSSES)}"),
        example='"platform"',
        unset="none, it is required",
    )
    name: str = setting(
        "*",
        "A pattern for the names of what was lost, as the table shows them.",
        example='"macos-x86_64"',
    )
    reason: str = setting(
        "",
        "Why the loss is meant. The table shows it.",
        example='"LLVM 22 no longer builds there."',
        unset="none, it is required",
    )

    def __post_init__(self) -> None:
        if not (self.lost and self.reason.strip()):
            raise ValueError("needs `lost` and a reason")


@dataclass(frozen=True)
class Compare:
    """The gate that sets a release beside the last one."""

    project: str | None = setting(
        None,
        "The project on PyPI that `local` and `testpypi` compare with. It is read through the"
        " mirror that pip or uv is set up for. Other destinations compare with what they hold.",
        values.distribution,
        example='"mycc"',
        unset="`local` and `testpypi` compare with nothing",
    )
    waive: tuple[AcceptedLoss, ...] = setting((), "")
