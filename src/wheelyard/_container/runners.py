"""Decides where each build stage runs: in the container, or on the host."""

import dataclasses
import functools
import os
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path

from wheelyard._config.model import Settings
from wheelyard._container import engine
from wheelyard._container.engine import Engine
from wheelyard._core import console, environment
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError
from wheelyard._core.runner import Launch, Runner
from wheelyard._systems import platforms

Mounts = Mapping[Path, Path]


class ContainerRunner(Runner):
    """Runs each command in a new container, which sees a few folders at their own paths."""

    def __init__(
        self, host: Runner, found: Engine, image: str, base: str, volumes: list[str]
    ) -> None:
        super().__init__(host.logs, host.numbers)
        self.container = base
        self._engine = found
        self._image = image
        self._volumes = volumes

    def also_writing(self, folder: Path) -> Runner:
        volumes = [*self._volumes, _volume(folder, folder, "rw")]
        return ContainerRunner(self, self._engine, self._image, str(self.container), volumes)

    def launch(self, plain: Launch) -> Launch:
        program = self._engine.program
        name = f"wheelyard-{uuid.uuid4().hex[:16]}"
        options = ["--rm", "--name", name, "--pull=never", "--network=host", *self._engine.user]
        options += ["--security-opt", "label=disable"]  # SELinux would deny it the mounts.
        options += ["--workdir", str(plain.cwd or "/")]
        if plain.interactive:
            options.append("--interactive")
            if os.isatty(0):
                options.append("--tty")
        # `env -i` drops the image's variables, and the proxies that engines pass in.
        inside = ["/usr/bin/env", "-i", *(f"{key}={value}" for key, value in plain.env.items())]
        start = [program, "run", *options, *self._volumes, self._image]
        # Unlike Docker, podman gives a container ten seconds to stop, even with --force.
        at_once = ["--time=0"] if program.endswith("podman") else []
        return dataclasses.replace(
            plain,
            arguments=[*start, *inside, *plain.arguments],
            env=engine.client_env(),
            cwd=None,
            cleanup=[program, "rm", "--force", *at_once, name],
        )


class Runners:
    """The choice for one target. The engine is looked for only when something must be built."""

    def __init__(self, context: Context, settings: Settings, *, everything: bool) -> None:
        has_container = platforms.host().traits.has_container
        self._context = context
        self._settings = settings
        self._everything = everything and has_container
        self._mode = environment.container_mode()
        self._stages = settings.container.stages if has_container else ()
        self._base = engine.base_image(settings).name if has_container else ""

    def check(self, stage: str) -> None:
        """Fail now if the stage must run in a container, and no engine answers."""
        if self._mode == "required" and self._wanted(stage):
            try:
                engine.find(self._context)
            except WheelyardError as error:
                raise _no_container(stage, error) from None

    def inputs(self, stage: str) -> list[str] | None:
        """Return the container's part of a stage's cache key.

        It keeps a build on the host from being reused once a container is asked for. By default
        only ``build_cuda`` tries a container, and that try is in no key.
        """
        asked = self._mode == "required" or self._everything or stage != "build_cuda"
        return [self._mode, self._base] if asked and self._wanted(stage) else None

    def uv_options(self, stage: str) -> list[str]:
        """Return the options with which uv, on the host, takes wheels that run where a stage does.

        By itself, uv takes wheels for the host's C library, which may be newer than the image's.
        """
        if not self._wanted(stage):
            return []
        return ["--python-platform", engine.base_image(self._settings).uv_platform]

    def runner(
        self, stage: str, writable: Iterable[Path], readable: Mounts | None = None
    ) -> Runner:
        """Return the stage's runner. ``readable`` maps host folders to their paths inside."""
        if self._wanted(stage):
            try:
                found = self.container(writable, readable)
            except WheelyardError as error:
                if self._mode == "required":
                    raise _no_container(stage, error) from None
                console.detail(f"running on the host, since {error}")
            else:
                console.detail(f"running in a container on {self._base}")
                return found
        elif self._everything or stage in self._stages:
            console.detail("running on the host, since WHEELYARD_CONTAINER is never")
        return self._context.runner

    def container(self, writable: Iterable[Path], readable: Mounts | None = None) -> Runner:
        """Return a runner for the container, whatever the settings say."""
        if isinstance(self._prepared, WheelyardError):
            raise self._prepared
        cache = self._context.cache
        store = self._context.store.root
        (cache / "ccache").mkdir(exist_ok=True)
        volumes = [_volume(folder, folder, "rw") for folder in (cache / "ccache", *writable)]
        read_only = {store: store, **(readable or {})}
        volumes += [_volume(outside, inside, "ro") for outside, inside in read_only.items()]
        return ContainerRunner(self._context.runner, *self._prepared, self._base, volumes)

    def _wanted(self, stage: str) -> bool:
        return self._mode != "never" and (self._everything or stage in self._stages)

    @functools.cached_property
    def _prepared(self) -> tuple[Engine, str] | WheelyardError:
        """The engine and the image. A failure is returned, so that it too is found only once."""
        try:
            found = engine.find(self._context)
            return found, engine.image(self._context, found, self._base)
        except WheelyardError as error:
            return error


def _no_container(stage: str, error: WheelyardError) -> WheelyardError:
    return WheelyardError(
        f"{stage} must run in a container, but {error}.",
        "install podman or start Docker, and check container.base. Or set"
        " WHEELYARD_CONTAINER=auto, which builds on the host with the same tools.",
    )


def _volume(outside: Path, inside: Path, access: str) -> str:
    if ":" in str(outside):
        raise WheelyardError(f"a container cannot mount {outside}, which has a colon in its path")
    return f"--volume={outside}:{inside}:{access}"
