"""What kind of run this is, and which version its wheels get."""

import os
import re
import shlex
import time
from dataclasses import dataclass

from packaging.version import InvalidVersion, Version

from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._config.matrix import Target
from wheelyard._core import environment
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._source.history import read_history
from wheelyard._source.sources import Sources
from wheelyard._systems import platforms
from wheelyard._toolchain.python import Python, Venv


@dataclass(frozen=True)
class ReleaseInfo:
    """What the flags ask for, and the version tags of the commit."""

    nightly: bool = False
    name: str | None = None
    version: str | None = None
    tags: tuple[str, ...] = ()

    @property
    def kind(self) -> str:
        """The kind of run, as an override's ``when.run`` names it."""
        if self.name or self.version:
            return "trial"
        if self.nightly:
            return "nightly"
        return "tag" if self.tags else "dev"


def tags_of(context: Context, config: Config) -> tuple[str, ...]:
    """Return the tag that CI was started for, or else the version tags of the commit."""
    history = read_history(context, config.project)
    tags_here = history.tags_here(context) if history else []
    ci_tag = os.environ.get("GITHUB_REF_NAME")
    if ci_tag and os.environ.get("GITHUB_REF_TYPE") == "tag":
        ci_commit = os.environ.get("GITHUB_SHA")
        if ci_tag in tags_here or not history or ci_commit in (None, history.commit):
            return (ci_tag,)
    version_tag = re.compile(rf"{re.escape(config.base.tag_prefix)}v?\d")
    return tuple(filter(version_tag.match, tags_here))


def tag_for(config: Config, tags: tuple[str, ...], version: str) -> str | None:
    """Return the tag that equals the version."""
    for tag in tags:
        if _parsed(tag.removeprefix(config.base.tag_prefix)) == Version(version):
            return tag
    return None


def matching_tag(config: Config, tags: tuple[str, ...], version: str) -> str:
    """Return the tag that equals the version. If there are tags and none does, that is an error."""
    tag = tag_for(config, tags, version)
    if tags and tag is None:
        raise WheelyardError(
            f"The tag is {', '.join(tags)}, and the version is {version}.",
            "correct the version or the tag. To go on from a release, commit the new version. If"
            " tags have a prefix, set tool.wheelyard.tag-prefix.",
        )
    return tag or ""


def static_version(config: Config) -> str | None:
    """Return ``project.version``, unless the project works its version out."""
    version: str | None = matrix.pyproject(config).get("project", {}).get("version")
    return None if config.base.version_command else version


def stated_version(
    context: Context, target: Target, sources: Sources, release: ReleaseInfo
) -> str | None:
    """Return the version as a flag or the config gives it, unless only the backend knows."""
    if release.nightly and not release.version and sources.history is None:
        cause = "A nightly's version comes from the commit, and there is none."
        raise UsageError(cause, "commit first.")
    if release.version:
        return release.version
    if command := target.settings.version_command:
        return _from_command(context, target, sources, command)
    return static_version(target.config)


def base_version(context: Context, stated: str, sources: Sources, release: ReleaseInfo) -> str:
    """Return the version before its suffix. A nightly's is the same wherever it is worked out."""
    version = _parsed(stated)
    if version is None:
        raise UsageError(f'"{stated}" is not a valid version.', "correct the project's version.")
    if release.version or not (release.nightly and sources.history):
        return str(version)
    stamp = time.strftime("%Y%m%d%H%M%S", time.gmtime(sources.history.time(context)))
    return f"{version.public.partition('.dev')[0]}.dev{stamp}"


def with_suffix(base: str, target: Target) -> str:
    """Add the target's suffix. It goes before a `.dev`, and its local part after any other."""
    public, _, local = base.partition("+")
    suffix, _, suffix_local = target.settings.version_suffix.partition("+")
    release, dev, number = public.partition(".dev")
    text = f"{release}{suffix}{dev}{number}"
    if local_parts := [part for part in (local, suffix_local) if part]:
        text += f"+{'.'.join(local_parts)}"
    if version := _parsed(text):
        return str(version)
    raise UsageError(f'"{text}" is not a valid version.', "correct tool.wheelyard.version-suffix.")


def _from_command(context: Context, target: Target, sources: Sources, command: str) -> str:
    with context.scratch() as scratch:
        python = Python(context, target.pythons()[0], platforms.host())
        venv = Venv.create(context, python, scratch / "venv")
        project = sources.copy(context, scratch / "source")
        env = environment.scrubbed(scratch, [venv.bin])
        printed = context.runner.ask(shlex.split(command), env=env, cwd=project).split()
    if not printed:
        cause = "tool.wheelyard.version-command printed nothing."
        raise UsageError(cause, "have it print the version.")
    return printed[-1]


def _parsed(text: str) -> Version | None:
    try:
        return Version(text)
    except InvalidVersion:
        return None
