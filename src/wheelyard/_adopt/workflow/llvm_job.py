"""The job that provides LLVM, and the caches that spare it most builds.

A finished LLVM travels as a shared cache in a folder: through the Actions cache to later runs,
and as an artifact to this run's ``wheels`` jobs.
"""

from collections.abc import Sequence

from wheelyard._adopt.workflow import steps
from wheelyard._adopt.workflow.blueprint import Blueprint, Job
from wheelyard._adopt.workflow.cells import launchers_of
from wheelyard._adopt.workflow.expressions import expression, flag, secret_variables
from wheelyard._adopt.workflow.steps import Cache, Step, action, only_if
from wheelyard._config.tables.workflow import RESERVED_MINUTES
from wheelyard._llvm import budget, cache_backends

TARGET_FLAGS = '--arch "$ARCH" ${VARIANT:+--variant "$VARIANT"}'
NIGHTLY_FLAG = "${NIGHTLY:+--nightly}"
# Unlike its home, a self-hosted runner empties this folder between jobs.
_FOLDER = "${{ runner.temp }}/llvm"
FROM_FOLDER = {"WHEELYARD_SHARED_CACHE": _FOLDER}
NO_SHARED_CACHE = {"WHEELYARD_SHARED_CACHE": ""}  # For `plan`, which has no token for it.
_MAKE_FOLDER = {"name": "Make the folder for LLVM", "run": 'mkdir -p "$RUNNER_TEMP/llvm"'}
_IS_TRUSTED = "needs.plan.outputs.trusted == 'true'"
_KEY = "${{ steps.plan.outputs.llvm }}"


def on_default_branch(blueprint: Blueprint) -> str:
    """Return the condition for writing a cache that all later runs read."""
    return f"{blueprint.triggers.is_default_branch} && {_IS_TRUSTED}"


def with_time_to_save(blueprint: Blueprint, stages: Sequence[Step]) -> list[Step]:
    """End these steps before the job's own limit, after which no cache could be saved."""
    minutes = blueprint.table.timeout_minutes - RESERVED_MINUTES // 2
    return [step | {"timeout-minutes": minutes} for step in stages]


def download() -> list[Step]:
    """Return the steps with which a ``wheels`` job takes its LLVM. A prebuilt has no artifact."""
    pattern = "llvm-${{ matrix.llvm }}"
    return [
        action("download-artifact", pattern=pattern, path=_FOLDER, merge_multiple=True),
        _MAKE_FOLDER,
    ]


def for_this_run(blueprint: Blueprint) -> Job:
    own = _steps(blueprint, NIGHTLY_FLAG)
    own.append(blueprint.hand_over("llvm-${{ matrix.name }}", _FOLDER))
    return {"timeout-minutes": blueprint.table.timeout_minutes, "steps": own}


def for_other_runs(blueprint: Blueprint) -> dict[str, Job]:
    """Return the job in which the default branch builds each LLVM that only other runs use.

    A tag or a pull request can read no cache but its own and the default branch's.
    """
    covered = blueprint.triggers.runs_on_default_branch()
    cells = blueprint.cells.llvm_only_for(blueprint.triggers.runs_on_other_refs(), covered)
    if not covered or not cells:
        return {}
    name = "llvm ${{ matrix.name }} for ${{ matrix.run }} runs"
    job = blueprint.job(name, ["plan"], on_default_branch(blueprint)) | blueprint.over(cells)
    job["timeout-minutes"] = blueprint.table.timeout_minutes
    job["steps"] = _steps(blueprint, '--run "$RUN"')
    return {"llvm-for-later": job}


def _steps(blueprint: Blueprint, run_flags: str) -> list[Step]:
    flags = f"{TARGET_FLAGS} {run_flags}"
    finished = Cache("llvm", [_FOLDER], f"llvm/{_KEY}")
    prefix = "llvm-ccache/${{ matrix.name }}/"
    ccache = Cache("ccache", [f"{steps.CACHE}/ccache"], f"{prefix}{_KEY}/{steps.ATTEMPT}", prefix)
    prefix = f"llvm-unfinished/{_KEY}/"
    unfinished = Cache(
        "unfinished", [f"{steps.CACHE}/builds/{_KEY}"], prefix + steps.ATTEMPT, prefix
    )

    own = [steps.FREE_DISK, *blueprint.set_up("llvm")]
    if launchers_of(blueprint.all_targets):
        own.append(steps.install_launchers(expression("matrix.launchers")))
    env = blueprint.git_token | NO_SHARED_CACHE
    plan = blueprint.command("plan", f'{flags} --outputs "$GITHUB_OUTPUT"', env)
    return [
        *own,
        {"id": "plan", **plan},
        finished.restore(),
        only_if(finished.is_miss, ccache.restore()),
        only_if(finished.is_miss, unfinished.restore()),
        _MAKE_FOLDER,
        *with_time_to_save(blueprint, _builds(blueprint, flags, finished)),
        # GitHub keeps what a tag or a pull request saves from every other ref.
        finished.save(_IS_TRUSTED),
        # The run that resumes a stopped build skips its finished files, so ccache would lack them.
        ccache.save(f"always() && {on_default_branch(blueprint)}"),
        unfinished.save(f"(failure() || cancelled()) && {_IS_TRUSTED}"),
        *blueprint.after("llvm"),
    ]


def _builds(blueprint: Blueprint, flags: str, finished: Cache) -> list[Step]:
    flags += " ${CONTAINER:+--container}"
    seconds = (blueprint.table.timeout_minutes - RESERVED_MINUTES) * 60
    env = blueprint.git_token | {budget.VARIABLE: str(seconds)}
    through_folder = blueprint.stages("llvm", f"{flags} --push", env | FROM_FOLDER)
    tables = (target.settings.llvm for target in blueprint.all_targets)
    locations = [llvm.shared_cache or "" for llvm in tables if llvm]
    # No runner could reach a shared cache that is a folder on the team's own machines.
    if not all("://" in location for location in locations):
        return through_folder
    env |= secret_variables([cache_backends.TOKEN])
    if any(location.startswith("github://") for location in locations):
        # Runners share addresses, and so GitHub's rate limit for requests without a token.
        env["GITHUB_TOKEN"] = expression("github.token")
    env["PUSH"] = flag(on_default_branch(blueprint))
    through_remote = blueprint.stages("llvm", f"{flags} ${{PUSH:+--push}}", env)
    # Whichever of the two caches has LLVM fills the other, by way of the runner's local cache.
    return [
        *(only_if(finished.is_hit, step) for step in through_folder),
        *(step | {"name": f"{step['name']}, with the team's cache"} for step in through_remote),
        *(only_if(finished.is_miss, step) for step in through_folder),
    ]
