"""Prints findings for people, as JSON, or as GitHub Actions annotations."""

import json
import re
from collections.abc import Sequence
from typing import Literal

from wheelyard._audit.finding import AuditFinding
from wheelyard._core import console
from wheelyard._core.secrets import redact

Style = Literal["text", "json", "github"]

_GITHUB_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
# A fix may end in lines of TOML. Each starts with a table or a key, as no workflow command does.
_BEFORE_CONFIG_LINE = re.compile(r"\n    (?=[\[\w])")


def show(findings: Sequence[AuditFinding], style: Style) -> None:
    """Print the findings. Names from a wheel stay text, and can start no workflow command."""
    if style == "json":
        print(json.dumps({"findings": list(map(_redacted, findings))}, indent=2), flush=True)
        return
    for finding in findings:
        severity = finding.fault.severity
        location = console.printable(f"{finding.wheel}: {finding.fault.member}".removesuffix(": "))
        cause = console.printable(finding.fault.cause)
        fix_lines = map(console.printable, _BEFORE_CONFIG_LINE.split(finding.fault.fix))
        message = f"{cause} Fix: " + "\n    ".join(fix_lines)
        if style == "github":
            text = f"{location}: {message}".replace("%", "%25").replace("\n", "%0A")
            console.result(f"::{_GITHUB_LEVELS[severity]} title={finding.rule}::{text}")
        else:
            console.result(f"{severity} [{finding.rule}] {location}\n    {message}")


def _redacted(finding: AuditFinding) -> dict[str, str]:
    """Hide secrets before JSON escapes them, after which they might not be recognised."""
    return {key: redact(text) for key, text in finding.as_json().items()}
