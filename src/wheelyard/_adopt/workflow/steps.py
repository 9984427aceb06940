"""Steps that need to know little of the project. Values reach a shell only as variables."""

from collections.abc import Sequence
from typing import Any

from wheelyard._adopt.workflow.expressions import any_of, secret_variables, string
from wheelyard._config.tables.workflow import OwnStep

Step = dict[str, Any]

CACHE = "~/.wy"
# An entry of the Actions cache cannot be replaced, so one that grows gets this in its key.
ATTEMPT = "${{ github.run_id }}-${{ github.run_attempt }}"
_ACTIONS = {
    "checkout": "3d3c42e5aac5ba805825da76410c181273ba90b1",  # 7.0.1
    "setup-python": "5fda3b95a4ea91299a34e894583c3862153e4b97",  # 7.0.0
    "cache": "27d5ce7f107fe9357f9df03efb73ab90386fccae",  # 5.0.5
    "upload-artifact": "043fb46d1a93c77aae656e7c1c64a875d1fc6a0a",  # 7.0.1
    "download-artifact": "3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c",  # 8.0.1
    "attest": "1e69f48acb82d1966a394da916b4c1698aa569d6",  # 4.2.2
}
IS_PRIVATE = "github.event.repository.visibility != 'public'"
_IS_HOSTED = "runner.environment == 'github-hosted'"
_IS_HOSTED_LINUX = f"{_IS_HOSTED} && runner.os == 'Linux'"
FREE_DISK = {
    "name": "Free disk space",
    "if": _IS_HOSTED_LINUX,
    "run": "sudo rm -rf /usr/share/dotnet /usr/local/lib/android /usr/local/.ghcup",
}
ALLOW_SANDBOX = {
    "name": "Let the smoke test make its sandbox",
    "if": _IS_HOSTED_LINUX,
    "run": "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0",
}
REFUSE_HOSTED = {
    "name": "Fail, since this runner's disk is thrown away",
    "if": _IS_HOSTED,
    "run": "exit 1",
}
_INSTALL_LAUNCHERS = """\
for launcher in $LAUNCHERS; do
  command -v "$launcher" || case "$RUNNER_OS" in
    Linux) sudo apt-get update && sudo apt-get install --yes "$launcher" ;;
    macOS) brew install "$launcher" ;;
    Windows) choco install --yes "$launcher" ;;
  esac
done
"""


def action(name: str, /, **inputs: object) -> Step:
    """Return a step that uses one of GitHub's own actions, pinned by commit."""
    commit = _ACTIONS[name.partition("/")[0]]
    given = {key.replace("_", "-"): value for key, value in inputs.items()}
    return {"uses": f"actions/{name}@{commit}", "with": given}


def only_if(condition: str, step: Step) -> Step:
    """Return the step with one more condition."""
    if "if" in step:
        condition = f"({condition}) && ({step['if']})"
    rest = {key: value for key, value in step.items() if key != "if"}
    return {"if": condition, **rest}  # In the YAML, the condition comes first.


def install_launchers(names: str) -> Step:
    return {
        "name": "Install the compiler launcher",
        "if": _IS_HOSTED,
        "env": {"LAUNCHERS": names},
        "run": _INSTALL_LAUNCHERS,
    }


class Cache:
    """Some folders in the Actions cache. ``prefix`` finds the newest entry if ``key`` has none."""

    def __init__(self, step_id: str, folders: Sequence[str], key: str, prefix: str = "") -> None:
        self._id = step_id
        self._inputs = {"path": "\n".join(folders), "key": key}
        self._prefix = prefix
        self.is_hit = f"steps.{step_id}.outputs.cache-hit == 'true'"
        self.is_miss = f"steps.{step_id}.outputs.cache-hit != 'true'"

    def restore(self) -> Step:
        step = {"id": self._id, **action("cache/restore", **self._inputs)}
        if self._prefix:
            step["with"]["restore-keys"] = self._prefix
        return step

    def save(self, condition: str) -> Step:
        # After an early failure there is nothing worth saving, and perhaps no key.
        was_looked_up = f"steps.{self._id}.outcome == 'success'"
        condition = f"{condition} && {was_looked_up} && {self.is_miss}"
        return {"if": condition, **action("cache/save", **self._inputs)}


def upload(name: str, path: str, days: str | int) -> Step:
    return action(
        "upload-artifact",
        name=name,
        path=path,
        retention_days=days,
        overwrite=True,
        include_hidden_files=True,  # The records of the gates are hidden files.
        if_no_files_found="ignore",
        compression_level=0,
    )


def own(listed: Sequence[OwnStep], job: str) -> list[Step]:
    """Return those of the project's own steps that are for this job."""
    return [_own(step) for step in listed if job in step.jobs]


def _own(step: OwnStep) -> Step:
    fields = {
        "name": step.name,
        "if": any_of(f"matrix.platform == {string(name)}" for name in step.platforms),
        "uses": step.uses,
        "with": dict(step.with_),
        "env": {**step.env, **secret_variables(step.secrets)},
        "run": step.run,
    }
    return {key: value for key, value in fields.items() if value}
