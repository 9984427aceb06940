"""The jobs that attest, publish and verify. Each destination has its own, with its own rights."""

from wheelyard._ci import steps
from wheelyard._ci.blueprint import Blueprint, Job
from wheelyard._ci.expressions import any_of, secret_variables
from wheelyard._ci.steps import action, only_if
from wheelyard._ci.triggers import Route
from wheelyard._config.tables.publish import kind_of

_DOWNLOAD = action("download-artifact", name="release", path="wheelhouse")
_ATTESTED = ("*.whl", "*.tar.gz", ".tools/*.tar.gz", ".tools/*.zip")
_TRUSTED_PUBLISHING = ("pypi", "testpypi")
_SECRETS = {
    "url": ("TWINE_USERNAME", "TWINE_PASSWORD"),
    "s3": ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"),
}
# GitHub has an environment named github-pages, and lets only one branch use it.
_ENVIRONMENTS = {"github-pages": "pages-index"}


def jobs(blueprint: Blueprint) -> dict[str, Job]:
    routes = blueprint.triggers.routes
    found = {}
    if routes and blueprint.table.provenance is not False:
        found["provenance"] = _provenance(blueprint, routes)
    needs = ["plan", "provenance" if "provenance" in found else "gather"]
    for route in routes:
        found[f"publish-{route.label}"] = _publish(blueprint, route, needs)
        found[f"verify-{route.label}"] = _verify(blueprint, route)
    return found


def _provenance(blueprint: Blueprint, routes: list[Route]) -> Job:
    subjects = "\n".join(f"wheelhouse/{pattern}" for pattern in _ATTESTED)
    own = [_DOWNLOAD, action("attest", subject_path=subjects)]
    if blueprint.table.provenance is None:
        # Skipping the job would skip the publishing that follows it.
        own = [only_if("github.event.repository.visibility == 'public'", step) for step in own]
    publishes = any_of(condition for route in routes for condition in route.conditions)
    return blueprint.job("provenance", ["gather"], publishes) | {
        "permissions": {"id-token": "write", "attestations": "write"},
        "steps": own,
    }


def _publish(blueprint: Blueprint, route: Route, needs: list[str]) -> Job:
    job = blueprint.job(f"publish {route.label}", needs, any_of(route.conditions))
    if route.destination in _TRUSTED_PUBLISHING:
        job["permissions"]["id-token"] = "write"
    if _uses_github(route) and not blueprint.table.github_token:
        job["permissions"]["contents"] = "write"
        if route.destination == "github-pages":
            job["permissions"]["pages"] = "write"
    job["environment"] = _environment(route)
    job["steps"] = [
        *blueprint.set_up("publish"),
        _DOWNLOAD,
        *blueprint.stages("publish", '"$DESTINATION"', _env(blueprint, route)),
        *blueprint.after("publish"),
    ]
    return job


def _verify(blueprint: Blueprint, route: Route) -> Job:
    name = f"verify {route.label} ${{{{ matrix.platform }}}}"
    job = blueprint.job(name, ["plan", f"publish-{route.label}"])
    job |= blueprint.over(blueprint.cells.verify(route.targets))
    if kind_of(route.destination) in _SECRETS:
        job["environment"] = _environment(route)
    job["steps"] = [
        steps.ALLOW_SANDBOX,
        # The smoke test's files may be in a submodule.
        *blueprint.set_up("verify", folders=blueprint.submodules),
        _DOWNLOAD,
        *blueprint.stages("verify", '"$DESTINATION" --arch "$ARCH"', _env(blueprint, route)),
        *blueprint.after("verify"),
    ]
    return job


def _environment(route: Route) -> str:
    return _ENVIRONMENTS.get(route.label, route.label)


def _uses_github(route: Route) -> bool:
    return any(target.settings.publish.uses_github(route.destination) for target in route.targets)


def _env(blueprint: Blueprint, route: Route) -> dict[str, str]:
    env = {"DESTINATION": route.destination}
    env |= secret_variables(_SECRETS.get(kind_of(route.destination), ()))
    if _uses_github(route):
        env |= blueprint.github_token
    return env
