"""The keys of ``[tool.wheelyard.split]``."""

from dataclasses import dataclass

from wheelyard._config import values
from wheelyard._config.setting import setting


@dataclass(frozen=True)
class Split:
    """Moves large libraries and programs into a companion wheel, which all Pythons share."""

    name: str | None = setting(
        None,
        "The name that the companion is published under. Further ones add `-2`, `-3` and so on.",
        values.distribution,
        example='"mycc-libs"',
        unset="the wheel's name, with `-libs` added",
    )
    keep: tuple[str, ...] = setting(
        (),
        "Patterns of paths in the wheel that stay there, such as a library that the package copies"
        " elsewhere.",
        example='["mycc/runtime/*"]',
    )
    companions: int = setting(
        1,
        "The least number of companions. Every wheel of a release must require the same ones, so"
        " with several platforms this is the number that the largest needs.",
        values.positive,
        example="2",
    )
