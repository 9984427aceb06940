"""Compares what the repaired binaries bind to with what the raw ones did.

The loader gives a symbol the first definition in load order. Say ``m.so`` loads ``liba.so`` and
then ``libLLVM.so``, and both define ``f``:

    raw        m.so: f     -> liba.so
    repaired   m.so: w1_f  -> liba-1.so    the same, since that is what liba.so became
               m.so: w1_f  -> libmlir-1.so a difference, which stops the repair

So each reference is followed twice: by its old name among the raw files, and by its new name among
the files that were written.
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
    """``results`` maps each binary that ships to its repaired file, which ``after`` resolves.

    ``replacement`` gives what ships in the place of a binary, such as the relinked LLVM.
    """

    after: Resolver
    results: Mapping[Elf, Elf]
    edits: Mapping[Elf, ElfEdit]
    replacement: Callable[[Elf], Elf]
    relinked: Collection[object]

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
        for binary, edit in self.edits.items():
            for name in edit.aliases.names if edit.aliases else ():
                if name not in self.results[binary].definitions:
                    yield f"{binary.path.name} would no longer export {name}"

    def _result(self, binary: object) -> Elf | None:
        return self.results.get(self.replacement(cast(Elf, binary)))

    def _libraries(self, planned: Closure) -> Iterator[str]:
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
        edit = self.edits[user]
        result = self.results[user]
        lookups = _lookups(result)
        wanted = dict(_lookups(user))
        # A binary's own definition gives way to an earlier one, so those are looked up too.
        for earlier in scope[: scope.index(user)]:
            wanted |= {name: user.definitions[name] for name in _defined_by_both(user, earlier)}
        for earlier in new_scope[: new_scope.index(result)]:
            shared = _defined_by_both(result, earlier)
            for name in (self._old_name(name, user) for name in shared):
                wanted.setdefault(name, user.definitions.get(name, ""))
        for name, version in wanted.items():
            was = _definer(scope, name, version)
            new_name = edit.symbols.get(name, name)
            if was is None or name in edit.unversioned:
                continue
            new_version = lookups.get(new_name, result.definitions.get(new_name))
            now = None if new_version is None else _definer(new_scope, new_name, new_version)
            expected = self._result(was)
            # The relink leaves out inline functions and constants that the wheel has itself.
            if was in self.relinked and name in user.definitions and now is not None:
                expected = expected if expected and new_name in expected.definitions else now
            # The user may now take a standard template from the relinked LLVM, under an alias.
            if now and expected and now is not expected and new_name != name:
                expected = now if name in _standard_templates(expected) else expected
            if now is not expected:
                outcome = f"bind to {now.path.name}" if now else "not be found"
                yield f"{user.path.name}: {name}, from {was.path.name}, would {outcome}"

    def _old_name(self, name: str, user: Elf) -> str:
        old = name.partition("_")[2]
        return old if self.edits[user].symbols.get(old) == name else name


@functools.cache
def _lookups(binary: Elf) -> dict[str, str]:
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
        defined = binary.definitions.get(name)
        if defined is not None and (not (defined and version) or version in binary.versions):
            return binary
    return None
