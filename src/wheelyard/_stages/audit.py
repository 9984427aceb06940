"""Reads wheels without running them, and fails if one would break for its users."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from wheelyard._audit import metadata, output, rules
from wheelyard._audit.finding import Finding
from wheelyard._audit.output import Style
from wheelyard._config.model import Settings
from wheelyard._util import console
from wheelyard._util.context import Context
from wheelyard._util.errors import WheelyardError


def run(context: Context, wheels: Sequence[Path], style: Style) -> None:
    """Audit any wheels, with no config. What PyPI would refuse is an error too."""
    conclude(rules.audit(context, wheels, Settings()), style)


def examine(context: Context, wheel: Path, settings: Settings) -> tuple[list[Finding], list[str]]:
    """Audit a project's wheel. What only PyPI refuses is a warning, and is returned again apart."""
    findings, refusals = [], []
    for one in rules.audit(context, [wheel], settings):
        if one.fault.only_pypi and one.fault.severity == "error":
            refusals.append(f"[{one.rule}] {one.message}")
            findings.append(
                dataclasses.replace(one, fault=dataclasses.replace(one.fault, severity="warning"))
            )
        else:
            findings.append(one)
    return findings, refusals


def conclude(findings: Sequence[Finding], style: Style) -> None:
    """Print the findings, then fail if any is an error."""
    output.show(findings, style)
    if broken := dict.fromkeys(one.wheel for one in findings if one.fault.severity == "error"):
        raise WheelyardError(f"The audit found errors in {', '.join(broken)}.")
    console.detail("the audit found no errors")


def check_sdist(context: Context, sdist: Path) -> None:
    """Only twine's own check applies to an sdist."""
    if said := metadata.ask_twine(context, sdist):
        raise WheelyardError(f"twine check refuses {sdist.name}: {said}", "correct the metadata.")
