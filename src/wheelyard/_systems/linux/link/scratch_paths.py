"""Keeps the path of the scratch folder out of what a second link writes.

A file with versions and no soname has its output's name as its base version: all of ``-o`` with
gold and lld, and the last part with GNU ld. Link-time optimisation names ``.dwo`` files after
``-o``, and GCC's puts the working folder into the debug data. The build ID covers all of these.
"""

from pathlib import Path, PurePosixPath

from wheelyard._link.records import RecordedLink
from wheelyard._systems.linux.link.dialect import GnuDialect


def output_name(link: RecordedLink) -> str:
    """Return what to give ``-o``, which leads from the link's working folder to a free place.

    That is the first link's own word, or only its last part if it leads out of that folder.
    """
    dialect = GnuDialect()
    word = dialect.output(link.command) or ""
    path = PurePosixPath(word)
    name = path.name if path.is_absolute() or ".." in path.parts else word
    # The inputs are hard links to the record's. And GNU ld creates its output before it searches.
    is_taken = (link.cwd / name).exists() or name in dialect.searched_names(link.command)
    return f"second-link/{path.name}" if is_taken else name


def variables(link: RecordedLink, folder: Path) -> dict[str, str]:
    """Return the environment for a link that runs below ``folder``."""
    # A compiler takes PWD for the working folder's name, as long as it leads there.
    env = {**link.env, "TMPDIR": str(folder), "PWD": "/proc/self/cwd"}
    if " " in str(folder):  # GCC's parallel optimiser writes a Makefile that quotes no path.
        env["MAKE"] = "false"
    return env
