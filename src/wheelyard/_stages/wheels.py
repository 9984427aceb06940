"""Builds, repairs and packs the wheels of one target, and its sdist and tool archive."""

import dataclasses
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from packaging.specifiers import SpecifierSet

from wheelyard._binary import fatbin
from wheelyard._build.backend import KEPT, Backend
from wheelyard._build.workspace import BuildInputs
from wheelyard._config import matrix
from wheelyard._config.model import Settings
from wheelyard._config.tables.build import Archive
from wheelyard._repair import systems
from wheelyard._repair.request import RepairContext, Request
from wheelyard._toolchain import pip_envs, uv_tool
from wheelyard._toolchain.cuda import Toolkit
from wheelyard._util import files
from wheelyard._util.context import Context
from wheelyard._util.errors import WheelyardError
from wheelyard._util.secrets import redact
from wheelyard._util.store import Entry, Facts, Inputs
from wheelyard._wheel import tool_archive
from wheelyard._wheel.unpacked import UnpackedWheel, runs_on
from wheelyard._wheel.wheelhouse import Artifact, Kind, debug_archive


@dataclass(frozen=True)
class Made:
    """A finished file, and its entry in the store."""

    artifact: Artifact
    entry: Entry
    container: str | None = None


def run(
    context: Context,
    build_inputs: BuildInputs,
    version: str,
    sidecar: Path | None,
    toolkit: Toolkit | None,
) -> Iterator[Made]:
    """Build for each Python that no wheel so far runs on. So an abi3 wheel is built once."""
    target = build_inputs.target
    pending = target.pythons()
    while pending:
        python = pending[0]
        backend = Backend(context, build_inputs, python)
        raw = backend.wheel(version, sidecar)
        finisher = _Finisher(
            context, build_inputs, python, raw, version, toolkit or backend.toolkit
        )
        made = _made("wheel", finisher.wheel(sidecar), raw)
        wheel, allowed = made.artifact, SpecifierSet(made.entry.facts["requires-python"])
        admitted = (name for name in pending if matrix.admits(allowed, name))
        wheel.pythons = [name for name in admitted if runs_on(wheel.file, name)]
        if python not in wheel.pythons:
            raise WheelyardError(
                f"The build on Python {python} gave {wheel.file}, which it cannot install.",
                "correct the wheel's tag or Requires-Python, or tool.wheelyard.pythons.",
            )
        wheel.build_requirements = [redact(one) for one in backend.requirements]
        yield made
        if python == target.pythons()[0]:
            if target.makes_sdist:
                yield _made("sdist", backend.sdist(version, sidecar), raw)
            if target.settings.archive:
                yield _made("archive", finisher.archive(target.settings.archive), raw)
        pending = [name for name in pending if name not in wheel.pythons]


def _made(kind: Kind, entry: Entry, raw: Entry) -> Made:
    file = entry.facts["file"]
    size = (entry.path / file).stat().st_size
    return Made(Artifact(kind, file, entry.facts["sha256"], size), entry, raw.facts["container"])


@dataclass(frozen=True)
class _Finisher:
    """Turns one raw wheel into what ships."""

    context: Context
    build_inputs: BuildInputs
    python: str
    raw: Entry
    version: str
    toolkit: Toolkit | None

    @property
    def _settings(self) -> Settings:
        return self.build_inputs.target.settings_for(self.python)

    def wheel(self, sidecar: Path | None) -> Entry:
        cuda = self._settings.cuda

        def make(folder: Path) -> Facts:
            with self.context.scratch() as scratch:
                tree = self._unpacked(scratch)
                if cuda and sidecar and cuda.destination:
                    (tree.folder / cuda.destination).mkdir(parents=True, exist_ok=True)
                    shutil.copy(sidecar, tree.folder / cuda.destination)
                if cuda and (lacking := fatbin.shortfall(tree.binaries(), cuda.targets)):
                    raise WheelyardError(f"{tree.file_name} {lacking}", fatbin.FIX)
                debug = self._repair(tree, scratch, self._siblings(scratch / "siblings"))
                allowed = str(tree.metadata().get("Requires-Python", ""))
                return _facts(tree.pack(folder, self._settings.max_size), debug) | {
                    "requires-python": allowed
                }

        return self.context.store.get(
            "wheel", wheel_inputs(self.build_inputs, self.python, self.raw.key), make
        )

    def archive(self, settings: Archive) -> Entry:
        target = self.build_inputs.target

        def make(folder: Path) -> Facts:
            with self.context.scratch() as scratch:
                wheel = self._unpacked(scratch)
                tree = tool_archive.lay_out(wheel, self.raw.path / KEPT, settings, scratch / "tool")
                debug = self._repair(tree, scratch, None)
                file = tool_archive.pack(
                    tree, target.config.project, settings.files, target.platform, folder
                )
                return _facts(file, debug)

        inputs = {
            **wheel_inputs(self.build_inputs, self.python, self.raw.key),
            "archive": files.digest([settings.from_wheel, settings.files]),
        }
        return self.context.store.get("archive", inputs, make)

    def _unpacked(self, scratch: Path) -> UnpackedWheel:
        tree = UnpackedWheel.unpack(self.raw.path / self.raw.facts["file"], scratch / "wheel")
        if self._settings.name or tree.version != self.version:
            tree.rename(self._settings.name, self.version)
        return tree

    def _repair(self, tree: UnpackedWheel, scratch: Path, siblings: Path | None) -> Path | None:
        build_inputs, settings = self.build_inputs, self._settings
        search = [
            *(self.toolkit.libraries if self.toolkit else ()),
            *build_inputs.compiler.libraries,
        ]
        request = Request(
            settings.repair,
            [*search, *build_inputs.extras.libraries],
            build_inputs.llvm,
            settings.cuda,
            build_inputs.compiler.tag,
            siblings,
        )
        runner = build_inputs.runners.runner("wheels", [scratch], build_inputs.mounts())
        return systems.repair(
            RepairContext(self.context, runner, build_inputs.target.platform, settings, scratch),
            tree,
            request,
        )

    def _siblings(self, folder: Path) -> Path | None:
        """Unpack the wheels that ``provided-by`` names, so that repair can read their libraries."""
        providers = self._settings.repair.provided_by
        if not providers:
            return None
        where = ["--python-version", self.python.rstrip("t"), "--target", str(folder)]
        command = ["pip", "install", *pip_envs.options(self.build_inputs.target.platform), *where]
        fix = "check the names in tool.wheelyard.repair.provided-by."
        uv_tool.run(self.context, "fetching sibling wheels", [*command, "--", *providers], fix=fix)
        return folder


def wheel_inputs(build_inputs: BuildInputs, python: str, raw: str) -> Inputs:
    """Return what a finished wheel is made from, given its raw wheel's key."""
    settings = build_inputs.target.settings_for(python)
    cuda = settings.cuda
    return {
        "raw": raw,
        "name": settings.name,
        "budget": settings.max_size,
        "llvm": build_inputs.llvm.commit if build_inputs.llvm else None,
        "cuda": [cuda.destination, cuda.runtime, list(cuda.targets)] if cuda else None,
        "repair": files.digest(dataclasses.asdict(settings.repair)),
    }


def _facts(file: Path, debug: Path | None) -> dict[str, str]:
    if debug:
        debug_archive(file).parent.mkdir()
        shutil.move(debug, debug_archive(file))
    return {"file": file.name, "sha256": files.sha256(file)}
