"""The keys of ``[tool.wheelyard.audit]`` and ``[tool.wheelyard.smoke]``."""

from collections.abc import Mapping
from dataclasses import dataclass

from wheelyard._config import values
from wheelyard._config.setting import setting
from wheelyard._config.tables.workflow import plain_text

_NAME = r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?"


@dataclass(frozen=True)
class Waiver:
    """One finding that the audit lets through. Write each as `[[tool.wheelyard.audit.waive]]`."""

    rule: str = setting(
        "",
        "The name of the rule, as the finding shows it.",
        example='"executable-stack"',
        unset="none, it is required",
    )
    member: str = setting(
        "",
        "A pattern for the files in the wheel that the waiver covers.",
        example='"mycc/lib/libvendor.so"',
        unset="the waiver covers a finding about the whole wheel",
    )
    reason: str = setting(
        "",
        "Why the finding does no harm. The audit prints it with the finding.",
        example='"A vendor\'s binary, which only a helper process loads."',
        unset="none, it is required",
    )

    def __post_init__(self) -> None:
        if not (self.rule and self.reason.strip()):
            raise ValueError("needs a rule and a reason")


@dataclass(frozen=True)
class Audit:
    """What the audit asks of this project's wheels, beyond its rules."""

    require: tuple[str, ...] = setting(
        (),
        "Patterns for files that must be in the wheel. Each must match at least one.",
        example='["mycc/lib/*.bc", "mycc/bin/mycc-opt"]',
    )
    waive: tuple[Waiver, ...] = setting((), "")


@dataclass(frozen=True)
class Device:
    """The smoke commands that need a GPU. Every destination but `local` requires their pass."""

    run: tuple[str, ...] = setting(
        (),
        "Commands that `smoke_device` runs on a GPU, with the files, packages, variables and"
        " timeout of `smoke`.",
        values.command,
        example='["pytest tests/gpu"]',
        unset="none, it is required",
    )
    runs_on: tuple[str, ...] = setting(
        (),
        "The labels of the workflow's runner that has the GPU.",
        plain_text,
        example='["self-hosted", "gpu"]',
        unset="none, but `invoke workflow` requires it",
    )

    def __post_init__(self) -> None:
        if not self.run:
            raise ValueError("needs a command in run")


@dataclass(frozen=True)
class Smoke:
    """The smoke test, which installs each wheel in a new virtual environment and imports it."""

    run: tuple[str, ...] = setting(
        (),
        "Commands to run after the import. They run without a shell, in a folder that holds"
        " only `files`.",
        values.command,
        example='["pytest tests/wheel"]',
    )
    files: tuple[str, ...] = setting(
        (),
        "Files and folders of the project to copy next to the commands. Within a folder, files"
        " that git ignores are left out.",
        values.inside,
        example='["tests/wheel", "pyproject.toml"]',
    )
    requires: tuple[str, ...] = setting(
        (),
        "Packages to install for the commands.",
        values.requirement,
        example='["pytest", "numpy>=2"]',
    )
    requirements_files: tuple[str, ...] = setting(
        (),
        "Requirements files of the project to install for the commands.",
        values.inside,
        example='["tests/requirements.txt"]',
    )
    groups: tuple[str, ...] = setting(
        (),
        "Groups from the project's `[dependency-groups]` to install for the commands.",
        values.matching(_NAME, "a dependency group's name"),
        example='["test"]',
    )
    extras: tuple[str, ...] = setting(
        (),
        "Extras of the wheel to install for the commands.",
        values.matching(_NAME, "an extra's name"),
        example='["test"]',
    )
    before: tuple[str, ...] = setting(
        (),
        "Commands to run in the new environment before the wheel is installed. They run without"
        " a shell, next to `files`, and have `pip` and the network.",
        values.command,
        example='["pip install --no-deps ./third_party/helper"]',
    )
    env: Mapping[str, str] = setting(
        dict,
        "Environment variables for the import and the commands.",
        values.variable,
        example='{ MYCC_TARGET = "cpu" }',
    )
    timeout: int = setting(
        600, "How long each command may take, in seconds.", values.positive, example="1800"
    )
    skip_scripts: tuple[str, ...] = setting(
        (),
        "Patterns for the wheel's scripts and programs that must not be started, by name or path."
        " One with a `/` also keeps a module or a library from being loaded.",
        example='["mycc-server"]',
    )
    second_llvm: bool | None = setting(
        None,
        "Repeat the test with another LLVM loaded in the same process.",
        example="false",
        unset="on if the wheel holds LLVM and is not an SDK",
    )
    device: Device | None = setting(None, "")
