"""Writes a GitHub Actions workflow that only calls the Nox sessions."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import yaml

from wheelyard._build import submodules
from wheelyard._ci import steps
from wheelyard._ci.steps import Step, action, nox
from wheelyard._config import load, matrix
from wheelyard._config.load import Config
from wheelyard._config.matrix import Target
from wheelyard._config.model import RUNS
from wheelyard._init import origin
from wheelyard._toolchain import inventory
from wheelyard._util import console, files, platforms
from wheelyard._util.context import Context
from wheelyard._util.errors import UsageError, WheelyardError

FILE = ".github/workflows/wheelyard.yml"
_FIRST_LINE = "# Made from pyproject.toml by `invoke workflow`. Do not edit.\n"
_LINUX = platforms.named("linux-x86_64")
_TAG = "github.event_name == 'push' && github.ref_type == 'tag'"
_NIGHTLY = "(github.event_name == 'schedule' || inputs.nightly)"
_WRITES_CACHE = "github.event_name == 'push' && github.ref_type == 'branch'"
_RUN = "${NIGHTLY:+--nightly}"
_TARGET = f'--arch "$ARCH" ${{VARIANT:+--variant "$VARIANT"}} {_RUN}'
_CONTAINER = "${CONTAINER:+--container}"
_READ = {"contents": "read"}
_NEEDED = "needs.plan.outputs.needed == 'true'"
_MAKE_FOLDER = {"name": "Make the folder for LLVM", "run": "mkdir -p ~/llvm"}
Job = dict[str, Any]


class _Plain(yaml.SafeDumper):
    """Spells a repeated step out, with no anchor."""

    def ignore_aliases(self, data: object) -> bool:
        return True


def run(context: Context, config: Config, stages: Sequence[object] = (), *, check: bool) -> None:
    """Write the workflow. With ``check``, fail if the one that is there differs."""
    targets = [one for run in RUNS for one in matrix.whole(config.during(run), [_LINUX])]
    pin = origin.in_noxfile(config.root) or origin.requirement(context)
    document = _workflow(config, targets, pin)
    text = _FIRST_LINE + yaml.dump(document, Dumper=_Plain, sort_keys=False, width=1000)
    file = config.root / FILE
    present = load.read_text(file) if file.exists() else None
    if check:
        if present != text:
            raise WheelyardError(f"{FILE} is stale.", "run `invoke workflow`, and commit it.")
        console.result(f"{FILE} is up to date")
        return
    if present and not present.startswith(_FIRST_LINE):
        raise UsageError(f"{FILE} was not made by wheelyard.", "rename it, then run this again.")
    load.write_text(file, text)
    console.result(f"wrote {FILE}")
    if "file://" in pin:
        console.warn(f"GitHub's runners cannot install {pin}. Name a URL in noxfile.py's header.")
    inventory.report_missing(
        config.root, (r for t in targets for r in inventory.specs_of(t, t.platform))
    )


def _workflow(config: Config, targets: Sequence[Target], pin: str) -> dict[str, Any]:
    base = config.base
    tags = [f"{base.tag_prefix}{start}[0-9]*" for start in ("v", "")]
    inputs = {
        "ref": {"description": "The branch, tag or commit to build", "type": "string"},
        "nightly": {"description": "Make it a nightly", "type": "boolean", "default": False},
    }
    cells = _cells(targets)
    jobs = {"plan": _plan(config)}
    if owners := [cell for cell in cells if cell["llvm"] == cell["name"]]:
        jobs["llvm"] = _llvm(config, owners, _through_the_teams_cache(targets))
    jobs["wheels"] = _wheels(config, cells, list(jobs))
    jobs |= {"gather": _gather(), **_shipping(config, cells)}
    return {
        "name": "wheelyard",
        "on": {
            "pull_request": {},
            "merge_group": {},
            "push": {"branches": [base.publish.branch], "tags": tags},
            "schedule": [{"cron": "17 3 * * *"}],
            "workflow_dispatch": {"inputs": inputs},
        },
        "permissions": {},
        "concurrency": {
            "group": "${{ github.workflow }}-${{ github.event_name }}-${{ github.ref }}",
            "cancel-in-progress": "${{ github.event_name == 'pull_request' }}",
        },
        "defaults": {"run": {"shell": "bash"}},
        "env": {
            "PIN": pin,
            "NIGHTLY": f"${{{{ {_NIGHTLY} && 'yes' || '' }}}}",
            "NOX_SCRIPT_MODE": "none",
            "WHEELYARD_CACHE": steps.CACHE,
            "WHEELYARD_CONTAINER": "required",
        },
        "jobs": jobs,
    }


def _cells(targets: Sequence[Target]) -> list[dict[str, str]]:
    """Describe each target. ``llvm`` names the first one whose LLVM is the same in every run."""
    recipes: dict[str, list[object]] = {}
    for one in targets:
        if llvm := one.settings.llvm:
            tools = one.settings.glibc, one.settings.macos, one.settings.compiler
            recipe = [one.platform.name, dataclasses.asdict(llvm), tools]
            recipes.setdefault(one.name, []).append(recipe)
    first: dict[str, str] = {}
    owners = {
        name: first.setdefault(files.digest(recipe), name) for name, recipe in recipes.items()
    }
    cells = {
        one.name: {
            "name": one.name,
            "runner": one.platform.runner,
            "arch": one.platform.arch,
            "variant": one.variant,
            "llvm": owners.get(one.name, ""),
            # A launcher is a program of the machine, which the container lacks.
            "container": "" if one.settings.llvm and one.settings.llvm.launcher else "yes",
        }
        for one in targets
    }
    return list(cells.values())


def _job(name: str, needs: Sequence[str], own: Sequence[Step], **more: object) -> Job:
    job: Job = {"name": name, "needs": list(needs), "runs-on": _LINUX.runner, "permissions": _READ}
    job |= {key.removesuffix("_"): value for key, value in more.items()}
    return {key: value for key, value in job.items() if value} | {"steps": list(own)}


def _over(cells: Sequence[dict[str, str]]) -> dict[str, object]:
    names = ("arch", "variant", "container")
    return {
        "runs-on": "${{ matrix.runner }}",
        "strategy": {"fail-fast": False, "matrix": {"include": list(cells)}},
        "env": {name.upper(): f"${{{{ matrix.{name} }}}}" for name in names if name in cells[0]},
    }


def _plan(config: Config) -> Job:
    """A nightly that its last place already has stops here."""
    place = "".join(config.during("nightly").settings(_LINUX.name).publish.nightly_to[-1:])
    arguments = f'${{PLACE:+"$PLACE"}} {_RUN} --outputs "$GITHUB_OUTPUT"'
    token = {"GITHUB_TOKEN": "${{ github.token }}"} if place == "github" else {}
    step = {
        "id": "plan",
        **nox("plan", arguments, PLACE=place if "/" not in place else "", **token),
    }
    outputs = {"needed": "${{ steps.plan.outputs.needed }}"}
    return _job("plan", [], [*steps.set_up(_submodules(config)), step], outputs=outputs)


def _through_the_teams_cache(targets: Sequence[Target]) -> list[Step]:
    """Take LLVM from a shared cache on a server. No runner could reach one in a folder."""
    places = [one.settings.llvm.shared_cache or "" for one in targets if one.settings.llvm]
    if not all(place.startswith(("http://", "https://")) for place in places):
        return []
    step = nox(
        "build_llvm",
        f"{_TARGET} {_CONTAINER} ${{PUSH:+--push}}",
        PUSH=f"${{{{ {_WRITES_CACHE} && 'yes' || '' }}}}",
        WHEELYARD_SHARED_CACHE_TOKEN="${{ secrets.WHEELYARD_SHARED_CACHE_TOKEN }}",
    )
    return [step | {"name": "build_llvm, through the shared cache"}]


def _llvm(config: Config, cells: Sequence[dict[str, str]], first: Sequence[Step]) -> Job:
    """A pull request cannot write the cache, so LLVM reaches the wheels as an artifact."""
    key = "${{ steps.plan.outputs.llvm }}"
    ccache = "llvm-ccache-${{ matrix.name }}-"
    restores, saves = zip(
        steps.cached("store", ["store/llvm"], f"llvm-{key}", "", _WRITES_CACHE),
        steps.cached("ccache", ["ccache"], ccache + key, ccache, _WRITES_CACHE),
        strict=True,
    )
    own = [
        steps.FREE_DISK,
        *steps.set_up(_submodules(config)),
        {"id": "plan", **nox("plan", f'{_TARGET} --outputs "$GITHUB_OUTPUT"')},
        *restores,
        *first,
        _MAKE_FOLDER,
        nox("build_llvm", f"{_TARGET} {_CONTAINER} --push", WHEELYARD_SHARED_CACHE="~/llvm"),
        *saves,
        steps.upload("llvm-${{ matrix.name }}", "~/llvm"),
    ]
    return _job("llvm ${{ matrix.name }}", ["plan"], own, if_=_NEEDED, **_over(cells))


def _wheels(config: Config, cells: Sequence[dict[str, str]], needs: Sequence[str]) -> Job:
    key = "wheels-${{ matrix.name }}-"
    restore, save = steps.cached(
        "ccache", ["ccache", "store/mlir-python"], key + "${{ github.sha }}", key, _WRITES_CACHE
    )
    flags = f"{_TARGET} {_CONTAINER} --require-cached --annotations"
    fetch = action(
        "download-artifact", pattern="llvm-${{ matrix.llvm }}", path="~/llvm", merge_multiple=True
    )
    own = [
        steps.ALLOW_SANDBOX,
        *steps.set_up(_submodules(config)),
        restore,
        *([fetch, _MAKE_FOLDER] if "llvm" in needs else ()),
        nox("wheels check_size audit smoke", flags, WHEELYARD_SHARED_CACHE="~/llvm"),
        save,
        steps.upload("wheelhouse-${{ matrix.name }}", "wheelhouse"),
    ]
    return _job("wheels ${{ matrix.name }}", needs, own, if_=_NEEDED, **_over(cells))


def _gather() -> Job:
    """This is the one job to require. It runs after a failure too, since a skipped job passes."""
    own = [
        *steps.set_up(),
        action("download-artifact", pattern="wheelhouse-*", path="~/gathered"),
        nox("gather", "--from ~/gathered"),
        steps.upload("release", "wheelhouse"),
    ]
    condition = "${{ !cancelled() && needs.plan.outputs.needed != 'false' }}"
    return _job("gather", ["plan", "wheels"], own, if_=condition)


def _shipping(config: Config, cells: Sequence[dict[str, str]]) -> dict[str, Job]:
    places: dict[str, list[str]] = {}
    for run, when in (("tag", _TAG), ("nightly", _NIGHTLY)):
        publish = config.during(run).settings(_LINUX.name).publish
        for place in publish.to if run == "tag" else publish.nightly_to:
            places.setdefault(place, []).append(when)
    if not places:
        return {}
    fetch = action("download-artifact", name="release", path="wheelhouse")
    subjects = "\n".join(
        f"wheelhouse/{one}" for one in ("*.whl", "*.tar.gz", ".tools/*.tar.gz", ".tools/*.zip")
    )
    ever = " || ".join(dict.fromkeys(when for whens in places.values() for when in whens))
    signing = {"id-token": "write", "attestations": "write"}
    jobs = {
        "provenance": _job(
            "provenance",
            ["gather"],
            [fetch, action("attest", subject_path=subjects)],
            if_=ever,
            permissions=signing,
        )
    }
    machines = {cell["runner"]: {k: cell[k] for k in ("runner", "arch")} for cell in cells}
    for number, (place, whens) in enumerate(places.items(), 1):
        name, env, rights = place, {"PLACE": place}, {**_READ, "id-token": "write"}
        if place == "github":
            env, rights = env | {"GITHUB_TOKEN": "${{ github.token }}"}, {"contents": "write"}
        elif "/" in place:
            name, rights = f"index-{number}", _READ
            env |= {
                one: f"${{{{ secrets.{one} }}}}" for one in ("TWINE_USERNAME", "TWINE_PASSWORD")
            }
        own = [*steps.set_up(), fetch, nox("publish", '"$PLACE"', **env)]
        jobs[f"publish-{name}"] = _job(
            f"publish {name}",
            ["provenance"],
            own,
            if_=" || ".join(whens),
            permissions=rights,
            environment=name,
        )
        own = [
            steps.ALLOW_SANDBOX,
            *steps.set_up(),
            fetch,
            nox("verify", '"$PLACE" --arch "$ARCH"', **env),
        ]
        more = _over(list(machines.values())) | ({"environment": name} if "/" in place else {})
        jobs[f"verify-{name}"] = _job(
            f"verify {name} ${{{{ matrix.runner }}}}", [f"publish-{name}"], own, **more
        )
    return jobs


def _submodules(config: Config) -> list[str]:
    left_out = [config.project / name for name in config.base.leave_out]
    listed = submodules.listed(config.root)
    return [name for name in listed if not any(map((config.root / name).is_relative_to, left_out))]
