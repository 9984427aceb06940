"""The user's ``http.*`` settings of git. No repository's own configuration is read."""

import os
import shutil
import subprocess
import urllib.parse


def http() -> dict[str, str]:
    """Return every ``http.*`` setting. git spells a name in lower case, apart from a URL in it."""
    listed = _ask("--get-regexp", r"^http\.")
    entries = [entry.partition("\n") for entry in listed.split("\0") if entry]
    return {name: value for name, _, value in entries}


def for_url(name: str, url: str) -> str:
    """Return the value that git would take for a URL. It is empty if there is none."""
    parts = urllib.parse.urlsplit(url)
    host = parts.netloc.rpartition("@")[2]  # A password or a query must not reach a command line.
    return _ask("--get-urlmatch", name, f"{parts.scheme}://{host}{parts.path}").rstrip("\0")


def _ask(*arguments: str) -> str:
    git = shutil.which("git")
    if git is None:
        return ""
    command = [git, "config", "--null", *arguments]
    env = os.environ | {"GIT_DIR": os.devnull}
    return os.fsdecode(subprocess.run(command, env=env, capture_output=True, check=False).stdout)
