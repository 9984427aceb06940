"""Runs a second link once for all the Pythons whose builds gave it the same inputs."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from wheelyard._core import files
from wheelyard._link.records import RecordedLink
from wheelyard._repair.request import RepairContext

T = TypeVar("T")
# A compiler makes up a new name for such a file each time, so only its contents count.
_TEMPORARY = (".o", ".res")


def once(
    job: RepairContext,
    link: RecordedLink,
    added: Sequence[str],
    output: Path,
    run: Callable[[], T],
) -> T:
    """Return what ``run`` does, which repeats ``link`` with ``added`` words to write ``output``.

    The folder of ``output`` has all that it reads, apart from ``link.outside`` and the store.
    ``run`` writes any response file itself, since that holds the folder's path.
    """
    return job.shared.once(lambda: inputs(job, link, added, output.parent), run, [output])


def inputs(job: RepairContext, link: RecordedLink, added: Sequence[str], folder: Path) -> object:
    """Describe a link whose files lie in ``folder``, whichever scratch folder that is in."""
    hashes = {path: files.sha256(path) for path in folder.rglob("*") if path.is_file()}
    hashes = {path.resolve(): digest for path, digest in hashes.items()}
    unnamed = set()
    words = []
    for word in [*link.command, *added]:
        option, _, name = word.rpartition("=")
        if name.endswith(_TEMPORARY) and (path := (link.cwd / name).resolve()) in hashes:
            unnamed.add(path)
            words.append(f"{option}={hashes[path]}")
        else:
            words.append(word)
    # Each Python's build had a folder of its own, which was on its PATH.
    build_folder = re.compile(re.escape(str(job.context.cache / "work")) + r"[/\\]\w+")

    def anywhere(text: object) -> str:
        return str(text).replace(str(job.scratch), "")

    return {
        "step": "link",
        "words": list(map(anywhere, words)),
        "cwd": anywhere(link.cwd),
        "env": {name: build_folder.sub("", anywhere(value)) for name, value in link.env.items()},
        "files": {anywhere(path): hashes[path] for path in hashes.keys() - unnamed},
        "outside": list(link.outside),
    }
