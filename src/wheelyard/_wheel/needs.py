"""Works out which library each ``DT_NEEDED`` entry of a wheel means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wheelyard._binary import elf, loader
from wheelyard._binary.elf import Elf
from wheelyard._binary.policy import Policy
from wheelyard._core.errors import WheelyardError
from wheelyard._wheel.tree import Tree

_LLVM = re.compile(r"lib(LLVM|MLIR)[\w-]*\.so[.\w]*")


@dataclass
class Needs:
    """The wheel's binaries and the libraries that they reach, apart from the system's."""

    tree: Tree
    policy: Policy
    search: Sequence[Path]
    own: list[Elf]
    links: dict[Elf, dict[str, Elf]] = field(default_factory=dict)
    _outside: dict[Path, Elf] = field(default_factory=dict)

    def follow(self, binary: Elf) -> None:
        """Resolve what ``binary`` needs, and what that needs."""
        if binary in self.links:
            return
        self.links[binary] = {}
        for name in binary.needed:
            left_out = loader.DRIVER.fullmatch(name) or loader.LIBPYTHON.fullmatch(name)
            if not (left_out or self.policy.provides(name)):
                self.links[binary][name] = self._inside(binary, name) or self.locate(binary, name)
                self.follow(self.links[binary][name])

    def reached(self) -> list[Elf]:
        """Return the wheel's binaries, then the outside libraries that they reach."""
        found = list(self.own)
        for binary in found:
            found += [one for one in dict.fromkeys(self.links[binary].values()) if one not in found]
        return found

    def is_llvm(self, library: Elf) -> bool:
        """Say whether this is one of LLVM's or MLIR's shared libraries, outside the wheel."""
        return library not in self.own and bool(_LLVM.fullmatch(library.soname))

    def locate(self, binary: Elf, name: str) -> Elf:
        """Find a library outside the wheel. This machine's own folders are not searched."""
        listed = loader.folders(binary.runpath or binary.rpath, binary.path.parent)
        for path in (folder / name for folder in (*listed, *self.search)):
            if path.is_file() and not path.is_relative_to(self.tree.folder):
                library = self._outside.get(path.resolve()) or elf.read(path.resolve())
                if library and library.arch == binary.arch:
                    return self._outside.setdefault(library.path, library)
        raise WheelyardError(
            f"{binary.path.name} needs {name}, which is not in the wheel, in"
            f" {self.policy.tag} or in the toolchain.",
            "install that library into the wheel, or link it statically.",
        )

    def _inside(self, binary: Elf, name: str) -> Elf | None:
        """Prefer what the loader would find, then a library that is there but out of reach."""
        origin = self.tree.installed(binary.path).parent
        in_reach = [f / name for f in loader.folders(binary.runpath or binary.rpath, origin)]
        candidates = [one for one in self.own if Path(name).name in (one.path.name, one.soname)]
        return min(
            candidates,
            key=lambda one: (self.tree.installed(one.path) not in in_reach, one.path.name != name),
            default=None,
        )
