"""Replaces the parts of the C++ runtime that a wheel takes from a shared libLLVM.

A libLLVM from a manylinux image has the newer parts of libstdc++ linked in, and exports them. The
wheel's binaries may have been linked against those copies. A relinked library must not export them
under the same names, since they would hide the process's one C++ runtime. So:

    the symbol is                         the user then asks for
    a variable of the system's runtime    the same name, with no version
    a function of the system's runtime    w1_NAME, a jump to the system's NAME
    too new for the system's runtime      w1_NAME, an alias of a hidden copy from libstdc++.a
"""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from wheelyard._repair import isolate
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.binary.elf import Elf, Symbol
from wheelyard._systems.linux.repair.tools import RepairTools
from wheelyard._systems.linux.toolchain import stubs


@dataclass
class RuntimeExports:
    """Collects the changes over the links of one relink. ``runtime`` is the locked libstdc++."""

    tools: RepairTools
    runtime: Elf
    users: Sequence[Elf]
    mark: str
    # What each user has to change: the new names, and the references that lose their version.
    aliases: dict[Elf, dict[str, str]] = field(default_factory=dict)
    unversioned: dict[Elf, list[str]] = field(default_factory=dict)

    def replace(self, libraries: Sequence[Elf]) -> tuple[list[str], dict[str, str]]:
        """Return the arguments for the link that replaces these, and each alias's version."""
        arguments = []
        versions = {}
        jumps = {}
        for user, symbol, library in self._taken_from(libraries):
            name = symbol.name
            is_in_system = name in self._in_system_runtime
            if is_in_system and symbol.kind in elf.DATA:
                self.unversioned[user] = sorted({*self.unversioned.get(user, ()), name})
                continue
            alias = isolate.marked_symbol(name, self.mark)
            self.aliases.setdefault(user, {})[name] = alias
            versions[alias] = library.definitions[name]
            if is_in_system:
                jumps[alias] = name
            else:
                arguments += [f"--undefined={name}", f"--defsym={alias}={name}"]
        if jumps:
            arguments.append(self._assemble(jumps))
        return list(dict.fromkeys(arguments)), versions

    def _taken_from(self, libraries: Sequence[Elf]) -> Iterator[tuple[Elf, Symbol, Elf]]:
        """Yield each user, with a symbol of the runtime and the library that it comes from."""
        for user in self.users:
            for symbol in user.undefined:
                if symbol.name not in self.runtime.exports:
                    continue
                for library in libraries:
                    may_bind_here = symbol.library in ("", library.soname)
                    if may_bind_here and symbol.name in library.definitions:
                        yield user, symbol, library

    @functools.cached_property
    def _in_system_runtime(self) -> set[str]:
        allows = self.tools.compiler.policy.allows
        return {symbol.name for symbol in self.runtime.symbols if allows(symbol.version)}

    def _assemble(self, jumps: Mapping[str, str]) -> str:
        """Assemble functions that jump into the system's runtime, and return the object file."""
        jump = "jmp {}@PLT" if self.runtime.arch == "x86_64" else "b {}"
        lines = [".text"]
        for alias, target in sorted(jumps.items()):
            lines += [f".globl {alias}", f".type {alias}, %function", f"{alias}:"]
            lines.append(jump.format(target))
        source = "\n".join([*lines, stubs.NO_EXECUTABLE_STACK, ""])
        (self.tools.scratch / "forwarders.s").write_text(source, "utf-8")
        self.tools.compile("assembling forwarders", "gcc", "-c", "forwarders.s")
        return "forwarders.o"
