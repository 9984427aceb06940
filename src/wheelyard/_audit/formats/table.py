"""What each format adds to the audit."""

import functools

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.formats import elf_layout, elf_symbols, macho, pe
from wheelyard._binary.formats import Binary
from wheelyard._facts.closure import Closure

RULES = (
    elf_layout.alignment,
    elf_layout.initialiser,
    elf_layout.executable_stack,
    elf_layout.cpu_features,
    elf_layout.debug_data,
    elf_symbols.symbol_version,
    elf_symbols.llvm_exports,
    elf_symbols.cxx_runtime_exports,
    macho.minimum_os,
    macho.signature,
    macho.repeated_command,
    macho.second_cxx_runtime,
    pe.msvc_runtime,
    pe.late_library,
    pe.long_path,
)


@functools.singledispatch
def undefined_in(binary: Binary, wheel: AuditedWheel, closure: Closure) -> set[str]:
    """Return the symbols that a binary will not find. A format that cannot tell has none."""
    return set()


undefined_in.register(elf_symbols.undefined)
undefined_in.register(macho.undefined)
undefined_in.register(pe.undefined)
