"""Runs uv, with the index that the user chose for it, or else for pip."""

import importlib.metadata
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import uv
from packaging.requirements import Requirement

from wheelyard._config.load import read_toml
from wheelyard._core import environment, tool_config
from wheelyard._core.context import Context
from wheelyard._systems import machine

_SETTINGS = (
    *("UV_*INDEX*", "UV_FIND_LINKS", "UV_*_TLS", "UV_*_CERTS", "UV_HTTP_*", "UV_OFFLINE"),
    *("UV_CONFIG_FILE", "UV_KEYRING_PROVIDER", "UV_INSECURE_HOST", "SSL_CLIENT_CERT"),
)
_INDEX_VARIABLES = ("UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL")
_INDEX_KEYS = {"index", "index-url", "extra-index-url", "no-index"}
_NEUTRAL = Path(Path(sys.prefix).anchor)  # Where uv runs, so that no project's [tool.uv] steers it.


def env(context: Context) -> dict[str, str]:
    """Return uv's environment."""
    own = environment.networked(*_SETTINGS)
    if "UV_CONFIG_FILE" in own:
        own["UV_CONFIG_FILE"] = str(Path(own["UV_CONFIG_FILE"]).absolute())
    elif _names_an_index(context.root / "uv.toml"):
        own["UV_CONFIG_FILE"] = str(context.root / "uv.toml")
    return {
        **_from_pip(own),
        **own,
        "UV_CACHE_DIR": str(context.cache / "uv"),
        "UV_PYTHON_DOWNLOADS": "never",
        "UV_LINK_MODE": "copy",  # A build that edits a package must not edit uv's cache.
        "NO_COLOR": "1",
    }


def _from_pip(own: Mapping[str, str]) -> dict[str, str]:
    """Translate pip's indexes into uv's variables. pip's files count only if uv has no index."""
    translated = {
        "UV_INDEX_URL": os.environ.get("PIP_INDEX_URL"),
        "UV_EXTRA_INDEX_URL": os.environ.get("PIP_EXTRA_INDEX_URL"),
    }
    has_index = any(map(own.get, _INDEX_VARIABLES)) or any(map(_names_an_index, config_files(own)))
    if not has_index:
        pip = tool_config.pip_settings()
        translated["UV_INDEX_URL"] = pip.get("index-url")
        translated["UV_INSECURE_HOST"] = " ".join(pip.get("trusted-host", "").split())
        translated["SSL_CLIENT_CERT"] = pip.get("client-cert")
        if not translated["UV_EXTRA_INDEX_URL"] and (extra := pip.get("extra-index-url")):
            translated["UV_EXTRA_INDEX_URL"] = " ".join(extra.split())
            # This is pip's rule. By uv's own, an old copy in an extra index hides all newer ones.
            translated["UV_INDEX_STRATEGY"] = "unsafe-best-match"
    return {name: value for name, value in translated.items() if value}


def config_files(own: Mapping[str, str]) -> list[Path]:
    """Return the files that uv reads by itself."""
    if chosen := own.get("UV_CONFIG_FILE"):
        return [Path(chosen)]
    return [Path(folder, "uv", "uv.toml") for folder in machine.system.config_folders(own)]


def _names_an_index(file: Path) -> bool:
    if not os.access(file, os.R_OK):
        return False
    document = read_toml(file)
    return not _INDEX_KEYS.isdisjoint([*document, *document.get("pip", ())])


def run(
    context: Context,
    title: str,
    arguments: Sequence[str],
    *,
    fix: str,
    variables: Mapping[str, str] | None = None,
) -> None:
    """Run uv as a step. ``variables`` join its environment."""
    command = [uv.find_uv_bin(), *arguments]
    whole_env = {**env(context), **(variables or {})}
    context.runner.run(title, command, env=whole_env, cwd=_NEUTRAL, fix=fix)


def ask(context: Context, arguments: Sequence[str], given: str = "") -> str:
    """Run uv as a query."""
    command = [uv.find_uv_bin(), *arguments]
    return context.runner.ask(command, env=env(context), cwd=_NEUTRAL, given=given.encode())


def extra(name: str) -> list[str]:
    """Return the command for the program in one of our extras, which uv fetches at first use."""
    listed = map(Requirement, importlib.metadata.requires("wheelyard") or ())
    requirement = next(requirement for requirement in listed if requirement.name == name)
    wanted = f"{name}{requirement.specifier}"
    return [uv.find_uv_bin(), "tool", "run", "--python", sys.executable, "--from", wanted, name]
