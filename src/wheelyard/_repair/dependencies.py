"""Works out which library each ``DT_NEEDED`` entry of a wheel means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wheelyard._binary import elf, loader
from wheelyard._binary.elf import Elf
from wheelyard._binary.policy import Policy
from wheelyard._repair.external_libs import ExternalLibs
from wheelyard._util.errors import WheelyardError
from wheelyard._wheel.unpacked import UnpackedWheel

LLVM_LIBRARY = re.compile(r"lib(LLVM|MLIR)[\w-]*\.so[.\w]*")


@dataclass
class DependencyGraph:
    """The wheel's binaries and the libraries that they reach, apart from the system's."""

    tree: UnpackedWheel
    policy: Policy
    elsewhere: ExternalLibs
    search: Sequence[Path]
    own: list[Elf]
    aliases: dict[str, Elf] = field(default_factory=dict)  # For files taken out of the wheel.
    links: dict[Elf, dict[str, Elf]] = field(default_factory=dict)
    _outside: dict[Path, Elf] = field(default_factory=dict)

    def follow(self, binary: Elf) -> None:
        """Resolve what ``binary`` needs, and what that needs, as far as it can be found."""
        if binary in self.links:
            return
        self.links[binary] = {}
        for name in filter(self._is_ours_to_supply, binary.needed):
            inside = self.aliases.get(name) or self._inside(binary, name)
            if library := inside or self.locate(binary, name):
                self.links[binary][name] = library
                self.follow(library)

    def reached(self) -> list[Elf]:
        """Return the wheel's binaries, then the outside libraries that they reach."""
        found = list(self.own)
        for binary in found:
            found += [one for one in dict.fromkeys(self.links[binary].values()) if one not in found]
        return found

    def check(self) -> None:
        """Fail if a library that is still reached needs one that was not found."""
        for binary in self.reached():
            self.elsewhere.check(binary)
            for name in filter(self._is_ours_to_supply, binary.needed):
                if name not in self.links[binary]:
                    raise WheelyardError(
                        f"{binary.path.name} needs {name}, which is not in the wheel, and was not"
                        " found on its search path or with LLVM.",
                        "put it into the wheel, give its LLVM with --llvm, or list it in"
                        " repair.exclude or repair.provided-by.",
                    )

    def is_llvm(self, library: Elf) -> bool:
        """Say whether this is one of LLVM's or MLIR's shared libraries, outside the wheel."""
        return library not in self.own and bool(LLVM_LIBRARY.fullmatch(library.soname))

    def locate(self, binary: Elf, name: str) -> Elf | None:
        """Find a library outside the wheel."""
        listed = loader.folders(binary.search_path, binary.path.parent)
        for path in (folder / name for folder in (*listed, *self.search)):
            if path.is_file() and not path.is_relative_to(self.tree.folder):
                library = self._outside.get(path.resolve()) or elf.read(path.resolve())
                if library and library.arch == binary.arch:
                    return self.adopt(library)
        return None

    def adopt(self, library: Elf) -> Elf:
        """Return the one object that stands for an outside library."""
        return self._outside.setdefault(library.path, library)

    def symbols_elsewhere(self) -> set[str]:
        """Return the symbols of libraries that stay out. Both sides must agree on those names."""
        names = {name: binary for binary in self.reached() for name in binary.needed}
        found = (
            self.elsewhere.sibling(name) or self.locate(binary, name)
            for name, binary in names.items()
            if self.elsewhere.has(name) and name not in self.links[binary]
        )
        return {symbol.name for library in filter(None, found) for symbol in library.symbols}

    def _is_ours_to_supply(self, name: str) -> bool:
        return not (self.policy.provides(name) or self.elsewhere.has(name))

    def _inside(self, binary: Elf, name: str) -> Elf | None:
        """Prefer what the loader would find, then a library that is there but out of reach."""
        origin = self.tree.installed(binary.path).parent
        in_reach = [f / name for f in loader.folders(binary.search_path, origin)]
        candidates = [one for one in self.own if Path(name).name in (one.path.name, one.soname)]
        return min(
            candidates,
            key=lambda one: (self.tree.installed(one.path) not in in_reach, one.path.name != name),
            default=None,
        )
