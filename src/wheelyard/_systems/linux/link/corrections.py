"""What a second link has to be told, once its first try has shown the need.

    the first try                             the next
    lacks an export, since only a dropped     --undefined=NAME takes it from its archive
    backend had referred to it
    lacks a library that has to stay          names the library after --no-as-needed
    exports what the project's script hid     hides that too

No name is forced in beforehand. A linker takes the first member that defines such a name, and for
an inline variable that may be an object of the project's which the first link left out.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.link import command_line


@dataclass
class Corrections:
    """Gathers the words for the linker, and keeps the version script up to date."""

    old: Elf
    script: Path
    hidden: set[str]  # What the script hides.
    exports: Collection[str]  # Those that may have to be taken from an archive.
    libraries: Mapping[str, str]  # Those that the result has to load, and the word that links each.
    first: list[str] = field(default_factory=list)
    last: list[str] = field(default_factory=list)

    def write_script(self) -> None:
        self.script.write_text(command_line.version_script(self.old, self.hidden), "utf-8")

    def learn_from(self, new: Elf) -> bool:
        """Note what a result lacks or has too much of. Say whether another try can do better."""
        forced = [f"--undefined={name}" for name in sorted(set(self.exports) - new.exports)]
        kept = [word for name, word in self.libraries.items() if name not in new.needed]
        offered = new.exports - self.old.exports
        self.first += forced
        if kept:
            self.last += ["--push-state", "--no-as-needed", *kept, "--pop-state"]
        if offered:
            self.hidden |= offered
            self.write_script()
        return bool(forced or kept or offered)
