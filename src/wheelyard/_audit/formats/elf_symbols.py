"""Rules about the symbols that ELF files take and offer."""

import re
from collections.abc import Iterator

from wheelyard._audit import linking
from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault, some
from wheelyard._facts import llvm_names, sdk
from wheelyard._facts.closure import Closure
from wheelyard._facts.known_libraries import is_libpython
from wheelyard._gpu.libraries import is_accelerator
from wheelyard._systems.linux.binary.elf import Elf, Symbol
from wheelyard._systems.linux.tags import LinuxTag

_GLIBC = re.compile(r"lib(c|m|mvec|dl|rt|pthread|util|resolv|anl)\.so\.\d|ld(-linux.*|64)\.so\.\d")
_STANDARD_CXX = (
    r"_Z(T[VISTC]|Thn?\d+_|Tv\w+?_|GV|Z)*(N?K?(St|S[asiod])|N?K?(9__gnu|10__cxxabi)|[nd][wal])"
)
# System libraries whose names are known well enough to rule a symbol out. The rest are all C.
_DEFINES = {
    "libstdc++.so.6": re.compile(
        rf"{_STANDARD_CXX}|_ZT[IS]P?K?([a-z]|D\w+)$|__(cxa|gxx|dynamic_cast|once_proxy)|_Unwind_"
    ),
    "libgcc_s.so.1": re.compile(r"_Unwind_|__"),
    "libatomic.so.1": re.compile(r"(__)?atomic_"),
    "libz.so.1": re.compile(r"(de|in)flate|gz|(un)?compress|crc32|adler32|z[A-Z]|zlib|get_crc"),
}
_CXX_RUNTIME = {
    *("__cxa_throw", "__cxa_begin_catch", "__cxa_guard_acquire", "__gxx_personality_v0"),
    *("_ZSt9terminatev", "_ZSt4cout", "_ZNSt6localeC1Ev", "_ZNSt8ios_base4InitC1Ev"),
    *("_ZSt20__throw_length_errorPKc", "_ZSt19__throw_logic_errorPKc", "__dynamic_cast"),
    *("_ZNSt13runtime_errorD1Ev", "_ZNSt3_V216generic_categoryEv"),
}
_TOO_NEW = (
    "build it against an older glibc, as `wheelyard wheels` and the manylinux images do, or use a"
    " newer tag."
)


def symbol_version(wheel: AuditedWheel) -> Iterator[Fault]:
    """No binary takes more from glibc or the C++ runtime than the tag promises."""
    for tag in wheel.tags_of(LinuxTag):
        for binary in wheel.native_of(Elf):
            if tag.manylinux and (names := tag.manylinux.violations(binary)):
                versions = ", ".join(sorted({name.rpartition("@")[2] for name in names}))
                cause = f"This needs {versions}, beyond {tag.tag}: {some(names, 4)}."
                fix = _TOO_NEW
                if "GLIBC_PRIVATE" in versions:
                    fix = "link glibc's libraries, such as libm, dynamically, not their .a files."
                yield Fault(wheel.member(binary), cause, fix)


def undefined(binary: Elf, wheel: AuditedWheel, closure: Closure) -> set[str]:
    """Return the symbols that a binary needs, and that nothing in its closure defines."""
    policies = [tag.manylinux for tag in wheel.tags_of(LinuxTag) if tag.manylinux]
    if not policies:
        return set()
    policy = min(policies, key=lambda policy: policy.glibc_minor)
    unmet = {need.name for need in linking.unmet(wheel, closure)}
    if not all(map(_is_gpu_or_python, unmet)):
        return set()  # A library that is not here may define anything.
    outside = {need.name for need in closure.outside}
    unknown = any(name not in _DEFINES and not _GLIBC.fullmatch(name) for name in outside)
    libraries = [library for library in closure.loaded if isinstance(library, Elf)]
    # A reference with no version names no library, so the empty SONAME must not stand for one.
    by_name = {library.soname: library for library in libraries if library.soname}
    by_name |= {library.path.name: library for library in libraries}
    # The linker would have given a version to what it found in a versioned library.
    unseen = outside - (binary.version_needs.keys() - {"libz.so.1"})

    def is_met(symbol: Symbol) -> bool:
        name = symbol.name
        if symbol.library in outside:
            return True  # The rule on versions judges it.
        if any(name in library.definitions for library in libraries):
            owner = by_name.get(symbol.library)
            return not (owner and owner.versions) or symbol.version in owner.versions
        if name.startswith(("Py", "_Py")):
            # Python has these for what it loads. A program has to link a library for them.
            return not closure.start.is_program or bool(unmet)
        return (
            policy.glibc_has(name)
            or any(_DEFINES[library].match(name) for library in unseen & _DEFINES.keys())
            or (unknown and not name.startswith("_Z"))  # An unknown library may have any C name.
        )

    names = {symbol.name for symbol in binary.references if not is_met(symbol)}
    if not names:
        return names
    return names - _from_a_host(wheel, closure, names)


def _is_gpu_or_python(library: str) -> bool:
    return is_accelerator(library) or is_libpython(library)


def _from_a_host(wheel: AuditedWheel, closure: Closure, names: set[str]) -> set[str]:
    """Return the names that may be global by the time a library is opened."""
    if closure.start.is_program:
        return set()
    is_global = wheel.code.has("RTLD_GLOBAL")
    if is_global and wheel.tree.requirements():
        return names  # It may load a dependency's library that way, which is not here to read.
    if closure.start.is_module and not is_global:
        return set()
    return {name for name in names if _is_exported(wheel, name)}


def _is_exported(wheel: AuditedWheel, name: str) -> bool:
    return any(name in binary.exports for binary in wheel.native)


def llvm_exports(wheel: AuditedWheel) -> Iterator[Fault]:
    """No library exports LLVM's or MLIR's symbols, which another LLVM in the process would take."""
    if sdk.is_sdk(wheel.settings.repair.sdk, wheel.tree.files()):
        return  # It offers them on purpose.
    for binary in wheel.native_of(Elf):
        if binary.is_program:
            continue
        if names := llvm_names.exposed(binary.definitions):
            cause = f"This exports {len(names):,} llvm:: and mlir:: symbols, such as {min(names)}."
            fix = (
                "hide them with a version script, or run `wheelyard repair`, which gives them"
                " private names. If others link against this LLVM, set repair.sdk = true."
            )
            yield Fault(wheel.member(binary), cause, fix, "warning")


def cxx_runtime_exports(wheel: AuditedWheel) -> Iterator[Fault]:
    """No library exports a static C++ runtime, which would mix with the process's shared one."""
    for binary in wheel.native_of(Elf):
        is_runtime = binary.is_program or binary.path.name.startswith(("libstdc++", "libc++"))
        if not is_runtime and (names := _CXX_RUNTIME & binary.definitions.keys()):
            cause = f"This exports a static libstdc++ or libc++: {some(names, 3)}."
            fix = "link the shared C++ runtime, or link with -Wl,--exclude-libs,ALL."
            yield Fault(wheel.member(binary), cause, fix, "warning")
