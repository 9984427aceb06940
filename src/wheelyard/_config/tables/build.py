"""The keys of ``[tool.wheelyard.build]``, ``container`` and ``archive``."""

from collections.abc import Mapping
from dataclasses import dataclass

from wheelyard._config import values
from wheelyard._config.setting import Defines, setting
from wheelyard._config.values import matching


@dataclass(frozen=True)
class Container:
    """The manylinux container. `WHEELYARD_CONTAINER` says whether it is optional."""

    base: str | None = setting(
        None,
        "The builder image's base. Unset: the pinned manylinux image.",
        matching(r"\w[\w.:/@-]*", "an image's name"),
    )
    stages: tuple[str, ...] = setting(
        ("build_cuda",),
        "The stages that run inside it.",
        matching("build_llvm|build_cuda|wheels", "build_llvm, build_cuda or wheels"),
    )


@dataclass(frozen=True)
class Build:
    """The project's own build. Values may hold placeholders."""

    requires: tuple[str, ...] = setting(
        (), "Pins for build requirements, and more of them.", values.requirement
    )
    cmake: Defines = setting(
        dict, "CMake variables, for any backend that runs CMake.", values.variable
    )
    env: Mapping[str, str] = setting(dict, "Environment variables.", values.variable)
    config_settings: Mapping[str, str] = setting(dict, "Settings for the build backend.")
    isolation: bool = setting(
        True, "Install what the backend asks for. Off: it gets `requires` alone."
    )
    command: str | None = setting(
        None, "Builds the wheel, in place of the backend.", values.command
    )
    output: str = setting("dist", "The folder where `command` leaves it.", values.inside)
    conda: tuple[str, ...] = setting(
        (),
        "More packages from conda-forge, as `{conda}`. `invoke lock` locks them.",
        matching(r"\w[\w.-]*( ?[=<>!~][\w.*,=<>!|]+)?", 'a conda package, such as "swig>=4"'),
    )
    timeout: int = setting(10800, "Seconds that one wheel's build may take.", values.positive)


@dataclass(frozen=True)
class Archive:
    """Command-line tools that also ship without Python. Most projects leave this table out."""

    from_wheel: tuple[str, ...] = setting((), "Patterns of programs in the wheel.", values.inside)
    from_build: tuple[str, ...] = setting(
        (), "Patterns of programs that the build leaves in the project's folder.", values.inside
    )
    files: tuple[str, ...] = setting((), "Files and folders of the project to add.", values.inside)
    run: tuple[str, ...] = setting(
        (), "Its smoke test's commands, beside `smoke.files`.", values.command
    )

    def __post_init__(self) -> None:
        if not (self.from_wheel or self.from_build):
            raise ValueError("needs from-wheel or from-build")
