"""What the workflow's jobs need to know of a project, and the parts that all of them share."""

import contextlib
import posixpath
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from wheelyard._adopt.workflow import steps
from wheelyard._adopt.workflow.cells import Cell, Cells, runs_on
from wheelyard._adopt.workflow.expressions import (
    expression,
    secret,
    secret_variables,
    shell_words,
    string,
)
from wheelyard._adopt.workflow.steps import Step, action
from wheelyard._adopt.workflow.triggers import Triggers
from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._config.matrix import Target
from wheelyard._config.model import RUNS
from wheelyard._core import git
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError
from wheelyard._source import submodules
from wheelyard._source.history import read_history
from wheelyard._systems import platforms
from wheelyard._toolchain import inventory

Job = dict[str, Any]

LINUX = platforms.named("linux-x86_64")
# A branch may move during a run, so only `plan` resolves it.
_PLANNED_COMMIT = expression("needs.plan.outputs.commit")
_CELL_VARIABLES = ("arch", "variant", "container", "run")
_NATIVE_JOBS = ("llvm", "wheels", "device", "verify")  # Those that run on each platform.


class StageInfo(Protocol):
    """One row of the pipeline's table of stages."""

    @property
    def name(self) -> str:
        """The session's name, such as ``check_size``."""

    @property
    def job(self) -> str:
        """The job that runs it: such as ``llvm``, ``wheels`` or ``publish``."""

    @property
    def is_command(self) -> bool:
        """Whether it can be run by name. Any other runs as part of a later stage."""


class Blueprint:
    """One project, as its workflow sees it."""

    def __init__(self, context: Context, config: Config, stages: Sequence[StageInfo]) -> None:
        self.config = config
        self.table = config.base.workflow
        self.targets = {run: matrix.whole(config.during(run), [LINUX]) for run in RUNS}
        self.all_targets = [target for run in RUNS for target in self.targets[run]]
        self.triggers = Triggers(config.base, self.targets)
        self.cells = Cells(self.table, self.targets)
        history = read_history(context, config.root)
        # GitHub reads workflows, and starts each step, at the top of the repository.
        self.top = history.top if history and history.prefix else config.root
        self.folder = history.prefix.removesuffix("/") if history else ""
        self.wheelhouse = posixpath.join(self.folder, "wheelhouse")
        self._submodules = _needed_submodules(config, self.all_targets, self.top)
        self._uses_lfs = _uses_lfs(context, self.top)
        self._stages = [stage for stage in stages if stage.is_command]

    @property
    def git_token(self) -> dict[str, str]:
        """The variable for the steps that may fetch with git."""
        return {git.TOKEN: secret(self.table.git_token)} if self.table.git_token else {}

    @property
    def github_token(self) -> dict[str, str]:
        """The variable for the steps that write releases."""
        name = self.table.github_token
        return {"GITHUB_TOKEN": secret(name) if name else expression("github.token")}

    @property
    def github_read_token(self) -> dict[str, str]:
        """The variable for the steps that only read releases.

        The job's own token can write nothing there, but it cannot read another private repository.
        """
        if any(target.settings.publish.github.repository for target in self.all_targets):
            return self.github_token
        return {"GITHUB_TOKEN": expression("github.token")}

    def job(self, name: str, needs: Sequence[str], condition: str = "") -> Job:
        """Return the head of a job on the runner for small jobs."""
        job: Job = {"name": name}
        if needs:
            job["needs"] = list(needs)
        if condition:
            job["if"] = condition
        job["runs-on"] = runs_on(self.table.runner or [LINUX.runner])
        job["permissions"] = {"contents": "read"}
        return job

    def over(self, cells: Sequence[Cell], chosen_by: str = "") -> Job:
        """Return what makes a job run for each cell, or for those in the output ``chosen_by``."""
        include: object = list(cells)
        if chosen_by:
            include = expression(f"fromJSON({chosen_by})")
        variables = [name for name in _CELL_VARIABLES if name in cells[0]]
        return {
            "runs-on": expression("matrix.runner"),
            "strategy": {"fail-fast": False, "matrix": {"include": include}},
            "env": {name.upper(): expression(f"matrix.{name}") for name in variables},
        }

    def set_up(self, job: str, *, ref: str = _PLANNED_COMMIT) -> list[Step]:
        """Check out, and install wheelyard.

        A job that builds nothing needs submodules and LFS files too. The config may name an LLVM
        pin in one, and the smoke test's files count in its verdict's key.
        """
        # Versions come from tags, so the whole history is needed.
        checkout = action("checkout", ref=ref, fetch_depth=0, persist_credentials=False)
        if self._uses_lfs:
            checkout["with"]["lfs"] = True
        found = [
            checkout,
            *self._machine_pythons(job),
            action("setup-python", python_version="3.13"),
            *steps.own(self.table.before, job),
        ]
        if self._submodules:
            update = "git --literal-pathspecs submodule update --init --recursive --depth 1 --"
            command = f"{update} {shell_words(self._submodules)}"
            found.append(_script("Check out the submodules", command, self.git_token))
        install = 'python -P -m pip install --quiet "$PIN"'
        variables = self.git_token | self._secrets(job)
        return [*found, self._in_project(_script("Install wheelyard", install, variables))]

    def _machine_pythons(self, job: str) -> list[Step]:
        """Return the steps that give a runner the Pythons that are not locked for its platform."""
        if job not in _NATIVE_JOBS:
            return []
        by_platform: dict[str, list[str]] = {}
        for target in self.all_targets:
            if not target.platform.has_locked_pythons:
                versions = by_platform.setdefault(target.platform.name, [])
                versions += target.pythons()
                if target.settings.llvm and not target.settings.llvm.in_tree:
                    versions.append(inventory.configure_python(target.platform))
        found = []
        for name, versions in by_platform.items():
            step = action("setup-python", python_version="\n".join(dict.fromkeys(versions)))
            found.append(steps.only_if(f"matrix.platform == {string(name)}", step))
        return found

    def command(self, name: str, arguments: str, env: Mapping[str, str], job: str = "") -> Step:
        """Return a step that runs one of wheelyard's commands.

        It does not go through Nox. That would run the project's noxfile, and prefer the
        project's own session of the same name, in a job that may be allowed to publish.
        """
        line = f"wheelyard {name.replace('_', '-')} {arguments}"
        variables = {**self._secrets(job), **env}
        return self._in_project(_script(name, line, variables))

    def _secrets(self, job: str) -> dict[str, str]:
        """Any of them may be a token for publishing, and others often share a GPU's machine."""
        return {} if job == "device" else secret_variables(self.table.secrets)

    def _in_project(self, step: Step) -> Step:
        """Run a step in the project's folder. Only steps after the checkout can start there."""
        return step | {"working-directory": self.folder} if self.folder else step

    def stages(self, job: str, arguments: str, env: Mapping[str, str]) -> list[Step]:
        """Return a step for each of the job's stages, in the pipeline's order."""
        names = [stage.name for stage in self._stages if stage.job == job]
        return [self.command(name, arguments, env, job) for name in names]

    def hand_over(self, name: str, path: str) -> Step:
        """Return the step that keeps an artifact for a later job, and for a re-run of that job."""
        is_release = self.triggers.is_release
        days = expression(f"({is_release}) && '7' || '2'") if is_release else 2
        return steps.upload(name, path, days)

    def keep_release(self) -> Step:
        """Return the step that keeps the gathered files."""
        days = f"{steps.IS_PRIVATE} && '2' || '7'"  # A private repository pays for each day.
        if is_release := self.triggers.is_release:
            days = f"({is_release}) && '31' || {days}"  # An approval may take 30 days.
        return steps.upload("release", self.wheelhouse, expression(days))

    def after(self, job: str) -> list[Step]:
        return steps.own(self.table.after, job)

    def git_config(self) -> dict[str, str]:
        """Return the variable that configures git in every step, as ``git -c`` would."""
        # On Windows, git would convert line ends, and refuse LLVM's longest paths.
        settings = ["core.autocrlf=false", "core.longpaths=true"]
        if host := self.table.git_host:
            # A runner has no SSH key, not even for a public repository.
            settings.append(f"url.https://{host}/.insteadOf=git@{host}:")
            settings.append(f"url.https://{host}/.insteadOf=ssh://git@{host}/")
        if self.table.git_token:
            helper = f'!f() {{ echo username=x-access-token; echo "password=${git.TOKEN}"; }}; f'
            # The empty value drops the machine's own helpers, which would store the token.
            settings.append(f"credential.https://{host}.helper=")
            settings.append(f"credential.https://{host}.helper={helper}")
        # GIT_CONFIG_COUNT would need an empty variable, which Windows may drop.
        return {"GIT_CONFIG_PARAMETERS": " ".join(f"'{setting}'" for setting in settings)}


def _script(name: str, script: str, env: Mapping[str, str]) -> Step:
    step: Step = {"name": name, "run": script}
    if env:
        step["env"] = dict(env)
    return step


def _needed_submodules(config: Config, targets: Sequence[Target], top: Path) -> list[str]:
    """Return the project's submodules, without those of the repository's other projects."""
    project = config.project.resolve()
    ours = [config.root.resolve(), project]
    left_out = [project / name for name in config.base.leave_out]
    needed = []
    for name in submodules.listed(top):
        folder = top.resolve() / name
        is_ours = any(map(folder.is_relative_to, ours))
        is_built = is_ours and not any(map(folder.is_relative_to, left_out))
        if is_built or any(_names_files_in(target, folder) for target in targets):
            needed.append(name)
    return needed


def _names_files_in(target: Target, submodule: Path) -> bool:
    """Say whether a setting names a submodule's files. Those are read even if it is left out."""
    root = target.config.root.resolve()
    project = target.config.project.resolve()
    paths: list[Path] = []
    for settings in map(target.settings_for, target.pythons()):
        archived = settings.archive.files if settings.archive else ()
        names = [*settings.smoke.files, *settings.smoke.requirements_files, *archived]
        paths += [project / name for name in names]
        for name in settings.smoke.files:  # The smoke test follows links.
            paths += filter(Path.is_symlink, (project / name).rglob("*"))
        if llvm := settings.llvm:
            named = filter(None, [llvm.commit_from, llvm.release_from, *llvm.patches])
            # If the submodule itself is the pin, git knows its commit without a checkout.
            paths += [root / name for name in named if root / name != submodule]
    resolved = [path.resolve() for path in paths]
    return any(
        path.is_relative_to(submodule) or submodule.is_relative_to(path) for path in resolved
    )


def _uses_lfs(context: Context, top: Path) -> bool:
    command = ["git", "grep", "--untracked", "-l", "filter=lfs", "--", ":(glob)**/.gitattributes"]
    # git fails if nothing matches, and outside a repository.
    with contextlib.suppress(CommandError):
        return bool(context.runner.ask(command, env=git.env(), cwd=top))
    return False
