"""Rules for a wheel's metadata."""

import csv
import re
import sys
from collections.abc import Iterator

from wheelyard._audit.finding import Fault, Subject
from wheelyard._core import environment
from wheelyard._core.errors import CommandError
from wheelyard._wheel.archive import record_hash

_STRONG = ("sha256", "sha384", "sha512", "sha3_256", "sha3_384", "sha3_512", "blake2b", "blake2s")


def record(subject: Subject) -> Iterator[Fault]:
    """RECORD lists every member and nothing else, each with its hash and size."""
    tree = subject.tree
    own = tree.member(tree.dist_info / "RECORD")
    fix = "pack the wheel again, with a tool that rewrites RECORD."
    try:
        lines = (tree.folder / own).read_text("utf-8").splitlines()
        listed = {name: (digest, size) for name, digest, size in filter(None, csv.reader(lines))}
    except (OSError, ValueError, csv.Error):
        yield Fault(own, "RECORD is missing, or is not three columns of UTF-8.", fix)
        return
    present = {tree.member(path): path for path in tree.files()}
    for name in sorted(listed.keys() - present.keys()):
        if not name.endswith("/"):
            yield Fault(name, "RECORD lists this, and the wheel lacks it.", fix)
    for name, path in present.items():
        if name in (own, f"{own}.jws", f"{own}.p7s"):
            continue
        digest, size = listed.get(name, ("", ""))
        algorithm = digest.partition("=")[0]
        if algorithm not in _STRONG:
            yield Fault(name, "RECORD does not list this with a hash.", fix)
            continue
        actual = record_hash(path, algorithm)
        if actual != digest.rstrip("=") or size not in ("", str(path.stat().st_size)):
            yield Fault(name, "This does not match its hash or size in RECORD.", fix)


def twine_check(subject: Subject) -> Iterator[Fault]:
    """`twine check` accepts the metadata, and can render the description."""
    command = [sys.executable, "-P", "-m", "twine", "--no-color", "check", str(subject.file)]
    member = subject.tree.member(subject.tree.dist_info / "METADATA")
    with subject.yard.scratch() as scratch:
        env = environment.scrubbed(scratch) | environment.inherited("HOME", "PYTHONPATH")
        try:
            subject.yard.runner.run("twine check", command, env=env | {"COLUMNS": "1000"})
        except CommandError as error:
            said = re.split(r"\bERROR\b|Traceback.*\n(?: .*\n)*", error.output, maxsplit=1)[-1]
            yield Fault(
                member, f"twine check says: {' '.join(said.split())}", "correct the metadata."
            )
