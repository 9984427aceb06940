"""Finds the builds in other machines' wheelhouses, and copies them into this one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._core import console
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._pipeline import origin, table
from wheelyard._pipeline.gate import Gate
from wheelyard._pipeline.run import Run
from wheelyard._release.wheelhouse import Artifact, TargetBuild, Wheelhouse


@dataclass
class Incoming:
    """A build, the wheelhouse that has its files, and each machine's records of those files."""

    home: Wheelhouse
    build: TargetBuild
    records: list[Artifact]


def find(wheelhouse: Wheelhouse, folders: Sequence[Path]) -> list[Incoming]:
    """Find the builds of every wheelhouse at or below these folders."""
    found: dict[str, Incoming] = {}
    for folder in folders:
        others = [Wheelhouse(records.parent) for records in sorted(folder.rglob(".wheelyard"))]
        if not others:
            fix = "copy each machine's whole wheelhouse/, with its hidden files."
            raise UsageError(f"{folder} holds no wheelhouse with its records.", fix)
        for other in others:
            if other.folder.samefile(wheelhouse.folder):
                continue
            for build in other.intact_builds():
                # A machine with a GPU hands back the build that it was given, with one more pass.
                first = found.setdefault(build.name, Incoming(other, build, []))
                if first.build.without_verdicts() != build.without_verdicts():
                    raise WheelyardError(f"Two folders hold differing builds of {build.name}.")
                first.build = build.with_verdicts_of(first.build)
                first.records += build.files
    return list(found.values())


def take(run: Run, incoming: Sequence[Incoming]) -> None:
    """Copy the builds in, each in the place of its target's last one."""
    # Before the copy, so that a stale build never takes the place of a current one.
    origin.refuse_stale(run, [each.build for each in incoming])
    for each in incoming:
        _refuse_another_kind(run, each)
    replaced = [each.build.name for each in incoming]
    for each in incoming:
        replaced.remove(each.build.name)
        last = run.wheelhouse.find(each.build.name)
        folders = {file.file: each.home.path(file).parent for file in each.build.files}
        build = run.wheelhouse.add(each.build, folders, outdated=replaced)
        _keep_current_passes(run, build, [*each.records, *(last.files if last else ())])
        console.detail(f"took {build.name} from {each.home.folder}")


def _refuse_another_kind(run: Run, incoming: Incoming) -> None:
    """A nightly of this commit and a promoted build are not stale, but are other releases."""
    theirs = incoming.build
    ours = run.wheelhouse.find(theirs.name)
    if ours is None or run.wheelhouse.damage(ours) or any(origin.differences(run, ours)):
        return
    if ours.origin.promoted and not theirs.origin.promoted and theirs.run in ("dev", "tag"):
        return  # The promoted files have no checkout that could show them to be the older.
    if _kind_of(run, ours) != _kind_of(run, theirs):
        raise UsageError(
            f"wheelhouse/ holds {_kind_of(run, ours)} for {ours.name}, and {incoming.home.folder}"
            f" holds {_kind_of(run, theirs)}.",
            "gather from a folder with the same build. To take that one instead, delete wheelhouse/"
            " first.",
        )


def _kind_of(run: Run, build: TargetBuild) -> str:
    if build.origin.promoted:
        return f"the promoted {build.version}"
    kind = origin.kind_now(run, build)
    if kind == "trial":
        name = origin.flags_of(build, run.project_config).name
        return " ".join(filter(None, ["the trial", name, build.version]))
    return f"a {kind} build"


def _keep_current_passes(run: Run, build: TargetBuild, records: Sequence[Artifact]) -> None:
    """A pass for other settings must not take the place of one for these."""
    target = origin.target_of(run, build)
    for row in table.in_phases(*table.GATES):
        gate = row.load()
        assert isinstance(gate, Gate)
        build = gate.with_current_passes(run, target, build, records)
    run.wheelhouse.save(build)
