"""The keys of ``[tool.wheelyard.repair]``."""

from collections.abc import Mapping
from dataclasses import dataclass

from wheelyard._config import values
from wheelyard._config.setting import setting
from wheelyard._config.values import matching


@dataclass(frozen=True)
class Repair:
    """How the built wheel is made self-contained."""

    keep: tuple[str, ...] = setting(
        (), "Patterns of symbols and libraries that are looked up by name, and so keep theirs."
    )
    exclude: tuple[str, ...] = setting((), "Patterns of libraries that users must have.")
    provided_by: Mapping[str, tuple[str, ...]] = setting(
        dict,
        "For each dependency, patterns of the libraries that its wheel holds.",
        values.requirement,
    )
    lazy: tuple[str, ...] = setting(
        (),
        "Libraries that are opened at the first call, such as `libcuda.so.1`.",
        matching(r"[\w+-]+\.so[.\d]*", 'a soname, such as "libcuda.so.1"'),
    )
    sdk: bool | None = setting(
        None,
        "Others link against this wheel, so keep every symbol and name. Unset: on if it ships"
        " CMake exports, C++ headers or static archives.",
    )
    timeout: int = setting(1800, "Seconds that each of its steps may take.", values.positive)
