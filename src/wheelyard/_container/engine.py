"""Finds a container engine, and builds the builder image with it."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import wheelyard.docker
from wheelyard._config.model import Settings
from wheelyard._core import console, environment, files, locks
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError, WheelyardError
from wheelyard._systems import machine, platforms
from wheelyard._toolchain.systems import toolchain_of
from wheelyard._toolchain.toolchain import BaseImage

_FOLDER = Path(wheelyard.docker.__file__).parent
_ROOTLESS = {"podman": "{{.Host.Security.Rootless}}", "docker": "{{.ID}} {{.SecurityOptions}}"}


@dataclass(frozen=True)
class Engine:
    """A container engine that answers."""

    program: str
    rootless: bool

    @property
    def user(self) -> list[str]:
        """The options that make the caller own what a container writes.

        Under a rootless engine, root inside the container is the caller.
        """
        owner = machine.system.file_owner()
        if owner is None:
            return []
        return ["--user", "0:0" if self.rootless else owner]


def client_env() -> dict[str, str]:
    """Return the environment of the engine's client. None of it enters a container."""
    return environment.networked("CONTAINER*", "DOCKER_*", "PODMAN_*", "REGISTRY_AUTH_FILE")


def find(context: Context) -> Engine:
    """Return podman or Docker. A client whose engine does not answer counts as none."""
    if not platforms.host().traits.has_container:
        raise WheelyardError("only Linux wheels are built in a container")
    reasons = []
    for name, question in _ROOTLESS.items():
        program = shutil.which(name)
        if program is None:
            reasons.append(f"{name} is not installed")
            continue
        try:
            # Some Docker clients answer `info` with success even when there is no engine.
            for command in (["ps", "--quiet"], ["info", "--format", question]):
                answer = context.runner.ask([program, *command], env=client_env(), timeout=30)
        except CommandError as error:
            reasons.append(f"{name} has no engine that answers ({_last_line(error)})")
            continue
        return Engine(program, answer.strip() == "true" or "rootless" in answer)
    raise WheelyardError("; ".join(reasons))


def base_image(settings: Settings) -> BaseImage:
    """Return the image that this machine's builds start from."""
    host = platforms.host()
    return toolchain_of(host).base_image(host, settings)


def image(context: Context, engine: Engine, base: str) -> str:
    """Return the builder image's name. It is built if the engine lacks it."""
    env = client_env()

    def identity(name: str) -> str:
        try:
            inspect = [engine.program, "image", "inspect", "--format", "{{.Id}}", "--", name]
            return context.runner.ask(inspect, env=env).strip()
        except CommandError:
            return ""

    # A digest always means the same image. A tag may have moved since the last run.
    base_id = "" if "@" in base else identity(base)
    inputs = [files.sha256(_FOLDER / "Dockerfile"), base, base_id]
    name = f"localhost/wheelyard-builder:{files.digest(inputs)[:16]}"
    with locks.hold(context.cache / "image.lock", "the builder image"):
        if not identity(name):
            console.detail(f"building the builder image on {base}")
            command = [engine.program, "build", "--build-arg", f"BASE={base}", "--tag", name]
            try:
                context.runner.run("building the image", [*command, str(_FOLDER)], env=env)
            except CommandError as error:
                raise WheelyardError(f"the image cannot be had ({_last_line(error)})") from None
    return name


def _last_line(error: CommandError) -> str:
    return (error.output.strip() or str(error)).splitlines()[-1][:300]
