"""The cells of the jobs' matrices: which runner builds what, and which targets share an LLVM."""

import dataclasses
import re
from collections.abc import Iterable, Mapping, Sequence

from wheelyard._config.matrix import Target
from wheelyard._config.model import Settings
from wheelyard._config.tables.workflow import Workflow
from wheelyard._core import files
from wheelyard._core.errors import UsageError, bullets
from wheelyard._gpu import vendors
from wheelyard._systems.platforms import Platform

Cell = dict[str, str | list[str]]
_HOSTED_LABEL = re.compile(r"(ubuntu|macos|windows)-(latest|slim|[\d.]+)(-(arm|intel|x?large))?")


def runs_on(labels: Sequence[str]) -> str | list[str]:
    return labels[0] if len(labels) == 1 else list(labels)


def is_hosted(labels: Sequence[str]) -> bool:
    """Say whether the labels, or the lack of any, choose one of GitHub's standard runners."""
    return all(_HOSTED_LABEL.fullmatch(label) for label in labels)


class Cells:
    """The matrices of one project. ``targets`` has the targets of each kind of run.

    A job finds out which kind of run it is in, so the matrices cover all kinds.
    """

    def __init__(self, table: Workflow, targets: Mapping[str, Sequence[Target]]) -> None:
        self._table = table
        self._by_run = targets
        self._by_name: dict[str, list[Target]] = {}
        for of_one_run in targets.values():
            for target in of_one_run:
                self._by_name.setdefault(target.name, []).append(target)
        self.names = list(self._by_name)
        self._llvm_builders = self._find_llvm_builders()

    def wheels(self, names: Iterable[str]) -> list[Cell]:
        cells = []
        for name in names:
            targets = self._by_name[name]
            cell = self._cell(targets[0], self._runner(targets[0].platform))
            cell["llvm"] = self._llvm_builders.get(name, "")
            cell["container"] = _yes_if(all(_fits_the_image(each.settings) for each in targets))
            cells.append(cell | _for_forks(cell, targets[0].platform))
        return cells

    def device(self, names: Iterable[str]) -> list[Cell]:
        """Return a cell for each of these targets that some kind of run tests on a GPU."""
        cells = []
        platform_of: dict[frozenset[str], Platform] = {}
        for name in names:
            targets = self._by_name[name]
            if labels := _device_runner(targets):
                cell = self._cell(targets[0], runs_on(labels))
                cells.append(cell | {"builder": self._runner(targets[0].platform)})
                first = platform_of.setdefault(frozenset(labels), targets[0].platform)
                if first != targets[0].platform:
                    raise _one_runner_for_both(first, targets[0].platform)
        return cells

    def llvm(self, names: Iterable[str]) -> list[Cell]:
        """Return one cell for each LLVM that these targets need."""
        builders = [self._llvm_builders[name] for name in names if name in self._llvm_builders]
        return [self._llvm_cell(self._by_name[name]) for name in dict.fromkeys(builders)]

    def llvm_only_for(self, runs: Iterable[str], covered_runs: Iterable[str]) -> list[Cell]:
        """Return one cell for each LLVM that ``runs`` need and ``covered_runs`` do not."""
        seen: set[str] = set()
        for run in covered_runs:
            seen.update(map(_llvm_identity, self._by_run[run]))
        cells = []
        for run in runs:
            for target in self._by_run[run]:
                identity = _llvm_identity(target)
                if identity and identity not in seen:
                    seen.add(identity)
                    cells.append(self._llvm_cell([target]) | {"run": run})
        return cells

    def verify(self, targets: Iterable[Target]) -> list[Cell]:
        """Return one cell for each platform of these targets."""
        platforms = dict.fromkeys(target.platform for target in targets)
        return [
            {"platform": platform.name, "runner": self._runner(platform), "arch": platform.arch}
            for platform in platforms
        ]

    def verify_folder(self, targets: Iterable[Target]) -> list[Cell]:
        """Return the cells of those platforms that have a runner which may see the folder."""
        cells = []
        for cell in self.verify(targets):
            if cell["platform"] == "linux-x86_64":  # The machine that published certainly does.
                cells.append(cell | {"runner": runs_on(self._table.runner)})
            elif not is_hosted(self._table.runners.get(str(cell["platform"]), ())):
                cells.append(cell)
        return cells

    def for_pull_requests(self) -> list[str]:
        """Return the names of the targets that a pull request builds."""
        wanted = self._table.pull_request
        names = []
        unmatched = {*wanted.platforms, *wanted.variants, *wanted.pythons}
        for target in self._by_run["dev"]:
            pythons = set(target.pythons())
            if wanted.platforms and target.platform.name not in wanted.platforms:
                continue
            if wanted.variants and target.variant not in wanted.variants:
                continue
            if wanted.pythons and pythons.isdisjoint(wanted.pythons):
                continue
            names.append(target.name)
            unmatched -= {target.platform.name, target.variant, *pythons}
        if unmatched:
            raise UsageError(
                "tool.wheelyard.workflow.pull-request leaves no build for:"
                + bullets(sorted(unmatched)),
                "choose from tool.wheelyard.platforms, variants and pythons.",
            )
        return names

    def _find_llvm_builders(self) -> dict[str, str]:
        """Map each target to the first one whose LLVM is the same in every kind of run."""
        first_with: dict[str, str] = {}
        builders = {}
        for name, targets in self._by_name.items():
            if any(map(_llvm_identity, targets)):
                by_run = {target.config.run: _llvm_identity(target) for target in targets}
                builders[name] = first_with.setdefault(files.digest(by_run), name)
        return builders

    def _runner(self, platform: Platform) -> str | list[str]:
        return runs_on(self._table.runners.get(platform.name, [platform.runner]))

    def _llvm_cell(self, targets: Sequence[Target]) -> Cell:
        platform = targets[0].platform
        labels = self._table.llvm_runners.get(platform.name)
        cell = self._cell(targets[0], runs_on(labels) if labels else self._runner(platform))
        launchers = launchers_of(targets)
        cell["launchers"] = " ".join(launchers)
        # A launcher is a program of the machine, which the container lacks.
        cell["container"] = _yes_if(not launchers)
        return cell | _for_forks(cell, platform)

    @staticmethod
    def _cell(target: Target, runner: str | list[str]) -> Cell:
        return {
            "name": target.name,
            "platform": target.platform.name,
            "runner": runner,
            "arch": target.platform.arch,
            "variant": target.variant,
        }


def launchers_of(targets: Iterable[Target]) -> list[str]:
    tables = (target.settings.llvm for target in targets)
    return sorted({llvm.launcher for llvm in tables if llvm and llvm.launcher})


def _for_forks(cell: Cell, platform: Platform) -> Cell:
    """Return the runner for a fork's pull request, if the cell's is the project's own."""
    runner = cell["runner"]
    labels = [runner] if isinstance(runner, str) else runner
    return {} if is_hosted(labels) else {"hosted": platform.runner}


def _device_runner(targets: Sequence[Target]) -> Sequence[str]:
    """Return the labels for a target's device test, if any of its kinds of run has one."""
    choices = {table.runs_on for target in targets for table in target.device_tests()}
    if not choices:
        return ()
    vendors.check_device_platform(targets[0].platform)
    key = f"tool.wheelyard.smoke.device.runs-on of {targets[0].name}"
    if len(choices) > 1:
        raise UsageError(
            f"{key} differs with the Python or the kind of run, and one job tests them all.",
            "let it differ only by platform and variant.",
        )
    (labels,) = choices
    if is_hosted(labels):
        raise UsageError(
            f"{key} names no runner with a GPU, and GitHub's standard runners have none.",
            'give the labels of one, such as runs-on = ["self-hosted", "gpu"].',
        )
    return labels


def _one_runner_for_both(first: Platform, second: Platform) -> UsageError:
    return UsageError(
        f"tool.wheelyard.smoke.device.runs-on is the same for {first.name} and {second.name}, so"
        " a test could land on a machine that cannot run its wheel.",
        f'in an override with when.platform = "{second.name}", give that platform\'s own labels, or'
        " set smoke.device = false.",
    )


def _yes_if(condition: bool) -> str:
    return "yes" if condition else ""


def _llvm_identity(target: Target) -> str:
    """Return what is equal for targets that can share an LLVM. It is empty with no install."""
    settings = target.settings
    if settings.llvm is None or settings.llvm.in_tree:
        return ""
    toolchain = [target.platform.name, settings.glibc, settings.macos, settings.compiler]
    return files.digest([dataclasses.asdict(settings.llvm), toolchain])


def _fits_the_image(settings: Settings) -> bool:
    """Say whether TableGen and the like are sure to run in the container.

    Ours and conda-forge's run on the image's glibc. Debian's need 2.36, and any other prebuilt
    may. Those build on the runner, with the same locked toolchain, unless a base was chosen.
    """
    if settings.container.base:
        return True
    prebuilt = settings.llvm.prebuilt if settings.llvm else None
    return not settings.sdk and (prebuilt is None or bool(prebuilt.conda))
