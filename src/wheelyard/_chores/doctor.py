"""Says what this machine or this project lacks, and how to get it."""

import dataclasses
import functools
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import requests

from wheelyard._config import load, matrix
from wheelyard._container import engine
from wheelyard._core import console, environment, git, network, platforms
from wheelyard._core.errors import WheelyardError
from wheelyard._core.yard import Yard, open_yard
from wheelyard._llvm import jobs, recipe
from wheelyard._toolchain import installer, inventory, roles
from wheelyard._toolchain.locked import Locked
from wheelyard._toolchain.roles import Role
from wheelyard._toolchain.systems import compiler_of

_OLDEST_GIT = (2, 31)  # It reads settings from GIT_CONFIG_COUNT.
_ROOM = 5 * 10**9
Check = tuple[str, Callable[[], str]]


def run(start: Path) -> None:
    """Make every check, whatever the others found. Fail if any did."""
    failed = 0
    with open_yard(start) as yard:
        for name, check in _checks(yard, start):
            try:
                console.result(f"ok       {name}: {check()}")
            except WheelyardError as error:
                failed += 1
                console.result(f"MISSING  {name}: " + str(error).replace("\n", "\n         "))
    if failed:
        raise WheelyardError(f"{failed} of these checks failed.")


def _checks(yard: Yard, start: Path) -> Iterator[Check]:
    yield "platform", lambda: platforms.host().name
    yield "git", lambda: _git(yard)
    yield "cache", lambda: _room(yard.cache)
    targets: list[matrix.Target] = []
    wanted: dict[Role, None] = {}

    def read_config() -> str:
        config = load.load(load.find_root(start))
        targets.extend(matrix.targets(config, (), ()))
        for target in targets:
            wanted.update(dict.fromkeys(inventory.roles_of(target, platforms.host())))
            if target.settings.llvm:
                recipe.make(target.settings.llvm, target.platform, config.root)
        return str(config.root / "pyproject.toml")

    yield "config", read_config
    for role in wanted:
        yield role.name, functools.partial(_role, yard, targets[0].config.root, role)
    if targets:
        yield "compiler", functools.partial(_compiler, yard, targets[0])
    may_contain = environment.container_mode() != "never"
    if targets and may_contain and platforms.host().habits.has_container:
        yield "container engine", lambda: _engine(yard)
    for launcher in {t.settings.llvm.launcher for t in targets if t.settings.llvm}:
        if launcher:
            yield launcher, functools.partial(jobs.find_launcher, launcher)


def _git(yard: Yard) -> str:
    fix = "install git 2.31 or newer with your system's package manager."
    if shutil.which("git") is None:
        raise WheelyardError("git is not on the PATH.", fix)
    version = yard.runner.ask(["git", "--version"], env=git.env()).strip()
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_GIT:
        raise WheelyardError(f"{version} is too old.", fix)
    return version


def _compiler(yard: Yard, target: matrix.Target) -> str:
    found = compiler_of(dataclasses.replace(yard, root=target.config.root), target)
    return f"for {found.tag}, with the key {found.key}"


def _engine(yard: Yard) -> str:
    try:
        return engine.find(yard).program
    except WheelyardError as error:
        if environment.container_mode() == "required":
            raise WheelyardError(str(error), "install podman, or start Docker.") from None
        return f"none, so stages run on the host: {error}"


def _room(cache: Path) -> str:
    free = shutil.disk_usage(cache).free
    if free < _ROOM:
        raise WheelyardError(
            f"{cache} has {free / 1e9:.1f} GB free, and a first release needs {_ROOM / 1e9:.0f}.",
            "run `invoke cache.prune`, or set WHEELYARD_CACHE to a larger disk.",
        )
    return f"{cache}, {free / 1e9:.0f} GB free"


def _role(yard: Yard, root: Path, role: Role) -> str:
    first = roles.packages(role, root)[0]
    if Locked(dataclasses.replace(yard, root=root), role).is_installed:
        return "locked and installed"
    url = first.url.replace(roles.CHANNEL_ALIAS, installer.channel_alias())
    try:
        if url.startswith("http"):
            with requests.get(url, stream=True, timeout=network.TIMEOUT) as reply:
                reply.raise_for_status()
    except requests.RequestException as error:
        raise WheelyardError(
            f"It is not installed, and {url} cannot be read ({type(error).__name__}).",
            "check the network, or set CONDA_CHANNEL_ALIAS to your mirror.",
        ) from None
    return "locked; it is installed at first use"
