"""What a split wheel and its companions say of each other, in their ``.dist-info`` folders."""

import dataclasses
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from wheelyard._core.errors import WheelyardError
from wheelyard._wheel import archive
from wheelyard._wheel.archive import BadWheelError
from wheelyard._wheel.filenames import version_of_wheel
from wheelyard._wheel.unpacked import UnpackedWheel

FORMAT = 2
FILE = "wheelyard-split.json"
MOVED_SUFFIX = ".split"  # Ends the name of each file in a companion.
_SYSTEMS_OF_FORMAT_1 = ["linux"]  # It had no such field, since no other system's wheels were split.
_DATA = ".data"  # Stands for a wheel's `NAME-VERSION.data`, which a new version would rename.
_IN_FILE_NAME = re.compile(r"\w[\w.-]*")


@dataclass(frozen=True)
class Companion:
    """A wheel that holds files of another. ``tags`` is what follows the version in its name."""

    name: str
    tags: str

    def file_name(self, version: str) -> str:
        return f"{escaped(self.name)}-{version}-{self.tags}.whl"


@dataclass(frozen=True)
class SplitRecord:
    """``moved`` maps each file's old path to its path in a companion.

    Lockers read one wheel's requirements for every platform. So all have the same ``required``
    names. If ``systems`` lists any, as ``sys.platform`` names them, a marker admits only those.
    """

    is_companion: bool = False
    required: Sequence[str] = ()
    companions: Sequence[Companion] = ()
    moved: Mapping[str, str] = field(default_factory=dict)
    systems: Sequence[str] = ()

    def write(self, tree: UnpackedWheel) -> None:
        """Store the record in a wheel, and make the wheel require its companions at its version."""
        earlier = read(tree) or SplitRecord()
        replaced = set(map(canonicalize_name, earlier.required))
        lines = []
        for line in tree.metadata().get_all("Requires-Dist", []):
            if canonicalize_name(Requirement(str(line)).name) not in replaced:
                lines.append(str(line))
        lines += [self._requirement(name, str(tree.version)) for name in self.required]
        tree.set_requirements(lines)
        document = {"format": FORMAT, **dataclasses.asdict(self)}
        (tree.dist_info / FILE).write_bytes(json.dumps(document, indent=1).encode())

    def _requirement(self, name: str, version: str) -> str:
        if not self.systems:
            # `==1.0` would also admit 1.0+cu130, another build, and installers prefer that.
            return f"{name}==={version}"
        # pip before 24.1 cannot read `===` with a marker: it takes the semicolon for the version's.
        marker = " or ".join(f'sys_platform == "{system}"' for system in self.systems)
        return f"{name}=={version}; {marker}"

    def renamed(self, first: str) -> "SplitRecord":
        """Return the record with new names for the companions, numbered from ``first``."""
        required = numbered(first, len(self.required))
        pairs = zip(required, self.companions, strict=False)
        companions = [Companion(name, companion.tags) for name, companion in pairs]
        return dataclasses.replace(self, required=required, companions=companions)


def default_name(distribution: str) -> str:
    return f"{canonicalize_name(distribution)}-libs"


def numbered(first: str, count: int) -> list[str]:
    """Return the names of that many companions."""
    return [first if number == 1 else f"{first}-{number}" for number in range(1, count + 1)]


def escaped(name: str) -> str:
    """Spell a distribution's name as a wheel's file name does."""
    return canonicalize_name(name).replace("-", "_")


def recorded_path(tree: UnpackedWheel, file: Path) -> str:
    """Return a file's path in the wheel, as the record spells it."""
    if file.is_relative_to(tree.data):
        return f"{_DATA}/{file.relative_to(tree.data).as_posix()}"
    return tree.member(file)


def path_in(tree: UnpackedWheel, recorded: str) -> Path:
    top, _, rest = recorded.partition("/")
    return tree.data / rest if top == _DATA else tree.folder / recorded


def read(tree: UnpackedWheel) -> SplitRecord | None:
    file = tree.dist_info / FILE
    return parse(Path(tree.file_name), file.read_bytes()) if file.is_file() else None


def of_wheel(wheel: Path) -> SplitRecord | None:
    """Read the record without unpacking the wheel. A wheel that was never split has none."""
    data = archive.info_file(wheel, FILE)
    return None if data is None else parse(wheel, data)


def is_companion(wheel: Path) -> bool:
    record = of_wheel(wheel)
    return record is not None and record.is_companion


def companions_beside(wheel: Path) -> list[Path]:
    """Return the companions that a wheel needs. They have to be in its folder."""
    record = of_wheel(wheel) or SplitRecord()
    version = version_of_wheel(wheel.name)
    paths = [wheel.with_name(companion.file_name(version)) for companion in record.companions]
    for path in paths:
        if not path.is_file():
            raise WheelyardError(
                f"{wheel.name} is split, and its companion {path.name} is not beside it.",
                "put them in one folder.",
            )
    return paths


def parse(wheel: Path, data: bytes) -> SplitRecord:
    try:
        fields = json.loads(data)
        if (found := fields.pop("format")) not in (1, FORMAT):
            cause = f"its {FILE} has format {found}, and this wheelyard reads {FORMAT}"
            raise BadWheelError(wheel, cause, fix="upgrade wheelyard.")
        if found == 1:
            fields["systems"] = _SYSTEMS_OF_FORMAT_1
        fields["companions"] = [Companion(**companion) for companion in fields["companions"]]
        record = SplitRecord(**fields)
        if _stays_inside(record):
            return record
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise BadWheelError(wheel, f"its {FILE} is damaged", fix="split the whole wheel again.")


def _stays_inside(record: SplitRecord) -> bool:
    """Say whether every name is safe as a path in the wheel, which may come from anywhere."""
    names = [*record.required, *record.systems]
    for companion in record.companions:
        names += [companion.name, companion.tags]
    # These paths are read as on Windows, where a backslash or a drive leads out as well.
    paths = map(PureWindowsPath, [*record.moved, *record.moved.values()])
    leaves = any(path.anchor or ".." in path.parts for path in paths)
    return all(map(_IN_FILE_NAME.fullmatch, names)) and not leaves
