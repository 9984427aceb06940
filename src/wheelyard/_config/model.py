"""The one typed model of ``[tool.wheelyard]``. Parsing and the reference both come from it."""

from dataclasses import dataclass
from typing import Literal

from wheelyard._config import values
from wheelyard._config.setting import setting
from wheelyard._config.tables.build import Archive, Build, Container
from wheelyard._config.tables.cuda import Cuda
from wheelyard._config.tables.gates import Audit, Smoke
from wheelyard._config.tables.llvm import Llvm, Sdk
from wheelyard._config.tables.publish import Publish
from wheelyard._config.tables.repair import Repair
from wheelyard._config.tables.workflow import Workflow
from wheelyard._config.values import matching
from wheelyard._util.platforms import PLATFORMS

RUNS = ("dev", "tag", "nightly", "trial")
PLATFORM_NAMES = tuple(PLATFORMS)


@dataclass(frozen=True)
class Settings:
    """The project, and what is built from it."""

    format: Literal[1] = setting(1, "The version of this table's format.")
    import_: str | None = setting(
        None,
        "The module that the smoke test imports. Unset: the wheel's top-level modules.",
        matching(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", "a module's name"),
    )
    source: str = setting(".", "The project's folder, from this file's.", values.inside)
    package: str = setting(".", "The folder in it that is built as a wheel.", values.inside)
    leave_out: tuple[str, ...] = setting(
        (), "Folders in it that no build needs, such as an LLVM submodule.", values.inside
    )
    platforms: tuple[str, ...] = setting(
        (),
        "The platforms of a release. Unset: whatever is built.",
        matching("|".join(PLATFORM_NAMES), f"one of {', '.join(PLATFORM_NAMES)}"),
    )
    pythons: tuple[str, ...] = setting(
        (),
        "The Pythons to build for and test on. Unset: 3.10 to 3.14, within `requires-python`.",
        matching(r"3\.(9|\d\dt?)", 'a Python from 3.9 up, such as "3.12" or "3.14t"'),
    )
    variants: tuple[str, ...] = setting(
        (),
        "Names of builds that overrides tell apart. Each gives its own wheels.",
        matching(r"[a-z0-9][a-z0-9_-]*", "lower-case letters, digits, '-' and '_'"),
    )
    skip: bool = setting(False, "In an override: take these builds out of the matrix.")
    name: str | None = setting(
        None, "The distribution's name, in place of the project's own.", values.distribution
    )
    version_command: str | None = setting(
        None, "Prints the version. Unset: the build backend gives it.", values.command
    )
    tag_prefix: str = setting("", "What a git tag has before the version, apart from a `v`.")
    version_suffix: str = setting(
        "",
        "Added to the version, such as `+rtti` or `.post1`.",
        matching(r"((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+[a-z0-9.]*[a-z0-9])?", 'like "+rtti"'),
    )
    glibc: str = setting(
        "2.28", "The oldest glibc that the wheels run on.", matching(r"2\.\d+", 'like "2.28"')
    )
    macos: str = setting(
        "11.0", "The oldest macOS that they run on.", matching(r"\d\d\.\d\d?", 'like "13.0"')
    )
    compiler: Literal["gcc", "clang"] = setting("gcc", "The C and C++ compiler on Linux.")
    max_size: int = setting(100_000_000, "The largest wheel that passes.", values.size)
    llvm: Llvm | None = setting(None, "")
    cuda: Cuda | None = setting(None, "")
    sdk: Sdk | None = setting(None, "")
    container: Container = setting(Container, "")
    build: Build = setting(Build, "")
    repair: Repair = setting(Repair, "")
    audit: Audit = setting(Audit, "")
    smoke: Smoke = setting(Smoke, "")
    archive: Archive | None = setting(None, "")
    publish: Publish = setting(Publish, "")
    workflow: Workflow = setting(Workflow, "")


@dataclass(frozen=True)
class When:
    """Which builds an override applies to. Each key holds patterns, and all keys must match."""

    platform: tuple[str, ...] = setting((), "Such as `linux-*`.")
    python: tuple[str, ...] = setting((), "Such as `3.14t`.")
    variant: tuple[str, ...] = setting((), "A name from `variants`.")
    run: tuple[str, ...] = setting((), "`tag`, `nightly`, `trial`, or `dev` for any other.")
