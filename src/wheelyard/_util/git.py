"""The environment in which git runs."""

from collections.abc import Mapping

from wheelyard._util import environment

TOKEN = "WHEELYARD_GIT_TOKEN"  # The workflow's credential helper reads it.
_SETTINGS = ("GIT_SSL_*", "GIT_SSH*", "GIT_ASKPASS", "GIT_CONFIG_*", "GIT_EXEC_PATH", "SSH_*")


def env(config: Mapping[str, str] | None = None) -> dict[str, str]:
    """Return the user's git settings, plus ``config``, which so stays off the command line.

    Variables that choose a repository are left out, since they are set inside git's hooks.
    """
    variables = environment.networked(*_SETTINGS, TOKEN)
    variables["GIT_TERMINAL_PROMPT"] = "0"
    variables["LC_ALL"] = "C"  # Callers match git's messages.
    count = int(variables.get("GIT_CONFIG_COUNT") or 0)
    for key, value in {"core.longpaths": "true", **(config or {})}.items():
        variables[f"GIT_CONFIG_KEY_{count}"] = key
        variables[f"GIT_CONFIG_VALUE_{count}"] = value
        count += 1
    return variables | {"GIT_CONFIG_COUNT": str(count)}
