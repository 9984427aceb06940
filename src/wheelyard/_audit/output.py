"""Prints findings for people, as JSON, or as GitHub Actions annotations."""

import json
from collections.abc import Sequence
from typing import Literal

from wheelyard._audit.finding import Finding
from wheelyard._util import console
from wheelyard._util.secrets import redact

Style = Literal["text", "json", "github"]

_GITHUB_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}


def show(findings: Sequence[Finding], style: Style) -> None:
    """Print the findings. Names from a wheel stay text, and can start no workflow command."""
    if style == "json":
        print(json.dumps({"findings": list(map(_redacted, findings))}, indent=2), flush=True)
        return
    for finding in findings:
        severity = finding.fault.severity
        location = console.printable(f"{finding.wheel}: {finding.fault.member}".removesuffix(": "))
        message = console.printable(finding.message)
        if style == "github":
            text = f"{location}: {message}".replace("%", "%25")
            console.result(f"::{_GITHUB_LEVELS[severity]} title={finding.rule}::{text}")
        else:
            console.result(f"{severity} [{finding.rule}] {location}\n    {message}")


def _redacted(finding: Finding) -> dict[str, str]:
    """Hide secrets before JSON escapes them, after which they might not be recognised."""
    return {key: redact(text) for key, text in finding.as_json().items()}
