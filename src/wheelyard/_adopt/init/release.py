"""Picks out of a project's workflows the jobs that release its wheel."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from wheelyard._adopt.init.checkout import WORKSPACE, ScannedCheckout, from_root
from wheelyard._adopt.init.cibuildwheel import Options
from wheelyard._adopt.init.project import Project, package_folders
from wheelyard._adopt.init.shell import ShellCommand, Variable
from wheelyard._adopt.init.shell_syntax import is_known
from wheelyard._adopt.init.workflows import Job, Workflows
from wheelyard._systems import platforms
from wheelyard._systems.platforms import PLATFORMS, Platform

_FRONT_ENDS = (
    ("cibuildwheel",),
    ("pip", "wheel"),
    ("-m", "build"),
    ("pipx", "run", "build"),
    ("pyproject-build",),
    ("uv", "build"),
    ("maturin", "build"),
    ("hatch", "build"),
)
# Options of those front ends whose value could be taken for the package's folder.
_OPTION_WITH_VALUE = re.compile(
    r"-[woCfirce]|--(wheel-dir|out|out-?dir|output-dir|config-\w+|find-links|(extra-)?index-url"
    r"|only|platform|archs|python|installer)"
)
# What a script must hold to make a wheel: a front end, or the metadata to write one by itself.
_PACKS_WHEEL = re.compile(
    r"bdist_wheel|\bwheel\W+pack\b|-m\W+build\b|\bpip\W+wheel\b|\buv\W+build\b"
    r"|Wheel-Version|WheelFile"
)
_RELEASE_NAME = re.compile(r"wheel|release|publish|dist|deploy|pypi|packag", re.IGNORECASE)
_OTHER_ARCH = re.compile(r"ppc64le|s390x|riscv64|i686|armv7l?|win32|musl", re.IGNORECASE)
_DEFAULT_PLATFORM = "linux-x86_64"


@dataclass(frozen=True)
class WheelBuild:
    """One command that builds the wheel, for one platform."""

    job: Job
    command: ShellCommand
    platform: Platform
    cibuildwheel: Options | None

    @property
    def before(self) -> list[ShellCommand]:
        """The job's commands up to this one."""
        commands = self.job.commands
        return commands[: commands.index(self.command)] if self.command in commands else []

    @property
    def after(self) -> list[ShellCommand]:
        return self.job.commands[len(self.before) + 1 :]

    @property
    def matrix(self) -> dict[str, str]:
        return dict(_flattened(self.job.matrix))

    def env(self) -> dict[str, Variable]:
        """Return the variables that reach the backend."""
        if self.cibuildwheel is None:
            return dict(self.command.env)
        return self.cibuildwheel.inherited() | self.cibuildwheel.variables("environment")


class ReleaseProcess:
    """How the project is released today. ``builds`` is never empty; Linux on x86_64 comes first."""

    def __init__(self, project: Project, workflows: Workflows) -> None:
        self._project = project
        self.unsupported: set[str] = set()  # The platforms that wheelyard has not.
        found = list(wheel_commands(project.checkout, workflows))
        ours = [(job, command) for job, command, folder in found if folder == str(project.folder)]
        # A wheel that is put together outside the checkout may be of any of its packages.
        unplaced = [(job, command) for job, command, folder in found if folder is None]
        is_only_package = len(package_folders(project.checkout)) == 1
        may_be_ours = ours + unplaced
        chosen = _releasing(may_be_ours if is_only_package or not ours else ours, workflows)
        if not chosen and is_only_package:  # Another repository's workflow may build the wheels.
            chosen = {one.workflow for one in workflows.uploads if one.destination == "pypi"}
        self.jobs = [job for job in workflows.jobs if job.workflow in chosen]
        self.wheel_commands = [command for _, command in may_be_ours]
        apart = "but was not seen to build this wheel"
        self.uploads = [
            upload if upload.workflow in chosen else upload._replace(doubt=apart)
            for upload in workflows.uploads
        ]
        self.triggers = {name: workflows.triggers[name] for name in sorted(chosen)}
        self.builds: list[WheelBuild] = []
        for job, command in may_be_ours:
            if job.workflow in chosen:
                self.builds += self._for_each_platform(job, command)
        self.builds.sort(key=lambda build: list(PLATFORMS).index(build.platform.name))
        self.is_traced = bool(self.builds)
        if not self.builds:
            self.builds = [self._assumed()]

    @property
    def main(self) -> WheelBuild:
        return self.builds[0]

    def commands(self) -> list[ShellCommand]:
        """Return the commands of every job, starting with those of the main build's."""
        others = [job for job in self.jobs if job is not self.main.job]
        others.sort(key=lambda job: job.system != self.main.job.system)
        return [command for job in (self.main.job, *others) for command in job.commands]

    def _options(self, env: Mapping[str, Variable], platform: Platform) -> Options:
        table = self._project.value("tool", "cibuildwheel", default={})
        return Options(table, self._project.pyproject_file, env, platform)

    def _assumed(self) -> WheelBuild:
        """Return a build for a project with no workflow. cibuildwheel's table may describe it."""
        platform = platforms.named(_DEFAULT_PLATFORM)
        command = ShellCommand(("build",), {}, WORKSPACE, self._project.pyproject_file)
        has_table = self._project.value("tool", "cibuildwheel", default={})
        options = self._options({}, platform) if has_table else None
        return WheelBuild(Job("", "", {}, "", ""), command, platform, options)

    def _for_each_platform(self, job: Job, command: ShellCommand) -> Iterator[WheelBuild]:
        uses_cibuildwheel = command.after("cibuildwheel") is not None
        arches = ["auto"]
        if uses_cibuildwheel:
            own = [known for known in PLATFORMS.values() if known.system == job.system]
            options = self._options(command.env, own[0])
            given = " ".join(command.values("--archs") or options.words("archs"))
            named = re.findall(r"x86_64|aarch64|arm64|amd64", options.script("build"))
            arches = given.replace(",", " ").split() or named or arches
            if "all" in arches:
                arches = [known.arch for known in own]
                self.unsupported.add(f"{job.system} on cibuildwheel's other architectures")
        for arch in dict.fromkeys(arches):
            is_native = arch.startswith(("auto", "native")) or not is_known(arch)
            name = platforms.name_of(job.system, _arch_of(job, command) if is_native else arch)
            if name not in PLATFORMS:
                self.unsupported.add(name)
                continue
            platform = PLATFORMS[name]
            own_options = self._options(command.env, platform) if uses_cibuildwheel else None
            if own_options and own_options.builds_for_musl() and not command.values("--only"):
                self.unsupported.add(f"musllinux-{platform.arch}")
            yield WheelBuild(job, command, platform, own_options)


def wheel_commands(
    checkout: ScannedCheckout, workflows: Workflows
) -> Iterator[tuple[Job, ShellCommand, str | None]]:
    """Yield each command that builds a wheel, with the folder that it builds if that is known."""
    for job in workflows.jobs:
        traced = {command.source for command in job.commands if _is_front_end(command)}
        for command in job.commands:
            script = command.script(checkout)
            if "bdist_wheel" in command.words:
                script = next((word for word in command.words if word.endswith(".py")), "setup.py")
                yield job, command, from_root(f"{script}/..", command.cwd)
            elif command.program == "make" and {"wheel", "wheels"} & {*command.words}:
                yield job, command, None
            elif (arguments := front_end_arguments(command)) is not None:
                asks_for_wheel = bool({"--wheel", "-w"} & {*arguments})
                if {"--sdist", "-s", "-r"} & {*arguments} and not asks_for_wheel:
                    continue
                yield job, command, from_root(_folder_in(command, arguments), command.cwd)
            elif script not in traced and packs_wheel(checkout, script):
                yield job, command, None


def packs_wheel(checkout: ScannedCheckout, script: str) -> bool:
    return not script.endswith("setup.py") and bool(_PACKS_WHEEL.search(checkout.code(script)))


def _is_front_end(command: ShellCommand) -> bool:
    return "bdist_wheel" in command.words or front_end_arguments(command) is not None


def front_end_arguments(command: ShellCommand) -> list[str] | None:
    """Return the arguments of a build front end, if the command is one."""
    words = tuple(word for word in command.words if word != "--")
    found = (replace(command, words=words).after(*front_end) for front_end in _FRONT_ENDS)
    return next((arguments for arguments in found if arguments is not None), None)


def _folder_in(command: ShellCommand, arguments: list[str]) -> str:
    if folders := command.values("--package-dir"):
        return folders[0]
    is_pip = command.after("pip", "wheel") is not None
    for previous, word in zip(["", *arguments], arguments, strict=False):
        # To pip, -w takes a folder. To `build`, it means --wheel.
        is_value = _OPTION_WITH_VALUE.fullmatch(previous) and (is_pip or previous != "-w")
        if not (word.startswith("-") or is_value):
            return word
    return "."


def _releasing(builds: list[tuple[Job, ShellCommand]], workflows: Workflows) -> set[str]:
    """Of the workflows that build the wheel, leave out those that only test it."""
    publishing = {upload.workflow for upload in workflows.uploads}
    names = {job.workflow for job, _ in builds}
    portable = {job.workflow for job, command in builds if "cibuildwheel" in command.line}
    return (names & publishing) or set(filter(_RELEASE_NAME.search, names)) or portable


def _arch_of(job: Job, command: ShellCommand) -> str:
    """Return the architecture of a job's wheels. A job may emulate one, so its runner is last."""
    arches = [value for name, value in _flattened(job.matrix) if "arch" in name.lower()]
    tag = " ".join(command.values("--plat-name")).replace("_", " ")
    for text in (tag, " ".join(arches), job.container, job.runner):
        if other := _OTHER_ARCH.search(text):
            return other[0]
        if re.search(r"aarch64|\barm(64)?\b", text, re.IGNORECASE):
            return "aarch64"
        if re.search(r"x86.64|amd64|x64|intel|macos-1[0-3]\b|macos-\w+-large", text, re.IGNORECASE):
            return "x86_64"
    return "aarch64" if job.system == "macos" else "x86_64"  # What GitHub's plain runners have.


def _flattened(row: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in row.items():
        inner = value if isinstance(value, dict) else {name: value}
        yield from ((key, item) for key, item in inner.items() if isinstance(item, str))
