"""Builds the builder image, and opens a shell in it."""

import contextlib
from collections.abc import Iterator

from wheelyard._build import sources, workspace
from wheelyard._config.matrix import Target
from wheelyard._container import engine
from wheelyard._container.runners import Runners
from wheelyard._stages import build_llvm
from wheelyard._toolchain.cuda import Toolkit
from wheelyard._toolchain.python import Python, Venv
from wheelyard._toolchain.systems import compiler_of
from wheelyard._util import console, environment
from wheelyard._util.context import Context
from wheelyard._util.errors import WheelyardError


def image(context: Context, target: Target) -> None:
    """Build the image if the engine lacks it, and print its name."""
    with _explained():
        console.result(engine.image(context, engine.find(context), engine.base_of(target.settings)))


def shell(context: Context, target: Target) -> None:
    """Show what a build sees. The copy of the project goes when the shell ends."""
    settings, compiler = target.settings, compiler_of(context, target)
    runners = Runners(context, settings, everything=True)
    with _explained():
        runners.container([])  # Fail now, and not after LLVM.
    llvm = None
    if settings.llvm:
        found = build_llvm.run(
            context, target, settings.llvm, build_llvm.LlvmOptions(require_cached=True)
        )
        llvm = build_llvm.for_building(context, target, found)
    copied = sources.of_config(context, target.config)
    build_inputs = workspace.BuildInputs.of(context, target, copied, llvm, contained=True)
    with context.scratch() as scratch:
        venv = Venv.create(
            context, Python(context, target.pythons()[0], target.platform), scratch / "venv"
        )
        with workspace.prepare(
            context,
            build_inputs,
            runners.container([scratch], build_inputs.mounts()),
            scratch,
            defines=settings.build.cmake,
            variables=settings.build.env,
            known={},
            toolkit=Toolkit(context, settings.cuda, compiler) if settings.cuda else None,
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
