"""Compares what the repaired binaries bind to with what the raw ones did.

The loader gives a symbol the first definition in load order. Say ``m.so`` loads ``liba.so`` and
then ``libLLVM.so``, both define ``f``, and the repair renames ``f`` to ``w1_f``:

    raw        m.so: f     -> liba.so
    repaired   m.so: w1_f  -> liba-1.so       the same, since that is what liba.so became
               m.so: w1_f  -> libmlir-1.so    a difference, which stops the repair
               m.so: w1_f  -> nothing         a difference too

So each reference is followed twice: by its old name among the raw files, and by its new name among
the files that were written. The check reads those files, so it also catches a fault of patchelf's.
"""

import functools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from wheelyard._core.errors import WheelyardError, bullets
from wheelyard._facts.closure import Closure, Resolver
from wheelyard._systems.linux.binary.elf import DATA, Elf
from wheelyard._systems.linux.repair.editing import ElfEdit
from wheelyard._systems.linux.repair.graph import elf_files

_MOST_SHOWN = 8
_IN_NAMESPACE_STD = ("_ZSt", "_ZNSt", "_ZNKSt")


@dataclass(frozen=True)
class BindingCheck:
    """Checks one repaired wheel."""

    after: Resolver  # It sees only the repaired files.
    results: Mapping[Elf, Elf]  # Each binary that ships, with its repaired file.
    edits: Mapping[Elf, ElfEdit]
    replacement: Callable[[Elf], Elf]  # What ships in a binary's place, such as the relinked LLVM.
    replaced: Collection[object]  # The binaries that have such a replacement.

    def check(self, before: Sequence[Closure], planned: Sequence[Closure]) -> None:
        """Fail unless the same libraries are loaded, and each symbol means the same definition."""
        differences = [text for closure in planned for text in self._libraries(closure)]
        differences += self._lost_names()
        if not differences:
            differences = [text for closure in before for text in self._symbols(closure)]
        if differences:
            shown = list(dict.fromkeys(differences))[:_MOST_SHOWN]
            raise WheelyardError(
                f"The repaired wheel would not bind as the raw one does:{bullets(shown)}",
                "give libraries that differ a soname each, or list the names in repair.keep"
                " (--keep). If neither fits, report this as a fault of wheelyard.",
            )

    def _lost_names(self) -> Iterator[str]:
        """Describe each alias that was planned, and is missing from the written file."""
        for binary, edit in self.edits.items():
            for name in edit.aliases.names if edit.aliases else ():
                if name not in self.results[binary].definitions:
                    yield f"{binary.path.name} would no longer export {name}"

    def _result(self, binary: object) -> Elf | None:
        return self.results.get(self.replacement(cast(Elf, binary)))

    def _libraries(self, planned: Closure) -> Iterator[str]:
        """Describe how a repaired binary's libraries differ from the plan's, if they do."""
        expected = [self.results[binary] for binary in elf_files([planned])]
        loaded = self.after.load(self.results[cast(Elf, planned.start)], planned.cpu_folders).loaded
        if loaded != expected:
            found, wanted = (", ".join(map(self._shown, group)) for group in (loaded, expected))
            yield f"{planned.start.path.name} would load {found}, and not {wanted}"

    def _shown(self, binary: object) -> str:
        return "/".join(cast(Elf, binary).path.parts[-2:])

    def _symbols(self, before: Closure) -> Iterator[str]:
        start = self._result(before.start)
        scope = elf_files([before])
        if start is None or all(self._result(binary) is binary for binary in scope):
            return
        new_scope = elf_files([self.after.load(start, before.cpu_folders)])
        for user in (binary for binary in scope if binary in self.results):
            yield from self._symbols_of(user, scope, new_scope)

    def _symbols_of(self, user: Elf, scope: list[Elf], new_scope: list[Elf]) -> Iterator[str]:
        """Describe each symbol of ``user`` that binds elsewhere. The scopes are in load order."""
        edit = self.edits[user]
        result = self.results[user]
        references = _references(result)
        for name, version in self._looked_up(user, scope, new_scope).items():
            was = _definer(scope, name, version)
            if was is None or name in edit.unversioned:
                continue  # The system's libraries define it, before or after.
            new_name = edit.symbols.get(name, name)
            new_version = references.get(new_name, result.definitions.get(new_name))
            now = None if new_version is None else _definer(new_scope, new_name, new_version)
            if not self._is_equivalent(user, name, was, now):
                outcome = f"bind to {now.path.name}" if now else "not be found"
                yield f"{user.path.name}: {name}, from {was.path.name}, would {outcome}"

    def _looked_up(self, user: Elf, scope: list[Elf], new_scope: list[Elf]) -> dict[str, str]:
        """Map each name that the loader looks up for ``user`` to its version in the raw file."""
        wanted = dict(_references(user))
        # A binary's own definition gives way to an earlier one, so those are looked up too.
        for earlier in scope[: scope.index(user)]:
            wanted |= {name: user.definitions[name] for name in _defined_by_both(user, earlier)}
        result = self.results[user]
        for earlier in new_scope[: new_scope.index(result)]:
            for new_name in _defined_by_both(result, earlier):
                name = self._old_name(new_name, user)
                wanted.setdefault(name, user.definitions.get(name, ""))
        return wanted

    def _is_equivalent(self, user: Elf, name: str, was: Elf, now: Elf | None) -> bool:
        """Say whether the definition in ``now`` does for ``user`` what the one in ``was`` did."""
        expected = self._result(was)
        if now is expected:
            return True
        if now is None:
            return False
        new_name = self.edits[user].symbols.get(name, name)
        # The relink leaves out inline functions and constants that the wheel has itself.
        is_left_out = not (expected and new_name in expected.definitions)
        if is_left_out and was in self.replaced and name in user.definitions:
            return True
        # The user may now take a standard template from the relinked LLVM, under an alias.
        return bool(expected and new_name != name and name in _standard_templates(expected))

    def _old_name(self, name: str, user: Elf) -> str:
        old = name.partition("_")[2]
        return old if self.edits[user].symbols.get(old) == name else name


@functools.cache
def _references(binary: Elf) -> dict[str, str]:
    """Map each undefined symbol, weak or not, to the version that it asks for."""
    return {symbol.name: symbol.version for symbol in binary.undefined}


@functools.cache
def _standard_templates(binary: Elf) -> set[str]:
    """Return its instances of the C++ library's templates. Any copy of one does the same."""
    weak = (symbol for symbol in binary.symbols if symbol.defined and symbol.weak)
    functions = (symbol.name for symbol in weak if symbol.kind not in DATA)
    return {name for name in functions if name.startswith(_IN_NAMESPACE_STD)}


@functools.cache
def _defined_by_both(first: Elf, second: Elf) -> set[str]:
    return first.definitions.keys() & second.definitions.keys()


def _definer(scope: Sequence[Elf], name: str, version: str) -> Elf | None:
    """Return the first binary whose definition the loader would take."""
    for binary in scope:
        defined_version = binary.definitions.get(name)
        if defined_version is None:
            continue
        # Versions count only if both the reference and the definition have one.
        if not (defined_version and version) or version in binary.versions:
            return binary
    return None
