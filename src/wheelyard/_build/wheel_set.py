"""Takes one target's packed wheels through the passes over all of them. Each has a store entry."""

import dataclasses
import functools
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._build.inputs import BuildInputs, CacheSlot
from wheelyard._config.matrix import Target
from wheelyard._config.model import Settings
from wheelyard._core import files, own_code
from wheelyard._core.context import Context
from wheelyard._core.store import Entry, Facts
from wheelyard._passes import table
from wheelyard._passes.kinds import SetPass, WheelSet
from wheelyard._release.wheelhouse import debug_archive


@dataclass(frozen=True)
class StoredSet:
    """A set of wheels in the store, with each file's SHA-256 by its name."""

    files: WheelSet
    hashes: Mapping[str, str]

    @classmethod
    def of_packed(cls, entries: Sequence[Entry]) -> "StoredSet":
        paths = [entry.path / entry.facts["file"] for entry in entries]
        hashes = {entry.facts["file"]: entry.facts["sha256"] for entry in entries}
        return cls(WheelSet(paths), hashes)

    @classmethod
    def of_pass(cls, entry: Entry) -> "StoredSet":
        wheels = [entry.path / name for name in entry.facts["wheels"]]
        companions = [entry.path / name for name in entry.facts["companions"]]
        return cls(WheelSet(wheels, companions), entry.facts["hashes"])


@dataclass(frozen=True)
class PassResult:
    """One pass's place in the cache. In a plan, it has no ``slot`` until its input is built."""

    note: str
    slot: CacheSlot | None = None
    entry: Entry | None = None


def through_passes(
    build_inputs: BuildInputs, given: StoredSet | None, *, make: bool
) -> Iterator[PassResult]:
    """Yield each pass that the config asks for. Without ``make``, only look in the cache."""
    settings = _settings_of(build_inputs.target)
    for name, set_pass in table.set_passes(settings).items():
        if given is None:
            yield PassResult(set_pass.note)
            continue
        inputs = {
            "given": list(given.hashes.items()),
            "compiler": build_inputs.compiler.build_key,
            "caller": own_code.digest(__name__),
            **table.inputs(name, settings),
        }
        slot = build_inputs.cache_slot(name, inputs)
        run = functools.partial(_run, build_inputs.context, set_pass, settings, given.files)
        entry = slot.fill(run) if make else slot.entry
        yield PassResult(set_pass.note, slot, entry)
        given = StoredSet.of_pass(entry) if entry else None


def _settings_of(target: Target) -> Settings:
    """Return the settings with the strictest size limit of any Python, since they share files."""
    limit = min(target.settings_for(python).max_size for python in target.pythons())
    return dataclasses.replace(target.settings, max_size=limit)


def _run(
    context: Context, set_pass: SetPass, settings: Settings, given: WheelSet, folder: Path
) -> Facts:
    made = set_pass.run(context, settings, given, folder)
    for old, new in zip(given.wheels, made.wheels, strict=True):
        if debug_archive(old).exists():
            debug_archive(new).parent.mkdir(exist_ok=True)
            shutil.copyfile(debug_archive(old), debug_archive(new))
    return {
        "wheels": [file.name for file in made.wheels],
        "companions": [file.name for file in made.companions],
        "hashes": {file.name: files.sha256(file) for file in (*made.companions, *made.wheels)},
    }
