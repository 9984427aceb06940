"""One wheel of a release: whom its tags serve, and its contents once they are asked for."""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass

from packaging.tags import Tag

from wheelyard._binary import tags as platform_tags
from wheelyard._compare import contents
from wheelyard._compare.contents import Contents
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._remote.published import PublishedFile
from wheelyard._systems import platforms

ANY = "any"
_INTERPRETER = re.compile(r"(?P<kind>[a-z]+)(?P<major>\d)_?(?P<minor>\d*)")
_RELEASE = re.compile(r"^([a-z]+)(_\d+)+_")  # As in pyodide_2025_0_wasm32.
_KINDS = {"cp": "", "py": "", "pp": "pypy"}


@dataclass(frozen=True, order=True)
class TaggedPython:
    """An interpreter. ``kind`` is empty for CPython."""

    kind: str
    is_free_threaded: bool
    major: int
    minor: int

    @classmethod
    def named(cls, name: str) -> "TaggedPython":
        """Read a name as the config has it, such as ``3.14t``."""
        major, minor = name.rstrip("t").split(".")
        return cls("", name.endswith("t"), int(major), int(minor))

    @property
    def version(self) -> str:
        return f"{self.major}.{self.minor}"

    def __str__(self) -> str:
        return f"{self.kind}{self.version}{'t' if self.is_free_threaded else ''}"


class Wheel:
    """A listed wheel. It is fetched only once ``contents`` or an unlisted ``size`` is needed."""

    def __init__(self, file: PublishedFile, tags: frozenset[Tag]) -> None:
        self.file = file
        self.tags = tags
        self.platforms = sorted({name for tag in tags for name in _platforms_of(tag.platform)})
        self._outcome: Contents | WheelyardError | None = None

    @property
    def label(self) -> str:
        """Its Python in short, such as ``cp312``, ``cp39-abi3`` or ``py3``."""
        tag = max(self.tags, key=str)
        if tag.abi.startswith("abi"):
            return f"{tag.interpreter}-{tag.abi}"
        return tag.abi if tag.abi.startswith("cp") else tag.interpreter

    @property
    def named_pythons(self) -> set[TaggedPython]:
        """The Pythons that its tags name. An abi3 or a py3 wheel serves more."""
        return {python for tag in self.tags if (python := _python_of(tag))}

    def serves(self, python: TaggedPython) -> bool:
        return any(_serves(tag, python) for tag in self.tags)

    def oldest_system(self) -> str:
        """Return the oldest system that it installs on, if its tags say so."""
        parsed = [platform_tags.parse(tag.platform) for tag in self.tags]
        floors = [(tag.oldest, tag.oldest_text) for tag in parsed if tag and tag.oldest]
        return min(floors)[1] if floors else ""

    @property
    def contents(self) -> Contents:
        """What it holds. A failure to read it is remembered too, and raised again."""
        outcome = self.read()
        if isinstance(outcome, WheelyardError):
            raise outcome
        return outcome

    def read(self) -> Contents | WheelyardError:
        if self._outcome is None:
            try:
                self._outcome = contents.read(self.file)
            except WheelyardError as error:
                self._outcome = error
        return self._outcome

    @property
    def size(self) -> int | None:
        return self._outcome.size if isinstance(self._outcome, Contents) else size_of(self.file)


def size_of(file: PublishedFile) -> int | None:
    """Return a file's size. It is only shown, so a file that cannot be had just has none."""
    if file.size:
        return file.size
    try:
        with file.open() as stream:
            return stream.seek(0, io.SEEK_END)
    except WheelyardError:
        return None


def read_all(wheels: Iterable[Wheel]) -> None:
    """Read wheels in turn. Threads are unsafe: requests edits ``os.environ`` for a proxy."""
    with console.Progress("reading the wheels") as progress:
        for wheel in wheels:
            wheel.read()
            progress.tick()


def _platforms_of(platform_tag: str) -> list[str]:
    """Name a tag's platforms as the config does. A universal2 wheel has two."""
    tag = platform_tags.parse(platform_tag)
    if tag is None:
        return [_RELEASE.sub(r"\1_", platform_tag)]
    system = "musllinux" if tag.libc == "musl" else tag.system
    return [platforms.name_of(system, arch) for arch in tag.arches]


def _python_of(tag: Tag) -> TaggedPython | None:
    parts = _INTERPRETER.fullmatch(tag.interpreter)
    if not (parts and parts["minor"]):
        return None
    kind = _KINDS.get(parts["kind"], parts["kind"])
    is_free_threaded = tag.abi.startswith(("cp", "abi")) and tag.abi.endswith("t")
    return TaggedPython(kind, is_free_threaded, int(parts["major"]), int(parts["minor"]))


def _serves(tag: Tag, python: TaggedPython) -> bool:
    named = _python_of(tag)
    if named is None:
        return tag.interpreter == f"py{python.major}"
    is_no_older = named.major == python.major and named.minor <= python.minor
    if tag.interpreter.startswith("py"):
        return is_no_older
    is_same_kind = (named.kind, named.is_free_threaded) == (python.kind, python.is_free_threaded)
    if tag.abi.startswith("abi"):
        return is_same_kind and is_no_older
    if tag.abi == "none":  # It uses no ABI, so a free-threaded build takes it too.
        return (named.kind, named.version) == (python.kind, python.version)
    return named == python
