"""What all stages of one run can read: the flags, the config and the checkout."""

import contextlib
import dataclasses
import functools

from wheelyard._build import versions
from wheelyard._build.inputs import BuildInputs, BuildOptions, Tools
from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._config.matrix import Target
from wheelyard._core.context import Context
from wheelyard._pipeline.options import RunOptions
from wheelyard._pipeline.schedule import Schedule
from wheelyard._pipeline.stage import TargetResult
from wheelyard._publish.destination import LOCAL, Destination, check_name, open_destination
from wheelyard._release.wheelhouse import Wheelhouse
from wheelyard._smoke.scenario_passes import ScenarioPasses
from wheelyard._source import sources
from wheelyard._source.checkout import Checkout, read_checkout


class Run(contextlib.ExitStack):
    """Each thing here is read at its first use, and stays the same to the end of the run."""

    def __init__(
        self,
        context: Context,
        config: Config,
        options: RunOptions,
        schedule: Schedule | None = None,
    ) -> None:
        super().__init__()
        self.context = context
        self.options = options
        self.schedule = schedule or Schedule()
        self.release = dataclasses.replace(options.release, tags=versions.tags_of(context, config))
        self.project_config = config  # With no kind of run, trial name or choice of Pythons.
        if options.pythons:
            matrix.check_pythons(config, options.pythons)
        kind = options.kind or self.release.kind
        self.config = config.during(kind, self.release.name, options.pythons)
        self.wheelhouse = wheelhouse_of(context)
        self.tools = Tools(context)
        self.scenario_passes = ScenarioPasses()
        self._destination: Destination | None = None
        self._stated_versions: dict[str, str | None] = {}

    def targets(self) -> list[Target]:
        """Return the targets that the flags select, which this machine can build."""
        return matrix.targets(self.config, self.options.arches, self.options.variants)

    @functools.cached_property
    def sources(self) -> sources.Sources:
        return sources.of_config(self.context, self.config)

    @functools.cached_property
    def checkout(self) -> Checkout:
        return read_checkout(self.context, self.project_config)

    def forget_checkout(self) -> None:
        """Read the project's files again at their next use, since the run has written one."""
        for name in ("sources", "checkout"):
            vars(self).pop(name, None)

    def base_version(self, target: Target) -> str | None:
        """Return the version that a flag or the config gives. A command for it runs only once."""
        if target.name not in self._stated_versions:
            stated = versions.stated_version(self.context, target, self.sources, self.release)
            self._stated_versions[target.name] = stated
        stated = self._stated_versions[target.name]
        return stated and versions.base_version(self.context, stated, self.sources, self.release)

    @property
    def build_options(self) -> BuildOptions:
        """What users get is always built clean. Work in progress on a tag never reaches them."""
        options = self.options.build
        if self.release.kind not in ("tag", "nightly"):
            return options
        is_incremental = options.incremental and not self.release.nightly and self.checkout.is_dirty
        return dataclasses.replace(options, incremental=is_incremental, for_users=True)

    def build_inputs(self, result: TargetResult) -> BuildInputs:
        return BuildInputs(self.tools, result.target, self.sources, result.llvm, self.build_options)

    @property
    def needs_finished_work(self) -> bool:
        """Whether the run uploads to a destination that takes only committed, clean builds."""
        options = self.options
        return self.schedule.uploads and options.destination != LOCAL and not options.allow_dirty

    def destination(self, target: Target) -> Destination:
        """Return where the release goes. The first call looks its credentials up."""
        if self._destination is None:
            name = check_name(self.options.destination)
            # A dry run needs no credentials, but the embedded index must start empty for it.
            to_upload = self.schedule.uploads and (name == LOCAL or not self.options.dry_run)
            settings = target.settings.publish
            opened = open_destination(self.context, name, settings, to_upload=to_upload)
            self._destination = self.enter_context(opened)
        return self._destination


def wheelhouse_of(context: Context) -> Wheelhouse:
    return Wheelhouse(context.root / "wheelhouse")
