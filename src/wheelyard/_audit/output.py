"""Prints findings for people, as JSON, or as GitHub Actions annotations."""

import json
from collections.abc import Sequence
from typing import Literal

from wheelyard._audit.finding import Finding
from wheelyard._util import console
from wheelyard._util.secrets import redact

Style = Literal["text", "json", "github"]


def show(findings: Sequence[Finding], style: Style) -> None:
    """Print the findings. Names from a wheel stay text, and can start no workflow command."""
    if style == "json":
        listed = [{k: redact(text) for k, text in one.as_json().items()} for one in findings]
        print(json.dumps({"findings": listed}, indent=2), flush=True)
        return
    for one in findings:
        severity, message = one.fault.severity, console.printable(one.message)
        place = console.printable(f"{one.wheel}: {one.fault.member}".removesuffix(": "))
        if style == "github":
            level = "notice" if severity == "note" else severity
            text = f"{place}: {message}".replace("%", "%25")
            console.result(f"::{level} title={one.rule}::{text}")
        else:
            console.result(f"{severity} [{one.rule}] {place}\n    {message}")
