"""Which events start the workflow, and where each of them publishes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from wheelyard._adopt.workflow.expressions import any_of, string
from wheelyard._adopt.workflow.labels import label_of
from wheelyard._config.matrix import Target
from wheelyard._config.model import Settings
from wheelyard._core.errors import UsageError

IS_PULL_REQUEST = "github.event_name == 'pull_request'"
# `head.repo.fork` would not do: it is also true for the branches of a project that is a fork.
IS_FROM_A_FORK = (
    f"{IS_PULL_REQUEST} && github.event.pull_request.head.repo.full_name != github.repository"
)
_DEFAULT_SCHEDULE = "17 3 * * *"  # GitHub delays or drops runs that are due on the hour.
_RELEASE_CONDITIONS = {
    "tag": "github.event_name == 'push' && github.ref_type == 'tag'",
    "github-release": "github.event_name == 'release'",
}
_NO_DESTINATION = "none"


@dataclass
class Route:
    """One destination, the conditions under which a run publishes there, and what it sends."""

    destination: str
    label: str
    conditions: list[str] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)


class Triggers:
    """The events of one project. ``targets`` has the matrix of each kind of run."""

    def __init__(self, settings: Settings, targets: Mapping[str, Sequence[Target]]) -> None:
        self._settings = settings
        self._table = settings.workflow
        self.is_default_branch = f"github.ref == {string(f'refs/heads/{settings.publish.branch}')}"
        has_nightlies = any(target.settings.publish.nightly_to for target in targets["nightly"])
        self._nightly_on = self._table.nightly_on if has_nightlies else ()
        self._publishing = [*targets["tag"], *targets["nightly"]]
        self._routes: dict[str, Route] = {}  # By their labels.
        self._choices: list[str] = []
        self._route_releases(targets["tag"])
        self._route_nightlies(targets["nightly"])
        self._refuse_unused_keys()

    @property
    def routes(self) -> list[Route]:
        return [route for route in self._routes.values() if route.conditions]

    @property
    def on_release(self) -> str:
        """The condition for a run that a tag or a GitHub release starts. It may be empty."""
        events = self._table.release_on
        return any_of(text for event, text in _RELEASE_CONDITIONS.items() if event in events)

    @property
    def is_nightly(self) -> str:
        """The condition for a nightly. It is empty if there are none."""
        conditions = []
        if "manual" in self._nightly_on:
            conditions.append("inputs.nightly")
        elif "schedule" in self._nightly_on:  # The schedule's workflow ticks the form's box.
            conditions.append("inputs.nightly && github.event.sender.type == 'Bot'")
        if "push" in self._nightly_on:
            conditions.append(f"github.event_name == 'push' && {self.is_default_branch}")
        return any_of(conditions)

    @property
    def schedule(self) -> Sequence[str]:
        """The cron expressions at which nightlies start, if any do."""
        if "schedule" not in self._nightly_on:
            return ()
        return self._table.schedule or [_DEFAULT_SCHEDULE]

    @property
    def is_release(self) -> str:
        """The condition for a run that publishes a release. It is empty if there are none."""
        conditions = [condition for route in self.routes for condition in route.conditions]
        return any_of(condition for condition in conditions if condition != self.is_nightly)

    def runs_on_default_branch(self) -> set[str]:
        """Return the kinds of run that fill the default branch's cache without anyone's help."""
        runs = set()
        if {"push", "schedule"} & set(self._nightly_on):
            runs.add("nightly")
        if "push" in self._table.build_on and "push" not in self._nightly_on:
            runs.add("dev")
        return runs

    def runs_on_other_refs(self) -> list[str]:
        """Return the kinds of run that can read only the default branch's cache and their own."""
        runs = []
        if self._table.build_on:
            runs.append("dev")
        if _RELEASE_CONDITIONS.keys() & self._table.release_on:
            runs.append("tag")
        return runs

    def events(self) -> dict[str, Any]:
        """Return the workflow's ``on``."""
        events: dict[str, Any] = {}
        if "pull-request" in self._table.build_on:
            events["pull_request"] = self._path_filter()
        if "merge-queue" in self._table.build_on:
            events["merge_group"] = {}
        if push := self._push():
            events["push"] = push
        if "github-release" in self._table.release_on:
            events["release"] = {"types": list(self._table.release_types)}
        events["workflow_dispatch"] = {"inputs": self._inputs()}
        return events

    def _push(self) -> dict[str, list[str]]:
        default_branch = self._settings.publish.branch
        branches: list[str] = []
        if "push" in self._table.build_on:
            branches += self._table.branches or [default_branch]
        if "push" in self._nightly_on and default_branch not in branches:
            branches.append(default_branch)
        push = {}
        if branches:
            push["branches"] = branches
            push |= self._path_filter()  # GitHub does not apply it to tags.
        if "tag" in self._table.release_on:
            prefix = self._settings.tag_prefix
            push["tags"] = list(self._table.tags or [f"{prefix}v[0-9]*", f"{prefix}[0-9]*"])
        return push

    def _path_filter(self) -> dict[str, list[str]]:
        if self._table.paths:
            return {"paths": list(self._table.paths)}
        if self._table.paths_ignore:
            return {"paths-ignore": list(self._table.paths_ignore)}
        return {}

    def _inputs(self) -> dict[str, Any]:
        inputs: dict[str, Any] = {
            "ref": {"description": "The branch, tag or commit to build", "type": "string"}
        }
        if self._choices:
            inputs["publish"] = {
                "description": "Where to publish it",
                "type": "choice",
                "options": [_NO_DESTINATION, *self._choices],
                "default": _NO_DESTINATION,
            }
        is_open = "manual" in self._nightly_on
        if is_open or self.schedule:
            inputs["nightly"] = {
                "description": "Make it a nightly" if is_open else "Only the schedule can set this",
                "type": "boolean",
                "default": False,
            }
        return inputs

    def _route(self, destination: str) -> Route:
        label = label_of(destination, self._publishing)
        return self._routes.setdefault(label, Route(destination, label))

    def _route_releases(self, targets: Sequence[Target]) -> None:
        for target in targets:
            for destination in target.settings.publish.to:
                route = self._route(destination)
                route.targets.append(target)
                for event, condition in _RELEASE_CONDITIONS.items():
                    if event in self._table.release_on:
                        route.conditions.append(condition)
        if "manual" not in self._table.release_on:
            return
        listed = [route.destination for route in self._routes.values()]
        for destination in dict.fromkeys(self._table.manual_to or listed):
            route = self._route(destination)
            route.targets = route.targets or list(targets)
            route.conditions.append(f"inputs.publish == {string(route.label)}")
            self._choices.append(route.label)

    def _route_nightlies(self, targets: Sequence[Target]) -> None:
        if not self.is_nightly:
            return
        for target in targets:
            for destination in target.settings.publish.nightly_to:
                route = self._route(destination)
                route.targets.append(target)
                route.conditions.append(self.is_nightly)

    def _refuse_unused_keys(self) -> None:
        """Refuse a key with no effect, whose author would wait for a run that never comes."""
        table = self._table
        for key, is_unused, fix in (
            (
                "schedule",
                table.schedule and "schedule" not in self._nightly_on,
                'name a destination in publish.nightly-to, and keep "schedule" in nightly-on',
            ),
            ("tags", table.tags and "tag" not in table.release_on, 'add "tag" to release-on'),
            ("branches", table.branches and "push" not in table.build_on, 'add "push" to build-on'),
            (
                "manual-to",
                table.manual_to and "manual" not in table.release_on,
                'add "manual" to release-on',
            ),
        ):
            if is_unused:
                raise UsageError(
                    f"tool.wheelyard.workflow.{key} has no effect.", f"remove it, or {fix}."
                )
