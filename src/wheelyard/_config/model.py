"""The one typed model of ``[tool.wheelyard]``. Parsing and the reference both come from it."""

from dataclasses import dataclass
from typing import Literal

from wheelyard._config import values
from wheelyard._config.setting import setting
from wheelyard._config.tables.build import Archive, Build, Container
from wheelyard._config.tables.compare import Compare
from wheelyard._config.tables.cuda import Cuda
from wheelyard._config.tables.gates import Audit, Smoke
from wheelyard._config.tables.llvm import Llvm, PrebuiltFiles
from wheelyard._config.tables.publish import Publish
from wheelyard._config.tables.repair import Repair
from wheelyard._config.tables.shrink import Shrink
from wheelyard._config.tables.split import Split
from wheelyard._config.tables.workflow import Workflow
from wheelyard._config.values import matching
from wheelyard._systems.platforms import PLATFORMS

RUNS = ("dev", "tag", "nightly", "trial")
PLATFORM_NAMES = tuple(PLATFORMS)


@dataclass(frozen=True)
class Settings:
    """The project, and what is built from it."""

    format: Literal[1] = setting(1, "The version of this table's format.", example="1")
    import_: str | None = setting(
        None,
        "The module that the smoke test imports.",
        matching(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", "a module's name"),
        example='"mycc.compiler"',
        unset="every top-level package and module of the wheel",
    )
    source: str = setting(
        ".",
        "The folder that is copied for each build, relative to this `pyproject.toml`.",
        values.inside,
        example='"python"',
    )
    package: str = setting(
        ".",
        "The folder inside `source` that is built as a wheel, like cibuildwheel's `package_dir`.",
        values.inside,
        example='"python"',
    )
    leave_out: tuple[str, ...] = setting(
        (),
        "Folders inside `source` that no build needs, such as an LLVM submodule. They are not"
        " copied, are in no cache key, and need not be checked out.",
        values.inside,
        example='["third_party/llvm-project"]',
    )
    platforms: tuple[str, ...] = setting(
        (),
        "The platforms that a release must have wheels for.",
        matching("|".join(PLATFORM_NAMES), f"one of {', '.join(PLATFORM_NAMES)}"),
        example='["linux-x86_64", "linux-aarch64"]',
        unset="whichever platforms were built",
    )
    pythons: tuple[str, ...] = setting(
        (),
        "The CPython versions to build for and test on. A `t` marks a free-threaded one.",
        matching(r"3\.(9|\d\dt?)", 'a Python from 3.9 up, such as "3.12" or "3.14t"'),
        example='["3.12", "3.13", "3.14t"]',
        unset="3.10 to 3.14, as far as `requires-python` allows",
    )
    variants: tuple[str, ...] = setting(
        (),
        "Names for builds that differ by overrides, such as one for each CUDA version. Each"
        " variant gives its own wheels.",
        matching(r"[a-z0-9][a-z0-9_-]*", "lower-case letters, digits, '-' and '_'"),
        example='["cu12", "cu13"]',
        unset="one build, with no name",
    )
    skip: bool = setting(
        False, "In an override, takes the matching builds out of the matrix.", example="true"
    )
    name: str | None = setting(
        None,
        "The name that the wheels are published under.",
        values.distribution,
        example='"mycc-cu13"',
        unset="the project's own name",
    )
    version_command: str | None = setting(
        None,
        "A command that prints the version. It runs without a shell, in a copy of the project.",
        values.command,
        example='"python tools/version.py"',
        unset="`project.version`, or else what the build backend says",
    )
    tag_prefix: str = setting(
        "",
        "What a release's git tag has before the version. A `v` is always allowed.",
        example='"mycc-"',
    )
    version_suffix: str = setting(
        "",
        "Text to add to the version, to tell a variant's wheels apart.",
        matching(r"((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+[a-z0-9.]*[a-z0-9])?", 'like "+rtti"'),
        example='"+rtti"',
    )
    glibc: str = setting(
        "2.28",
        "The oldest glibc that the Linux wheels run on. It chooses the manylinux tag.",
        matching(r"2\.\d+", 'like "2.28"'),
        example='"2.34"',
    )
    macos: str = setting(
        "11.0",
        "The oldest macOS that the wheels run on: `MACOSX_DEPLOYMENT_TARGET`.",
        matching(r"\d\d\.\d\d?", 'like "13.0"'),
        example='"13.0"',
    )
    compiler: Literal["gcc", "clang"] = setting(
        "gcc",
        "The C and C++ compiler. On Windows, `gcc` stands for MSVC and `clang` for clang-cl. macOS"
        " always has Xcode's.",
        example='"clang"',
    )
    visual_studio: Literal["2019", "2022", "2026"] | None = setting(
        None,
        "The Visual Studio that Windows wheels are built with.",
        example='"2022"',
        unset="the newest that has the C++ tools",
    )
    max_size: int = setting(
        100_000_000,
        "The largest wheel that passes `check_size`, in bytes or with a unit.",
        values.size,
        example='"95MiB"',
    )
    llvm: Llvm | None = setting(None, "")
    cuda: Cuda | None = setting(None, "")
    sdk: PrebuiltFiles | None = setting(None, "")
    container: Container = setting(Container, "")
    build: Build = setting(Build, "")
    repair: Repair = setting(Repair, "")
    shrink: Shrink = setting(Shrink, "")
    split: Split | None = setting(None, "")
    audit: Audit = setting(Audit, "")
    smoke: Smoke = setting(Smoke, "")
    compare: Compare = setting(Compare, "")
    archive: Archive | None = setting(None, "")
    publish: Publish = setting(Publish, "")
    workflow: Workflow = setting(Workflow, "")


@dataclass(frozen=True)
class When:
    """Which builds an override applies to. Each key holds patterns, and all keys must match."""

    platform: tuple[str, ...] = setting(
        (), "Patterns of platforms.", example='"linux-*"', unset="every platform"
    )
    python: tuple[str, ...] = setting(
        (), "Patterns of Python versions.", example='"3.14t"', unset="every Python"
    )
    variant: tuple[str, ...] = setting(
        (), "Patterns of names from `variants`.", example='"cu12"', unset="every variant"
    )
    run: tuple[str, ...] = setting(
        (),
        "Kinds of run: `tag`, `nightly`, `trial` (with `--name` or `--version`), or `dev` for any"
        " other.",
        example='"nightly"',
        unset="every kind",
    )
