"""Reads what the smoke test's commands need: dependency groups and requirements files."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from packaging.dependency_groups import resolve_dependency_groups
from packaging.utils import canonicalize_name

from wheelyard._config.load import Config, read_text, read_toml
from wheelyard._core.errors import UsageError, bullets

_COMMENT = re.compile(r"(^|\s)#.*")
_INCLUDE = re.compile(r"(?:--requirement|--constraint|-r|-c)[\s=]*(?P<file>.+)")
_LOCAL_PROJECT = re.compile(r"(-e|--editable)\b|\.|[\w.-]+[/\\]")


def of_groups(config: Config, groups: Sequence[str]) -> list[str]:
    """Return the requirements of dependency groups, and of the groups that they include."""
    if not groups:
        return []
    file, table = _groups_table(config)
    known = sorted(map(canonicalize_name, table))
    for group in groups:
        if canonicalize_name(group) not in known:
            fix = "add a [dependency-groups] table."
            if known:
                fix = f"choose from {', '.join(known)}."
            raise UsageError(f"tool.wheelyard.smoke.groups: {file} has no group {group}.", fix)
    try:
        return list(resolve_dependency_groups(table, *groups))
    except ExceptionGroup as group_error:
        problems = bullets(str(error).splitlines()[0] for error in group_error.exceptions)
    except (ValueError, TypeError, LookupError) as error:
        problems = bullets([str(error).splitlines()[0]])
    raise UsageError(f"[dependency-groups] in {file} needs correcting:{problems}")


def _groups_table(config: Config) -> tuple[Path, dict[str, list[str]]]:
    """Take the table of the package that is built, or else the nearest one further out."""
    for folder in (config.project / config.base.package, config.project, config.root):
        file = folder / "pyproject.toml"
        table = read_toml(file).get("dependency-groups") if file.is_file() else None
        if isinstance(table, dict):
            return file, table
    return config.root / "pyproject.toml", {}


def read_files(project: Path, listed: Sequence[str]) -> dict[str, list[str]]:
    """Return the lines of requirements files and of those that they include, by their paths."""
    lines_by_file: dict[str, list[str]] = {}
    pending = [project / name for name in listed]
    while pending:
        file = pending.pop()
        name = Path(os.path.relpath(file, project)).as_posix()
        if name in lines_by_file:
            continue
        lines_by_file[name] = _lines(file)
        for line in lines_by_file[name]:
            include = _INCLUDE.fullmatch(line)
            if include and "://" not in include["file"]:
                pending.append(file.parent / include["file"].strip("\"'"))
            elif _LOCAL_PROJECT.match(line):
                raise UsageError(
                    f"{file} installs `{line}`, and the smoke test runs outside the checkout.",
                    "list a file without that line. The wheel's own extras go in smoke.extras, and"
                    " smoke.before can install a folder from smoke.files.",
                )
    return lines_by_file


def _lines(file: Path) -> list[str]:
    if not file.is_file():
        raise UsageError(
            f"tool.wheelyard.smoke.requirements-files: there is no {file}.",
            "give its path from the project's folder.",
        )
    text = read_text(file).replace("\\\n", " ")
    stripped = (_COMMENT.sub("", line).strip() for line in text.splitlines())
    return [line for line in stripped if line]
