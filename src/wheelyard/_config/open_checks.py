"""Finds the `Check:` comments that `init` left in the table, and that nobody has settled yet."""

import re
from pathlib import Path

from wheelyard._config.load import read_text

MARK = "# Check: "
CONTINUATION = "#   "
_HEADER = re.compile(r"\[+([\w.\"-]+)\]+\s*(#.*)?")


def in_project(root: Path) -> list[str]:
    """Return each one with its line, as `pyproject.toml:12: Check: ...`."""
    checks: list[str] = []
    is_our_table = False
    is_in_check = False
    for number, line in enumerate(read_text(root / "pyproject.toml").splitlines(), 1):
        if header := _HEADER.fullmatch(line):
            is_our_table = header[1].startswith("tool.wheelyard")
        if is_our_table and line.startswith(MARK):
            checks.append(f"pyproject.toml:{number}: {line.removeprefix('# ')}")
            is_in_check = True
        elif is_in_check and line.startswith(CONTINUATION):
            checks[-1] += f" {line.removeprefix(CONTINUATION)}"
        else:
            is_in_check = False
    return checks
