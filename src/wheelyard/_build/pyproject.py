"""The project's own ``pyproject.toml``: what its build needs, and the version in its copy."""

from pathlib import Path
from typing import Any

import tomlkit
from packaging.version import InvalidVersion, Version

from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._core.errors import UsageError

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
    """Give the build's copy this run's version, in the plain UTF-8 that backends insist on."""
    if not file.exists():
        return
    original = file.read_bytes()
    text = original.decode("utf-8-sig")  # The config's reader has refused any other encoding.
    document: Any = tomlkit.parse(text)
    stated = document.get("project", {}).get("version")
    if version and stated and not _is_same_version(stated, version):
        document["project"]["version"] = version
        text = tomlkit.dumps(document)
    if text.encode() != original:
        file.unlink()  # It may be a symlink.
        file.write_bytes(text.encode())


def _is_same_version(stated: str, version: str) -> bool:
    """Another spelling of the same version stays as it is, for the backend to judge."""
    try:
        return str(Version(stated)) == version
    except InvalidVersion:
        return False
