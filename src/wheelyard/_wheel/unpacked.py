"""An unpacked wheel: its name, its tags and its binaries."""

import email
import email.message
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement
from packaging.tags import Tag, compatible_tags, cpython_tags
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import InvalidVersion

from wheelyard._binary import formats
from wheelyard._wheel import archive, requirements
from wheelyard._wheel.archive import BadWheelError
from wheelyard._wheel.packing import HeadStart

_REQUIRED_FILES = ("METADATA", "WHEEL")
# An imagined environment, and where each folder of a wheel's .data is installed in it.
PREFIX = "/prefix"
SITE = f"{PREFIX}/lib/python3/site-packages"
_SCHEMES = {"platlib": SITE, "purelib": SITE, "scripts": f"{PREFIX}/bin", "data": PREFIX}


@dataclass
class UnpackedWheel:
    """A wheel's files in a folder, and the parts of its file name."""

    folder: Path
    name: str
    version: str
    build: str
    tags: frozenset[Tag]
    dist_info: Path
    head_start: HeadStart | None = None  # Set by a caller that will pack it at the usual level.

    @classmethod
    def unpack(cls, wheel: Path, folder: Path) -> "UnpackedWheel":
        try:
            name, version, build, tags = parse_wheel_filename(wheel.name)
        except (InvalidWheelFilename, InvalidVersion) as error:
            raise BadWheelError(wheel, error) from None
        archive.unpack(wheel, folder)
        found = [path for path in folder.glob("*.dist-info") if path.is_dir()]
        if len(found) != 1 or not all((found[0] / file).is_file() for file in _REQUIRED_FILES):
            raise BadWheelError(wheel, "it needs one .dist-info folder, with METADATA and WHEEL")
        number = "".join(map(str, build))
        return cls(folder, name.replace("-", "_"), str(version), number, tags, found[0])

    @property
    def data(self) -> Path:
        return self.dist_info.with_suffix(".data")

    def member(self, path: Path) -> str:
        """Return a file's name in the wheel."""
        return path.relative_to(self.folder).as_posix()

    def files(self) -> list[Path]:
        return sorted(path for path in self.folder.rglob("*") if path.is_file())

    def binaries(self) -> list[formats.Binary]:
        return [binary for path in self.files() if (binary := formats.read(path))]

    def installed(self, path: Path) -> Path:
        """Return where a file lands, taking ``folder`` for ``site-packages``."""
        for scheme in ("platlib", "purelib"):
            if path.is_relative_to(self.data / scheme):
                return self.folder / path.relative_to(self.data / scheme)
        return path

    def install_path(self, path: Path) -> str:
        """Return where a file or folder lands in the imagined environment."""
        if not path.is_relative_to(self.data):
            return f"{SITE}/{self.member(path)}"
        scheme, *rest = path.relative_to(self.data).parts
        return "/".join([_SCHEMES.get(scheme, f"{PREFIX}/include"), *rest])

    def is_in_site(self, path: Path) -> bool:
        """Say whether a file lands in ``site-packages``. No fixed path leads there from others."""
        return not self.installed(path).is_relative_to(self.data)

    def rename(self, name: str | None, version: str | None) -> None:
        """Give the distribution another name or version, in its metadata and folder names."""
        headers = {"Name": name, "Version": version}
        self._set_headers("METADATA", **{key: [value] for key, value in headers.items() if value})
        required = self.requirements()
        own_name = canonicalize_name(self.name)
        own = [needed for needed in required if canonicalize_name(needed.name) == own_name]
        if name and own:
            for requirement in own:  # An extra that takes in the project's other extras.
                requirement.name = name
            self.set_requirements(list(map(str, required)))
        self.name = canonicalize_name(name or self.name).replace("-", "_")
        self.version = version or self.version
        renamed = self.folder / f"{self.name}-{self.version}.dist-info"
        if self.data.exists():
            self.data.rename(renamed.with_suffix(".data"))
        self.dist_info = self.dist_info.rename(renamed)

    def retag(self, *platforms: str) -> None:
        """Replace the wheel's platform tags."""
        self.tags = frozenset(
            Tag(tag.interpreter, tag.abi, platform) for tag in self.tags for platform in platforms
        )
        headers = {"Tag": sorted(map(str, self.tags)), "Root-Is-Purelib": ["false"]}
        self._set_headers("WHEEL", **headers)

    def requirements(self) -> list[Requirement]:
        """Return the wheel's dependencies, those of its extras too."""
        return requirements.listed_in(self.metadata(), Path(self.file_name))

    def set_requirements(self, lines: Sequence[str]) -> None:
        self._set_headers("METADATA", **{"Requires-Dist": list(lines)})

    def declare_licences(self, names: Sequence[str]) -> None:
        """List more files of ``licenses/`` in the metadata, if its version has that field."""
        metadata = self.metadata()
        if metadata.get("Metadata-Version", "") >= "2.4":
            listed = dict.fromkeys([*metadata.get_all("License-File", []), *names])
            self._set_headers("METADATA", **{"License-File": list(listed)})

    @property
    def file_name(self) -> str:
        parts = [self.name, self.version, self.build]
        for field in ("interpreter", "abi", "platform"):
            parts.append(".".join(sorted({getattr(tag, field) for tag in self.tags})))
        return f"{'-'.join(filter(None, parts))}.whl"

    def pack(self, folder: Path, budget: int | None, level: int | None = None) -> Path:
        """Write the wheel into ``folder``, in ``budget`` bytes if packing can do that."""
        wheel = folder / self.file_name
        archive.pack(self.folder, self.dist_info.name, wheel, budget, level, self.head_start)
        return wheel

    def finished(self, file: Path) -> None:
        """Say that a file will not change again, so that its packing can begin."""
        if self.head_start:
            self.head_start.add(self.member(file), file)

    def metadata(self, file: str = "METADATA") -> email.message.Message:
        return email.message_from_string((self.dist_info / file).read_text("utf-8-sig", "replace"))

    def _set_headers(self, file: str, **headers: list[str]) -> None:
        """Replace headers where they stand, and leave every other byte alone."""
        path = self.dist_info / file
        # The first empty line ends the headers. The description below may look like one.
        head, *rest = re.split(rb"(?m)(^\r?\n)", path.read_bytes(), maxsplit=1)
        for key, values in headers.items():
            if values:
                head = _with_header(head, key, values)
        path.write_bytes(b"".join([head, *rest]))


def _with_header(head: bytes, key: str, values: Sequence[str]) -> bytes:
    """Put the values where the key first stands, or else at the end."""
    if head and not head.endswith(b"\n"):
        head += b"\n"
    old_lines = re.compile(rf"(?im)^{key}:.*\n?".encode())
    first = old_lines.search(head)
    at = first.start() if first else len(head)
    new_lines = "".join(f"{key}: {value}\n" for value in values).encode()
    return head[:at] + new_lines + old_lines.sub(b"", head[at:])


def runs_on(file: str, python: str) -> bool:
    """Say whether a wheel's name admits a Python such as ``3.14t``, on the wheel's own platform."""
    minor = int(python.rstrip("t").partition(".")[2])
    interpreter = f"cp3{minor}"
    abi = f"{interpreter}t" if python.endswith("t") else interpreter
    _, _, _, offered = parse_wheel_filename(file)
    platforms = [tag.platform for tag in offered]
    accepted = {
        *cpython_tags((3, minor), [abi], platforms),
        *compatible_tags((3, minor), interpreter, platforms),
    }
    return not accepted.isdisjoint(offered)
