"""Finds the name of a target's wheels before they are built, wherever the project declares it."""

from wheelyard._build.backend import Backend
from wheelyard._config.matrix import Target
from wheelyard._core.errors import WheelyardError
from wheelyard._pipeline import runner, table
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import TargetResult


def of(run: Run, target: Target) -> str:
    """Return the name that the config gives, or else ask the build backend.

    Only the backend can read a name in setup.py or setup.cfg, or in a table of its own.
    """
    if target.distribution:
        return target.distribution
    try:
        return _from_backend(run, TargetResult(target))
    except WheelyardError:
        if target.settings.llvm is None:
            raise
    # Some setup.py files look for LLVM before anything else. Getting it may take long.
    rows = table.needed_for(table.named("build_llvm"))
    (with_llvm,), _ = runner.execute(run, rows, [TargetResult(target)])
    return _from_backend(run, with_llvm)


def _from_backend(run: Run, result: TargetResult) -> str:
    return Backend(run.build_inputs(result), result.target.pythons()[0]).distribution()
