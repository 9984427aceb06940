"""Relinks LLVM and MLIR from the static archives, in the place of their shared libraries.

There are two kinds of relink:

    only_what_is_used   one private library, libmlir-MARK.so, with what the wheel calls
    whole               each library complete and under its soname, for an older glibc

Either raises ``CannotRelinkError`` unless its result offers all that the wheel takes. The caller
then bundles the shared libraries as they are.
"""

import concurrent.futures
import functools
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from wheelyard._config.tables.shrink import Shrink
from wheelyard._core import console
from wheelyard._core.errors import CommandError, UsageError
from wheelyard._facts import mangling
from wheelyard._llvm import backends
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.policy import Policy
from wheelyard._systems.linux.repair import llvm_archives, unreferenced
from wheelyard._systems.linux.repair.dependencies import ElfMachineResolver
from wheelyard._systems.linux.repair.graph import DependencyGraph, elf_files
from wheelyard._systems.linux.repair.runtime_exports import RuntimeExports
from wheelyard._systems.linux.repair.tools import RepairTools
from wheelyard._systems.linux.version_script import Node, render

# Debuggers and the JIT look these up in whichever LLVM they find, so they are never renamed.
LOOKED_UP = ("__jit_debug_*", "llvm_orc_*")
CXX_RUNTIME = "libstdc++.so.6"
# libstdc++'s constants. Copies of them are harmless.
_STANDARD_DATA = ("_ZZNSt", "_ZNSt", "_ZSt")
_MANIFEST_TOOL = "LLVMWindowsManifest"
_ZLIB = "libz.so.1"

_Result = TypeVar("_Result")


class CannotRelinkError(Exception):
    """The relinked library would not behave as the shared ones do."""


@dataclass
class Relinked:
    """The result of a relink. ``runtime_exports`` explains ``aliases`` and ``unversioned``."""

    libraries: dict[Elf, Elf] = field(default_factory=dict)  # For each shared one, its successor.
    link_map: Path | None = None
    absorbed: list[Path] = field(default_factory=list)  # Archives of other projects in them.
    looked_up: set[str] = field(default_factory=set)  # What LLVM itself asks for by name.
    aliases: dict[Elf, dict[str, str]] = field(default_factory=dict)
    unversioned: dict[Elf, list[str]] = field(default_factory=dict)


@dataclass
class Relinker:
    """Replaces ``shared`` for every other binary of ``graph``. ``folders`` may hold archives.

    After a link, ``resolver`` also knows the libraries that the result needs.
    """

    tools: RepairTools
    resolver: ElfMachineResolver
    graph: DependencyGraph
    shared: Sequence[Elf]
    policy: Policy
    folders: Sequence[Path]
    mark: str

    def only_what_is_used(
        self, looked_up: Callable[[set[str]], set[str]], shrink: Shrink, *, for_plugins: bool
    ) -> Relinked:
        """Link one private library, which exports what the wheel uses and no more.

        Take a wheel that calls ``LLVMCreateMCJITCompilerForModule``. That is the one root. lld says
        that it needs LLVMExecutionEngine, LLVMCore and so on, and their constructors join the link.
        The result has the hook ``MCJITCtor``, so it is linked once more, with LLVMMCJIT.

        ``for_plugins`` makes a root of all that those components define.
        """
        archives = self._archives
        output = self.tools.scratch / f"libmlir-{self.mark}.so"
        link_map = self.tools.scratch / "link.map"
        result = Relinked(link_map=link_map)
        versions: dict[str, str] = {}
        for library in self.shared:
            versions |= library.definitions
        offered = versions.keys() - self.runtime_names
        wanted, shared_data, constants = _roots(self._users, offered)
        # A virtual table that the wheel has itself would bring in all that its functions call.
        shared_data = {name for name in shared_data if not name.startswith(mangling.TYPE_DATA)}
        roots = wanted | shared_data | looked_up(offered)
        others = self._other_libraries(self.shared)
        first = [*self._empty_backends(shrink), "--gc-sections", *["--icf=all"] * shrink.icf]
        inputs = [*archives, *others]
        implied = unreferenced.Unreferenced(self.shared, archives)

        def arguments() -> list[str]:
            names = sorted(roots)
            exports = self._exports({name: versions[name] for name in names}, self.shared)
            return [*first, *exports, *_undefined(names)]

        plugged_in: list[Path] = []
        while True:  # Each round adds the components that plug into the last round's result.
            objects = unreferenced.constructors(plugged_in, self.tools.scratch)
            resolve = functools.partial(
                self._used_archives, output, [*arguments(), *objects, *inputs]
            )
            used = _meanwhile(resolve, implied.read_lookups).union(plugged_in)
            if for_plugins:
                roots |= offered & llvm_archives.defined_in(used.intersection(archives))
                used |= self._used_archives(output, [*arguments(), *objects, *inputs])
            result.looked_up = offered & implied.looked_up_in(used)
            roots |= result.looked_up
            objects = unreferenced.constructors(used.intersection(archives), self.tools.scratch)
            needed = llvm_archives.without_unused_mlir(inputs, used, objects)
            command: list[str | Path] = [*arguments(), f"-Map={link_map.name}", *objects, *needed]
            _meanwhile(functools.partial(self._link, output, command), implied.read_hooks)
            more = implied.plugged_into(link_map, used)
            if not more:
                break
            plugged_in += more
        private = self._adopt(output, others)
        # The archives hide some constants. The wheel's own copy of such a one does no harm.
        copyable = constants | {name for name in shared_data if name.startswith(_STANDARD_DATA)}
        _require(private, wanted | (shared_data - copyable))
        result.libraries = dict.fromkeys(self.shared, private)
        result.absorbed = sorted(used.intersection(others))
        return self._finished(result)

    def whole(self) -> Relinked:
        """Relink each shared library, complete and under its name, for an older system."""
        result = Relinked()
        archives = list(self._archives)
        imported = {symbol.name for user in self._users for symbol in user.undefined}
        (self.tools.scratch / "whole").mkdir(exist_ok=True)
        # libLLVM comes before libMLIR, which is then linked against the new libLLVM.
        for library in sorted(self.shared, key=lambda lib: len(self.resolver.load(lib).loaded)):
            output = self.tools.scratch / "whole" / library.soname
            versions = {
                name: version
                for name, version in library.definitions.items()
                if name not in self.runtime_names
            }
            below = self.graph.libraries_of(library).values()
            linked = [result.libraries[lower].path for lower in below if lower in result.libraries]
            others = self._other_libraries([library])
            # Only its own functions tell which archives it was made of. Inline ones are in many.
            functions = [
                symbol.name
                for symbol in library.symbols
                if symbol.name in versions and not (symbol.weak or symbol.kind in elf.DATA)
            ]
            used = self._used_archives(
                output, [*_undefined(functions), *linked, *archives, *others]
            )
            parts = [archive for archive in archives if archive in used]
            archives = [archive for archive in archives if archive not in used]
            parts = self._without_manifest_tool(parts, library)
            whole = ["--whole-archive", *map(str, parts), "--no-whole-archive", "--gc-sections"]
            exports = self._exports(versions, [library])
            self._link(output, [*exports, *whole, *linked, *others])
            successor = self._adopt(output, [*linked, *others])
            _require(successor, imported & versions.keys())
            result.libraries[library] = successor
            result.absorbed += sorted(used.intersection(others))
        return self._finished(result)

    def _empty_backends(self, shrink: Shrink) -> list[str]:
        """Return the object file that keeps the unwanted backends' archives out, if any are."""
        available = backends.in_archives(self._archives[0].parent)
        dropped = backends.unwanted(available, shrink.targets, self.tools.compiler.platform)
        if not dropped:
            return []
        (self.tools.scratch / "backends.c").write_text(backends.stub_source(dropped), "utf-8")
        self.tools.compile("leaving out backends", "gcc", "-c", "-fPIC", "backends.c")
        console.detail(f"left out LLVM's backends for {', '.join(dropped)}")
        return ["backends.o"]

    def _without_manifest_tool(self, parts: list[Path], library: Elf) -> list[Path]:
        """LLVM's one user of libxml2 has to go, if that brings libraries which are too new."""
        for name, linked in self.graph.libraries_of(library).items():
            brought = elf_files([self.resolver.load(linked)])
            if name.startswith("libxml2.") and not all(map(self.policy.admits, brought)):
                console.warn(f"{library.soname} loses {_MANIFEST_TOOL}: its {name} is too new")
                return [part for part in parts if part.stem != f"lib{_MANIFEST_TOOL}"]
        return parts

    @functools.cached_property
    def runtime_names(self) -> set[str]:
        """Names such as ``operator new`` must go on meaning the process's one C++ runtime."""
        return self._runtime.exports | elf.LINKER_SYMBOLS

    @functools.cached_property
    def _runtime(self) -> Elf:
        try:
            return elf.require(self.tools.compiler.runtime_libraries / CXX_RUNTIME)
        except UsageError as error:
            raise CannotRelinkError(error.cause) from None

    @property
    def _users(self) -> list[Elf]:
        return [binary for binary in self.graph.binaries if binary not in self.shared]

    @functools.cached_property
    def _archives(self) -> list[Path]:
        found = llvm_archives.in_link_order(
            [*(library.path.parent for library in self.shared), *self.folders]
        )
        if not found:
            raise CannotRelinkError("this LLVM has no static archives")
        return found

    def _exports(self, versions: dict[str, str], replaced: Sequence[Elf]) -> list[str]:
        """Return the arguments that export these names, and aliases of the C++ runtime's."""
        arguments, aliases = self._runtime_exports.replace(replaced)
        nodes = {version for library in replaced for version in library.versions}
        script = _version_script(versions | aliases, nodes)
        (self.tools.scratch / "exports.map").write_text(script, "utf-8")
        return [*arguments, "--version-script=exports.map", "--undefined-version"]

    @functools.cached_property
    def _runtime_exports(self) -> RuntimeExports:
        return RuntimeExports(self.tools, self._runtime, self._users, self.mark)

    def _finished(self, result: Relinked) -> Relinked:
        result.aliases = self._runtime_exports.aliases
        result.unversioned = self._runtime_exports.unversioned
        return result

    def _other_libraries(self, shared: Sequence[Elf]) -> list[Path]:
        """Return what these link, such as zstd. A library that is too new goes in statically."""
        found = set()
        for library in shared:
            # zlib is the system's, so the graph lacks it, but the linker needs a file.
            zlib = self.resolver.locate(library, _ZLIB) if _ZLIB in library.needed else None
            if zlib:
                found.add(zlib.path)
            for other in set(self.graph.libraries_of(library).values()).difference(self.shared):
                static = other.path.with_name(f"{other.soname.partition('.')[0]}.a")
                goes_in_statically = self.policy.violations(other) and static.exists()
                found.add(static if goes_in_statically else other.path)
        return sorted(found, key=lambda path: path.name)

    def _used_archives(self, output: Path, arguments: Sequence[str | Path]) -> set[Path]:
        """Ask lld which archives a link would take members from, without linking."""
        # With --thinlto-index-only, lld stops once symbols are resolved.
        self._run(output, [*arguments, "--why-extract=why.tsv", "--thinlto-index-only"])
        rows = (self.tools.scratch / "why.tsv").read_text("utf-8").splitlines()[1:]
        # The second column names what was extracted, as ARCHIVE(MEMBER).
        names = {row.split("\t")[1].rpartition("(")[0] for row in rows}
        return set(map(Path, names))

    def _link(self, output: Path, arguments: Sequence[str | Path]) -> None:
        self._run(output, [*arguments, "--no-demangle", "--build-id=fast"])

    def _run(self, output: Path, arguments: Sequence[str | Path]) -> None:
        # Never add -Bsymbolic. The library would bind to its own copy of each TypeID, and MLIR
        # tells types apart by that address.
        words = [f"-soname={output.name}", "--as-needed", "-zdefs", *map(str, arguments)]
        words += ["-lpthread", "-ldl", "-lrt"]
        (self.tools.scratch / "link.rsp").write_text("\n".join(map(shlex.quote, words)), "utf-8")
        try:
            self.tools.compile("relinking LLVM", "g++", "-shared", "-Wl,@link.rsp", "-o", output)
        except CommandError as error:
            raise CannotRelinkError(str(error)) from None

    def _adopt(self, output: Path, inputs: Iterable[Path]) -> Elf:
        """Read a new library. It has no RPATH, so tell the resolver what it was linked with."""
        library = self.resolver.adopt(output)
        assert library is not None
        if too_new := self.policy.violations(library):
            raise CannotRelinkError(f"the result needs {too_new[0]}, beyond {self.policy.tag}")
        needs = {}
        for linked in filter(None, map(self.resolver.adopt, inputs)):
            if not self.policy.provides(linked.soname):
                needs[library, linked.soname] = linked
        self.resolver = self.resolver.redirecting(needs)
        return library


def _meanwhile(wait: Callable[[], _Result], work: Callable[[], None]) -> _Result:
    """Do some ``work`` while the linker runs."""
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(wait)
        work()
        return waiting.result()


def _undefined(names: Iterable[str]) -> list[str]:
    return [f"--undefined={name}" for name in names]


def _require(library: Elf, names: set[str]) -> None:
    """Refuse a result that lacks one of these names."""
    if missing := sorted(names - library.exports):
        raise CannotRelinkError(
            f"the static archives do not export {len(missing)} symbols, such as {missing[0]}"
        )


def _roots(users: Sequence[Elf], offered: set[str]) -> tuple[set[str], set[str], set[str]]:
    """Return what the wheel imports from LLVM, the data that both define, and its constants.

    Such data must keep one address: MLIR tells types apart by the addresses of their TypeIDs.
    """
    wanted = set()
    data = set()
    constants = set()
    for user in users:
        symbols = [*user.undefined, *user.variables]
        for symbol in (symbol for symbol in symbols if symbol.name in offered):
            if not symbol.defined or symbol.library:
                wanted.add(symbol.name)
            else:
                data.add(symbol.name)
                # A constant of one byte may exist only to have an address.
                if symbol.size > 1 and user.is_constant(symbol):
                    constants.add(symbol.name)
    return wanted, data - wanted, constants


def _version_script(versions: Mapping[str, str], all_nodes: set[str]) -> str:
    """Give each name the version that the wheel's binaries already ask for."""
    nodes = {version: Node(version) for version in sorted(all_nodes) or [""]}
    first = nodes[min(nodes)]
    first.patterns = list(LOOKED_UP)
    first.hides_the_rest = True
    for name, version in versions.items():
        nodes[version or first.version].names.append(name)
    return render(nodes.values())
