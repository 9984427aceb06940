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
from wheelyard._core import console, environment, git
from wheelyard._core.context import Context, open_context
from wheelyard._core.errors import WheelyardError
from wheelyard._llvm import jobs, recipe
from wheelyard._remote import network
from wheelyard._systems import platforms
from wheelyard._toolchain import env_specs, installer, inventory
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv
from wheelyard._toolchain.systems import compiler_of

_OLDEST_GIT = (2, 31)  # It reads settings from GIT_CONFIG_COUNT.
_SPACE_NEEDED = 5 * 10**9
Check = tuple[str, Callable[[], str]]


def run(start: Path) -> None:
    """Make every check, whatever the others found. Fail if any did."""
    failed = 0
    with open_context(start) as context:
        for name, check in _checks(context, start):
            try:
                console.result(f"ok       {name}: {check()}")
            except WheelyardError as error:
                failed += 1
                console.result(f"MISSING  {name}: " + str(error).replace("\n", "\n         "))
    if failed:
        raise WheelyardError(f"{failed} of these checks failed.")


def _checks(context: Context, start: Path) -> Iterator[Check]:
    yield "platform", lambda: platforms.host().name
    yield "git", lambda: _git(context)
    yield "cache", lambda: _free_space(context.cache)
    targets: list[matrix.Target] = []
    wanted: dict[EnvSpec, None] = {}

    def read_config() -> str:
        config = load.load(load.find_root(start))
        targets.extend(matrix.targets(config, (), ()))
        for target in targets:
            wanted.update(dict.fromkeys(inventory.specs_of(target, platforms.host())))
            if target.settings.llvm:
                recipe.make(target.settings.llvm, target.platform, config.root)
        return str(config.root / "pyproject.toml")

    # The caller runs each check before it asks for the next, so this one has filled both by then.
    yield "config", read_config
    for env_spec in wanted:
        yield env_spec.name, functools.partial(_env_spec, context, targets[0].config.root, env_spec)
    if targets:
        yield "compiler", functools.partial(_compiler, context, targets[0])
    may_use_container = environment.container_mode() != "never"
    if targets and may_use_container and platforms.host().traits.has_container:
        yield "container engine", lambda: _engine(context)
    for launcher in {target.settings.llvm.launcher for target in targets if target.settings.llvm}:
        if launcher:
            yield launcher, functools.partial(jobs.find_launcher, launcher)


def _git(context: Context) -> str:
    fix = "install git 2.31 or newer with your system's package manager."
    if shutil.which("git") is None:
        raise WheelyardError("git is not on the PATH.", fix)
    version = context.runner.ask(["git", "--version"], env=git.env()).strip()
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_GIT:
        raise WheelyardError(f"{version} is too old.", fix)
    return version


def _compiler(context: Context, target: matrix.Target) -> str:
    found = compiler_of(dataclasses.replace(context, root=target.config.root), target)
    return f"for {found.tag}, with the key {found.key}"


def _engine(context: Context) -> str:
    try:
        return engine.find(context).program
    except WheelyardError as error:
        if environment.container_mode() == "required":
            raise WheelyardError(str(error), "install podman, or start Docker.") from None
        return f"none, so stages run on the host: {error}"


def _free_space(cache: Path) -> str:
    free = shutil.disk_usage(cache).free
    if free < _SPACE_NEEDED:
        raise WheelyardError(
            f"{cache} has {free / 1e9:.1f} GB free, and a first release needs"
            f" {_SPACE_NEEDED / 1e9:.0f}.",
            "run `invoke cache.prune`, or set WHEELYARD_CACHE to a larger disk.",
        )
    return f"{cache}, {free / 1e9:.0f} GB free"


def _env_spec(context: Context, root: Path, env_spec: EnvSpec) -> str:
    first = env_specs.packages(env_spec, root)[0]
    if LockedEnv(dataclasses.replace(context, root=root), env_spec).is_installed:
        return "locked and installed"
    url = first.url.replace(env_specs.CHANNEL_ALIAS, installer.channel_alias())
    try:
        if url.startswith("http"):
            with network.session().get(url, stream=True, timeout=network.TIMEOUT) as reply:
                reply.raise_for_status()
    except requests.RequestException as error:
        raise WheelyardError(
            f"It is not installed, and {url} cannot be read ({type(error).__name__}).",
            "check the network, or set CONDA_CHANNEL_ALIAS to your mirror.",
        ) from None
    return "locked; it is installed at first use"
