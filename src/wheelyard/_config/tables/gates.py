"""The keys of ``[tool.wheelyard.audit]`` and ``[tool.wheelyard.smoke]``."""

from collections.abc import Mapping
from dataclasses import dataclass

from wheelyard._config import values
from wheelyard._config.setting import setting


@dataclass(frozen=True)
class Waiver:
    """One finding that is let through. Write each as `[[tool.wheelyard.audit.waive]]`."""

    rule: str = setting("", "The rule's name.")
    member: str = setting("", "A pattern of members. Unset: a finding about the whole wheel.")
    reason: str = setting("", "Why this does no harm.")

    def __post_init__(self) -> None:
        if not (self.rule and self.reason.strip()):
            raise ValueError("needs a rule and a reason")


@dataclass(frozen=True)
class Audit:
    """What the audit asks of this project's wheels, beyond its rules."""

    require: tuple[str, ...] = setting((), "Patterns that must each match a member.")
    waive: tuple[Waiver, ...] = setting((), "")


@dataclass(frozen=True)
class Smoke:
    """What runs in a new virtual environment, after the import."""

    run: tuple[str, ...] = setting((), "Commands. They run without a shell.", values.command)
    files: tuple[str, ...] = setting(
        (), "Files and folders of the project that the commands need.", values.inside
    )
    requires: tuple[str, ...] = setting((), "Packages that they need.", values.requirement)
    env: Mapping[str, str] = setting(dict, "Environment variables for them.", values.variable)
    timeout: int = setting(600, "Seconds that each command may take.", values.positive)
    skip_scripts: tuple[str, ...] = setting(
        (), "Patterns of console scripts that are not started with `--help`."
    )
    second_llvm: bool | None = setting(
        None, "Also run beside another LLVM. Unset: if the wheel holds LLVM and is no SDK."
    )
