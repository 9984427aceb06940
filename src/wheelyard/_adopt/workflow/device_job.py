"""The job that tests finished wheels on a GPU. It builds nothing, and gets no right to publish.

It hands the wheelhouse back under another name. ``gather`` takes a pass from there only if the
files equal those of the ``wheels`` job, so this runner cannot change what is published.
"""

from wheelyard._adopt.workflow import steps
from wheelyard._adopt.workflow.blueprint import Blueprint, Job
from wheelyard._adopt.workflow.expressions import expression, secret
from wheelyard._adopt.workflow.steps import Step, action
from wheelyard._core.errors import UsageError

# `plan` names the targets that have a device test in this kind of run.
_RUNNER_IF_TESTED = expression(
    "contains(fromJSON(needs.plan.outputs.device), matrix.name) && matrix.runner || matrix.builder"
)
# Steps of `gather`.
REQUIRE_PASS = {
    "name": "Fail, since a test on a GPU did not pass",
    "if": "needs.device.result != 'success'",
    "run": "exit 1",
}
SAY_UNTESTED = {
    "name": "Say that no GPU was used",
    "run": "echo '::notice::This pull request was not tested on a GPU. A release will be.'",
}


def body(blueprint: Blueprint, flags: str, env: dict[str, str]) -> Job:
    """Return the job without its head and its matrix."""
    # With `pattern`, a target that this kind of run leaves out is no error.
    pattern = "wheelhouse-${{ matrix.name }}"
    own = [
        steps.ALLOW_SANDBOX,
        *blueprint.set_up("device"),
        action(
            "download-artifact", pattern=pattern, path=blueprint.wheelhouse, merge_multiple=True
        ),
        *blueprint.stages("device", flags, env),
        *blueprint.after("device"),
        blueprint.hand_over("wheelhouse-device-${{ matrix.name }}", blueprint.wheelhouse),
    ]
    _refuse_the_token_for_releases(blueprint, own)
    # A run with no test to do must not wait for a GPU. Skipping the job would skip the publishing.
    return {"runs-on": _RUNNER_IF_TESTED, "steps": own}


def _refuse_the_token_for_releases(blueprint: Blueprint, own: list[Step]) -> None:
    """Refuse that secret as ``git-token`` or in a project's step, both of which the job gets."""
    name = blueprint.table.github_token
    if name and any(secret(name) in step.get("env", {}).values() for step in own):
        raise UsageError(
            f"The device job would get the secret {name}, which can publish.",
            "keep workflow.github-token for releases. Give git-token, and that job's own steps, a"
            " secret that can only read.",
        )
