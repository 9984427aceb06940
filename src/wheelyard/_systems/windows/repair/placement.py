"""Decides where each DLL goes, and which packages have to tell Windows about it.

Each binary that can be started has one of two ways to its DLLs:

- One in a package can use any folder in ``site-packages``, through that package's ``__init__.py``.
- A program, or a module outside any package, needs them beside it. A program's plugin needs them
  beside that program.

The second kind is served first, so that the first can share its files. With ``demo/m.pyd`` and
``demo/bin/tool.exe``, a DLL that both need goes to ``demo/bin``, and ``demo/__init__.py`` adds that
folder. Only a DLL that has no place by then goes to ``demo.libs``.
"""

import collections
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

from wheelyard._binary.formats import Binary
from wheelyard._core.errors import WheelyardError
from wheelyard._facts.closure import Closure, Link, normalized
from wheelyard._repair.external_libs import ExternalLibs
from wheelyard._systems.windows.dll_search import Patch
from wheelyard._systems.windows.loader import LOADER
from wheelyard._systems.windows.pe import Pe
from wheelyard._systems.windows.repair import delay_loads
from wheelyard._systems.windows.repair.packages import Packages
from wheelyard._systems.windows.repair.survey import DllSurvey, looks_beside_itself


class DllPlacement:
    """The places of all DLLs of one wheel.

    ``folders`` has the places of each linked DLL, and ``patches`` the code to add.
    ``imports`` has the delay-loaded DLLs that a binary is to import too, since no code loads them.
    """

    def __init__(
        self,
        survey: DllSurvey,
        closures: Sequence[Closure],
        names: Mapping[Pe, str],
        external: ExternalLibs,
    ) -> None:
        self._survey = survey
        self._names = names
        self._tree = survey.tree
        self._external = external
        self._closures = closures
        self._packages = Packages(survey)
        paths: dict[Binary, str] = {binary: self.installed(binary.path) for binary in survey.own}
        # The program in whose process each started binary runs. The others run in Python's.
        self._programs: dict[Binary, Binary | None] = {}
        self._hosted: set[Binary] = set()  # What a module or a program loads.
        for closure in closures:
            start = closure.start
            host = start if start.is_program else LOADER.program_of(start, paths, survey.code)
            self._programs[start] = host
            if start.is_module or start.is_program:
                self._hosted.update(closure.loaded)
        self.folders: dict[Pe, list[Path]] = collections.defaultdict(list)
        self.patches: dict[Path, Patch] = collections.defaultdict(Patch)
        self.imports: dict[Binary, set[str]] = collections.defaultdict(set)

        packaged = []
        for closure in closures:
            start = closure.start
            inits = [] if start.is_program else self._packages.around(start.path)
            if not inits or self._programs[start]:
                self._serve_from_beside(closure)
            # Another wheel's code may open what looks like a program's plugin.
            packaged += [(closure, init) for init in inits]
        for library in survey.own:
            if not self._moves(library):
                self._add(library, library.path.parent)
        for closure, init in packaged:
            self._serve_by_patch(closure, init)

    def installed(self, path: Path) -> str:
        return normalized(self._tree.install_path(path))

    def _serve_from_beside(self, closure: Closure) -> None:
        """Put a closure's DLLs beside its program, or else beside the started file."""
        start = closure.start
        program = self._programs[start]
        for link in _links(closure):
            library = cast(Pe, link.library)
            is_own = library in self._survey.own
            is_delayed = link.name in cast(Pe, link.binary).delayed and _is_late(link, closure)
            if is_delayed and not program and delay_loads.must_import(self._survey, link, closure):
                self.imports[link.binary].add(link.name)
            if is_own and self._finds_in_place(closure, library):
                self._add(library, library.path.parent)
            elif not self._has_it_from_host(closure, library):
                self._add(library, (program or start).path.parent)
        for need in closure.outside:
            provider = self._external.provider(need.name)
            is_plugin = not (start.is_program or start.is_module)
            is_imported_first = start.is_module and self._survey.search.may_reach(need.name)
            if provider and not (is_plugin or is_imported_first):
                raise WheelyardError(
                    f"{self._tree.member(start.path)} needs {need.name} from {provider}, and only"
                    " a module in a package can reach a DLL in another wheel.",
                    "take it out of repair.provided-by, so that it is bundled. If your own code"
                    " brings it within reach, as through the PATH, list it in repair.exclude.",
                )

    def _serve_by_patch(self, closure: Closure, init: Path) -> None:
        """Have ``init`` add the folders of a closure's DLLs, and load the late ones early."""
        start = closure.start
        wanted = Patch()
        for link in _links(closure):
            library = cast(Pe, link.library)
            folder = self._folder_for(closure, library)
            if folder is None:
                continue
            self._add(library, folder)
            wanted.folders.add(self.installed(folder))
            is_loaded_anyway = library.is_program or self._is_opened_by_wheel(library)
            if _is_late(link, closure) and not is_loaded_anyway:
                wanted.early.add(self._names[library].lower())
        for need in closure.outside:
            if provider := self._external.provider(need.name):
                wanted.provided.setdefault(provider, set()).add(need.name)
                if need.name not in need.binary.needed:
                    wanted.early.add(need.name)
        if not wanted.early:  # Windows looks beside the started file by itself.
            wanted.folders.discard(self.installed(start.path.parent))
        present = self._in_force(closure)
        provided = {
            provider: names
            for provider, names in wanted.provided.items()
            if not names <= present.provided.get(provider, set())
        }
        new = Patch(wanted.folders - present.folders, wanted.early - present.early, provided)
        self.patches[init].add(new)

    def _is_opened_by_wheel(self, library: Pe) -> bool:
        """Say whether the wheel's code loads one of its own DLLs, and so chooses the moment."""
        return library in self._survey.own and self._survey.search.may_open(library.path.name)

    def _finds_in_place(self, closure: Closure, library: Pe) -> bool:
        """Say whether one of the wheel's DLLs is in reach, perhaps through the wheel's own code."""
        if self._sees(closure, library.path.parent):
            return True
        survey = self._survey
        is_added = survey.search.adds_unknown_folders and survey.names_folder_of(library)
        return not closure.start.is_program and (is_added or self._is_opened_by_wheel(library))

    def _folder_for(self, closure: Closure, library: Pe) -> Path | None:
        """Choose the folder from which a closure takes a DLL, or ``None`` if it needs none.

        A folder that has the DLL anyway is best, above all one that is in reach already.
        """
        folders = self.folders[library]
        seen = [folder for folder in folders if self._sees(closure, folder)]
        if usable := seen or list(filter(self._tree.is_in_site, folders)):
            return usable[0]
        if self._has_it_from_host(closure, library):
            return None
        # LoadLibrary may ignore the added folders, so what only plugins need goes beside them.
        starts = [other.start for other in self._closures if library in other.loaded[1:]]
        homes = {start.path.parent for start in starts}
        if len(homes) == 1 and not any(start.is_module for start in starts):
            return homes.pop()
        return self._tree.folder / (self._tree.name + self._survey.request.options.lib_sdir)

    def _moves(self, library: Pe) -> bool:
        """Say whether one of the wheel's DLLs can leave its place, now that it has another."""
        others = self.folders[library]
        if not any(map(self._tree.is_in_site, others)) or library.path.parent in others:
            return False
        if library.is_module or library.is_program or looks_beside_itself(library):
            return False
        is_start = any(closure.start is library for closure in self._closures)
        # Code that names the folder may need it to exist. A package's own folder always does.
        is_in_package = self.installed(library.path.parent) in self._packages.inits
        is_named = not is_in_package and self._survey.names_folder_of(library)
        return not (is_start or is_named or self._survey.may_be_opened(library))

    def _has_it_from_host(self, closure: Closure, library: Pe) -> bool:
        """Say whether a plugin finds a DLL loaded, by the module or program that opens it."""
        start = closure.start
        if start.is_module or start.is_program or library not in self._hosted:
            return False
        return library.is_program or not self._survey.search.may_open(start.path.name)

    def _sees(self, closure: Closure, folder: Path) -> bool:
        """Say whether Windows searches a folder for this closure, with no new patch."""
        folders = {self.installed(closure.start.path.parent), *self._in_force(closure).folders}
        return self.installed(folder).lower() in map(str.lower, folders)

    def _in_force(self, closure: Closure) -> Patch:
        start = closure.start
        if start.is_program:
            return Patch()
        return self._survey.search.in_force(self.installed(start.path), is_module=start.is_module)

    def _add(self, library: Pe, folder: Path) -> None:
        if self.installed(folder) not in map(self.installed, self.folders[library]):
            self.folders[library].append(folder)


def _links(closure: Closure) -> list[Link]:
    return [link for link in closure.links if link.library is not closure.start]


def _is_late(link: Link, closure: Closure) -> bool:
    """Say whether the DLL is loaded only after the started file, since nothing imports it."""
    users = (other.binary for other in closure.links if other.library is link.library)
    return all(link.name not in user.needed for user in users)
