"""Carries over what a ``[tool.cibuildwheel]`` table says, and names what it cannot."""

import fnmatch
import re
import shlex
from pathlib import Path, PurePosixPath
from typing import Any

from wheelyard._config.matrix import DEFAULT_PYTHONS

_SHELL = re.compile(r"[|;<>$`*&]|^cd\b")
_CARRIED = {"build", "skip", "test-command", "test-requires", "environment", "config-settings"}


def carry_over(
    old: object, package: PurePosixPath, root: Path, table: dict[str, Any], notes: list[str]
) -> None:
    """Add to ``table``. Linux's own settings count as everyone's."""
    if not isinstance(old, dict):
        return
    old = {**old, **old.get("linux", {})}
    left = set(old) - _CARRIED - {"linux", "build-verbosity"}
    pythons = [
        one
        for one in DEFAULT_PYTHONS
        if _matches(one, old.get("build", "*")) and not _matches(one, old.get("skip", ""))
    ]
    if 0 < len(pythons) < len(DEFAULT_PYTHONS):
        table["pythons"] = pythons
    for theirs, ours in (("environment", "env"), ("config-settings", "config-settings")):
        given = old.get(theirs, {})
        pairs = (
            given.items()
            if isinstance(given, dict)
            else (w.partition("=")[::2] for w in shlex.split(given))
        )
        for name, value in pairs:
            # A variable or an absolute path means something only on their builder.
            if isinstance(value, str) and not re.search(r"[${}]|(^|[=: ])/", value):
                table.setdefault("build", {}).setdefault(ours, {})[name] = value
            else:
                left.add(f"{theirs}.{name}")
    smoke = _smoke(old, package, root)
    if smoke:
        table["smoke"] = smoke
    elif "test-command" in old:
        left.add("test-command")
    more = f" These are not: {', '.join(sorted(left))}." if left else ""
    notes.append(f"Pythons, variables and tests are taken from [tool.cibuildwheel].{more}")


def _words(value: Any) -> list[str]:
    return list(map(str, value)) if isinstance(value, list) else str(value).split()


def _matches(python: str, patterns: Any) -> bool:
    name, wanted = f"cp{python.replace('.', '')}-manylinux_x86_64", _words(patterns)
    for pattern in wanted:
        if found := re.search(r"\{([^{}]*)\}", pattern):
            wanted += [pattern.replace(found[0], one, 1) for one in found[1].split(",")]
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in wanted)


def _smoke(old: dict[str, Any], package: PurePosixPath, root: Path) -> dict[str, Any]:
    given = old.get("test-command", [])
    lines = given if isinstance(given, list) else [given]
    commands = [part.strip() for line in lines for part in str(line).split("&&")]
    commands = [c.replace("{package}", f"{{project}}/{package}") for c in commands]
    paths = [
        PurePosixPath(path) for c in commands for path in re.findall(r"\{project\}/([\w./-]+)", c)
    ]
    commands = [re.sub(r"\{project\}/(\./)?", "", command) for command in commands]
    files = [*map(str, paths), *_words(old.get("test-sources", []))]
    is_python = any(re.match(r"python|pytest", command) for command in commands)
    if not is_python or any(
        _SHELL.search(re.sub(r"'[^']*'|\"[^\"]*\"", "", c)) or "{project}" in c for c in commands
    ):
        return {}
    if "." in files or not all((root / name).exists() for name in files):
        return {}
    found = {"files": files, "requires": _words(old.get("test-requires", [])), "run": commands}
    return {key: value for key, value in found.items() if value}
