"""Works out what a release lost, gained and changed since an earlier one.

Each new wheel is set beside the old wheel that the same user would have got: the one for the same
platform and Python. So one abi3 wheel can follow five others, and two can follow a universal2:

    the user              the old wheel              the new wheel
    macos-arm64, 3.12     cp312-cp312, universal2    cp312-abi3, arm64       a pair
    macos-arm64, 3.13     cp313-cp313, universal2    cp312-abi3, arm64       a pair
    macos-arm64, 3.11     cp311-cp311, universal2    none                    a lost Python
    macos-x86_64, 3.12    cp312-cp312, universal2    none for that CPU       a lost platform
    windows-x86_64, 3.12  none                       cp312-abi3, win_amd64   a newcomer

The contents are compared for each pair. A newcomer must at least have native code, if the likest
old wheel had any.
"""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from wheelyard._compare import binaries, names, packages, requirements, wheels
from wheelyard._compare.contents import Contents
from wheelyard._compare.releases import Release
from wheelyard._compare.wheels import ANY, TaggedPython, Wheel
from wheelyard._config.matrix import DEFAULT_PYTHONS, admits
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._systems import platforms

Change = Literal["lost", "gained", "changed", "resized"]
STATIC_LIBRARY = "static-library"
_CURRENT = [TaggedPython.named(name) for name in DEFAULT_PYTHONS]
_FIRST_FREE_THREADED = (3, 14)  # 3.13's build was an experiment.
# A binary is shown as resized if it changed by at least this share and these bytes.
_NOTABLE_SHARE = 0.1
_NOTABLE_BYTES = 500_000


@dataclass(frozen=True)
class Difference:
    """One row of a comparison.

    ``excuse`` says why a loss harms no user. ``platform`` is empty for the whole release.
    """

    change: Change
    kind: str
    name: str
    platform: str = ""
    detail: str = ""
    excuse: str = ""


@dataclass(frozen=True)
class Pair:
    """An old wheel, and the new one that takes its place on one platform."""

    platform: str
    old: Wheel
    new: Wheel


class Comparison:
    """Two releases. Old wheels that no new one follows are not read.

    ``siblings`` are other variants that follow the same old release, and may share its platforms.
    """

    def __init__(self, old: Release, new: Release, siblings: Sequence[Release] = ()) -> None:
        self._siblings = siblings
        self.old = old
        self.new = new
        named = [wheel.named_pythons for wheel in (*old.wheels, *new.wheels)]
        self._pythons = sorted(set(_CURRENT).union(*named))
        self.platforms = sorted(_platforms(old) | _platforms(new))
        self.pairs = [pair for platform in self.platforms for pair in self._pairs(platform)]
        # A wheel for a new platform or Python follows none, and must still have native code.
        paired = {pair.new for pair in self.pairs}
        self._newcomers = []
        for wheel in new.wheels:
            if old.wheels and wheel not in paired and not self._is_fallback(wheel):
                self._newcomers.append(Pair(wheel.platforms[0], _likest(old.wheels, wheel), wheel))
        self._read = list(dict.fromkeys(pair.old for pair in (*self.pairs, *self._newcomers)))
        wheels.read_all([*new.wheels, *self._read])

    @functools.cached_property
    def is_old_by_wheelyard(self) -> bool:
        """Whether wheelyard made the old release, on every platform."""
        samples = {wheel.platforms[0]: wheel for wheel in (*self.old.wheels, *self._read)}
        # The first wheel by another tool ends the reading.
        outcomes = (wheel.read() for wheel in (*self._read, *samples.values()))
        return bool(samples) and all(
            isinstance(outcome, Contents) and outcome.is_by_wheelyard for outcome in outcomes
        )

    def differences(self) -> list[Difference]:
        found = [*self._of_platforms(), *self._of_sdist(), *self._unreadable()]
        for platform in self.platforms:
            found += self._of_pythons(platform)
        for pair in filter(_is_readable, self.pairs):
            found += self._of_native_code(pair)
            found += self._of_contents(pair)
        followed = {pair.platform for pair in self.pairs}
        for pair in filter(_is_readable, self._newcomers):
            found += self._of_native_code(pair)
            if pair.platform in pair.old.platforms and pair.platform not in followed:
                found += self._of_contents(pair)
            elif not followed:
                found += _of_packages(pair)
        # The wheels of a platform's Pythons differ alike, so the newest speaks for them.
        unique = {(each.change, each.kind, each.name, each.platform): each for each in found}
        return list(unique.values())

    def _pairs(self, platform: str) -> list[Pair]:
        pairs = []
        for python in self._pythons:
            old = _chosen(self.old, platform, python)
            new = _chosen(self.new, platform, python)
            if old and new:
                pairs.append(Pair(platform, old, new))
        return list(dict.fromkeys(pairs))

    def _is_fallback(self, wheel: Wheel) -> bool:
        """Say whether it is a pure wheel beside native ones, for the platforms that have none."""
        return wheel.platforms == [ANY] and _platforms(self.new) != {ANY}

    def _of_platforms(self) -> Iterator[Difference]:
        old = _platforms(self.old)
        new = _platforms(self.new)
        for platform in sorted(new - old):
            yield Difference("gained", "platform", platform)
        if ANY in new:
            return  # If that leaves a platform without its native code, that is the loss.
        new = new.union(*map(_platforms, self._siblings))
        lost = old - new - {ANY}
        if ANY in old:  # No set of wheels covers as much, so one for each system has to do.
            systems = {known.system for known in platforms.PLATFORMS.values()}
            lost |= systems - {name.partition("-")[0] for name in new | lost}
        for platform in sorted(lost):
            yield Difference("lost", "platform", platform)

    def _of_sdist(self) -> Iterator[Difference]:
        if self.new.sdist and not self.old.sdist:
            yield Difference("gained", "sdist", "sdist")
        elif self.old.sdist and not any(new.sdist for new in (self.new, *self._siblings)):
            yield Difference("lost", "sdist", "sdist")

    def _unreadable(self) -> Iterator[Difference]:
        for wheel in self._read:
            if isinstance(error := wheel.read(), WheelyardError):
                # Even one that is no ZIP file: a proxy may have sent a page in its place.
                yield Difference("lost", "unreadable", wheel.file.name, "", error.cause)

    def _of_pythons(self, platform: str) -> Iterator[Difference]:
        if platform not in _platforms(self.new) or not {platform, ANY} & _platforms(self.old):
            return
        named = {python for wheel in self.old.wheels for python in wheel.named_pythons}
        for python in self._pythons:
            old = _chosen(self.old, platform, python)
            new = _chosen(self.new, platform, python)
            # A py3 wheel installs on any Python, and promises only the usual ones.
            was_promised = python in _CURRENT or python in named
            was_served = old is not None and self._admits(self.old, old, python)
            is_served = new is not None and self._admits(self.new, new, python)
            if is_served and not was_served:
                yield Difference("gained", "python", str(python), platform)
            elif was_served and was_promised and not is_served:
                yield Difference("lost", "python", str(python), platform, "", self._excuse(python))

    def _admits(self, release: Release, wheel: Wheel, python: TaggedPython) -> bool:
        """Go by ``requires-python``. An old wheel that was not read goes by its tags alone."""
        if release is self.old and wheel not in self._read:
            return True
        outcome = wheel.read()
        return not isinstance(outcome, Contents) or admits(allowed_by(outcome), python.version)

    def _excuse(self, python: TaggedPython) -> str:
        """Say why the loss of a Python harms no user. The text is empty if it does."""
        if not any(self._admits(self.new, wheel, python) for wheel in self.new.wheels):
            return "requires-python rules it out"
        if (python.major, python.minor) < (_CURRENT[0].major, _CURRENT[0].minor):
            return "past its end of life"
        if python.is_free_threaded and (python.major, python.minor) < _FIRST_FREE_THREADED:
            return "it was experimental"
        return ""

    def _of_native_code(self, pair: Pair) -> Iterator[Difference]:
        old = pair.old.contents
        had_code = bool(old.binaries or old.static_libraries)
        has_code = binaries.has_native_code(old, pair.new.contents, self._new_binaries(pair))
        if had_code != has_code:
            yield Difference("lost" if had_code else "gained", "native-code", "all", pair.platform)

    def _new_binaries(self, pair: Pair) -> list[str]:
        paths = list(pair.new.contents.binaries)
        for companion in self.new.companions:
            if pair.platform in companion.platforms:
                paths += companion.contents.binaries
        return paths

    def _of_contents(self, pair: Pair) -> Iterator[Difference]:
        old = pair.old.contents
        new = pair.new.contents
        yield from _of_packages(pair)
        old_scripts = set(map(names.stem, old.scripts))
        new_scripts = set(map(names.stem, new.scripts))
        scripts = names.lost_and_gained(old_scripts, new_scripts)
        yield from _lost_and_gained("script", pair, *scripts)
        yield from _of_binaries(pair, self._new_binaries(pair))
        yield from _of_static_libraries(pair)
        companions = [wheel.contents.metadata.get("Name", "") for wheel in self.new.companions]
        for change, name, detail in requirements.differences(old, new, companions):
            yield Difference(change, "requirement", name, pair.platform, detail)
        before, now = pair.old.oldest_system(), pair.new.oldest_system()
        if before and now and before != now:
            yield Difference("changed", "system", "oldest", pair.platform, f"{before} -> {now}")


def allowed_by(contents: Contents) -> SpecifierSet:
    """Return a wheel's ``requires-python``. pip ignores one that is not valid."""
    try:
        return SpecifierSet(str(contents.metadata.get("Requires-Python", "")))
    except InvalidSpecifier:
        return SpecifierSet()


def _platforms(release: Release) -> set[str]:
    return {platform for wheel in release.wheels for platform in wheel.platforms}


def _chosen(release: Release, platform: str, python: TaggedPython) -> Wheel | None:
    """Return the wheel that an installer takes: the most specific of those that fit."""

    def rank(wheel: Wheel) -> tuple[bool, bool, int]:
        return platform in wheel.platforms, python in wheel.named_pythons, -len(wheel.platforms)

    fitting = [wheel for wheel in release.wheels if {platform, ANY} & set(wheel.platforms)]
    return max((wheel for wheel in fitting if wheel.serves(python)), key=rank, default=None)


def _likest(candidates: Sequence[Wheel], wheel: Wheel) -> Wheel:
    """Return the candidate for the newest Python, of the wheel's own platform if there is one."""

    def rank(other: Wheel) -> tuple[bool, list[TaggedPython]]:
        return bool(set(other.platforms) & set(wheel.platforms)), sorted(other.named_pythons)

    return max(candidates, key=rank)


def _is_readable(pair: Pair) -> bool:
    return isinstance(pair.old.read(), Contents)


def _lost_and_gained(
    kind: str, pair: Pair, lost: Sequence[str], gained: Sequence[str]
) -> Iterator[Difference]:
    yield from (Difference("lost", kind, name, pair.platform) for name in lost)
    yield from (Difference("gained", kind, name, pair.platform) for name in gained)


def _of_packages(pair: Pair) -> Iterator[Difference]:
    old = pair.old.contents.layout
    new = pair.new.contents.layout
    return _lost_and_gained("package", pair, packages.missing(old, new), packages.gained(old, new))


def _of_binaries(pair: Pair, new_paths: Sequence[str]) -> Iterator[Difference]:
    """Compare binaries by stem, since one may move to another folder. Bundled ones may vary."""
    old = pair.old.contents
    new = pair.new.contents
    # A library does not replace a program of the same name.
    for are_libraries in (True, False):
        before = binaries.by_stem(list(old.binaries), are_libraries)
        now = binaries.by_stem(new_paths, are_libraries)
        lost, gained = names.lost_and_gained(before, now)
        lost = [stem for stem in lost if not all(map(names.is_bundled, before[stem]))]
        gained = [stem for stem in gained if not all(map(names.is_bundled, now[stem]))]
        for stem in sorted(before.keys() & now.keys()):
            lost += binaries.lost_namesakes(stem, before[stem], now[stem])
            was = max(old.binaries[path] for path in before[stem])
            size = max(new.binaries.get(path, 0) for path in now[stem])
            # A file in a companion has no size here.
            if was and size and abs(size - was) >= max(_NOTABLE_BYTES, was * _NOTABLE_SHARE):
                detail = f"{console.megabytes(was)} -> {console.megabytes(size)} unpacked"
                yield Difference("resized", "binary", stem, pair.platform, detail)
        yield from _lost_and_gained("binary", pair, lost, gained)


def _of_static_libraries(pair: Pair) -> Iterator[Difference]:
    """Compare static libraries. A compiler needs its runtime, and most others are leftovers."""
    old_runtimes, old_others = binaries.static_libraries(pair.old.contents)
    new_runtimes, new_others = binaries.static_libraries(pair.new.contents)
    yield from _lost_and_gained("binary", pair, *names.lost_and_gained(old_runtimes, new_runtimes))
    yield from _lost_and_gained(
        STATIC_LIBRARY, pair, *names.lost_and_gained(old_others, new_others)
    )
