"""Rules about whether the tag's Pythons can import each extension module."""

import collections
import functools
import re
from collections.abc import Iterator

from packaging.tags import Tag

from wheelyard._audit.audited_wheel import AuditedWheel, stem_of
from wheelyard._audit.finding import Fault, some
from wheelyard._binary.formats import Binary

_VERSIONED = re.compile(r"\.(?:cpython-|cp)(3\d+[tdm]*)(?:-([\w-]+))?\.(?:so|pyd)$")
_IN_SUFFIX = {"i686": "i386", "ppc64le": "powerpc64le", "ppc64": "powerpc64", "armv7l": "arm"}


def abi_tag(subject: AuditedWheel) -> Iterator[Fault]:
    """Each Python that the tag admits finds each extension module, by its file's suffix."""
    modules = collections.defaultdict(list)
    for binary in subject.native:
        if binary.is_module or _VERSIONED.search(binary.path.name):
            modules[binary.path.parent, stem_of(binary)].append(binary)
    for files in modules.values():
        member = subject.member(files[0])
        for tag in sorted(subject.tree.tags, key=str):
            if tag.abi.startswith(("cp", "abi3", "none")) and not any(_fits(f, tag) for f in files):
                cause = f"The tag {tag} admits a Python that cannot import {files[0].path.name}."
                fix = "build it for the tag's ABI and platform, or correct the tag."
                # A wheel may hold one for each Python, or open such a file with ctypes.
                meant = len(files) > 2 or not files[0].is_module
                yield Fault(member, cause, fix, "warning" if meant else "error")
                break


def _fits(binary: Binary, tag: Tag) -> bool:
    name = binary.path.name
    if found := _VERSIONED.search(name):
        version = tag.interpreter if tag.abi == "none" else tag.abi
        return f"cp{found[1]}" == version and _is_for(found[2], binary, tag.platform)
    return not (".abi3." in name and tag.abi.startswith("cp") and tag.abi.endswith("t"))


def _is_for(suffix: str | None, binary: Binary, platform: str) -> bool:
    if suffix is None or binary.system != "linux":
        return suffix in (None, "darwin" if binary.system == "macos" else platform)
    arch = _IN_SUFFIX.get(binary.arches[0], binary.arches[0])
    return suffix.startswith(f"{arch}-linux") and ("musl" in platform or "musl" not in suffix)


def stable_abi(subject: AuditedWheel) -> Iterator[Fault]:
    """An abi3 wheel uses only the stable ABI of its oldest Python, by abi3audit's table."""
    tags = (
        re.fullmatch(r"cp3(\d\d?)", t.interpreter) for t in subject.tree.tags if t.abi == "abi3"
    )
    oldest = min((int(found[1]) for found in tags if found), default=None)
    for binary in subject.native if oldest else ():
        names = {name for name in binary.imports if name.startswith(("Py", "_Py"))}
        names -= {name for name in names if any(name in one.exports for one in subject.native)}
        if not names or not oldest or _VERSIONED.search(binary.path.name):
            continue
        added, member = _stable_since(), subject.member(binary)
        fix = f"build it with Py_LIMITED_API=0x03{oldest:02x}0000, or correct the tag."
        if private := names - added.keys():
            yield Fault(member, f"This uses more than the stable ABI: {some(private)}.", fix)
        if later := {name for name in names - private if added[name] > oldest}:
            needed = max(added[name] for name in later)
            yield Fault(
                member, f"This needs Python 3.{needed}, not 3.{oldest}: {some(later)}.", fix
            )


@functools.cache
def _stable_since() -> dict[str, int]:
    """Read abi3audit's table. Its own readers would parse each binary again, far more slowly."""
    from abi3info import DATAS, FUNCTIONS

    return {symbol.name: one.added.minor for symbol, one in {**FUNCTIONS, **DATAS}.items()}
