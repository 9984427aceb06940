"""A stand-in for GitHub Actions. Each job has its own home and checkout.

As on GitHub, jobs share only artifacts and caches; a cache is visible only to its own ref and, if
that is the default branch, to all; a skipped job skips all that follow it; and `attest` fails in
a private repository. The runner says that it is self-hosted, so steps that use sudo never run.
A checkout has neither submodules nor, unless it asks for them, Git LFS files.
"""

import fnmatch
import itertools
import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from support.expressions import expand, holds, value_of
from support.project import run

DEFAULT_BRANCH = "refs/heads/main"
REPOSITORY = "owner/project"
NEVER_ENDS = 124  # A step that exits with this stands for one that outlasts every time limit.


@dataclass
class Event:
    name: str
    ref: str = DEFAULT_BRANCH
    inputs: dict = field(default_factory=dict)
    action: str = ""
    sender: str = "User"
    quiet_days: int = 0  # Since the repository's last activity.
    head_repository: str = REPOSITORY  # Of the pull request.
    changed: tuple = ("src/main.cpp",)


def _matches(text, patterns):
    """As in GitHub's filters, `*` stops at a slash and `**` does not."""
    for pattern in patterns:
        regex = pattern.replace(".", r"\.").replace("*", "[^/]*").replace("[^/]*[^/]*", ".*")
        if re.fullmatch(regex, text):
            return True
    return False


def starts(workflow, event):
    """Say whether the event starts the workflow."""
    if event.name not in workflow["on"]:
        return False
    if "schedule" in workflow["on"] and event.quiet_days >= 60:
        return False  # GitHub has disabled the whole file.
    filters = workflow["on"][event.name]
    if event.name == "release":
        return event.action in filters["types"]
    if event.name == "push":
        _, kind, name = event.ref.split("/", 2)
        if kind == "tags":
            return _matches(name, filters.get("tags", ()))
        if not _matches(name, filters.get("branches", ())):
            return False
    if "paths" in filters:
        return any(_matches(path, filters["paths"]) for path in event.changed)
    if "paths-ignore" in filters:
        return not all(_matches(path, filters["paths-ignore"]) for path in event.changed)
    return True


def _inputs(workflow, event):
    if event.name != "workflow_dispatch":
        return {}
    declared = workflow["on"]["workflow_dispatch"]["inputs"]
    for name, value in event.inputs.items():
        assert value in declared[name].get("options", [value])
    return {name: options.get("default", "") for name, options in declared.items()} | event.inputs


class Actions:
    """One repository's runs. `results` and `log` are those of the last run."""

    def __init__(self, folder, repository, programs, env=None):
        self.folder = folder
        self.repository = repository
        self.env = env or {}
        self.path = f"{programs}:{os.environ['PATH']}"
        self.visibility = "public"
        self.secrets = {}
        self.env_of_label = {}  # What a job gets from a runner with some label.
        self.caches = {}
        self._days = {}
        self.after_job = lambda name: None
        self._numbers = itertools.count(1)

    def run(self, workflow, event, *, only_failed=False):
        """Run the jobs, and return each one's result by its name. Skipped jobs are left out.

        `only_failed` is "Re-run failed jobs": the last run's other jobs and its artifacts stay.
        """
        self.results = {}
        self.homes = {}
        self.labels = {}
        self.attested = []
        self.log = ""
        if not starts(workflow, event):
            return self.results
        run_id = next(self._numbers)
        if not only_failed:
            self._artifacts = self.folder / f"artifacts-{run_id}"
            self._done = {}
        _, kind, ref_name = event.ref.split("/", 2)
        github = {
            "event_name": event.name,
            "event": {
                "repository": {"visibility": self.visibility},
                "sender": {"type": event.sender},
                "pull_request": {"head": {"repo": {"full_name": event.head_repository}}},
            },
            "repository": REPOSITORY,
            "ref": event.ref,
            "ref_name": ref_name,
            "ref_type": "tag" if kind == "tags" else "branch",
            "sha": run("git", "rev-parse", f"{event.ref}^{{commit}}", cwd=self.repository).strip(),
            "run_id": run_id,
            "run_attempt": 1,
            "token": "the-token-of-the-job",
        }
        shared = {"github": github, "inputs": _inputs(workflow, event), "secrets": self.secrets}
        done = self._done
        for name, job in workflow["jobs"].items():
            if name in done and done[name]["result"] == "success":
                continue
            needs = {needed: done[needed] for needed in job.get("needs", ())}
            upstream = set()
            for needed in needs.values():
                upstream |= {needed["result"], *needed["upstream"]}
            status = next((bad for bad in ("failure", "skipped") if bad in upstream), "success")
            context = shared | {"needs": needs, "status": status}
            done[name] = {"result": "skipped", "outputs": {}, "upstream": upstream}
            if holds(job, context):
                done[name] |= self._matrix(workflow, job, context)
                self.after_job(name)
        return self.results

    def _matrix(self, workflow, job, shared):
        include = job.get("strategy", {}).get("matrix", {}).get("include", [{}])
        cells = value_of(include, shared)
        assert cells, "GitHub refuses an empty matrix"
        result = "success"
        for cell in cells:
            home = self.folder / f"job-{next(self._numbers)}"
            runner = {"environment": "self-hosted", "os": "Linux", "temp": str(home / "temp")}
            context = shared | {"matrix": cell, "steps": {}, "runner": runner, "status": "success"}
            variables = workflow.get("env", {}) | job.get("env", {})
            context["env"] = {name: expand(value, context) for name, value in variables.items()}
            name = expand(job["name"], context)
            labels = value_of(job["runs-on"], context)
            self.labels[name] = [labels] if isinstance(labels, str) else labels
            for label in self.labels[name]:
                context["env"] |= self.env_of_label.get(label, {})
            self._steps(job, context, home)
            self.results[name] = context["status"]
            self.homes[name] = home
            if context["status"] != "success":
                result = "failure"
        outputs = {name: expand(value, context) for name, value in job.get("outputs", {}).items()}
        return {"result": result, "outputs": outputs}

    def _steps(self, job, context, home):
        (home / "work").mkdir(parents=True)
        (home / "temp").mkdir()
        for step in job["steps"]:
            if not holds(step, context):
                continue
            if "uses" in step:
                code, outputs = self._action(step, context, home)
            else:
                code, outputs = self._script(job, step, context, home)
            outcome = "failure" if code else "success"
            context["steps"][step.get("id")] = {"outputs": outputs, "outcome": outcome}
            if code:
                context["status"] = "failure"
            job_limit = job.get("timeout-minutes", 360)
            if code == NEVER_ENDS and step.get("timeout-minutes", job_limit) >= job_limit:
                return

    def _script(self, job, step, context, home):
        script = expand(step["run"], context)
        assert "sudo" not in script
        outputs = home / "outputs"
        outputs.write_text("")
        env = os.environ | context["env"]
        env |= {name: expand(value, context) for name, value in step.get("env", {}).items()}
        env |= {"HOME": str(home), "PATH": self.path, "GITHUB_OUTPUT": str(outputs)}
        env["RUNNER_TEMP"] = context["runner"]["temp"]
        for name in ("ref", "ref_name", "ref_type", "sha"):
            env[f"GITHUB_{name.upper()}"] = context["github"][name]
        has_identity = job["permissions"].get("id-token") == "write"
        for name, value in self.env.items():
            if has_identity or not name.startswith("ACTIONS_ID_TOKEN"):
                env[name] = value
        if "PYPIRC" in self.env:
            shutil.copyfile(self.env["PYPIRC"], home / ".pypirc")
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            cwd=home / "work" / step.get("working-directory", ""),
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.log += done.stdout
        return done.returncode, dict(
            line.split("=", 1) for line in outputs.read_text().splitlines()
        )

    def _action(self, step, context, home):
        name = step["uses"].partition("@")[0].removeprefix("actions/")
        given = {key: expand(value, context) for key, value in step["with"].items()}
        work = home / "work"
        paths = [
            work / re.sub("^~", str(home), line) for line in given.get("path", "").splitlines()
        ]
        outputs = {}
        if name == "checkout":
            code = self._check_out(given.get("ref") or context["github"]["sha"], work)
            if given.get("lfs") == "true" and not code:
                for words in (("install", "--local"), ("pull",)):
                    run("git", "lfs", *words, cwd=work)
            return code, {}
        if name == "upload-artifact":
            self._upload(given, paths[0])
        elif name == "download-artifact":
            return self._download(given, paths[0]), {}
        elif name == "cache/save":
            self._save(given["key"], paths, context["github"]["ref"])
        elif name == "cache/restore":
            outputs = self._restore(given, paths, context["github"]["ref"])
        elif name == "attest":
            if self.visibility != "public":
                return 1, {}
            for pattern in given["subject-path"].split():
                self.attested += [file.name for file in work.glob(pattern)]
        else:
            assert name == "setup-python"
        return 0, outputs

    def _check_out(self, ref, work):
        """A branch is taken as it is now, not as it was when the run started.

        Anything but a full hash is taken for the name of a branch or a tag.
        """
        names = run("git", "for-each-ref", "--format=%(refname:lstrip=2)", cwd=self.repository)
        if not (re.fullmatch("[0-9a-f]{40}", ref) or ref in names.split()):
            return 1
        shutil.rmtree(work)
        quietly = ("-c", "core.warnAmbiguousRefs=false")
        commit = run("git", *quietly, "rev-parse", f"{ref}^{{commit}}", cwd=self.repository).strip()
        run("git", "clone", "--quiet", "--no-checkout", self.repository, work)
        run("git", "checkout", "--quiet", "--detach", commit, cwd=work)
        return 0

    def artifacts(self):
        """Return the names of the files in each artifact of the last run."""
        found = self._artifacts.glob("*")
        return {one.name: {file.name for file in one.iterdir()} for one in found}

    def wait(self, days):
        """Let the artifacts expire that are kept for no longer."""
        for name in self.artifacts():
            if self._days[name] <= days:
                shutil.rmtree(self._artifacts / name)

    def _upload(self, given, path):
        if not (path.is_file() or any(path.glob("*"))):
            return
        artifact = self._artifacts / given["name"]
        if given["overwrite"] == "true":
            shutil.rmtree(artifact, ignore_errors=True)
        self._days[given["name"]] = int(given["retention-days"])
        if path.is_file():
            artifact.mkdir(parents=True)
            shutil.copy(path, artifact)
        else:
            has_hidden = given["include-hidden-files"] == "true"
            shutil.copytree(
                path, artifact, ignore=None if has_hidden else shutil.ignore_patterns(".*")
            )

    def _download(self, given, path):
        is_flat = "name" in given or given.get("merge-multiple")
        for artifact in self._artifacts.glob("*"):
            if fnmatch.fnmatch(artifact.name, given.get("pattern") or given["name"]):
                destination = path if is_flat else path / artifact.name
                shutil.copytree(artifact, destination, dirs_exist_ok=True)
        return int("name" in given and given["name"] not in self.artifacts())

    def _save(self, key, paths, ref):
        if (ref, key) in self.caches or not any(map(Path.exists, paths)):
            return
        saved = self.caches[ref, key] = self.folder / f"cache-{next(self._numbers)}"
        for number, path in enumerate(paths):
            if path.exists():
                shutil.copytree(path, saved / str(number), symlinks=True)

    def _restore(self, given, paths, ref):
        visible = [entry for entry in reversed(self.caches) if entry[0] in (ref, DEFAULT_BRANCH)]
        exact = [entry for entry in visible if entry[1] == given["key"]]
        prefixes = tuple(given.get("restore-keys", "").splitlines())
        found = exact or [entry for entry in visible if entry[1].startswith(prefixes)]
        for folder in self.caches[found[0]].iterdir() if found else ():
            shutil.copytree(folder, paths[int(folder.name)], symlinks=True, dirs_exist_ok=True)
        return {"cache-hit": "true" if exact else ""}
