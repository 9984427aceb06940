"""Reads the keys of a config that an earlier release documented as today's keys."""

from collections.abc import Mapping
from typing import Any


def migrated(table: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return the table with `publish.github.keep` as `publish.nightly-keep`.

    Call it once the overrides are merged in: `nightly-keep` wins over the older key, wherever
    each of the two is set.
    """
    publish = table.get("publish")
    github = publish.get("github") if isinstance(publish, dict) else None
    if not (publish and isinstance(github, dict) and "keep" in github):
        return table
    github = dict(github)
    keep = github.pop("keep")
    return {**table, "publish": {"nightly-keep": keep, **publish, "github": github}}
