"""Finds and reads ``pyproject.toml``, and applies its overrides."""

import dataclasses
import fnmatch
import re
import shutil
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wheelyard._config import llvm_pin, migrations, placeholders, reader
from wheelyard._config.model import PLATFORM_NAMES, RUNS, Settings, When
from wheelyard._core import files
from wheelyard._core.errors import UsageError, bullets

_TABLE = "tool.wheelyard"
SAME_EVERYWHERE = (
    "format",
    "source",
    "package",
    "leave-out",
    "platforms",
    "variants",
    "version-command",
    "tag-prefix",
    "workflow",
)
_SAME_FOR_EVERY_PYTHON = (
    "pythons",
    "llvm",
    "cuda",
    "glibc",
    "macos",
    "compiler",
    "container",
    "name",
    "version-suffix",
    "sdk",
    "archive",
    "split",
    "publish",
)
_REPLACED_WHOLE = ("prebuilt", "sdk")  # Each names one source, so two cannot be merged.
_SHOWN_NAMES = 6
_PYTHON_NAMES = [f"3.{minor}{free}" for minor in range(9, 30) for free in ("", "t")]
Table = Mapping[str, Any]


def read_text(path: Path) -> str:
    """Read a UTF-8 file, with or without a byte-order mark, and with any line ends."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        raise UsageError(
            f"{path} is not UTF-8 (byte {error.start}).",
            "save it as UTF-8. Windows PowerShell's `>` writes UTF-16.",
        ) from None


def write_text(path: Path, text: str) -> None:
    """Write a user's file as UTF-8, all or nothing, with the line ends and the mode that it had."""
    path = path.resolve()
    before = path.read_bytes() if path.exists() else b""
    line_end = "\r\n" if b"\r\n" in before else "\n"
    with files.replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline=line_end)
        if path.exists():
            shutil.copymode(path, partial)


def read_toml(path: Path) -> dict[str, Any]:
    """Parse a TOML file."""
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cause = f"{path} is not valid TOML: {error}."
        if position := re.search(r"at line (\d+)", str(error)):
            # With escapes, since the culprit may be an invisible character from a web page.
            line = text.split("\n")[int(position[1]) - 1]
            cause += f" The line is {line[:200]!a}."
        raise UsageError(cause, "correct that line.") from None


def has_table(folder: Path) -> bool:
    """Say whether the folder's ``pyproject.toml`` has ``[tool.wheelyard]``."""
    file = folder / "pyproject.toml"
    return file.is_file() and _our_table(file) is not None


def find_root(start: Path) -> Path:
    """Return the nearest folder, from ``start`` up, whose ``pyproject.toml`` has our table."""
    for folder in (start, *start.parents):
        if has_table(folder):
            return folder
    raise UsageError(
        f"No pyproject.toml with a [{_TABLE}] table is in {start} or above it.",
        "run this in your project, or run `wheelyard init` there.",
    )


@dataclass(frozen=True)
class Config:
    """A checked table, with its overrides."""

    root: Path
    base: Settings
    _table: Table
    _overrides: tuple[tuple[When, Table], ...]
    run: str = "dev"
    only_pythons: Sequence[str] = ()
    _is_renamed: bool = False

    def during(self, run: str, name: str | None = None, pythons: Sequence[str] = ()) -> "Config":
        """Return the config for one kind of run, perhaps with a trial's name or fewer Pythons."""
        renaming = ((When(), {"name": name}),) if name else ()
        overrides = self._overrides + renaming
        return dataclasses.replace(
            self, run=run, only_pythons=pythons, _overrides=overrides, _is_renamed=bool(name)
        )

    @property
    def project(self) -> Path:
        """The folder of the project that is built."""
        return self.root / self.base.source

    def overrides(self, platform: str, variant: str = "", python: str = "") -> list[Table]:
        """Return the changes of each override that applies to one build."""
        return [
            changes
            for when, changes in self._overrides
            if _admits(when.platform, platform)
            and _admits(when.variant, variant)
            and _admits(when.python, python)
            and _admits(when.run, self.run)
        ]

    def settings(self, platform: str, variant: str = "", python: str = "") -> Settings:
        """Return the settings of one build. Later overrides win."""
        table = self._table
        for changes in self.overrides(platform, variant, python):
            table = _merge(table, changes)
        problems: list[str] = []
        settings = _read(table, _TABLE, problems)
        if settings is None:
            raise _refusal(self.root, problems)
        if self._is_renamed and settings.split:  # A trial must not upload to the real companion.
            unnamed = dataclasses.replace(settings.split, name=None)
            return dataclasses.replace(settings, split=unnamed)
        return settings


def load(root: Path) -> Config:
    """Read the table in ``root``."""
    return check(root, _our_table(root / "pyproject.toml"))


def check(root: Path, found: object) -> Config:
    """Check a table. Every mistake in it is reported at once."""
    if not isinstance(found, dict):
        raise _refusal(root, [f"{_TABLE} must be a table."])
    table = llvm_pin.resolved(root, found, read_text)
    listed = table.pop("override", [])
    problems: list[str] = []
    if "overrides" in table:
        problems.append(f"{_TABLE}.overrides is not a key. The nearest is `override`.")
        del table["overrides"]
    base = _read(table, _TABLE, problems)
    if not isinstance(listed, list) or not all(isinstance(item, dict) for item in listed):
        problems.append(f"{_TABLE}.override must be written as [[{_TABLE}.override]].")
    if base is None or problems:
        raise _refusal(root, problems)
    overrides = _check_overrides(listed, table, base, problems)
    if not (root / base.source).is_dir():
        problems.append(f"{_TABLE}.source: there is no folder {root / base.source}.")
    elif not (root / base.source / base.package).is_dir():
        problems.append(f"{_TABLE}.package: there is no folder {base.package} in the project.")
    if problems:
        raise _refusal(root, problems)
    return Config(root, base, table, tuple(overrides))


def _check_overrides(
    listed: Sequence[Table], table: Table, base: Settings, problems: list[str]
) -> list[tuple[When, Table]]:
    """Return each override's condition and changes."""
    overrides: list[tuple[When, Table]] = []
    with_all = table
    for number, override in enumerate(listed, 1):
        path = f"{_TABLE}.override[{number}]"
        changes = {name: value for name, value in override.items() if name != "when"}
        when = _when(override.get("when"), changes, base, path, problems)
        with_all = _merge(with_all, changes)
        own_problems: list[str] = []
        is_valid_alone = _read(_merge(table, changes), path, own_problems)
        # An override may refine a table that only an earlier one brings in.
        if not (is_valid_alone or _read(with_all, path, [])):
            problems += own_problems
        overrides.append((when, changes))
    return overrides


def _our_table(file: Path) -> object:
    tool = read_toml(file).get("tool")
    return tool.get("wheelyard") if isinstance(tool, dict) else None


def _read(table: Table, path: str, problems: list[str]) -> Settings | None:
    settings = reader.read(Settings, migrations.migrated(table), path, problems)
    unknown = list(placeholders.problems(settings, path)) if settings else []
    problems += unknown
    return None if unknown else settings


def _when(table: object, changes: Table, base: Settings, path: str, problems: list[str]) -> When:
    """Read an override's condition, and check that its changes may depend on that condition."""
    if not isinstance(table, dict) or not table:
        problems.append(f'{path} needs a condition, such as when = {{ platform = "linux-*" }}.')
        return When()
    when = reader.read(When, table, f"{path}.when", problems) or When()
    for key, patterns, names in (
        ("platform", when.platform, PLATFORM_NAMES),
        ("variant", when.variant, base.variants),
        ("python", when.python, _PYTHON_NAMES),
        ("run", when.run, RUNS),
    ):
        known = ", ".join(names[:_SHOWN_NAMES]) or "none"
        if len(names) > _SHOWN_NAMES:
            known += ", and so on"
        for pattern in patterns:
            if not fnmatch.filter(names, pattern):
                problems.append(f'{path}.when.{key}: "{pattern}" matches no {key} ({known}).')
    problems += [f"{path}.{key} cannot be overridden." for key in SAME_EVERYWHERE if key in changes]
    if when.python:
        fixed = [key for key in _SAME_FOR_EVERY_PYTHON if key in changes]
        build = changes.get("build")
        if isinstance(build, dict) and "conda" in build:
            fixed.append("build.conda")
        problems += [f"{path}.{key} cannot depend on the Python." for key in fixed]
    return when


def _admits(patterns: tuple[str, ...], value: str) -> bool:
    """Say whether a value meets one key of a condition. An empty value fits no pattern."""
    if not patterns:
        return True
    return bool(value) and any(fnmatch.fnmatchcase(value, pattern) for pattern in patterns)


def _merge(base: Table, changes: Table) -> Table:
    """Apply an override. Tables merge key by key; lists and prebuilts are replaced whole.

    base      llvm = { rtti = true, targets = ["host"], prebuilt.conda = "21.1.8" }
    changes   llvm = { targets = ["NVPTX"], prebuilt.prefix = "~/llvm" }
    result    llvm = { rtti = true, targets = ["NVPTX"], prebuilt.prefix = "~/llvm" }
    """
    merged = dict(base)
    for name, value in changes.items():
        are_tables = isinstance(value, dict) and isinstance(base.get(name), dict)
        if are_tables and name not in _REPLACED_WHOLE:
            merged[name] = _merge(base[name], value)
        else:
            merged[name] = value
    return merged


def _refusal(root: Path, problems: list[str]) -> UsageError:
    return UsageError(f"{root / 'pyproject.toml'} needs correcting:{bullets(problems)}")
