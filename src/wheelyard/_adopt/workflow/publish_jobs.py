"""The jobs that attest, publish and verify. Each destination has its own, with its own rights."""

import posixpath
from collections.abc import Sequence

from wheelyard._adopt.workflow import steps
from wheelyard._adopt.workflow.blueprint import Blueprint, Job
from wheelyard._adopt.workflow.cells import Cell, is_hosted
from wheelyard._adopt.workflow.expressions import any_of, expression
from wheelyard._adopt.workflow.steps import Step, action, only_if
from wheelyard._adopt.workflow.triggers import Route
from wheelyard._config.tables.publish import kind_of
from wheelyard._core.errors import UsageError

_ATTESTED = ("*.whl", "*.tar.gz", ".tools/*.tar.gz", ".tools/*.zip")
_TRUSTED_PUBLISHING = ("pypi", "testpypi")
_SECRETS = {
    "url": ("TWINE_USERNAME", "TWINE_PASSWORD"),
    "s3": ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"),
}
# GitHub has an environment named github-pages, and lets only one branch use it.
_ENVIRONMENTS = {"github-pages": "pages-index"}
# GitHub attests the commit that a run was started on, and a run by hand may build another.
_BUILDS_OWN_COMMIT = "!inputs.ref || needs.plan.outputs.commit == github.sha"


def jobs(blueprint: Blueprint) -> dict[str, Job]:
    routes = blueprint.triggers.routes
    found = {}
    if routes and blueprint.table.provenance is not False:
        found["provenance"] = _provenance(blueprint, routes)
    needs = ["plan", "provenance" if "provenance" in found else "gather"]
    for route in routes:
        _refuse_what_is_thrown_away(blueprint, route.destination)
        found[f"publish-{route.label}"] = _publish(blueprint, route, needs)
        is_folder = kind_of(route.destination) == "folder"
        cells_of = blueprint.cells.verify_folder if is_folder else blueprint.cells.verify
        if cells := cells_of(route.targets):
            found[f"verify-{route.label}"] = _verify(blueprint, route, cells)
    return found


def _refuse_what_is_thrown_away(blueprint: Blueprint, destination: str) -> None:
    """Refuse a destination that ends with its job, which would pass and publish nothing."""
    if destination == "local":
        raise UsageError(
            "The workflow cannot publish to local, which is gone when its job ends.",
            "name another destination, such as testpypi.",
        )
    if kind_of(destination) != "folder":
        return
    if is_hosted(blueprint.table.runner):
        raise UsageError(
            f"{destination} is gone when a job on GitHub's own runner ends.",
            "set tool.wheelyard.workflow.runner to a machine of yours that keeps it, or publish to"
            " github-pages or a bucket.",
        )
    path = posixpath.normpath(destination.removeprefix("folder:"))
    if not path.startswith(("/", "~", "../")):
        raise UsageError(
            f"{destination} is in the job's checkout, which the next job cleans.",
            "name the folder by its absolute path on the runner.",
        )


def _download(blueprint: Blueprint) -> Step:
    return action("download-artifact", name="release", path=blueprint.wheelhouse)


def _provenance(blueprint: Blueprint, routes: list[Route]) -> Job:
    subjects = "\n".join(f"{blueprint.wheelhouse}/{pattern}" for pattern in _ATTESTED)
    own = [_download(blueprint), action("attest", subject_path=subjects)]
    # Skipping the job would skip the publishing that follows it.
    own = [only_if(_BUILDS_OWN_COMMIT, step) for step in own]
    if blueprint.table.provenance is None:
        own = [only_if(f"!({steps.IS_PRIVATE})", step) for step in own]
    publishes = any_of(condition for route in routes for condition in route.conditions)
    return blueprint.job("provenance", ["plan", "gather"], publishes) | {
        "permissions": {"id-token": "write", "attestations": "write"},
        "steps": own,
    }


def _publish(blueprint: Blueprint, route: Route, needs: list[str]) -> Job:
    job = blueprint.job(f"publish {route.label}", needs, any_of(route.conditions))
    if route.destination in _TRUSTED_PUBLISHING or _may_assume_role(blueprint, route, "publish"):
        job["permissions"]["id-token"] = "write"
    if _uses_github(route) and not blueprint.table.github_token:
        job["permissions"]["contents"] = "write"
        if route.destination == "github-pages":
            job["permissions"]["pages"] = "write"
    job["environment"] = environment_of(route)
    job["steps"] = [
        # A larger runner of GitHub's has a label of the owner's choice, so only the job can tell.
        *([steps.REFUSE_HOSTED] if kind_of(route.destination) == "folder" else []),
        *blueprint.set_up("publish"),
        _download(blueprint),
        *blueprint.stages("publish", '"$DESTINATION"', _env(route, blueprint.github_token)),
        *blueprint.after("publish"),
    ]
    return job


def _verify(blueprint: Blueprint, route: Route, cells: Sequence[Cell]) -> Job:
    name = f"verify {route.label} ${{{{ matrix.platform }}}}"
    job = blueprint.job(name, ["plan", f"publish-{route.label}"])
    job |= blueprint.over(cells)
    if kind_of(route.destination) in _SECRETS:
        job["environment"] = environment_of(route)
    if _may_assume_role(blueprint, route, "verify"):
        job["permissions"]["id-token"] = "write"
    env = _env(route, blueprint.github_read_token)
    job["steps"] = [
        steps.ALLOW_SANDBOX,
        *blueprint.set_up("verify"),
        _download(blueprint),
        *blueprint.stages("verify", '"$DESTINATION" --arch "$ARCH"', env),
        *blueprint.after("verify"),
    ]
    return job


def environment_of(route: Route) -> str:
    return _ENVIRONMENTS.get(route.label, route.label)


def _may_assume_role(blueprint: Blueprint, route: Route, job: str) -> bool:
    """Say whether an action runs first, which may trade the job's identity for a bucket's keys."""
    has_action = any(step.uses and job in step.jobs for step in blueprint.table.before)
    return kind_of(route.destination) == "s3" and has_action


def _uses_github(route: Route) -> bool:
    return any(target.settings.publish.uses_github(route.destination) for target in route.targets)


def _env(route: Route, github_token: dict[str, str]) -> dict[str, str]:
    env = {"DESTINATION": route.destination}
    for name in _SECRETS.get(kind_of(route.destination), ()):
        # A secret that is not set would blank what a `before` step has exported.
        env[name] = expression(f"secrets.{name} || env.{name}")
    if _uses_github(route):
        env |= github_token
    return env
