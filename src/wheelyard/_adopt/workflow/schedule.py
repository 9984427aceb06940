"""The small second workflow that has the schedule, and only starts a nightly in the main one.

After 60 days without activity in a public repository, GitHub disables a workflow that has a
schedule, for tags and pull requests too. The nightly itself stays in the main workflow, since a
trusted publisher is registered for that file's name.
"""

from typing import Any

from wheelyard._adopt.workflow.blueprint import Blueprint
from wheelyard._adopt.workflow.expressions import expression

_CURL = 'curl --fail --silent --show-error --header "Authorization: Bearer $GITHUB_TOKEN"'
_WORKFLOW = "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/actions/workflows/$WORKFLOW"
# This is the one event with which a job's own token can start a workflow that needs no approval.
_START = f"""\
{_CURL} \\
  --data "{{\\"ref\\": \\"$GITHUB_REF\\", \\"inputs\\": {{\\"nightly\\": \\"true\\"}}}}" \\
  "{_WORKFLOW}/dispatches"
"""
# GitHub tells only a run's actor of its failure. That of this run is a person, and not a bot.
_REPORT = f"""\
last=$({_CURL} \\
  "{_WORKFLOW}/runs?actor=github-actions%5Bbot%5D&event=workflow_dispatch&status=completed&per_page=1")
if grep -Eq '"conclusion": ?"(failure|timed_out|startup_failure)"' <<< "$last"; then
  echo "::error::The nightly before this one failed. See the runs of $WORKFLOW."
  exit 1
fi
"""


def file_beside(main_file: str) -> str:
    return f"{main_file.removesuffix('.yml')}.schedule.yml"


def document(blueprint: Blueprint, main_file: str) -> dict[str, Any]:
    """Return the workflow that starts ``main_file``."""
    job = blueprint.job("start a nightly", []) | {
        "permissions": {"actions": "write"},
        "env": {
            "WORKFLOW": main_file.rpartition("/")[2],
            "GITHUB_TOKEN": expression("github.token"),
        },
        "steps": [
            {"name": "Start the nightly", "run": _START},
            {"name": "Fail if the last nightly did, so that someone is told", "run": _REPORT},
        ],
    }
    return {
        "name": " ".join(filter(None, ["wheelyard", blueprint.folder, "schedule"])),
        "on": {"schedule": [{"cron": time} for time in blueprint.triggers.schedule]},
        "permissions": {},
        "defaults": {"run": {"shell": "bash"}},
        "jobs": {"start": job},
    }
