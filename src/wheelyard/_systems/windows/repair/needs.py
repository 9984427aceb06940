"""Meets each need of a wheel's binaries: from the wheel, or else from this machine's folders.

The first row that fits decides:

    the DLL                                  outcome
    lies beside the started file             that file
    is Windows' own, as kernel32.dll         no link, since users have it
    is anywhere in the wheel                 that file, which placement brings within reach
    is excluded, or a dependency's           left out
    is in the wheel, with a repair's hash    that file
    is in one of this machine's folders      bundled
    is a GPU's, and delay-loaded             left out

Any other need is missing, and the repair is refused.
"""

import collections
import itertools
from collections.abc import Iterator, Mapping
from typing import cast

from wheelyard._audit import providers
from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._binary.formats import Binary
from wheelyard._binary.malformed import MalformedBinaryError
from wheelyard._core.errors import WheelyardError, bullets
from wheelyard._facts.closure import Closure, Link, Need, Resolver
from wheelyard._facts.known_libraries import is_libpython
from wheelyard._gpu.libraries import is_accelerator, is_driver
from wheelyard._repair.external_libs import ExternalLibs
from wheelyard._systems.windows import pe
from wheelyard._systems.windows.loader import LOADER
from wheelyard._systems.windows.pe import Pe
from wheelyard._systems.windows.repair import twins
from wheelyard._systems.windows.repair.survey import DllSurvey, without_hash
from wheelyard._systems.windows.tags import WindowsTag, is_late_addition

C_RUNTIME = ("vcruntime140.dll", "vcruntime140_1.dll")


class PeMachineResolver(Resolver):
    """Links each need to the DLL that repair will bring within reach.

    Delay-loaded and forwarded DLLs count as loaded. ``spares`` are the copies that will go.
    """

    def __init__(self, survey: DllSurvey, tag: WindowsTag, spares: Mapping[Pe, Pe]) -> None:
        tree, request = survey.tree, survey.request
        super().__init__({binary: tree.install_path(binary.path) for binary in survey.own})
        self.external = ExternalLibs(tree, request)
        self.left_out: dict[tuple[Binary, str], None] = {}  # Each user, with the DLL's name.
        self.missing: dict[Need, None] = {}
        self._survey = survey
        self._tag = tag
        self._spares = spares
        self._outside: dict[str, Pe] = {}
        self._own = collections.defaultdict(list)
        for binary in survey.own:
            self._own[binary.path.name.lower()].append(binary)

    def all_closures(self) -> list[Closure]:
        """Start from whatever Python or a user may start, and from each DLL that ctypes may."""
        kept = [binary for binary in self._survey.own if binary not in self._spares]
        # The users of a spare will link the copy that stays, so that one is no plugin.
        unlinked = [binary for binary in kept if not self._is_linked_as_spare(binary)]
        closures = self.closures(unlinked)
        reached = {binary for closure in closures for binary in closure.loaded}
        starts = {closure.start for closure in closures}
        for binary in kept:
            is_opened = binary not in reached or self._survey.search.may_open(binary.path.name)
            if is_opened and binary not in starts:
                closures.append(self.load(binary))
        return closures

    def needs(self, binary: Binary) -> tuple[str, ...]:
        return (*binary.needed, *LOADER.late_needs(cast(Pe, binary)))

    def settle(self, need: Need, found: Link | None, closure: Closure) -> Link | None:
        name, user = need.name, cast(Pe, need.binary)
        if name in C_RUNTIME and not closure.start.is_program:
            return None  # Python has loaded its own.
        library = cast(Pe, found.library) if found else self._find(need, closure)
        if library is None:
            return None
        return Link(user, name, self._spares.get(library, library))

    def check(self, raw_wheel: AuditedWheel) -> None:
        """Refuse a wheel with a need that nothing meets."""
        for binary in dict.fromkeys(binary for binary, _ in self.left_out):
            self.external.check(binary, LOADER.late_needs(cast(Pe, binary)))
        if not self.missing:
            return
        lines = dict.fromkeys(map(self._describe, self.missing))
        names = {need.name for need in self.missing}
        fix = "give its folder with --libs, or in the pipeline list its package in build.conda."
        if any(map(LOADER.is_compiler_runtime, names)):
            fix += " MSVC's runtime is below VC\\Redist\\MSVC, and in conda-forge's vc14_runtime."
        raise WheelyardError(
            f"Some libraries are not in the wheel, and were not found:{bullets(lines)}",
            f"{fix} If users have it, list it in repair.exclude (--exclude)."
            f" {providers.how_to_declare(raw_wheel, self.missing)}",
        )

    def _find(self, need: Need, closure: Closure) -> Pe | None:
        """Look further than beside the file that was started."""
        name, user = need.name, cast(Pe, need.binary)
        if name in C_RUNTIME:  # No Python brings it to a program, though most machines have it.
            return next(iter(self._own[name]), None) or self._from_machine(name, user)
        if self._tag.provides(name) and not self._replaces_windows_dll(name, user):
            return None
        # The wheel's copy of a driver is a stub to link against, and one of Python a program's.
        is_theirs = is_driver(name) or (is_libpython(name) and not closure.start.is_program)
        if self._own[name] and not (is_theirs or self.external.provider(name)):
            return self._choose(need, closure)
        if self.external.has(name):
            self.left_out[user, name] = None
            return None
        if library := self._bundled_earlier(name, user):
            return library
        library = self._from_machine(name, user)
        if library and self.external.has_path(library.path):
            self.left_out[user, name] = None
            return None
        if library is None and name not in user.taken and is_accelerator(name):
            self.left_out[user, name] = None  # That is how a binary does without a driver.
        elif library is None:
            self.missing[need] = None
        return library

    def _replaces_windows_dll(self, name: str, user: Pe) -> bool:
        """Say whether the wheel or the build has a DLL of its own under one of Windows' names."""
        if not is_late_addition(name):
            return False
        found = next(itertools.chain(self._own[name], self._in_folders(name)), None)
        symbols = user.taken.get(name, set()) | user.delayed.get(name, set())
        return found is not None and symbols <= found.exports

    def _choose(self, need: Need, closure: Closure) -> Pe | None:
        """Choose among the wheel's DLLs of a name, none of which is beside the started file."""
        start, survey = closure.start, self._survey
        namesakes = self._own[need.name]
        if not start.is_program:
            added = LOADER.found_later(need.name, need.binary, start, self.paths, survey.code)
            if added:
                return cast(Pe, added)
        if all(twins.are_twins(survey, namesakes[0], other) for other in namesakes[1:]):
            return max(namesakes, key=survey.names_folder_of)
        if not start.is_program and survey.search.may_reach(need.name):
            return None  # The package's code chooses, perhaps by the CPU.
        members = [survey.tree.member(library.path) for library in namesakes]
        raise WheelyardError(
            f"{start.path.name} needs {need.name}, and the wheel has several:{bullets(members)}",
            f"put the right one beside {start.path.name}, or give them different names.",
        )

    def _bundled_earlier(self, name: str, user: Pe) -> Pe | None:
        """Return the wheel's copy of a DLL to which an earlier repair gave another name."""
        found = [dll for dll in self._survey.own if without_hash(dll.path.name.lower()) == name]
        if len(found) != 1 or not self._survey.can_rename_import(user, name):
            return None
        return found[0] if user.taken.get(name, set()) <= found[0].exports else None

    def _from_machine(self, name: str, user: Pe) -> Pe | None:
        """Return the DLL to bundle for a name. Each name means one DLL for the whole wheel."""
        if name not in self._outside:
            found = self._in_folders(name)
            if LOADER.is_compiler_runtime(name) or name in C_RUNTIME:
                # A newer runtime serves older code. An older one, as LLVM's may be, would crash.
                library = max(found, key=self._rank_of_runtime, default=None)
            else:
                library = next(found, None)
            if library is None:
                return None
            self._outside[name] = library
            self.paths[library] = library.path.as_posix()
        library = self._outside[name]
        if not self._survey.can_rename_import(user, name):
            return library
        known = (*self._survey.own, *self._outside.values())
        # A symbolic link, or a copy, may have given one DLL two names.
        return next(dll for dll in known if self._is_same(dll, library))

    def _is_same(self, first: Pe, second: Pe) -> bool:
        return first is second or twins.are_twins(self._survey, first, second)

    def _rank_of_runtime(self, runtime: Pe) -> tuple[tuple[int, int], bool]:
        return runtime.toolset, runtime.path.parent in self._survey.request.search

    def _in_folders(self, name: str) -> Iterator[Pe]:
        """Yield this machine's files of a name that are sound DLLs for the wheel's CPU."""
        for folder in self._survey.request.folders:
            files = self._survey.listing(folder)
            if "ntdll.dll" in files and is_late_addition(name):
                continue  # This is System32, which is on every PATH.
            file = files.get(name)
            try:
                library = pe.read(file) if file and file.is_file() else None
            except (MalformedBinaryError, OSError):
                continue
            if library and library.arches == self._tag.arches:
                yield library

    def _is_linked_as_spare(self, library: Pe) -> bool:
        """Say whether a binary links a library through one of its copies that will go."""
        names = {spare.path.name.lower() for spare, kept in self._spares.items() if kept is library}
        return any(not names.isdisjoint(self.needs(user)) for user in self._survey.own)

    def _describe(self, need: Need) -> str:
        user = need.binary
        is_own = user in self._survey.own
        line = f"{self._survey.tree.member(user.path) if is_own else user.path} needs {need.name}"
        for folder in self._survey.request.folders:
            if file := self._survey.listing(folder).get(need.name):
                return f"{line}; {file} is damaged, or is no DLL for {self._tag.tag}"
        return line
