"""Traces a project's GitHub workflows as they would run for a release.

Each row of a matrix is one job. Local actions, reusable workflows and scripts are followed.
"""

import itertools
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml

from wheelyard._adopt.init import expressions
from wheelyard._adopt.init.checkout import WORKSPACE, Checkout
from wheelyard._adopt.init.shell import Command, Shell, Variable
from wheelyard._adopt.init.shell_syntax import UNKNOWN
from wheelyard._core import console

VERSION = "@VERSION@"  # Stands for the version in the tag that is released.
_FOLDER = ".github/workflows"
_EVENTS = ("release", "push", "workflow_dispatch", "schedule")  # Likeliest to release first.
_MOST_ROWS = 256  # GitHub's own limit.
_DEEPEST = 4  # Actions within actions, or workflows within workflows.
_UNAME = {"linux": "Linux", "macos": "macOS", "windows": "Windows"}


@dataclass
class Job:
    """One run of a job. A step that uses an action is a command `ACTION --input=value ...`."""

    workflow: str
    name: str
    matrix: Mapping[str, Any]
    runner: str
    container: str
    commands: list[Command] = field(default_factory=list)

    @property
    def system(self) -> str:
        if re.search(r"macos|osx|darwin|\bm[1-4]\b", self.runner, re.IGNORECASE):
            return "macos"
        return "windows" if re.search(r"windows|\bwin", self.runner, re.IGNORECASE) else "linux"


class Workflows:
    """All jobs, and the variables that workflows set for every job of theirs."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._documents: dict[str, dict[str, Any]] = {}
        self.jobs: list[Job] = []
        self.env: dict[str, Variable] = {}
        self.scheduled: set[str] = set()
        self.tag_patterns: dict[str, list[str]] = {}
        for file in checkout.files:
            if str(file.parent) == _FOLDER and file.suffix in (".yml", ".yaml"):
                self._trace_workflow(str(file))

    def _read(self, name: str) -> dict[str, Any]:
        if name not in self._documents:
            try:
                # The base loader keeps every value as text: `on`, `OFF` and `3.10` too.
                document = yaml.load(self._checkout.text(name), yaml.BaseLoader)
            except (yaml.YAMLError, RecursionError):
                console.warn(f"{name} is not valid YAML, so it is not read")
                document = {}
            self._documents[name] = _mapping(document)
        return self._documents[name]

    def _trace_workflow(self, name: str) -> None:
        document = self._read(name)
        triggers = _triggers(document)
        if set(triggers) == {"workflow_call"}:
            return  # It is traced from its callers.
        if "schedule" in triggers:
            self.scheduled.add(name)
        tags = _sequence(_mapping(triggers.get("push")).get("tags"))
        self.tag_patterns[name] = [pattern for pattern in tags if isinstance(pattern, str)]
        github = {
            "event_name": next((event for event in _EVENTS if event in triggers), None),
            "workspace": WORKSPACE,
            "ref": f"refs/tags/v{VERSION}",
            "ref_name": f"v{VERSION}",
            "ref_type": "tag",
        }
        inputs = _defaults(_mapping(triggers.get("workflow_dispatch")))
        contexts = {"github": github, "inputs": inputs}
        self.env |= _variables(document, contexts, name)
        self.jobs += self._jobs(name, name, contexts, depth=0)

    def _jobs(self, workflow: str, file: str, outer: dict[str, Any], depth: int) -> Iterator[Job]:
        document = self._read(file)
        for name, value in _mapping(document.get("jobs")).items():
            table = _mapping(value)
            for row in _rows(_mapping(table.get("strategy")).get("matrix"), outer):
                contexts = {**outer, "matrix": row}
                called = expressions.fill(table.get("uses"), contexts).removeprefix("./")
                if called and depth < _DEEPEST:
                    declared = _mapping(_triggers(self._read(called)).get("workflow_call"))
                    inputs = _defaults(declared) | _inputs(table, contexts)
                    for job in self._jobs(workflow, called, {**outer, "inputs": inputs}, depth + 1):
                        job.matrix = {**row, **job.matrix}
                        yield job
                    continue
                yield self._trace_job(workflow, file, name, table, contexts)

    def _trace_job(
        self, workflow: str, file: str, name: str, table: dict[str, Any], contexts: dict[str, Any]
    ) -> Job:
        """Trace one row of a job that has steps of its own."""
        container = table.get("container")
        image = _mapping(container).get("image", container)
        runner = _runner(table.get("runs-on"), contexts)
        job = Job(workflow, name, contexts["matrix"], runner, expressions.fill(image, contexts))
        contexts["runner"] = {"os": _UNAME[job.system]}
        env = _built_in(job, contexts["github"], file)
        env |= _variables(self._read(file), contexts, file)
        # The job's own variables may use the workflow's.
        contexts["env"] = {key: variable.value for key, variable in env.items()}
        env |= _variables(table, contexts, file)
        defaults = _mapping(_mapping(table.get("defaults")).get("run"))
        contexts["folder"] = defaults.get("working-directory", ".")
        self._trace_steps(job, table, file, contexts, env, depth=0)
        return job

    def _trace_steps(
        self,
        job: Job,
        table: dict[str, Any],
        file: str,
        outer: dict[str, Any],
        env: dict[str, Variable],
        depth: int,
    ) -> None:
        """Add the steps' commands to ``job``, and what they hand on to ``env``."""
        contexts = {**outer, "steps": {}}
        for step in map(_mapping, _sequence(table.get("steps"))):
            contexts["env"] = {name: variable.value for name, variable in env.items()}
            if expressions.is_false(step.get("if"), contexts):
                continue
            own_env = env | _variables(step, contexts, file)
            action = expressions.fill(step.get("uses"), contexts)
            inputs = _inputs(step, contexts)
            if action.startswith("./") and depth < _DEEPEST:
                names = [posixpath.normpath(f"{action}/action.{end}") for end in ("yml", "yaml")]
                name = next(filter(self._checkout.has_file, names), names[0])
                document = self._read(name)
                inner = {**contexts, "inputs": _defaults(document) | inputs, "folder": "."}
                env |= own_env
                self._trace_steps(job, _mapping(document.get("runs")), name, inner, env, depth + 1)
                continue
            if action:
                options = [f"--{name}={value}" for name, value in inputs.items()]
                words = (action.partition("@")[0], *options)
                job.commands.append(Command(words, own_env, WORKSPACE, file))
            # Actions that start a container take their script as an input.
            script = expressions.fill(step.get("run"), contexts) or str(inputs.get("run", ""))
            folder = expressions.fill(step.get("working-directory", contexts["folder"]), contexts)
            shell = Shell(self._checkout, own_env, posixpath.join(WORKSPACE, folder))
            shell.run(script, file)
            job.commands += shell.commands
            env |= shell.handed_on["GITHUB_ENV"]
            outputs = shell.handed_on["GITHUB_OUTPUT"]
            contexts["steps"][expressions.fill(step.get("id"), contexts)] = {
                "outputs": {name: output.value for name, output in outputs.items()}
            }


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _triggers(document: dict[str, Any]) -> dict[str, Any]:
    events = document.get("on")
    names = [name for name in _sequence(events) if isinstance(name, str)]
    return _mapping(events) or dict.fromkeys(names)


def _defaults(table: dict[str, Any]) -> dict[str, Any]:
    """Return the inputs' defaults. Whoever starts a workflow by hand may choose others."""
    defaults = {}
    for name, value in _mapping(table.get("inputs")).items():
        declared = _mapping(value)
        is_open = declared.get("required") == "true" or declared.get("type") == "choice"
        defaults[name] = UNKNOWN if is_open else declared.get("default", "")
    return defaults


def _inputs(table: dict[str, Any], contexts: expressions.Contexts) -> dict[str, str]:
    given = _mapping(table.get("with"))
    return {name: expressions.fill(value, contexts) for name, value in given.items()}


def _variables(
    table: dict[str, Any], contexts: expressions.Contexts, source: str
) -> dict[str, Variable]:
    given = _mapping(table.get("env"))
    return {name: Variable(expressions.fill(raw, contexts), source) for name, raw in given.items()}


def _built_in(job: Job, github: dict[str, Any], source: str) -> dict[str, Variable]:
    values = {f"GITHUB_{name.upper()}": value for name, value in github.items() if value}
    values["RUNNER_OS"] = _UNAME[job.system]
    return {name: Variable(value, source) for name, value in values.items()}


def _runner(value: Any, contexts: expressions.Contexts) -> str:
    labels = _sequence(expressions.resolve(_mapping(value).get("labels", value), contexts))
    return " ".join(expressions.fill(label, contexts) for label in labels)


def _rows(given: Any, contexts: expressions.Contexts) -> list[dict[str, Any]]:
    """Expand a matrix by GitHub's rules: the product, less `exclude`, then `include`."""
    table = expressions.resolve(given, contexts)
    if not isinstance(table, dict):  # Either none, or one that an earlier job works out.
        return [{UNKNOWN: ""} if table else {}]
    axes = {name: _sequence(expressions.resolve(raw, contexts)) for name, raw in table.items()}
    included = axes.pop("include", [])
    excluded = [row for row in axes.pop("exclude", []) if _mapping(row)]
    rows = []
    if axes:  # The product of no axes would be one empty row.
        for values in itertools.islice(itertools.product(*axes.values()), _MOST_ROWS):
            row = dict(zip(axes, values, strict=True))
            if not any(_agrees(row, exclusion) for exclusion in excluded):
                rows.append(row)
    added = []
    for extra in included[:_MOST_ROWS]:
        extra = _mapping(extra) or {UNKNOWN: ""}
        fixed = {name: value for name, value in extra.items() if name in axes}
        matching = [row for row in rows if _agrees(row, fixed)]
        for row in matching:
            row.update(extra)
        if not matching:
            added.append(extra)
    return [*rows, *added] or [{}]


def _agrees(row: dict[str, Any], part: dict[str, Any]) -> bool:
    return all(row.get(name) == value for name, value in part.items())
