"""The table of rules, and the audit that applies them."""

import concurrent.futures
import contextlib
import dataclasses
import fnmatch
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from packaging.utils import canonicalize_name

from wheelyard._audit import contents, desktop, linking, machine, metadata, python_abi, symbols
from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault, Finding
from wheelyard._audit.release_set import release_set
from wheelyard._audit.zip_form import zip_form
from wheelyard._binary import formats
from wheelyard._binary.malformed import MalformedBinaryError
from wheelyard._config.model import Settings
from wheelyard._config.tables.gates import Waiver
from wheelyard._util.context import Context
from wheelyard._util.errors import UsageError, nearest
from wheelyard._wheel import archive
from wheelyard._wheel.archive import BadWheelError
from wheelyard._wheel.unpacked import UnpackedWheel

Rule = Callable[[AuditedWheel], Iterator[Fault]]

_MODULE = re.compile(r".*\.(abi3t?\.so|cpython-3[\w-]+\.so|pyd)")
_RANKS = {"error": 0, "warning": 1, "note": 2}
# A rule's name is its function's. Waivers and scripts rely on it, so it never changes.
_OF_ONE_WHEEL: tuple[Rule, ...] = (
    zip_form,
    metadata.record,
    metadata.agreement,
    metadata.platform_tag,
    metadata.local_version,
    metadata.pypi_metadata,
    metadata.licence_file,
    metadata.entry_points,
    machine.architecture,
    machine.alignment,
    machine.executable_stack,
    machine.cpu_features,
    linking.unresolved_library,
    linking.gpu_at_import,
    linking.libpython,
    linking.search_path,
    linking.unbounded_provider,
    symbols.symbol_version,
    symbols.undefined_symbol,
    symbols.llvm_exports,
    symbols.cxx_runtime_exports,
    python_abi.abi_tag,
    python_abi.stable_abi,
    contents.bundled_driver,
    contents.cuda_stub_name,
    contents.gpu_targets,
    contents.run_bit,
    contents.nanobind_domain,
    contents.duplicate_library,
    contents.debug_data,
    contents.symbolic_link,
    contents.required_file,
    contents.bundled_licence,
    desktop.minimum_os,
    desktop.signature,
    desktop.msvc_runtime,
    desktop.long_path,
    metadata.twine_check,
)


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


def name_of(rule: Callable[..., object]) -> str:
    return rule.__name__.replace("_", "-")


_ALL: tuple[Callable[..., object], ...] = (malformed, *_OF_ONE_WHEEL, release_set, unused_waiver)
RULES = {name_of(rule): rule for rule in _ALL}


def check_waivers(settings: Settings) -> None:
    """Refuse a waiver of a rule that does not exist, before any work."""
    known = list(map(name_of, _OF_ONE_WHEEL))
    for waiver in settings.audit.waive:
        if waiver.rule not in known:
            raise UsageError(
                f"tool.wheelyard.audit.waive: {waiver.rule} is no rule that can be waived.",
                f"the nearest is {nearest(waiver.rule, known)}.",
            )


def audit(context: Context, wheels: Sequence[Path], settings: Settings) -> list[Finding]:
    """Apply every rule to each wheel, and then to all of them as one release."""
    check_waivers(settings)
    neighbours = dict(_file_names(wheels)) if len(wheels) > 1 else {}
    findings = [one for wheel in wheels for one in _audit_one(context, wheel, settings, neighbours)]
    findings = _waived(findings, settings.audit.waive, wheels[0].name)
    return [*findings, *as_one_release(wheels)]


def as_one_release(wheels: Sequence[Path]) -> list[Finding]:
    """Apply only the rule that compares wheels."""
    faults = release_set(wheels) if len(wheels) > 1 else ()
    return [Finding(name_of(release_set), wheel.name, fault) for wheel, fault in faults]


def _file_names(wheels: Sequence[Path]) -> Iterator[tuple[str, set[str]]]:
    for wheel in wheels:
        with contextlib.suppress(BadWheelError), archive.opened(wheel) as zipped:
            names = {name.rpartition("/")[2].lower() for name in zipped.namelist()}
            yield canonicalize_name(wheel.name.partition("-")[0]), names


def _audit_one(
    context: Context, wheel: Path, settings: Settings, neighbours: Mapping[str, set[str]]
) -> list[Finding]:
    found: list[tuple[Callable[..., object], Fault]] = []

    @contextlib.contextmanager
    def tolerant() -> Iterator[None]:
        try:
            yield
        except (BadWheelError, MalformedBinaryError) as error:
            found.append((malformed, malformed(error, scratch)))

    with context.scratch() as scratch, tolerant(), concurrent.futures.ThreadPoolExecutor(1) as pool:
        with archive.opened(wheel) as zipped:
            members = {one.filename: one for one in zipped.infolist() if not one.is_dir()}
        twine = pool.submit(metadata.ask_twine, context, wheel)
        tree = UnpackedWheel.unpack(wheel, scratch)
        binaries: list[formats.Binary] = []
        for name in members:
            with tolerant():
                read = formats.require if _MODULE.fullmatch(name) else formats.read
                binaries += filter(None, [read(scratch / name)])
        subject = AuditedWheel(wheel, tree, members, binaries, settings, neighbours, twine)
        for rule in _OF_ONE_WHEEL:
            with tolerant():
                found.extend((rule, fault) for fault in rule(subject))
    # Several closures can lead to one fault. Its gravest form counts.
    found.sort(key=lambda pair: (_RANKS[pair[1].severity], name_of(pair[0])))
    unique: dict[object, Finding] = {}
    for check, fault in found:
        unique.setdefault(
            (check, fault.member, fault.cause), Finding(name_of(check), wheel.name, fault)
        )
    return list(unique.values())


def _waived(findings: Iterable[Finding], waivers: Sequence[Waiver], wheel: str) -> list[Finding]:
    """Turn what is waived into notes, and report the waivers that are left over."""
    result, unused = [], dict.fromkeys(waivers)
    for finding in findings:
        fault = finding.fault
        for waiver in waivers:
            if waiver.rule == finding.rule and fnmatch.fnmatchcase(fault.member, waiver.member):
                unused.pop(waiver, None)
                fault = Fault(fault.member, fault.cause, f"none; waived: {waiver.reason}", "note")
        result.append(dataclasses.replace(finding, fault=fault))
    return [*result, *(Finding(name_of(unused_waiver), wheel, f) for f in unused_waiver(unused))]
