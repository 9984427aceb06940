"""Rules for a wheel's names and its `.dist-info` folder."""

import concurrent.futures
import configparser
import csv
import re
from collections.abc import Iterator
from pathlib import Path

from packaging.tags import parse_tag
from packaging.utils import canonicalize_name, canonicalize_version

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault, some
from wheelyard._util import environment
from wheelyard._util.context import Context
from wheelyard._util.errors import CommandError
from wheelyard._util.runner import module_command
from wheelyard._wheel import packing
from wheelyard._wheel.archive import record_hash

_STRONG = ("sha256", "sha384", "sha512", "sha3_256", "sha3_384", "sha3_512", "blake2b", "blake2s")
_ARCHES = "x86_64|i686|aarch64|armv7l|ppc64le|s390x|riscv64"
_ON_PYPI = re.compile(
    rf"any|win32|win_(amd64|arm64|ia64)|linux_armv[67]l|musllinux_\d+_\d+_({_ARCHES})"
    rf"|manylinux(_\d+_\d+|2014)_({_ARCHES}|ppc64)|manylinux(1|2010)_(x86_64|i686)"
    r"|macosx_(10_\d+|(1[1-5]|26)_0)_(x86_64|arm64|universal2?|intel|i386|ppc(64)?|fat(3|32|64)?)"
    r"|(ios|android|pyemscripten)_\w+"
)
_METADATA_VERSIONS = ("1.0", "1.1", "1.2", "2.1", "2.2", "2.3", "2.4", "2.5")


def platform_tag(subject: AuditedWheel) -> Iterator[Fault]:
    """PyPI accepts each platform tag. It refuses the bare `linux` of an unrepaired wheel."""
    for tag in sorted({tag.platform for tag in subject.tree.tags}):
        if not _ON_PYPI.fullmatch(tag):
            fix = "run `wheelyard repair`, which finds the right tag."
            yield Fault("", f"PyPI refuses the platform tag {tag}.", fix, only_pypi=True)


def agreement(subject: AuditedWheel) -> Iterator[Fault]:
    """The file's name, its `.dist-info`, METADATA and WHEEL agree on name, version and tags."""
    tree, fix = subject.tree, "build it again; renaming a wheel's file is not enough."
    member, metadata = tree.member(tree.dist_info / "METADATA"), tree.metadata()
    name, version = subject.file.name.split("-")[:2]
    inner, _, number = tree.dist_info.stem.rpartition("-")
    for where, said, found in (
        (member, str(metadata["Name"]), str(metadata["Version"])),
        (tree.dist_info.name, inner, number),
    ):
        if canonicalize_name(said) != canonicalize_name(name) or not _same(found, version):
            yield Fault(where, f"This says {said} {found}, and the file {name} {version}.", fix)
    if name != tree.name or tree.dist_info.stem != f"{name}-{version}":
        cause = f"PyPI wants the file and this folder both to start with {tree.name}-{version}."
        yield Fault(tree.dist_info.name, cause, "update the build backend.", only_pypi=True)
    wheel, member = tree.metadata("WHEEL"), tree.member(tree.dist_info / "WHEEL")
    if not re.fullmatch(r"1\.\d+", str(wheel["Wheel-Version"]).strip()):
        yield Fault(member, "Installers need a Wheel-Version of 1.x here.", "build it again.")
    texts = [str(text).strip() for text in wheel.get_all("Tag", [])]
    try:
        agrees = {tag for text in texts for tag in parse_tag(text)} == tree.tags
    except ValueError:
        agrees = False
    if not agrees:
        cause = f"This has the tags {some(texts)}, and the file has {some(map(str, tree.tags))}."
        yield Fault(member, cause, fix, "warning")


def _same(one: str, other: str) -> bool:
    return canonicalize_version(one) == canonicalize_version(other)


def local_version(subject: AuditedWheel) -> Iterator[Fault]:
    """The version has no local part, such as `+cu130`, which PyPI refuses."""
    if "+" in subject.tree.version:
        cause = f"PyPI refuses the local version {subject.tree.version}."
        fix = "publish it elsewhere, or tell variants apart by `name`."
        yield Fault("", cause, fix, only_pypi=True)


def pypi_metadata(subject: AuditedWheel) -> Iterator[Fault]:
    """METADATA has nothing that PyPI refuses.

    That is a direct URL, an unknown classifier, two kinds of licence field, too long a summary or
    URL label, or an unknown format.
    """
    for what in _refused(subject):
        member = subject.tree.member(subject.tree.dist_info / "METADATA")
        yield Fault(member, f"PyPI refuses {what}.", "correct the metadata.", only_pypi=True)


def _refused(subject: AuditedWheel) -> Iterator[str]:
    import trove_classifiers

    metadata = subject.tree.metadata()

    def each(field: str) -> list[str]:
        return [str(value).strip() for value in metadata.get_all(field, [])]

    for field in ("Requires-Dist", "Provides-Dist", "Obsoletes-Dist"):
        direct = (one for one in each(field) if "@" in one.partition(";")[0])
        yield from (f"a direct URL in {field}: {one}" for one in direct)
    for name in sorted(set(each("Classifier")) - trove_classifiers.classifiers):
        yield f"the classifier {name}, which is private, unknown or deprecated"
    if each("License") and each("License-Expression"):
        yield "License beside License-Expression"
    if any(len(summary) > 512 for summary in each("Summary")):
        yield "a summary of over 512 characters"
    labels = (one.partition(",")[0].strip() for one in each("Project-URL"))
    yield from (f"the URL label {one}, of over 32 characters" for one in labels if len(one) > 32)
    if "".join(each("Metadata-Version")) not in _METADATA_VERSIONS:
        yield f"Metadata-Version {metadata['Metadata-Version']}"


def licence_file(subject: AuditedWheel) -> Iterator[Fault]:
    """Each declared License-File is in the `.dist-info` folder."""
    tree, metadata = subject.tree, subject.tree.metadata()
    checked = str(metadata["Metadata-Version"]) >= "2.4"
    for name in map(str, metadata.get_all("License-File", [])):
        member = f"{tree.dist_info.name}/licenses/{name.strip()}"
        older = f"{tree.dist_info.name}/{name.strip().rpartition('/')[2]}"
        if member not in subject.members and (checked or older not in subject.members):
            cause = f"METADATA declares the licence file {name}, and the wheel lacks it."
            fix = "add the file to the project, or correct license-files."
            yield Fault(member, cause, fix, "error" if checked else "warning", only_pypi=True)


def entry_points(subject: AuditedWheel) -> Iterator[Fault]:
    """`entry_points.txt` can be read, and its scripts have plain names and whole targets."""
    file = subject.tree.dist_info / "entry_points.txt"
    member, fix = subject.tree.member(file), "correct the project's scripts and entry points."
    parser = configparser.ConfigParser(delimiters="=", interpolation=None)
    parser.optionxform = str  # type: ignore[assignment,method-assign]
    try:
        parser.read(file, "utf-8")
    except (configparser.Error, ValueError) as error:
        yield Fault(member, f"This is not valid INI: {' '.join(str(error).split())}.", fix)
        return
    for group in sorted({"console_scripts", "gui_scripts"}.intersection(parser.sections())):
        for name, target in parser[group].items():
            if not re.fullmatch(r"[\w.]+ *: *[\w.]+ *(\[.*\])?", target):
                yield Fault(member, f"The script {name} needs module:function, not {target}.", fix)
            if not re.fullmatch(r"[\w.-]+", name):
                yield Fault(member, f"PyPI refuses the script name {name}.", fix, only_pypi=True)


def record(subject: AuditedWheel) -> Iterator[Fault]:
    """RECORD lists every member and nothing else, each with its hash and size."""
    tree = subject.tree
    own = tree.member(tree.dist_info / "RECORD")
    fix = "pack the wheel again, with a tool that rewrites RECORD."
    try:
        with (tree.folder / own).open(encoding="utf-8", newline="") as lines:
            listed = {
                name: (digest, size) for name, digest, size in filter(None, csv.reader(lines))
            }
    except (OSError, ValueError, csv.Error):
        yield Fault(own, "RECORD is missing, or is not three columns of UTF-8.", fix)
        return
    for name in sorted(listed.keys() - subject.members.keys()):
        if not name.endswith("/"):
            yield Fault(name, "RECORD lists this, and the wheel lacks it.", fix)

    def check(names: list[str]) -> list[Fault]:
        faults = []
        for name in names:
            digest, size = listed.get(name, ("", ""))
            algorithm, path = digest.partition("=")[0], tree.folder / name
            is_its_size = size in ("", str(path.stat().st_size))
            if algorithm not in _STRONG:
                faults.append(Fault(name, "RECORD does not list this with a hash.", fix))
            elif record_hash(path, algorithm) != digest.rstrip("=") or not is_its_size:
                faults.append(Fault(name, "This does not match its hash or size in RECORD.", fix))
        return faults

    signed = (own, f"{own}.jws", f"{own}.p7s")
    sizes = {name: one.file_size for name, one in subject.members.items() if name not in signed}
    with concurrent.futures.ThreadPoolExecutor(packing.THREADS) as pool:
        for faults in pool.map(check, packing.shares(sizes)):
            yield from faults


def twine_check(subject: AuditedWheel) -> Iterator[Fault]:
    """`twine check` accepts the metadata, and can render the description."""
    if said := subject.twine.result():
        member = subject.tree.member(subject.tree.dist_info / "METADATA")
        yield Fault(member, f"twine check says: {said}", "correct the metadata.")


def ask_twine(context: Context, wheel: Path) -> str:
    """Return twine's complaint, if it has one. It runs while the wheel is being unpacked."""
    command = [*module_command("twine"), "--no-color", "check", f"./{wheel.name}"]
    with context.scratch() as scratch:
        env = environment.scrubbed(scratch) | environment.inherited("HOME", "PYTHONPATH")
        env["COLUMNS"] = "1000"
        try:
            context.runner.run("twine check", command, env=env, cwd=wheel.parent, timeout=60)
        except CommandError as error:
            said = re.split(r"\bERROR\b|Traceback.*\n(?: .*\n)*", error.output, maxsplit=1)[-1]
            return " ".join(said.split()) or "nothing, in a minute."
    return ""
