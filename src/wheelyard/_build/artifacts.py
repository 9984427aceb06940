"""Turns one Python's raw wheel into what ships: a repaired wheel, an sdist and a tool archive."""

import functools
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._build import outside_libraries, unshipped
from wheelyard._build.backend import KEPT, SYMBOLS, Backend
from wheelyard._build.inputs import BuildInputs, CacheSlot
from wheelyard._build.sidecar import Sidecar
from wheelyard._config.tables.build import Archive
from wheelyard._core import files, own_code
from wheelyard._core.shared_work import SharedWork
from wheelyard._core.store import Entry, Facts, Inputs
from wheelyard._passes import table
from wheelyard._passes.kinds import Draft
from wheelyard._release.wheelhouse import Kind, debug_archive
from wheelyard._source import lfs, listing, sources
from wheelyard._source.checkout import read_checkout
from wheelyard._toolchain import pip_envs, uv_tool
from wheelyard._wheel import packing, requirements, source_record, tool_archive
from wheelyard._wheel.unpacked import UnpackedWheel, runs_on


@dataclass(frozen=True)
class Output:
    """One file that a build ships: its place in the cache, and how to make it."""

    kind: Kind
    slot: CacheSlot
    make: Callable[[], Entry]


class _StaleBuildError(Exception):
    """A raw wheel from an earlier run has to be built again. The argument says why."""


class PythonBuild:
    """The build of one target on one Python."""

    def __init__(
        self,
        build_inputs: BuildInputs,
        python: str,
        version: str,
        sidecar: Sidecar | None,
        shared: SharedWork | None = None,
    ) -> None:
        self.python = python
        self.backend = Backend(build_inputs, python, shared)
        self.raw = self.backend.wheel_slot(version, sidecar)
        self._context = build_inputs.context
        self._build_inputs = build_inputs
        self._target = build_inputs.target
        self._settings = self._target.settings_for(python)
        self._version = version
        self._sidecar = sidecar
        self._shared = shared or SharedWork()

    @functools.cached_property
    def wheel(self) -> Output:
        inputs = {**self._pass_inputs, "clean": self._is_clean}
        slot = self._build_inputs.cache_slot("wheel", inputs, _changed_library)
        return Output("wheel", slot, functools.partial(self._fill, slot, self._make_wheel))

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
                **self._pass_inputs,
                "archive": files.digest([settings.from_wheel, contents]),
            }
            slot = self._build_inputs.cache_slot("archive", inputs, _changed_library)
            make_archive = functools.partial(self._make_archive, settings, added)
            yield Output("archive", slot, functools.partial(self._fill, slot, make_archive))

    @functools.cached_property
    def _pass_inputs(self) -> Inputs:
        """All that a raw wheel's way through the passes depends on."""
        llvm = self._build_inputs.provided_llvm
        return {
            "raw": self.raw.key,
            "code": own_code.digest(__name__),
            "name": self._settings.name,
            "llvm": llvm.commit if llvm else None,
            "passes": [[name, table.inputs(name, self._settings)] for name in table.wheel_passes()],
        }

    @functools.cached_property
    def _is_clean(self) -> bool | None:
        """Whether only committed files went in. Only a nightly or a trial records that."""
        config = self._target.config
        if config.run not in source_record.RUNS:
            return None
        is_dirty = read_checkout(self._context, config).is_dirty
        build_inputs = self._build_inputs
        if build_inputs.uncommitted_requirements([self.python], ()):
            return False
        return not (is_dirty or build_inputs.sources.absent or build_inputs.options.incremental)

    def _fill(self, slot: CacheSlot, make: Callable[[Path], Facts]) -> Entry:
        """Fill a slot from the raw wheel. Only its binaries show whether a cached one will do."""
        try:
            return slot.fill(make)
        except _StaleBuildError as error:
            reason = str(error)
        self.backend.wheel(self._version, self._sidecar, flaw=lambda _folder, _facts: reason)
        return slot.fill(make)

    def _refuse_stale_build(self, places: Sequence[Path]) -> None:
        if places and not self.backend.has_built:
            raise _StaleBuildError(
                f"its binaries lead to {places[0]}, which may have changed since"
            )

    def _make_wheel(self, folder: Path) -> Facts:
        from wheelyard._build import equal_wheels  # A cached run has no use for it.

        raw = self.backend.wheel(self._version, self._sidecar)
        # Not in the raw wheel's build, so that a waiver compiles nothing again.
        unshipped.check(raw.facts["left-behind"], self._settings)
        with self._context.scratch() as scratch:
            wheel = self._unpack(raw, scratch)
            lfs.refuse_pointers(wheel.file_name, {wheel.member(f): f for f in wheel.files()})
            if self._is_clean is not None:
                source_record.write(wheel, is_clean=self._is_clean)
            # Often the first wheel serves every Python, and then nothing is worth keeping.
            pythons = self._target.pythons()
            is_alone = all(runs_on(raw.facts["file"], python) for python in pythons)
            shared = SharedWork() if is_alone else self._shared
            wheel.head_start = packing.HeadStart(shared)
            siblings = self._siblings(raw.path / raw.facts["file"], scratch / "siblings")
            draft = self._draft(wheel, raw, scratch, siblings, shared)
            places = outside_libraries.places_named(draft)
            self._refuse_stale_build(places)
            folders = {"siblings": siblings, "symbols": raw.path / SYMBOLS}
            done = equal_wheels.through_passes(draft, repr(self._settings), folders)
            shared.finish_wheel()
            assert done.packed is not None
            file = Path(shutil.move(done.packed, folder))
            requires_python = str(wheel.metadata().get("Requires-Python", ""))
            return {**_facts(file, done, raw, places), "requires-python": requires_python}

    def _make_archive(self, settings: Archive, added: dict[str, Path], folder: Path) -> Facts:
        raw = self.backend.wheel(self._version, self._sidecar)
        lfs.refuse_pointers("The tool archive", added)
        with self._context.scratch() as scratch:
            wheel = self._unpack(raw, scratch)
            programs = tool_archive.lay_out(wheel, raw.path / KEPT, settings, scratch / "tool")
            # An archive has no sidecar, no recorded links, and its own way of packing.
            draft = self._draft(programs, raw, scratch, None, SharedWork())
            places = outside_libraries.places_named(draft)
            self._refuse_stale_build(places)
            done = table.wheel_passes()["repair"].run(draft)
            file = tool_archive.pack(programs, added, self._target.platform, folder)
            return _facts(file, done, raw, places)

    def _unpack(self, raw: Entry, scratch: Path) -> UnpackedWheel:
        wheel = UnpackedWheel.unpack(raw.path / raw.facts["file"], scratch / "wheel")
        if self._settings.name or wheel.version != self._version:
            wheel.rename(self._settings.name, self._version)
        return wheel

    def _draft(
        self,
        tree: UnpackedWheel,
        raw: Entry,
        scratch: Path,
        siblings: Path | None,
        shared: SharedWork,
    ) -> Draft:
        # The repair is slow to import, and a cached run has no use for it.
        from wheelyard._repair.request import RepairContext, Request

        build_inputs = self._build_inputs
        toolkit = self._sidecar.toolkit if self._sidecar else self.backend.toolkit
        search = [
            *(toolkit.libraries if toolkit else ()),
            *build_inputs.compiler.libraries,
            *build_inputs.extras.libraries,
            *sorted(raw.path.glob(f"{SYMBOLS}/*")),
        ]
        request = Request(
            self._settings.repair,
            search,
            build_inputs.llvm,
            tag=build_inputs.compiler.tag,
            siblings=siblings,
            conda=build_inputs.extras.prefixes.get("conda"),
        )
        runner = build_inputs.runners.runner("wheels", [scratch], build_inputs.mounts())
        platform = self._target.platform
        job = RepairContext(self._context, runner, platform, self._settings, scratch, shared=shared)
        return Draft(
            job,
            request,
            tree,
            sidecar=self._sidecar.file if self._sidecar else None,
            links=raw.path if build_inputs.linker else None,
            budget=self._settings.max_size,
        )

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
        # Most users have a later system than the oldest that the tag allows, and get those wheels.
        newest = dict(self._target.platform.traits.uv_newest)
        uv_tool.run(self._context, "fetching sibling wheels", command, fix=fix, variables=newest)
        return folder


def _facts(file: Path, done: Draft, raw: Entry, places: Sequence[Path]) -> Facts:
    if done.debug:
        debug_archive(file).parent.mkdir()
        shutil.move(done.debug, debug_archive(file))
    inherited = {name: raw.facts[name] for name in ("container", "read")}
    bundled = outside_libraries.bundled(done, places)
    return {"file": file.name, "sha256": files.sha256(file), "bundled": bundled, **inherited}


def _changed_library(_folder: Path, facts: Facts) -> str | None:
    return outside_libraries.change_among(facts["bundled"])
