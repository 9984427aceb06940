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
    *("incremental", "ilk", "ltcgout", "opt"),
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


def optimisations(arguments: Sequence[str]) -> dict[str, str]:
    """Return the words of /OPT that are in effect, such as ``{"ref": "ref", "icf": "noicf"}``.

    /DEBUG turns REF off unless it is asked for, and ICF follows REF.
    """
    chosen = {}
    for word in ",".join(values("opt", arguments)).lower().split(","):
        if word:
            chosen[word.removeprefix("no").partition("=")[0]] = word
    debug = values("debug", arguments)
    has_debug = bool(debug) and debug[-1].lower() != "none"
    chosen.setdefault("ref", "noref" if has_debug else "ref")
    chosen.setdefault("icf", "icf" if chosen["ref"] == "ref" else "noicf")
    return chosen


def response_file(arguments: Sequence[str]) -> bytes:
    """Return an ``@FILE`` in UTF-16, with one argument a line.

    MSVC's link reads any other encoding in the machine's code page, and limits a line's length.
    """
    lines = [subprocess.list2cmdline([argument]) for argument in arguments]
    return "\r\n".join(lines).encode("utf-16")
