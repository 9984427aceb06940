"""The steps that the workflow's jobs are made of. Values reach a shell only as variables."""

import shlex
from collections.abc import Sequence
from typing import Any

Step = dict[str, Any]

CACHE = "~/.wy"
_ACTIONS = {
    "checkout": "3d3c42e5aac5ba805825da76410c181273ba90b1",  # 7.0.1
    "setup-python": "5fda3b95a4ea91299a34e894583c3862153e4b97",  # 7.0.0
    "cache": "27d5ce7f107fe9357f9df03efb73ab90386fccae",  # 5.0.5
    "upload-artifact": "043fb46d1a93c77aae656e7c1c64a875d1fc6a0a",  # 7.0.1
    "download-artifact": "3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c",  # 8.0.1
    "attest": "1e69f48acb82d1966a394da916b4c1698aa569d6",  # 4.2.2
}
_HOSTED_LINUX = "runner.environment == 'github-hosted' && runner.os == 'Linux'"
FREE_DISK = {
    "name": "Free disk space",
    "if": _HOSTED_LINUX,
    "run": "sudo rm -rf /usr/share/dotnet /usr/local/lib/android /usr/local/.ghcup",
}
ALLOW_SANDBOX = {
    "name": "Let the smoke test make its sandbox",
    "if": _HOSTED_LINUX,
    "run": "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0",
}


def action(name: str, /, **inputs: object) -> Step:
    given = {key.replace("_", "-"): value for key, value in inputs.items()}
    return {"uses": f"actions/{name}@{_ACTIONS[name.partition('/')[0]]}", "with": given}


def set_up(submodules: Sequence[str] = ()) -> list[Step]:
    """Check out with every tag, since versions come from them, and install wheelyard."""
    steps = [
        action("checkout", ref="${{ inputs.ref }}", fetch_depth=0, persist_credentials=False),
        action("setup-python", python_version="3.13"),
        {"name": "Install wheelyard", "run": 'python -m pip install --quiet "$PIN"'},
    ]
    if submodules:
        update = f"git submodule update --init --recursive --depth 1 -- {shlex.join(submodules)}"
        steps.insert(1, {"name": "Check out the submodules", "run": update})
    return steps


def nox(sessions: str, arguments: str, **env: str) -> Step:
    command = f"nox --stop-on-first-error -s {sessions} -- {arguments}"
    return {"name": sessions, "run": command, **({"env": env} if env else {})}


def cached(
    name: str, folders: Sequence[str], key: str, fallback: str, when: str
) -> tuple[Step, Step]:
    """Return the step that restores some of the cache, and the one that saves it ``when``."""
    given = {"path": "\n".join(f"{CACHE}/{folder}" for folder in folders), "key": key}
    more = {"restore_keys": fallback} if fallback else {}
    restore = {"id": name, **action("cache/restore", **given, **more)}
    condition = f"{when} && steps.{name}.outputs.cache-hit != 'true'"
    return restore, {"if": condition, **action("cache/save", **given)}


def upload(name: str, path: str) -> Step:
    """The records of the gates are hidden files."""
    options = {"include_hidden_files": True, "if_no_files_found": "ignore", "compression_level": 0}
    return action(
        "upload-artifact", name=name, path=path, retention_days=7, overwrite=True, **options
    )
