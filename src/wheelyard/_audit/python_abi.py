"""Rules about whether the tag's Pythons can import each extension module."""

import collections
import functools
import re
from collections.abc import Iterator

from packaging.tags import Tag

from wheelyard._audit.audited_wheel import AuditedWheel, stem_of
from wheelyard._audit.finding import Fault, some
from wheelyard._binary.formats import Binary
from wheelyard._systems import protocol
from wheelyard._wheel import split_record

_VERSIONED_SUFFIX = re.compile(
    r"\.(?:cpython-|cp)(?P<abi>3\d+[tdm]*)(?:-(?P<platform>[\w-]+))?\.(?:so|pyd)$"
)
_FIRST_FREE_THREADED = 13


def abi_tag(wheel: AuditedWheel) -> Iterator[Fault]:
    """Each Python that the tag admits finds each extension module, by its file's suffix."""
    modules = collections.defaultdict(list)
    for binary in wheel.native:
        if binary.is_module or _VERSIONED_SUFFIX.search(binary.path.name):
            modules[binary.path.parent, stem_of(binary)].append(binary)
    tags = [tag for tag in wheel.tree.tags if tag.abi.startswith(("cp", "abi3", "none"))]
    for builds in modules.values():
        for tag in sorted(tags, key=str):
            if any(_is_importable(binary, tag) for binary in builds):
                continue
            first = builds[0]
            cause = f"The tag {tag} admits a Python that cannot import {first.path.name}."
            fix = "build it for the tag's ABI and platform, or correct the tag."
            # A wheel for many Pythons may hold a build for each, and ctypes may open any file.
            has_one_for_each = len(builds) > 2 and not tag.abi.startswith("cp")
            may_be_meant = has_one_for_each or not first.is_module
            yield Fault(wheel.member(first), cause, fix, "warning" if may_be_meant else "error")
            break
    yield from _full_abi_under_no_abi_tag(wheel)


def _full_abi_under_no_abi_tag(wheel: AuditedWheel) -> Iterator[Fault]:
    """Report a module with no suffix. Every Python finds it, and it crashes in another ABI."""
    tags = [tag for tag in wheel.tree.tags if tag.abi == "none" and _admits_several_abis(tag)]
    if not tags:
        return
    for binary in wheel.native:
        if not binary.is_module or _VERSIONED_SUFFIX.search(binary.path.name):
            continue
        if unstable := _taken_from_python(wheel, binary) - _stable_since().keys():
            cause = (
                f"This uses one Python's own ABI ({some(unstable, 3)}), and the tag"
                f" {min(map(str, tags))} admits Pythons with another."
            )
            yield Fault(wheel.member(binary), cause, "tag the wheel with its ABI, such as cp314.")


def _admits_several_abis(tag: Tag) -> bool:
    minor = re.fullmatch(r"cp3(\d+)", tag.interpreter)
    return minor is None or int(minor[1]) >= _FIRST_FREE_THREADED


def _is_importable(binary: Binary, tag: Tag) -> bool:
    if suffix := _VERSIONED_SUFFIX.search(binary.path.name):
        abi = tag.interpreter if tag.abi == "none" else tag.abi
        return f"cp{suffix['abi']}" == abi and _fits_platform(suffix["platform"], binary, tag)
    is_free_threaded = tag.abi.endswith("t")  # As in cp314t and abi3t.
    return not (is_free_threaded and ".abi3." in binary.path.name)


def stable_abi(wheel: AuditedWheel) -> Iterator[Fault]:
    """An abi3 wheel uses only the stable ABI of its oldest Python, by abi3audit's table."""
    oldest = _oldest_abi3_minor(wheel)
    if not oldest:
        return
    hex_version = f"0x03{oldest:02x}0000"
    fix = f"build it with Py_LIMITED_API={hex_version}, or correct the tag."
    for binary in wheel.native:
        names = _taken_from_python(wheel, binary)
        if not names or _VERSIONED_SUFFIX.search(binary.path.name):
            continue
        member = wheel.member(binary)
        stable_since = _stable_since()
        if unstable := names - stable_since.keys():
            yield Fault(member, f"This uses more than the stable ABI: {some(unstable)}.", fix)
        if newer := {name for name in names - unstable if stable_since[name] > oldest}:
            needed = max(stable_since[name] for name in newer)
            cause = f"This needs Python 3.{needed}, not 3.{oldest}: {some(newer)}."
            yield Fault(member, cause, fix)


def narrow_tag(wheel: AuditedWheel) -> Iterator[Fault]:
    """A wheel is built for one Python only if it has to be."""
    is_for_one_python = all(re.fullmatch(r"cp3\d+", tag.abi) for tag in wheel.tree.tags)
    has_bytecode = any(member.endswith(".pyc") for member in wheel.members)
    if not is_for_one_python or has_bytecode or not wheel.native:
        return
    taken = set()
    for binary in wheel.native:
        taken |= _taken_from_python(wheel, binary)
    if not taken and not any(binary.is_module for binary in wheel.native):
        if split_record.read(wheel.tree):  # Its Pythons share the large files already.
            return
        cause = "None of its binaries uses Python's C API, so one wheel could serve every Python."
        fix = 'tag it py3-none, as with wheel.py-api = "py3" in scikit-build-core'
        yield Fault(
            "", cause, f"{fix}." if wheel.settings.split else f"{fix}, or use split.", "note"
        )
    elif taken and taken <= _stable_since().keys():
        oldest = max(_stable_since()[name] for name in taken)
        cause = f"It calls only functions that are in the stable ABI of Python 3.{oldest}."
        fix = "build it with Py_LIMITED_API and tag it abi3, so that it serves later Pythons too."
        yield Fault("", cause, fix, "note")


def _oldest_abi3_minor(wheel: AuditedWheel) -> int | None:
    minors = []
    for tag in wheel.tree.tags:
        if tag.abi == "abi3" and (found := re.fullmatch(r"cp3(\d\d?)", tag.interpreter)):
            minors.append(int(found[1]))
    return min(minors, default=None)


def _taken_from_python(wheel: AuditedWheel, binary: Binary) -> set[str]:
    names = {name for name in binary.imports if name.startswith(("Py", "_Py"))}
    for library in wheel.native:
        if names:  # A large library's exports are slow to read.
            names -= library.exports
    return names


@functools.cache
def _stable_since() -> dict[str, int]:
    """Read abi3audit's table. Its own readers would parse each binary again, far more slowly."""
    from abi3info import DATAS, FUNCTIONS

    return {symbol.name: entry.added.minor for symbol, entry in {**FUNCTIONS, **DATAS}.items()}


def _fits_platform(suffix: str | None, binary: Binary, tag: Tag) -> bool:
    if suffix is None:
        return True
    parsed = protocol.named(binary.system).tags.parse(tag.platform)
    # The rule on architectures reports a binary under another system's tag.
    return parsed is None or parsed.imports_suffix(suffix, binary)
