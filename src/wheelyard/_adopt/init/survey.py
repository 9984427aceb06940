"""Reads a project, and drafts its table. Each part of the table has a reader of its own."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from wheelyard._adopt.init import (
    build,
    cmake_steps,
    cuda,
    last_release,
    llvm,
    prebuilt,
    publish,
    repair,
    smoke,
    steps,
    wheel_script,
)
from wheelyard._adopt.init.checkout import ScannedCheckout
from wheelyard._adopt.init.draft import Finding, TableDraft
from wheelyard._adopt.init.matrix import Matrix
from wheelyard._adopt.init.paths import Paths
from wheelyard._adopt.init.project import Project, choose_folder, package_folders
from wheelyard._adopt.init.release import ReleaseProcess, wheel_commands
from wheelyard._adopt.init.workflows import Workflows
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._source import sources, submodules


def survey(context: Context, package: str | None) -> TableDraft:
    """Draft the table for the project at the context's root."""
    submodule_folders = tuple(submodules.listed(context.root))
    checkout = ScannedCheckout(
        context.root, sources.listed(context, context.root, submodule_folders)
    )
    workflows = Workflows(checkout)
    draft = TableDraft(context.root)
    project = _project(checkout, workflows, package, draft)
    release = ReleaseProcess(project, workflows)
    last, why_not = last_release.find(context, project, workflows.uploads)
    matrix = Matrix(project, release, last)
    llvm_submodules = submodules.llvm_pins(context)
    recipes = [wheel_script.recipe_of(project, one).commands for one in release.builds]
    for command in itertools.chain(*recipes):
        project.add_script(command.script(checkout))

    # The first value for a key stays, so the facts come before what the readers work out.
    if last:
        draft.add(last_release.findings(project, last, matrix))
    draft.add(_unknowns(project, release, why_not))
    draft.add(project.import_name())
    draft.add(matrix.findings())
    draft.add(_submodules(project, submodule_folders, llvm_submodules))
    draft.add(llvm.findings(project, release, matrix, llvm_submodules))
    draft.add(cuda.findings(project, release, matrix))
    draft.add(repair.cuda_runtime(project, draft, release.main))
    paths = Paths(
        checkout,
        has_llvm="llvm" in draft.table(),
        has_cuda=bool(draft.get("cuda.version")),
        sidecar=draft.get("cuda.sidecar", ""),
        makes_folders=any(recipes),
    )
    draft.add(matrix.spread(functools.partial(build.settings, project, paths)))
    draft.add(prebuilt.oldest_macos(draft, matrix))
    if cmake_steps.is_needed(project) and not recipes[0]:
        draft.add(cmake_steps.findings(project, draft.get("import", "")))
    draft.add(matrix.spread(functools.partial(repair.settings, project, draft)))
    draft.add(matrix.spread(functools.partial(repair.image, project)))
    draft.add(smoke.findings(project, release, draft))
    draft.add(matrix.spread(functools.partial(smoke.environment, project)))
    draft.add(publish.findings(release))
    draft.add(publish.default_branch(context, release))
    draft.add(steps.findings(project, release, draft))
    return draft


def _unknowns(project: Project, release: ReleaseProcess, why_no_release: str) -> Iterator[Finding]:
    """Yield a doubt for a missing last release, a missing workflow, and a need for Rust."""
    if why_no_release:
        doubt = f"there is no last release to go by: {why_no_release}."
        yield Finding("compare.project", None, "", doubt)
    if not release.is_traced:
        doubt = (
            "no workflow was seen to build the wheel for a release. Add that build's platforms,"
            " settings and steps, which are not carried over."
        )
        yield Finding("platforms", None, "", doubt)
    if project.checkout.has_file(project.folder / "Cargo.toml"):
        doubt = "wheelyard brings no Rust. Use this line and run `invoke lock`."
        yield Finding("build.conda", ["rust"], "Cargo.toml", doubt)


def _project(
    checkout: ScannedCheckout, workflows: Workflows, package: str | None, draft: TableDraft
) -> Project:
    if package is None:
        commands = wheel_commands(checkout, workflows)
        built = [(folder, job.workflow) for job, _, folder in commands if folder]
        draft.add(choose_folder(checkout, built))
        package = draft.get("package", ".")
    folder = PurePosixPath(package.replace("\\", "/"))
    if not any(checkout.has_file(folder / name) for name in ("pyproject.toml", "setup.py")):
        known = ", ".join(map(str, package_folders(checkout))) or "none"
        raise UsageError(
            f"{package} is no folder of this project with a pyproject.toml or a setup.py.",
            f"name one from the project's root. It has: {known}.",
        )
    if folder.parts:
        draft.add([Finding("package", str(folder), "--package")])
    return Project(checkout, folder)


def _submodules(
    project: Project, folders: Sequence[str], llvm_pins: Sequence[submodules.CommitPin]
) -> Iterator[Finding]:
    """Yield `leave-out`. wheelyard brings LLVM, so LLVM's submodule stays out unless it is read."""
    recipes = "\n".join([*project.recipes.values(), project.checkout.code(project.pyproject_file)])
    unused = [pin.where for pin in llvm_pins if PurePosixPath(pin.where).name not in recipes]
    if unused:
        yield Finding("leave-out", unused, ".gitmodules")
    paths = {name: project.checkout.root / name for name in folders if name not in unused}
    absent = [name for name, path in paths.items() if path.is_dir() and not any(path.iterdir())]
    if absent:
        doubt = (
            "these submodules are not checked out, and `publish` refuses wheels that were built"
            " so. Run `git submodule update --init --recursive`, or list those that no build needs."
        )
        yield Finding("leave-out", [*unused, *absent], ".gitmodules", doubt)
