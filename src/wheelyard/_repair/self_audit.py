"""Applies the audit's rules on loading to a repaired wheel, before it is written."""

import dataclasses
import fnmatch
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import cast

from packaging.tags import Tag

from wheelyard._audit import rules
from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault
from wheelyard._binary.formats import Binary
from wheelyard._config.model import Settings
from wheelyard._config.tables.repair import Repair
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError, bullets
from wheelyard._wheel.unpacked import UnpackedWheel

CPU_RULE = "cpu-features"
# An error under these means a false tag, or a file that cannot be loaded.
_FATAL = (
    *("architecture", CPU_RULE, "initialiser", "symbol-version", "unresolved-library"),
    *("alignment", "executable-stack", "libpython"),
)
# A plugin may get its symbols from a host outside the wheel. A module or a program cannot.
_FATAL_UNLESS_PLUGIN = ("undefined-symbol",)
# Such a wheel works where there is a GPU, or by itself. That may be all that its maker wants.
_REPORTED = ("gpu-at-import", "second-cxx-runtime")


def subject(tree: UnpackedWheel, binaries: Sequence[Binary], settings: Settings) -> AuditedWheel:
    """Present an unpacked wheel to the audit's rules."""
    members = {name: zipfile.ZipInfo(name) for name in map(tree.member, tree.files())}
    return AuditedWheel(Path(tree.file_name), tree, members, binaries, settings, {}, Future())


def tagged(tree: UnpackedWheel, platform: str) -> UnpackedWheel:
    """Return a wheel as the audit is to see it, even if its files keep their old tags."""
    tags = frozenset(Tag(tag.interpreter, tag.abi, platform) for tag in tree.tags)
    return dataclasses.replace(tree, tags=tags)


def leaving_out(settings: Settings, repair: Repair, names: Iterable[str]) -> Settings:
    """Return the settings for ``check``, with each left-out library excluded by its name.

    ``repair.exclude`` may give a path, which the audit cannot see in the repaired wheel.
    """
    repair = dataclasses.replace(repair, exclude=tuple(sorted(set(names))))
    return dataclasses.replace(settings, repair=repair)


def check(
    wheel: AuditedWheel,
    changed: Collection[str],
    skipped: Collection[str] = (),
    of_system: Collection[str] = (),
) -> None:
    """Fail on an error that makes the result unfit, and warn of the others.

    ``changed`` are the edited members. ``of_system`` are more rules whose errors are fatal.
    """
    fatal = {}
    for rule in (*_FATAL, *of_system, *_FATAL_UNLESS_PLUGIN, *_REPORTED):
        if rule in skipped:
            continue
        for fault in dict.fromkeys(_errors(rule, wheel)):
            edited = ", as the repair edited it" if fault.member in changed else ""
            text = console.printable(f"{fault.member}{edited}: {fault.cause} [{rule}]")
            if _is_fatal(rule, fault, wheel):
                fatal[text] = _fix(rule, fault)
            else:
                console.warn(f"{text} Fix: {fault.fix}")
    if fatal:
        raise WheelyardError(
            f"The repaired wheel would fail its audit, so it was not written:{bullets(fatal)}",
            " Also: ".join(dict.fromkeys(fatal.values())),
        )


def _is_fatal(rule: str, fault: Fault, wheel: AuditedWheel) -> bool:
    if rule in _FATAL_UNLESS_PLUGIN:
        return fault.member in _loaded_by_modules_and_programs(wheel)
    return rule not in _REPORTED


def _loaded_by_modules_and_programs(wheel: AuditedWheel) -> set[str]:
    members: set[str] = set()
    for closure in wheel.closures:
        if closure.start.is_module or closure.start.is_program:
            members.update(map(wheel.member, closure.loaded))
    return members


def _fix(rule: str, fault: Fault) -> str:
    if rule == CPU_RULE:
        return f"{fault.fix} --disable-isa-ext-check tags it all the same."
    return fault.fix


def _errors(rule: str, wheel: AuditedWheel) -> Iterator[Fault]:
    waived = [waiver.member for waiver in wheel.settings.audit.waive if waiver.rule == rule]
    apply = cast(Callable[[AuditedWheel], Iterator[Fault]], rules.RULES[rule])
    for fault in apply(wheel):
        is_waived = any(fnmatch.fnmatchcase(fault.member, pattern) for pattern in waived)
        if fault.severity == "error" and not is_waived:
            yield fault
