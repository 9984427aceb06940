"""What kind of run this is, and which version its wheels get."""

import os
import re
import shlex
import time
from collections.abc import Callable
from dataclasses import dataclass

from packaging.version import InvalidVersion, Version

from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._config.matrix import Target
from wheelyard._util import environment, platforms
from wheelyard._util.errors import UsageError, WheelyardError
from wheelyard._util.context import Context
from wheelyard._build.history import read_history
from wheelyard._build.sources import Sources
from wheelyard._toolchain.python import Python, Venv


@dataclass(frozen=True)
class ReleaseInfo:
    """What the flags ask for, and the version tags of a clean checkout."""

    nightly: bool = False
    name: str | None = None
    version: str | None = None
    tags: tuple[str, ...] = ()

    @property
    def kind(self) -> str:
        if self.name or self.version:
            return "trial"
        return "nightly" if self.nightly else "tag" if self.tags else "dev"


def tags_of(context: Context, config: Config) -> tuple[str, ...]:
    """Return the tag that CI was started for, or else the version tags of a clean checkout."""
    history = read_history(context, config.project)
    here = history.tags_here(context) if history else []
    if os.environ.get("GITHUB_REF_TYPE") == "tag" and (tag := os.environ.get("GITHUB_REF_NAME")):
        commit = os.environ.get("GITHUB_SHA")
        if tag in here or not history or commit in (None, history.commit):
            return (tag,)
    tags = tuple(tag for tag in here if re.match(rf"{re.escape(config.base.tag_prefix)}v?\d", tag))
    changed = tags and history and history.has_edits(context)
    return () if changed else tags


def matching_tag(config: Config, tags: tuple[str, ...], version: str) -> str:
    """Return the tag that equals the version. If there are tags and none does, that is an error."""
    for tag in tags:
        if _parsed(tag.removeprefix(config.base.tag_prefix)) == Version(version):
            return tag
    if tags:
        raise WheelyardError(
            f"The tag is {', '.join(tags)}, and the version is {version}.",
            "correct the version or the tag. If tags have a prefix, set tool.wheelyard.tag-prefix.",
        )
    return ""


def base_version(
    context: Context,
    target: Target,
    sources: Sources,
    release_info: ReleaseInfo,
    from_backend: Callable[[], str],
) -> str:
    """Return the version before its suffix. A nightly's is the same wherever it is worked out."""
    text = release_info.version or _from_command(context, target, sources)
    text = (
        text or matrix.pyproject(target.config).get("project", {}).get("version") or from_backend()
    )
    version = _parsed(str(text))
    if version is None:
        raise UsageError(f'"{text}" is not a valid version.', "correct the project's version.")
    if release_info.version or not release_info.nightly:
        return str(version)
    if sources.history is None:
        raise UsageError(
            "A nightly's version comes from the commit, and there is none.", "commit first."
        )
    stamp = time.strftime("%Y%m%d%H%M%S", time.gmtime(sources.history.time(context)))
    return f"{version.public.partition('.dev')[0]}.dev{stamp}"


def with_suffix(base: str, target: Target) -> str:
    """Add the target's suffix. It goes before a `.dev`, and its local part after any other."""
    public, _, local = base.partition("+")
    suffix, _, more = target.settings.version_suffix.partition("+")
    start, dev, number = public.partition(".dev")
    text = f"{start}{suffix}{dev}{number}+{'.'.join(filter(None, [local, more]))}".rstrip("+")
    if version := _parsed(text):
        return str(version)
    raise UsageError(f'"{text}" is not a valid version.', "correct tool.wheelyard.version-suffix.")


def _from_command(context: Context, target: Target, sources: Sources) -> str | None:
    command = target.settings.version_command
    if command is None:
        return None
    with context.scratch() as scratch:
        python = Python(context, target.pythons()[0], platforms.host())
        venv = Venv.create(context, python, scratch / "venv")
        project = sources.copy(context, scratch / "source")
        env = environment.scrubbed(scratch, [venv.bin])
        printed = context.runner.ask(shlex.split(command), env=env, cwd=project).split()
    if not printed:
        raise UsageError(
            "tool.wheelyard.version-command printed nothing.", "have it print the version."
        )
    return printed[-1]


def _parsed(text: str) -> Version | None:
    try:
        return Version(text)
    except InvalidVersion:
        return None
