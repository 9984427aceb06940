"""Runs a workflow's Linux jobs. Each has its own home and checkout, and shares only artifacts."""

import fnmatch
import os
import re
import shutil

from support.project import run


class Context(dict):
    """As in GitHub's expressions, what is not there is empty."""

    def __getattr__(self, name):
        value = self.get(name.replace("_", "-"), self.get(name, ""))
        return (
            Context(value)
            if isinstance(value, dict) or (value == "" and name in _TABLES)
            else value
        )


_TABLES = ("inputs", "outputs", "secrets")


def evaluate(expression, context):
    text = expression.replace("&&", " and ").replace("||", " or ").replace("!cancelled()", "True")
    text = re.sub(r"(?<=\.)(\w+)-(\w+)", r"\1_\2", text)
    return eval(text, {name: getattr(context, name) for name in context})


def expand(value, context):
    return re.sub(
        r"\$\{\{(.*?)\}\}", lambda found: str(evaluate(found[1].strip(), context) or ""), str(value)
    )


def holds(item, context):
    return evaluate(item.get("if", "True").removeprefix("${{").removesuffix("}}").strip(), context)


class Actions:
    def __init__(self, folder, repository, programs, env):
        self.folder, self.repository, self.env = folder, repository, env
        self.path = f"{programs}:{os.environ['PATH']}"
        self.ran, self.saved, self.log = [], [], ""

    def run(self, workflow, secrets=(), **github):
        """The runner says that it is self-hosted, so the steps that use sudo never run."""
        needs = {}
        for name, job in workflow["jobs"].items():
            runner = {"environment": "self-hosted", "os": "Linux"}
            context = Context(github=github, inputs={}, needs=needs, runner=runner)
            context["secrets"] = dict(secrets)
            if not (set(job.get("needs", ())) <= needs.keys() and holds(job, context)):
                continue
            for cell in job.get("strategy", {}).get("matrix", {}).get("include", [{}]):
                context |= {"matrix": cell, "steps": {}}
                self.ran.append(expand(job["name"], context))
                self._job(job, {**workflow["env"], **job.get("env", {})}, context)
            needs[name] = {
                "outputs": {k: expand(v, context) for k, v in job.get("outputs", {}).items()}
            }

    def _job(self, job, variables, context):
        home = self.folder / f"job-{len(self.ran)}"
        work = home / "work"
        work.mkdir(parents=True)
        for step in job["steps"]:
            outputs = home / "outputs"
            outputs.write_text("")
            if not holds(step, context):
                continue
            if "uses" in step:
                given = {k: expand(v, context) for k, v in step["with"].items()}
                self._action(step["uses"].partition("@")[0][8:], given, home, work)
            else:
                assert "sudo" not in step["run"]
                env = {
                    k: expand(v, context) for k, v in {**variables, **step.get("env", {})}.items()
                }
                env |= {"HOME": str(home), "PATH": self.path, "GITHUB_OUTPUT": str(outputs)}
                has_identity = job["permissions"].get("id-token") == "write"
                env |= {k: v for k, v in self.env.items() if has_identity or "ACTIONS" not in k}
                if "PYPIRC" in self.env:
                    shutil.copyfile(self.env["PYPIRC"], home / ".pypirc")
                self.log += run("bash", "-eo", "pipefail", "-c", step["run"], cwd=work, env=env)
            pairs = (line.split("=", 1) for line in outputs.read_text().splitlines())
            context["steps"][step.get("id")] = {"outputs": dict(pairs)}

    def _action(self, name, given, home, work):
        path = work / given.get("path", "").replace("~", str(home))
        artifacts = self.folder / "artifacts"
        if name == "checkout":
            run("git", "clone", "--quiet", self.repository, work)
        elif name == "upload-artifact" and path.exists():
            assert given["include-hidden-files"] == "True"
            shutil.copytree(path, artifacts / given["name"])
        elif name == "download-artifact":
            for one in artifacts.glob("*"):
                if fnmatch.fnmatch(one.name, given.get("pattern") or given["name"]):
                    is_flat = "name" in given or given.get("merge-multiple")
                    shutil.copytree(one, path if is_flat else path / one.name, dirs_exist_ok=True)
        elif name == "cache/save":
            self.saved.append(given["key"])
        elif name == "attest":
            assert any(list(work.glob(pattern)) for pattern in given["subject-path"].split())
