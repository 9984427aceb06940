"""Finds why a solve failed. conda-lock buries micromamba's reason under a traceback of its own."""

import json
import textwrap
from pathlib import Path
from typing import Any

from wheelyard._core.errors import CommandError
from wheelyard._toolchain.env_specs import EnvSpec

_REPORT_FOLLOWS = "STDOUT:\n"  # What conda-lock prints before micromamba's JSON.
_TRACEBACK = "Traceback (most recent call last):"
_UNSOLVABLE = "Could not solve for environment specs\n"
_FAILURE_LEVELS = ("error", "critical")
_LINES_SHOWN = 40


def explained(error: CommandError, env_spec: EnvSpec, logs: Path) -> CommandError:
    """Return an error that gives the solver's reason, or ``error`` if its output has none."""
    spec = f"env/{env_spec.name}.yml"
    messages = _solver_messages(error.output)
    if conflict := next((text for text in messages if text.startswith(_UNSOLVABLE)), None):
        reason = textwrap.dedent(conflict.removeprefix(_UNSOLVABLE))
        fix = (
            f"choose a version that the channel has for {env_spec.platform}, in the config or in"
            f" {spec}. A mirror (CONDA_CHANNEL_ALIAS) may hold only some of conda-forge."
        )
    elif messages:
        reason = "\n".join(dict.fromkeys(messages))
        fix = f"check the network, CONDA_CHANNEL_ALIAS, and the channels and packages in {spec}."
    elif _TRACEBACK in error.output:
        reason = _exception_in(error.output)
        fix = f"check {spec}, which must be a conda environment file."
    else:
        return error
    shown = "".join(f"  | {line}\n" for line in reason.splitlines()[:_LINES_SHOWN])
    cause = f"Cannot lock {env_spec.name} for {env_spec.platform}:\n{shown}Full log in {logs}"
    return CommandError(cause, fix, error.output, error.status)


def _solver_messages(output: str) -> list[str]:
    try:
        report: Any = json.JSONDecoder().raw_decode(output.partition(_REPORT_FOLLOWS)[2])[0]
    except json.JSONDecodeError:
        return []
    logged = report.get("log_history", ())
    messages = [entry["message"] for entry in logged if entry["level"] in _FAILURE_LEVELS]
    return messages or list(report.get("solver_problems", ()))


def _exception_in(output: str) -> str:
    """Return what follows the last traceback's frames, which are all indented."""
    lines = output.rpartition(_TRACEBACK)[2].splitlines()
    return "\n".join(line for line in lines if line and not line.startswith(" "))
