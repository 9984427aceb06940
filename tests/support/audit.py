"""Audits in this process, which is much faster than the command."""

from pathlib import Path

from wheelyard._audit import rules
from wheelyard._config.model import Settings
from wheelyard._util.context import open_context


def findings(*wheels, settings=None):
    with open_context(Path.cwd()) as context:
        return [one.as_json() for one in rules.audit(context, wheels, settings or Settings())]


def found(*wheels, severity="error", settings=None):
    """Return the rule and the member of each finding of one severity."""
    listed = findings(*wheels, settings=settings)
    return {(one["rule"], one["member"]) for one in listed if one["severity"] == severity}
