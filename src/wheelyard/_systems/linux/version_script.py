"""Writes the version script that tells a linker which names to export, under which versions."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass
class Node:
    """One symbol version. A script without versions has one node, whose ``version`` is empty."""

    version: str
    names: list[str] = field(default_factory=list)
    patterns: list[str] = field(default_factory=list)  # Further exports, with * in them.
    hidden: list[str] = field(default_factory=list)
    hides_the_rest: bool = False


def render(nodes: Iterable[Node]) -> str:
    """Return the script. The nodes' order is that of the versions in the linked file."""
    lines = []
    for node in nodes:
        exported = [*map(_quoted, node.names), *node.patterns]
        hidden = [*map(_quoted, node.hidden), *(["*"] if node.hides_the_rest else [])]
        lines.append(f"{node.version} {{")
        for label, entries in (("global:", exported), ("local:", hidden)):
            if entries:  # GNU ld refuses a label with nothing after it.
                lines += [label, *(f"  {entry};" for entry in entries)]
        lines.append("};")
    return "".join(f"{line}\n" for line in lines)


def _quoted(name: str) -> str:
    return f'"{name}"'
