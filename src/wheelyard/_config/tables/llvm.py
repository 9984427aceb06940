"""The keys of ``[tool.wheelyard.llvm]`` and ``[tool.wheelyard.sdk]``."""

from dataclasses import dataclass
from typing import Literal

from wheelyard._config import values
from wheelyard._config.setting import Defines, setting
from wheelyard._config.values import matching

UPSTREAM_LLVM = "https://github.com/llvm/llvm-project"
AUTO = "auto"
_release = matching(r"\d+\.\d+\.\d+", 'an LLVM release, such as "21.1.8"')
_target_name = matching(r"\w[\w.+-]*", "a CMake target's name")
_ONLY_FOR_AN_INSTALL = (
    *("prebuilt", "targets", "linkage", "assertions", "rtti", "python_bindings", "python_package"),
    *("components", "cmake", "precompiled_headers", "launcher"),
)
_EXAMPLE_COMMIT = '"2078da43e25a4623cab2d0d60decddf709aaea28"'


@dataclass(frozen=True)
class PrebuiltFiles:
    """A second prebuilt beside LLVM, as `{sdk}`. Give one of `pip`, `url` and `prefix`."""

    pip: tuple[str, ...] = setting(
        (),
        "The pinned requirement whose wheel holds the install. If the install is published as"
        " several wheels, list them all: they are merged into one prefix.",
        values.requirement,
        example='"our-toolkit==2.0"',
    )
    find_links: str | None = setting(
        None,
        "A web page or a folder that lists the `pip` wheels, as for pip's `--find-links`.",
        example='"https://example.org/wheels/"',
        unset="The wheels come from your usual index.",
    )
    url: tuple[str, ...] = setting(
        (),
        "The URL of a tarball that holds the install, then its mirrors.",
        example='["https://example.org/toolkit.tar.zst"]',
    )
    sha256: tuple[str, ...] = setting(
        (),
        "The SHA-256 of the tarball or wheel. For several wheels, one each, in the order of `pip`.",
        matching("[0-9a-f]{64}", "64 hex digits"),
        example=f'"{"0123456789abcdef" * 4}"',
    )
    prefix: str | None = setting(
        None,
        "A folder on this machine where it is installed, with `bin`, `include` and `lib` in it.",
        example='"~/toolkit"',
    )

    def __post_init__(self) -> None:
        self._require_one("pip", "url", "prefix")

    def _require_one(self, *keys: str) -> None:
        if sum(bool(getattr(self, key)) for key in keys) != 1:
            raise ValueError(f"needs exactly one of {', '.join(keys[:-1])} and {keys[-1]}")
        if (self.url or self.pip) and not self.sha256:
            raise ValueError("needs sha256, the hash of the file to download")
        if self.url and len(self.sha256) != 1:
            raise ValueError("needs a single sha256, since each URL is a mirror of one tarball")
        if self.pip and len(self.sha256) != len(self.pip):
            raise ValueError("needs one sha256 for each requirement in pip, in the same order")


@dataclass(frozen=True)
class Prebuilt(PrebuiltFiles):
    """An LLVM that is already built.

    Give one of `preset`, `conda`, `debian`, `pip`, `url` and `prefix`.
    """

    preset: Literal["xtc", "mlc-llvm-static"] | None = setting(
        None,
        "A third party's build, whose files and hashes wheelyard knows. `xtc` is the XTC project's"
        " LLVM and MLIR 22.1.8, with the sources of the Python bindings. `mlc-llvm-static` is MLC"
        " AI's static LLVM 23.1.1, without MLIR.",
        example='"xtc"',
    )
    conda: str | None = setting(
        None, "The LLVM release to take from conda-forge.", _release, example='"21.1.8"'
    )
    debian: str | None = setting(
        None, "The LLVM release to take from Debian's packages.", _release, example='"19.1.7"'
    )
    commit: str | None = setting(
        None,
        "The full SHA of the commit that the prebuilt was built from. When `llvm.commit` moves on"
        " from it, LLVM is built from source.",
        values.commit,
        example=_EXAMPLE_COMMIT,
        unset="Known for the presets, and for the releases that wheelyard ships locks of.",
    )

    def __post_init__(self) -> None:
        self._require_one("preset", "conda", "debian", "pip", "url", "prefix")
        if self.preset and (self.commit or self.sha256 or self.find_links):
            raise ValueError("takes no other key beside preset, which fixes its files and commit")


@dataclass(frozen=True)
class Llvm:
    """The LLVM to build against. A project without LLVM leaves this table out."""

    repository: str = setting(
        UPSTREAM_LLVM,
        "The git repository to build LLVM from: a URL, or a path from the project's root.",
        example='"https://example.org/our/llvm-project"',
    )
    commit: str | None = setting(
        None,
        "The full SHA of the LLVM commit to build. `commit-from` or `release` can pin it too.",
        values.commit,
        example=_EXAMPLE_COMMIT,
        unset="The commit that is tagged as `release`.",
    )
    commit_from: str | None = setting(
        None,
        "A submodule, or a file with LLVM's full SHA in it, that pins LLVM in place of `commit`. A"
        " submodule also gives the `repository`, and need not be checked out.",
        values.inside,
        example='"third_party/llvm-project"',
    )
    release: str | None = setting(
        None,
        "The LLVM release to use. Beside `commit`, it is the version that the commit must have.",
        _release,
        example='"21.1.8"',
    )
    release_from: str | None = setting(
        None,
        "A file that names the LLVM release, as in `llvmorg-21.1.8`. It gives `release`. If that"
        " is set too, every command stops once the two differ.",
        values.inside,
        example='"cmake/llvm-version.txt"',
    )
    patches: tuple[str, ...] = setting(
        (),
        "Patch files to apply to LLVM's sources, in order. With any, no prebuilt is used.",
        example='["patches/0001-fix-inliner.patch"]',
    )
    source_dir: str | None = setting(
        None,
        "A folder of your project in which each build finds LLVM's sources, at the pin and with the"
        " patches. They go into the build's copy, and not into your checkout.",
        values.inside,
        example='"externals/llvm-project"',
        unset="Builds get LLVM's install alone.",
    )
    in_tree: bool = setting(
        False,
        "Whether your own build compiles the LLVM in `source-dir`, as with"
        " `LLVM_EXTERNAL_PROJECTS`. wheelyard then provides no install.",
        example="true",
    )
    prebuilt: Prebuilt | None = setting(
        None,
        "A finished build to use in place of a source build, if it matches the other keys.",
        example='{ conda = "21.1.8" }',
        unset="LLVM is built from source.",
    )
    projects: tuple[str, ...] = setting(
        ("mlir",),
        "The subprojects that you need, as in `LLVM_ENABLE_PROJECTS`. `[]` is LLVM alone.",
        matching(r"[a-z-]+", "a project"),
        example='["clang", "mlir"]',
    )
    targets: tuple[str, ...] = setting(
        ("host",),
        "The backends that you need, as in `LLVM_TARGETS_TO_BUILD`. `host` is the wheel's own.",
        matching(r"\w+", "a target"),
        example='["host", "NVPTX"]',
    )
    linkage: Literal["shared", "split", "static"] | None = setting(
        None,
        "Which libraries LLVM has. `shared`: libLLVM, libMLIR and the static archives. `split`: a"
        " shared library for each component (`BUILD_SHARED_LIBS`). `static`: the archives; a"
        " prebuilt may have libLLVM as well.",
        example='"static"',
        unset="Any, for a prebuilt. A source build is `shared`, or `split` with a subset of"
        ' `components`. It is `static` with `components = "auto"`, and on Windows.',
    )
    assertions: bool | None = setting(
        None,
        "Whether LLVM has assertions (`LLVM_ENABLE_ASSERTIONS`).",
        example="true",
        unset="Off in a source build. A prebuilt may have either.",
    )
    rtti: bool | None = setting(
        None,
        "Whether LLVM has C++ run-time type information (`LLVM_ENABLE_RTTI`).",
        example="false",
        unset="On in a source build. A prebuilt may have either.",
    )
    python_bindings: bool = setting(
        False,
        "Whether the install must have the sources of MLIR's Python bindings, which your build"
        " compiles with `add_mlir_python_modules`.",
        example="true",
    )
    python_package: bool = setting(
        False,
        "Whether to also build MLIR's own `mlir` package for each Python, as `{mlir-python}`.",
        example="true",
    )
    python_requires: tuple[str, ...] = setting(
        (),
        "Requirements that replace those which MLIR lists for building its Python bindings.",
        values.requirement,
        example='["nanobind==2.9.2"]',
    )
    components: tuple[str, ...] = setting(
        (),
        "The libraries and tools that a source build makes, along with what they need. `auto` is"
        " those that the project's CMake asks for, as listed in `env/llvm-components.toml`.",
        _target_name,
        example='["MLIRIR", "MLIRParser"]',
        unset="All of LLVM and of `projects` is built.",
    )
    cmake: Defines = setting(
        dict,
        "More CMake variables for LLVM's build. With any, no prebuilt is used.",
        values.variable,
        example="{ LLVM_ENABLE_EH = true }",
    )
    precompiled_headers: bool = setting(
        False,
        "Whether a source build precompiles the headers that most of LLVM's files include. It"
        ' needs `compiler = "clang"` on Linux and no `launcher`, and is not in the cache key.',
        example="true",
    )
    launcher: Literal["distcc", "sccache"] | None = setting(
        None,
        "A program that a source build sends its compiles through when ccache misses.",
        example='"distcc"',
        unset="Everything compiles on this machine.",
    )
    shared_cache: str | None = setting(
        None,
        "Where your team and CI share source builds of LLVM: a folder, an HTTP(S) URL,"
        " `s3://BUCKET/PREFIX` or `github://OWNER/NAME/TAG`.",
        example='"https://cache.example.org/llvm"',
        unset="Builds stay in the local cache.",
    )
    timeout: int = setting(
        43200, "How long a source build may take, in seconds.", values.positive, example="21600"
    )

    def __post_init__(self) -> None:
        if not (self.commit or self.commit_from or self.release or self.release_from):
            raise ValueError("needs a pin: commit, commit-from or release")
        if self.in_tree and not self.source_dir:
            raise ValueError("needs source-dir with in-tree: the folder where the build finds LLVM")
        for name in _ONLY_FOR_AN_INSTALL if self.in_tree else ():
            if getattr(self, name) != getattr(Llvm, name, {}):
                key = name.replace("_", "-")
                raise ValueError(f"cannot have {key} with in-tree, since your build makes LLVM")

    @property
    def has_auto_components(self) -> bool:
        return AUTO in self.components
