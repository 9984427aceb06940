"""Keeps each library that stays out of the wheel within reach, and unlinks Python.

Take ``demo/m.so``, with each of these libraries excluded:

    it was found as                            the module then has
    /opt/python/libpython3.12.dylib            no such link
    .../site-packages/big/libbig.dylib         @rpath/libbig.dylib, and @loader_path/../big
    @rpath/libx.dylib, on /opt/x/lib           the same name, and that run path still
    /opt/y/liby.dylib                          the same path
    a library in wheelyard's cache             @rpath/ and its name, with a warning
"""

import collections
import posixpath
import re
from pathlib import Path
from typing import cast

from wheelyard._binary.formats import Binary
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._facts.closure import Link, Need
from wheelyard._facts.known_libraries import is_libpython
from wheelyard._repair.external_libs import ExternalLibs
from wheelyard._systems.macos.loader import RPATH, is_relative, is_searched
from wheelyard._systems.macos.macho import MachO
from wheelyard._systems.macos.repair.dependencies import Graph
from wheelyard._systems.macos.repair.layout import MachOLayout
from wheelyard._wheel.unpacked import PREFIX, UnpackedWheel

_IN_SITE = re.compile(r".*/(?:site|dist)-packages(?:/(.*))?")


class LeftOut:
    """The new ``names`` and ``rpaths`` of each binary's left-out libraries, on one architecture.

    ``cache`` is a folder that no user has.
    """

    def __init__(
        self,
        tree: UnpackedWheel,
        graph: Graph,
        layout: MachOLayout,
        external: ExternalLibs,
        cache: Path,
    ) -> None:
        self._tree = tree
        self._graph = graph
        self._layout = layout
        self._external = external
        self._cache = cache
        self.names = collections.defaultdict[Binary, dict[str, str | None]](dict)
        self.rpaths = collections.defaultdict[Binary, list[str]](list)
        for need, found in graph.left_out.items():
            if need.binary not in layout.files or (need.binary, need.name) in graph.links:
                continue
            if is_libpython(need.file) and not self._embeds_python(need):
                self.names[need.binary][need.name] = None  # Python has those symbols.
            elif folders := external.folders([need.file]):
                self._lead_to(need, folders[0])
            elif is_searched(need.name):
                self._keep_search(need, found)
            else:
                self._keep_path(need, found)

    def _embeds_python(self, need: Need) -> bool:
        """Say whether a program gets its Python through this link, and warn that users need it."""
        closures = [closure for closure in self._graph.closures if need.binary in closure.loaded]
        hosts = [closure.start for closure in closures if self._is_of_program(closure.start)]
        if not hosts:
            return False
        if len(hosts) < len(closures):  # Python loads it too, and must not get a second Python.
            for host in hosts:
                if not any(is_libpython(posixpath.basename(name)) for name in host.needed):
                    raise WheelyardError(
                        f"{need.binary.path.name} links {need.file}. {host.path.name} needs that"
                        " link, and in Python it would load a second Python.",
                        f"link {host.path.name} to {need.file} too.",
                    )
            return False
        console.warn(f"{hosts[0].path.name} embeds Python, so users need {need.name}")
        return True

    def _is_of_program(self, start: Binary) -> bool:
        """Say whether it is a program, or a plugin that one opens by name."""
        if start.is_program or start.is_module:
            return start.is_program
        name = start.path.name.encode(errors="surrogateescape") + b"\0"
        programs = (binary for binary in self._layout.own if binary.is_program)
        return any("dlopen" in host.imports and name in host.strings() for host in programs)

    def _keep_search(self, need: Need, found: Link | None) -> None:
        """Keep the run path that found it or, if none did, each that finds nothing else."""
        if found and found.entry:
            entries = [found.entry]
        elif found and (folder := self._in_site(found.library.path.parent.as_posix())):
            self._lead_to(need, folder)
            return
        else:
            useful = {link.entry.folder for link in self._graph.links.values() if link.entry}
            entries = [
                entry
                for entry in need.search
                if entry.folder not in useful and not entry.folder.startswith(f"{PREFIX}/")
            ]
        for entry in entries:
            owner = self._layout.linked_copy(entry.owner)
            if folder := self._in_site(entry.folder):
                self.rpaths[owner].append(self._layout.path(owner, folder))
            elif self._users_may_have(need, entry.folder):
                self.rpaths[owner].append(entry.folder)
                console.detail(f"{owner.path.name} still looks for {need.file} in {entry.folder}")

    def _keep_path(self, need: Need, found: Link | None) -> None:
        """Keep a library that is linked by its path within reach, or warn that nothing can."""
        if is_relative(need.name) and self._layout.is_in_place(need.binary):
            return
        (path,) = need.tried
        where = found.library.path.as_posix() if found else path
        folders = (self._in_site(posixpath.dirname(each)) for each in (path, where))
        if folder := next(filter(None, folders), None):
            self._lead_to(need, folder)
        elif self._users_may_have(need, path):
            self.names[need.binary][need.name] = path if is_relative(need.name) else need.name
        elif posixpath.isabs(path):
            # The library is then found if it is loaded already, or on DYLD_LIBRARY_PATH.
            if Path(path).is_relative_to(self._cache) or is_relative(need.name):
                self.names[need.binary][need.name] = f"{RPATH}{need.file}"
            console.warn(
                f"no path leads from {need.binary.path.name} to {need.file} on users' machines, so"
                " it has to be loaded first. If a wheel holds it, give its folder with --libs"
            )

    def _lead_to(self, need: Need, folder: Path) -> None:
        user = cast(MachO, need.binary)
        self.names[user][need.name] = f"{RPATH}{need.file}"
        self.rpaths[user].append(self._layout.path(user, folder))

    def _in_site(self, folder: str) -> Path | None:
        """Return another wheel's folder as if it were in our tree, where it will be installed."""
        found = _IN_SITE.fullmatch(folder)
        return self._tree.folder / (found[1] or "") if found else None

    def _users_may_have(self, need: Need, path: str) -> bool:
        """Say whether a path may exist for users. The cache does not, nor a dependency's file."""
        is_ours = Path(path).is_relative_to(self._cache) or path.startswith(f"{PREFIX}/")
        return posixpath.isabs(path) and not is_ours and not self._external.provider(need.file)
