"""Replaces each binary of a wheel whose link was recorded by a smaller one, where that is safe."""

import collections
import dataclasses
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wheelyard._binary.formats import Binary
from wheelyard._core import console, files
from wheelyard._core.errors import UsageError
from wheelyard._facts.file_names import checksum_of
from wheelyard._link import merged, records
from wheelyard._link.dialect import Fingerprint
from wheelyard._link.records import CannotRepeatLinkError, Record, StaleRecordError
from wheelyard._llvm import backends
from wheelyard._repair.request import RepairContext, Request, matcher
from wheelyard._repair.second_link import SecondLink, SecondLinkResult
from wheelyard._wheel.unpacked import UnpackedWheel

_NOT_RECORDED = "no recorded link made it"
_HOW_TO_RECORD = (
    "build it again, from an empty build folder, with CMAKE_C_LINKER_LAUNCHER and "
    "CMAKE_CXX_LINKER_LAUNCHER set to wheelyard-link, and with Ninja or Make as CMake's generator. "
    "Then repair it within a day, on the same machine and with the same WHEELYARD_CACHE. "
    f"A link is recorded only if it takes {merged.SEPARATE_ARCHIVES}, and not a merged one such as "
    "libLLVM.a."
)
_HOW_TO_RENEW = (
    "build it again from an empty build folder, and leave the link's inputs as they are until the "
    "repair."
)


def run(
    job: RepairContext, wheel: UnpackedWheel, request: Request, folder: Path, *, insists: bool
) -> Request:
    """Repeat the links that are recorded in ``folder``, and return the request for the repair.

    If it ``insists``, a static LLVM that ``targets`` or ``icf`` cannot reach is an error.
    """
    system = job.system
    settings = job.settings.shrink
    if not (system and settings.link_again):
        return request
    recorded = records.read(folder, job.context.cache)
    flags = ["--targets"] * bool(settings.targets) + ["--icf"] * settings.icf
    if not (recorded or flags):
        return request
    binaries = [binary for binary in wheel.binaries() if binary.system == system.name]
    fingerprints = {}
    found = {}
    for binary in binaries if recorded else ():
        if fingerprint := system.linker.dialect.fingerprint(binary.path):
            fingerprints[binary] = fingerprint
            if record := records.closest(recorded, fingerprint):
                found[binary] = record
    if not (found or flags):
        return request
    second = system.linker.second_link(job, wheel, request, binaries, found)
    if flags and insists and recorded and not second.has_shared_llvm:
        _refuse_llvm_to_be_bundled(second, recorded, flags)
    candidates = [binary for binary in binaries if binary in found or binary in second.holders]
    if flags and not candidates and second.is_only_way:
        _report_no_static_llvm(flags, insists=insists)

    # Choose everything first: the binaries are read from the files that are about to be replaced.
    sizes: collections.Counter[str] = collections.Counter()
    results: dict[Path, Path] = {}
    for copies in _identical_groups(candidates):
        binary = copies[0]
        member = wheel.member(binary.path)
        try:
            linked = _link(second, binary, fingerprints.get(binary))
        except CannotRepeatLinkError as error:
            if insists and flags and not second.has_shared_llvm:
                raise _refusal(flags, member, error) from None
            message = f"{member} keeps its first link: {error}"
            if flags:
                console.warn(f"{message}. So {_as_keys(flags)} cannot apply to that file")
            else:
                console.detail(message)
            continue
        if linked.unfolded and insists:
            raise UsageError(f"repair cannot honour --icf for {member}.", linked.unfolded)
        if linked.unfolded:
            console.warn(f"shrink.icf does not apply to {member}: {linked.unfolded}")
        sizes.update(linked.components)
        results |= dict.fromkeys((copy.path for copy in copies), linked.output)
    if not results:
        return request
    request = second.finish(results)
    for path, output in results.items():
        before = console.megabytes(path.stat().st_size)
        shutil.copyfile(output, path)
        after = console.megabytes(path.stat().st_size)
        console.detail(f"repeated the link of {wheel.member(path)}: {before} -> {after}, unpacked")
    if second.dropped_backends:
        console.detail(f"left out the backends {', '.join(second.dropped_backends)}")
    return dataclasses.replace(request, linked_components=dict(sizes.most_common()))


def _link(
    second: SecondLink[Any], binary: Binary, fingerprint: Fingerprint | None
) -> SecondLinkResult:
    if second.is_sdk:
        raise CannotRepeatLinkError("the wheel is an SDK, and others may use any of its symbols")
    record = second.records.get(binary)
    if not (record and fingerprint):
        raise CannotRepeatLinkError(_NOT_RECORDED)
    # A second link would undo whatever the build did to the file after the first.
    if edited := record.edited_sections(fingerprint):
        raise CannotRepeatLinkError(f"the build edited its section {edited[0]} after linking it")
    if checksum := checksum_of(binary):
        raise CannotRepeatLinkError(f"{checksum.name} would no longer match it")
    if second.settings.targets and (platform := second.job.platform):
        wanted = [backends.spelled_out(name, platform) for name in second.settings.targets]
        merged.refuse_other_backends(record.inputs, [*wanted, *second.dropped_backends])
    folder = second.job.scratch / f"link-{second.binaries.index(binary)}"
    files.remove_tree(folder)
    return second.repeat(binary, record.restore(folder / "in"), folder)


def _refuse_llvm_to_be_bundled(
    second: SecondLink[Any], recorded: Sequence[Record], flags: Sequence[str]
) -> None:
    """Only the wheel's own members are linked again, and not a library that repair copies in."""
    assert second.job.system is not None
    is_excluded = matcher(second.request.settings.exclude)
    for library in second.loaded_from_outside:
        fingerprint = second.job.system.linker.dialect.fingerprint(library.path)
        name = library.path.name
        if fingerprint and records.closest(recorded, fingerprint) and not is_excluded(name):
            raise UsageError(
                f"{' and '.join(flags)} cannot reach the static LLVM in {library.path}, which is"
                " not in the wheel.",
                f"have the build install {name} into the package, or leave out"
                f" {' and '.join(flags)}.",
            )


def _report_no_static_llvm(flags: Sequence[str], *, insists: bool) -> None:
    listed = " and ".join(flags)
    reason = "no binary has a static LLVM, and on this system a shared one stays whole"
    if insists:
        fix = f"link LLVM statically, or leave out {listed}."
        raise UsageError(f"repair cannot honour {listed}: {reason}.", fix)
    keys = _as_keys(flags)
    console.warn(f"{keys} cannot apply: {reason}. Link LLVM statically, or add an override")


def _as_keys(flags: Sequence[str]) -> str:
    return " and ".join(flags).replace("--", "shrink.")


def _refusal(flags: Sequence[str], member: str, error: CannotRepeatLinkError) -> UsageError:
    listed = " and ".join(flags)
    reason = str(error)
    if reason == _NOT_RECORDED:
        fix = _HOW_TO_RECORD
    elif isinstance(error, StaleRecordError):
        fix = _HOW_TO_RENEW
    else:
        fix = f"mend that, or leave out {listed}."
    return UsageError(f"{listed} cannot reach the static LLVM in {member}: {reason}.", fix)


def _identical_groups(binaries: Sequence[Binary]) -> list[list[Binary]]:
    """Group the files with equal bytes. A wheel holds each symbolic link as a copy."""
    counts = collections.Counter(binary.path.stat().st_size for binary in binaries)
    groups = collections.defaultdict(list)
    for binary in binaries:
        may_be_a_copy = counts[binary.path.stat().st_size] > 1
        groups[files.sha256(binary.path) if may_be_a_copy else str(binary.path)].append(binary)
    return list(groups.values())
