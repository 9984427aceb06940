"""The facts of a project's last release, from which ``init`` writes its table."""

import email.message
import email.utils
import re
import tarfile
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO

from wheelyard._compare import public_index, releases, wheels
from wheelyard._compare.differences import allowed_by
from wheelyard._compare.releases import Release
from wheelyard._compare.wheels import TaggedPython, Wheel
from wheelyard._config.matrix import DEFAULT_PYTHONS, admits
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError

_PKG_INFO = re.compile(r"[^/]+/PKG-INFO")
_CHUNK_BYTES = 1 << 20  # The headers of any PKG-INFO fit in it.
_AUTHOR_FIELDS = ("Author", "Author-email", "Maintainer", "Maintainer-email")


@dataclass(frozen=True)
class PlatformFacts:
    """What a release has for one platform. The contents are those of its newest Python's wheel.

    ``binaries`` are paths in the wheel, without the libraries that were bundled.
    """

    pythons: Sequence[str]
    is_abi3: bool
    oldest_system: str
    packages: Sequence[str]
    scripts: Sequence[str]
    binaries: Sequence[str]


@dataclass(frozen=True)
class LastRelease:
    """A published release, as ``init`` needs it. ``authors`` has names and addresses, apart."""

    project: str
    version: str
    urls: Sequence[str]
    authors: Sequence[str]
    requires_python: str
    has_sdist: bool
    platforms: Mapping[str, PlatformFacts]
    is_by_wheelyard: bool


def find(context: Context, project: str) -> LastRelease | None:
    """Return the release that `pip install` would take, or None if the index has none.

    An index that cannot be read is an error.
    """
    listed = releases.of_project(public_index.files_of(context, project), project)
    return next(map(facts_of, releases.newest(listed)), None)


def facts_of(release: Release) -> LastRelease:
    """Read one wheel of each platform, or the sdist's metadata if there is no wheel."""
    by_platform: dict[str, list[Wheel]] = {}
    for wheel in sorted(release.wheels, key=_age):
        for platform in wheel.platforms:
            by_platform.setdefault(platform, []).append(wheel)
    samples = [group[-1] for group in by_platform.values()]
    wheels.read_all(samples)
    metadata = samples[0].contents.metadata if samples else _metadata_of_sdist(release)
    return LastRelease(
        release.project,
        str(release.version),
        _urls(metadata),
        _authors(metadata),
        str(metadata.get("Requires-Python", "")),
        release.sdist is not None,
        {platform: _of_platform(by_platform[platform]) for platform in sorted(by_platform)},
        bool(samples) and all(wheel.contents.is_by_wheelyard for wheel in samples),
    )


def _age(wheel: Wheel) -> list[tuple[bool, int, int]]:
    """Sort the newest ordinary CPython last."""
    keys = []
    for python in wheel.named_pythons:
        is_ordinary = not (python.kind or python.is_free_threaded)
        keys.append((is_ordinary, python.major, python.minor))
    return sorted(keys)


def _of_platform(group: Sequence[Wheel]) -> PlatformFacts:
    sample = group[-1]
    contents = sample.contents
    candidates = set(map(TaggedPython.named, DEFAULT_PYTHONS))
    for wheel in group:
        candidates |= wheel.named_pythons
    served = [each for each in sorted(candidates) if any(wheel.serves(each) for wheel in group)]
    return PlatformFacts(
        [str(python) for python in served if admits(allowed_by(contents), python.version)],
        any(tag.abi == "abi3" for tag in sample.tags),
        sample.oldest_system(),
        sorted(contents.packages),
        sorted(contents.scripts),
        sorted(contents.own_binaries),
    )


def _metadata_of_sdist(release: Release) -> email.message.Message:
    """Read PKG-INFO. A tar file has no directory, so this reads as far as that file."""
    sdist = release.sdist
    assert sdist is not None, "a release has a file"
    try:
        with sdist.open() as stream:
            data = _from_zip(stream) if sdist.name.endswith(".zip") else _from_tar(stream)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise WheelyardError(f"{sdist.name} is not a sound sdist: {error}.") from None
    return email.message_from_string(data.decode("utf-8-sig", "replace"))


def _from_zip(stream: IO[bytes]) -> bytes:
    with zipfile.ZipFile(stream) as archive:
        for name in filter(_PKG_INFO.fullmatch, archive.namelist()):
            with archive.open(name) as file:
                return file.read(_CHUNK_BYTES)
    return b""


def _from_tar(stream: IO[bytes]) -> bytes:
    with tarfile.open(fileobj=stream, mode="r|gz", bufsize=_CHUNK_BYTES) as archive:
        for member in archive:
            is_wanted = member.isfile() and _PKG_INFO.fullmatch(member.name)
            if is_wanted and (file := archive.extractfile(member)):
                return file.read(_CHUNK_BYTES)
    return b""


def _urls(metadata: email.message.Message) -> list[str]:
    labelled = [str(line).partition(",")[2] for line in metadata.get_all("Project-URL", [])]
    plain = [str(metadata.get(field, "")) for field in ("Home-page", "Download-URL")]
    return list(dict.fromkeys(url.strip() for url in (*plain, *labelled) if "://" in url))


def _authors(metadata: email.message.Message) -> list[str]:
    found: list[str] = []
    for field in _AUTHOR_FIELDS:
        text = str(metadata.get(field, ""))
        if field.endswith("-email"):
            found += [part for pair in email.utils.getaddresses([text]) for part in pair]
        else:
            found += text.split(",")
    # Old versions of setuptools wrote this for a field that was not set.
    names = [name for name in map(str.strip, found) if name not in ("", "UNKNOWN")]
    return list(dict.fromkeys(names))
