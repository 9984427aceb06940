"""Turns the audit's findings into a pass or a failure."""

import dataclasses
import tarfile
from collections.abc import Sequence
from pathlib import Path

from wheelyard._audit import metadata, output, rules, stray_files
from wheelyard._audit.finding import AuditFinding
from wheelyard._audit.output import Style
from wheelyard._config.model import Settings
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError, bullets


def examine(
    context: Context, wheel: Path, settings: Settings
) -> tuple[list[AuditFinding], list[str]]:
    """Audit a project's wheel. What only PyPI refuses is a warning, and is returned again apart."""
    findings = []
    refusals = []
    for finding in rules.audit(context, [wheel], settings):
        if finding.fault.only_pypi and finding.fault.severity == "error":
            refusals.append(f"[{finding.rule}] {finding.message}")
            warning = dataclasses.replace(finding.fault, severity="warning")
            finding = dataclasses.replace(finding, fault=warning)
        findings.append(finding)
    return findings, refusals


def conclude(findings: Sequence[AuditFinding], style: Style) -> None:
    """Print the findings, then fail if any is an error."""
    output.show(findings, style)
    errors = [finding for finding in findings if finding.fault.severity == "error"]
    if broken := dict.fromkeys(finding.wheel for finding in errors):
        raise WheelyardError(f"The audit found errors in {', '.join(broken)}.")
    console.detail("the audit found no errors")


def check_sdist(context: Context, sdist: Path) -> None:
    """Refuse an sdist that holds stray files, or whose metadata twine refuses."""
    try:
        with tarfile.open(sdist) as archive:
            strays = list(stray_files.among(archive.getnames()))
    except (tarfile.TarError, EOFError) as error:
        raise WheelyardError(f"{sdist.name} cannot be read: {error}.", "build it again.") from None
    if strays:
        listed = bullets(console.printable(f"{fault.member}: {fault.cause}") for fault in strays)
        raise WheelyardError(f"{sdist.name} holds what must not ship:{listed}", strays[0].fix)
    if complaint := metadata.ask_twine(context, sdist):
        cause = f"twine check refuses {sdist.name}: {complaint}"
        raise WheelyardError(cause, "correct the metadata.")
