"""The one typed model of ``[tool.wheelyard]``. Parsing and the reference both come from it."""

import dataclasses
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from wheelyard._config import values
from wheelyard._config.values import matching
from wheelyard._core.platforms import PLATFORMS

Defines = Mapping[str, str | bool | int]
UPSTREAM_LLVM = "https://github.com/llvm/llvm-project"
RUNS = ("dev", "tag", "nightly", "trial")
PLATFORM_NAMES = tuple(PLATFORMS)

_release = matching(r"\d+\.\d+\.\d+", 'an LLVM release, such as "21.1.8"')
_target_name = matching(r"\w[\w.+-]*", "a CMake target's name")
_variable = matching(r"[A-Za-z_][\w.-]*", "a variable's name")


def setting(default: Any, doc: str, check: Callable[[Any], Any] | None = None) -> Any:
    """Declare a key. ``check`` sees the value, each item of a list, or each key of a table."""
    metadata = {"doc": doc, "check": check}
    if callable(default):
        return dataclasses.field(default_factory=default, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


def _command(text: str) -> str:
    try:
        if shlex.split(text):
            return text
    except ValueError:
        pass
    raise ValueError("must be a command, with its quotes closed")


@dataclass(frozen=True)
class Sdk:
    """A second prebuilt beside LLVM, as `{sdk}`. Give one of `pip`, `url` and `prefix`."""

    pip: str | None = setting(None, "A requirement whose wheel holds it.", values.requirement)
    find_links: str | None = setting(None, "A page or folder that lists the `pip` wheel.")
    url: tuple[str, ...] = setting((), "A tarball's URL, then its mirrors.")
    sha256: str | None = setting(
        None, "The hash of the tarball or wheel.", matching("[0-9a-f]{64}", "64 hex digits")
    )
    prefix: str | None = setting(None, "A folder where it is installed.")

    def __post_init__(self) -> None:
        self._require_one("pip", "url", "prefix")

    def _require_one(self, *keys: str) -> None:
        if sum(bool(getattr(self, key)) for key in keys) != 1:
            raise ValueError(f"needs exactly one of {', '.join(keys[:-1])} and {keys[-1]}")
        if (self.url or self.pip) and not self.sha256:
            raise ValueError("needs sha256, the hash of the file to download")


@dataclass(frozen=True)
class Prebuilt(Sdk):
    """An LLVM that is already built. Give one of `conda`, `debian`, `pip`, `url` and `prefix`."""

    conda: str | None = setting(None, "The release to take from conda-forge.", _release)
    debian: str | None = setting(None, "The release to take from Debian's packages.", _release)
    commit: str | None = setting(
        None,
        "The commit that it was built from. It stands in only while this equals the pin.",
        values.commit,
    )

    def __post_init__(self) -> None:
        self._require_one("conda", "debian", "pip", "url", "prefix")


@dataclass(frozen=True)
class Llvm:
    """The LLVM to build against. A project without LLVM leaves this table out."""

    repository: str = setting(UPSTREAM_LLVM, "A git URL, or a path from the project's root.")
    commit: str | None = setting(None, "The pin.", values.commit)
    release: str | None = setting(
        None, "A pin in place of `commit`; beside it, the version to expect.", _release
    )
    patches: tuple[str, ...] = setting((), "Patch files to apply, in order.")
    prebuilt: Prebuilt | None = setting(None, "Used in place of a source build, if it fits.")
    projects: tuple[str, ...] = setting(
        ("mlir",), "LLVM's subprojects. `[]` is LLVM alone.", matching(r"[a-z-]+", "a project")
    )
    targets: tuple[str, ...] = setting(
        ("host",), "Code generators, such as `X86` or `NVPTX`.", matching(r"\w+", "a target")
    )
    linkage: Literal["shared", "split", "static"] | None = setting(
        None,
        "`shared`: libLLVM, libMLIR and static archives. `split`: `BUILD_SHARED_LIBS`. `static`:"
        " archives only. A source build is `shared`, `split` for a subset of components, and"
        " `static` on Windows.",
    )
    assertions: bool | None = setting(None, "Unset: off in a source build, either in a prebuilt.")
    rtti: bool | None = setting(None, "Unset: on in a source build, either in a prebuilt.")
    python_bindings: bool = setting(False, "Install the sources of MLIR's Python bindings.")
    python_package: bool = setting(
        False, "Also build MLIR's own Python package for each Python, as `{mlir-python}`."
    )
    python_requires: tuple[str, ...] = setting(
        (), "Pins for the packages that the bindings are built with.", values.requirement
    )
    components: tuple[str, ...] = setting(
        (), "Build only these libraries and tools, and what they need.", _target_name
    )
    cmake: Defines = setting(dict, "More CMake variables for LLVM's build.", _variable)
    launcher: Literal["distcc", "sccache"] | None = setting(None, "Compile through this program.")
    shared_cache: str | None = setting(None, "The team's cache: a folder or an HTTP(S) URL.")
    timeout: int = setting(43200, "Seconds that the source build may take.", values.positive)

    def __post_init__(self) -> None:
        if not (self.commit or self.release):
            raise ValueError("needs a pin: commit, or release")


@dataclass(frozen=True)
class Cuda:
    """The CUDA toolkit. A project without CUDA leaves this table out."""

    version: str = setting("13.0", "The toolkit.", matching(r"1[23]\.\d+", 'like "13.0" or "12.9"'))
    targets: tuple[str, ...] = setting(
        (),
        "GPU targets, which the result is checked for. `sm_90` is machine code, and `compute_90`"
        " is PTX for later GPUs. Unset: the project chooses, or has host code only.",
        matching(r"(sm|compute)_\d+[af]?", 'a GPU target, such as "sm_90" or "compute_90"'),
    )
    runtime: Literal["static", "exclude", "wheels"] = setting(
        "static",
        "Where cudart and nvrtc come from: linked in, the user's toolkit, or NVIDIA's wheels.",
    )
    sidecar: str | None = setting(
        None,
        "The sidecar's CMake target; or, with `command`, the file that it leaves in `source`."
        " Unset: the main build gets nvcc.",
        values.inside,
    )
    source: str = setting(".", "The folder of the project that builds the sidecar.", values.inside)
    command: str | None = setting(None, "Builds the sidecar in place of CMake.", _command)
    destination: str | None = setting(
        None, "The folder of the wheel that the sidecar is copied to.", values.inside
    )
    cmake: Defines = setting(dict, "CMake variables for the sidecar's build.", _variable)
    env: Mapping[str, str] = setting(dict, "Environment variables for it.", _variable)
    timeout: int = setting(3600, "Seconds that the sidecar's build may take.", values.positive)

    def __post_init__(self) -> None:
        if (self.command or self.destination) and not self.sidecar:
            raise ValueError("needs sidecar, to go with command or destination")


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
    cmake: Defines = setting(dict, "CMake variables, for any backend that runs CMake.", _variable)
    env: Mapping[str, str] = setting(dict, "Environment variables.", _variable)
    config_settings: Mapping[str, str] = setting(dict, "Settings for the build backend.")
    isolation: bool = setting(
        True, "Install what the backend asks for. Off: it gets `requires` alone."
    )
    command: str | None = setting(None, "Builds the wheel, in place of the backend.", _command)
    output: str = setting("dist", "The folder where `command` leaves it.", values.inside)
    conda: tuple[str, ...] = setting(
        (),
        "More packages from conda-forge, as `{conda}`. `invoke lock` locks them.",
        matching(r"\w[\w.-]*( ?[=<>!~][\w.*,=<>!|]+)?", 'a conda package, such as "swig>=4"'),
    )
    timeout: int = setting(10800, "Seconds that one wheel's build may take.", values.positive)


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

    run: tuple[str, ...] = setting((), "Commands. They run without a shell.", _command)
    files: tuple[str, ...] = setting(
        (), "Files and folders of the project that the commands need.", values.inside
    )
    requires: tuple[str, ...] = setting((), "Packages that they need.", values.requirement)
    env: Mapping[str, str] = setting(dict, "Environment variables for them.", _variable)
    timeout: int = setting(600, "Seconds that each command may take.", values.positive)
    skip_scripts: tuple[str, ...] = setting(
        (), "Patterns of console scripts that are not started with `--help`."
    )
    second_llvm: bool | None = setting(
        None, "Also run beside another LLVM. Unset: if the wheel holds LLVM and is no SDK."
    )


@dataclass(frozen=True)
class Archive:
    """Command-line tools that also ship without Python. Most projects leave this table out."""

    from_wheel: tuple[str, ...] = setting((), "Patterns of programs in the wheel.", values.inside)
    from_build: tuple[str, ...] = setting(
        (), "Patterns of programs that the build leaves in the project's folder.", values.inside
    )
    files: tuple[str, ...] = setting((), "Files and folders of the project to add.", values.inside)
    run: tuple[str, ...] = setting((), "Its smoke test's commands, beside `smoke.files`.", _command)

    def __post_init__(self) -> None:
        if not (self.from_wheel or self.from_build):
            raise ValueError("needs from-wheel or from-build")


@dataclass(frozen=True)
class GitHub:
    """What `publish -- github` makes."""

    repository: str | None = setting(
        None, "Unset: `GITHUB_REPOSITORY`.", matching(r"[\w-]+/[\w.-]+", 'like "owner/name"')
    )
    notes: str | None = setting(None, "A Markdown file with the release's notes.", values.inside)
    prerelease: bool | None = setting(None, "Unset: for a nightly, a trial or such a version.")
    latest: bool | None = setting(None, "Mark it as the latest. Unset: unless it is a prerelease.")
    keep: int = setting(7, "How many nightlies stay.", values.positive)


@dataclass(frozen=True)
class Publish:
    """What is uploaded, and what the index allows."""

    sdist: bool = setting(False, "Also build an sdist, prove it, and upload it last.")
    to: tuple[str, ...] = setting(("pypi",), "Where the workflow sends a tag.", values.destination)
    nightly_to: tuple[str, ...] = setting((), "Where it sends nightlies.", values.destination)
    branch: str = setting(
        "main",
        "The default branch, whose pushes fill its caches.",
        matching(r"[\w./-]+", "a branch"),
    )
    listings: Mapping[str, str] = setting(
        dict, "For an index's name or upload URL, its listing's URL.", values.destination
    )
    file_limit: int | None = setting(None, "Unset: 100 MiB on PyPI, else none.", values.size)
    quota: int | None = setting(
        None, "For all files. Unset: 10 GiB on PyPI, else none.", values.size
    )
    attestations: bool | None = setting(
        None, "Sign PEP 740 attestations. Unset: with trusted publishing to PyPI or TestPyPI."
    )
    timeout: int = setting(1800, "Seconds that one try at an upload may take.", values.positive)
    patience: int = setting(
        120, "Seconds of pauses after passing faults, before giving up.", values.positive
    )
    github: GitHub = setting(GitHub, "")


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
        matching(r"3\.\d\dt?", 'a Python from 3.10 up, such as "3.12" or "3.14t"'),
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
        None, "Prints the version. Unset: the build backend gives it.", _command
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


@dataclass(frozen=True)
class When:
    """Which builds an override applies to. Each key holds patterns, and all keys must match."""

    platform: tuple[str, ...] = setting((), "Such as `linux-*`.")
    python: tuple[str, ...] = setting((), "Such as `3.14t`.")
    variant: tuple[str, ...] = setting((), "A name from `variants`.")
    run: tuple[str, ...] = setting((), "`tag`, `nightly`, `trial`, or `dev` for any other.")
