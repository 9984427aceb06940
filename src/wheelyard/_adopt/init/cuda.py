"""Reads whether the release has CUDA, which version, and whether as a sidecar."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wheelyard._adopt.init import build as build_reader
from wheelyard._adopt.init import matrix as matrix_reader
from wheelyard._adopt.init.checkout import from_root
from wheelyard._adopt.init.cmake_syntax import defines_in, is_configure
from wheelyard._adopt.init.draft import Finding
from wheelyard._adopt.init.matrix import Matrix
from wheelyard._adopt.init.paths import Paths
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.release import ReleaseProcess
from wheelyard._adopt.init.shell import ShellCommand, Variable
from wheelyard._config.tables.cuda import Cuda
from wheelyard._gpu.cuda_platforms import CUDA_PLATFORMS
from wheelyard._toolchain import env_specs

_VERSION = re.compile(r"cuda[a-z_-]*[ =:@-]*v?(1[1-9])[._-](\d)(?!\d)", re.IGNORECASE)
_USES = r"\(\s*CUDAToolkit|(?:enable_language|project)\s*\([^)]*\bCUDA\b"
_SWITCH = re.compile(r"(\w+_)?(USE|ENABLE|WITH)_CUDA")


class SidecarTarget(NamedTuple):
    """A CMake target that the release builds apart from the wheel, with CUDA."""

    target: str
    configure: ShellCommand


def findings(project: Project, release: ReleaseProcess, matrix: Matrix) -> Iterator[Finding]:
    """Yield the `cuda` table, and the switch that makes the build use it."""
    in_sources = project.file_with(_USES) or next(map(str, project.find(r".*\.cu")), "")
    switches = build_reader.switches(project, "CUDA")
    given = {**release.main.env(), **build_reader.defines_of(release.main)}
    states = [variable.value for name, variable in given.items() if _SWITCH.fullmatch(name)]
    is_switched_on = not all(map(matrix_reader.is_off, states))
    version = _version(release)
    sidecar = _sidecar(release)
    if not (in_sources or switches or is_switched_on or sidecar):
        return
    # Only configuring can tell whether an indented use, which is under a condition, is reached.
    is_unindented = project.file_with(rf"(?m)^(?:\w+ ?)?(?:{_USES})")
    is_conditional = project.file_with(_USES) and not is_unindented
    # A traced release that needed CUDA would show a toolkit's version, or a switch that is on.
    is_optional = release.is_traced or (is_conditional and not switches)
    is_left_off = states or (is_optional and not version)
    if is_left_off and not (is_switched_on or sidecar):
        source = in_sources or next(iter(switches.values()), "")
        yield Finding(
            "cuda.version", Cuda.version, source, "it can use CUDA, but no release was seen to."
        )
        return
    if version:
        yield from _nearest_locked(*version)
    else:
        yield Finding("cuda.version", Cuda.version, f"wheelyard's default, for {in_sources}")
    if lacking := [name for name in matrix.platforms if name not in CUDA_PLATFORMS]:
        yield matrix.only_on(lacking, Finding("cuda", False, "there is no CUDA for these"))
    if sidecar:
        yield from _sidecar_settings(project, sidecar, given)
        return
    if not is_switched_on:
        yield from (Finding(f"build.cmake.{name}", "ON", file) for name, file in switches.items())
    if file := project.file_with(r"CUDA::cuda_driver|-lcuda\b"):
        yield Finding("repair.lazy", ["libcuda.so.1"], file)


def _version(release: ReleaseProcess) -> tuple[str, str] | None:
    """Return the toolkit's version that the release names, and where."""
    build = release.main
    texts = [(f"{name}={value}", build.job.workflow) for name, value in build.matrix.items()]
    texts += [(job.container, job.workflow) for job in release.jobs]
    texts += [(f"{name}={item.value}", item.source) for name, item in build.command.env.items()]
    if options := build.cibuildwheel:
        names = ("before-all", "before-build", "manylinux-x86-64-image")
        texts += [(options.script(name), options.source(name)) for name in names]
    texts += [(command.line, command.source) for command in release.commands()]
    for text, source in texts:
        if found := _VERSION.search(text):
            return f"{found[1]}.{found[2]}", source
    return None


def _nearest_locked(version: str, source: str) -> Iterator[Finding]:
    """Yield a shipped toolkit of the same major version, which needs the same driver of users."""
    major = version.partition(".")[0]
    specs = env_specs.SHIPPED.glob(f"cuda-{major}.?.yml")
    locked = sorted(spec.stem.removeprefix("cuda-") for spec in specs)
    if version in locked:
        yield Finding("cuda.version", version, source)
        return
    yield Finding("cuda.version", max(locked, default=Cuda.version), "the nearest that is shipped")
    yield Finding("cuda.version", version, source, "the release's own toolkit needs `invoke lock`.")


def _sidecar(release: ReleaseProcess) -> SidecarTarget | None:
    """Return the first target named like `cuda` or `gpu` that follows a configure with CUDA on."""
    configure = None
    for command in release.commands():
        if is_configure(command):
            defines = defines_in(command.words)
            states = [value for name, value in defines.items() if "CUDA" in name]
            configure = None if all(map(matrix_reader.is_off, states)) else command
        elif configure and "--target" in command.words:
            targets = command.words[command.words.index("--target") + 1 :]
            named = [word for word in targets if re.fullmatch(r"\w*(cuda|gpu)\w*", word, re.I)]
            if named:
                return SidecarTarget(named[-1], configure)
    return None


def _sidecar_settings(
    project: Project, sidecar: SidecarTarget, given: dict[str, Variable]
) -> Iterator[Finding]:
    command = sidecar.configure
    yield Finding("cuda.sidecar", sidecar.target, command.source)
    folder = from_root(next(iter(command.values("-S")), "."), command.cwd)
    if folder and folder != "." and project.checkout.has(folder):
        yield Finding("cuda.source", folder, command.source)
    if not any(sidecar.target in variable.value for variable in given.values()):
        doubt = "the main build is not given the sidecar, so name its folder in the wheel."
        yield Finding("cuda.destination", project.name.replace("-", "_"), "", doubt)
    defines = {
        name: Variable(value, command.source)
        for name, value in defines_in(command.words).items()
        if not re.fullmatch(r"CMAKE_(BUILD_TYPE|\w+_COMPILER\w*)", name)
    }
    yield from build_reader.translated(
        "cuda.cmake", defines, Paths(project.checkout, has_cuda=True)
    )
