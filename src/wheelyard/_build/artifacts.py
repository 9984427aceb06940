"""Turns one Python's raw wheel into what ships: a repaired wheel, an sdist and a tool archive."""

import dataclasses
import functools
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from wheelyard._binary import fatbin
from wheelyard._build import lfs, listing, sources
from wheelyard._build.backend import KEPT, Backend
from wheelyard._build.inputs import BuildInputs, CacheSlot
from wheelyard._build.sidecar import Sidecar
from wheelyard._config import changes
from wheelyard._config.tables.build import Archive
from wheelyard._toolchain import pip_envs, uv_tool
from wheelyard._util import files
from wheelyard._util.errors import WheelyardError
from wheelyard._util.store import Entry, Facts, Inputs
from wheelyard._wheel import packing, requirements, tool_archive
from wheelyard._wheel.unpacked import UnpackedWheel
from wheelyard._wheel.wheelhouse import Kind, debug_archive

# A repair takes seconds, so any change to the code that does it makes it run again.
_REPAIR_CODE = ("_repair", "_shrink", "_audit", "_binary", "_wheel", "_toolchain")


@dataclass(frozen=True)
class Output:
    """One file that a build ships: its place in the cache, and how to make it."""

    kind: Kind
    slot: CacheSlot
    make: Callable[[], Entry]


class PythonBuild:
    """The build of one target on one Python."""

    def __init__(
        self, build_inputs: BuildInputs, python: str, version: str, sidecar: Sidecar | None
    ) -> None:
        self.python = python
        self.backend = Backend(build_inputs, python)
        self.raw = self.backend.wheel_slot(version, sidecar)
        self._context = build_inputs.context
        self._build_inputs = build_inputs
        self._target = build_inputs.target
        self._settings = self._target.settings_for(python)
        self._version = version
        self._sidecar = sidecar

    @functools.cached_property
    def wheel(self) -> Output:
        slot = self._build_inputs.cache_slot("wheel", self._repair_inputs)
        return Output("wheel", slot, functools.partial(slot.fill, self._make_wheel))

    def other_outputs(self) -> Iterator[Output]:
        """Yield the files that a target has only one of."""
        if self._target.makes_sdist:
            slot = self.backend.sdist_slot(self._version, self._sidecar)
            make = functools.partial(self.backend.sdist, self._version, self._sidecar)
            yield Output("sdist", slot, make)
        if settings := self._target.settings.archive:
            project = self._target.config.project
            added = sources.named_files(self._context, project, settings.files, "archive.files")
            contents = {name: listing.fingerprint(path, project) for name, path in added.items()}
            inputs = {
                **self._repair_inputs,
                "archive": files.digest([settings.from_wheel, contents]),
            }
            slot = self._build_inputs.cache_slot("archive", inputs)
            make_archive = functools.partial(self._make_archive, settings, added)
            yield Output("archive", slot, functools.partial(slot.fill, make_archive))

    @functools.cached_property
    def _repair_inputs(self) -> Inputs:
        cuda = self._settings.cuda
        llvm = self._build_inputs.provided_llvm
        return {
            "raw": self.raw.key,
            "code": files.own_code(*_REPAIR_CODE),
            "shrink": changes.from_defaults(self._settings.shrink),
            "name": self._settings.name,
            "budget": self._settings.max_size,
            "llvm": llvm.commit if llvm else None,
            "cuda": [cuda.destination, cuda.runtime, list(cuda.targets)] if cuda else None,
            "repair": changes.from_defaults(self._settings.repair, ignoring=["timeout"]),
        }

    def _make_wheel(self, folder: Path) -> Facts:
        raw = self.backend.wheel(self._version, self._sidecar)
        cuda = self._settings.cuda
        with self._context.scratch() as scratch:
            wheel = self._unpack(raw, scratch)
            lfs.refuse_pointers(wheel.file_name, {wheel.member(f): f for f in wheel.files()})
            if cuda and self._sidecar and cuda.destination:
                (wheel.folder / cuda.destination).mkdir(parents=True, exist_ok=True)
                shutil.copy(self._sidecar.file, wheel.folder / cuda.destination)
            if cuda and (lacking := fatbin.shortfall(wheel.binaries(), cuda.targets)):
                raise WheelyardError(f"{wheel.file_name} {lacking}", fatbin.FIX)
            siblings = self._siblings(raw.path / raw.facts["file"], scratch / "siblings")
            wheel.head_start = packing.HeadStart()
            debug = self._repair(wheel, scratch, siblings, recorded_links=raw.path)
            requires_python = str(wheel.metadata().get("Requires-Python", ""))
            file = wheel.pack(folder, self._settings.max_size)
            return {**_facts(file, debug, raw), "requires-python": requires_python}

    def _make_archive(self, settings: Archive, added: dict[str, Path], folder: Path) -> Facts:
        raw = self.backend.wheel(self._version, self._sidecar)
        lfs.refuse_pointers("The tool archive", added)
        with self._context.scratch() as scratch:
            wheel = self._unpack(raw, scratch)
            programs = tool_archive.lay_out(wheel, raw.path / KEPT, settings, scratch / "tool")
            debug = self._repair(programs, scratch, None)
            file = tool_archive.pack(programs, added, self._target.platform, folder)
            return _facts(file, debug, raw)

    def _unpack(self, raw: Entry, scratch: Path) -> UnpackedWheel:
        wheel = UnpackedWheel.unpack(raw.path / raw.facts["file"], scratch / "wheel")
        if self._settings.name or wheel.version != self._version:
            wheel.rename(self._settings.name, self._version)
        return wheel

    def _repair(
        self,
        wheel: UnpackedWheel,
        scratch: Path,
        siblings: Path | None,
        recorded_links: Path | None = None,
    ) -> Path | None:
        # The repair is slow to import, and a cached run has no use for it.
        from wheelyard._repair import systems
        from wheelyard._repair.request import RepairContext, Request
        from wheelyard._shrink import link_again

        build_inputs = self._build_inputs
        toolkit = self._sidecar.toolkit if self._sidecar else self.backend.toolkit
        search = [
            *(toolkit.libraries if toolkit else ()),
            *build_inputs.compiler.libraries,
            *build_inputs.extras.libraries,
        ]
        request = Request(
            self._settings.repair,
            search,
            build_inputs.llvm,
            self._settings.cuda,
            build_inputs.compiler.tag,
            siblings,
        )
        runner = build_inputs.runners.runner("wheels", [scratch], build_inputs.mounts())
        repair_context = RepairContext(
            self._context, runner, self._target.platform, self._settings, scratch
        )
        if recorded_links and build_inputs.llvm and build_inputs.records_links:
            components = link_again.run(repair_context, wheel, build_inputs.llvm, recorded_links)
            request = dataclasses.replace(request, linked_components=components)
        return systems.repair(repair_context, wheel, request)

    def _siblings(self, raw_wheel: Path, folder: Path) -> Path | None:
        """Unpack the wheels that ``provided-by`` names, so that repair can read their libraries."""
        provided_by = self._settings.repair.provided_by
        if not provided_by:
            return None
        # Each must be a version that the wheel's users can get, and not simply the newest.
        wanted = requirements.siblings(provided_by, requirements.of_wheel(raw_wheel))
        command = ["pip", "install", *pip_envs.options(self._target.platform)]
        command += ["--python-version", self.python.rstrip("t"), "--target", str(folder)]
        command += ["--", *wanted]
        fix = "check the names in tool.wheelyard.repair.provided-by."
        uv_tool.run(self._context, "fetching sibling wheels", command, fix=fix)
        return folder


def _facts(file: Path, debug: Path | None, raw: Entry) -> Facts:
    if debug:
        debug_archive(file).parent.mkdir()
        shutil.move(debug, debug_archive(file))
    inherited = {name: raw.facts[name] for name in ("container", "read")}
    return {"file": file.name, "sha256": files.sha256(file), **inherited}
