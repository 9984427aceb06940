"""What a repair changed, for the log and for ``--json``."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from wheelyard._core import console

_LOG_LINES = {
    "bundled": "bundled {member} from {old}",
    "generated": "bundled {member}, a stub for {old}",
    "unlinked": "{member} no longer links {old}, whose symbols Python has",
    "renamed": "renamed {old} to {member}",
    "moved": "moved {old} to {member}, behind a launcher",
    "dropped": "dropped {member}, a copy of {old}",
    "thinned": "dropped the {old} code of {member}",
    "relinked": "relinked {old} for this wheel, as {member}",
    "rebuilt": "relinked {member} whole, from the static archives",
    "excluded": "left out {old}, which {member} needs",
    "search-path": 'changed the RPATH of {member} from "{old}" to "{new}"',
    "patched": "made {member} tell the loader where the package's libraries are",
    "executable": "set the executable bit of {member}",
}


@dataclass(frozen=True)
class Change:
    """One change to one member, which has that name in the result unless it was dropped."""

    action: str
    member: str
    old: str = ""
    new: str = ""


@dataclass
class Report:
    """Every change to a wheel. ``symbols`` maps each renamed symbol to its new name."""

    changes: list[Change] = field(default_factory=list)
    symbols: dict[str, str] = field(default_factory=dict)

    def add(self, action: str, member: str, old: str = "", new: str = "") -> None:
        """Record a change. The log gets those that move a file or alter where one is found."""
        change = Change(action, member, old, new)
        self.changes.append(change)
        if action in _LOG_LINES:
            console.detail(console.printable(_LOG_LINES[action].format_map(vars(change))))

    def add_symbols(self, names: Mapping[str, str]) -> None:
        self.symbols |= names
        if names:
            first = console.printable(min(names)[:60])
            console.detail(f"renamed {len(names):,} symbols, such as {first}")

    def as_json(self) -> dict[str, object]:
        changes = sorted(self.changes, key=lambda change: (change.member, change.action))
        return {
            "changes": [vars(change) for change in changes],
            "renamed_symbols": dict(sorted(self.symbols.items())),
        }
