"""What is known of conda-forge's, Debian's and the presets' LLVM builds, without a download."""

import functools
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from wheelyard._config.tables.llvm import PrebuiltFiles
from wheelyard._llvm.install import Traits
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain import env_specs
from wheelyard._toolchain.env_specs import EnvSpec

RELEASE_COMMITS = {
    "19.1.7": "cd708029e0b2869e80abe31ddb175f7c35361f90",
    "20.1.8": "87f0227cb60147a26a1eeb4fb06e3b505e9c7261",
    "21.1.8": "2078da43e25a4623cab2d0d60decddf709aaea28",
    "22.1.2": "1ab49a973e210e97d61e5db6557180dcb92c3e98",
    "22.1.8": "ca7933e47d3a3451d81e72ac174dcb5aa28b59d1",
    "23.1.1": "6dfe1677ab8dffbc6ec13d53a1e0215d75147689",
}
# Both distributions build every target that is not experimental.
_STABLE_TARGETS = (
    *("AArch64", "AMDGPU", "ARM", "AVR", "BPF", "Hexagon", "Lanai", "LoongArch", "Mips", "MSP430"),
    *("NVPTX", "PowerPC", "RISCV", "Sparc", "SystemZ", "VE", "WebAssembly", "X86", "XCore"),
)
_SPIRV_STABLE_SINCE = 20
_DEBIAN_EXPERIMENTAL_TARGETS = ("M68k", "Xtensa")
EVERY_TARGET = (*_STABLE_TARGETS, *_DEBIAN_EXPERIMENTAL_TARGETS, "SPIRV", "ARC", "CSKY", "DirectX")
_PACKAGED_PROJECTS = ("clang", "flang", "lld", "lldb", "mlir", "polly")
_BUILDERS = {"conda": "conda-forge", "debian": "Debian"}
_LLVM_FAMILIES = ("debian-mlir", "llvm", "mlir")


@dataclass(frozen=True)
class KnownBuild:
    """A prebuilt LLVM that a config can name in one line."""

    table: Mapping[str, str]  # The value of `llvm.prebuilt`.
    release: str
    builder: str
    traits: Traits

    @property
    def commit(self) -> str | None:
        return RELEASE_COMMITS.get(self.release)


@dataclass(frozen=True)
class Preset(KnownBuild):
    """A build that is published as wheels. Its traits are those of all its wheels together."""

    wheels: Mapping[str, PrebuiltFiles]  # By the platform's name.
    oldest: Mapping[str, str | None]  # Likewise: the glibc or macOS that it was built for.
    for_other_targets: str | None  # A wheel that only adds backends beside the platform's own.

    def wheels_for(self, platform: Platform, targets: Collection[str]) -> PrebuiltFiles:
        """Return the wheels that these backends need.

        A project that initialises every target would link each backend that is installed.
        """
        whole = self.wheels[platform.name]
        if any(target != platform.llvm_target for target in targets):
            return whole
        hashes = dict(zip(whole.pip, whole.sha256, strict=True))
        hashes.pop(self.for_other_targets or "", None)
        return PrebuiltFiles(pip=tuple(hashes), sha256=tuple(hashes.values()))


@functools.cache
def presets() -> Mapping[str, Preset]:
    """Return the presets, by name."""
    tables = tomllib.loads(Path(__file__).with_name("presets.toml").read_text("utf-8"))
    found = {}
    for name, table in tables.items():
        traits = Traits(
            rtti=table["rtti"],
            assertions=table["assertions"],
            targets=tuple(table["targets"]),
            linkage=table["linkage"],
            projects=tuple(table["projects"]),
            has_archives=table["has_archives"],
            has_binding_sources=table["has_binding_sources"],
        )
        wheels = {}
        oldest = {}
        for platform, files in table["platforms"].items():
            wheels[platform] = PrebuiltFiles(pip=tuple(table["pip"]), sha256=tuple(files["sha256"]))
            oldest[platform] = files.get("oldest")
        found[name] = Preset(
            table={"preset": name},
            release=table["release"],
            builder=table["builder"],
            traits=traits,
            wheels=wheels,
            oldest=oldest,
            for_other_targets=table.get("for_other_targets"),
        )
    return found


def packaged(env_spec: EnvSpec, platform: Platform, root: Path) -> KnownBuild:
    """Describe conda-forge's or Debian's build, as it is locked for the project at ``root``."""
    targets: tuple[str, ...] = _STABLE_TARGETS
    if Version(env_spec.version).major >= _SPIRV_STABLE_SINCE:
        targets += ("SPIRV",)
    if env_spec.source == "debian":
        targets += _DEBIAN_EXPERIMENTAL_TARGETS
    # A project may add packages such as clangdev to its own copy of the spec.
    names = [package.file.removeprefix("lib") for package in env_specs.packages(env_spec, root)]
    projects = tuple(project for project in _PACKAGED_PROJECTS if _is_among(project, names))
    traits = Traits(
        rtti=True,
        assertions=False,
        targets=targets,
        linkage="shared" if platform.traits.has_shared_llvm else "static",
        projects=projects,
        has_archives=True,
        has_binding_sources=False,
    )
    table = {env_spec.source: env_spec.version}
    return KnownBuild(table, env_spec.version, _BUILDERS[env_spec.source], traits)


def _is_among(project: str, package_files: list[str]) -> bool:
    return any(file.startswith((f"{project}-", f"{project}dev-")) for file in package_files)


def shipped(platform: Platform) -> list[KnownBuild]:
    """Return the builds for a platform that need no `invoke lock`, the oldest release first."""
    found: list[KnownBuild] = []
    for lock in sorted(env_specs.SHIPPED.glob(env_specs.LOCKS)):
        env_spec = env_specs.spec_of_lock(lock)
        if env_spec.family in _LLVM_FAMILIES and env_spec.platform == platform.conda:
            found.append(packaged(env_spec, platform, env_specs.SHIPPED.parent))
    found += [preset for preset in presets().values() if platform.name in preset.wheels]
    return sorted(found, key=lambda build: Version(build.release))
