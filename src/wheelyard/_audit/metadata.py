"""Rules for a wheel's `.dist-info` folder, as installers and twine read it."""

import concurrent.futures
import configparser
import csv
import functools
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from packaging.tags import parse_tag
from packaging.utils import canonicalize_name, canonicalize_version

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault, some
from wheelyard._core import environment, files
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError
from wheelyard._core.runner import module_command
from wheelyard._wheel import packing
from wheelyard._wheel.archive import record_hash

_STRONG_HASHES = (
    *("sha256", "sha384", "sha512"),
    *("sha3_256", "sha3_384", "sha3_512"),
    *("blake2b", "blake2s"),
)
_SCRIPT_TARGET = re.compile(r"[\w.]+ *: *[\w.]+ *(\[.*\])?")
_TWINE_COMPLAINT_START = re.compile(r"\bERROR\b|Traceback.*\n(?: .*\n)*")
_TWINE_SECONDS = 60
_NOT_RENAMED = "build it again; renaming a wheel's file is not enough."
_REWRITE_RECORD = "unzip the wheel and run `wheel pack` on the folder, which rewrites RECORD."


def agreement(wheel: AuditedWheel) -> Iterator[Fault]:
    """The file's name, its `.dist-info`, METADATA and WHEEL agree on name, version and tags."""
    yield from _name_disagreements(wheel)
    yield from _wheel_file_disagreements(wheel)


def _name_disagreements(wheel: AuditedWheel) -> Iterator[Fault]:
    tree = wheel.tree
    metadata = tree.metadata()
    name, version = wheel.file.name.split("-")[:2]
    folder_name, _, folder_version = tree.dist_info.stem.rpartition("-")
    claims = {
        wheel.info_member("METADATA"): (str(metadata["Name"]), str(metadata["Version"])),
        tree.dist_info.name: (folder_name, folder_version),
    }
    for member, (its_name, its_version) in claims.items():
        same_name = canonicalize_name(its_name) == canonicalize_name(name)
        same_version = canonicalize_version(its_version) == canonicalize_version(version)
        if not (same_name and same_version):
            cause = f"This says {its_name} {its_version}, and the file {name} {version}."
            yield Fault(member, cause, _NOT_RENAMED)
    if name != tree.name or tree.dist_info.stem != f"{name}-{version}":
        cause = f"PyPI wants the file and this folder both to start with {tree.name}-{version}."
        yield Fault(tree.dist_info.name, cause, "update the build backend.", only_pypi=True)


def _wheel_file_disagreements(wheel: AuditedWheel) -> Iterator[Fault]:
    member = wheel.info_member("WHEEL")
    fields = wheel.tree.metadata("WHEEL")
    if not re.fullmatch(r"1\.\d+", str(fields["Wheel-Version"]).strip()):
        yield Fault(member, "Installers need a Wheel-Version of 1.x here.", "build it again.")
    listed = [str(text).strip() for text in fields.get_all("Tag", [])]
    try:
        agrees = set().union(*map(parse_tag, listed)) == wheel.tree.tags
    except ValueError:
        agrees = False
    if not agrees:
        in_name = some(map(str, wheel.tree.tags))
        cause = f"This has the tags {some(listed)}, and the file has {in_name}."
        yield Fault(member, cause, _NOT_RENAMED, "warning")


def entry_points(wheel: AuditedWheel) -> Iterator[Fault]:
    """`entry_points.txt` can be read, and its scripts have plain names and whole targets."""
    member = wheel.info_member("entry_points.txt")
    fix = "correct the project's scripts and entry points."
    parser = configparser.ConfigParser(delimiters="=", interpolation=None)
    parser.optionxform = str  # type: ignore[assignment,method-assign]  # Names keep their case.
    try:
        parser.read(wheel.tree.folder / member, "utf-8")
    except (configparser.Error, ValueError) as error:
        yield Fault(member, f"This is not valid INI: {' '.join(str(error).split())}.", fix)
        return
    for group in filter(parser.has_section, ("console_scripts", "gui_scripts")):
        for name, target in parser[group].items():
            if not _SCRIPT_TARGET.fullmatch(target):
                yield Fault(member, f"The script {name} needs module:function, not {target}.", fix)
            if not re.fullmatch(r"[\w.-]+", name):
                yield Fault(member, f"PyPI refuses the script name {name}.", fix, only_pypi=True)


def record(wheel: AuditedWheel) -> Iterator[Fault]:
    """RECORD lists every member and nothing else, each with its hash and size."""
    itself = wheel.info_member("RECORD")
    try:
        with (wheel.tree.folder / itself).open(encoding="utf-8", newline="") as lines:
            rows = filter(None, csv.reader(lines))
            listed = {name: (digest, size) for name, digest, size in rows}
    except (OSError, ValueError, csv.Error):
        yield Fault(itself, "RECORD is missing, or is not three columns of UTF-8.", _REWRITE_RECORD)
        return
    for name in sorted(listed.keys() - wheel.members.keys()):
        if not name.endswith("/"):
            yield Fault(name, "RECORD lists this, and the wheel lacks it.", _REWRITE_RECORD)

    def check(names: list[str]) -> list[Fault]:
        faults = []
        for name in names:
            digest, size = listed.get(name, ("", ""))
            if cause := _record_mismatch(wheel.tree.folder / name, digest, size):
                faults.append(Fault(name, cause, _REWRITE_RECORD))
        return faults

    unhashed = (itself, f"{itself}.jws", f"{itself}.p7s")
    sizes = {name: entry.file_size for name, entry in wheel.members.items() if name not in unhashed}
    with concurrent.futures.ThreadPoolExecutor(packing.THREADS) as pool:
        for faults in pool.map(check, packing.batches(sizes)):
            yield from faults


def _record_mismatch(file: Path, digest: str, size: str) -> str:
    algorithm = digest.partition("=")[0]
    if algorithm not in _STRONG_HASHES:
        return "RECORD does not list this with a hash."
    has_its_size = size in ("", str(file.stat().st_size))
    if not has_its_size or record_hash(file, algorithm) != digest.rstrip("="):
        return "This does not match its hash or size in RECORD."
    return ""


def twine_check(wheel: AuditedWheel) -> Iterator[Fault]:
    """`twine check` accepts the metadata, and can render the description."""
    if complaint := wheel.twine.result():
        fix = "correct the project's metadata or its readme."
        yield Fault(wheel.info_member("METADATA"), f"twine check says: {complaint}", fix)


def ask_twine_once(context: Context, wheel: Path, members: Sequence[zipfile.ZipInfo]) -> str:
    """The wheels of several Pythons have the same metadata, which is all that twine looks at."""
    read = [[each.filename, each.CRC] for each in members if each.filename.endswith("/METADATA")]
    question = files.digest([wheel.name.split("-")[:2], read])
    if question in _accepted_by_twine(context):
        return ""
    complaint = ask_twine(context, wheel)
    if not complaint:  # A complaint may have the file's name in it, so only a pass serves again.
        _accepted_by_twine(context).add(question)
    return complaint


@functools.cache
def _accepted_by_twine(_run: Context) -> set[str]:
    return set()


def ask_twine(context: Context, wheel: Path) -> str:
    """Return twine's complaint, if it has one. It runs while the wheel is being unpacked."""
    command = [*module_command("twine"), "--no-color", "check", f"./{wheel.name}"]
    with context.scratch() as scratch:
        env = environment.scrubbed(scratch) | environment.inherited("HOME", "PYTHONPATH")
        env["COLUMNS"] = "1000"  # twine wraps its messages.
        try:
            context.runner.run(
                "twine check", command, env=env, cwd=wheel.parent, timeout=_TWINE_SECONDS
            )
        except CommandError as error:
            if error.status is None:
                raise  # A time limit says nothing about the metadata.
            complaint = _TWINE_COMPLAINT_START.split(error.output, maxsplit=1)[-1]
            return " ".join(complaint.split()) or "nothing, but it failed."
    return ""
