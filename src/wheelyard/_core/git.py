"""The environment in which git runs."""

from collections.abc import Mapping

from wheelyard._core import environment, proxies

TOKEN = "WHEELYARD_GIT_TOKEN"  # The workflow's credential helper reads it.
_SETTINGS = ("GIT_SSL_*", "GIT_SSH*", "GIT_ASKPASS", "GIT_EXEC_PATH", "SSH_*")


def env(config: Mapping[str, str] | None = None) -> dict[str, str]:
    """Return the user's git settings, plus ``config``, which so stays off the command line.

    Variables that choose a repository are left out, since they are set inside git's hooks.
    """
    users_config = environment.inherited("GIT_CONFIG_*")
    variables = environment.networked(*_SETTINGS, TOKEN) | users_config
    if proxies.git_config():
        variables.pop("GIT_SSL_CAINFO", None)  # Those settings hold its CAs, and it would win.
    variables["GIT_TERMINAL_PROMPT"] = "0"
    variables["LC_ALL"] = "C"  # Callers match git's messages.
    # For `git init`. Users can change both defaults, and git 3 does.
    variables["GIT_DEFAULT_HASH"] = "sha1"
    variables["GIT_DEFAULT_REF_FORMAT"] = "files"
    ours = {"core.longpaths": "true", **proxies.git_config(), **(config or {})}
    first = int(users_config.get("GIT_CONFIG_COUNT") or 0)
    return variables | proxies.as_git_variables(ours, first)
