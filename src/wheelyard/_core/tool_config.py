"""What the user has told pip and conda about indexes, mirrors, proxies and certificates."""

import os
from pathlib import Path
from typing import Any

from wheelyard._core import secrets
from wheelyard._core.errors import UsageError
from wheelyard._systems import machine

CHANNEL = "conda-forge"


def pip_settings() -> dict[str, str]:
    """Return the options that `pip install` would take from its files and `PIP_*` variables."""
    # `pip config list` gives the same, but takes five times as long, and every command asks.
    from pip._internal.configuration import Configuration
    from pip._internal.exceptions import PipError

    configuration = Configuration(isolated=False)
    try:
        configuration.load()
    except PipError as error:
        # pip quotes the line that it stumbled on, which may hold a password.
        file = getattr(error, "fname", None) or getattr(getattr(error, "error", None), "source", "")
        raise UsageError(
            f"pip cannot read its configuration {file}.", "correct that file."
        ) from None
    settings = {}
    for section in ("global", "install", ":env:"):  # As in pip, a later one wins.
        for name, value in _flattened(dict(configuration.items())).items():
            if name.startswith(f"{section}.") and value:
                settings[name.removeprefix(f"{section}.")] = str(value)
                secrets.remember_urls(str(value))
    return settings


def _flattened(items: dict[str, Any]) -> dict[str, Any]:
    """Return the options in one mapping. Newer versions of pip group them by file."""
    flat: dict[str, Any] = {}
    for name, value in items.items():
        flat.update(value if isinstance(value, dict) else {name: value})
    return flat


def conda_settings() -> dict[str, Any]:
    """Return the merged `.condarc` files. conda itself need not be installed."""
    settings: dict[str, Any] = {}
    for file in _condarc_files():
        import yaml  # Most machines have no such file, and every command asks.

        try:
            document = yaml.safe_load(file.read_bytes())
        except (OSError, yaml.YAMLError):
            raise UsageError(f"Cannot read {file} as YAML.", "correct that file.") from None
        if isinstance(document, dict):
            settings.update(document)
    return settings


def conda_mirror() -> str:
    """Return the URL below which the user's mirror has conda-forge, if there is one."""
    mirror = os.environ.get("CONDA_CHANNEL_ALIAS") or _mirror_in_condarc()
    secrets.remember_urls(mirror)
    return mirror


def _mirror_in_condarc() -> str:
    """Return the mirror in `custom_channels`, else in `channel_alias`, else in `channels`."""
    settings = conda_settings()
    custom = settings.get("custom_channels")
    alias = custom.get(CHANNEL) if isinstance(custom, dict) else None
    alias = alias or settings.get("channel_alias")
    channels = settings.get("channels")
    if not isinstance(channels, list):
        channels = []
    for channel in channels:
        parent, _, name = str(channel).rstrip("/").rpartition("/")
        if name == CHANNEL and "://" in parent:
            alias = alias or parent
    # conda expands variables here, which is how people keep a token out of the file.
    return os.path.expandvars(str(alias or ""))


def _condarc_files() -> list[Path]:
    """Return conda's config files that exist, in conda's order: a later one wins."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home raises for a nameless user)
    folders = [
        machine.system.CONDA_CONFIG,
        os.environ.get("CONDA_ROOT"),
        Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "conda"),
        home / ".conda",
    ]
    candidates = []
    for folder in map(Path, filter(None, folders)):
        candidates += [folder / ".condarc", folder / "condarc"]
        candidates += sorted(folder.glob("condarc.d/*.y*ml"))
    candidates.append(home / ".condarc")
    if prefix := os.environ.get("CONDA_PREFIX"):
        candidates.append(Path(prefix, ".condarc"))
    if chosen := os.environ.get("CONDARC"):
        candidates.append(Path(chosen))
    return [file for file in candidates if os.access(file, os.R_OK) and file.is_file()]
