"""Turns the arguments of a recorded link into those of its second run."""

import subprocess
from collections.abc import Sequence
from pathlib import PureWindowsPath

from wheelyard._link.records import RecordedLink
from wheelyard._systems.windows.link.dialect import option, values, words_of

ARGUMENT_VARIABLES = ("LINK", "_LINK_")  # The linker reads these before and after its arguments.
LOST_DEBUG_DATA = "4099"  # Both linkers give this number to their warning of a missing PDB file.

# The second link gives its own of these, or has no use for them. /INCREMENTAL rules out /OPT.
_REPLACED = {
    *("out", "implib", "pdb", "pdbaltpath", "pdbstripped", "map", "lldmap", "manifestfile"),
    *("incremental", "ilk", "ltcgout"),
}


def parts(link: RecordedLink) -> tuple[list[str], list[str]]:
    """Return the linker, which may have several words, and all of its arguments."""
    stems = [PureWindowsPath(word).stem.lower() for word in link.command[:2]]
    start = 2 if stems[1:] == ["lld-link"] else 1  # As in `zig lld-link`.
    before, after = (words_of(link.env.get(name, "")) for name in ARGUMENT_VARIABLES)
    return link.command[:start], [*before, *link.command[start:], *after]


def without_replaced_options(arguments: Sequence[str]) -> list[str]:
    kept = []
    for argument in arguments:
        name, value = option(argument)
        if name not in _REPLACED and not (name == "ignore" and LOST_DEBUG_DATA in value):
            kept.append(argument)
    return kept


def drops_unused_code(arguments: Sequence[str]) -> bool:
    """Say whether /OPT:REF is in effect. /DEBUG turns it off, unless an option asks for it."""
    optimisations = ",".join(values("opt", arguments)).lower().split(",")
    if chosen := [word for word in optimisations if word in ("ref", "noref")]:
        return chosen[-1] == "ref"
    debug = values("debug", arguments)
    return bool(values("profile", arguments)) or not debug or debug[-1].lower() == "none"


def folding(arguments: Sequence[str]) -> list[str]:
    """Return the options that fold functions, and that drop no more than the first link did."""
    return ["/OPT:REF,ICF" if drops_unused_code(arguments) else "/OPT:NOREF,ICF"]


def response_file(arguments: Sequence[str]) -> bytes:
    """Return an ``@FILE`` in UTF-16, with one argument a line.

    MSVC's link reads any other encoding in the machine's code page, and limits a line's length.
    """
    lines = [subprocess.list2cmdline([argument]) for argument in arguments]
    return "\r\n".join(lines).encode("utf-16")
