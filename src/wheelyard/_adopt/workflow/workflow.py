"""Writes a GitHub Actions workflow that only calls wheelyard's own commands."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from wheelyard._adopt.init import origin
from wheelyard._adopt.workflow import build_jobs, publish_jobs, schedule, steps
from wheelyard._adopt.workflow.blueprint import Blueprint, StageInfo
from wheelyard._adopt.workflow.expressions import expression, flag
from wheelyard._adopt.workflow.triggers import IS_PULL_REQUEST
from wheelyard._config import load
from wheelyard._config.load import Config
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._toolchain import inventory

FILE = ".github/workflows/wheelyard.yml"
_MARK = "# Made from pyproject.toml by `invoke workflow`."
_HEADER = f"{_MARK}\n# To change it, edit [tool.wheelyard.workflow] and run that again.\n"
_CCACHE_TOTAL = 5 * 10**9  # Half of a repository's Actions cache.
_MEGABYTE = 10**6
# The jobs set these for their own scripts.
_JOB_VARIABLES = ("ARCH", "CONTAINER", "DESTINATION", "FEWER_PYTHONS", "PUSH", "RUN", "VARIANT")


class _Dumper(yaml.SafeDumper):
    """Writes YAML as a person would: with no anchors, and with scripts as blocks."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = "|" if "\n" in data else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def run(context: Context, config: Config, stages: Sequence[StageInfo], *, check: bool) -> None:
    """Write the workflow, and the one for its schedule. With ``check``, fail if either differs."""
    blueprint = Blueprint(context, config, stages)
    pin = origin.in_noxfile(config.root) or origin.requirement(context)
    main = _file_name(blueprint.folder)
    wanted = {main: _text(_document(blueprint, pin))}
    timer = schedule.file_beside(main)
    if blueprint.triggers.schedule:
        wanted[timer] = _text(schedule.document(blueprint, main))
    present = _ours(blueprint.top, [main, timer])
    if check:
        for name in (main, timer):
            if present.get(name) != wanted.get(name):
                raise WheelyardError(f"{name} is stale.", "run `invoke workflow`, and commit it.")
        console.result(f"{main} is up to date")
        return
    for name in wanted.keys() - present.keys():
        if (blueprint.top / name).exists() and load.read_text(blueprint.top / name):
            cause = f"{name} was not made by wheelyard."
            raise UsageError(cause, "rename it, then run this again.")
    for name, text in wanted.items():
        load.write_text(blueprint.top / name, text)
        console.result(f"wrote {name}")
    for name in present.keys() - wanted.keys():
        (blueprint.top / name).unlink()
        console.result(f"removed {name}")
    for route in blueprint.triggers.routes:
        environment = publish_jobs.environment_of(route)
        console.detail(f"{route.destination} gets its secrets from the environment {environment}")
    _warn_of_what_runners_lack(blueprint, pin)


def _text(document: dict[str, Any]) -> str:
    return _HEADER + yaml.dump(document, Dumper=_Dumper, sort_keys=False, width=1000)


def _ours(top: Path, names: Sequence[str]) -> dict[str, str]:
    """Return the text of each of these files that wheelyard has written."""
    texts = {name: load.read_text(top / name) for name in names if (top / name).exists()}
    return {name: text for name, text in texts.items() if text.startswith(_MARK)}


def _file_name(folder: str) -> str:
    """Return the workflow's path. Each project in a folder of the repository has its own."""
    if not folder:
        return FILE
    return f"{FILE.removesuffix('.yml')}-{folder.replace('/', '-')}.yml"


def _document(blueprint: Blueprint, pin: str) -> dict[str, Any]:
    if not blueprint.all_targets:
        raise UsageError("There is nothing to build.", "remove an override with skip = true.")
    for what, text in (
        ("tag-prefix", blueprint.config.base.tag_prefix),
        ("noxfile.py's pin", pin),
        ("the project's folder", blueprint.folder),
    ):
        if "${{" in text:
            raise UsageError(f"GitHub would take {what} for an expression.", "remove its `${{`.")
    return {
        "name": f"wheelyard {blueprint.folder}".rstrip(),
        "on": blueprint.triggers.events(),
        "permissions": {},
        "concurrency": {
            "group": _concurrency_group(blueprint),
            "cancel-in-progress": expression(IS_PULL_REQUEST),
        },
        "defaults": {"run": {"shell": "bash"}},
        "env": _env(blueprint, pin),
        "jobs": build_jobs.jobs(blueprint) | publish_jobs.jobs(blueprint),
    }


def _concurrency_group(blueprint: Blueprint) -> str:
    """Return a run's group. Nightlies have their own, or one could cancel a waiting release."""
    parts = ["github.workflow", "github.event_name", "github.ref"]
    if blueprint.triggers.schedule:
        parts.append("inputs.nightly")
    return "-".join(map(expression, parts))


def _env(blueprint: Blueprint, pin: str) -> dict[str, str]:
    is_nightly = blueprint.triggers.is_nightly
    fixed = {
        "PIN": pin,
        "NIGHTLY": flag(is_nightly) if is_nightly else "",
        "WHEELYARD_CACHE": steps.CACHE,
        "CCACHE_MAXSIZE": f"{max(1, _ccache_size(blueprint) // _MEGABYTE)}M",
        **blueprint.git_config(),
    }
    for name in (*blueprint.table.env, *blueprint.table.secrets):
        if name.upper() in (*fixed, *_JOB_VARIABLES):
            raise UsageError(
                f"tool.wheelyard.workflow cannot set {name}, which the workflow uses itself.",
                "choose another name.",
            )
    return {**fixed, "WHEELYARD_CONTAINER": "required", **blueprint.table.env}


def _ccache_size(blueprint: Blueprint) -> int:
    """Return each job's share of the Actions cache. A larger ccache would evict LLVM."""
    if blueprint.table.ccache_size:
        return blueprint.table.ccache_size
    names = {target.name for target in blueprint.all_targets}
    jobs = len(names) + len(blueprint.cells.llvm(names))
    return _CCACHE_TOTAL // max(1, jobs)


def _warn_of_what_runners_lack(blueprint: Blueprint, pin: str) -> None:
    if "file://" in pin:
        console.warn(f"GitHub's runners cannot install {pin}. Name a URL in noxfile.py's header.")
    env_specs = []
    for target in blueprint.all_targets:
        env_specs += inventory.specs_of(target, target.platform)
    inventory.report_missing(blueprint.config.root, env_specs)
