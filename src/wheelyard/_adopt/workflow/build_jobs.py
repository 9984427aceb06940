"""The jobs that build and test: ``plan``, ``llvm``, ``wheels``, ``device`` and ``gather``."""

import json
from collections.abc import Sequence

from wheelyard._adopt.workflow import device_job, llvm_job, steps, tidy
from wheelyard._adopt.workflow.blueprint import LINUX, Blueprint, Job
from wheelyard._adopt.workflow.cells import Cell, is_hosted, launchers_of
from wheelyard._adopt.workflow.expressions import expression, flag, string
from wheelyard._adopt.workflow.llvm_job import NIGHTLY_FLAG, TARGET_FLAGS
from wheelyard._adopt.workflow.steps import Step, action, only_if
from wheelyard._adopt.workflow.triggers import IS_FROM_A_FORK, IS_PULL_REQUEST
from wheelyard._config.tables.publish import kind_of
from wheelyard._config.tables.workflow import PullRequest

_IS_NEEDED = "needs.plan.outputs.needed == 'true'"
_READABLE_WITHOUT_SECRETS = ("pypi", "testpypi", "github", "github-pages")
# A run by hand writes the cache of the branch that it was started on, whichever ref it builds.
_RESOLVE = """\
echo "commit=$(git rev-parse HEAD)" >> "$GITHUB_OUTPUT"
merged=$(git for-each-ref --contains HEAD "refs/remotes/origin/$BRANCH" refs/tags)
if [ -z "$REF" ] || [ -n "$merged" ]; then echo trusted=true >> "$GITHUB_OUTPUT"; fi
"""
# actions/checkout takes a short hash for a name. A branch or tag of that name does come first.
_EXPAND_HASH = """\
if [[ $REF =~ ^[0-9a-fA-F]{4,39}$ ]] && ! git show-ref --quiet "$REF"; then
  commit=$(git rev-parse --verify "$REF^{commit}")
  echo "commit=$commit" >> "$GITHUB_OUTPUT"
fi
"""


def jobs(blueprint: Blueprint) -> dict[str, Job]:
    cells = blueprint.cells
    plan = _plan(blueprint)
    found = {"plan": plan}
    llvm_cells = cells.llvm(cells.names)
    wheel_cells = cells.wheels(cells.names)
    if _has_cheaper_pull_requests(blueprint):
        names = cells.for_pull_requests()
        wheels = _choose(blueprint, plan, "wheels", wheel_cells, cells.wheels(names))
        # A matrix cannot be empty, and skipping the job would skip those after it.
        llvm = _choose(blueprint, plan, "llvm", llvm_cells, cells.llvm(names) or llvm_cells[:1])
    else:
        wheels = blueprint.over(wheel_cells)
        llvm = blueprint.over(llvm_cells) if llvm_cells else {}
    if llvm:
        head = blueprint.job("llvm ${{ matrix.name }}", ["plan"], _IS_NEEDED) | llvm
        found["llvm"] = head | llvm_job.for_this_run(blueprint)
    head = blueprint.job("wheels ${{ matrix.name }}", list(found), _IS_NEEDED) | wheels
    found["wheels"] = head | _wheels(blueprint, has_llvm=bool(llvm))
    device = _device(blueprint, plan)
    found["gather"] = _gather(blueprint, has_device=bool(device))
    if "pull-request" in blueprint.table.build_on:
        for name, job in found.items():
            cells_of_job = {"llvm": llvm_cells, "wheels": wheel_cells}.get(name)
            job |= _runner_that_spares_own(blueprint, cells_of_job)
    if device:
        found["device"] = device
        found["gather"] = found.pop("gather")  # The file lists jobs in the order that they run.
    return found | llvm_job.for_other_runs(blueprint)


def _runner_that_spares_own(blueprint: Blueprint, cells: Sequence[Cell] | None) -> Job:
    """Send a fork's pull request to GitHub's runner. A job with no matrix has no ``cells``."""
    if cells is None and not is_hosted(blueprint.table.runner):
        hosted = string(LINUX.runner)
        own = f"fromJSON({string(json.dumps(blueprint.table.runner))})"
    elif cells and any("hosted" in cell for cell in cells):
        hosted = "matrix.hosted"
        own = "matrix.runner"
    else:
        return {}
    return {"runs-on": expression(f"{IS_FROM_A_FORK} && {hosted} || {own}")}


def _has_cheaper_pull_requests(blueprint: Blueprint) -> bool:
    return blueprint.table.pull_request != PullRequest()


def _choose(
    blueprint: Blueprint, plan: Job, job: str, whole: Sequence[Cell], cheaper: Sequence[Cell]
) -> Job:
    """Have ``plan`` hand a job its matrix, since GitHub cannot skip cells by a condition."""
    if not whole:
        return {}
    variable = job.upper()
    plan["env"][f"{variable}_ALL"] = json.dumps(whole)
    plan["env"][f"{variable}_FEW"] = json.dumps(cheaper)
    choice = f"{IS_PULL_REQUEST} && env.{variable}_FEW || env.{variable}_ALL"
    plan["outputs"][job] = expression(choice)
    return blueprint.over(whole, f"needs.plan.outputs.{job}")


def _plan(blueprint: Blueprint) -> Job:
    ref = expression("inputs.ref")
    whole_history = action("checkout", fetch_depth=0, persist_credentials=False)
    expand = {"id": "hash", "name": "Expand a short hash", "env": {"REF": ref}, "run": _EXPAND_HASH}
    own = [only_if("inputs.ref", step) for step in (whole_history, expand)]
    own += blueprint.set_up("plan", ref=expression("steps.hash.outputs.commit || inputs.ref"))
    if launchers := launchers_of(blueprint.all_targets):
        own.append(steps.install_launchers(" ".join(launchers)))
    resolve = {
        "id": "ref",
        "name": "Fix the commit for the other jobs",
        "env": {"REF": ref, "BRANCH": blueprint.config.base.publish.branch},
        "run": _RESOLVE,
    }
    return blueprint.job("plan", []) | {
        # This runner builds nothing, so it needs no container engine.
        "env": {"WHEELYARD_CONTAINER": "never"},
        "outputs": {
            "commit": expression("steps.ref.outputs.commit"),
            "trusted": expression("steps.ref.outputs.trusted"),
            "needed": expression("steps.plan.outputs.needed"),
        },
        "steps": [*own, resolve, _plan_step(blueprint), *blueprint.after("plan")],
    }


def _plan_step(blueprint: Blueprint) -> Step:
    """Return the step that stops a needless run: a repeated nightly, or a promoted tag.

    A tag's plan asks GitHub whatever `publish.to` says, since `publish github` makes tags too.
    """
    env = blueprint.git_token | llvm_job.NO_SHARED_CACHE
    flags = NIGHTLY_FLAG
    destination = _last_nightly_destination(blueprint)
    if kind_of(destination) in _READABLE_WITHOUT_SECRETS:
        flags = f"${{NIGHTLY:+{destination} --nightly}}"
        if blueprint.config.base.publish.uses_github(destination):
            env |= blueprint.github_read_token
    if blueprint.triggers.on_release:
        flags += " ${TAGGED:+github}"
        env |= {"TAGGED": flag(blueprint.triggers.on_release), **blueprint.github_read_token}
    return {"id": "plan", **blueprint.command("plan", f'{flags} --outputs "$GITHUB_OUTPUT"', env)}


def _last_nightly_destination(blueprint: Blueprint) -> str:
    """Return the destination that every target lists last, or nothing if they differ."""
    last = set()
    for target in blueprint.targets["nightly"]:
        destinations = target.settings.publish.nightly_to
        last.add(destinations[-1] if destinations else "")
    return last.pop() if len(last) == 1 else ""


def _wheels(blueprint: Blueprint, *, has_llvm: bool) -> Job:
    prefix = "wheels/${{ matrix.name }}/"
    folders = [f"{steps.CACHE}/ccache", f"{steps.CACHE}/store/mlir-python"]
    cache = steps.Cache("ccache", folders, prefix + steps.ATTEMPT, prefix)
    own = [
        steps.ALLOW_SANDBOX,
        *blueprint.set_up("wheels"),
        cache.restore(),
    ]
    env = blueprint.git_token
    if has_llvm:
        own += llvm_job.download()
        env |= llvm_job.FROM_FOLDER
    pythons, pythons_env = _fewer_pythons(blueprint)
    flags = f"{TARGET_FLAGS} {NIGHTLY_FLAG} ${{CONTAINER:+--container}}{pythons}"
    stages = blueprint.stages(
        "wheels", f"{flags} --require-cached --annotations", env | pythons_env
    )
    own += [
        *llvm_job.with_time_to_save(blueprint, stages),
        *blueprint.after("wheels"),
        # After a timeout too, so that the next run gets further.
        cache.save(f"always() && {llvm_job.on_default_branch(blueprint)}"),
        blueprint.hand_over("wheelhouse-${{ matrix.name }}", blueprint.wheelhouse),
    ]
    return {"timeout-minutes": blueprint.table.timeout_minutes, "steps": own}


def _fewer_pythons(blueprint: Blueprint) -> tuple[str, dict[str, str]]:
    """Return the flags that choose a pull request's Pythons, and the variable that they read."""
    pythons = blueprint.table.pull_request.pythons
    if not pythons:
        return "", {}
    choice = " ".join(f"--python {python}" for python in pythons)
    return f" ${{FEWER_PYTHONS:+{choice}}}", {"FEWER_PYTHONS": flag(IS_PULL_REQUEST)}


def _device(blueprint: Blueprint, plan: Job) -> Job:
    """Return the job that tests on a GPU, or nothing for a project with no such test."""
    cells = blueprint.cells
    whole = cells.device(cells.names)
    if not whole:
        return {}
    cheaper = _device_cells_of_pull_requests(blueprint)
    if _has_cheaper_pull_requests(blueprint) and cheaper:
        matrix = _choose(blueprint, plan, "devices", whole, cheaper)
    else:
        matrix = blueprint.over(whole)
    plan["outputs"]["device"] = expression("steps.plan.outputs.device")
    condition = f"{_IS_NEEDED} && !({_has_no_device_job(blueprint)})"
    head = blueprint.job("device ${{ matrix.name }}", ["plan", "wheels"], condition) | matrix
    pythons, env = _fewer_pythons(blueprint)
    return head | device_job.body(blueprint, f"{TARGET_FLAGS} {NIGHTLY_FLAG}{pythons}", env)


def _device_cells_of_pull_requests(blueprint: Blueprint) -> list[Cell]:
    return blueprint.cells.device(blueprint.cells.for_pull_requests())


def _has_no_device_job(blueprint: Blueprint) -> str:
    """Return the condition for a run that skips that job. No such run publishes."""
    return IS_FROM_A_FORK if _device_cells_of_pull_requests(blueprint) else IS_PULL_REQUEST


def _gather(blueprint: Blueprint, *, has_device: bool) -> Job:
    """This is the one job to require. It runs after a failure too, since a skipped job passes."""
    fail = {
        "name": "Fail, since a build did not pass",
        "if": "needs.wheels.result != 'success'",
        "run": "exit 1",
    }
    own = [
        *blueprint.set_up("gather"),
        action("download-artifact", pattern="wheelhouse-*", path="${{ runner.temp }}/gathered"),
        *blueprint.stages("gather", '--from "$RUNNER_TEMP/gathered"', {}),
        *blueprint.after("gather"),
        blueprint.keep_release(),
        *tidy.empty(_wheelhouses(blueprint)),
    ]
    if _has_cheaper_pull_requests(blueprint):
        # Part of the matrix is no release, so there is nothing to check it against.
        own = [only_if("github.event_name != 'pull_request'", step) for step in own]
    needs = ["plan", "wheels"]
    if has_device:
        needs.append("device")
        untested = _has_no_device_job(blueprint)
        # With no pass on a GPU there is no release either. The builds' own gates decide then.
        own = [only_if(f"!({untested})", step) for step in (device_job.REQUIRE_PASS, *own)]
        own.insert(0, only_if(untested, device_job.SAY_UNTESTED))
    llvm = [f"llvm-{cell['name']}" for cell in blueprint.cells.llvm(blueprint.cells.names)]
    own = [fail, tidy.write_note(), *own, *tidy.empty(llvm)]
    condition = expression("!cancelled() && needs.plan.outputs.needed != 'false'")
    return blueprint.job("gather", needs, condition) | {"steps": own}


def _wheelhouses(blueprint: Blueprint) -> list[str]:
    """Return the names of the artifacts that ``gather`` reads."""
    names = blueprint.cells.names
    tested = [f"device-{cell['name']}" for cell in blueprint.cells.device(names)]
    return [f"wheelhouse-{name}" for name in [*names, *tested]]
