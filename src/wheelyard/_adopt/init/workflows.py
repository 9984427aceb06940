"""Traces a project's GitHub workflows as they would run for a release.

Each row of a matrix is one job. Local actions, reusable workflows and scripts are followed.
"""

import itertools
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import yaml

from wheelyard._adopt.init import expressions, shell_syntax
from wheelyard._adopt.init.checkout import WORKSPACE, ScannedCheckout
from wheelyard._adopt.init.shell import Shell, ShellCommand, Variable
from wheelyard._adopt.init.shell_syntax import UNKNOWN, VERSION
from wheelyard._adopt.init.uploads import UploadStep, destination_of
from wheelyard._core import console

_FOLDER = ".github/workflows"
_MOST_ROWS = 256  # GitHub's own limit.
_DEEPEST = 4  # Actions within actions, or workflows within workflows.
_MOST_STEPS = 10_000  # In one run. Matrices that call one another multiply.
# These parts of an `if` hold in any release that goes well, in the project's own repository.
_USUAL = re.compile(
    r"github\.repository(_owner)? *== *'[^']*'|needs\.[\w-]+\.result *== *'success'"
    r"|(success|always|! *cancelled|! *failure)\(\)"
    # GitHub itself skips the new workflow for such a commit.
    r"|! *contains\(github\.event\.head_commit\.message, *'\[?(skip ci|ci skip)\]?'\)"
)
_CHOICE = re.compile(r"!?(github\.event\.)?inputs\.[\w-]+( *[=!]= *('[^']*'|\w+))?")
_VERSION_START = re.compile(r"v?[*\[\d]")  # In a pattern for tags, such as `mycc-v[0-9]*`.
_UNAME = {"linux": "Linux", "macos": "macOS", "windows": "Windows"}


class WorkflowStep(NamedTuple):
    """A step in ``file``. After a command that starts a script come those of that script."""

    name: str
    file: str
    commands: list[ShellCommand]


@dataclass
class Job:
    """One run of a job. A step that uses an action is a command `ACTION --input=value ...`."""

    workflow: str
    name: str
    matrix: Mapping[str, Any]
    runner: str
    container: str
    environment: str = ""
    steps: list[WorkflowStep] = field(default_factory=list)

    @property
    def commands(self) -> list[ShellCommand]:
        return [command for step in self.steps for command in step.commands]

    @property
    def system(self) -> str:
        if re.search(r"macos|osx|darwin|\bm[1-4]\b", self.runner, re.IGNORECASE):
            return "macos"
        return "windows" if re.search(r"windows|\bwin", self.runner, re.IGNORECASE) else "linux"


class Workflows:
    """The jobs of each workflow's likeliest release run, and what it uploads after each event."""

    def __init__(self, checkout: ScannedCheckout) -> None:
        self._checkout = checkout
        self._documents: dict[str, dict[str, Any]] = {}
        self.jobs: list[Job] = []
        self.uploads: list[UploadStep] = []
        self.triggers: dict[str, dict[str, Any]] = {}
        self._steps_left = 0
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
        self.triggers[name] = triggers
        runs = []
        for event, contexts in _events(triggers):
            self._steps_left = _MOST_STEPS
            jobs = list(self._jobs((name,), contexts))
            uploads = [upload for job in jobs for upload in self._uploads(job, event)]
            self.uploads += uploads
            runs.append((bool(uploads), jobs))
        if self._steps_left <= 0:
            console.warn(f"{name} has over {_MOST_STEPS:,} steps, so only the first are read")
        # The likeliest release is the first run that uploads, or else the first that has any job.
        _, jobs = max(runs, key=lambda run: (run[0], bool(run[1])))
        self.jobs += jobs

    def _uploads(self, job: Job, event: str) -> Iterator[UploadStep]:
        for command in job.commands:
            if found := destination_of(command):
                destination, doubt = found
                texts = [f"{other.line} {other.output}" for other in job.commands]
                texts += map(self._checkout.code, self._checkout.find(r"(pyproject|uv)\.toml"))
                if named := re.search(r"\.pypirc|(?m:^)publish-url", "\n".join(texts)):
                    doubt = doubt or f"or wherever {named[0]} says"
                yield UploadStep(destination, event, job.workflow, doubt, job.environment)

    def _jobs(self, files: tuple[str, ...], outer: dict[str, Any]) -> Iterator[Job]:
        """Yield the jobs that run. ``files`` are the workflow and those that it has called."""
        skipped: set[str] = set()
        tables = _mapping(self._read(files[-1]).get("jobs"))
        for name in tables:
            table = _mapping(tables[name])
            condition = str(table.get("if", ""))
            needs_skipped = skipped.intersection(map(str, _sequence(table.get("needs"))))
            runs_anyway = re.search(r"(always|cancelled|failure)\(", condition)
            if expressions.is_false(condition, outer) or (needs_skipped and not runs_anyway):
                skipped.add(name)
                continue
            needed = [tables.get(other) for other in _needed(tables, name) if other not in skipped]
            undecided = _undecided(needed, outer)
            for row in _rows(_mapping(table.get("strategy")).get("matrix"), outer):
                self._steps_left -= 1
                contexts = {**outer, "matrix": row, "undecided": undecided}
                called = expressions.fill(table.get("uses"), contexts).removeprefix("./")
                if self._steps_left <= 0 or called in files or len(files) > _DEEPEST:
                    return
                if not self._checkout.has_file(called):
                    # Another repository's workflow is one step that cannot be followed.
                    steps = {"steps": [table]} if called else {}
                    yield self._trace_job(files[0], files[-1], name, table | steps, contexts)
                    continue
                declared = _mapping(_triggers(self._read(called)).get("workflow_call"))
                inputs = _defaults(declared) | _inputs(table, contexts)
                for job in self._jobs((*files, called), {**contexts, "inputs": inputs}):
                    job.matrix = {**row, **job.matrix}
                    yield job

    def _trace_job(
        self, workflow: str, file: str, name: str, table: dict[str, Any], contexts: dict[str, Any]
    ) -> Job:
        """Trace one row of a job that has steps of its own."""
        container = table.get("container")
        image = _mapping(container).get("image", container)
        runner = _runner(table.get("runs-on"), contexts)
        job = Job(workflow, name, contexts["matrix"], runner, expressions.fill(image, contexts))
        environment = table.get("environment")
        job.environment = expressions.fill(_mapping(environment).get("name", environment), contexts)
        contexts["runner"] = {"os": _UNAME[job.system]}
        env = _built_in(job, contexts["github"], file)
        env |= _variables(self._read(file), contexts, file)
        # The job's own variables may use the workflow's.
        contexts["env"] = {key: variable.value for key, variable in env.items()}
        env |= _variables(table, contexts, file)
        contexts["folder"] = "."
        contexts["shell"] = "pwsh" if job.system == "windows" else "bash"
        for layer in (self._read(file), table):
            defaults = _mapping(_mapping(layer.get("defaults")).get("run"))
            contexts["folder"] = defaults.get("working-directory", contexts["folder"])
            contexts["shell"] = defaults.get("shell", contexts["shell"])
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
            self._steps_left -= 1
            if self._steps_left <= 0 or expressions.is_false(step.get("if"), contexts):
                continue
            undecided = _undecided([step], contexts)
            own_env = env | _variables(step, contexts, file)
            action = expressions.fill(step.get("uses"), contexts)
            inputs = _inputs(step, contexts)
            if action.startswith("./") and depth < _DEEPEST:
                names = [posixpath.normpath(f"{action}/action.{end}") for end in ("yml", "yaml")]
                name = next(filter(self._checkout.has_file, names), names[0])
                document = self._read(name)
                inner = {**contexts, "inputs": _defaults(document) | inputs, "folder": "."}
                inner["undecided"] = undecided
                env |= own_env
                self._trace_steps(job, _mapping(document.get("runs")), name, inner, env, depth + 1)
                continue
            commands = []
            if action:
                options = [f"--{name}={value}" for name, value in inputs.items()]
                words = (action.partition("@")[0], *options)
                commands.append(ShellCommand(words, own_env, WORKSPACE, file, undecided))
            # Actions that start a container take their script as an input.
            script = shell_syntax.for_bash(
                expressions.fill(step.get("run"), contexts),
                expressions.fill(step.get("shell", contexts["shell"]), contexts),
            ) or str(inputs.get("run", ""))
            folder = expressions.fill(step.get("working-directory", contexts["folder"]), contexts)
            shell = Shell(self._checkout, own_env, posixpath.join(WORKSPACE, folder))
            shell.condition = undecided
            shell.run(script, file)
            commands += shell.commands
            if commands:
                title = step.get("name") or action.partition("@")[0] or commands[0].line
                job.steps.append(WorkflowStep(str(title), file, commands))
            env |= shell.handed_on["GITHUB_ENV"]
            outputs = shell.handed_on["GITHUB_OUTPUT"]
            contexts["steps"][expressions.fill(step.get("id"), contexts)] = {
                "outputs": {name: output.value for name, output in outputs.items()}
            }


def patterns(triggers: Mapping[str, Any], event: str, key: str) -> list[str]:
    """Return a filter of an event, such as the `tags` of `push`."""
    given = _sequence(_mapping(triggers.get(event)).get(key))
    return [pattern for pattern in given if isinstance(pattern, str)]


def tag_prefix(triggers: Mapping[str, Any]) -> str:
    """Return what all the tags that start a workflow have before the version."""
    prefixes = {_VERSION_START.split(tag)[0] for tag in patterns(triggers, "push", "tags")}
    prefix = prefixes.pop() if len(prefixes) == 1 else ""
    return prefix if re.fullmatch(r"[\w./-]+", prefix) else ""


def _events(triggers: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each event that starts a workflow, with its contexts. Likely releases come first."""
    tag = f"refs/tags/{tag_prefix(triggers)}v{VERSION}"
    branch = f"refs/heads/{next(iter(patterns(triggers, 'push', 'branches')), 'main')}"
    filters = {key.removesuffix("-ignore") for key in _mapping(triggers.get("push"))}
    pushed = filters & {"tags", "branches"} or {"tags", "branches"}
    defaults = _defaults(_mapping(triggers.get("workflow_dispatch")))
    # Where tags have an event of their own, a run by hand is taken to be on a branch.
    manual_ref = branch if "push" in triggers and "tags" in pushed else tag
    events = [("github-release", "release", tag, defaults)]
    if "tags" in pushed:
        events.append(("tag", "push", tag, defaults))
    events.append(("manual", "workflow_dispatch", manual_ref, defaults))
    if defaults:
        events.append(("manual", "workflow_dispatch", manual_ref, {UNKNOWN: ""}))
    if "branches" in pushed:
        events.append(("push", "push", branch, defaults))
    events.append(("schedule", "schedule", branch, defaults))
    types = patterns(triggers, "release", "types") or ["published"]
    action = types[0] if len(types) == 1 else UNKNOWN
    known = [event for event in events if event[1] in triggers]
    for event, name, ref, inputs in known or [("other", UNKNOWN, tag, defaults)]:
        github = {
            "event_name": name,
            "workspace": WORKSPACE,
            "ref": ref,
            "ref_name": ref.split("/", 2)[2],
            "ref_type": "tag" if ref == tag else "branch",
            "event": {"ref": ref, "action": action if name == "release" else ""},
        }
        is_filtered = event == "tag" and patterns(triggers, "push", "tags-ignore")
        undecided = "tags-ignore lets the tag through" if is_filtered else ""
        yield event, {"github": github, "inputs": inputs, "undecided": undecided}


def _needed(tables: dict[str, Any], name: str) -> list[str]:
    """Return a job, and all those that it waits for."""
    names = [name]
    for job in names:  # The list grows as it is read.
        needs = map(str, _sequence(_mapping(tables.get(job)).get("needs")))
        names += [other for other in needs if other not in names]
    return names


def _undecided(tables: list[Any], contexts: expressions.Contexts) -> str:
    """Return the first `if` of these jobs or steps that is not known to hold, or their caller's."""
    for table in map(_mapping, tables):
        condition = " ".join(str(table.get("if", "true")).split())
        assumed = _USUAL.sub("true", condition)
        if contexts["github"]["event_name"] == "workflow_dispatch":
            assumed = _CHOICE.sub("true", assumed)  # The new workflow asks whoever starts it, too.
        if not expressions.evaluate(assumed, contexts):
            return condition
    return str(contexts["undecided"])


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
    values = {f"GITHUB_{name.upper()}": github[name] for name in github if name != "event"}
    values["RUNNER_OS"] = _UNAME[job.system]
    return {name: Variable(value, source) for name, value in values.items()}


def _runner(value: Any, contexts: expressions.Contexts) -> str:
    labels = _sequence(expressions.resolve(_mapping(value).get("labels", value), contexts))
    return " ".join(expressions.fill(label, contexts) for label in labels)


def _rows(given: Any, contexts: expressions.Contexts) -> list[dict[str, Any]]:
    """Expand a matrix by GitHub's rules: the product, less `exclude`, then `include`.

    An entry of `include` adds its keys to each row whose axes it agrees with, or else is a new row:

        os: [linux, mac]                                 {os: linux, py: 3.12, cuda: on}
        py: [3.12, 3.13]                                 {os: linux, py: 3.13, cuda: on}
        exclude: [{os: mac, py: 3.12}]                   {os: mac, py: 3.13}
        include: [{os: linux, cuda: on}, {os: win}]      {os: win}
    """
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
