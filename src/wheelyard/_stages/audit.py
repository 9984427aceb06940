"""Reads wheels without running them, and fails if one would break for its users."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path

from wheelyard._audit import rules
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._core.yard import Yard


def run(
    yard: Yard, wheels: Sequence[Path], excused: Sequence[str] = (), *, as_json: bool = False
) -> None:
    """Print the findings for all the wheels, then fail if any is an error.

    ``excused`` has patterns of the libraries that the config says users get in another way.
    """
    findings = [finding for wheel in wheels for finding in rules.audit(yard, wheel, excused)]
    if as_json:
        print(json.dumps({"findings": list(map(dataclasses.asdict, findings))}, indent=2))
    else:
        for one in findings:
            place = f"{one.wheel}: {one.member}" if one.member else one.wheel
            console.result(f"{one.severity} [{one.rule}] {place}\n    {one.message}")
    broken = dict.fromkeys(one.wheel for one in findings if one.severity == "error")
    if broken:
        raise WheelyardError(f"The audit found errors in {', '.join(broken)}.")
    for wheel in wheels:
        console.detail(f"{wheel.name}: no errors")
