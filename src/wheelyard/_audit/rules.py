"""The table of rules, and the audit that applies them."""

import concurrent.futures
import contextlib
import dataclasses
import fnmatch
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from wheelyard._audit import (
    contents,
    linking,
    llvm,
    machine,
    metadata,
    pypi,
    python_abi,
    split_set,
    stray_files,
    symbols,
)
from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import AuditFinding, Fault
from wheelyard._audit.formats.table import RULES as OF_ONE_FORMAT
from wheelyard._audit.release_set import release_set
from wheelyard._audit.zip_form import zip_form
from wheelyard._binary import formats
from wheelyard._binary.formats import Binary
from wheelyard._binary.malformed import MalformedBinaryError
from wheelyard._config.model import Settings
from wheelyard._config.tables.gates import Waiver
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError, nearest
from wheelyard._gpu import audit as gpu_audit
from wheelyard._wheel import archive, split_record
from wheelyard._wheel.archive import BadWheelError
from wheelyard._wheel.filenames import project_of_wheel
from wheelyard._wheel.split_record import SplitRecord
from wheelyard._wheel.unpacked import UnpackedWheel

Rule = Callable[[AuditedWheel], Iterator[Fault]]

_SEVERITY_ORDER = {"error": 0, "warning": 1, "note": 2}
# A rule's name is its function's. Waivers and scripts rely on it, so it never changes.
_OF_THE_PACKAGING: tuple[Rule, ...] = (
    zip_form,
    metadata.record,
    metadata.agreement,
    pypi.platform_tag,
    pypi.local_version,
    pypi.pypi_metadata,
    pypi.licence_file,
    metadata.entry_points,
    stray_files.stray_file,
)
_OF_THE_CONTENTS: tuple[Rule, ...] = (
    machine.architecture,
    linking.unresolved_library,
    linking.gpu_at_import,
    linking.libpython,
    linking.search_path,
    linking.unbounded_provider,
    symbols.undefined_symbol,
    python_abi.abi_tag,
    python_abi.stable_abi,
    python_abi.narrow_tag,
    llvm.unused_llvm,
    contents.run_bit,
    contents.nanobind_domain,
    contents.duplicate_library,
    contents.symbolic_link,
    contents.required_file,
    llvm.bundled_licence,
    *gpu_audit.RULES,
    *OF_ONE_FORMAT,
)
_OF_ONE_WHEEL = (*_OF_THE_PACKAGING, *_OF_THE_CONTENTS, metadata.twine_check)


def malformed(error: BadWheelError | MalformedBinaryError, folder: Path) -> Fault:
    """The archive and its binaries can be read, within the limits. This cannot be waived."""
    if isinstance(error, BadWheelError):
        return Fault(error.member, error.cause, error.fix)
    return Fault(error.path.relative_to(folder).as_posix(), error.cause, error.fix)


def unused_waiver(waivers: Iterable[Waiver]) -> Iterator[Fault]:
    """Each waiver matches a finding."""
    for waiver in waivers:
        cause = f"The waiver of {waiver.rule} matches nothing."
        yield Fault(waiver.member, cause, "remove it from audit.waive.", "warning")


def unshipped_code() -> None:
    """A build that compiles code ships some. The build checks this, since no wheel shows it."""


def name_of(rule: Callable[..., object]) -> str:
    return rule.__name__.replace("_", "-")


_ALL: tuple[Callable[..., object], ...] = (
    malformed,
    *_OF_ONE_WHEEL,
    split_set.companion,
    release_set,
    unshipped_code,
    unused_waiver,
)
RULES = {name_of(rule): rule for rule in _ALL}


def check_waivers(settings: Settings) -> None:
    """Refuse a waiver of a rule that does not exist, before any work."""
    known = [*map(name_of, _OF_ONE_WHEEL), name_of(unshipped_code)]
    for waiver in settings.audit.waive:
        if waiver.rule not in known:
            raise UsageError(
                f"tool.wheelyard.audit.waive: {waiver.rule} is no rule that can be waived.",
                f"the nearest is {nearest(waiver.rule, known)}.",
            )


def inputs(settings: Settings) -> dict[str, object]:
    """Return all that the findings depend on, apart from the wheel. Every machine agrees on it."""
    return {
        "audit": dataclasses.asdict(settings.audit),
        "repair": dataclasses.asdict(settings.repair),
        "llvm": settings.llvm is not None,
        "split": settings.split is not None,
        **gpu_audit.inputs(settings),
    }


def audit(context: Context, wheels: Sequence[Path], settings: Settings) -> list[AuditFinding]:
    """Apply every rule to each wheel, and then to all of them as one release."""
    check_waivers(settings)
    neighbours = _file_names_by_project(wheels) if len(wheels) > 1 else {}
    findings = []
    for wheel in wheels:
        findings += _gravest_first(_examine(context, wheel, settings, neighbours))
    whole = [wheel for wheel in wheels if not _is_companion(wheel)]
    findings = _apply_waivers(findings, settings.audit.waive, wheels[0].name)
    if not whole:  # The waivers are for the wheel that these serve.
        findings = [finding for finding in findings if finding.rule != name_of(unused_waiver)]
    return [*findings, *as_one_release(whole)]


def _is_companion(wheel: Path) -> bool:
    with contextlib.suppress(BadWheelError):  # Another rule reports that.
        return split_record.is_companion(wheel)
    return False


def as_one_release(wheels: Sequence[Path]) -> list[AuditFinding]:
    """Apply only the rule that compares wheels."""
    if len(wheels) < 2:
        return []
    rule = name_of(release_set)
    return [AuditFinding(rule, wheel.name, fault) for wheel, fault in release_set(wheels)]


def _file_names_by_project(wheels: Sequence[Path]) -> dict[str, set[str]]:
    projects: dict[str, set[str]] = {}
    for wheel in wheels:
        with contextlib.suppress(BadWheelError), archive.opened(wheel) as zipped:
            names = {member.rpartition("/")[2].lower() for member in zipped.namelist()}
            projects[project_of_wheel(wheel.name)] = names
    return projects


def _examine(
    context: Context, file: Path, settings: Settings, neighbours: Mapping[str, set[str]]
) -> list[AuditFinding]:
    with context.scratch() as scratch, context.scratch() as companions:
        collector = _Collector(file, scratch)
        with collector.reporting_malformed(), concurrent.futures.ThreadPoolExecutor(1) as pool:
            with archive.opened(file) as zipped:
                entries = [entry for entry in zipped.infolist() if not entry.is_dir()]
            members = {entry.filename: entry for entry in entries}
            # twine is slow to start, so it runs beside the other rules, and is asked last.
            twine = pool.submit(metadata.ask_twine_once, context, file, entries)
            tree = UnpackedWheel.unpack(file, scratch)
            record = split_record.read(tree) or SplitRecord()
            binaries = collector.read_binaries(members, record)
            wheel = AuditedWheel(file, tree, members, binaries, settings, neighbours, twine)
            collector.apply(_OF_THE_PACKAGING, wheel)
            lacking = list(split_set.companion(file, tree, record, companions))
            collector.add(split_set.companion, lacking)
            if record.moved:  # That rule has put the real binaries in place of their stand-ins.
                binaries = collector.read_binaries(members, record)
                wheel = dataclasses.replace(wheel, binaries=binaries)
            # A companion's binaries are read as part of the wheel that they left.
            if record.is_companion:  # It is a file of its own on the index, so it needs its own.
                collector.apply([llvm.bundled_licence], wheel)
            elif not lacking:
                collector.apply(_OF_THE_CONTENTS, wheel)
            collector.apply([metadata.twine_check], wheel)
    return collector.findings


class _Collector:
    """The findings on one wheel, which is unpacked in ``folder``. A bad file is one more."""

    def __init__(self, file: Path, folder: Path) -> None:
        self.findings: list[AuditFinding] = []
        self._file = file
        self._folder = folder

    def add(self, rule: Callable[..., object], faults: Iterable[Fault]) -> None:
        for fault in faults:
            self.findings.append(AuditFinding(name_of(rule), self._file.name, fault))

    def apply(self, rules: Iterable[Rule], wheel: AuditedWheel) -> None:
        for rule in rules:
            with self.reporting_malformed():
                self.add(rule, rule(wheel))

    def read_binaries(self, members: Iterable[str], record: SplitRecord) -> list[Binary]:
        binaries = []
        for member in members:
            # Python will import a file of such a name, so it has to be a binary.
            read = formats.require if formats.is_named_as_module(member) else formats.read
            with self.reporting_malformed():
                if binary := read(self._folder / member):
                    binaries.append(split_set.with_old_names(binary, record))
        return binaries

    @contextlib.contextmanager
    def reporting_malformed(self) -> Iterator[None]:
        try:
            yield
        except (BadWheelError, MalformedBinaryError) as error:
            self.add(malformed, [malformed(error, self._folder)])


def _gravest_first(findings: Iterable[AuditFinding]) -> list[AuditFinding]:
    """Sort the findings. Several closures can lead to one fault, whose gravest form counts."""

    def order(finding: AuditFinding) -> tuple[int, str]:
        return _SEVERITY_ORDER[finding.fault.severity], finding.rule

    unique: dict[tuple[str, str, str], AuditFinding] = {}
    for finding in sorted(findings, key=order):
        unique.setdefault((finding.rule, finding.fault.member, finding.fault.cause), finding)
    return list(unique.values())


def _apply_waivers(
    findings: Iterable[AuditFinding], waivers: Sequence[Waiver], wheel: str
) -> list[AuditFinding]:
    """Turn what is waived into notes, and report the waivers that are left over."""
    result = []
    unused = dict.fromkeys(each for each in waivers if each.rule != name_of(unshipped_code))
    for finding in findings:
        fault = finding.fault
        for waiver in waivers:
            if waiver.rule == finding.rule and fnmatch.fnmatchcase(fault.member, waiver.member):
                unused.pop(waiver, None)
                fault = Fault(fault.member, fault.cause, f"none; waived: {waiver.reason}", "note")
        result.append(dataclasses.replace(finding, fault=fault))
    for fault in unused_waiver(unused):
        result.append(AuditFinding(name_of(unused_waiver), wheel, fault))
    return result
