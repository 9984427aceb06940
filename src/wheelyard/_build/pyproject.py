"""The project's own ``pyproject.toml``: what its build needs, and the version in its copy."""

from pathlib import Path
from typing import Any

import tomlkit
from packaging.version import InvalidVersion, Version

from wheelyard._config import matrix
from wheelyard._config.load import Config, encoding_of, read_text
from wheelyard._util import console
from wheelyard._util.errors import UsageError

# What pip assumes for a project with no such table.
_DEFAULT_BUILD_SYSTEM = {"requires": ["setuptools>=40.8"]}


def build_requirements(config: Config) -> list[str]:
    table = matrix.pyproject(config).get("build-system", _DEFAULT_BUILD_SYSTEM)
    listed = table.get("requires") if isinstance(table, dict) else None
    if not isinstance(listed, list) or not all(isinstance(item, str) for item in listed):
        raise UsageError("The project's build-system.requires must be a list of strings.")
    return listed


def sets_build_dir(config: Config) -> bool:
    """Say whether the project chooses scikit-build-core's build folder itself."""
    return "build-dir" in matrix.pyproject(config).get("tool", {}).get("scikit-build", {})


def adjust_copy(file: Path, version: str | None) -> None:
    """Give the build's copy this run's version, and the encoding that backends can read."""
    if not file.exists():
        return
    document: Any = tomlkit.parse(read_text(file))
    stated = document.get("project", {}).get("version")
    has_other_version = bool(version and stated) and not _is_same_version(stated, str(version))
    if has_other_version:
        document["project"]["version"] = version
    has_byte_order_mark = encoding_of(file.read_bytes()) != "utf-8"
    if has_byte_order_mark:
        console.warn(
            "pyproject.toml starts with a byte-order mark, which pip and build backends refuse."
            " This build gets a copy without it. Save the file as plain UTF-8."
        )
    if has_other_version or has_byte_order_mark:
        file.unlink()  # It may be a symlink.
        file.write_text(tomlkit.dumps(document), "utf-8")


def _is_same_version(stated: str, version: str) -> bool:
    """Another spelling of the same version stays as it is, for the backend to judge."""
    try:
        return str(Version(stated)) == version
    except InvalidVersion:
        return False
