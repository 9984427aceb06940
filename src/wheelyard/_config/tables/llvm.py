"""The keys of ``[tool.wheelyard.llvm]`` and ``[tool.wheelyard.sdk]``."""

from dataclasses import dataclass
from typing import Literal

from wheelyard._config import values
from wheelyard._config.setting import Defines, setting
from wheelyard._config.values import matching

UPSTREAM_LLVM = "https://github.com/llvm/llvm-project"
_release = matching(r"\d+\.\d+\.\d+", 'an LLVM release, such as "21.1.8"')
_target_name = matching(r"\w[\w.+-]*", "a CMake target's name")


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
    cmake: Defines = setting(dict, "More CMake variables for LLVM's build.", values.variable)
    launcher: Literal["distcc", "sccache"] | None = setting(None, "Compile through this program.")
    shared_cache: str | None = setting(None, "The team's cache: a folder or an HTTP(S) URL.")
    timeout: int = setting(43200, "Seconds that the source build may take.", values.positive)

    def __post_init__(self) -> None:
        if not (self.commit or self.release):
            raise ValueError("needs a pin: commit, or release")
