"""The keys of ``[tool.wheelyard.build]``, ``container`` and ``archive``."""

from collections.abc import Mapping
from dataclasses import dataclass

from wheelyard._config import values
from wheelyard._config.setting import Defines, setting
from wheelyard._config.values import matching

WHEEL_DATA = ".data"  # In `build.add`, it stands for the wheel's NAME-VERSION.data folder.
_DATA_FOLDERS = ("scripts", "data", "headers", "platlib", "purelib")


def _pattern(text: str) -> str:
    pattern = values.inside(text)
    if pattern == "." or any("**" in part and part != "**" for part in pattern.split("/")):
        raise ValueError("must be a path or a glob pattern, with ** only between slashes")
    return pattern


@dataclass(frozen=True)
class Container:
    """The manylinux container. `WHEELYARD_CONTAINER` says whether a build may do without it."""

    base: str | None = setting(
        None,
        "The image that the builder image is made from.",
        matching(r"\w[\w.:/@-]*", "an image's name"),
        example='"registry.example.org/mycc/manylinux:2026.1"',
        unset="the manylinux image that wheelyard pins",
    )
    stages: tuple[str, ...] = setting(
        ("build_cuda",),
        "The stages that run in the container: any of `build_llvm`, `build_cuda` and `wheels`.",
        matching("build_llvm|build_cuda|wheels", "build_llvm, build_cuda or wheels"),
        example='["build_cuda", "wheels"]',
    )


@dataclass(frozen=True)
class Build:
    """How your project is built. `cmake`, `env`, `config-settings`, `before` and `command` may
    hold placeholders, such as `{llvm}`."""

    requires: tuple[str, ...] = setting(
        (),
        "Python packages to install for the build, in addition to `build-system.requires`."
        " Name a package again here to pin its version.",
        values.requirement,
        example='["scikit-build-core==1.2.1", "nanobind==2.12.0"]',
    )
    cmake: Defines = setting(
        dict,
        "CMake variables. They reach CMake through a toolchain file, whichever backend runs it.",
        values.variable,
        example='{ MLIR_DIR = "{llvm}/lib/cmake/mlir", MYCC_BUILD_TESTS = false }',
    )
    env: Mapping[str, str] = setting(
        dict,
        "Environment variables for the build, which inherits none of yours. No shell reads the"
        " values, so `$NAME` stays as it is.",
        values.variable,
        example='{ LLVM_CONFIG = "{llvm}/bin/llvm-config" }',
    )
    config_settings: Mapping[str, str | tuple[str, ...]] = setting(
        dict,
        "Settings for the build backend, as `python -m build --config-setting` would pass them."
        " A list gives the key once for each item.",
        example='{ "cmake.build-type" = "MinSizeRel", "cmake.args" = ["-C", "cache.cmake"] }',
    )
    precompiled_headers: tuple[str, ...] = setting(
        (),
        "Heavy C++ headers to precompile, by the ends of their paths. Each file gets the first of"
        ' them that it includes anyway. It needs `compiler = "clang"`, and applies on Linux.',
        values.inside,
        example='["mycc/IR/Ops.h", "mlir/IR/OpDefinition.h"]',
    )
    isolation: bool = setting(
        True,
        "Install `build-system.requires`, and whatever else the backend asks for. With `false`,"
        " the build gets only `build.requires`.",
        example="false",
    )
    command: str | None = setting(
        None,
        "A command that builds the wheel, for a project that has a script for it. It runs without"
        " a shell, and must leave the wheel in `build.output`.",
        values.command,
        example='"python scripts/make_wheel.py --llvm {llvm}"',
        unset="the project's build backend builds the wheel",
    )
    output: str = setting(
        "dist",
        "The folder where `build.command` leaves the wheel.",
        values.inside,
        example='"build/wheels"',
    )
    before: tuple[str, ...] = setting(
        (),
        "Commands that run before the wheel is built, like cibuildwheel's `before-build`. They run"
        " without a shell, in the folder that is packaged, with the build's compiler and LLVM.",
        values.command,
        example='["cmake -B build -DCMAKE_BUILD_TYPE=Release", "cmake --build build"]',
    )
    add: Mapping[str, str] = setting(
        dict,
        "Built files to add to the wheel. Each key is a path or a glob pattern, and its value the"
        " folder in the wheel that gets those files or folders. `.data/scripts` puts a program on"
        " `PATH`. The wheel's tags follow what is added.",
        _pattern,
        example='{ "build/python_packages/mycc_mlir" = ".", "build/bin/mycc" = ".data/scripts" }',
    )
    backend: bool = setting(
        True,
        "Whether the project has a build backend. With `false`, the wheel holds only the metadata"
        " of `[project]` and the files of `build.add`.",
        example="false",
    )
    conda: tuple[str, ...] = setting(
        (),
        "Programs and libraries from conda-forge that the build needs. Run `invoke lock` after"
        " changing them. `{conda}` is the folder that they are installed in.",
        matching(r"\w[\w.-]*( ?[=<>!~][\w.*,=<>!|]+)?", 'a conda package, such as "swig>=4"'),
        example='["swig>=4", "zlib"]',
    )
    timeout: int = setting(
        10800,
        "How long the build of one wheel may take, in seconds.",
        values.positive,
        example="21600",
    )

    def __post_init__(self) -> None:
        if not self.backend and (self.command or not self.add):
            raise ValueError("with backend = false needs add, and no command")
        for pattern, folder in self.add.items():
            try:
                first, _, rest = values.inside(folder).partition("/")
            except ValueError as error:
                raise ValueError(f'add."{pattern}" {error}. The wheel\'s top is "."') from None
            if first == WHEEL_DATA and rest.partition("/")[0] not in _DATA_FOLDERS:
                choices = ", ".join(f"{WHEEL_DATA}/{name}" for name in _DATA_FOLDERS)
                raise ValueError(f'add."{pattern}" must start with one of {choices}')


@dataclass(frozen=True)
class Archive:
    """An archive of your command-line tools, for users without Python. It goes into GitHub
    releases. Most projects leave this table out."""

    from_wheel: tuple[str, ...] = setting(
        (),
        "Patterns for the programs to take from the wheel.",
        values.inside,
        example='["mycc/bin/*"]',
    )
    from_build: tuple[str, ...] = setting(
        (),
        "Patterns for programs that are not in the wheel, and that the build leaves in the"
        " project's folder.",
        values.inside,
        example='["build/bin/mycc-opt"]',
    )
    files: tuple[str, ...] = setting(
        (),
        "Files and folders of the project to add to the archive.",
        values.inside,
        example='["README.md", "examples"]',
    )
    run: tuple[str, ...] = setting(
        (),
        "Commands that test the unpacked archive. They run without a shell, next to `smoke.files`.",
        values.command,
        example='["mycc-opt --version"]',
    )

    def __post_init__(self) -> None:
        if not (self.from_wheel or self.from_build):
            raise ValueError("needs from-wheel or from-build")
