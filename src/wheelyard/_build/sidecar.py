"""Builds the GPU sidecar: once for a target, whatever the number of Pythons."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from wheelyard._build import named_paths, work_folder, workspace
from wheelyard._build.inputs import BuildInputs
from wheelyard._build.workspace import Workspace
from wheelyard._config import placeholders
from wheelyard._core import files, own_code
from wheelyard._core.errors import UsageError, nearest
from wheelyard._core.store import Entry, Facts, key_of
from wheelyard._gpu import vendors
from wheelyard._gpu.toolkit import SidecarRecipe, Toolkit
from wheelyard._toolchain import cmake

_LIBRARIES = ("SHARED_LIBRARY", "MODULE_LIBRARY")


@dataclass(frozen=True)
class Sidecar:
    """The library, and the toolkit whose libraries it may need. In a plan, it has no entry."""

    key: str
    toolkit: Toolkit
    entry: Entry | None = None

    @property
    def file(self) -> Path:
        assert self.entry is not None, "a plan builds nothing"
        return self.entry.path / str(self.entry.facts["file"])


class SidecarBuild:
    """The build of one target's sidecar, with the locked GPU toolkit."""

    def __init__(
        self, build_inputs: BuildInputs, stage: str, settings: SidecarRecipe, version: str
    ) -> None:
        self._build_inputs = build_inputs
        self._stage = stage
        self._settings = settings
        self._name = settings.name
        self._table = f"tool.wheelyard.{settings.table}"
        self._version = version
        target = build_inputs.target
        toolkit = vendors.toolkit_of(build_inputs.context, target.settings, build_inputs.compiler)
        assert toolkit is not None, "a sidecar is declared in its toolkit's table"
        self.toolkit = toolkit
        recipe = [settings.name, settings.source, settings.command, settings.cmake, settings.env]
        self._tools = {
            **build_inputs.without_sources,
            "code": own_code.digest(__name__),
            "toolkit": self.toolkit.inputs,
            "container": build_inputs.runners.inputs(stage),
            "settings": files.digest(recipe),
        }
        inputs = {**self._tools, **build_inputs.of_sources, "version": version}
        self.slot = build_inputs.cache_slot("sidecar", inputs)

    def run(self) -> Sidecar:
        """Build it if the store lacks it, and check its GPU code."""
        entry = self.slot.fill(self._make)
        return Sidecar(entry.key, self.toolkit, entry)

    def _make(self, entry: Path) -> Facts:
        build_inputs = self._build_inputs
        paths = build_inputs.reads(named_paths.of_sidecar(self._settings))
        with (
            work_folder.opened(
                build_inputs.context,
                build_inputs.target.name,
                "sidecar",
                key_of({**self._tools, "incremental": None}),
                incremental=build_inputs.options.incremental,
            ) as folder,
            workspace.prepare(
                build_inputs,
                self._stage,
                folder,
                defines={"CMAKE_BUILD_TYPE": "Release", **self._settings.cmake},
                variables=self._settings.env,
                values={"version": self._version},
                toolkit=self.toolkit,
            ) as space,
        ):
            if self._settings.command:
                built = self._with_command(space, self._settings.command)
            else:
                built = self._with_cmake(space)
            self.toolkit.check_code(built)
            shutil.copy(built, entry / built.name)
            read = build_inputs.reads(space.optional_inputs_read())["read"] | paths["read"]
        return {"file": built.name, "container": space.runner.container, "read": read}

    def _with_command(self, space: Workspace, command: str) -> Path:
        arguments = placeholders.command(command, space.placeholders)
        self._step(space, "building the sidecar", *arguments)
        built = space.project / self._settings.source / self._name
        if not built.is_file():
            raise UsageError(
                f"{self._table}.command left no file {self._name} in {self._settings.source}."
            )
        return built

    def _with_cmake(self, space: Workspace) -> Path:
        source = space.project / self._settings.source
        build_dir = space.folder.path / "build"
        cmake.ask_for_targets(build_dir)
        self._step(space, "configuring the sidecar", "cmake", "-S", source, "-B", build_dir)
        targets = cmake.targets(build_dir)
        libraries = [name for name, target in targets.items() if target.kind in _LIBRARIES]
        if self._name not in libraries:
            fix = f"check {self._settings.table}.source."
            if libraries:
                fix = f"the nearest is {nearest(self._name, libraries)}."
            cause = f"{self._table}.sidecar: CMake has no shared library target {self._name}."
            raise UsageError(cause, fix)
        command = ("cmake", "--build", build_dir, "--target", self._name)
        self._step(space, "building the sidecar", *command)
        return targets[self._name].artifacts[0]

    def _step(self, space: Workspace, title: str, *command: str | Path) -> None:
        space.run(
            title,
            command,
            cwd=space.project / self._settings.source,
            timeout=self._settings.timeout,
            fix=f"correct the sidecar's build, or [{self._table}].",
        )
