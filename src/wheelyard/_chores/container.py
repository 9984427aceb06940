"""Builds the builder image, and opens a shell in it."""

import contextlib
from collections.abc import Iterator

from wheelyard._config.matrix import Target
from wheelyard._container import engine
from wheelyard._container.sites import Sites
from wheelyard._core import console, environment
from wheelyard._core.errors import WheelyardError
from wheelyard._core.yard import Yard
from wheelyard._project import sources, workspace
from wheelyard._stages import build_llvm
from wheelyard._toolchain.cuda import Toolkit
from wheelyard._toolchain.python import Python, Venv
from wheelyard._toolchain.systems import compiler_of


def image(yard: Yard, target: Target) -> None:
    """Build the image if the engine lacks it, and print its name."""
    with _explained():
        console.result(engine.image(yard, engine.find(yard), engine.base_of(target.settings)))


def shell(yard: Yard, target: Target) -> None:
    """Show what a build sees. The copy of the project goes when the shell ends."""
    settings, compiler = target.settings, compiler_of(yard, target)
    sites = Sites(yard, settings, everything=True)
    with _explained():
        sites.container([])  # Fail now, and not after LLVM.
    llvm = None
    if settings.llvm:
        found = build_llvm.run(yard, target, settings.llvm, build_llvm.Choices(require_cached=True))
        llvm = build_llvm.for_building(yard, target, found)
    copied = sources.of_config(yard, target.config)
    materials = workspace.Materials.of(yard, target, copied, llvm, contained=True)
    with yard.scratch() as scratch:
        venv = Venv.create(
            yard, Python(yard, target.pythons()[0], target.platform), scratch / "venv"
        )
        with workspace.prepare(
            yard,
            materials,
            sites.container([scratch], materials.mounts()),
            scratch,
            defines=settings.build.cmake,
            variables=settings.build.env,
            known={},
            toolkit=Toolkit(yard, settings.cuda, compiler) if settings.cuda else None,
            programs=(venv.bin,),
        ) as space:
            console.say("This is a copy of the project. Changes to it are lost on exit.")
            env = space.env | environment.inherited("TERM")
            space.runner.interact(["/bin/bash"], env=env, cwd=space.project)


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except WheelyardError as error:
        fix = "install podman or start Docker, and check tool.wheelyard.container.base."
        raise WheelyardError(f"There is no builder image: {error}.", fix) from None
